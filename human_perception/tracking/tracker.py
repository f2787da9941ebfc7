"""Group moving points into people and follow them."""

import itertools

import numpy as np
from scipy.spatial.distance import cdist

from human_perception.tracking.range_motion import RangeMotion
from human_perception.tracking.track import LYING, Track
from ultrasonic_core.frame import Frame
from ultrasonic_core.people import Sighting
from ultrasonic_core.ping import follows
from ultrasonic_core.pose import ORIGIN, Pose

COAST_SECONDS = 0.9
_REACH, _REACH_LYING = 0.65, 1.15
"""Metres from a body's middle within which points are its own; legs on the floor reach farther."""
_ELBOW_ROOM = 1.35
"""Nobody new appears within this many reaches of somebody: that would be an arm or a leg."""
_CONFIRMED = 0.55
_HEIGHTS = (-0.1, 2.4)


def within_a_track(later: Frame, earlier: Frame | None) -> bool:
    """Say whether the gap between two frames is short enough for people to be followed over it."""
    return bool(
        earlier and follows(later, earlier, int(COAST_SECONDS / later.rig.profile.period) + 1)
    )


class Tracker:
    """Anything that keeps moving, if only by breathing, is a person. The sensor must be still."""

    def __init__(self) -> None:
        self._ids = itertools.count(1)
        self._range_motion = RangeMotion()
        self.reset()

    def reset(self) -> None:
        """Forget everybody. Their ids are not used again."""
        self._tracks: list[Track] = []
        self._before: Frame | None = None
        self._range_motion.reset()

    def __call__(self, frame: Frame, base: Pose = ORIGIN) -> Sighting:
        """Take in one frame, heard with the robot's base at `base` in `odom`."""
        if not within_a_track(frame, self._before):
            self.reset()
        t, sensor = frame.stamp * 1e-9, base @ frame.rig.mount
        dt = (frame.stamp - (self._before or frame).stamp) * 1e-9
        self._before = frame
        for track in self._tracks:
            track.predict(dt)
        alone = frame.rig.profile.channels == 1
        moving = self._moving(frame)
        if moving is not None:
            points = sensor.to_parent(moving)
            heights = points[:, 2] - base.position[2]
            points = points[(heights > _HEIGHTS[0]) & (heights < _HEIGHTS[1]) | alone]
            self._assign(t, frame.rig.profile.period, points, alone)
        self._review(t)
        known = [track for track in self._tracks if track.id]
        people = tuple(track.person(np.array(sensor.position)) for track in known)
        cloud = np.vstack([np.empty((0, 3)), *(track.cloud() for track in known)])
        return Sighting(frame, sensor, people, cloud)

    def _moving(self, frame: Frame) -> np.ndarray | None:
        if frame.rig.profile.channels > 1:
            return None if frame.moving is None else frame.moving[:, :3]
        change = self._range_motion(frame)
        return change.points() if change else None

    def _assign(self, t: float, dt: float, points: np.ndarray, alone: bool) -> None:
        """Give each point to the nearest body in reach, and start tracks on the rest."""
        if self._tracks:
            reaches = cdist(points[:, :2], [track.place for track in self._tracks])
            low = (points[:, 2:] < LYING) | [track.lying for track in self._tracks]
            reaches /= np.inf if alone else np.where(low, _REACH_LYING, _REACH)
            # A known person has the first claim over a track that may be only noise.
            owners = (reaches + [0.0 if track.id else 0.5 for track in self._tracks]).argmin(axis=1)
            for index, track in enumerate(self._tracks):
                track.update(t, dt, points[(owners == index) & (reaches[:, index] < 1)])
            points = points[reaches.min(axis=1) > _ELBOW_ROOM]
        while len(points):
            gaps = cdist(points[:, :2], points[:, :2])
            around = gaps[(gaps < _REACH / 2).sum(axis=1).argmax()]
            self._tracks.append(Track(t, points[around < _REACH]))
            points = points[around > _REACH * _ELBOW_ROOM]

    def _review(self, t: float) -> None:
        """Drop the lost and the doubled, oldest first, and confirm the convincing."""
        kept: list[Track] = []
        for track in sorted(self._tracks, key=lambda track: (not track.id, track.born)):
            lost = t - track.seen > (COAST_SECONDS if track.id else COAST_SECONDS / 3)
            if not lost and not any(_same_body(track, other) for other in kept):
                kept.append(track)
        self._tracks = kept
        for track in kept:
            if not track.id and track.confidence > _CONFIRMED:
                track.id = next(self._ids)
                used = {other.mask_value for other in kept}
                values = ((track.id - 1 + skip) % 255 + 1 for skip in range(255))
                track.mask_value = next(value for value in values if value not in used)


def _same_body(one: Track, other: Track) -> bool:
    apart = _REACH_LYING if one.lying and other.lying else 0.7 * _REACH
    return bool(np.hypot(*(one.place - other.place)) < apart)
