"""Find where the sound in one range cell comes from, far more finely than the beam's width."""

import numpy as np

from ultrasonic_core.ping import Rig

_ALIAS = 0.985
"""Two directions whose steering vectors share this much power cannot be told apart."""
_WIDEST = np.sin(np.radians(70))
_BOTH = np.ones(2, np.float32)


def _forward(sines: np.ndarray) -> np.ndarray:
    """Complete `(n, 2)` leftward and upward direction cosines to unit vectors."""
    squared, units = (sines * sines) @ _BOTH, np.empty((3, len(sines)), np.float32)
    units[0], units[1:] = 1 - squared, sines.T
    if squared.max(initial=0) > 1:
        units[0], units[1:] = np.maximum(units[0], 0), sines.T / np.sqrt(np.maximum(squared, 1))
    np.sqrt(units[0], out=units[0])
    return units.T


class DirectionFinder:
    """Fits plane waves to snapshots: a coarse scan, then Gauss-Newton steps.

    Microphones in a line measure one angle only; their directions lie in the plane of that line
    and the forward axis.
    """

    def __init__(self, rig: Rig, carrier: float) -> None:
        self._phases = 2 * np.pi * carrier / rig.sound_speed * rig.profile.offsets
        _, extents, axes = np.linalg.svd(self._phases[:, 1:], full_matrices=False)
        spreads = extents / np.sqrt(len(self._phases))
        # An axis along which the phase hardly changes measures nothing.
        self._axes = axes[spreads > 0.2].astype(np.float32)
        self._spreads = spreads[spreads > 0.2]
        self._longest = (0.5 / self._spreads).astype(np.float32)
        self._slopes = np.ascontiguousarray(self._phases.T, np.float32)
        self._flat = np.abs(self._phases[:, 0]).max() < 0.05
        self._unmixing = np.linalg.pinv(self._phases[:, 1:] @ self._axes.T).T.astype(np.float32)
        self._average = np.full((len(self._phases), 1), 1 / len(self._phases), np.complex64)
        self._scan = self._lattice(0.5)
        self._scan_weights = np.ascontiguousarray(self.steering(self._scan).conj().T)
        self._grating_lobes = self._find_grating_lobes()
        # A grating lobe's skirt still reaches in from a little outside the visible directions.
        reach = 1 + np.sqrt(1 - _ALIAS) / self._spreads.max(initial=1.0)
        self._margins = (self._grating_lobes**2).sum(axis=1, keepdims=True) - reach**2

    def steering(self, directions: np.ndarray, pitch: np.ndarray | float = 1.0) -> np.ndarray:
        """Return `(n, microphones)` plane waves, at `pitch` times the carrier's frequency."""
        phases = (directions.T * pitch).T @ self._slopes
        waves = np.empty(phases.shape, np.complex64)
        waves.real, waves.imag = np.cos(phases), np.sin(phases)
        return waves

    def scan(self, snapshots: np.ndarray) -> np.ndarray:
        """Return the loudest coarse direction, `(n, 3)`, of `(n, microphones)` snapshots."""
        return self._scan[np.abs(snapshots @ self._scan_weights).argmax(axis=1)]

    def refine(
        self, snapshots: np.ndarray, directions: np.ndarray, pitch: np.ndarray, steps: int = 2
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return better directions, and the `(n, microphones)` waves that they explain."""
        for _ in range(steps):
            aligned = snapshots * self.steering(directions, -pitch)
            errors = (aligned * (1 / (aligned @ self._average + 1e-30))).imag
            step = self._step(errors, directions) / pitch[:, None]
            step = np.minimum(np.maximum(step, -self._longest), self._longest)
            directions = _forward(directions[:, 1:] + step @ self._axes)
        steering = self.steering(directions, pitch)
        return directions, steering * ((snapshots * steering.conj()) @ self._average)

    def _step(self, errors: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """Return the least-squares change of direction for `(n, microphones)` phase errors."""
        if self._flat:
            return errors @ self._unmixing
        tilt = directions[:, None, 1:] / np.maximum(directions[:, None, :1], 0.3)
        slopes = (self._phases[:, 1:] - self._phases[:, :1] * tilt) @ self._axes.T
        transposed = slopes.transpose(0, 2, 1)
        return np.linalg.solve(transposed @ slopes, transposed @ errors[..., None])[..., 0]

    def in_view(self, directions: np.ndarray) -> np.ndarray:
        """Say which `(n, 3)` directions no other direction can pass for."""
        sines = self._axes @ directions[:, 1:].T
        squared = (sines * sines).sum(axis=0)
        nearest = (2 * self._grating_lobes @ sines + self._margins).min(axis=0, initial=0)
        return (squared + nearest >= 0) & (squared < _WIDEST**2) & bool(len(self._axes))

    def _steps(self, phase: float, reach: float) -> np.ndarray:
        """Return a box of direction cosines, `(..., axes)`, `phase` RMS radians apart."""
        counts = np.minimum(np.ceil(reach * self._spreads / phase), 100 * reach).astype(int)
        sides = [np.linspace(-reach, reach, 2 * count + 1) for count in counts]
        return np.stack(np.meshgrid(*sides, indexing="ij"), axis=-1) if sides else np.zeros((1, 0))

    def _lattice(self, phase: float) -> np.ndarray:
        box = self._steps(phase, 1.0)
        sines = box.reshape(box[..., :1].size or 1, -1)
        return _forward(sines[np.linalg.norm(sines, axis=1) <= 1] @ self._axes)

    def _find_grating_lobes(self) -> np.ndarray:
        """Return the `(n, axes)` shifts in direction cosine that change no steering vector."""
        if not len(self._axes):
            return np.zeros((0, 0))
        shifts = self._steps(0.4, 2.2).reshape(-1, len(self._axes))
        slopes = self._phases[:, 1:] @ self._axes.T
        shifts = shifts[np.abs(np.exp(1j * shifts @ slopes.T).mean(axis=1)) ** 2 > 0.85]
        for _ in range(3):
            waves = np.exp(1j * shifts @ slopes.T)
            errors = np.angle(waves * waves.mean(axis=1, keepdims=True).conj())
            shifts = shifts - errors @ np.linalg.pinv(slopes).T
        likeness = np.abs(np.exp(1j * shifts @ slopes.T).mean(axis=1)) ** 2
        apart = np.linalg.norm(shifts * self._spreads, axis=1) > 1
        return np.unique(shifts[apart & (likeness > 0.95)].round(4), axis=0)
