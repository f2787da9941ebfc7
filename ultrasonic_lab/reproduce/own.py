"""The papers' first tables, on a user's own recordings."""

from itertools import chain, product
from pathlib import Path

import numpy as np

from ultrasonic_core.bag import Bag
from ultrasonic_core.errors import InputError
from ultrasonic_lab.cache import Cache
from ultrasonic_lab.manifest import Recording, read_manifest, split_of
from ultrasonic_lab.reproduce.segmentation import TABLE_1
from ultrasonic_lab.reproduce.sizes import Sizes
from ultrasonic_lab.table import Table
from ultrasonic_lab.training.dataset import recorded_dataset
from ultrasonic_lab.training.methods import METHODS
from ultrasonic_lab.training.validation import labels, score


def own_table(manifest: Path, paper: str | None, sizes: Sizes, cache: Cache) -> Table:
    """Train on all but the `test` recordings and score on those. The sensor picks the paper."""
    test, splits = split_of(manifest, "test"), read_manifest(manifest)
    train = split_of(manifest, "train") + splits["validation"]
    profile = next(Bag(test[0].path).pings()).rig.profile
    if paper not in (None, fitting := "segmentation" if profile.channels > 1 else "action"):
        raise InputError(f"the sensor {profile.name} fits the {fitting} paper")
    return (_segmentation if profile.channels > 1 else _action)(train, test, sizes, cache)


def _segmentation(
    train: list[Recording], test: list[Recording], sizes: Sizes, cache: Cache
) -> Table:
    pairs, held = (
        recorded_dataset("segmentation", "sound-image", r, False, cache) for r in (train, test)
    )
    rows = []
    for key, (name, published) in TABLE_1.items():
        network = METHODS["segmentation"][key].trained(
            pairs, cache.folder, sizes.epochs, sizes.wide
        )
        rows.append([name, f"{published:.3f}", f"{score(network, held):.3f}"])
    return Table(
        "Segmentation, Table 1: IoU", ["method", "published", "your test recordings"], rows
    )


def _action(train: list[Recording], test: list[Recording], sizes: Sizes, cache: Cache) -> Table:
    """As in the paper, each subject and each room is also left out of training in turn."""
    conditions, rows = {"your test recordings": (train, test)}, []
    for kind in ("subject", "room"):
        for name in sorted({getattr(each, kind) for each in test}):
            others = [each for each in train if getattr(each, kind) != name]
            if others and others != train:
                own = [each for each in test if getattr(each, kind) == name]
                conditions[f"those of the {kind} {name}, left out"] = others, own
    columns = list(product(("svm", "vgg"), ("wave", "envelope")))
    for title, sets in conditions.items():
        cells = []
        for name, feature in columns:
            method = METHODS["action"][name]
            pairs, held = (recorded_dataset("action", feature, each, False, cache) for each in sets)  # type: ignore[arg-type]
            network = method.trained(pairs, cache.folder, sizes.epochs, sizes.wide)
            cells.append(f"{100 * np.mean(np.equal(*labels(network, method.view(held)))):.1f}")
        rows.append([title, *cells])
    header = chain(["scored on"], (f"{name.upper()} {feature}" for name, feature in columns))
    return Table("Action, Table 1: accuracy in percent", list(header), rows)
