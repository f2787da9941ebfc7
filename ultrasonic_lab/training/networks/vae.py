"""The collaborative learning VAE of Tanigawa et al., and the plain VAEs beside it."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ultrasonic_lab.training.networks.canvas import Canvas

ALPHA = 1e-4


class Vae(nn.Module):
    """Learns to encode and decode masks, and is then shown sound images."""

    beta, canvas = 1.0, Canvas()

    def __init__(self, width: int = 16, latent: int = 24) -> None:
        super().__init__()
        widths = [width, 2 * width, 3 * width, 4 * width]
        smallest = widths[-1], *(side // 32 for side in self.canvas.size)
        features = smallest[0] * smallest[1] * smallest[2]
        down: list[nn.Module] = [nn.Conv2d(1, width, 4, 4), nn.ReLU()]
        for before, after in pairwise(widths):
            down += [nn.Conv2d(before, after, 3, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        moments = nn.Linear(8 * width, 2 * latent)
        # From the usual unit variance, the decoder learns to ignore the latent and never recovers.
        nn.init.constant_(moments.bias[latent:], -6.0)
        self.encoder = nn.Sequential(
            *down, nn.Flatten(), nn.Linear(features, 8 * width), nn.ReLU(), moments
        )
        up: list[nn.Module] = [nn.Linear(latent, features), nn.ReLU(), nn.Unflatten(1, smallest)]
        for before, after in pairwise(widths[:0:-1]):
            up += [nn.ConvTranspose2d(before, after, 4, 2, 1), nn.BatchNorm2d(after), nn.ReLU()]
        pixels = nn.Conv2d(2 * width, 64, 3, 1, 1)
        pixels.bias = nn.Parameter(torch.full((64,), -2.5))
        self.decoder = nn.Sequential(*up, pixels, nn.PixelShuffle(8))

    def encode(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return the latent mean and standard deviation."""
        mean, log_variance = self.encoder(self.canvas.onto(images)).float().chunk(2, dim=1)
        return mean, (0.5 * log_variance).exp()

    def forward(self, images: Tensor) -> Tensor:
        """Return each pixel's logit of being a person."""
        return self.canvas.back(self.decoder(self.encode(images)[0]))

    def loss(self, images: Tensor, masks: Tensor) -> Tensor:
        """Return the negative evidence lower bound of the masks."""
        return self._bound(masks, *self.encode(masks))

    def _bound(self, masks: Tensor, mean: Tensor, deviation: Tensor) -> Tensor:
        """Add eq. 6 and 7. Eq. 6 prints a mean over pixels, and is summed here."""
        logits = self.decoder(mean + deviation * torch.randn_like(mean)).float()
        reconstruction = functional.binary_cross_entropy_with_logits(
            logits, self.canvas.onto(masks), reduction="sum"
        )
        divergence = -0.5 * (1 + 2 * deviation.log() - mean**2 - deviation**2).sum()
        return (reconstruction + self.beta * divergence) / len(masks)


class BetaVae(Vae):
    """Higgins et al.: a heavier divergence term, on 64 x 64 images."""

    beta, canvas = 4.0, Canvas(64)


class ClVae(Vae):
    """One encoder for masks and sound images, which is taught to give a pair the same latent."""

    def loss(self, images: Tensor, masks: Tensor) -> Tensor:
        """Return eq. 5."""
        means, deviations = self.encode(torch.cat([masks, images]))
        (mean, heard_mean), (deviation, heard_deviation) = means.chunk(2), deviations.chunk(2)
        gap = ((heard_mean - mean) ** 2 + (heard_deviation - deviation) ** 2).mean()  # eq. 8
        return ALPHA * self._bound(masks, mean, deviation) + (1 - ALPHA) * gap
