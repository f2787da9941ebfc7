"""The speed of sound, from the air's temperature."""

from typing import Any

from ultrasonic_core.errors import InputError
from ultrasonic_core.health import Report
from ultrasonic_core.profile import sound_speed

_COLDEST, _HOTTEST = -30.0, 60.0
_STEP = 1.0
"""Kelvin by which the air must change, which is 7 mm at 4 m. Each change costs people a ping."""


class Thermometer:
    """Follows `sensor_msgs/Temperature`. `sound_speed` is `None` until there is a reading."""

    def __init__(self) -> None:
        self._celsius: float | None = None
        self._refusal = ""

    @property
    def sound_speed(self) -> float | None:
        """In m/s."""
        return None if self._celsius is None else sound_speed(self._celsius)

    def read(self, message: Any) -> None:
        """Take in a reading."""
        celsius, self._refusal = message.temperature, ""
        if not _COLDEST <= celsius <= _HOTTEST:
            self._refusal = f"the temperature {celsius:g} is not from -30 to 60 degrees Celsius"
            raise InputError(self._refusal)
        if self._celsius is None or abs(celsius - self._celsius) >= _STEP:
            self._celsius = celsius

    def check(self, report: Report) -> None:
        """Tell of the readings."""
        report.values["temperature (C)"] = "" if self._celsius is None else f"{self._celsius:.1f}"
        report.warnings += filter(None, [self._refusal])
