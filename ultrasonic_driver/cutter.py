"""The last step of every source: from raw samples and a moment of emission to a ping."""

from dataclasses import replace

from ultrasonic_core.conditioning import Conditioner, Read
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
        self._use(rig)

    def __call__(self, read: Read, emission: float, sequence: int) -> Ping | None:
        """Return the ping that left at a fractional sample, unless it is ruined."""
        if self.damage(read, emission):
            self.ruined = True
            return None
        if self.sound_speed != self._rig.sound_speed:
            self._use(replace(self._rig, sound_speed=self.sound_speed))
        return self._corrector(self._conditioner(read, emission, sequence))

    def check(self, report: Report, silence: str) -> None:
        """Tell of the samples. If there are no pings, `silence` is the source's reason."""
        clipping = report.values["clipping microphones"] = listed(self.damage.clipping)
        report.values["sound speed (m/s)"] = f"{self.sound_speed:.1f}"
        if silence:
            ruin = f"no usable pings: each is {self.damage.cause}"
            report.errors.append(ruin if self.ruined else silence)
        elif clipping:
            report.warnings.append(f"microphones clip: {clipping}")

    def _use(self, rig: Rig) -> None:
        self._rig, self._conditioner, self._corrector = rig, Conditioner(rig), Corrector(rig)
