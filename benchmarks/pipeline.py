"""Time each stage on simulated scenes. Run: python benchmarks/pipeline.py."""

import time
from collections import defaultdict

import numpy as np
from threadpoolctl import threadpool_limits

from ultrasonic_core.profile import load_profile
from ultrasonic_lab.process import Pipeline
from ultrasonic_lab.table import Table
from ultrasonic_sim.random_scene import SPLITS, Mix, random_scene
from ultrasonic_sim.simulator import Simulator

CASES = {
    "array62k, nobody": ("array62k", Mix(people=(0,))),
    "array62k, one person": ("array62k", Mix(people=(1,))),
    "array62k, four people, driving": ("array62k", Mix(people=(4,), driving=1)),
    "chirp30k, one person": ("chirp30k", Mix(people=(1,))),
}


def row(sensor: str, mix: Mix) -> list[str]:
    """Return each stage's mean CPU milliseconds per ping, and their sum as a share of one core."""
    profile, spent = load_profile(sensor), defaultdict(list)
    for seed in range(SPLITS["validation"], SPLITS["validation"] + 4):
        simulator, pipeline = Simulator(random_scene(seed, profile, mix), profile), Pipeline()
        for ping in list(simulator.pings()):
            pipeline.segmenter.odometry.add(ping.stamp, simulator.odometry(ping.sequence))
            result = ping
            for name, stage in vars(pipeline).items():
                start = time.process_time()
                result = stage(result)
                if ping.stamp > 2e9:
                    spent[name].append(time.process_time() - start)
    means = [np.mean(each) for each in spent.values()]
    return [*(f"{1e3 * mean:.1f} ms" for mean in means), f"{sum(means) / profile.period:.0%}"]


if __name__ == "__main__":
    with threadpool_limits(1):
        rows = [[name, *row(*case)] for name, case in CASES.items()]
    header = ["scene", "beamformer", "segmentation", "action", "of one core"]
    print(Table("CPU time per ping", header, rows))
