from dataclasses import replace

import numpy as np
import pytest
from literal_sum import delay_and_sum
from rigs import ARRAY, CHIRP, changed, open_air, place, square_array

from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.sound_image import reference_map, sound_image
from ultrasonic_core.errors import InputError
from ultrasonic_core.grid import IMAGE_GRID, AngleGrid
from ultrasonic_sim.random_scene import Mix, random_scene
from ultrasonic_sim.simulator import Simulator

RNG = np.random.default_rng(0)
GEOMETRIES = {
    "array62k": ARRAY,
    "irregular": changed(ARRAY, microphones=RNG.uniform(-0.02, 0.02, (11, 3)).tolist()),
    "line": changed(ARRAY, microphones=[(0, 0.0027 * i, 0) for i in range(8)]),
    "chirping": changed(CHIRP, microphones=square_array(3, 0.005)),
}


@pytest.mark.parametrize("grid", [IMAGE_GRID, AngleGrid()], ids=["pinhole", "paper"])
@pytest.mark.parametrize("name", GEOMETRIES)
@pytest.mark.parametrize("seed", [1, 2])
def test_is_within_2_percent_of_the_literal_sum(name, grid, seed):
    profile = GEOMETRIES[name]
    ping = Simulator(random_scene(seed, profile, Mix(seconds=0.2)), profile).ping(1)
    heat = HeatMapper(ping.rig, grid)(ping)
    assert heat.shape == (grid.height, grid.width)
    peak_row, peak_column = np.unravel_index(heat.argmax(), heat.shape)
    columns = np.append(np.linspace(0, grid.width - 1, 19).astype(int), peak_column)
    rows = np.append(np.linspace(0, grid.height - 1, 13).astype(int), peak_row)
    exact = delay_and_sum(ping, grid.directions(columns, rows).reshape(-1, 3))
    assert np.abs(heat[np.ix_(rows, columns)].ravel() - exact).max() < 0.02 * exact.max()


def test_equations_2_to_4():
    reference = np.array([[4.0, 1.0], [2.0, 1.0]])
    heat = np.array([[8.0, 6.0], [3.0, 4.0]])  # k = 2, which leaves 0, 4, -1 and 2
    np.testing.assert_allclose(sound_image(heat, reference), [[0, 1], [0, 0.5]])
    np.testing.assert_allclose(sound_image(heat), heat / 8)
    assert not sound_image(2 * reference, reference).any()


@pytest.mark.parametrize("captured", [False, True])
def test_a_reference_takes_the_room_out_of_the_image(captured):
    wall, person = place(1.5, -25), place(2.0, 20, 10)
    empty = list(open_air(ARRAY, [wall], 0.3, pings=4).pings())
    ping = replace(open_air(ARRAY, [wall, person], [0.3, 0.2]).ping(0), sequence=9)
    beamformer = Beamformer(None, 0.2) if captured else Beamformer(reference_map(empty))
    for each in empty:
        beamformer(each)
    for image, target in ((Beamformer()(ping).image, wall), (beamformer(ping).image, person)):
        peak = np.unravel_index(image.argmax(), image.shape)[::-1]
        np.testing.assert_allclose(peak, IMAGE_GRID.project(target), atol=3)


def test_a_reference_from_another_sensor_is_refused():
    reference = reference_map(open_air(GEOMETRIES["line"]).pings())
    with pytest.raises(InputError, match="reference"):
        Beamformer(reference)(open_air(ARRAY).ping(0))
