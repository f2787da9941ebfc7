"""Range-resolved 3-D points from compressed echoes."""

import cmath

import numpy as np
from scipy.ndimage import minimum_filter1d

from ultrasonic_beamformer.direction import DirectionFinder
from ultrasonic_beamformer.range_gate import Levels, RangeGate
from ultrasonic_core.compression import PulseCompressor
from ultrasonic_core.detection import cell_power
from ultrasonic_core.frame import POINT_FIELDS
from ultrasonic_core.ping import Rig

_MIN_SNR = 10 ** (14 / 10)
"""Beam power over its noise. Noise alone passes this in under one cell in a hundred million."""
_OVER_RINGING = 3.0
_PROMINENCE = 1.5
_SECOND_SOURCE = 10 ** (-9 / 10)
"""A weaker second wave in a cell could be a sidelobe that unequal microphones leave behind."""
_EXPLAINED = 0.55
_FAINT_SNR = 10 ** (10.5 / 10)
"""The same for what moves, where a few false points in each ping do no harm."""
_BY_CHANCE = 5e-5
"""How often noise may fill as much of one beam as a wave that is kept."""
_FAINT_SOURCE = 10 ** (-13 / 10)
_GONE = 4.0
_NEIGHBOURS = np.array([[-1], [0], [1]])
_SAMPLED = 0.068
"""Metres of path between the cells in which motion is looked for."""
_STILL_AIR = 10 ** (-23 / 10)
"""What calm air leaves of a still echo's power once its mean is subtracted."""


class PointFinder:
    """Finds peaks in range, then up to two directions in each."""

    def __init__(self, rig: Rig, compressor: PulseCompressor) -> None:
        profile = rig.profile
        self.directions = DirectionFinder(rig, compressor.carrier)
        self._rig, self._compressor = rig, compressor
        self._centre = profile.centre
        self._emitter = np.array(profile.emitter) - self._centre
        self._gate = RangeGate(rig, compressor)
        self._clear = _BY_CHANCE ** (-1 / (profile.channels - 1)) - 1

    def __call__(self, heard: Levels) -> np.ndarray:
        """Return the reflectors, as `Frame.points`."""
        echoes, power, noise, width = heard.echoes, heard.power, heard.noise, self._gate.width
        # A ripple on an echo's tail does not rise far above the cells before it.
        valleys = minimum_filter1d(power, 2 * width + 1, origin=width)
        floor = heard.over(np.maximum(_OVER_RINGING * heard.ringing, _PROMINENCE * valleys))
        floor = np.maximum(floor, noise * (1 + 0.7 * _MIN_SNR / len(echoes)))
        cells = 1 + np.flatnonzero((power[: len(floor)] > floor)[1:])
        cells = cells[(power[cells] > power[cells - 1]) & (power[cells] >= power[cells + 1])]
        before, peak, after = np.log(power[cells + _NEIGHBOURS] + 1e-30)
        return self._locate(
            echoes, cells, (before - after) / (before - 2 * peak + after) / 2, noise
        )

    def moving(self, heard: Levels, before: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """Return where the echoes depart from the `usual` ones, as `Frame.moving`.

        A body's echo is spread in range, so it is sampled evenly rather than at its peaks. Faint
        and doubtful waves are kept, with what a model needs to weigh them.
        """
        echoes, finder, channels = heard.echoes, self.directions, len(usual)
        levels = Levels(self._gate, change := echoes - usual)
        power, noise, floor = (
            levels.power,
            levels.noise,
            levels.over(_STILL_AIR * cell_power(usual)),
        )
        cells = np.arange(
            self._gate.direct + 1, len(floor), max(round(_SAMPLED / self._gate.cell_path), 1)
        )
        cells = cells[power[cells] > floor[cells]]
        snapshots, pitch = change.T[cells], self._pitch(change, cells)
        directions, waves = finder.refine(snapshots, finder.scan(snapshots), pitch, 1)
        left = cell_power((rest := snapshots - waves).T)
        two = np.flatnonzero((cell_power(waves.T) > 0.5 * left) & (channels >= 8))
        second, other = finder.refine(rest[two], finder.scan(rest[two]), pitch[two], 1)
        both, tone = snapshots[two], pitch[two]
        directions[two], waves[two] = finder.refine(both - other, directions[two], tone, 1)
        second, other = finder.refine(both - waves[two], second, tone, 1)
        unexplained = cell_power((both - waves[two] - other).T)
        left[two] = np.where(cell_power(other.T) > unexplained, unexplained, left[two])
        cells, pitch, left, directions, waves = map(
            np.concatenate,
            zip(
                (cells, pitch, left, directions, waves),
                (cells[two], tone, unexplained, second, other),
                strict=True,
            ),
        )

        # Fourth powers of a faint or a loud recording do not fit single precision.
        strength = cell_power(waves.T).astype(float) + 1e-30
        weights = waves.conj().astype(complex) / channels
        now, then = (np.einsum("ij,ij->i", each.T[cells], weights) for each in (echoes, before))
        loudness = np.abs(now) ** 2 + 1e-6 * strength**2
        ratios = {
            "snr": channels * strength / noise[cells],
            "fast": np.abs(now - then) ** 2 / loudness,
            "slow": strength**2 / loudness,
            "share": strength / power[cells],
        }
        places, keep = self._place(cells, directions)
        # Where something has gone, the change is loud and the echo itself is not.
        keep &= (ratios["slow"] < _GONE) & (ratios["share"] > _FAINT_SOURCE)
        # On a moving robot, clutter passes for noise. A wave that fills its cell needs no estimate.
        clear = (strength > left * self._clear) & (channels >= 8)
        keep &= clear | (ratios["snr"] > _FAINT_SNR)
        emitted = self._pitch(echoes, np.array([heard.direct]))
        closing = (pitch / emitted - 1) * self._rig.sound_speed / 2
        decibels = 10 * np.log10(np.array([*ratios.values()]) + 1e-6)
        return np.array([*places.T, np.sqrt(strength), *decibels, closing], np.float32).T[keep]

    def _place(self, cells: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the reflectors' places, and which of them are in range and in view."""
        # The reflector lies on the ellipsoid whose foci are the emitter and the array.
        paths, emitter = cells * self._gate.cell_path, self._emitter
        ranges = (paths**2 - emitter @ emitter) / (2 * (paths - directions @ emitter) + 1e-9)
        near, far = self._rig.profile.range
        keep = (ranges >= near) & (ranges <= far) & self.directions.in_view(directions)
        return self._centre + ranges[:, None] * directions, keep

    def _locate(
        self, echoes: np.ndarray, cells: np.ndarray, fractions: np.ndarray, noise: np.ndarray
    ) -> np.ndarray:
        if not len(cells):
            return np.empty((0, len(POINT_FIELDS)), np.float32)
        snapshots, noise = np.ascontiguousarray(echoes[:, cells].T), noise[cells]
        index, directions, power = self._separate(snapshots, self._pitch(echoes, cells), noise)
        places, keep = self._place((cells + fractions)[index], directions)
        snr = len(echoes) * power / noise[index]
        points = np.column_stack([places, np.sqrt(power), 10 * np.log10(snr + 1e-9)])
        return points[keep & (snr > _MIN_SNR)].astype(np.float32)

    def _pitch(self, echoes: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Measure each echo's frequency over the carrier's: emitters and air both shift it."""
        near = echoes.take(cells + _NEIGHBOURS, axis=1)
        turn = (near[:, 1:] * near[:, :-1].conj()).sum(axis=(0, 1))
        compressor, per_hertz = self._compressor, 2 * np.pi * self._gate.cell_seconds
        centre = cmath.rect(1, per_hertz * (compressor.carrier - compressor.shift))
        return 1 + np.angle(turn / centre) / (per_hertz * compressor.carrier)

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
