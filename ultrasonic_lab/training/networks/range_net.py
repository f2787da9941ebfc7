"""The networks of the default path for one microphone. They read `(examples, 5, steps, BINS)`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from human_perception.action.ranges import BINS, MODEL_STEPS
from ultrasonic_lab.training.networks.layers import convolutions
from ultrasonic_lab.training.networks.point_nets import Classifier


class _WithRange(nn.Module):
    def forward(self, windows: Tensor) -> Tensor:
        ranges = torch.linspace(-1, 1, BINS, device=windows.device).expand_as(windows[:, :1])
        return torch.cat([windows, ranges], dim=1)


class RangeNet(nn.Sequential):
    """Tells the action."""

    def __init__(self) -> None:
        super().__init__(_WithRange(), Classifier(6, 24, 40, 64, stride=2))


class GateNet(nn.Module):
    """Finds a person in the range gate."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _WithRange(),
            convolutions(6, 16, stride=2),
            convolutions(16, 32, 32, stride=2),
            convolutions(32, 48, stride=2),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(48 * MODEL_STEPS // 8 * BINS // 8, 96),
            nn.ReLU(),
            nn.Linear(96, 2),
        )

    def forward(self, windows: Tensor) -> Tensor:
        """Return the logit of somebody being there, and their range as a share of the gate."""
        return self.layers(windows).float()[..., None, None]

    def loss(self, windows: Tensor, targets: Tensor) -> Tensor:
        """Return the cross-entropy, and the error in range where somebody is."""
        (logits, found), (there, shares) = self(windows).unbind(1), targets.unbind(1)
        errors = functional.smooth_l1_loss(found, shares, reduction="none", beta=0.03)
        return (
            functional.binary_cross_entropy_with_logits(logits, there) + 5 * (errors * there).mean()
        )
