"""Open an audio file or a bag as a stream of pings."""

from collections.abc import Iterator
from pathlib import Path

from ultrasonic_core.bag import Bag
from ultrasonic_core.bag_files import is_bag
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.driver import find_pings


def open_pings(path: Path, rig: Rig) -> tuple[Iterator[Ping], int | None]:
    """Return the pings, and about how many if that is known. A bag brings its own rig."""
    if is_bag(path):
        return Bag(path).pings(), None
    source = AudioFile(path, rig.profile)
    return find_pings(source, rig), round(source.seconds / rig.profile.period)
