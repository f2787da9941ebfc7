"""v1 is frozen. If a change moves these figures, it needs a benchmark of another name."""

import json
import zlib

import numpy as np
import pytest

from ultrasonic_lab.benchmark import BENCHMARKS
from ultrasonic_sim.random_scene import split_of
from ultrasonic_sim.simulator import Simulator

FROZEN = {
    "fixed": (3820314329, -33.0386, 16137),
    "driving": (845564820, -33.6704, 9199),
    "turtlebot": (851560199, -35.6379, 7152),
    "empty-fixed": (3433881247, -32.1185, 0),
    "empty-driving": (1225181470, -33.6185, 0),
    "chirp": (3747520386, -18.932, 6231),
}


def fingerprint(suite):
    """Return a checksum of all scenes and, of a few, the echoes and mask."""
    scenes = [suite.scene(seed) for seed in suite.seeds()]
    rounded = [
        json.loads(
            s.model_dump_json(exclude_defaults=True), parse_float=lambda x: f"{float(x):.5g}"
        )
        for s in scenes
    ]
    level, pixels = 0.0, 0
    for scene in scenes[:4]:
        simulator = Simulator(scene, suite.profile)
        ping = simulator.ping(60)
        level += np.log(np.abs(ping.samples[:, 400:] * ping.scale).mean())
        pixels += np.count_nonzero(simulator.truth(60).mask)
    return zlib.crc32(repr(rounded).encode()), round(level, 4), pixels


@pytest.mark.parametrize("name", BENCHMARKS["v1"])
def test_v1_has_not_changed(name):
    checksum, level, pixels = fingerprint(BENCHMARKS["v1"][name])
    assert checksum == FROZEN[name][0]
    assert level == pytest.approx(FROZEN[name][1], abs=2e-3)
    assert pixels == pytest.approx(FROZEN[name][2], abs=5)


def test_no_two_suites_or_splits_share_a_seed():
    splits = "test", "validation"
    seeds = {
        split: [s for v in BENCHMARKS["v1"].values() for s in v.seeds(split)] for split in splits
    }
    for split in splits:
        assert len(set(seeds[split])) == 6 * 200
        assert {split_of(seed) for seed in seeds[split]} == {split}
