"""Turn a BVH file into a clip of a motion library."""

from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from ultrasonic_core.errors import InputError
from ultrasonic_sim.bvh_file import read_capture
from ultrasonic_sim.bvh_skeleton import body_joints
from ultrasonic_sim.parts import turned
from ultrasonic_sim.skeleton import FPS, JOINTS

_SHORTEST, _LONGEST = 0.5, 60.0
_CUT_OFF = 10.0
"""In hertz. What is faster is capture jitter, which ultrasound would see as motion."""
_SOLE = 0.02
"""The height of the lowest joint of a body that touches the floor, in metres."""
_AXES = {
    sign + name: way * axis
    for sign, way in (("", 1), ("-", -1))
    for name, axis in zip("xyz", np.eye(3), strict=True)
}


def read_clip(path: Path, label: str, up: str | None = None) -> tuple[np.ndarray, str]:
    """Return a clip's joints, `(frames, 22, 3)` at `FPS` in metres, and the file's up axis."""
    try:
        capture = read_capture(path)
        if not 9.9 < capture.rate < 1001:
            raise InputError(f"`Frame Time` is {1 / capture.rate:g}; it must be 0.001 to 0.1 s")
        joints = _resampled(_without_rest_pose(body_joints(capture)), capture.rate)
        up = up or _up_axis(joints, label)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return _placed(_upright(joints, _AXES[up]), label), up


def _without_rest_pose(joints: np.ndarray) -> np.ndarray:
    """Drop up to three leading frames, such as a T-pose, from which the body leaps."""
    steps = np.linalg.norm(np.diff(joints[:9], axis=0), axis=-1).max(axis=-1)
    if len(steps) < 4:
        return joints
    leaps = np.flatnonzero(steps[:3] > 0.1 + 3 * np.median(steps[3:]))
    return joints[leaps.max(initial=-1) + 1 :]


def _resampled(joints: np.ndarray, rate: float) -> np.ndarray:
    t = np.arange(len(joints)) / rate
    if not _SHORTEST <= t[-1] <= _LONGEST:
        raise InputError(f"lasts {t[-1]:.2f} s; a clip must last {_SHORTEST:g} to {_LONGEST:g} s")
    if rate > 2.2 * _CUT_OFF:
        low_pass = butter(4, _CUT_OFF, fs=rate, output="sos")
        joints = sosfiltfilt(low_pass, joints, axis=0, padlen=round(0.4 * rate))
    return CubicSpline(t, joints)(np.arange(int(t[-1] * FPS + 1e-6) + 1) / FPS)


def _up_axis(joints: np.ndarray, label: str) -> str:
    """Choose the axis on which the posture fits the label and the body keeps to a floor at 0.

    The rest pose is no guide: exporters often turn the root away from it.
    """
    head, pelvis = joints[:, JOINTS["head"]], joints[:, JOINTS["pelvis"]]
    feet = joints[:, [JOINTS["l_ankle"], JOINTS["r_ankle"]]].mean(axis=1)
    rise = 2 * (head - pelvis) if label == "sitting" else head - feet
    scores = {}
    # A level body looks upright along another axis, so only the two usual ones compete for it.
    for name in ("y", "z") if label in ("lying-down", "other") else _AXES:
        heights = joints @ _AXES[name]
        lowest = heights.min(axis=1)
        if label == "lying-down":
            posture = 1.5 - np.ptp(heights, axis=1).min()
        else:
            posture = (rise[: 1 if label == "falling" else None] @ _AXES[name]).mean()
        scores[name] = posture - 3 * lowest.std() - min(abs(np.median(lowest)), 0.5)
    best, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    if scores[best] < max(scores[second] + 0.2, 0):
        raise InputError(f"cannot tell which axis is up for {label}; give --up")
    return best


def _upright(joints: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Turn `up` to z. Reflect a left-handed file, whose toes would point backwards."""
    level = np.roll(up, 1)
    joints = joints @ np.array([level, np.cross(up, level), up]).T
    knees, ankles, toes = (
        joints[:, [JOINTS[f"l_{name}"], JOINTS[f"r_{name}"]]] for name in ("knee", "ankle", "toe")
    )
    left = joints[:, [JOINTS["l_hip"]]] - joints[:, [JOINTS["r_hip"]]]
    forward = (np.cross(left, knees - ankles) * (toes - ankles)).sum() >= 0
    return joints if forward else joints * (1, -1, 1)


def _placed(joints: np.ndarray, label: str) -> np.ndarray:
    """Start over the origin, facing +x or lying with the head that way, and rest on z = 0."""
    first = dict(zip(JOINTS, joints[0], strict=True))
    ahead = np.cross(first["l_hip"] - first["r_hip"], (0, 0, 1))
    if label == "lying-down":
        ahead = first["head"] - first["pelvis"]
    floor = np.percentile(joints[..., 2].min(axis=1), 10) - _SOLE
    return turned(joints - (*first["pelvis"][:2], floor), -np.arctan2(ahead[1], ahead[0]))
