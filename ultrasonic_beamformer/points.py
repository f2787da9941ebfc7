"""Range-resolved 3-D points from compressed echoes."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ultrasonic_beamformer.direction import DirectionFinder
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import cell_power, local_noise
from ultrasonic_core.frame import POINT_FIELDS
from ultrasonic_core.ping import Rig

_MIN_SNR = 10 ** (14 / 10)
"""Beam power over its noise. Noise alone passes this in under one cell in a hundred million."""
_OVER_RINGING = 3.0
_PROMINENCE = 1.5
_RANGE_SIDELOBES = 10 ** (-27 / 10)
_SECOND_SOURCE = 10 ** (-9 / 10)
"""A weaker second wave in a cell could be a sidelobe that unequal microphones leave behind."""
_EXPLAINED = 0.55
_STILL_AIR = 10 ** (-17 / 10)
"""What moving air can leave of a still echo's power in the difference of two pings."""


class PointFinder:
    """Finds peaks in range, then up to two directions in each."""

    def __init__(self, rig: Rig, compressor: PulseCompressor) -> None:
        profile = rig.profile
        self.directions = DirectionFinder(rig, compressor.carrier)
        self._rig, self._compressor = rig, compressor
        self._centre = profile.centre
        self._emitter = np.array(profile.emitter) - self._centre
        self._cell_seconds = compressor.step / profile.sample_rate
        self._cell_path = self._cell_seconds * rig.sound_speed
        self._width = max(round(compressor.resolution / compressor.step), 1)
        self._pulse_cells = round(profile.pulse.duration / self._cell_seconds) + 2 * self._width
        self._direct = round(profile.direct_paths.mean() / self._cell_path)
        self._far = round(2 * profile.range[1] / self._cell_path)
        # The next ping's direct wave can fall into the end of the range gate.
        self._next_direct = self._direct + profile.period / self._cell_seconds - 2 * self._width

    def __call__(self, echoes: np.ndarray) -> np.ndarray:
        """Return the reflectors in `(microphones, cells)` echoes, as `Frame.points`."""
        power = cell_power(echoes)
        # Ringing only ever decays, so the quietest cell since the direct wave's peak bounds it.
        loudest = self._direct + power[self._direct : self._direct + 2 * self._width].argmax()
        ringing = np.full(len(power), np.inf)
        ringing[loudest:] = np.minimum.accumulate(power[loudest:])
        # A ripple on an echo's tail does not rise far above the cells before it.
        valleys = minimum_filter1d(power, 2 * self._width + 1, origin=self._width)
        cells, noise = self._loud(power, np.maximum(_OVER_RINGING * ringing, _PROMINENCE * valleys))
        cells = cells[(power[cells] > power[cells - 1]) & (power[cells] >= power[cells + 1])]
        before, peak, after = np.log(power[cells + np.array([[-1], [0], [1]])] + 1e-30)
        return self._locate(
            echoes, cells, (before - after) / (before - 2 * peak + after) / 2, noise
        )

    def moving(self, echoes: np.ndarray, before: np.ndarray) -> np.ndarray:
        """Return what changed between two pings, as `Frame.moving`.

        A body's echo is spread in range, so it is sampled evenly rather than at its peaks.
        """
        change = echoes - before
        still = np.maximum(cell_power(echoes), cell_power(before))
        cells, noise = self._loud(cell_power(change), _STILL_AIR * still)
        cells = cells[cells % max(self._width // 2, 1) == 0]
        return self._locate(change, cells, np.zeros(len(cells)), noise)

    def _loud(self, power: np.ndarray, floor: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells above `floor`, range sidelobes and the noise, and every cell's noise."""
        channels = self._rig.profile.channels
        noise = local_noise(power[: self._far + 2], 40 * self._width, channels)
        end = min(len(noise), int(self._next_direct)) - 1
        sidelobes = _RANGE_SIDELOBES * maximum_filter1d(power, 2 * self._pulse_cells + 1)
        audible = noise[1:end] * (1 + 0.7 * _MIN_SNR / channels)
        level = np.maximum(np.maximum(floor, sidelobes)[1:end], audible)
        return 1 + np.flatnonzero(power[1:end] > level), noise

    def _locate(
        self, echoes: np.ndarray, cells: np.ndarray, fractions: np.ndarray, noise: np.ndarray
    ) -> np.ndarray:
        if not len(cells):
            return np.empty((0, len(POINT_FIELDS)), np.float32)
        snapshots, noise = np.ascontiguousarray(echoes[:, cells].T), noise[cells]
        index, directions, power = self._separate(snapshots, self._pitch(echoes, cells), noise)
        # The reflector lies on the ellipsoid whose foci are the emitter and the array.
        paths, emitter = (cells + fractions)[index] * self._cell_path, self._emitter
        ranges = (paths**2 - emitter @ emitter) / (2 * (paths - directions @ emitter) + 1e-9)
        snr = len(echoes) * power / noise[index]
        near, far = self._rig.profile.range
        keep = (snr > _MIN_SNR) & (ranges >= near) & (ranges <= far)
        keep &= self.directions.in_view(directions)
        places = self._centre + ranges[:, None] * directions
        points = np.column_stack([places, np.sqrt(power), 10 * np.log10(snr + 1e-9)])
        return points[keep].astype(np.float32)

    def _pitch(self, echoes: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Measure each echo's frequency over the carrier's: emitters and air both shift it."""
        here = echoes[:, cells]
        turn = (echoes[:, cells + 1] * here.conj() + here * echoes[:, cells - 1].conj()).sum(axis=0)
        compressor = self._compressor
        centre = 2 * np.pi * (compressor.carrier - compressor.shift) * self._cell_seconds
        offset = np.angle(turn * np.exp(-1j * centre)) / (2 * np.pi * self._cell_seconds)
        return 1 + offset / compressor.carrier

    def _separate(
        self, snapshots: np.ndarray, pitch: np.ndarray, noise: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Fit one or two waves to each snapshot; return their snapshot, direction and power."""
        finder, channels = self.directions, snapshots.shape[1]
        first, wave = finder.refine(snapshots, finder.scan(snapshots), pitch)
        rest = snapshots - wave
        strength, left = cell_power(wave.T), cell_power(rest.T)
        threshold = np.maximum(_SECOND_SOURCE * strength, _MIN_SNR * noise / channels)
        # Two waves have eight unknowns, and a few microphones would fit them to anything.
        pairs = np.flatnonzero((left > threshold) & (channels >= 8))
        second, weaker = np.empty((0, 3)), np.empty(0)
        if len(pairs):
            both, tone, one = snapshots[pairs], pitch[pairs], first[pairs]
            second, other = finder.refine(rest[pairs], finder.scan(rest[pairs]), tone, 1)
            for _ in range(2):
                one, wave = finder.refine(both - other, one, tone, 1)
                second, other = finder.refine(both - wave, second, tone, 1)
            weaker, unexplained = cell_power(other.T), cell_power((both - wave - other).T)
            # Where a third wave is as strong, the second may be a sum of sidelobes.
            real = (weaker > threshold[pairs]) & (weaker > unexplained - noise[pairs])
            pairs, second, weaker = pairs[real], second[real], weaker[real]
            first[pairs], strength[pairs] = one[real], cell_power(wave.T)[real]
            left[pairs] = unexplained[real]
        total = cell_power(snapshots.T)
        index = np.concatenate([np.arange(len(snapshots)), pairs])
        fits = (left - noise < (1 - _EXPLAINED) * (total - noise))[index]
        return (
            index[fits],
            np.vstack([first, second])[fits],
            np.concatenate([strength, weaker])[fits],
        )
