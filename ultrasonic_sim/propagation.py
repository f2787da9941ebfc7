"""From the emitter to a surface and back, directly or by way of a wall, the floor or the ceiling.

An arrival is a column of six numbers: the place that the sound seems to come from (x, y, z in the
sensor's frame), the metres that it has travelled up to there, its pressure 1 m on from there, and
the m/s at which its whole path grows.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from ultrasonic_sim.shadows import covered, seen_from, shade

Vector = tuple[float, float, float]

MOMENT = 1e-4
"""Velocities are taken from the places this many seconds later."""
_SIDELOBES = math.log(0.02)
_THINNING = 4
"""A path by way of a mirror uses one rough spot in this many, made louder to match."""
_ORDER = 2
_NO_MIRROR = (0, 0.0, -1.0)


class Listening(NamedTuple):
    """The sensor at one ping, in the room. Arrays here would cost a reference count per call."""

    position: Vector
    axes: tuple[Vector, ...]
    """Forward, left and up."""
    velocity: Vector
    emitter: Vector
    narrowness: float
    """The emitter's pressure is `exp(-narrowness * (1 - cos(angle)))`."""
    loss: float
    """Absorption in nepers a metre."""
    wavelength: float
    faintest: float
    """Arrivals with less pressure are left out."""
    longest: float


@njit(inline="always")
def _vector(v: np.ndarray) -> Vector:
    return v[0], v[1], v[2]


@njit(inline="always")
def _mix(a: Vector, weight: float, b: Vector) -> Vector:
    return a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2]


@njit(inline="always")
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(inline="always")
def _heading(start: Vector, end: Vector) -> tuple[Vector, float]:
    """Return the unit vector and the distance from `start` to `end`."""
    x, y, z = _mix(end, -1.0, start)
    length = math.sqrt(x * x + y * y + z * z) + 1e-12
    inverse = 1 / length
    return (x * inverse, y * inverse, z * inverse), length


@njit(inline="always")
def _reflect(v: Vector, mirror: tuple, place: float = 1.0) -> Vector:
    """Mirror a point in the plane `(axis, coordinate, reflectance)`; if `place` is 0, a vector."""
    axis, twice = mirror[0] if mirror[2] >= 0 else -1, 2 * mirror[1] * place
    x, y, z = v
    return (
        twice - x if axis == 0 else x,
        twice - y if axis == 1 else y,
        twice - z if axis == 2 else z,
    )


@njit(inline="always")
def _carried(s: Listening, ahead_out: float, ahead_back: float, path: float) -> float:
    """Return what the emitter's beam, the air and the microphones' board leave of a sound."""
    beam = max(-s.narrowness * (1 - ahead_out), _SIDELOBES)
    return math.exp(beam - s.loss * path) * min(max(0.5 + ahead_back, 0.05), 1.0)


@njit(inline="always")
def _record(
    out: np.ndarray, i: int, s: Listening, source: Vector, path: float, pressure: float, rate: float
) -> None:
    way, (forward, left, up) = _mix(source, -1.0, s.position), s.axes
    out[0, i], out[1, i], out[2, i] = _dot(way, forward), _dot(way, left), _dot(way, up)
    out[3, i], out[4, i], out[5, i] = path, pressure, rate


@njit(inline="always")
def _on_part(p: tuple, along: float, across: float, normal: Vector) -> tuple[Vector, Vector]:
    """Return the place and the normal in the room of a spot that is given in a part's terms."""
    u, v = (p[3], p[4], p[5]), (p[6], p[7], p[8])
    w = (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
    outward = _mix(_mix(_mix((0.0, 0.0, 0.0), normal[0], u), normal[1], v), normal[2], w)
    core = _mix(_mix((p[0], p[1], p[2]), along * p[9], u), across * p[10], v)
    return _mix(core, p[11], outward), outward


@njit(cache=True, fastmath=True, error_model="numpy")
def place_spots(parts: np.ndarray, later: np.ndarray, spots: np.ndarray) -> np.ndarray:
    """Return each rough spot's place, normal and velocity in the room, `(spots, 9)`."""
    placed = np.empty((len(spots), 9))
    for i in range(len(spots)):
        owner, normal = int(spots[i, 0]), (spots[i, 3], spots[i, 4], spots[i, 5])
        here, outward = _on_part(
            seen_from(parts, owner, 0.0, 0.0, 0.0), spots[i, 1], spots[i, 2], normal
        )
        then, _ = _on_part(seen_from(later, owner, 0.0, 0.0, 0.0), spots[i, 1], spots[i, 2], normal)
        for axis in range(3):
            placed[i, axis], placed[i, 3 + axis] = here[axis], outward[axis]
            placed[i, 6 + axis] = (then[axis] - here[axis]) / MOMENT
    return placed


@njit(inline="always")
def _glint(p: tuple, q: tuple, eye: Vector, bow: float, wavelength: float) -> tuple:
    """Return the place, velocity and strength of the point of part `p` that mirrors `eye`.

    The strength is half the geometric mean of the two radii of curvature. A flat stretch counts as
    a radius of the distance, or less if it does not fill the Fresnel zone. That gives a sphere's,
    a finite cylinder's and a wall's textbook values.
    """
    centre, u, v = (p[0], p[1], p[2]), (p[3], p[4], p[5]), (p[6], p[7], p[8])
    away = _mix(eye, -1.0, centre)
    along, across = _dot(away, u), _dot(away, v)
    a, b = min(max(along, -p[9]), p[9]), min(max(across, -p[10]), p[10])
    core = _mix(_mix(centre, a, u), b, v)
    outward, distance = _heading(core, eye)
    distance = max(distance - p[11], 0.01)
    zone = 0.56 * math.sqrt(wavelength * distance)
    curved = p[11] * distance / (p[11] + distance)
    flat = max(min(bow, distance), curved)
    # An edge that is seen squarely is a thin, straight reflector.
    first = curved + (flat - curved) * covered(along, p[9], zone) ** 2
    second = curved + (flat - curved) * covered(across, p[10], zone) ** 2
    moved = _mix(_mix((q[0], q[1], q[2]), a, (q[3], q[4], q[5])), b, (q[6], q[7], q[8]))
    velocity = _mix((0.0, 0.0, 0.0), 1 / MOMENT, _mix(moved, -1.0, core))
    return _mix(core, p[11], outward), velocity, math.sqrt(first * second) / 2


@njit(cache=True, fastmath=True, error_model="numpy")
def scatter(
    s: Listening,
    parts: np.ndarray,
    later: np.ndarray,
    finish: np.ndarray,
    spots: np.ndarray,
    placed: np.ndarray,
    things: np.ndarray,
    mirrors: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write the arrivals off every thing into `out`, and count them.

    A row of `things` is its first and end part, and its first and end spot. A thing without parts
    is the roughness of a wall, which no mirror shows.
    """
    count, forward, eye, emitter, moving = 0, s.axes[0], s.position, s.emitter, s.velocity
    most = (things[:, 1] - things[:, 0] + things[:, 3] - things[:, 2]).max()
    points, images, passed = np.empty((4, most)), np.empty((4, most)), np.empty(most)
    for thing in range(len(things)):
        first_part, end_part, first_spot, end_spot = things[thing]
        for route in range(1 + 3 * len(mirrors) * (end_part > first_part)):
            going = coming = _NO_MIRROR
            if route:
                m = (route - 1) // 3
                mirror = (int(mirrors[m, 0]), mirrors[m, 1], mirrors[m, 2])
                going = mirror if route % 3 != 0 else going
                coming = mirror if route % 3 != 1 else coming
                way, length = _heading(eye, _reflect(_vector(parts[first_part]), mirror))
                if _dot(way, forward) < -0.3 or 2 * length > s.longest:
                    continue
            source, ear = _reflect(emitter, going), _reflect(eye, coming)
            stride, kept = _THINNING if route else 1, 0
            mirrored = abs(going[2] * coming[2])
            rough = (end_spot - first_spot + stride - 1) // stride
            for candidate in range(rough + end_part - first_part):
                if candidate < rough:
                    i = first_spot + candidate * stride
                    here, owner = (placed[i, 0], placed[i, 1], placed[i, 2]), int(spots[i, 0])
                    normal = placed[i, 3], placed[i, 4], placed[i, 5]
                    velocity = placed[i, 6], placed[i, 7], placed[i, 8]
                    facing = (
                        _dot(_mix(source, -1.0, here), normal),
                        _dot(_mix(ear, -1.0, here), normal),
                    )
                    if facing[0] <= 0 or facing[1] <= 0:
                        continue
                    (there, out_path), (back, back_path) = (
                        _heading(source, here),
                        _heading(ear, here),
                    )
                    lambert = facing[0] * facing[1] / (out_path * back_path)
                    strength = spots[i, 6] * math.sqrt(lambert * stride)
                else:
                    owner = first_part + candidate - rough
                    p = seen_from(parts, owner, 0.0, 0.0, 0.0)
                    (there, out_path), (back, back_path) = (
                        _heading(source, (p[0], p[1], p[2])),
                        _heading(ear, (p[0], p[1], p[2])),
                    )
                    # Two places are mirrored into each other about the bisector between them.
                    between = _mix(
                        source, out_path / (out_path + back_path), _mix(ear, -1.0, source)
                    )
                    q = seen_from(later, owner, 0.0, 0.0, 0.0)
                    here, velocity, strength = _glint(p, q, between, finish[owner, 2], s.wavelength)
                    (there, out_path), (back, back_path) = (
                        _heading(source, here),
                        _heading(ear, here),
                    )
                    strength *= finish[owner, 0] * math.sqrt(max((1 + _dot(there, back)) / 2, 0.0))
                sent, heard = _reflect(there, going, 0.0), _reflect(back, coming, 0.0)
                path = out_path + back_path
                pressure = strength * mirrored / max(out_path, 0.02)
                pressure *= _carried(s, _dot(sent, forward), _dot(heard, forward), path)
                if abs(pressure) <= s.faintest * back_path or path > s.longest:
                    continue
                rate = _dot(velocity, _mix(there, 1.0, back)) - _dot(moving, _mix(sent, 1.0, heard))
                _record(out, count + kept, s, _reflect(here, coming), out_path, pressure, rate)
                for axis in range(3):
                    points[axis, kept] = here[axis]
                points[3, kept] = owner
                kept += 1
            if kept:
                passed[:kept] = 1.0
                _shade_leg(parts, eye, going, points, images, kept, passed, s.wavelength)
                if route == 0 or route % 3 == 2:
                    passed[:kept] *= passed[:kept]
                else:
                    _shade_leg(parts, eye, coming, points, images, kept, passed, s.wavelength)
                first = count
                for i in range(kept):
                    if passed[i] > 0.01:
                        for row in range(6):
                            out[row, count] = out[row, first + i]
                        out[4, count] *= passed[i] - 0.01 * (1 - passed[i])
                        count += 1
    return count


@njit(cache=True, fastmath=True, error_model="numpy")
def _shade_leg(
    parts: np.ndarray,
    eye: Vector,
    mirror: tuple,
    points: np.ndarray,
    images: np.ndarray,
    count: int,
    passed: np.ndarray,
    wavelength: float,
) -> None:
    """Shade the way between the sensor and points, on both sides of the bounce if there is one."""
    shade(parts, _reflect(eye, mirror), points, count, passed, wavelength)
    if mirror[2] >= 0:
        for i in range(count):
            here = points[0, i], points[1, i], points[2, i]
            images[0, i], images[1, i], images[2, i] = _reflect(here, mirror)
            images[3, i] = -1
        shade(parts, eye, images, count, passed, wavelength)


@njit(inline="always")
def _image(value: float, index: int, low: float, high: float) -> float:
    """Return a coordinate in the `index`-th copy of a room, which odd copies mirror."""
    return (low + high - value if index % 2 else value) + index * (high - low)


@njit(cache=True, fastmath=True, error_model="numpy")
def reverberate(s: Listening, parts: np.ndarray, mirrors: np.ndarray, out: np.ndarray) -> int:
    """Write the room's own echoes, off walls, edges and corners, by the method of images.

    `mirrors` holds the low and the high plane of x, then of y, then of z.
    """
    count, forward, eye, side = 0, s.axes[0], s.position, 2 * _ORDER + 1
    index, image, flip = np.empty(3, np.int64), np.empty(3), np.empty(3)
    point, passed, cuts = np.full((4, 1), -1.0), np.empty(1), np.empty(3 * _ORDER + 1)
    for code in range(side**3):
        pressure = 1.0
        for axis in range(3):
            index[axis] = n = code // side**axis % side - _ORDER
            low, high = mirrors[2 * axis, 1], mirrors[2 * axis + 1, 1]
            image[axis], flip[axis] = _image(s.emitter[axis], n, low, high), 1 - 2 * (n % 2)
            for bounce in range(abs(n)):
                pressure *= mirrors[2 * axis + (bounce + (n > 0)) % 2, 2]
        heard, path = _heading(eye, _vector(image))
        sent = -heard[0] * flip[0], -heard[1] * flip[1], -heard[2] * flip[2]
        pressure *= _carried(s, _dot(sent, forward), _dot(heard, forward), path)
        if code == side**3 // 2 or pressure <= s.faintest * path or path > s.longest:
            continue
        # Fold the straight line to the image back into the room, and shade each stretch of it.
        cuts[0], stretches = 1.0, 1
        for axis in range(3):
            low, high, n = mirrors[2 * axis, 1], mirrors[2 * axis + 1, 1], index[axis]
            for k in range(abs(n)):
                plane = high + k * (high - low) if n > 0 else low - k * (high - low)
                cuts[stretches] = (plane - eye[axis]) / (image[axis] - eye[axis])
                stretches += 1
        start, passed[0] = eye, 1.0
        for _ in range(stretches):
            nearest = cuts[:stretches].argmin()
            for axis in range(3):
                low, size = mirrors[2 * axis, 1], mirrors[2 * axis + 1, 1] - mirrors[2 * axis, 1]
                unfolded = eye[axis] + cuts[nearest] * (image[axis] - eye[axis]) - low
                point[axis, 0] = low + size - abs(unfolded % (2 * size) - size)
            shade(parts, start, point, 1, passed, s.wavelength)
            start, cuts[nearest] = (point[0, 0], point[1, 0], point[2, 0]), 2.0
        rate = -_dot(s.velocity, _mix(sent, 1.0, heard))
        _record(out, count, s, _vector(image), 0.0, pressure * passed[0], rate)
        count += 1
    return count
