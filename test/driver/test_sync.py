from itertools import pairwise

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, Samples, changed, decibels, open_air, place

from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Rig
from ultrasonic_driver.driver import find_pings
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.simulator import Simulator

both = pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=lambda profile: profile.name)


def listen(samples, profile):
    return list(find_pings(Samples(samples), Rig(profile)))


def seconds(pings):
    return np.array([ping.stamp for ping in pings]) * 1e-9


def echo_of(ping, distance):
    rate = ping.rig.profile.sample_rate
    start = round(2 * distance / 343 * rate)
    return ping.samples[:, start - 20 : start + round(1.5e-3 * rate)] * ping.scale


def noise_like(samples, seed=0):
    return np.random.default_rng(seed).normal(0, 4e-5, samples.shape)


@both
@pytest.mark.parametrize("lead_in", [0.0, 0.00377, 0.1234])
def test_finds_every_ping_to_a_fraction_of_a_sample(profile, lead_in):
    simulator = open_air(profile, [place(1.2, 10)], pings=12, ringing=0, offset=-0.3)
    pings = listen(simulator.recording(lead_in), profile)
    assert [ping.sequence for ping in pings] == list(range(12))
    errors = seconds(pings) - lead_in - np.arange(12) * profile.period
    assert np.abs(errors).max() * profile.sample_rate < 0.25


@both
@pytest.mark.parametrize("drift", [-100, 0, 37, 100, 600])
def test_a_still_echo_cancels_by_40_db_under_drift(profile, drift):
    simulator = open_air(profile, [place(1.0, -15, 5)], 0.5, pings=40, drift=drift, noise=5e-5)
    pings = listen(simulator.recording(0.0123), profile)
    assert len(pings) == 40
    echoes = [echo_of(ping, 1.0) for ping in pings]
    assert max(decibels(b - a, a) for a, b in pairwise(echoes)) < -40


@both
def test_follows_an_emitter_that_jitters(profile):
    simulator = open_air(profile, [place(0.8)], 0.5, noise=0)
    period = profile.period * profile.sample_rate
    starts = 500 + np.arange(20) * period + np.random.default_rng(1).normal(0, 2, 20)
    samples = sum(simulator.read(-start, round(22 * period)) for start in starts)
    pings = listen(samples + noise_like(samples) / 4, profile)
    assert np.ptp(seconds(pings) * profile.sample_rate - starts) < 0.01


# Joined in mid-train, one microphone cannot tell a loud echo from the direct wave; an array can.
@pytest.mark.parametrize("distance", [0.35, 0.6, 1.0])
@pytest.mark.parametrize(
    ("profile", "lead_in", "leak"),
    [
        (ARRAY, 0.06, 0.004),
        (ARRAY, 0.002, 0.004),
        (ARRAY, -0.001, 0.004),
        (CHIRP, 0.06, 0.002),
        (CHIRP, 0.002, 0.008),
    ],
)
def test_an_echo_louder_than_the_direct_wave_is_not_taken_for_it(profile, distance, lead_in, leak):
    simulator = open_air(profile, [place(distance, 5)], distance / 2, pings=10, leak=leak)
    exact = simulator.ping(0)
    assert (
        np.abs(echo_of(exact, distance)).max()
        > 1.4 * np.abs(exact.samples[:, :100]).max() * exact.scale
    )
    pings = listen(simulator.recording(lead_in), profile)
    expected = lead_in + np.arange(10) * profile.period
    np.testing.assert_allclose(seconds(pings), expected[expected >= 0], atol=1e-4)


@both
@pytest.mark.parametrize("seed", range(12))
def test_locks_in_a_furnished_room_from_any_moment(profile, seed):
    scene = random_scene(seed, profile, Mix(seconds=12 * profile.period))
    scene = scene.changed(hardware=scene.hardware.changed(drift=0))
    lead_in = -np.random.default_rng(seed).uniform(1.05, 1.95) * profile.period
    pings = listen(Simulator(scene, profile).recording(lead_in), profile)
    np.testing.assert_allclose(
        seconds(pings), lead_in + np.arange(2, 12) * profile.period, atol=2e-4
    )


@both
@pytest.mark.parametrize("silence", [np.zeros_like, noise_like])
@pytest.mark.parametrize("missing", [[5], [5, 7], list(range(5, 70))])
def test_pings_that_were_not_heard_are_left_out(profile, silence, missing):
    samples = open_air(profile, [place(0.9)], 0.3, pings=80, drift=80).recording(0.01)
    period = profile.period * profile.sample_rate * (1 + 80e-6)
    for index in missing:
        start = round(0.01 * profile.sample_rate + index * period) - 100
        stretch = samples[:, start : start + round(period)]
        stretch[:] = silence(stretch)
    pings = listen(samples, profile)
    assert [ping.sequence for ping in pings] == [i for i in range(80) if i not in missing]
    assert decibels(echo_of(pings[-1], 0.9) - echo_of(pings[0], 0.9), echo_of(pings[0], 0.9)) < -35


@both
def test_an_echo_does_not_stand_in_for_a_lost_direct_wave(profile):
    samples = open_air(profile, [place(0.5)], 0.2, pings=12).recording(0.01)
    start = round((0.01 + 5 * profile.period) * profile.sample_rate)
    samples[:, start - 60 : start + round(2e-3 * profile.sample_rate)] = 0
    pings = listen(samples, profile)
    assert [ping.sequence for ping in pings] == [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]


@both
@pytest.mark.parametrize("lost", [1, 7, 256, 560, 1000])
def test_recovers_at_once_from_dropped_samples(profile, lost):
    samples = open_air(profile, [place(0.5)], 0.1, pings=16, ringing=0).recording(0.01)
    cut = round((0.01 + 5.9 * profile.period) * profile.sample_rate)
    pings = listen(np.delete(samples, np.s_[cut : cut + lost], axis=1), profile)
    starts = (0.01 + np.arange(16) * profile.period) * profile.sample_rate
    starts = np.concatenate([starts[starts < cut], starts[starts > cut + lost] - lost])
    np.testing.assert_allclose(seconds(pings) * profile.sample_rate, starts, atol=0.25)


@both
@pytest.mark.parametrize("gain", [0.1, 0.5, 3])
def test_locks_again_after_the_gain_is_turned(profile, gain):
    count = round(1.5 / profile.period)
    samples = open_air(profile, [place(0.9)], 0.1, pings=count, gain=0.1).recording(0.01)
    samples[:, round((0.01 + 5.95 * profile.period) * profile.sample_rate) :] *= gain
    pings = listen(samples, profile)
    assert len(pings) >= count - 0.55 / profile.period
    expected = 0.01 + np.array([ping.sequence for ping in pings]) * profile.period
    np.testing.assert_allclose(seconds(pings), expected, atol=1e-4)


@both
def test_a_ping_cut_short_by_the_end_is_left_out(profile):
    samples = open_air(profile, pings=6).recording(0.01)
    end = round((0.01 + 5.2 * profile.period) * profile.sample_rate)
    assert len(listen(samples[:, :end], profile)) == 5


@both
@pytest.mark.parametrize("sync", ["direct", "start"])
@pytest.mark.parametrize("sound", ["silence", "offset", "noise", "tone", "hum", "nothing"])
def test_no_pings_is_an_error(profile, sync, sound):
    t = np.arange(round(profile.sample_rate)) / profile.sample_rate * np.ones((profile.channels, 1))
    samples = {
        "silence": 0 * t,
        "offset": 0 * t - 0.3,
        "noise": 1000 * noise_like(t),
        "tone": 0.3 * np.sin(2 * np.pi * profile.carrier * t) + noise_like(t),
        "hum": 0.5 * np.sin(2 * np.pi * 440 * t) + noise_like(t),
        "nothing": t[:, :0],
    }[sound]
    with pytest.raises(InputError, match="no pings"):
        listen(samples, changed(profile, sync=sync))


def test_pings_at_another_period_are_not_ours():
    samples = open_air(changed(ARRAY, period=0.037), [place(1)], pings=20).recording(0.01)
    with pytest.raises(InputError, match="every 50 ms"):
        listen(samples, ARRAY)


def test_sync_start_counts_from_the_first_sample_and_skips_silence():
    profile = changed(ARRAY, sync="start")
    samples = open_air(profile, [place(1)], pings=6).recording()
    samples[:, 2 * 9600 - 200 : 3 * 9600 - 200] = noise_like(samples[:, :9600])
    pings = listen(samples, profile)
    assert [ping.stamp for ping in pings] == [i * 50_000_000 for i in (0, 1, 3, 4, 5)]
