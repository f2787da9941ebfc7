"""Train a detector's verifier on that detector's own hits and mistakes."""

import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from human_perception.action.points import GRID
from human_perception.model import SHIPPED, Model
from human_perception.model_card import CARD, VERIFIER, WEIGHTS
from human_perception.point_batch import PointBatch, batched
from human_perception.tracking.detector import GRID as PLAN
from human_perception.tracking.detector import SHOWN, detections, plan_view
from human_perception.tracking.verifier import surroundings
from ultrasonic_core.documents import write_document
from ultrasonic_lab.cache import digest
from ultrasonic_lab.training.blend import blend
from ultrasonic_lab.training.clouds import CloudPairs, Moment, PlanPairs
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.fit import Schedule, fit
from ultrasonic_lab.training.networks.point_nets import HistoryNet

_HIT, _MISTAKE = 0.35, 0.6
"""Metres from the nearest person up to which a detection is right, and from which it is wrong."""
_MOST_MOMENTS, _HITS_PER_MISTAKE, _FEWEST_HITS = 40_000, 2, 2000
_SCHEDULE = Schedule(5, 48, 1.5e-3, None, 0.05, 0.02)


class _Candidates(CloudPairs):
    """The points around a detection, and whether it is a person. A key's last part picks it."""

    grid = GRID

    def __init__(self, pairs: PlanPairs, detector: Model) -> None:
        vars(self).update(vars(pairs))
        rng, self._found = np.random.default_rng(0), list[tuple[np.ndarray, bool]]()
        keys: dict[bool, list] = {False: [], True: []}
        for scene, number in rng.permutation(pairs.keys)[:_MOST_MOMENTS]:
            moment = self.moment(scene, number)
            outputs = detector(*batched([plan_view(moment.cloud)], PLAN))
            for found in detections(outputs, moment.cloud, SHOWN):
                gap = np.hypot(*(moment.people[:, :2] - found.position[:2]).T).min(initial=9)
                if gap < _HIT or (gap > _MISTAKE and moment.shows(found.position)):
                    keys[gap < _HIT].append((scene, number, len(self._found)))
                    self._found.append((found.position, gap < _HIT))
        hits = keys[True][: max(_HITS_PER_MISTAKE * len(keys[False]), _FEWEST_HITS)]
        repeats = max(len(hits) // max(_HITS_PER_MISTAKE * len(keys[False]), 1), 1)
        self.keys = np.array(hits + keys[False] * repeats if hits and keys[False] else [])

    def _varied_moment(
        self, rng: np.random.Generator, scene: int, number: int, *picked: int
    ) -> Moment:
        # As the only person, the detection is mirrored and scaled with the cloud.
        moment, (position, right) = self.moment(scene, number), self._found[picked[0]]
        moment.people = np.array([[*position, 0, 0, 0, 0, right]])
        moment.vary(rng)
        moment.flatten(rng)
        return moment

    def _example(
        self, moment: Moment, rng: np.random.Generator, person: int = 0
    ) -> tuple[PointBatch, np.ndarray]:
        position = moment.people[0, :3] + rng.normal(0, 0.05, 3)
        return surroundings(moment.cloud, position), np.array(moment.people[0, -1], int)


def add_verifier(
    folder: Path, pairs: PlanPairs, start: Model | None, share: float, data: Path
) -> None:
    """Put a verifier into a detector's folder, or keep that of `start` if it makes no mistakes.

    It moves from that of `start` by the same `share` as the detector has.
    """
    detector, own = Model(folder), start.verifier if start else None
    if (own and not share) or len(candidates := _Candidates(pairs, detector)) < 2:
        if own:
            shutil.copytree(own.folder, folder / VERIFIER)
        return
    torch.manual_seed(0)
    network = HistoryNet(classes=2)
    network.eval()(candidates[[0, 1]][0])
    # What tells actions apart also tells a body from a thing, so only the last layer is new.
    origin, fresh = own.folder if own else SHIPPED / "history-net-array62k", network.state_dict()
    weights = {
        k: v for k, v in load_file(origin / WEIGHTS).items() if v.ndim and v.shape == fresh[k].shape
    }
    network.load_state_dict(fresh | weights)
    name = digest(VERIFIER, pairs.name, candidates.keys.tolist(), origin, _SCHEDULE)
    network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    fit(network, candidates, _SCHEDULE, data / "checkpoints" / f"{name}.safetensors")
    if own:
        blend(network, origin / WEIGHTS, share)
    (folder / VERIFIER).mkdir()
    export(network, candidates[[0, 1]][0], folder / VERIFIER)
    card = detector.card.changed(method=VERIFIER, classes=("other", "person"), scores={})
    write_document(card, folder / VERIFIER / CARD)
