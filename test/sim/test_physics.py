"""The simulator against closed forms."""

import numpy as np
import pytest
from rigs import ARRAY, CHIRP, changed, decibels, open_air, place
from scipy.signal import hilbert

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.profile import sound_speed
from ultrasonic_sim.air import absorption
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

IDEAL = {"gain": 0.5, "noise": 0, "leak": 0, "ringing": 0, "beam": 180}
LONG = changed(ARRAY, pulse={"kind": "burst", "frequency": 62000, "cycles": 124}, emitter=(0, 0, 0))
SPEED = sound_speed(20)
PER_METRE = 10 ** (-absorption(62000, 20, 50) / 20)


def simulate(profile=LONG, pings=1, hardware=(), **scene):
    scene = Scene(seconds=pings * profile.period, hardware=IDEAL | dict(hardware), **scene)
    return Simulator(scene, profile)


def room(x=(-50, 50), y=(-50, 50), walls=0.8, floor=0.0):
    smooth = {
        "walls": {"specular": walls, "diffuse": 0},
        "floor": {"specular": floor, "diffuse": 0},
    }
    return {"x": x, "y": y, "height": 20, **smooth}


def pressure(simulator, index=0):
    ping = simulator.ping(index)
    return hilbert(ping.samples * ping.scale / simulator.scene.hardware.gain)


def level(simulator, path, index=0):
    """The pressure in the middle of a long burst that has travelled `path` metres."""
    return np.abs(pressure(simulator, index)[5, round((path / SPEED + 0.001) * 192000)])


def point(x, y=0.0, z=1.0, **fields):
    return {"at": (x, y, z), "strength": 0.1, **fields}


@pytest.mark.parametrize("celsius", [0, 20, 35])
@pytest.mark.parametrize("profile", [ARRAY, CHIRP], ids=["burst", "chirp"])
def test_each_microphone_hears_the_pulse_after_its_own_path(profile, celsius):
    target = place(1.3, 25, -10)
    air = {"celsius": celsius}
    heard = pressure(simulate(profile, air=air, reflectors=[point(*np.add(target, (0, 0, 1)))]))
    paths = np.linalg.norm(target - profile.emitter) + np.linalg.norm(
        target - profile.microphones, axis=1
    )
    speed = {0: 331.3, 20: 343.2, 35: 351.9}[celsius]
    assert sound_speed(celsius) == pytest.approx(speed, abs=0.05)
    t = np.arange(heard.shape[1]) / profile.sample_rate - (paths[:, None] - 2e-5) / sound_speed(
        celsius
    )
    sent = profile.pulse.waveform(t) * ((t >= 0) & (t < profile.pulse.duration))
    match = np.sum(heard * sent.conj(), axis=1) / np.linalg.norm(heard, axis=1)
    assert (np.abs(match) / np.linalg.norm(sent, axis=1)).min() > 0.96
    assert np.abs(np.degrees(np.angle(match))).max() < 1


# As tabulated in ISO 9613, in dB/km at its exact midband frequencies.
@pytest.mark.parametrize(
    ("celsius", "humidity", "hertz", "table"),
    [
        (-20, 10, 50.12, 0.589),
        (20, 15, 6310, 175),
        (20, 70, 1000, 5.0),
        (20, 70, 3981, 22.9),
        (20, 70, 7943, 76.6),
        (10, 70, 7943, 117),
        (30, 70, 7943, 59.3),
        (15, 20, 7943, 202),
        (15, 50, 3981, 36.2),
        (15, 80, 7943, 82.8),
    ],
)
def test_absorption_matches_the_standard(celsius, humidity, hertz, table):
    assert 1000 * absorption(hertz, celsius, humidity) == pytest.approx(table, rel=0.01)


@pytest.mark.parametrize("distance", [0.5, 1.5, 3.5])
def test_an_echo_spreads_and_is_absorbed(distance):
    expected = 0.1 / distance**2 * PER_METRE ** (2 * distance)
    assert level(simulate(reflectors=[point(distance)]), 2 * distance) == pytest.approx(
        expected, rel=0.03
    )


def test_air_takes_more_from_the_top_of_a_chirp():
    near, far = (
        np.abs(np.fft.fft(pressure(simulate(CHIRP, reflectors=[point(x)]))[0], 9600))[[2400, 3600]]
        for x in (0.4, 1.9)
    )
    expected = 3 * (absorption(36000, 20, 50) - absorption(24000, 20, 50))
    assert -np.diff(20 * np.log10(far / near))[0] == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("speed", [-4, -0.7, 0.02, 1.5])
@pytest.mark.parametrize("mover", ["reflector", "robot"])
def test_motion_shifts_the_pitch_within_a_pulse_and_the_phase_between_pulses(speed, mover):
    if mover == "robot":
        speed = np.clip(speed, -3, 3)
        robot = {"legs": [{"seconds": 5, "speed": -speed}]}
        simulator = simulate(pings=2, reflectors=[point(2)], robot=robot)
    else:
        simulator = simulate(pings=2, reflectors=[point(2, velocity=(speed, 0, 0))])
    first, second = (pressure(simulator, index)[5] for index in (0, 1))
    middle = round((4 / SPEED + 0.001) * 192000) + np.arange(-120, 120)
    pitch = np.polyfit(middle / 192000, np.unwrap(np.angle(first[middle])), 1)[0] / (2 * np.pi)
    assert pitch - 62000 == pytest.approx(-2 * speed / SPEED * 62000, rel=0.02, abs=1)
    if abs(speed) < 0.1:
        turn = np.angle(np.vdot(first[middle], second[middle]))
        assert turn == pytest.approx(-2 * np.pi * 62000 * 2 * speed * 0.05 / SPEED, abs=0.01)


@pytest.mark.parametrize("distance", [1.0, 3.0])
def test_a_wall_returns_its_mirror_image(distance):
    expected = 0.8 / (2 * distance) * PER_METRE ** (2 * distance)
    assert level(simulate(room=room(x=(-50, distance))), 2 * distance) == pytest.approx(
        expected, rel=0.03
    )


def test_a_door_is_a_wall_when_faced_and_nearly_silent_when_turned():
    door = {
        "kind": "door",
        "at": (2.004, 0.42),
        "speed": 0,
        "material": {"specular": 0.8, "diffuse": 0},
    }
    faced = level(simulate(furniture=[door]), 4)
    assert faced == pytest.approx(0.8 / 4 * PER_METRE**4, rel=0.1)
    assert np.abs(pressure(simulate(furniture=[door | {"facing": 150}]))).max() < faced / 10


def test_a_corner_returns_sound_the_way_it_came():
    simulator = simulate(room=room(x=(-50, 2), y=(-50, 2)), mount={"yaw": 45})
    path = 2 * np.hypot(2, 2)
    assert level(simulator, path) == pytest.approx(0.8**2 / path * PER_METRE**path, rel=0.03)


def test_the_floor_adds_a_mirrored_echo():
    scene = {"reflectors": [point(2)], "room": room(walls=0, floor=0.9)}
    points = Beamformer()(simulate(ARRAY, hardware={"noise": 1e-5}, **scene).ping(0)).points
    for mirrored in ((2, 0, 0), (1 + np.sqrt(2), 0, 0)):
        assert np.linalg.norm(points[:, :3] - mirrored, axis=1).min() < 0.05
    # Out and back by way of the floor; the beam of 180 degrees has lost a tenth at 45.
    expected = 0.1 * 0.9**2 / 8 * PER_METRE ** np.sqrt(32) * 0.5 ** ((1 - np.sqrt(0.5)) / 2)
    assert level(simulate(**scene), np.sqrt(32)) == pytest.approx(expected, rel=0.04)


def test_a_far_wall_is_heard_in_the_next_ping():
    simulator = simulate(pings=2, room=room(x=(-50, 10)))
    late = 20 - 0.05 * SPEED
    assert level(simulator, late, 1) == pytest.approx(0.8 / 20 * PER_METRE**20, rel=0.05)
    assert np.abs(pressure(simulator, 0)).max() < 1e-8


@pytest.mark.parametrize(
    ("width", "aside", "low", "high"),
    [(0.5, 0, 0, 0.02), (0.5, 0.25, 0.22, 0.32), (0.5, 0.5, 0.98, 1.02), (0.012, 0, 0.5, 0.8)],
    ids=["hidden", "grazed", "clear", "behind a rod"],
)
def test_shadows_are_as_soft_as_diffraction(width, aside, low, high):
    mute = {"specular": 0, "diffuse": 0}
    pillar = {"kind": "pillar", "at": (1, aside), "size": (width, width, 2), "material": mute}
    left = level(simulate(reflectors=[point(3)], furniture=[pillar]), 6)
    assert low <= left / level(simulate(reflectors=[point(3)]), 6) <= high


def test_turbulence_of_10_mk_leaves_19_db_of_cancellation_at_3_m():
    left = []
    for seed in range(4):
        simulator = simulate(ARRAY, 50, seed=seed, air={"turbulence": 0.01}, reflectors=[point(3)])
        echoes = np.array([ping.samples[5] * ping.scale for ping in simulator.pings()])
        left.append(decibels(np.diff(echoes, axis=0), echoes[1:]))
    assert np.mean(left) == pytest.approx(-18.7, abs=1)


def test_a_body_that_moves_a_little_keeps_its_speckle():
    def echoes(breath):
        person = {"at": (2, 0), "acts": [{"label": "standing", "seconds": 1}], "restless": 0}
        simulator = simulate(ARRAY, 10, people=[person | {"breath": breath}])
        return np.array([ping.samples * ping.scale for ping in simulator.pings()])

    mannequin, breathing = echoes(0), echoes(0.001)
    assert decibels(np.diff(mannequin, axis=0), mannequin) < -60
    assert -40 < decibels(np.diff(breathing, axis=0), breathing) < -12


def test_the_emitter_has_a_beam_and_rings():
    aside = point(*np.add(place(1, 30), (0, 0, 1)))
    ahead, off = (
        level(simulate(hardware={"beam": 30}, reflectors=[p]), 2) for p in (point(1), aside)
    )
    assert off / ahead == pytest.approx(0.5, rel=0.02)
    tail = np.abs(pressure(simulate(ARRAY, hardware={"leak": 0.03, "ringing": 4e-4}))[5])
    assert tail[150] / tail[150 + 192] == pytest.approx(np.exp(1e-3 / 4e-4), rel=0.02)


def test_a_loud_echo_bounces_off_the_sensor_once_more():
    simulator = simulate(room=room(x=(-50, 1)), hardware={"board": 0.3})
    assert level(simulator, 4) == pytest.approx(0.3 * level(simulator, 2) ** 2, rel=0.04)


def test_the_converter_has_dc_noise_dead_channels_and_rails():
    raw = open_air(ARRAY, gain=2, noise=1e-3, offset=-0.3, dead=[3], leak=0.05).recording()
    assert (raw.min(), raw.max()) == (-1, 1)
    assert np.ptp(raw[3]) < 0.03
    assert raw[:, 2000:].mean() == pytest.approx(-0.3, abs=1e-4)
    assert raw[:, 2000:].std() == pytest.approx(2e-3, rel=0.02)


def test_drift_and_jitter_move_the_emissions():
    simulator = open_air(CHIRP, pings=200, drift=100, jitter=2e-6)
    stamps = np.array([ping.stamp for ping in simulator.pings()]) * 1e-9
    line = np.polynomial.Polynomial.fit(np.arange(200), stamps, 1).convert()
    assert line.coef[1] == pytest.approx(0.0118 * 1.0001, rel=2e-6)
    assert np.std(stamps - line(np.arange(200))) == pytest.approx(2e-6, rel=0.2)


@pytest.mark.parametrize(
    ("kind", "hertz"), [("tone", 60000), ("pings", 70), ("reversed-pings", 70)]
)
def test_interference_comes_from_its_direction(kind, hertz):
    source = {"kind": kind, "level": 0.01, "hertz": hertz, "azimuth": 20}
    simulator = simulate(ARRAY, interference=[source])
    assert np.abs(pressure(simulator)[:, 200:-200]).max() == pytest.approx(0.01, rel=0.15)
    image = Beamformer()(simulator.ping(0)).image
    row, column = np.unravel_index(image.argmax(), image.shape)
    assert (row, column) == pytest.approx((59.5, 89.5 - 90 * np.tan(np.radians(20))), abs=1)
