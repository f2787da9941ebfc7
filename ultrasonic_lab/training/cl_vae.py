"""The collaborative learning VAE of Tanigawa et al."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

ALPHA = 1e-4
_SMALLEST = (4, 6)
"""120 x 180, padded to 128 x 192 and halved five times."""


class ClVae(nn.Module):
    """One encoder for sound images and masks, and a decoder to masks."""

    def __init__(self, width: int = 16, latent: int = 24) -> None:
        super().__init__()
        widths = [width, 2 * width, 3 * width, 4 * width]
        features = widths[-1] * _SMALLEST[0] * _SMALLEST[1]
        down: list[nn.Module] = [nn.ZeroPad2d((6, 6, 4, 4)), nn.Conv2d(1, width, 4, 4), nn.ReLU()]
        for before, after in pairwise(widths):
            down += [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        moments = nn.Linear(8 * width, 2 * latent)
        # From the usual unit variance, the decoder learns to ignore the latent and never recovers.
        nn.init.constant_(moments.bias[latent:], -6.0)
        self.encoder = nn.Sequential(
            *down, nn.Flatten(), nn.Linear(features, 8 * width), nn.ReLU(), moments
        )
        up: list[nn.Module] = [
            nn.Linear(latent, features),
            nn.ReLU(),
            nn.Unflatten(1, (widths[-1], *_SMALLEST)),
        ]
        for before, after in pairwise(widths[:0:-1]):
            up += [nn.ConvTranspose2d(before, after, 4, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        pixels = nn.Conv2d(2 * width, 64, 3, 1, 1)
        pixels.bias = nn.Parameter(torch.full((64,), -2.5))
        self.decoder = nn.Sequential(*up, pixels, nn.PixelShuffle(8))

    def encode(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the latent mean and standard deviation."""
        mean, log_variance = self.encoder(images).float().chunk(2, dim=1)
        return mean, (0.5 * log_variance).exp()

    def decode(self, latent: Tensor) -> Tensor:
        """Return mask logits, `(batch, 1, 120, 180)`."""
        return self.decoder(latent)[..., 4:-4, 6:-6].float()

    def forward(self, images: Tensor) -> Tensor:
        """Return each pixel's probability of being a person."""
        return self.decode(self.encode(images)[0]).sigmoid()

    def loss(self, images: Tensor, masks: Tensor) -> Tensor:
        """Return eq. 5, with the reconstruction summed over pixels where eq. 6 prints a mean."""
        means, deviations = self.encode(torch.cat([masks, images]))
        (mean, heard_mean), (deviation, heard_deviation) = means.chunk(2), deviations.chunk(2)
        logits = self.decode(mean + deviation * torch.randn_like(mean))
        reconstruction = functional.binary_cross_entropy_with_logits(logits, masks, reduction="sum")
        divergence = -0.5 * (1 + 2 * deviation.log() - mean**2 - deviation**2).sum()  # eq. 7
        gap = functional.mse_loss(heard_mean, mean) + functional.mse_loss(
            heard_deviation, deviation
        )
        return ALPHA * (reconstruction + divergence) / len(masks) + (1 - ALPHA) * gap  # gap: eq. 8
