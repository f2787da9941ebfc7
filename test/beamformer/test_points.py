import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import (
    ARRAY,
    CHIRP,
    Samples,
    changed,
    degrees_between,
    open_air,
    place,
    polar,
    square_array,
)

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.bag_types import make
from ultrasonic_core.messages.standard import camera_info
from ultrasonic_core.ping import Rig
from ultrasonic_driver.driver import find_pings

BEAMFORMER = Beamformer()


def assert_found(points, places, degrees=1.5):
    assert len(points) == len(places)
    for target in places:
        nearest = min(points[:, :3], key=lambda point: np.linalg.norm(point - target))
        assert degrees_between(nearest, target) < degrees
        assert abs(np.linalg.norm(nearest) - np.linalg.norm(target)) < 0.03


def check_reflector(distance, azimuth, elevation):
    """From a raw recording, through the driver, to the points and the image."""
    target = place(distance, azimuth, elevation)
    recording = open_air(ARRAY, [target], 0.1 * distance, pings=3, drift=50).recording(0.0101)
    frame = BEAMFORMER(next(find_pings(Samples(recording), Rig(ARRAY))))
    assert_found(frame.points, [target])

    info = camera_info(make, None)
    optical = np.array([-target[1], -target[2], target[0]])
    column, row, depth = info.k.reshape(3, 3) @ optical
    if 0 <= column / depth <= info.width - 1 and 0 <= row / depth <= info.height - 1:
        peak = np.unravel_index(frame.image.argmax(), frame.image.shape)[::-1]
        assert degrees_between(np.linalg.solve(info.k.reshape(3, 3), [*peak, 1]), optical) < 1.5


@pytest.mark.parametrize("corner", list(itertools.product([0.5, 3.5], [-40, 0, 40], [-30, 0, 30])))
def test_locates_a_reflector_at_the_limits(corner):
    check_reflector(*corner)


@given(st.floats(0.5, 3.5), st.floats(-40, 40), st.floats(-30, 30))
def test_locates_a_reflector_anywhere(distance, azimuth, elevation):
    check_reflector(distance, azimuth, elevation)


def test_left_and_up_are_left_and_up():
    frame = BEAMFORMER(open_air(ARRAY, [(2.0, 0.8, 0.5)]).ping(0))
    np.testing.assert_allclose(frame.points[0, :3], (2.0, 0.8, 0.5), atol=0.05)
    row, column = np.unravel_index(frame.image.argmax(), frame.image.shape)
    assert row < 45 and column < 60
    beam = frame.scan.ranges.argmin()
    assert np.degrees(frame.scan.first + beam * frame.scan.step) == pytest.approx(22, abs=1)
    assert frame.scan.ranges[beam] == pytest.approx(np.hypot(2, 0.8), abs=0.04)
    assert np.isposinf(np.delete(frame.scan.ranges, beam)).all()


@pytest.mark.parametrize("emitter", [(0, 0, 0.03), (0, 0, 0), (0.02, 0.01, 0)])
@pytest.mark.parametrize("ringing", [0, 3e-4, 1e-3])
def test_ringing_and_noise_make_no_points(ringing, emitter):
    beamformer, moving = Beamformer(), []
    for ping in open_air(changed(ARRAY, emitter=emitter), pings=30, ringing=ringing).pings():
        frame = beamformer(ping)
        assert len(frame.points) == 0
        moving += list(frame.moving)
    # Faint points are kept on purpose, so noise makes some: in under 3% of 115 cells.
    assert len(moving) < 0.03 * 115 * 30 and np.all(np.array(moving)[:, 4] < 14)


@pytest.mark.parametrize("seed", range(8))
def test_a_loud_echo_on_unequal_microphones_makes_one_point(seed):
    target = place(1.0, 30 - 8 * seed, 10)
    simulator = open_air(
        ARRAY, [target], 2.0, seed=seed, gain_error=1.5, phase_error=12, ringing=3e-4
    )
    points = BEAMFORMER(simulator.ping(0)).points
    assert len(points) == 1
    assert degrees_between(points[0, :3], target) < 3


@pytest.mark.parametrize("angle", [45, 50, 58, 65, 75, 85, 90])
@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_an_echo_from_the_side_does_not_fold_into_view(angle, way):
    ping = open_air(ARRAY, [place(1.2, angle * way[0], angle * way[1])], 1.0, beam=90).ping(0)
    assert len(BEAMFORMER(ping).points) == 0


def test_separates_reflectors_in_range_and_at_one_range():
    places = [place(1.0, 5), place(1.2, 5, -10), place(2.0, -25), place(2.0, 22, 12)]
    assert_found(BEAMFORMER(open_air(ARRAY, places, 0.1).ping(0)).points, places, degrees=2)


@pytest.mark.parametrize("gain", [0.002, 0.5])
def test_the_threshold_follows_the_noise(gain):
    ping = open_air(ARRAY, [place(2)], gain=gain).ping(0)
    assert_found(BEAMFORMER(ping).points, [place(2)])


@pytest.mark.parametrize(
    ("profile", "elevation"),
    [
        (changed(CHIRP, microphones=square_array(4, 0.005)), 15),
        (
            changed(
                ARRAY, microphones=np.random.default_rng(3).uniform(-0.012, 0.012, (20, 3)).tolist()
            ),
            15,
        ),
        (changed(ARRAY, microphones=[(0, 0.0027 * (i - 3.5), 0) for i in range(8)]), 0),
        (changed(ARRAY, microphones=square_array(2, 0.0027), emitter=(0, 0.15, 0)), 15),
    ],
    ids=["chirping", "irregular", "line", "four"],
)
def test_other_arrays(profile, elevation):
    target = place(1.3, -28, elevation)
    assert_found(Beamformer()(open_air(profile, [target], 0.2, pings=3).ping(1)).points, [target])


def test_an_array_too_sparse_for_directions_says_so(caplog):
    frame = Beamformer()(
        open_air(changed(ARRAY, microphones=square_array(3, 0.01)), [place(1)]).ping(0)
    )
    assert frame.image is not None and frame.points is None and frame.scan is None
    assert "No points or scan" in caplog.text


def test_one_microphone_gives_range_only():
    frame = Beamformer()(open_air(CHIRP, [place(1.25)], 0.2).ping(0))
    assert frame.image is None and frame.points is None
    beyond = round(0.3 / frame.cell_size)
    assert (beyond + np.abs(frame.echoes[beyond:]).argmax()) * frame.cell_size == pytest.approx(
        1.25, abs=0.01
    )


def test_only_what_moved_is_moving_and_never_across_a_long_gap():
    still, mover = place(1.0, -20), place(2.0, 15)
    first = open_air(ARRAY, [still, mover], 0.2).ping(0)
    second = open_air(ARRAY, [still, mover * 1.0005], 0.2, pings=2, seed=1).ping(1)
    beamformer = Beamformer()
    beamformer(first)
    moving = beamformer(second).moving
    distances, azimuths, _ = polar(moving[moving[:, 4] > 14])
    assert (
        len(distances)
        and np.allclose(distances, 2, atol=0.13)
        and np.allclose(azimuths, 15, atol=3)
    )
    assert beamformer(replace(second, sequence=9, stamp=9 * second.stamp)).moving is None
    assert beamformer(first).moving is None


@pytest.mark.parametrize("dead", [[5], [4, 5, 6, 7], [0, 5, 10, 15], list(range(9))])
def test_dead_microphones_are_named_and_left_out(dead, caplog):
    ping = open_air(ARRAY, [place(1.5, 20, 10)], 0.3).ping(0)
    ping.samples[dead] = 0
    frame = Beamformer()(ping)
    assert ", ".join(map(str, dead)) in caplog.text
    if len(dead) < 8:
        assert_found(frame.points, [place(1.5, 20, 10)])
    else:
        assert frame.points is None and frame.scan is None
