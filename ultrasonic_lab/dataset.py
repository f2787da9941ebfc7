"""Training examples from simulated scenes, cached as features."""

import hashlib
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import islice, repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from human_perception.action.features import STEP_SECONDS, STEPS, MotionWindows
from human_perception.tracking.tracker import Tracker
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.sound_image import reference_map, sound_image
from ultrasonic_core.people import Person, Sighting, Truth
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.random_scene import random_scene
from ultrasonic_sim.simulator import Simulator

SPLITS = {"train": 0, "validation": 1_000_000, "test": 2_000_000}
"""Each split's first scene seed. Every seed is another room, sensor and set of bodies."""
_VERSION = 1
_SHARD = 20
_GATE = 0.5

Examples = dict[str, np.ndarray]


def _match(person: Person, sighting: Sighting) -> Person | None:
    """Return the tracked person nearest to a true one, within the gate."""

    def gap(found: Person) -> float:
        if sighting.frame.rig.profile.channels > 1:
            return float(np.hypot(*(found.position - person.position)[:2]))
        near, far = (np.linalg.norm(p.position - sighting.sensor.position) for p in (found, person))
        return abs(float(far - near))

    return min((found for found in sighting.people if gap(found) < _GATE), key=gap, default=None)


def scene_examples(seed: int, profile: SensorProfile) -> dict[str, list[np.ndarray]]:
    """Run one scene through the stages, and keep a few moments of it."""
    scene = random_scene(seed, profile)
    simulator, examples = Simulator(scene, profile), defaultdict(list)
    reference = None
    if profile.channels > 1:
        reference = reference_map(islice(Simulator(scene, profile, vacant=True).pings(), 3))
    beamformer, tracker, windows = Beamformer(reference), Tracker(), MotionWindows()
    mapper = HeatMapper(simulator.rig) if reference else None
    latest: dict[int, np.ndarray] = {}
    every = 8 * max(round(STEP_SECONDS / profile.period), 1)
    for ping in simulator.pings():
        sighting = tracker(beamformer(ping))
        latest |= windows(sighting)
        if (simulator.count - 1 - ping.sequence) % every or ping.stamp < 0.9e9:
            continue
        truth = simulator.truth(ping.sequence)
        if mapper and sighting.frame.image is not None:
            images = np.stack([sighting.frame.image, sound_image(mapper(ping))])
            examples["images"].append(np.rint(255 * images).astype(np.uint8))
            examples["masks"].append(truth.mask)
        for name, value in _action_examples(truth, sighting, latest):
            examples[name].append(value)
    return examples


def _action_examples(
    truth: Truth, sighting: Sighting, windows: dict[int, np.ndarray]
) -> list[tuple[str, np.ndarray]]:
    examples = []
    for person, action in truth.in_view():
        found, label = _match(person, sighting), np.array(action.scores.argmax())
        if found and found.id in windows:
            examples += [
                ("windows", windows[found.id][:, -STEPS:].astype(np.float16)),
                ("labels", label),
            ]
        else:
            examples.append(("missed", label))
    return examples


def _write_shard(path: Path, seeds: range, profile: SensorProfile) -> None:
    merged: dict[str, list[np.ndarray]] = defaultdict(list)
    with threadpool_limits(1):
        for seed in seeds:
            for name, values in scene_examples(seed, profile).items():
                merged[name] += values
    partial = path.with_suffix(f".{os.getpid()}.partial")
    with partial.open("wb") as file:
        np.savez_compressed(file, **{name: np.stack(values) for name, values in merged.items()})
    partial.replace(path)


def load_examples(
    cache: Path, profile: SensorProfile, split: str, scenes: int, names: list[str]
) -> Examples:
    """Return the named arrays of a split's first `scenes`, simulating those not yet cached."""
    digest = hashlib.sha256(f"{_VERSION}{profile.model_dump_json()}".encode()).hexdigest()[:12]
    (folder := cache / digest).mkdir(parents=True, exist_ok=True)
    seeds = range(SPLITS[split], SPLITS[split] + scenes)
    parts = [seeds[start : start + _SHARD] for start in range(0, scenes, _SHARD)]
    shards = {folder / f"{part.start}-{part.stop}.npz": part for part in parts}
    if missing := {path: part for path, part in shards.items() if not path.exists()}:
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
            done = pool.map(_write_shard, missing, missing.values(), repeat(profile))
            list(tqdm(done, f"simulating {split}", len(missing), unit="shard", disable=None))
    arrays = defaultdict(list)
    for path in shards:
        with np.load(path) as shard:
            for name in set(names) & set(shard.files):
                arrays[name].append(shard[name])
    return {name: np.concatenate(arrays[name] or [np.empty(0, int)]) for name in names}
