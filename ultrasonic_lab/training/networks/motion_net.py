"""A temporal convolutional classifier over a person's motion features."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from human_perception.action.features import MIN_STEPS, STEPS
from ultrasonic_core.people import LABELS


class MotionNet(nn.Module):
    """Classifies `(batch, features, STEPS)` windows."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.Dropout(0.1)]
        for stride in (1, 2, 1, 2, 1):
            layers += [nn.LazyConv1d(width, 3, stride, 1), nn.BatchNorm1d(width), nn.ReLU()]
        self.body = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * width, len(LABELS)))

    def forward(self, windows: Tensor) -> Tensor:
        """Return a logit per label."""
        steps = self.body(windows)
        return self.head(torch.cat([steps.mean(dim=2), steps.amax(dim=2)], dim=1)).float()

    def loss(self, windows: Tensor, labels: Tensor) -> Tensor:
        """Return the cross-entropy, with some windows cut short as for somebody just found."""
        blank = torch.randint(-2 * STEPS, STEPS - MIN_STEPS, (len(windows), 1, 1))
        windows = windows * (torch.arange(STEPS) >= blank).to(windows.device)
        return functional.cross_entropy(self(windows), labels, label_smoothing=0.05)
