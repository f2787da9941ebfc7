"""The training sets: simulated, or of a user's recordings."""

import math
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from human_perception.model_card import INPUTS, Input, Task, inputs_for
from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import UNKNOWN
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_lab.cache import Cache, Examples, digest
from ultrasonic_lab.manifest import Recording
from ultrasonic_lab.recipes import Breathers, Clouds, Decoys, Echoes, Images, Neighbours, Remixed
from ultrasonic_lab.recorded import recorded_examples
from ultrasonic_lab.spool import spooled
from ultrasonic_lab.training.clouds import HistoryPairs, PlanPairs, SilhouettePairs
from ultrasonic_lab.training.pairs import Pairs, enveloped
from ultrasonic_lab.training.ranges import GatePairs, RangePairs
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.random_scene import SPLITS

_CLOUDS = {"detection": PlanPairs, "segmentation": SilhouettePairs, "action": HistoryPairs}


def _shares(task: Task, input: Input) -> dict[Any, int]:
    """Return the recipes, each with its share of the scenes."""
    if input != "points":
        return {Images if input == "sound-image" else Echoes: 1}
    return {Clouds: 12, Remixed: 10} | (
        {Decoys: 4, Neighbours: 1, Breathers: 3} if task == "detection" else {}
    )


def simulated_dataset(
    task: Task,
    input: Input,
    split: str = "train",
    scenes: int = 100,
    sensor: SensorProfile | str = "array62k",
    motions: Path | str | None = None,
    data: Path | str = "data",
    jobs: int | None = None,
) -> Pairs:
    """Return the examples of a split's first `scenes`. They are cached in `data`."""
    profile = sensor if isinstance(sensor, SensorProfile) else load_profile(sensor)
    for name, value, known in (("split", split, SPLITS), ("task", task, INPUTS)):
        if value not in known:
            raise InputError(f"{name}: {value!r} is not one of {', '.join(known)}")
    if input not in (possible := inputs_for(task, profile)):
        raise InputError(f"{task} with {profile.name} reads {' or '.join(possible)}, not {input}")
    library = MotionLibrary(Path(motions)) if motions else None
    fingerprint, shares, parts = library and library.fingerprint(), _shares(task, input), []
    for kind, share in shares.items():
        count = math.ceil(scenes * share / sum(shares.values()))
        seeds = range(SPLITS[split], SPLITS[split] + count)
        parts.append((kind(profile, library, fingerprint), seeds))
    cache, name = Cache(Path(data), jobs), digest(input, parts)
    shards = chain.from_iterable(cache.parts(*part) for part in parts)
    return _pairs(
        task, input, _kept(task, input, shards, cache), name, profile.period, split == "train"
    )


def recorded_dataset(
    task: Task, input: Input, recordings: list[Recording], varied: bool, cache: Cache
) -> Pairs:
    """Return the examples of a user's recordings."""
    period = sensor_of(recordings).period
    parts, name = recorded_examples(recordings, input, cache)
    return _pairs(
        task, input, _kept(task, input, parts, cache), digest(input, name), period, varied
    )


def sensor_of(recordings: list[Recording]) -> SensorProfile:
    """Return the profile that recordings share, without its calibration."""
    profiles = [next(Bag(each.path).pings()).rig.profile.nominal for each in recordings]
    for recording, profile in zip(recordings, profiles, strict=True):
        if profile != profiles[0]:
            raise InputError(f"{recording.path} has another sensor than {recordings[0].path}")
    return profiles[0]


def _kept(task: Task, input: Input, parts: Iterable[Examples], cache: Cache) -> Examples:
    """Gather what a task needs of each part."""

    def needed(part: Examples) -> Examples:
        if input == "points":
            return part | {"filmed": part["masks"][:, :, ::30, ::30].min(axis=(2, 3)) < UNKNOWN}
        if task == "detection":
            return {name: part[name] for name in ("ranges", "distances")}
        if task == "action":
            there, source = part["labels"] >= 0, "ranges" if input == "ranges" else "wave"
            part = {"inputs": part[source][there], "targets": part["labels"][there]}
        return enveloped(part) if input == "envelope" else part

    return spooled(map(needed, parts), cache.folder)


def _pairs(
    task: Task, input: Input, examples: Examples, name: str, period: float, varied: bool
) -> Pairs:
    if input == "points":
        return _CLOUDS[task](examples, name, period, varied)
    if task == "detection":
        return GatePairs(examples, name, varied)
    if input == "ranges":
        return RangePairs(examples, name, varied)
    return Pairs(examples, name)
