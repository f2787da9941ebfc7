"""The beamformer stage: a `Ping` in, a `Frame` out."""

import logging
from dataclasses import replace
from functools import cache, partial
from itertools import compress
from typing import Any

from ultrasonic_beamformer.blockage import Blockage
from ultrasonic_beamformer.crosstalk import Crosstalk
from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.microphones import Microphones
from ultrasonic_beamformer.points import PointFinder
from ultrasonic_beamformer.range_gate import Levels, RangeGate
from ultrasonic_beamformer.reflected_wave import reflected_wave
from ultrasonic_beamformer.scan import Scanner
from ultrasonic_beamformer.sound_image import ReferenceMap, reference_map, sound_image
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.echo_memory import EchoMemory
from ultrasonic_core.errors import InputError
from ultrasonic_core.frame import Frame
from ultrasonic_core.health import Report, listed
from ultrasonic_core.ping import Ping, Rig

_BLOCKED = "the sensor is blocked: no echo comes back from the room"

logger = logging.getLogger(__name__)


class Beamformer:
    """Makes all that the ping's own sensor allows.

    The sound image subtracts `reference`, or else a map taken from the first `reference_seconds`
    of pings, or else nothing.
    """

    def __init__(self, reference: ReferenceMap | None = None, reference_seconds: float = 0) -> None:
        self.reference, self._reference_seconds = reference, reference_seconds
        self.image_wanted = self.points_wanted = True
        """Whether to make the sound image, and the points with their scan. People need neither."""
        self.open_space = False
        """Whether to take it for an empty room when no echo at all comes back."""
        self._empty_room: list[Ping] = []
        self._rig: Rig | None = None
        self._memory, self._microphones = EchoMemory(), Microphones(0)
        self._fault = ""
        self.reset()

    def reset(self) -> None:
        """Forget the pings before."""
        self._memory.reset()
        self._blockage, self._crosstalk = Blockage(), Crosstalk()

    def __call__(self, ping: Ping) -> Frame:
        """Process one ping."""
        first = self._rig is None
        if ping.rig != self._rig:
            self._configure(ping.rig)
        echoes = self._compressor(ping.samples, ping.scale)
        ahead = echoes[:, : self._cells].sum(axis=0) / len(echoes)
        made: dict[str, Any] = {}
        if len(echoes) > 1:
            self._learn_room(ping)
            if self.image_wanted and (mapper := self._mapper()):
                empty = self.reference.heat if self.reference else None
                made["image"] = sound_image(mapper(ping), empty)
            # A dead microphone would split a reflector in two.
            if self._microphones.listen(echoes, ping.rig.profile.period):
                self._listen_with(ping.rig)
            if self._points and not self._microphones.alive.all():
                echoes = echoes[self._microphones.alive]
        else:
            made["wave"] = reflected_wave(ping)
        heard = Levels(self._gate, echoes)
        if self._points:
            # At the first ping nothing has moved yet. After a gap or a change, anything may have.
            if (past := self._memory(ping, echoes)) or first:
                made["moving"] = self._points.moving(heard, *past or (echoes,) * 2)
            if self.points_wanted:
                made["points"] = self._points(heard)
                made["scan"] = self._scanner(made["points"])
            made["foreign"] = self._crosstalk(ping, heard)
        blocked = self._blockage(ping, heard) and not self.open_space
        made["fault"] = self._fault = self._deaf or _BLOCKED * blocked
        return Frame(ping.rig, ping.stamp, ping.sequence, ahead, self._gate.cell_path / 2, **made)

    def check(self, report: Report) -> None:
        """Tell of the sensor."""
        dead = report.values["dead microphones"] = listed(~self._microphones.alive)
        report.errors += filter(None, [self._fault])
        report.warnings += [f"dead microphones: {dead}"] * bool(dead)
        report.values["reference map"] = "yes" if self.reference else "no"

    def _learn_room(self, ping: Ping) -> None:
        if self.reference is None and self._reference_seconds > 0 and self._mapper():
            self._empty_room.append(ping)
            if len(self._empty_room) * ping.rig.profile.period >= self._reference_seconds:
                self.reference, self._empty_room = reference_map(self._empty_room), []

    def _configure(self, rig: Rig) -> None:
        profile = rig.profile
        if self.reference:
            self.reference.check(rig)
        # One snapshot holds a plane wave only if the compressed pulse is longer than the array.
        bandwidth = rig.sound_speed / max(profile.aperture, 1e-6)
        self._compressor = PulseCompressor(profile, rig.gate_samples, bandwidth)
        self._gate = RangeGate(rig, self._compressor)
        self._cells = int(2 * profile.range[1] / self._gate.cell_path) + 1
        self._mapper = cache(partial(_mapper, rig))
        if not (self._rig and rig.same_sensor(self._rig)):
            self._microphones = Microphones(profile.channels)
        self._rig, self._empty_room, self._deaf = rig, [], ""
        self._points: PointFinder | None = None
        if profile.channels > 1:
            self._listen_with(rig)

    def _listen_with(self, rig: Rig) -> None:
        alive, self._points, self._deaf = self._microphones.alive, None, ""
        self._memory.reset()
        if not alive.all():
            logger.warning("Silent microphones, counted from 0: %s.", listed(~alive))
        if 2 * alive.sum() <= len(alive):
            self._deaf = "half the microphones or more are silent"
        else:
            working = tuple(compress(rig.profile.microphones, alive))
            rig = replace(rig, profile=rig.profile.model_copy(update={"microphones": working}))
            points = PointFinder(rig, self._compressor)
            self._scanner = Scanner(rig, points.directions)
            if self._scanner.half_width >= 0:
                self._points = points
                return
            self._deaf = (
                f"as the microphones of {rig.profile.name} are spaced, "
                "every direction sounds like another"
            )
        logger.warning("No points or scan: %s.", self._deaf)


def _mapper(rig: Rig) -> HeatMapper | None:
    try:
        return HeatMapper(rig)
    except InputError as error:
        logger.warning("No images: %s.", error)
        return None
