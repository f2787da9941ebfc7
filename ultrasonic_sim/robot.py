"""The robot's true path, the shake of its sensor, and what its odometry makes of them."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from ultrasonic_core.pose import ORIGIN, Pose
from ultrasonic_sim.parts import turned
from ultrasonic_sim.scene import Robot

_RATE = 50
_ACCELERATING_SECONDS = 0.2
_SHAKES = 6


class Journey:
    """Poses over time. The room's frame and `odom` start alike and drift apart."""

    def __init__(self, robot: Robot, seconds: float, rng: np.random.Generator) -> None:
        t = np.arange(round((seconds + 1) * _RATE)) / _RATE
        ends = np.cumsum([leg.seconds for leg in robot.legs])
        commands = np.array(
            [*((leg.speed, np.radians(leg.turn)) for leg in robot.legs), (0.0, 0.0)]
        )
        twist = commands[np.searchsorted(ends, t, "right")]
        twist = gaussian_filter1d(twist, _ACCELERATING_SECONDS * _RATE, axis=0, mode="nearest")
        moving = np.minimum(np.abs(twist) @ (1 / 0.3, 1 / 0.5), 1)
        # Wheels of the wrong size err steadily; slipping errs at random.
        errors = robot.slip * (rng.standard_normal(2) + 2 * rng.standard_normal(twist.shape))
        counted = twist * (1 + errors)
        counted[:, 1] += (
            robot.slip * twist[:, 0] * (rng.normal(0, 0.5) + rng.standard_normal(len(t)))
        )
        self._true, self._counted = _integrate(t, twist), _integrate(t, counted)
        self._moving = CubicSpline(t, moving * robot.vibration)
        self._shake_hertz = rng.uniform(3, 25, (6, _SHAKES))
        self._shake_phases = rng.random((6, _SHAKES))
        self._parked = not robot.legs

    def places(self, t: np.ndarray) -> np.ndarray:
        """Return x, y and heading in the room, `(times, 3)`."""
        return self._true(t)

    def sensor(self, mount: Pose, t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the shaking sensor's positions, `(times, 3)`, and rotations in the room."""
        place = self._true(t)
        waves = np.sin(2 * np.pi * (t[:, None, None] * self._shake_hertz + self._shake_phases))
        shake = self._moving(t)[:, None] * waves.sum(axis=2) * np.sqrt(2 / _SHAKES / 3)
        positions = turned(mount.position + 1e-3 * shake[:, :3], place[:, 2])
        positions[:, :2] += place[:, :2]
        turns = Rotation.from_rotvec(np.outer(place[:, 2], (0, 0, 1)))
        turns *= Rotation.from_rotvec(np.radians(0.1 * shake[:, 3:]))
        return positions, turns.as_matrix() @ mount.rotation

    def odometry(self, t: float) -> Pose:
        """Return where the robot believes its base to be."""
        return ORIGIN if self._parked else _pose(*self._counted(t))

    def room_in_odom(self, t: float) -> Pose:
        """Return the pose of the room's frame in `odom`."""
        if self._parked:
            return ORIGIN
        true, counted = self._true(t), self._counted(t)
        turn = counted[2] - true[2]
        x, y, _ = counted - turned(true, turn)
        return _pose(x, y, turn)


def _integrate(t: np.ndarray, twist: np.ndarray) -> CubicSpline:
    heading = np.append(0, np.cumsum(twist[:-1, 1])) / _RATE
    place = np.append(0, np.cumsum((twist[:, 0] * np.exp(1j * heading))[:-1])) / _RATE
    return CubicSpline(t, np.column_stack([place.real, place.imag, heading]))


def _pose(x: float, y: float, heading: float) -> Pose:
    turn = 0.0, 0.0, float(np.sin(heading / 2)), float(np.cos(heading / 2))
    return Pose((float(x), float(y), 0.0), turn)
