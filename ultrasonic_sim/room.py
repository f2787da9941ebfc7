"""A box-shaped room and its furniture."""

from dataclasses import dataclass, field

import numpy as np

from ultrasonic_sim.surfaces import CapsuleSurface, Material, lambert

_SPOTS_PER_SQUARE_METRE = 6
_FURNITURE = Material(specular=0.7, diffuse=0.1)


@dataclass(frozen=True, eq=False)
class Room:
    """Opposite corners in metres, with the floor at z = 0, and furniture as `(n, 7)` capsules."""

    low: tuple[float, float, float] = (-1.0, -3.0, 0.0)
    high: tuple[float, float, float] = (3.8, 3.0, 2.6)
    walls: Material = Material(specular=0.8, diffuse=0.04)
    furniture: np.ndarray = field(default_factory=lambda: np.empty((0, 7)))

    def reflectors(self, eye: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return all that `eye` hears of the room, `(n, 4)`."""
        across = rng.standard_normal((len(self.furniture), 3))
        surface = CapsuleSurface(self.furniture, _FURNITURE, rng)
        parts = [surface.reflectors(self.furniture, across, eye)]
        size = np.subtract(self.high, self.low)
        for axis in range(3):
            for corner, inward in ((self.low, 1.0), (self.high, -1.0)):
                count = round(size.prod() / size[axis] * _SPOTS_PER_SQUARE_METRE)
                spots = rng.uniform(self.low, self.high, (count, 3))
                spots[:, axis] = corner[axis]
                normals = np.tile(inward * np.eye(3)[axis], (count, 1))
                patch = self.walls.diffuse / np.sqrt(np.pi * _SPOTS_PER_SQUARE_METRE)
                parts.append(lambert(spots, normals, patch * rng.standard_normal(count), eye))
                # A mirror at distance d returns 1/(2d), which is a strength of d/2.
                foot = np.append(eye, self.walls.specular * abs(corner[axis] - eye[axis]) / 2)
                foot[axis] = corner[axis]
                parts.append(foot[None])
        return np.vstack(parts)


def pillar(x: float, y: float, height: float, radius: float) -> np.ndarray:
    """Return an upright post as `(1, 7)` capsules."""
    return np.array([[x, y, 0.0, x, y, height - radius, radius]])


def table(x: float, y: float, height: float, half_width: float) -> np.ndarray:
    """Return the legs and edges of a square table as `(8, 7)` capsules."""
    corners = np.array([x, y]) + half_width * np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
    tops = np.column_stack([corners, np.full(4, height)])
    edges = np.column_stack([tops, np.roll(tops, 1, axis=0), np.full(4, 0.02)])
    return np.vstack([edges, *(pillar(cx, cy, height, 0.02) for cx, cy in corners)])
