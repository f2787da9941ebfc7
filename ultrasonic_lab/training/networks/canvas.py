"""The size at which a network works on the 180 x 120 images."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Canvas:
    """A square of `side` pixels or, by default, the image padded until it halves five times."""

    side: int | None = None

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        return (self.side, self.side) if self.side else (128, 192)

    def onto(self, images: Tensor) -> Tensor:
        """Bring `(batch, channels, 120, 180)` to this size."""
        if self.side:
            return functional.interpolate(images, self.size, mode="bilinear")
        return functional.pad(images, (6, 6, 4, 4))

    def back(self, images: Tensor) -> Tensor:
        """Undo `onto`."""
        if self.side:
            return functional.interpolate(images, (120, 180), mode="bilinear")
        return images[..., 4:-4, 6:-6]
