"""The camera's teacher: Mask R-CNN (He et al.), as torchvision has it."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ultrasonic_core.errors import InputError
from ultrasonic_lab.training.export import load_weights
from ultrasonic_lab.training.fit import device

_PERSON, _SURE, _SAME = 1, 0.8, 0.2


class MaskRCnn:
    """Finds people in successive pictures. Without `weights`, it downloads those from COCO."""

    def __init__(self, weights: Path | None = None) -> None:
        from torchvision.models.detection import maskrcnn_resnet50_fpn_v2 as build

        try:
            self.network = build(weights=None if weights else "COCO_V1")
        except OSError as error:
            raise InputError(
                f"cannot download Mask R-CNN's weights ({error}); give them with --weights"
            ) from error
        if weights:
            load_weights(self.network, weights)
        self.network.to(device()).eval()
        self._before: np.ndarray = np.zeros(0, int)
        self._count = 0

    def __call__(self, picture: Image.Image) -> np.ndarray:
        """Return `(rows, columns)` in which a person keeps their number while they overlap."""
        pixels = torch.from_numpy(np.array(picture.convert("RGB"))).permute(2, 0, 1) / 255
        with torch.no_grad():
            (found,) = self.network([pixels.to(device())])
        people = found["masks"][(found["labels"] == _PERSON) & (found["scores"] > _SURE), 0] > 0.5
        numbers = np.zeros(pixels.shape[1:], int)
        before = self._before if self._before.shape == numbers.shape else numbers.copy()
        for mask in people.cpu().numpy():
            shared = np.bincount(before[mask & ~np.isin(before, numbers)], minlength=1)
            known = shared.max() > _SAME * mask.sum()
            self._count += not known
            numbers[mask & (numbers == 0)] = shared.argmax() if known else self._count
        self._before = numbers
        return numbers
