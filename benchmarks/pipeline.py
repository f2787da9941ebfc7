"""Time the stages from a ping to masks, tracks and actions, beside the paper's pipeline."""

from timing import milliseconds, scenes

# isort: split

import logging
import time
from itertools import islice

import numpy as np

from ultrasonic_core.odometry import Odometry
from ultrasonic_core.ping import Ping
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_lab.stages import Models
from ultrasonic_lab.table import Table
from ultrasonic_sim.simulator import Simulator

ARRAY = load_profile("array62k")
CASES = {
    "nobody": (ARRAY, 0, False),
    "one person": (ARRAY, 1, False),
    "three people": (ARRAY, 3, False),
    "three people, driving": (ARRAY, 3, True),
    "chirp30k, one person": (load_profile("chirp30k"), 1, False),
}


def stage_times(
    profile: SensorProfile, people: int, driving: bool = False, count: int = 6, whole: bool = False
) -> np.ndarray:
    """Return each stage's mean CPU ms a ping, and the people tracked, once 2 s have been heard.

    With `whole`, the beamformer also makes the sound image, the points and the scan.
    """
    logging.disable(logging.WARNING)
    rows = []
    for scene in islice(scenes(profile, people, driving=driving), count):
        simulator, pipeline = Simulator(scene, profile), Models().pipeline(odometry := Odometry())
        pipeline.beamformer.image_wanted = pipeline.beamformer.points_wanted = whole
        for ping in list(simulator.pings()):
            odometry.add(ping.stamp - 10**7, simulator.odometry(ping.sequence))
            results, times = [ping], [time.process_time()]
            for stage in vars(pipeline).values():
                results.append(results[-1] and stage(results[-1]))
                times.append(time.process_time())
            if ping.stamp > 2e9 and results[2]:
                rows.append([*1e3 * np.diff(times), len(results[2].people)])
    return np.mean(rows, axis=0)


def papers_milliseconds(wide: bool) -> float:
    """Time Acoular's sound image and an untrained U-Net in PyTorch, which give one merged mask."""
    import torch
    from peers import by_acoular

    from ultrasonic_lab.training.methods import METHODS

    method = METHODS["segmentation"]["u-net"]
    pings = list(Simulator(next(scenes(ARRAY, 3, 1.0)), ARRAY).pings())
    network, imager = method.network(**method.wide if wide else {}).eval(), by_acoular(pings[0].rig)

    @torch.inference_mode()
    def mask(ping: Ping) -> object:
        return network(torch.tensor(imager(ping), dtype=torch.float32)[None, None]) > 0

    return milliseconds(mask, pings)


def main() -> None:
    """Print the tables."""
    rows, totals = [], {}
    for name, (profile, *scene) in CASES.items():
        *times, tracked = stage_times(profile, *scene)
        totals[name] = total = sum(times)
        cells = (f"{each:.2f}" for each in (*times, total))
        rows.append([name, f"{tracked:.1f}", *cells, f"{1e3 * profile.period / total:.1f}"])
    header = ["scene", "tracked", "beamformer", "segmentation", "action", "all", "times real time"]
    print(Table("CPU ms a ping", header, rows))
    sizes = {"as published": True, "as narrow as `reproduce` has it": False}
    times = {name: papers_milliseconds(wide) for name, wide in sizes.items()}
    rows = [[name, f"{ms:.0f}", f"{ms / totals['three people']:.0f}"] for name, ms in times.items()]
    print(Table("The paper's pipeline", ["U-Net", "ms", "times ours with three people"], rows))


if __name__ == "__main__":
    main()
