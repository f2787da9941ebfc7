"""Show how the cost of a ping grows with the array, the range, the people and the image."""

from timing import milliseconds, scenes

# isort: split

import numpy as np
from pipeline import ARRAY, stage_times

from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_core.grid import PinholeGrid
from ultrasonic_core.profile import SensorProfile
from ultrasonic_lab.table import Table
from ultrasonic_sim.simulator import Simulator

PITCH = 0.00325


def lattice(columns: int, rows: int) -> SensorProfile:
    """Return `array62k` with another number of microphones."""
    places = PITCH * (np.indices((1, columns, rows)).reshape(3, -1).T)
    return ARRAY.changed(microphones=(places - places.mean(axis=0)).tolist())


def spiral(count: int) -> SensorProfile:
    """Return it with microphones as the seeds of a sunflower, so that no two spacings are alike."""
    places = 0.6 * PITCH * np.sqrt(np.arange(count) + 0.5) * np.exp(2.39996j * np.arange(count))
    return ARRAY.changed(microphones=[(0, each.real, each.imag) for each in places])


CASES = {
    "array62k": (ARRAY, 3),
    "8 microphones": (lattice(4, 2), 3),
    "32 microphones": (lattice(8, 4), 3),
    "16 in a spiral": (spiral(16), 3),
    "32 in a spiral": (spiral(32), 3),
    "a range of 2 m": (ARRAY.changed(range=(0.3, 2.0)), 1),
    "a range of 8 m": (ARRAY.changed(range=(0.3, 8.0)), 1),
    "one person": (ARRAY, 1),
    "four people": (ARRAY, 4),
}


def image_milliseconds(profile: SensorProfile, width: int = 180) -> float:
    """Time the heat map, over the usual field of view."""
    pings = list(Simulator(next(scenes(profile, 1, 0.5)), profile).pings())
    grid = PinholeGrid(width, width * 2 // 3, width / 2)
    return milliseconds(HeatMapper(pings[0].rig, grid), 20 * pings)


def main() -> None:
    """Print the tables."""
    rows = []
    for name, (profile, people) in CASES.items():
        *times, tracked = stage_times(profile, people, count=3, whole=True)
        cells = (f"{each:.2f}" for each in (image_milliseconds(profile), *times))
        rows.append([name, f"{tracked:.1f}", *cells])
    header = ["", "tracked", "sound image", "whole beamformer", "segmentation", "action"]
    print(Table("CPU ms a ping", header, rows))
    widths = (90, 180, 360, 720)
    cells = [f"{image_milliseconds(ARRAY, width):.2f}" for width in widths]
    print(Table("The sound image, in ms", [f"{w} x {w * 2 // 3}" for w in widths], [cells]))


if __name__ == "__main__":
    main()
