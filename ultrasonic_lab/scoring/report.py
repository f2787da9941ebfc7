"""Tables of scores, and the page that shows them with the best and worst frames."""

import json
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ultrasonic_core.people import LABELS
from ultrasonic_lab.report import png, render
from ultrasonic_lab.scoring.scores import Results, ratio
from ultrasonic_lab.scoring.tally import HEIGHTS, RANGES, Example
from ultrasonic_lab.table import Table

_PARTS = {"found": "found", "instance IoU": "instance IoU", "labelled": "label right"}
_COLOURS = np.array([(255, 255, 255), (0, 114, 178), (230, 159, 0), (60, 60, 60)], np.uint8)


def _spans(kind: str, edges: tuple[float, ...]) -> dict[str, str]:
    names = [f"under {edges[0]:g}", *(f"{a:g}-{b:g}" for a, b in pairwise(edges))]
    return {f"{kind} {i}": f"{kind} {n} m" for i, n in enumerate([*names, f"over {edges[-1]:g}"])}


_GROUPS = _spans("range", RANGES) | _spans("mount", HEIGHTS)
_GROUPS |= {f"action {index}": label for index, label in enumerate(LABELS)}


def score_table(name: str, results: Results, origin: str) -> Table:
    """List a suite's scores."""
    rows = [
        [
            measure,
            f"{score.value:.3f}",
            "too few scenes" if score.low is None else f"{score.low:.3f} to {score.high:.3f}",
        ]
        for measure, score in results.scores.items()
    ]
    title = f"{name} (scenes: {results.scenes}, subjects: {results.subjects})"
    return Table(title, ["score", origin, "95% interval"], rows)


def _breakdown(results: Results) -> dict[str, dict[str, float]]:
    """Return shares of person-frames by group."""
    shown = [*_PARTS][:: 1 if "instance IoU" in results.scores else 2]
    return {
        title: {
            _PARTS[part]: float(share)
            for part in shown
            if np.isfinite(share := ratio(f"{part}, {group}", results.totals))
        }
        for group, title in _GROUPS.items()
        if f"found, {group}" in results.totals
    }


def _breakdown_table(results: Results) -> Table:
    rows = [
        [title, *(f"{shares[part]:.2f}" if part in shares else "" for part in _PARTS.values())]
        for title, shares in _breakdown(results).items()
    ]
    return Table("By range, mount and action", ["", *_PARTS.values()], rows)


def _confusion(counts: np.ndarray) -> bytes:
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    figure = Figure((6.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(LABELS) + 1), [*LABELS, "missed"], rotation=45, ha="right")
    axes.set_yticks(range(len(LABELS)), LABELS)
    axes.set(xlabel="predicted", ylabel="true", title="percent of each true action")
    for (row, column), share in np.ndenumerate(shares):
        if share >= 0.005:
            colour = "white" if share > 0.6 else "black"
            axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour)
    return png(figure)


def _frames(examples: list[Example]) -> bytes:
    figure = Figure((2.3 * len(examples), 2), layout="constrained")
    for axes, each in zip(
        figure.subplots(1, len(examples), squeeze=False)[0], examples, strict=True
    ):
        axes.imshow(_COLOURS[(each.true > 0) + 2 * (each.predicted > 0)])
        title = f"{each.scene[-24:]}\n{each.t:.2f} s, IoU {each.iou:.2f}"
        axes.set_title(title, fontsize=9, parse_math=False)
        axes.set(xticks=[], yticks=[])
    return png(figure)


def write_report(
    folder: Path, facts: dict[str, str], suites: Mapping[str, Results], origin: str
) -> None:
    """Write `report.html` and `scores.json`."""
    sections = [
        {
            "tables": [score_table(name, results, origin), _breakdown_table(results)],
            "confusion": "action accuracy" in results.scores
            and _confusion(results.totals["confusion"]),
            "frames": {"Best": _frames(results.best), "Worst": _frames(results.worst)}
            if "IoU" in results.scores
            else {},
        }
        for name, results in suites.items()
    ]
    page = render("scores.html", title=f"Scores, {origin}", facts=facts, sections=sections)
    (folder / "report.html").write_text(page, "utf-8", "replace")
    figures = {
        name: {
            "scenes": results.scenes,
            "scores": {measure: score._asdict() for measure, score in results.scores.items()},
            "groups": _breakdown(results),
        }
        for name, results in suites.items()
    }
    (folder / "scores.json").write_text(json.dumps({"facts": facts, "suites": figures}, indent=1))
