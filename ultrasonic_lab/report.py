"""The self-contained HTML report of a processed recording."""

import base64
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from ultrasonic_core.frame import Frame
from ultrasonic_core.grid import spherical
from ultrasonic_core.people import Sighting
from ultrasonic_core.ping import follows
from ultrasonic_lab.thinning import Thinned


def render(template: str, **values: Any) -> str:
    """Fill a page. Text is escaped, and the filter `embed` turns an image into its address."""
    pages = Environment(
        loader=PackageLoader("ultrasonic_lab"), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["embed"] = lambda data, kind: (
        f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    )
    return pages.get_template(template).render(values)


def png(figure: Figure) -> bytes:
    """Render a figure."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return file.getvalue()


@dataclass
class Visit:
    """When one person was tracked, and for how many pings they did each action."""

    first: float
    last: float
    actions: Counter[str] = field(default_factory=Counter)


class Summary:
    """Gathers what the report shows, in bounded memory."""

    def __init__(self, first: Frame) -> None:
        self.visits: dict[int, Visit] = {}
        self._first = self._last = first
        self._pings = self.missed = self._steps = self._stepped = 0
        self._strongest: np.ndarray | None = None
        self._rows: Thinned[tuple[int, np.ndarray, np.ndarray]] = Thinned(1000)

    def add(
        self, t: float, frame: Frame, sighting: Sighting | None, labels: Mapping[int, str]
    ) -> None:
        """Take in one ping's results."""
        before, self._last, self._pings = self._last, frame, self._pings + 1
        self.missed += max(frame.sequence - before.sequence - 1, 0)
        change = np.full(len(frame.echoes), np.nan)
        if follows(frame, before):
            self._steps, self._stepped = self._steps + 1, self._stepped + frame.stamp - before.stamp
            if frame.rig == before.rig:
                change = np.abs(frame.echoes - before.echoes)
        if frame.rig.profile == self._first.rig.profile:
            # Other air gives a few cells more or fewer.
            cells = np.arange(len(self._first.echoes)) * len(change) // len(self._first.echoes)
            self._rows.add((frame.stamp, np.abs(frame.echoes[cells]), change[cells]))
        if frame.points is not None and len(frame.points):
            loudest = frame.points[frame.points[:, 3].argmax()]
            if self._strongest is None or loudest[3] > self._strongest[3]:
                self._strongest = loudest
        for person in sighting.people if sighting else ():
            visit = self.visits.setdefault(person.id, Visit(t, t))
            visit.last = t
            if person.id in labels:
                visit.actions[labels[person.id]] += 1

    def facts(self) -> dict[str, str]:
        """Return the headline figures, by name."""
        rig = self._first.rig
        facts = {
            "sensor": f"{rig.profile.name}, {rig.mount.position[2]:.2f} m high",
            "pings": f"{self._pings} heard, {self.missed} missed",
            "first ping": f"{self._first.stamp * 1e-9:.3f} s",
        }
        if self._steps:
            period = self._stepped / self._steps * 1e-9
            facts["period"] = (
                f"{period * 1e3:.4f} ms, or {period * rig.profile.sample_rate:.2f} samples"
            )
        if self._strongest is not None:
            distance, *angles = spherical(self._strongest[:3])
            azimuth, elevation = np.degrees(angles)
            facts["strongest echo"] = (
                f"{distance:.2f} m, azimuth {azimuth:+.1f} deg, elevation {elevation:+.1f} deg"
            )
        facts["people"] = (
            f"{len(self.visits)} tracked" if self._steps else "unknown: motion takes two pings"
        )
        return facts

    def range_plot(self) -> bytes:
        """Plot the echo level, and its change from ping to ping, against range and time."""
        stamps, levels, changes = (
            np.array(column) for column in zip(*self._rows.items, strict=True)
        )
        ranges = np.arange(levels.shape[1]) * self._first.cell_size
        peak = levels.max() + 1e-30
        figure = Figure((9, 3.2), layout="constrained")
        if len(stamps) == 1:
            axes = figure.subplots()
            axes.plot(ranges, 20 * np.log10(levels[0] / peak + 1e-5))
            axes.set(xlabel="range (m)", ylabel="echo from straight ahead (dB)")
            return png(figure)
        extent = (0.0, max(stamps[-1] - stamps[0], 1) * 1e-9, 0.0, ranges[-1])
        panels = {"echo from straight ahead": levels, "change since the ping before": changes}
        for axes, (title, values) in zip(figure.subplots(1, 2), panels.items(), strict=True):
            decibels = 20 * np.log10(values.T / peak + 1e-5)
            quiet = np.nanpercentile(np.append(decibels, 0), 20)
            shown = axes.imshow(decibels, origin="lower", aspect="auto", extent=extent, vmin=quiet)
            axes.set(title=title, xlabel="time from the first ping (s)", ylabel="range (m)")
            figure.colorbar(shown, label="dB")
        return png(figure)
