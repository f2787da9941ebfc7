"""Find when each ping left."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from ultrasonic_core.ping import Rig
from ultrasonic_driver.acquisition import Acquisition
from ultrasonic_driver.direct_wave import DirectWave, Listener, Match
from ultrasonic_driver.emitter_clock import EmitterClock
from ultrasonic_driver.tape import Tape

_RELEARN_SECONDS = 0.5
"""How long the known direct wave must be absent before another may take its place."""

logger = logging.getLogger(__name__)

Emissions = Iterator[tuple[int, float]]
"""The sequence number and fractional sample of each ping that was heard."""


def scheduled(rig: Rig, tape: Tape) -> Emissions:
    """Yield the pings of an emitter that fires at sample 0 and shares the converter's clock."""
    period = rig.profile.period * rig.profile.sample_rate
    # Such an emitter counts whole samples, and the profile's period is that count, rounded.
    if abs(period - round(period)) < 0.05:
        period = round(period)
    acquisition, sequence = Acquisition(rig, tape.read), 0
    while tape.holds(sequence * period + rig.gate_samples):
        if acquisition.heard(sequence * period):
            yield sequence, sequence * period
        tape.forget((sequence - 3) * period)
        sequence += 1


@dataclass(frozen=True)
class _Lock:
    wave: DirectWave
    clock: EmitterClock


class DirectSync:
    """Follows the direct wave from period to period, and searches again when in doubt."""

    def __init__(self, rig: Rig, tape: Tape) -> None:
        profile, self._tape = rig.profile, tape
        self._listener, self._acquisition = Listener(rig, tape.read), Acquisition(rig, tape.read)
        self._period = profile.period * profile.sample_rate
        self._gate, self._alone = rig.gate_samples, profile.channels == 1
        self._paused = False
        self._patience = max(_RELEARN_SECONDS * profile.sample_rate, 4 * self._period)

    @property
    def stray(self) -> bool:
        """Whether pulses were heard that do not come from the emitter's place."""
        return self._acquisition.stray

    def __iter__(self) -> Emissions:
        """Yield the pings until the stream ends."""
        lock: _Lock | None = None
        sequence, width = -1, self._listener.width
        due = self._period / 2 - width
        while self._tape.holds(due - self._period / 2 + self._gate):
            periods = 0
            if lock and (match := self._follow(lock, due)):
                lock.wave.learn(match)
                periods = lock.clock.update(match.arrival, match.variance)
            elif (not lock or due - lock.clock.arrival > self._patience) and (
                new := self._learn(due, lock)
            ):
                if lock:
                    logger.warning("The direct wave has changed, so pings are timed afresh.")
                periods = (
                    round((new.clock.arrival - lock.clock.arrival) / self._period) if lock else 1
                )
                lock = new
            if lock and periods:
                due, self._paused = lock.clock.arrival, False
                emission = due - lock.wave.flight
                # A ping that leaves at sample 0 may be timed a little early.
                if emission > -width / 4 and self._tape.holds(emission + self._gate - 1):
                    sequence += periods if sequence >= 0 else 1
                    yield sequence, emission
            elif lock and not self._acquisition.heard(due):
                self._paused = True
            due += lock.clock.period if lock else self._period
            self._tape.forget(due - 4 * self._period - 2 * self._gate)

    def _follow(self, lock: _Lock, due: float) -> Match | None:
        """Return the known direct wave within half a period of `due`, if it is there."""
        wave, clock = lock.wave, lock.clock
        recent = due - clock.arrival < 3.5 * clock.period
        match = wave.match(due, sure=clock.settled and recent)
        if match.clean:
            return match
        for near in self._acquisition.trains(due - self._period / 2)[:4]:
            moved = wave.match(near, sure=False)
            if moved.clean and abs(moved.arrival - due) > self._listener.width:
                # An echo can pass for the direct wave, but the real one would be back on time.
                back = wave.match(due + clock.period, sure=clock.settled and recent)
                if not back.clean and not (recent and match.heard and self._leads(match, moved)):
                    return moved
        return match if match.heard and recent else None

    def _leads(self, match: Match, other: Match) -> bool:
        """Say whether `other` could be a near echo of a direct wave that has grown louder."""
        return match.level > 1 and 0 < other.arrival - match.arrival < self._period / 2

    def _learn(self, due: float, old: _Lock | None) -> _Lock | None:
        """Lock on the likeliest direct wave within half a period of `due`."""
        for near in self._acquisition.trains(due - self._period / 2)[:1]:
            # One microphone hears no direction. But if the pulses never paused, the emitter has
            # kept its time, and what comes at another moment is an echo.
            if (
                old
                and self._alone
                and not self._paused
                and abs(near - due) > 2 * self._listener.width
            ):
                return None
            wave = DirectWave(self._listener, near)
            if wave.match(wave.first_arrival + self._period, sure=False).heard:
                return _Lock(wave, EmitterClock(wave.first_arrival, self._period))
        return None
