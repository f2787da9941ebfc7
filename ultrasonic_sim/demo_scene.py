"""The scene that the demo plays."""

import numpy as np

from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.body import Actor
from ultrasonic_sim.motion import Act, perform
from ultrasonic_sim.room import Room, pillar, table
from ultrasonic_sim.scene import Hardware, Scene

SECONDS = 28.0
EMPTY_SECONDS = 0.5
"""Nobody is in view for at least this long, so a reference map can be taken."""


def demo_scene(profile: SensorProfile) -> Scene:
    """Return two people who walk in, do the eight actions between them, and leave.

    A single microphone cannot tell people apart, so it faces only the first, straight ahead.
    """
    rng = np.random.default_rng(0)
    array = profile.channels > 1
    first = [
        Act("standing", 0.8, facing=-90),
        Act("walking", 3.2, to=(1.9, 0.6) if array else (1.3, 0.0)),
        Act("standing", 3, facing=190),
        Act("hand-waving", 4),
        Act("kicking", 4),
        Act("throwing", 4),
        Act("picking-up", 4.5),
        Act("walking", 3.2, to=(1.6, 3.8)),
        Act("standing", 1.3),
    ]
    second = [
        Act("standing", 4, facing=90),
        Act("walking", 3.5, to=(2.6, -0.9)),
        Act("standing", 2.5, facing=160),
        Act("sitting", 6),
        Act("lying-down", 6, facing=100),
        Act("standing", 1),
        Act("walking", 3.5, to=(2.2, -4.2)),
        Act("standing", 1.5),
    ]
    actors = (
        Actor(perform(first, (1.6, 3.8), 1.76, rng), 1.76),
        Actor(perform(second, (2.2, -4.2), 1.64, rng), 1.64),
    )
    furniture = np.vstack([table(3.3, 1.9, 0.72, 0.4), pillar(3.5, -2.2, 1.7, 0.05)])
    return Scene(
        SECONDS,
        room=Room((-1.0, -4.8, 0.0), (4.5, 4.4, 2.7), furniture=furniture),
        actors=actors if array else actors[:1],
        hardware=Hardware(gain_error=0.5, phase_error=3, offset=-0.1, drift=40),
        turbulence=0.003,
    )
