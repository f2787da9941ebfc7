"""An animation of the sensor's view beside a plan of the room."""

import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ultrasonic_core.colours import overlay, person_colour
from ultrasonic_core.grid import IMAGE_GRID
from ultrasonic_core.people import Sighting
from ultrasonic_lab.thinning import Thinned

_WIDTH, _HEIGHT, _PLAN = 2 * IMAGE_GRID.width, 2 * IMAGE_GRID.height, 300
_DARK, _FAINT, _GREY, _WHITE = (8, 10, 24), (40, 48, 70), (130, 140, 160), (235, 240, 250)
_FRAME_SECONDS = 0.1


class Animation:
    """Collects at most 300 moments, spread evenly over however many it is shown."""

    def __init__(self, caption: str = "") -> None:
        self._caption = caption
        self._font = ImageFont.load_default(13)
        self._moments: Thinned[tuple[float, Sighting, Mapping[int, str], np.ndarray | None]] = (
            Thinned(300)
        )
        self._next = -np.inf

    def add(
        self,
        t: float,
        sighting: Sighting,
        labels: Mapping[int, str],
        picture: np.ndarray | None = None,
    ) -> None:
        """Offer a moment. `picture` is its overlay, where the sighting has no image of its own."""
        if t >= self._next:
            self._next = t + 0.9 * _FRAME_SECONDS
            self._moments.add(
                (t, replace(sighting, cloud=sighting.cloud[:0]), dict(labels), picture)
            )

    def gif(self) -> bytes:
        """Render the moments; empty if there are none."""
        if not (moments := self._moments.items):
            return b""
        some = [np.asarray(self._draw(*each)) for each in moments[:: len(moments) // 8 + 1]]
        palette = Image.fromarray(np.vstack(some)).quantize(96, Image.Quantize.MAXCOVERAGE)
        frames = (
            self._draw(*each).quantize(palette=palette, dither=Image.Dither.NONE)
            for each in moments
        )
        file = io.BytesIO()
        next(frames).save(
            file,
            "GIF",
            save_all=True,
            append_images=frames,
            duration=1e3 * _FRAME_SECONDS,
            loop=0,
            optimize=False,
        )
        return file.getvalue()

    def _draw(
        self, t: float, sighting: Sighting, labels: Mapping[int, str], picture: np.ndarray | None
    ) -> Image.Image:
        frame, canvas = sighting.frame, Image.new("RGB", (_WIDTH + _PLAN, _HEIGHT), _DARK)
        pen = ImageDraw.Draw(canvas)
        pen.font = self._font
        if frame.image is not None:
            picture = overlay(frame.image, sighting.mask)
        if picture is not None:
            canvas.paste(
                Image.fromarray(picture).resize((_WIDTH, _HEIGHT), Image.Resampling.NEAREST)
            )
        else:
            level = np.abs(frame.echoes)
            below = -20 * np.log10(level / (level.max() + 1e-30) + 1e-4) / 80
            curve = np.column_stack(
                [np.linspace(0, _WIDTH, len(level)), 30 + below * (_HEIGHT - 50)]
            )
            pen.line(curve.ravel().tolist(), _GREY)
            pen.text((6, _HEIGHT - 18), "echo level against range", _GREY)
        pen.text((6, 4), f"{t:.1f} s  {self._caption}", _WHITE)
        _draw_plan(pen, sighting, labels)
        return canvas


def _draw_plan(pen: ImageDraw.ImageDraw, sighting: Sighting, labels: Mapping[int, str]) -> None:
    """Draw the room from above, with the sensor at the bottom."""
    far = sighting.frame.rig.profile.range[1]
    scale, origin = (_HEIGHT - 36) / far, np.array([_WIDTH + _PLAN / 2, _HEIGHT - 10])

    def box(point: np.ndarray, radius: float) -> list[float]:
        centre = origin - scale * point[1::-1]
        return [*(centre - radius), *(centre + radius)]

    for metres in np.linspace(0, far, 5)[1:]:
        pen.arc(box(np.zeros(3), metres * scale), 225, 315, _FAINT)
        pen.text((origin[0] + 3, origin[1] - metres * scale), f"{metres:.2g} m", _FAINT)
    pen.ellipse(box(np.zeros(3), 3), _WHITE)
    for points, colour in ((sighting.frame.points, _GREY), (sighting.frame.moving, _WHITE)):
        for x, y in [] if points is None else (origin - scale * points[:, 1::-1]).tolist():
            pen.ellipse((x - 1, y - 1, x + 1, y + 1), colour)
    for person in sighting.people:
        ring, colour = (
            box(sighting.sensor.from_parent(person.position), 12),
            person_colour(person.mask_value),
        )
        pen.ellipse(ring, outline=colour, width=2)
        text = f"#{person.id} {labels.get(person.id, '')}"
        pen.text((ring[0] + 12, ring[1] - 2), text, colour, anchor="md")
