"""VGG-11 with batch norm, on the waves of Tanigawa and Ishii."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ultrasonic_core.people import LABELS
from ultrasonic_lab.training.networks.layers import convolutions

_MOST_TURN = 5.0


class Vgg(nn.Module):
    """Classifies `(batch, pings, samples)`. With `fold`, 2 pings by 8 samples become channels."""

    def __init__(self, width: int = 8, fold: bool = True) -> None:
        super().__init__()
        self.patch = (2, 8) if fold else (1, 1)
        layers: list[nn.Module] = []
        before = self.patch[0] * self.patch[1]
        for block in ((1,), (2,), (4, 4), (8, 8), (8, 8)):
            layers += [convolutions(before, *(width * n for n in block))]
            layers += [nn.MaxPool2d(2, ceil_mode=True)]
            before = width * block[-1]
        self.layers = nn.Sequential(
            *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(before, len(LABELS))
        )

    def forward(self, waves: Tensor) -> Tensor:
        """Return a logit per label."""
        if self.training:
            waves = _augmented(waves)
        (pings, samples), (batch, height, width) = self.patch, waves.shape
        waves = waves[:, height % pings :, : width - width % samples]
        waves = waves * (waves.square().mean(dim=(1, 2), keepdim=True) + 1e-12).rsqrt()
        patches = waves.reshape(batch, height // pings, pings, width // samples, samples)
        return self.layers(patches.transpose(2, 3).flatten(3).permute(0, 3, 1, 2))


def _augmented(waves: Tensor) -> Tensor:
    """Turn each image by up to 5 degrees, and flip half of them in time, as the paper does."""
    batch, height, width = waves.shape
    angle = torch.deg2rad(_MOST_TURN * (2 * torch.rand(batch, 1, 1) - 1)).to(waves.device)
    flip = (2.0 * torch.randint(2, (batch, 1, 1)) - 1).to(waves.device)
    rows = flip * (torch.arange(height, device=waves.device)[:, None] - (height - 1) / 2)
    columns = torch.arange(width, device=waves.device) - (width - 1) / 2
    x = (columns * angle.cos() * 2 / width) - (rows * angle.sin() * 2 / width)
    y = (columns * angle.sin() * 2 / height) + (rows * angle.cos() * 2 / height)
    grid = torch.stack([x, y], dim=-1)
    return functional.grid_sample(waves[:, None], grid, "nearest", align_corners=False)[:, 0]
