"""How a node is doing: what `/diagnostics` tells."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from ultrasonic_core.ping import Emission

_WINDOW_SECONDS = 3.0
_SILENT_SECONDS, _SILENT_PERIODS = 0.4, 3
_LATE_SECONDS, _EARLY_SECONDS = 0.5, -0.1
_MANY = 0.1


def listed(microphones: np.ndarray) -> str:
    """Name the channels, counted from 0, that a boolean array marks."""
    return ", ".join(map(str, np.flatnonzero(microphones)))


@dataclass
class Report:
    """`errors` say why a node's outputs have stopped, and `warnings` why they are worse."""

    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)

    @property
    def level(self) -> int:
        """As in `DiagnosticStatus`: 0 for OK, 1 for WARN and 2 for ERROR."""
        return 2 if self.errors else 1 if self.warnings else 0

    @property
    def message(self) -> str:
        """All problems in one line."""
        return "; ".join(self.errors + self.warnings) or "OK"


class PingMeter:
    """Counts the pings that pass a node. `now` is in seconds of a steady clock."""

    def __init__(self) -> None:
        self.malformed = self._dropped = 0
        self._recent: deque[tuple[float, float, int]] = deque()
        self._last: Emission | None = None

    def add(self, ping: Emission, now: float, latency: float) -> None:
        """Count a ping that was finished `latency` seconds after it left."""
        gap = max(ping.sequence - self._last.sequence - 1, 0) if self._last else 0
        self._last, self._dropped = ping, self._dropped + gap
        self._recent.append((now, latency, gap))
        while self._recent[0][0] < now - _WINDOW_SECONDS:
            self._recent.popleft()

    @property
    def begun(self) -> bool:
        """Whether any ping has passed."""
        return self._last is not None

    def silent(self, now: float) -> bool:
        """Say whether the pings have stopped, or never began."""
        if not self._last:
            return True
        patience = max(_SILENT_SECONDS, _SILENT_PERIODS * self._last.rig.profile.period)
        return now - self._recent[-1][0] > patience

    def report(self, now: float) -> Report:
        """Tell the rate and latency of late, and the drops so far."""
        report = Report(values={"rate (Hz)": "0.0", "latency (ms)": ""})
        report.values["dropped pings"] = str(self._dropped)
        report.values["malformed messages"] = str(self.malformed)
        if not self._last or self.silent(now):
            return report
        times, latencies, gaps = zip(*self._recent, strict=True)
        latency = sorted(latencies)[len(times) // 2]
        # Each ping stands for a period, so that the very first does not read as a rate of zero.
        seconds = times[-1] - times[0] + self._last.rig.profile.period
        report.values["rate (Hz)"] = f"{len(times) / seconds:.1f}"
        report.values["latency (ms)"] = f"{latency * 1e3:.0f}"
        if sum(gaps) > _MANY * len(gaps):
            report.warnings.append("pings are being dropped")
        if not _EARLY_SECONDS < latency < _LATE_SECONDS:
            report.warnings.append(
                "stamps are far from this node's time; check the load, the clocks and use_sim_time"
            )
        return report
