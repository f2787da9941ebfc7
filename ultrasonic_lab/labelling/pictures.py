"""Instance masks over time: from a topic, a folder, or a segmenter on a camera's images."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages.standard import stamp_of

RAW, COMPRESSED = "sensor_msgs/Image", "sensor_msgs/CompressedImage"
_LAYOUTS = {"mono8": "L", "8UC1": "L", "mono16": "I;16", "16UC1": "I;16", "32SC1": "I"}
_LAYOUTS |= {"rgb8": "RGB", "bgr8": "BGR", "rgba8": "RGBX", "bgra8": "BGRX"}
_MOST_VALUES = 30


class Shot(NamedTuple):
    """A moment of the camera. `masks` gives `(rows, columns)`, with a number for each person."""

    stamp: int
    masks: Callable[[], np.ndarray]


def picture_of(message: Any) -> Image.Image:
    """Read an `Image` or a `CompressedImage`."""
    if hasattr(message, "format"):
        return _opened(io.BytesIO(message.data), "a compressed image")
    if not (layout := _LAYOUTS.get(message.encoding)):
        raise InputError(f"an image is {message.encoding}, not one of {', '.join(_LAYOUTS)}")
    mode, size = layout if layout[0] in "LI" else "RGB", (message.width, message.height)
    return Image.frombytes(mode, size, bytes(message.data), "raw", layout, message.step)


def numbered(picture: Image.Image) -> np.ndarray:
    """Return a mask's values. In one of colours, each colour but black is a person."""
    if picture.mode in ("RGB", "RGBA", "LA"):
        colours = np.asarray(picture.convert("RGBA")).astype(int)
        grey = not np.ptp(colours[..., :3], axis=-1).any()
        values = (
            colours[..., :3] @ ((1, 0, 0) if grey else (1, 2**8, 2**16)) * (colours[..., 3] > 0)
        )
    else:
        values = np.asarray(picture).astype(int)
    if len(np.unique(values)) > _MOST_VALUES:
        raise InputError("a mask has shades; save it without smoothing, and not as JPEG")
    return values


def topic_shots(bag: Bag, topic: str, masks: Callable[[Image.Image], np.ndarray]) -> Iterator[Shot]:
    """Yield a topic's pictures, which are turned into `masks` only if they are used."""
    for kind in (RAW, COMPRESSED):
        for message in bag.messages(topic, kind):
            yield Shot(stamp_of(message), partial(lambda own: masks(picture_of(own)), message))


def folder_shots(folder: Path, start: int, rate: float | None) -> Iterator[Shot]:
    """Yield PNG files whose names end in their seconds after `start`, or their frame at `rate`."""
    times = {}
    for file in folder.iterdir():
        if file.suffix.lower() == ".png" and not file.name.startswith("."):
            number = file.stem.replace("-", "_").replace(" ", "_").rpartition("_")[2]
            if not number.replace(".", "", 1).isdecimal():
                raise InputError(f"{file}: its name must end in seconds, or in a frame's number")
            times[file] = float(number) / (rate or 1)
    if not times:
        raise InputError(f"{folder}: has no PNG files")
    if not rate and not any("." in file.stem for file in times):
        raise InputError(f"{folder}: its files are numbered, so give --fps")
    for file in sorted(times, key=times.__getitem__):
        masks = partial(lambda own: numbered(_opened(own, own)), file)
        yield Shot(start + round(times[file] * 1e9), masks)


def _opened(file: Any, name: object) -> Image.Image:
    try:
        with Image.open(file) as picture:
            return picture.copy()
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{name}: not a readable image") from error
