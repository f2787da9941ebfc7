"""U-Net (Ronneberger et al.) and Probabilistic U-Net (Kohl et al.)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from ultrasonic_lab.training.networks.canvas import Canvas
from ultrasonic_lab.training.networks.layers import convolutions


class Hourglass(nn.Module):
    """The U itself: from `channels` to `widths[0]` features, with one level per width."""

    def __init__(self, channels: int, widths: list[int]) -> None:
        super().__init__()
        self.down = nn.ModuleList(convolutions(a, b, b) for a, b in pairwise([channels, *widths]))
        rising = list(pairwise(widths[::-1]))
        self.up = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in rising)
        self.join = nn.ModuleList(convolutions(2 * b, b, b) for _, b in rising)

    def forward(self, features: Tensor) -> Tensor:
        """Return features at the input's resolution."""
        skips: list[Tensor] = []
        for block in self.down:
            skips.append(block(functional.max_pool2d(skips[-1], 2) if skips else features))
        features = skips.pop()
        for up, join in zip(self.up, self.join, strict=True):
            features = join(torch.cat([skips.pop(), up(features)], dim=1))
        return features


def _pixels(width: int, fold: int) -> nn.Module:
    layer = nn.Conv2d(width, fold**2, 1)
    layer.bias = nn.Parameter(torch.full((fold**2,), -2.0))
    return nn.Sequential(layer, nn.PixelShuffle(fold))


class UNet(nn.Module):
    """Squares of `fold` pixels are stacked as channels, which a blurred sound image can afford."""

    def __init__(self, width: int = 16, levels: int = 4, fold: int = 8) -> None:
        super().__init__()
        body = Hourglass(fold**2, [width * 2**level for level in range(levels)])
        self.layers = nn.Sequential(nn.PixelUnshuffle(fold), body, _pixels(width, fold))

    def forward(self, images: Tensor) -> Tensor:
        """Return each pixel's logit of being a person."""
        return Canvas().back(self.layers(Canvas().onto(images)))


class _Belief(nn.Module):
    """The prior or the posterior network."""

    def __init__(self, channels: int, widths: list[int], latent: int) -> None:
        super().__init__()
        blocks = (convolutions(a, b, stride=2) for a, b in pairwise([channels, *widths]))
        moments = nn.Linear(widths[-1], 2 * latent)
        self.layers = nn.Sequential(*blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), moments)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        mean, log_deviation = self.layers(features).float().chunk(2, dim=1)
        return mean, log_deviation.exp()


class ProbabilisticUNet(nn.Module):
    """A U-Net on 128 x 128 images whose last layers also see a latent. It answers with its mean."""

    canvas = Canvas(128)

    def __init__(self, width: int = 16, levels: int = 4, fold: int = 8, latent: int = 6) -> None:
        super().__init__()
        widths, self.fold = [width * 2**level for level in range(levels)], nn.PixelUnshuffle(fold)
        self.body = Hourglass(fold**2, widths)
        self.prior = _Belief(fold**2, widths, latent)
        self.posterior = _Belief(2 * fold**2, widths, latent)
        mixing = nn.Conv2d(width + latent, width, 1), nn.ReLU(), nn.Conv2d(width, width, 1)
        self.head = nn.Sequential(*mixing, nn.ReLU(), _pixels(width, fold))

    def forward(self, images: Tensor) -> Tensor:
        """Return each pixel's logit of being a person."""
        folded = self.fold(self.canvas.onto(images))
        return self.canvas.back(self._decode(folded, self.prior(folded)[0]))

    def loss(self, images: Tensor, masks: Tensor) -> Tensor:
        """Return the negative evidence lower bound."""
        folded, masks = self.fold(self.canvas.onto(images)), self.canvas.onto(masks)
        posterior = Normal(*self.posterior(torch.cat([folded, self.fold(masks)], dim=1)))
        logits = self._decode(folded, posterior.rsample()).float()
        reconstruction = functional.binary_cross_entropy_with_logits(logits, masks, reduction="sum")
        divergence = kl_divergence(posterior, Normal(*self.prior(folded))).sum()
        return (reconstruction + divergence) / len(masks)

    def _decode(self, folded: Tensor, latent: Tensor) -> Tensor:
        tiled = latent[:, :, None, None].expand(-1, -1, *folded.shape[2:])
        return self.head(torch.cat([self.body(folded), tiled], dim=1))
