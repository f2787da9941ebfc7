"""The networks of the default path for arrays. Each sums learned features of points into a grid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from human_perception.action import points as action
from human_perception.segmentation import silhouette
from human_perception.tracking import detector
from ultrasonic_core.people import LABELS
from ultrasonic_lab.training.networks.layers import convolutions
from ultrasonic_lab.training.networks.u_net import Hourglass

Points = tuple[Tensor, Tensor]
"""A `PointBatch`."""


class Painter(nn.Module):
    """Turns a `PointBatch` into `(examples, width, rows, columns)`."""

    def __init__(self, grid: tuple[int, int], hidden: int, width: int) -> None:
        super().__init__()
        relu = nn.ReLU(inplace=True)
        self.points = nn.Sequential(nn.LazyLinear(hidden), relu, nn.Linear(hidden, width), relu)
        self.context = nn.Sequential(nn.LazyLinear(32), relu, nn.Linear(32, width))
        self.cells = nn.Parameter(torch.zeros(*grid, width))

    def forward(self, batch: Points) -> Tensor:
        """Paint the points, and add what is known of each example and each cell."""
        points, context = batch
        # In 16 bits, oneDNN would compile and keep kernels for each batch's number of points.
        with torch.autocast("cpu", enabled=False):
            features = self.points(points[:, 1:]).float()
        sums = features.new_zeros(context.shape[0] * self.cells[..., 0].numel(), features.shape[1])
        sums = sums.index_add(0, points[:, 0].long(), features).view(-1, *self.cells.shape)
        painted = sums.log1p() + self.cells + self.context(context)[:, None, None]
        return painted.permute(0, 3, 1, 2)


class PlanNet(nn.Module):
    """Finds people in the plan view: `detector.OUTPUTS` per cell."""

    def __init__(self) -> None:
        super().__init__()
        head = nn.Conv2d(24, len(detector.OUTPUTS), 1)
        head.bias = nn.Parameter(torch.tensor([-3.5, 0, 0, 0.9, 1.5]))
        self.layers = nn.Sequential(
            Painter(detector.GRID, 48, 32), Hourglass(32, [24, 40, 64]), head
        )

    def forward(self, batch: Points) -> Tensor:
        """Return `(examples, OUTPUTS, rows, columns)`."""
        return self.layers(batch).float()

    def loss(self, batch: Points, targets: Tensor) -> Tensor:
        """Targets are `OUTPUTS`, then the weights of the presence and of the rest."""
        outputs, counts, fits = self(batch), targets[:, -2], targets[:, -1]
        presence = functional.binary_cross_entropy_with_logits(
            outputs[:, 0], targets[:, 0], counts, reduction="sum"
        )
        errors = functional.smooth_l1_loss(
            outputs[:, 1:], targets[:, 1:-2], reduction="none", beta=0.05
        )
        weights = errors.new_tensor([1, 1, 0.7, 0.2])[:, None, None]
        return (presence + (errors * weights * fits[:, None]).sum()) / (10 * len(targets))


class SilhouetteNet(nn.Module):
    """Draws one person in the square around them."""

    def __init__(self) -> None:
        super().__init__()
        fold = silhouette.PIXELS // silhouette.GRID[0]
        head = nn.Conv2d(24, fold**2, 1)
        head.bias = nn.Parameter(torch.full((fold**2,), -2.5))
        body = Hourglass(32, [24, 40, 64])
        self.layers = nn.Sequential(
            Painter(silhouette.GRID, 48, 32), body, head, nn.PixelShuffle(fold)
        )

    def forward(self, batch: Points) -> Tensor:
        """Return logits, `(examples, 1, PIXELS, PIXELS)`."""
        return self.layers(batch).float()

    def loss(self, batch: Points, targets: Tensor) -> Tensor:
        """Add a soft IoU to the cross-entropy. A pixel whose target is negative is unknown."""
        logits, known, masks = self(batch), (targets >= 0).float(), targets.clamp(min=0)
        entropy = functional.binary_cross_entropy_with_logits(logits, masks, known)
        drawn = logits.sigmoid() * known
        overlap = (drawn * masks).sum(dim=(1, 2, 3))
        return 5 * entropy - (overlap / ((drawn + masks).sum(dim=(1, 2, 3)) - overlap + 1)).mean()


class Classifier(nn.Module):
    """Convolutions over `(examples, widths[0], time, space)`, pooled into a logit per label."""

    def __init__(self, *widths: int, stride: int = 1, classes: int = len(LABELS)) -> None:
        super().__init__()
        first, second, third = widths[1:]
        self.body = nn.Sequential(
            convolutions(widths[0], first, first, stride=stride),
            convolutions(first, second, second, stride=2),
            convolutions(second, third, third, stride=2),
        )
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * third, classes))
        self.temperature = nn.Buffer(torch.ones(()))
        """Fitted after training, so that the scores are probabilities."""

    def forward(self, grid: Tensor) -> Tensor:
        """Return a logit per label."""
        cells = self.body(grid).flatten(2)
        logits = self.head(torch.cat([cells.mean(dim=2), cells.amax(dim=2)], dim=1))
        return logits.float() / (1 if self.training else self.temperature)


class HistoryNet(nn.Sequential):
    """Tells a person's action from their points, or with two `classes`, whether it is a person."""

    def __init__(self, classes: int = len(LABELS)) -> None:
        super().__init__(Painter(action.GRID, 64, 48), Classifier(48, 40, 64, 96, classes=classes))
