"""Open an audio file, a bag or a live sensor as a stream of pings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, takewhile
from pathlib import Path
from threading import Timer
from typing import NamedTuple

from ultrasonic_core.bag import Bag
from ultrasonic_core.bag_files import is_bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.ping import Ping, Rig
from ultrasonic_core.trajectory import read_trajectory
from ultrasonic_driver.audio_file import AudioFile
from ultrasonic_driver.correction import Corrector
from ultrasonic_driver.devices import is_device, open_device
from ultrasonic_driver.driver import find_pings
from ultrasonic_driver.live import LiveSensor
from ultrasonic_driver.sound_card import Wiring

_PATIENCE_SECONDS = 4.0


def open_pings(path: Path, rig: Rig) -> tuple[Iterator[Ping], int | None]:
    """Return the pings, and about how many if that is known. A bag brings its own rig."""
    if is_bag(path):
        return Bag(path).pings(), None
    source = AudioFile(path, rig.profile)
    return find_pings(source, rig), round(source.seconds / rig.profile.period)


class Opened(NamedTuple):
    """A recording. `pings` begin with `first`, and `total` is about how many, if that is known."""

    first: Ping
    pings: Iterator[Ping]
    total: int | None
    odometry: Odometry
    bag: Bag | None

    def unheard(self, heard: int, missed: int) -> int:
        """Say about how many pings are wanting, once all are read, with `missed` between them."""
        if self.bag:
            return max(self.bag.left_out.total(), missed + self.bag.left_out_at_ends)
        return max((self.total or 0) - heard, missed)


def open_recording(
    path: Path, rig: Rig, trajectory: Path | None, topics: tuple[str | None, str | None]
) -> Opened:
    """Open an audio file of `rig`, or a bag, which takes only a calibration from it."""
    bag = Bag(path, *topics) if is_bag(path) else None
    pings, count = (bag.pings(), None) if bag else open_pings(path, rig)
    first = next(pings)
    if bag and rig.profile.calibration and rig.profile.nominal == first.rig.profile:
        corrector = cache(lambda own: Corrector(replace(own, profile=rig.profile)))
        first, pings = corrector(first.rig)(first), (corrector(p.rig)(p) for p in pings)
    if trajectory:
        start = first.stamp * 1e-9
        stop = start + (count or 1e6) * first.rig.profile.period
        odometry = read_trajectory(trajectory, start, stop)
    else:
        odometry = bag.odometry() if bag else Odometry()
    return Opened(first, chain([first], pings), count, odometry, bag)


def live_pings(sensor: LiveSensor, seconds: float) -> Iterator[Ping]:
    """Yield a sensor's pings for `seconds` from the first, which must come soon."""
    timer = _stopping(sensor, _PATIENCE_SECONDS)
    try:
        pings = sensor.pings(patient=False)
        if not (first := next(pings, None)):
            ruin = f"each is {sensor.cutter.damage.cause}"
            raise InputError(f"no pings: {ruin if sensor.cutter.ruined else sensor.silence()}")
        timer.cancel()
        timer = _stopping(sensor, seconds + 1)
        yield first
        yield from takewhile(lambda ping: ping.stamp - first.stamp < seconds * 1e9, pings)
    finally:
        timer.cancel()


def first_pings(source: str, rig: Rig, wiring: Wiring, seconds: float) -> list[Ping]:
    """Return the first `seconds` of any source."""
    if is_device(source):
        return list(live_pings(open_device(source, rig, wiring), seconds))
    pings, _ = open_pings(Path(source), rig)
    first = next(pings)
    return [first, *takewhile(lambda ping: ping.stamp - first.stamp < seconds * 1e9, pings)]


def _stopping(sensor: LiveSensor, seconds: float) -> Timer:
    timer = Timer(seconds, sensor.stop.set)
    timer.daemon = True
    timer.start()
    return timer
