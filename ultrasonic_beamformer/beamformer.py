"""The beamformer stage: a `Ping` in, a `Frame` out."""

import logging
from dataclasses import replace
from itertools import compress

import numpy as np

from ultrasonic_beamformer.heat_map import HeatMapper
from ultrasonic_beamformer.points import PointFinder
from ultrasonic_beamformer.reflected_wave import reflected_wave
from ultrasonic_beamformer.scan import Scanner
from ultrasonic_beamformer.sound_image import ReferenceMap, reference_map, sound_image
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.echo_memory import EchoMemory
from ultrasonic_core.errors import InputError
from ultrasonic_core.frame import Frame
from ultrasonic_core.ping import Ping, Rig

_DEAD = 0.1
"""A microphone is dead below this share of the amplitude that the louder ones hear."""
_DOUBT_SECONDS = 2.0
"""How long it must then work to be used again, so that a loose contact stays out."""

logger = logging.getLogger(__name__)


class Beamformer:
    """Makes all that the ping's own sensor allows.

    The sound image subtracts `reference`, or else a map taken from the first `reference_seconds`
    of pings, or else nothing.
    """

    def __init__(self, reference: ReferenceMap | None = None, reference_seconds: float = 0) -> None:
        if not 0 <= reference_seconds <= 60:
            raise InputError(f"reference_seconds: {reference_seconds:g} is not from 0 to 60")
        self._reference, self._reference_seconds = reference, reference_seconds
        self.image_wanted = self.points_wanted = True
        """Whether to make the sound image, and the points with their scan. People need neither."""
        self._empty_room: list[Ping] = []
        self._rig: Rig | None = None
        self._memory = EchoMemory()

    def reset(self) -> None:
        """Forget the pings before."""
        self._memory.reset()

    def __call__(self, ping: Ping) -> Frame:
        """Process one ping."""
        first = self._rig is None
        if ping.rig != self._rig:
            self._configure(ping.rig)
        echoes = self._compressor(ping.samples.astype(np.float32)) * np.float32(ping.scale)
        ahead = echoes[:, : self._cells].mean(axis=0)
        frame = Frame(ping.rig, ping.stamp, ping.sequence, ahead, self._cell_size)
        if self._heat:
            if self.image_wanted:
                frame = replace(frame, image=self._image(self._heat, ping))
            echoes = self._drop_dead(ping.rig, echoes)
        else:
            frame = replace(frame, wave=reflected_wave(ping))
        if self._points:
            # At the first ping nothing has moved yet. After a gap or a change, anything may have.
            if (past := self._memory(ping, echoes)) or first:
                frame = replace(frame, moving=self._points.moving(echoes, *past or (echoes,) * 2))
            if self.points_wanted:
                points = self._points(echoes)
                frame = replace(frame, points=points, scan=self._scanner(points))
        return frame

    def _image(self, heat: HeatMapper, ping: Ping) -> np.ndarray:
        if self._reference is None and self._reference_seconds > 0:
            self._empty_room.append(ping)
            if len(self._empty_room) * ping.rig.profile.period >= self._reference_seconds:
                self._reference, self._empty_room = reference_map(self._empty_room), []
        return sound_image(heat(ping), self._reference.heat if self._reference else None)

    def _configure(self, rig: Rig) -> None:
        profile = rig.profile
        if self._reference:
            self._reference.check(rig)
        # One snapshot holds a plane wave only if the compressed pulse is longer than the array.
        bandwidth = rig.sound_speed / max(profile.aperture, 1e-6)
        self._compressor = PulseCompressor(profile, rig.gate_samples, bandwidth)
        self._cell_size = self._compressor.step / profile.sample_rate * rig.sound_speed / 2
        self._cells = int(profile.range[1] / self._cell_size) + 1
        self._heat = HeatMapper(rig) if profile.channels > 1 else None
        self._rig, self._empty_room = rig, []
        self._points: PointFinder | None = None
        self._alive, self._doubted = np.zeros(0, bool), np.zeros(profile.channels)

    def _drop_dead(self, rig: Rig, echoes: np.ndarray) -> np.ndarray:
        """Return the working microphones' echoes: a dead one would split a reflector in two."""
        levels = np.linalg.norm(echoes, axis=1)
        silent = levels <= _DEAD * np.sort(levels)[3 * len(levels) // 4]
        self._doubted = np.where(silent, _DOUBT_SECONDS, self._doubted - rig.profile.period)
        alive = self._doubted <= 0
        if not np.array_equal(alive, self._alive):
            self._listen_with(rig, alive)
        return echoes if alive.all() else echoes[alive]

    def _listen_with(self, rig: Rig, alive: np.ndarray) -> None:
        self._alive, self._points = alive, None
        self.reset()
        if not alive.all():
            dead = ", ".join(map(str, np.flatnonzero(~alive)))
            logger.warning("Silent microphones, counted from 0: %s.", dead)
        if 2 * alive.sum() <= len(alive):
            logger.warning("No points or scan: half the microphones or more are silent.")
            return
        working = tuple(compress(rig.profile.microphones, alive))
        rig = replace(rig, profile=rig.profile.model_copy(update={"microphones": working}))
        points = PointFinder(rig, self._compressor)
        self._scanner = Scanner(rig, points.directions)
        if self._scanner.half_width >= 0:
            self._points = points
        else:
            logger.warning(
                "No points or scan: as the microphones of %s are spaced, every direction "
                "sounds like another.",
                rig.profile.name,
            )
