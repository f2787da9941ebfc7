"""Examples for the networks of one microphone. Those that are `varied` differ at every use."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from human_perception.action.ranges import BINS, MIN_STEPS, MODEL_STEPS
from ultrasonic_lab.cache import Examples
from ultrasonic_lab.training.pairs import Index, Pairs


class RangePairs(Pairs):
    """A window and its label."""

    def __init__(self, examples: Examples, name: str, varied: bool) -> None:
        super().__init__(examples, name)
        self._varied = varied

    def __getitem__(self, index: Index) -> tuple[Tensor, Tensor]:
        windows, labels = super().__getitem__(index)
        if not self._varied:
            return windows[..., -MODEL_STEPS:, :], labels
        varied = torch.stack([_paced(each) for each in windows.view(-1, *windows.shape[-3:])])
        return varied.view(*labels.shape, *varied.shape[1:]), labels


class GatePairs(Pairs):
    """A window, whether somebody is there at its end, and their range as a share of the gate."""

    def __init__(self, examples: Examples, name: str, varied: bool) -> None:
        super().__init__({"inputs": examples["ranges"], "targets": examples["distances"]}, name)
        self._varied = varied

    def __len__(self) -> int:
        return self.targets.size

    def __getitem__(self, index: Index) -> tuple[Tensor, Tensor]:
        scenes, moments = np.divmod(np.atleast_1d(index), self.targets.shape[1])
        whole, distances = super().__getitem__(scenes.tolist())
        windows, shares = [], distances[torch.arange(len(scenes)), moments]
        for row, (window, end) in enumerate(zip(whole, 4 * (moments + 1), strict=True)):
            window = functional.pad(window[:, :end], (0, 0, MODEL_STEPS - end, 0))
            if self._varied:
                window, shift = _moved(window, 5)
                shares[row] -= shift / BINS
            windows.append(window)
        targets = torch.stack([shares.isfinite(), shares.nan_to_num()], dim=1)
        return torch.stack(windows), targets[..., None, None]


def _paced(window: Tensor) -> Tensor:
    """Take a stretch at another pace, and now and then cut it short."""
    steps, (pace, start, cut) = window.shape[1], torch.rand(3).tolist()
    span = MODEL_STEPS * 0.8 + pace * (steps - 1 - MODEL_STEPS * 0.8)
    rows = (start * (steps - 1 - span) + torch.linspace(0, span, MODEL_STEPS)).round().long()
    window, _ = _moved(window[:, rows], 10)
    window[:, : max(round((1 - 8 * cut) * (MODEL_STEPS - MIN_STEPS)), 0)] = 0
    return window


def _moved(window: Tensor, most: int) -> tuple[Tensor, int]:
    """Change the levels, and return the window with the bins by which it has come nearer."""
    shift, level = int(torch.randint(-most, most + 1, ())), float(torch.rand(()))
    columns = (torch.arange(BINS) + shift).abs()
    window = window[..., BINS - 1 - (BINS - 1 - columns).abs()]
    window[:3] = (window[:3] - 0.3 * level**2).clamp(min=0) * (0.8 + 0.4 * torch.rand(3, 1, 1))
    return window, shift
