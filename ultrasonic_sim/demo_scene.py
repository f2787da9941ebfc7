"""The scene that the demo plays."""

from pathlib import Path

from ultrasonic_core.documents import read_document
from ultrasonic_core.profile import SensorProfile
from ultrasonic_sim.scene import Scene

EMPTY_SECONDS = 0.5
"""Nobody is in view for at least this long, so a reference map can be taken."""


def demo_scene(profile: SensorProfile) -> Scene:
    """Return the demo. A single microphone faces only its first person, straight ahead."""
    scene = read_document(Scene, Path(__file__).parent / "scenes" / "demo.yaml")
    if profile.channels > 1:
        return scene
    first = scene.people[0]
    wait, walk, *rest = first.acts
    return scene.changed(people=[first.changed(acts=[wait, walk.changed(to=(1.3, 0)), *rest])])
