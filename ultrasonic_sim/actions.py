"""Joint angles over time for each action. A generator draws the performer's style."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from ultrasonic_sim.skeleton import SIDES, Angles

Gesture = Callable[[np.ndarray, Generator], Angles]


def _both(angles: Angles) -> dict[str, np.ndarray | float]:
    return {f"{side}_{name}": value for side in SIDES for name, value in angles.items()}


def _sides(rng: Generator) -> tuple[str, str]:
    """Draw the leading side and the other one."""
    return ("r", "l") if rng.random() < 0.7 else ("l", "r")


def _sine(t: np.ndarray, rng: Generator, slowest: float, fastest: float) -> np.ndarray:
    return np.sin(2 * np.pi * (rng.uniform(slowest, fastest) * t + rng.random()))


def _repeat(
    t: np.ndarray, rng: Generator, seconds: float, phases: list[float], keys: dict[str, list[float]]
) -> Angles:
    """Pass through the key poses at `phases` of a cycle, from rest and back to it."""
    phase = t / (seconds * rng.uniform(0.8, 1.2)) % 1
    vigour = rng.uniform(0.8, 1.1)
    return {
        name: PchipInterpolator([0, *phases, 1], [0, *values, 0])(phase)
        * (vigour * rng.uniform(0.9, 1.1))
        for name, values in keys.items()
    }


def idle(t: np.ndarray, rng: Generator) -> Angles:
    """Return the sway and the fidgets that go on under every action."""
    degrees = {"pelvis.bend": 0.4, "pelvis.spread": 0.4, "chest.twist": 1.5, "neck.twist": 6.0}
    degrees |= {"neck.bend": 2.0, "l_elbow.bend": 2.0, "r_elbow.bend": 2.0}
    restless = rng.uniform(0.3, 1.5)
    sway = {
        name: restless * size * (_sine(t, rng, 0.05, 0.2) + 0.4 * _sine(t, rng, 0.2, 0.6))
        for name, size in degrees.items()
    }
    stance = {"shoulder.spread": rng.uniform(5, 12), "hip.spread": rng.uniform(0, 5)}
    return {**_both(stance), **sway}


def standing(t: np.ndarray, rng: Generator) -> Angles:
    """Stand with the arms hanging or held in front."""
    elbow = rng.uniform(5, 20) if rng.random() < 0.7 else rng.uniform(60, 110)
    return _both({"elbow.bend": elbow, "shoulder.twist": -0.5 * elbow})


def walking(t: np.ndarray, rng: Generator, speed: float = 1.0) -> Angles:
    """Walk on the spot with the stride of `speed` m/s."""
    phase = 2 * np.pi * (0.5 + 0.4 * speed) * rng.uniform(0.9, 1.1) * t
    stride, swing = 10 + 13 * speed, rng.uniform(5, 22)
    angles: dict[str, np.ndarray | float] = {"spine.bend": -3.0, "chest.twist": 4 * np.sin(phase)}
    for side, sign in SIDES.items():
        angles[f"{side}_hip.bend"] = 8 + sign * stride * np.sin(phase)
        angles[f"{side}_knee.bend"] = -6 - 50 * np.maximum(sign * np.cos(phase + 0.4), 0) ** 2
        angles[f"{side}_shoulder.bend"] = -sign * swing * np.sin(phase)
        angles[f"{side}_elbow.bend"] = 20.0
    return angles


def hand_waving(t: np.ndarray, rng: Generator) -> Angles:
    """Wave a raised forearm from side to side, sometimes both."""
    wave = _sine(t, rng, 0.9, 2.4)
    lift = rng.uniform(50, 130)
    arm = {
        "shoulder.bend": rng.uniform(0, 25),
        "shoulder.spread": lift + rng.uniform(2, 12) * wave,
        "elbow.spread": 165 - lift + rng.uniform(15, 35) * wave,
    }
    sides = _sides(rng)[: 2 if rng.random() < 0.2 else 1]
    return {f"{side}_{name}": value for side in sides for name, value in arm.items()}


def throwing(t: np.ndarray, rng: Generator) -> Angles:
    """Wind up, throw overarm and follow through."""
    arm, other = _sides(rng)
    turn = SIDES[arm]
    keys: dict[str, list[float]] = {
        f"{arm}_shoulder.bend": [150, 160, 95, 35],
        f"{arm}_shoulder.spread": [30, 30, 10, -10],
        f"{arm}_elbow.bend": [100, 115, 10, 15],
        f"{other}_shoulder.bend": [50, 55, 0, -20],
        f"{other}_hip.bend": [12, 22, 25, 18],
        f"{other}_knee.bend": [-15, -15, -20, -15],
        "chest.twist": [30 * turn, 38 * turn, -15 * turn, -25 * turn],
        "spine.bend": [6, 10, -15, -22],
    }
    return _repeat(t, rng, 1.8, [0.3, 0.42, 0.54, 0.68], keys)


def kicking(t: np.ndarray, rng: Generator) -> Angles:
    """Draw a leg back and kick forward."""
    leg, other = _sides(rng)
    high = rng.uniform(50, 95)
    keys: dict[str, list[float]] = {
        f"{leg}_hip.bend": [-20, 0.6 * high, high, 25, 0],
        f"{leg}_knee.bend": [-60, -75, -5, -45, -3],
        f"{other}_shoulder.bend": [10, 25, 35, 15, 0],
        f"{leg}_shoulder.bend": [10, -15, -25, -10, 0],
        "spine.bend": [-4, 5, 12, 4, 0],
    }
    return _repeat(t, rng, 1.7, [0.22, 0.35, 0.45, 0.64, 0.82], keys)


def picking_up(t: np.ndarray, rng: Generator) -> Angles:
    """Stoop or squat, reach for the floor and rise."""
    arm, other = _sides(rng)
    squat = rng.uniform(15, 100)
    stoop = 75 - 0.35 * squat
    low = {
        "pelvis.bend": -stoop,
        "spine.bend": -25,
        f"{arm}_shoulder.bend": stoop + 30,
        f"{other}_shoulder.bend": 0.7 * stoop,
        **_both({"hip.bend": stoop + 0.6 * squat, "knee.bend": -squat, "ankle.bend": 0.4 * squat}),
    }
    return _repeat(t, rng, 2.5, [0.4, 0.55], {name: [float(a)] * 2 for name, a in low.items()})


def sitting(t: np.ndarray, rng: Generator) -> Angles:
    """Sit at a chair's height with the hands on the lap."""
    thigh = rng.uniform(78, 92)
    limbs = {"hip.bend": thigh, "knee.bend": -thigh + rng.uniform(-15, 25)}
    limbs |= {"shoulder.bend": rng.uniform(5, 30), "elbow.bend": rng.uniform(35, 80)}
    return {"spine.bend": rng.uniform(-22, 12), **_both(limbs)}


def lying_down(t: np.ndarray, rng: Generator) -> Angles:
    """Lie on the back, with the knees flat or drawn up."""
    knees = rng.uniform(0, 8) if rng.random() < 0.6 else rng.uniform(20, 55)
    limbs = {"hip.bend": knees, "knee.bend": -2 * knees, "shoulder.spread": rng.uniform(0, 30)}
    return {"pelvis.bend": 90.0, "neck.bend": -10.0, **_both(limbs)}


def other(t: np.ndarray, rng: Generator) -> Angles:
    """Exercise: star jumps, trunk twists, side bends or marching."""
    slow, fast = _sine(t, rng, 0.4, 0.8), _sine(t, rng, 0.8, 1.3)
    march: dict[str, np.ndarray] = {}
    for side, sign in SIDES.items():
        lifted = np.maximum(sign * fast, 0) ** 2
        march |= {f"{side}_hip.bend": 70 * lifted, f"{side}_knee.bend": -95 * lifted}
    exercises: list[Angles] = [
        _both({"shoulder.spread": 80 + 70 * fast, "hip.spread": 10 + 10 * fast}),
        {"spine.twist": 50 * slow, **_both({"shoulder.spread": rng.uniform(20, 80)})},
        {"spine.spread": 30 * slow, **_both({"shoulder.spread": rng.uniform(10, 150)})},
        march,
    ]
    return exercises[rng.integers(len(exercises))]


GESTURES: dict[str, Gesture] = {
    "hand-waving": hand_waving,
    "throwing": throwing,
    "kicking": kicking,
    "picking-up": picking_up,
    "walking": walking,
    "lying-down": lying_down,
    "sitting": sitting,
    "standing": standing,
    "other": other,
}
