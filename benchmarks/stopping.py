"""Drive a simulated robot at people, under the shipped collision-monitor zones.

The zones' rules are applied here as Nav2's source states them; Nav2 itself does not run.
Run: python benchmarks/stopping.py [RUNS]
"""

import json
import sys
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path as Polygon

from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.profile import load_profile
from ultrasonic_lab.nav2_params import settings
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.table import Table
from ultrasonic_sim.motion import perform
from ultrasonic_sim.random_hardware import random_hardware
from ultrasonic_sim.random_scene import SPLITS, clutter, random_actor
from ultrasonic_sim.robot import Journey
from ultrasonic_sim.scene import Act, Air, Leg, Mount, Robot, Room, Scene
from ultrasonic_sim.simulator import Simulator

PROFILE = load_profile("array62k")
MONITOR = settings("jazzy")["collision_monitor"]["ros__parameters"]
HEIGHTS, POSTURES = (0.2, 0.5, 1.0, 1.5), ("standing", "walking", "lying-down")
SPEED, RADIUS, SECONDS = 0.5, 0.25, 20.0
LAG = 0.4
"""Seconds from a ping until the speed has changed by half. Braking peaks at 1 m/s^2."""
RESTING = 3.0
"""Seconds for which the robot must stay stopped."""


class Run(NamedTuple):
    """Metres from the robot's edge to the body: when it was first marked, and at rest."""

    marked: float
    stopped: float


def allowed(points: np.ndarray) -> float:
    """Return the share of its speed that the zones leave a robot, given points from its base."""
    source, stop, slow = (MONITOR[f"ultrasonic_{name}"] for name in ("people", "stop", "slow"))
    level = points[(points[:, 2] >= source["min_height"]) & (points[:, 2] <= source["max_height"])]
    for zone, shape, share in ((stop, stop["towards"], 0), (slow, slow, slow["slowdown_ratio"])):
        inside = Polygon(json.loads(shape["points"])).contains_points(level[:, :2])
        if inside.sum() >= zone["min_points"]:
            return share
    return 1


def scene_of(height: float, posture: str, seed: int, ahead: float) -> Scene:
    """Draw a furnished room with somebody in the robot's way. A walker comes up to it and stops."""
    rng = np.random.default_rng(seed)
    at, actor = (ahead, rng.uniform(-0.25, 0.25)), random_actor(rng)
    acts = [Act(label=posture, seconds=SECONDS, facing=rng.uniform(0, 360))]
    if posture == "walking":
        wait, stand = Act(label="standing", seconds=2.5), Act(label="standing", seconds=SECONDS)
        acts, at = (
            [wait, Act(label=posture, seconds=3.5, to=(ahead - 1, at[1])), stand],
            (ahead + 2.5, at[1]),
        )
    room, way = (
        Room(x=(-1, SPEED * SECONDS + 1), y=(-2.5, 2.5)),
        np.linspace((0, 0), (ahead + 3, 0), 30),
    )
    return Scene(
        seconds=SECONDS,
        seed=seed,
        mount=Mount(height=height, x=0.15),
        robot=Robot(vibration=rng.uniform(0.2, 2), slip=0.02),
        air=Air(turbulence=0.003),
        room=room,
        people=(actor.changed(at=at, acts=acts),),
        furniture=clutter(room, [(way, 1.1)], 6, rng),
        hardware=random_hardware(PROFILE, rng),
    )


def drive(task: tuple[float, str, int], ahead: float = 4.5) -> Run:
    """Drive straight on until the robot has rested, or touches the person."""
    scene, commands = scene_of(*task, ahead), [(0.0, 0.0)]
    motion, beamformer, segmenter = perform(scene.people[0], scene.seed), Beamformer(), Segmenter()
    beamformer.image_wanted = beamformer.points_wanted = False
    simulator, marked, heard, share = None, 0.0, -np.inf, 0.0
    for index in range(round(SECONDS / PROFILE.period)):
        if not simulator:
            # A change of speed lies in the future, so what has been heard stays true.
            spans = pairwise([*commands, (SECONDS + 1, 0)])
            legs = [Leg(seconds=end - start, speed=speed) for (start, speed), (end, _) in spans]
            scene = scene.changed(robot=scene.robot.changed(legs=legs))
            simulator = Simulator(scene, PROFILE)
            journey = Journey(scene.robot, SECONDS, np.random.default_rng())
        t, base = index * PROFILE.period, simulator.odometry(index)
        gaps = motion.at(t)[:, :2] - journey.places(np.array(t))[:2]
        gap = float(np.hypot(*gaps.T).min()) - RADIUS - 0.1  # Flesh lies 0.1 m around the joints.
        segmenter.odometry.add(simulator.stamp(index), base)
        if (sighting := segmenter(beamformer(simulator.ping(index)))) and segmenter.settled:
            points = base.from_parent(sighting.cloud)
            heard, share = t, allowed(points)
            if not marked and (np.hypot(*(points[:, :2] - gaps[0]).T) < 0.5).any():
                marked = gap
        speed = SPEED * share * (t - heard <= MONITOR["ultrasonic_people"]["source_timeout"])
        if speed != commands[-1][1]:
            commands, simulator = [*commands, (t + LAG, speed)], None
        if gap < 0 or (len(commands) > 1 and not speed and t > commands[-1][0] + RESTING):
            break
    return Run(marked, gap)


def main() -> None:
    """Print the table."""
    count, rows = int(sys.argv[1]) if sys.argv[1:] else 10, []
    cases = list(product(HEIGHTS, POSTURES))
    tasks = [(*case, SPLITS["test"] + 200_000 + run) for case in cases for run in range(count)]
    runs = np.reshape(list(in_parallel(drive, tasks, None, "driving")), (len(cases), count, 2))
    for (height, posture), each in zip(cases, runs, strict=True):
        cells = [f"{np.median(gaps):.2f} ({max(gaps.min(), 0):.2f})" for gaps in each.T]
        rows.append([f"{height:g}", posture, *cells, f"{np.sum(each[:, 1] < 0)} of {count}"])
    header = ["mount (m)", "person", "first marked at (m)", "at rest (m)", "touched"]
    print(Table(f"Simulated, at {SPEED} m/s: median (least) gap", header, rows))


if __name__ == "__main__":
    main()
