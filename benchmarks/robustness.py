"""Score the shipped models under conditions that they were not trained for.

Each row takes the first scenes of a v1 suite and changes one thing.
Run: python benchmarks/robustness.py [SCENES [MOTIONS]]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ultrasonic_core.odometry import Odometry
from ultrasonic_core.ping import Ping
from ultrasonic_lab.benchmark import BENCHMARKS, Suite
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.scoring.predictions import run
from ultrasonic_lab.scoring.report import score_table
from ultrasonic_lab.scoring.scores import Results
from ultrasonic_lab.scoring.sources import score_scene
from ultrasonic_lab.scoring.tally import SCORED_FROM, Outcome, Tally
from ultrasonic_lab.stages import Models
from ultrasonic_lab.table import Table
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.random_scene import Mix
from ultrasonic_sim.simulator import Simulator

SUITE = BENCHMARKS["v1"]["fixed"]
SCORES = ("IoU", "instance IoU", "action accuracy", "MOTA", "median position error (m)")


def misread(pings: list[Ping], speed: float, height: float) -> Iterator[Ping]:
    """Yield the pings as a driver would that was told a wrong sound speed or mount height."""
    rig = pings[0].rig
    x, y, z = rig.mount.position
    rig = replace(
        rig,
        sound_speed=rig.sound_speed * speed,
        mount=replace(rig.mount, position=(x, y, z + height)),
    )
    for ping in pings:
        samples = np.pad(ping.samples, ((0, 0), (0, 200)))[:, : rig.gate_samples]
        yield replace(ping, rig=rig, samples=samples)


def outcomes(library: MotionLibrary | None, seed: int) -> dict[str, Outcome]:
    """Score one scene under each condition. An error changes sign from seed to seed."""
    scene, sign = SUITE.scene(seed, library), (-1) ** seed
    simulator, hardware = Simulator(scene, SUITE.profile, library), scene.hardware
    pings = list(simulator.pings())
    truths = {
        p.sequence: simulator.truth(p.sequence) for p in pings if p.stamp >= SCORED_FROM * 1e9
    }

    def built(**fields: object) -> Iterator[Ping]:
        changed = scene.changed(hardware=hardware.changed(**fields))
        return Simulator(changed, SUITE.profile, library).pings()

    alive = np.setdiff1d(range(16), hardware.dead)
    working = np.ones((16, 1), np.int16)
    working[np.random.default_rng(seed).choice(alive, 2, replace=False)] = 0
    conditions = {
        "unchanged": pings,
        "sound speed off by 2%": misread(pings, 1 + 0.02 * sign, 0),
        "gain off by 20 dB": built(gain=hardware.gain * 10.0**sign),
        "ringing of 1 ms": built(ringing=1e-3),
        "two more dead microphones": (replace(p, samples=p.samples * working) for p in pings),
        "mount height off by 10 cm": misread(pings, 1, 0.1 * sign),
    }
    found = {}
    for name, heard in conditions.items():
        tally = Tally(str(seed), {})
        for ping, prediction in run(Models().pipeline(Odometry()), heard):
            if ping.sequence in truths:
                tally.add(ping.stamp * 1e-9, truths[ping.sequence], prediction)
        found[name] = tally.outcome()
    return found


def main() -> None:
    """Print the table."""
    count = int(sys.argv[1]) if sys.argv[1:] else 60
    library = MotionLibrary(Path(sys.argv[2])) if sys.argv[2:] else None
    scenes = list(in_parallel(partial(outcomes, library), SUITE.seeds()[:count], None, "scoring"))
    results = {name: Results(scene[name] for scene in scenes).scores for name in scenes[0]}
    rows = [[name, *(f"{each[s].value:.3f}" for s in SCORES)] for name, each in results.items()]
    print(Table(f"Simulated, {count} scenes of v1 `fixed`", ["condition", *SCORES], rows))
    empty = Suite("chirp30k", Mix(people=(0,)), 106_000)
    work = partial(score_scene, empty, None, Models())
    found = Results(in_parallel(work, empty.seeds()[:count], None, "scoring"))
    print(score_table("chirp30k in empty rooms", found, "simulated"))


if __name__ == "__main__":
    main()
