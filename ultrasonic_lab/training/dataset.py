"""Simulated examples as a PyTorch `Dataset`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from human_perception.action.waves import envelope
from human_perception.model_card import Input
from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import SensorProfile, load_profile
from ultrasonic_lab.cache import Cache, Examples, digest
from ultrasonic_lab.examples import RandomExamples
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.random_scene import SPLITS


class Pairs(Dataset):
    """Inputs with their targets. An index may be a tensor, for a whole batch at once.

    `name` tells these pairs from all others.
    """

    def __init__(self, examples: Examples, name: str) -> None:
        self.inputs, self.targets, self.name = examples["inputs"], examples["targets"], name

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, index: int | Tensor) -> tuple[Tensor, Tensor]:
        rows = np.asarray(index)
        return _tensor(self.inputs[rows]), _tensor(self.targets[rows])


def _tensor(array: np.ndarray) -> Tensor:
    tensor = torch.as_tensor(array)
    if tensor.dtype == torch.uint8:
        return tensor.float().div_(255)
    return tensor.float() if tensor.is_floating_point() else tensor


def enveloped(examples: Examples) -> Examples:
    """Turn examples of F_ref into F_env."""
    return examples | {"inputs": np.array([*map(envelope, examples["inputs"])], np.float16)}


class SimulatedDataset(Pairs):
    """The examples of a split's first `scenes`. They are simulated once, and kept in `data`."""

    def __init__(
        self,
        input: Input,
        split: str = "train",
        scenes: int = 100,
        sensor: SensorProfile | str = "array62k",
        motions: Path | str | None = None,
        data: Path | str = "data",
        jobs: int | None = None,
    ) -> None:
        profile = sensor if isinstance(sensor, SensorProfile) else load_profile(sensor)
        if split not in SPLITS:
            raise InputError(f"split: {split!r} is not one of {', '.join(SPLITS)}")
        if input == "sound-image" and profile.channels == 1:
            raise InputError(f"{profile.name} has one microphone, so it has no image to segment")
        if input in ("wave", "envelope") and profile.channels > 1:
            raise InputError(f"the input {input} is for a sensor with one microphone, as chirp30k")
        library = MotionLibrary(Path(motions)) if motions else None
        source = "wave" if input == "envelope" else input
        recipe = RandomExamples(
            source, profile, library, library.fingerprint() if library else None
        )
        seeds = range(SPLITS[split], SPLITS[split] + scenes)
        examples = Cache(Path(data), jobs).examples(recipe, seeds)
        examples = enveloped(examples) if input == "envelope" else examples
        super().__init__(examples, digest(input, recipe, seeds))
