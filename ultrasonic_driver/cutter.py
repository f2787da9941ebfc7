"""The last step of every source: from raw samples and a moment of emission to a ping."""

from dataclasses import replace

import numpy as np

from ultrasonic_core.conditioning import Conditioner, Read, filter_margin, quantised
from ultrasonic_core.health import Report, listed
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.correction import Corrector
from ultrasonic_driver.damage import Damage


class Cutter:
    """Checks, conditions and calibrates. `sound_speed` may change from ping to ping."""

    def __init__(self, rig: Rig) -> None:
        self.sound_speed, self.damage = rig.sound_speed, Damage(rig)
        self.ruined = False
        """Whether the recorder has ruined a ping since `ruined` was last cleared."""
        self._direct: np.ndarray | None
        self._use(rig)

    def __call__(self, read: Read, emission: float, sequence: int) -> Ping | None:
        """Return the ping that left at a fractional sample, unless it is ruined."""
        if self.damage(read, emission):
            self.ruined = True
            return None
        if self.sound_speed != self._rig.sound_speed:
            self._use(replace(self._rig, sound_speed=self.sound_speed))
        ping = self._conditioner(read, emission, sequence)
        return self._corrector(self._steadied(ping) if self.damage.direct_clips else ping)

    def check(self, report: Report, silence: str) -> None:
        """Tell of the samples. If there are no pings, `silence` is the source's reason."""
        clipping = report.values["clipping microphones"] = listed(self.damage.clipping)
        report.values["sound speed (m/s)"] = f"{self.sound_speed:.1f}"
        if silence:
            ruin = f"no usable pings: each is {self.damage.cause}"
            report.errors.append(ruin if self.ruined else silence)
        elif clipping:
            report.warnings.append(f"microphones clip: {clipping}")

    def _steadied(self, ping: Ping) -> Ping:
        """Put an earlier direct wave in place of a clipped one, which any speech would modulate."""
        echo, profile = ping.samples * np.float32(ping.scale), ping.rig.profile
        if self._direct is None:
            self._direct = echo.copy()
        # The next ping's direct wave may lie in the end of the gate.
        first, again = self.damage.first, profile.period * profile.sample_rate
        fade = min(filter_margin(profile) / 2, (again - first) / 3)
        corners = first, first + fade, again - fade, again - fade / 2
        echo += np.interp(np.arange(echo.shape[1]), corners, (1, 0, 0, 1)) * (self._direct - echo)
        samples, scale = quantised(echo)
        return replace(ping, samples=samples, scale=scale)

    def _use(self, rig: Rig) -> None:
        self._rig, self._conditioner, self._corrector = rig, Conditioner(rig), Corrector(rig)
        self._direct = None
