"""Score one scene of a benchmark, or one labelled bag."""

from pathlib import Path

from human_perception.action.ranges import STEP_SECONDS
from ultrasonic_beamformer.sound_image import reference_map
from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_core.odometry import Odometry
from ultrasonic_core.truth_bag import read_truth
from ultrasonic_lab.benchmark import Suite
from ultrasonic_lab.examples import empty_room
from ultrasonic_lab.manifest import Recording
from ultrasonic_lab.scoring.predictions import read_predictions, run
from ultrasonic_lab.scoring.tally import SCORED_FROM, Outcome, Tally
from ultrasonic_lab.stages import Models
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.simulator import Simulator

Topics = tuple[str | None, str | None]
"""The topics of a bag's echoes and odometry, if they need naming."""


def score_scene(
    suite: Suite, library: MotionLibrary | None, method: Models | Path, seed: int
) -> Outcome:
    """Score models, or the file `<seed>.npz` in a folder of predictions."""
    scene, profile = suite.scene(seed, library), suite.profile
    simulator = Simulator(scene, profile, library)
    if isinstance(method, Path):
        at = read_predictions(method / f"{seed}.npz", simulator.count)
        predictions = (at(index) for index in range(simulator.count))
    else:
        odometry = Odometry()
        for index in range(simulator.count):
            odometry.add(simulator.stamp(index), simulator.odometry(index))
        # The paper's sound image is at its best with a fresh map of the very same room.
        stages = method.pipeline(
            odometry, lambda: None if scene.robot.legs else empty_room(scene, profile, library)
        )
        results = run(stages, simulator.pings())
        predictions = (prediction for _, prediction in results)
    clips = {id: actor.acts[0].clip for id, actor in enumerate(scene.people, 1)}
    subjects = {
        id: library.clips[clip].split_group for id, clip in clips.items() if library and clip
    }
    tally, step = Tally(str(seed), subjects), max(round(STEP_SECONDS / profile.period), 1)
    for index, prediction in enumerate(predictions):
        if index % step == 0 and (t := index * profile.period) >= SCORED_FROM:
            tally.add(t, simulator.truth(index), prediction)
    return tally.outcome()


def score_bag(models: Models, topics: Topics, recording: Recording) -> Outcome:
    """Score the pings of a bag that have truth."""
    bag, empty = Bag(path := recording.path, *topics), recording.reference
    odometry, tally = bag.odometry(), Tally(str(path), {}, recording.subject)
    stages = models.pipeline(odometry, lambda: reference_map(Bag(empty).pings()) if empty else None)
    truth_of, start, scored = read_truth(bag, odometry), None, False
    for ping, prediction in run(stages, bag.pings()):
        start = ping.stamp if start is None else start
        if (t := round((ping.stamp - start) * 1e-9, 3)) >= SCORED_FROM and (
            truth := truth_of(ping)
        ):
            tally.add(t, truth, prediction)
            scored = True
    if not scored:
        raise InputError(f"{path}: no ping after the first {SCORED_FROM:g} s has truth")
    return tally.outcome()
