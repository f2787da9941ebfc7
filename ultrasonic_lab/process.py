"""Run pings through the same stages as the nodes, into a bag, a table and a report."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from human_perception.model import explain_missing
from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.messages import topics
from ultrasonic_core.odometry import Base
from ultrasonic_core.people import Sighting, Truth
from ultrasonic_core.ping import Ping
from ultrasonic_lab.animation import Animation
from ultrasonic_lab.people_table import PeopleTable
from ultrasonic_lab.report import Summary, render
from ultrasonic_lab.stages import Pipeline

_EDGES, _MOST_WARNINGS = 3, 20
"""The pings that a recording's two ends may cut, and the warnings that a report lists."""


@dataclass(frozen=True)
class Outcome:
    """What there is to tell of a run: figures by name, lines on what is absent, and a GIF."""

    facts: dict[str, str]
    notes: list[str]
    animation: bytes


def process(
    pings: Iterable[Ping],
    pipeline: Pipeline,
    folder: Path,
    title: str,
    truth: Callable[[int], Truth] | None = None,
    watch: Callable[[float, Sighting, dict[int, str]], None] | None = None,
    unheard: Callable[[int, int], int] = lambda heard, missed: missed,
) -> Outcome:
    """Write `bag`, `people.csv` and `report.html` into `folder`, from one ping or more.

    `unheard` tells from the pings heard, and those missed between them, how many are wanting.
    """
    summary, start, blind, heard = None, 0, 0, 0
    odometry = pipeline.segmenter.odometry
    animation = Animation("simulated" if truth else "")
    with (
        _warnings() as warnings,
        BagWriter(folder / "bag") as bag,
        (folder / "people.csv").open("w", newline="") as file,
    ):
        table = PeopleTable(file)
        for ping, frame, sighting, activity in pipeline.over(pings):
            heard += 1
            if summary is None:
                summary, start = Summary(frame), ping.stamp
            t = (ping.stamp - start) * 1e-9
            labels = activity.labels if activity else {}
            summary.add(t, frame, sighting, labels)
            if truth:
                bag.write(topics.TRUTH, true := truth(ping.sequence), ping.stamp)
                bag.write([topics.ODOMETRY], Base(ping.stamp, true.base), ping.stamp)
            elif odometry.known(ping.stamp) and (base := odometry.pose(ping.stamp)):
                bag.write([topics.ODOMETRY], Base(ping.stamp, base, odometry.frame_id), ping.stamp)
            bag.write([topics.ECHO], ping, ping.stamp)
            bag.write(topics.BEAMFORMER, frame, ping.stamp)
            if sighting is None:
                blind += 1
                continue
            bag.write(topics.SEGMENTATION, sighting, ping.stamp)
            if activity:
                bag.write([topics.ACTIONS], activity, ping.stamp)
                bag.write([topics.ACTION_MARKERS], (sighting, activity), ping.stamp)
            table.add(ping.stamp, sighting.people, labels)
            animation.add(t, sighting, labels)
            if watch:
                watch(t, sighting, labels)
    assert summary
    profile, models = ping.rig.profile, (pipeline.segmenter.model, pipeline.recogniser.model)
    facts, notes = summary.facts(), []
    if blind:
        facts["people"] += f"; unknown at {blind} of {heard} pings"
    if (wanting := unheard(heard, summary.missed)) > _EDGES:
        facts["people"] += f"; unknown for {wanting * profile.period:.2f} s without usable pings"
    if blind < heard and not all(models):
        notes.append(explain_missing(profile, not models[0], not models[1]))
    outcome = Outcome(facts, notes, animation.gif())
    page = render(
        "recording.html",
        title=title,
        **vars(outcome),
        warnings=warnings,
        visits=summary.visits,
        period=profile.period,
        ranges=summary.range_plot(),
        models=[model.card for model in (pipeline.segmenter.detector, *models) if model],
    )
    (folder / "report.html").write_text(page, "utf-8", "replace")
    return outcome


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Gather what the stages warn of, since a report is read without the terminal."""
    texts: list[str] = []

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if (text := record.getMessage()) not in texts and len(texts) < _MOST_WARNINGS:
                texts.append(text)

    logging.root.addHandler(listener := Listener(logging.WARNING))
    try:
        yield texts
    finally:
        logging.root.removeHandler(listener)
