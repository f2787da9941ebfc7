"""Inputs with their targets, as a PyTorch `Dataset`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from human_perception.action.waves import envelope
from ultrasonic_lab.cache import Examples

Index = int | Sequence[int] | Tensor


class Pairs(Dataset):
    """An index may be a list, for a whole batch. `name` tells these pairs from all others."""

    def __init__(self, examples: Examples, name: str) -> None:
        self.inputs, self.targets, self.name = examples["inputs"], examples["targets"], name

    def __len__(self) -> int:
        return len(self.targets)

    def __getitem__(self, index: Index) -> tuple[Any, Tensor]:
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
