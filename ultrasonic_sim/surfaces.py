"""Shapes, and the points on them that scatter sound.

A reflector is a row `(x, y, z, strength)`. Its strength, in metres, is the echo's pressure at 1 m
over the pressure that arrives. A capsule is a row `(start xyz, end xyz, radius)`.
"""

from typing import NamedTuple

import numpy as np

_SPOTS_PER_SQUARE_METRE = 400


class Material(NamedTuple):
    """The shares of the arriving pressure that a surface mirrors and that it scatters."""

    specular: float
    diffuse: float


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Scale `(..., 3)` vectors to length 1."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-24)[..., None]


def lambert(
    spots: np.ndarray, normals: np.ndarray, size: np.ndarray, eye: np.ndarray
) -> np.ndarray:
    """Return the rough `spots` that face `eye` as reflectors."""
    facing = np.einsum("ij,ij->i", normals, normalised(eye - spots))
    return np.column_stack([spots, size * facing])[facing > 0]


class CapsuleSurface:
    """Rough spots fixed to capsules, so that their speckle stays coherent as they move."""

    def __init__(self, capsules: np.ndarray, material: Material, rng: np.random.Generator) -> None:
        self._material = material
        lengths = np.linalg.norm(capsules[:, 3:6] - capsules[:, :3], axis=1)
        radii = capsules[:, 6]
        areas = 2 * np.pi * radii * (lengths + 2 * radii)
        counts = np.ceil(areas * _SPOTS_PER_SQUARE_METRE).astype(int)
        self._owner = owner = np.repeat(np.arange(len(capsules)), counts)
        # A capsule's area is spread evenly along its axis, caps included.
        along = rng.uniform(-radii[owner], (lengths + radii)[owner])
        on_axis = np.clip(along, 0, lengths[owner])
        self._share = on_axis / np.maximum(lengths[owner], 1e-9)
        axial = (along - on_axis) / radii[owner]
        around = np.sqrt(1 - axial**2) * np.exp(2j * np.pi * rng.random(len(owner)))
        self._normals = np.column_stack([axial, around.real, around.imag])
        patch = np.sqrt((areas / counts)[owner] / np.pi)
        self._size = material.diffuse * patch * rng.standard_normal(len(owner))

    def reflectors(self, capsules: np.ndarray, across: np.ndarray, eye: np.ndarray) -> np.ndarray:
        """Return what `eye` hears. `across`, `(capsules, 3)`, fixes each one's turn on its axis."""
        start, span, radii = capsules[:, :3], capsules[:, 3:6] - capsules[:, :3], capsules[:, 6]
        axis = normalised(span)
        third = normalised(np.cross(axis, across))
        basis = np.stack([axis, np.cross(third, axis), third], axis=1)
        owner = self._owner
        normals = np.einsum("ij,ijk->ik", self._normals, basis[owner])
        spots = start[owner] + self._share[:, None] * span[owner] + radii[owner, None] * normals
        rough = lambert(spots, normals, self._size, eye)

        # A glint at each capsule's nearest point: a sphere's a/2, doubled where the side is lit.
        share = np.einsum("ij,ij->i", eye - start, span) / np.einsum("ij,ij->i", span, span)
        nearest = start + np.clip(share, 0, 1)[:, None] * span
        outward = normalised(eye - nearest)
        broadside = np.exp(-((np.einsum("ij,ij->i", outward, axis) / 0.1) ** 2))
        strength = self._material.specular * radii / 2 * (1 + broadside)
        return np.vstack([rough, np.column_stack([nearest + radii[:, None] * outward, strength])])
