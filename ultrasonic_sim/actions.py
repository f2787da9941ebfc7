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
    phase = t / (seconds * rng.uniform(0.7, 1.35)) % 1
    vigour = rng.uniform(0.8, 1.1)
    return {
        name: PchipInterpolator([0, *phases, 1], [0, *values, 0])(phase)
        * (vigour * rng.uniform(0.9, 1.1))
        for name, values in keys.items()
    }


def _pick(rng: Generator, *ways: Angles) -> Angles:
    return ways[rng.integers(len(ways))]


def idle(t: np.ndarray, rng: Generator) -> Angles:
    """Return the sway and the fidgets that go on under every action."""
    degrees = {"pelvis.bend": 0.4, "pelvis.spread": 0.4, "chest.twist": 1.5, "neck.twist": 6.0}
    degrees |= {"neck.bend": 2.0, "l_elbow.bend": 2.0, "r_elbow.bend": 2.0}
    return {
        name: size * (_sine(t, rng, 0.05, 0.2) + 0.4 * _sine(t, rng, 0.2, 0.6))
        for name, size in degrees.items()
    }


def standing(t: np.ndarray, rng: Generator) -> Angles:
    """Stand with the arms hanging, in front, folded or on the hips, or with a phone."""
    arm, elbow = _sides(rng)[0], rng.uniform(60, 110)
    hanging = _both({"elbow.bend": rng.uniform(5, 25)})
    arms = _pick(
        rng,
        hanging,
        hanging,
        _both({"elbow.bend": elbow, "shoulder.twist": -0.5 * elbow}),
        _both({"shoulder.bend": 20.0, "elbow.bend": 100.0, "shoulder.twist": -70.0}),
        _both({"shoulder.spread": 30.0, "shoulder.bend": -15.0, "elbow.spread": -85.0}),
        {f"{arm}_shoulder.bend": 30.0, f"{arm}_elbow.bend": 140.0, "neck.bend": -15.0},
    )
    feet = _both({"hip.spread": rng.uniform(-2, 6)})
    return {**arms, **feet, "spine.bend": rng.uniform(-8, 3)}


def walking(t: np.ndarray, rng: Generator, speed: float = 1.0) -> Angles:
    """Walk on the spot with the stride of `speed` m/s, or run if that is fast."""
    running = speed > 1.9
    phase = 2 * np.pi * min(0.5 + 0.4 * speed, 1.45) * rng.uniform(0.9, 1.1) * t
    stride, swing = min(10 + 13 * speed, 38), rng.uniform(3, 22) + 20 * running
    knee = rng.uniform(40, 60) + 40 * running
    elbow = 90.0 if running or rng.random() < 0.2 else rng.uniform(10, 30)
    angles: dict[str, np.ndarray | float] = {
        "spine.bend": rng.uniform(-12, 0),
        "chest.twist": rng.uniform(2, 7) * np.sin(phase),
    }
    for side, sign in SIDES.items():
        angles[f"{side}_hip.bend"] = 8 + sign * stride * np.sin(phase)
        angles[f"{side}_knee.bend"] = -6 - knee * np.maximum(sign * np.cos(phase + 0.4), 0) ** 2
        angles[f"{side}_shoulder.bend"] = -sign * swing * np.sin(phase)
        angles[f"{side}_elbow.bend"] = elbow
    return angles


def hand_waving(t: np.ndarray, rng: Generator) -> Angles:
    """Wave a raised forearm or a whole arm, or beckon; sometimes with both."""
    wave, lift, sweep = _sine(t, rng, 0.8, 2.4), rng.uniform(40, 130), rng.uniform(12, 35)
    forearm: Angles = {
        "shoulder.bend": rng.uniform(0, 25),
        "shoulder.spread": lift + rng.uniform(2, 12) * wave,
        "elbow.spread": 160 - lift + sweep * wave,
    }
    arm = _pick(
        rng,
        forearm,
        forearm,
        {"shoulder.spread": 130 + 0.8 * sweep * wave, "elbow.spread": 20 + 10 * wave},
        {"shoulder.bend": 0.6 * lift, "elbow.bend": 105.0, "shoulder.twist": sweep * wave},
        {"shoulder.bend": 0.7 * lift + 8 * wave, "elbow.bend": 70 + 1.3 * sweep * wave},
    )
    sides = _sides(rng)[: 2 if rng.random() < 0.2 else 1]
    return {f"{side}_{name}": value for side in sides for name, value in arm.items()}


def throwing(t: np.ndarray, rng: Generator) -> Angles:
    """Wind up, throw overarm, underarm or with both hands, and follow through."""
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
    way = rng.random()
    if way < 0.25:
        keys[f"{arm}_shoulder.bend"], keys[f"{arm}_elbow.bend"] = (
            [-45, -55, 60, 100],
            [5, 5, 10, 30],
        )
        keys[f"{arm}_shoulder.spread"], keys["spine.bend"] = [10, 10, 5, 0], [-15, -20, -10, 0]
    elif way < 0.4:
        keys["chest.twist"] = [0, 0, 0, 0]
        keys |= {f"{other}_{n}": keys[f"{arm}_{n}"] for n in ("shoulder.bend", "elbow.bend")}
    return _repeat(t, rng, 1.8, [0.3, 0.42, 0.54, 0.68], keys)


def kicking(t: np.ndarray, rng: Generator) -> Angles:
    """Draw a leg back and kick forward, low or high, or kick to the side."""
    leg, other = _sides(rng)
    high = rng.uniform(35, 100)
    keys: dict[str, list[float]] = {
        f"{leg}_hip.bend": [-20, 0.6 * high, high, 25, 0],
        f"{leg}_knee.bend": [-60, -75, -5, -45, -3],
        f"{other}_shoulder.bend": [10, 25, 35, 15, 0],
        f"{leg}_shoulder.bend": [10, -15, -25, -10, 0],
        "spine.bend": [-4, 5, 12, 4, 0],
    }
    if rng.random() < 0.2:
        keys[f"{leg}_hip.spread"] = [0, 0.4 * high, 0.7 * high, 20, 0]
        keys[f"{leg}_hip.bend"] = [10, 40, 20, 25, 0]
        keys["spine.spread"] = [SIDES[leg] * lean for lean in (3, 12, 22, 10, 0)]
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
        f"{other}_shoulder.bend": rng.uniform(0, 1.3) * stoop,
        **_both({"hip.bend": stoop + 0.6 * squat, "knee.bend": -squat, "ankle.bend": 0.4 * squat}),
    }
    return _repeat(t, rng, 2.5, [0.4, 0.55], {name: [float(a)] * 2 for name, a in low.items()})


def sitting(t: np.ndarray, rng: Generator) -> Angles:
    """Sit on a chair or a stool, upright or leaning, or now and then on the floor."""
    thigh = rng.uniform(60, 95)
    legs = {"hip.bend": thigh, "knee.bend": -thigh + rng.uniform(-15, 30)}
    if rng.random() < 0.08:
        legs = {"hip.bend": 125.0, "knee.bend": -80.0}
    arms = {"shoulder.bend": rng.uniform(0, 35), "elbow.bend": rng.uniform(30, 110)}
    knees = {"hip.twist": rng.uniform(-5, 20), "shoulder.twist": rng.uniform(-50, 0)}
    return {"spine.bend": rng.uniform(-30, 12), **_both(legs | arms | knees)}


def lying_down(t: np.ndarray, rng: Generator) -> Angles:
    """Lie on the back, the front or a side."""
    knees, curl = (
        rng.uniform(0, 8) if rng.random() < 0.6 else rng.uniform(20, 55),
        rng.uniform(15, 70),
    )
    back = {"hip.bend": knees, "knee.bend": -2 * knees, "shoulder.spread": rng.uniform(0, 40)}
    front = {"ankle.bend": -70.0, "shoulder.spread": rng.uniform(0, 150)}
    side = {"hip.bend": curl, "knee.bend": -1.3 * curl, "shoulder.bend": 50.0, "elbow.bend": 60.0}
    supine: Angles = {"pelvis.bend": 90.0, "neck.bend": -10.0, **_both(back)}
    return _pick(
        rng,
        supine,
        supine,
        {"pelvis.bend": -90.0, **_both(front)},
        {"pelvis.spread": float(rng.choice([-86.0, 86.0])), **_both(side)},
    )


def other(t: np.ndarray, rng: Generator) -> Angles:
    """Do star jumps, twists, side bends, marching, squats, stretches, a dance or sweeping."""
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
        _both({"hip.bend": 45 + 45 * slow, "knee.bend": -50 - 50 * slow, "shoulder.bend": 70.0}),
        {"spine.bend": 6 * slow, **_both({"shoulder.bend": 150 + 20 * slow, "elbow.bend": 30.0})},
        {
            "pelvis.twist": 30 * slow,
            "spine.spread": 12 * fast,
            **_both({"elbow.bend": 80 + 30 * fast}),
        },
        {"spine.bend": -25.0, "spine.twist": 20 * fast, **_both({"shoulder.bend": 45 + 15 * fast})},
    ]
    return _pick(rng, *exercises)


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
