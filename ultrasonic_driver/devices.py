"""Name a live sensor."""

from ultrasonic_core.errors import InputError
from ultrasonic_core.ping import Rig
from ultrasonic_driver.live import LiveSensor
from ultrasonic_driver.serial_sensor import BAUD, SerialSensor
from ultrasonic_driver.sound_card import SoundCard, Wiring

FORMS = "serial:PORT, serial:PORT@BAUD or sound-card:NAME"


def is_device(source: str) -> bool:
    """Say whether a source is meant as a live sensor, and not as a file."""
    return source.startswith(("serial:", "sound-card:", "/dev/"))


def open_device(source: str, rig: Rig, wiring: Wiring) -> LiveSensor:
    """Return the sensor that one of `FORMS` names."""
    kind, _, name = source.partition(":")
    if kind == "sound-card":
        return SoundCard(name, rig, wiring)
    port, _, baud = name.partition("@")
    if kind != "serial" or not port or (baud and not (baud.isdecimal() and 0 < int(baud) < 10**9)):
        raise InputError(f"{source}: a device is {FORMS}")
    return SerialSensor(port, rig, int(baud or BAUD))
