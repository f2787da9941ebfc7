"""Tables 1 and 3 of Tanigawa et al."""

from functools import partial
from typing import get_args

import numpy as np

from ultrasonic_lab.cache import Cache, digest
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.reproduce.segmentation_scenes import Condition, SegmentationRecordings
from ultrasonic_lab.reproduce.sizes import Sizes
from ultrasonic_lab.table import Table
from ultrasonic_lab.training.methods import METHODS
from ultrasonic_lab.training.pairs import Pairs
from ultrasonic_lab.training.validation import score

TABLE_1 = {
    "vae": ("VAE", 0.293),
    "beta-vae": ("beta-VAE", 0.325),
    "u-net": ("U-Net", 0.560),
    "probabilistic-u-net": ("Probabilistic U-Net", 0.549),
    "cl-vae": ("CL-VAE", 0.532),
}
_TABLE_3 = {
    "test": ("none: the test frames of Table 1", "0.532"),
    "as trained": ("none: new recordings", ""),
    "mannequin": ("(a) a mannequin", "0.357"),
    "moved": ("(b) sensor moved, new reference map", "0.215"),
    "moved, old map": ("(b) sensor moved, old reference map", "0.215"),
    "40 kHz": ("(c) 40 kHz", "0.206"),
    "near wall": ("(d) wall at 1.5 m", "0.489"),
}
_FRESH_SEEDS = 1000


def _sets(sizes: Sizes, cache: Cache) -> dict[str, Pairs]:
    """Return the frames to train and test on, and new recordings under each condition."""
    recipe, seeds = SegmentationRecordings(), range(sizes.recordings)
    examples = cache.examples(recipe, seeds, 5)
    order = np.random.default_rng(0).permutation(len(examples["targets"]))
    sets = {
        name: Pairs({key: array[rows] for key, array in examples.items()}, digest(recipe, seeds))
        for name, rows in zip(("test", "train"), np.split(order, [len(order) // 5]), strict=True)
    }
    fresh = range(_FRESH_SEEDS, _FRESH_SEEDS + sizes.fresh)
    for condition in get_args(Condition):
        examples = cache.examples(SegmentationRecordings(condition, 20), fresh, 5)
        sets[condition] = Pairs(examples, condition)
    return sets


def _scores(sizes: Sizes, cache: Cache, method: str) -> dict[str, float]:
    sets = _sets(sizes, cache)
    network = METHODS["segmentation"][method].trained(
        sets.pop("train"), cache.folder, sizes.epochs, sizes.wide, progress=False
    )
    return {name: score(network, pairs) for name, pairs in sets.items()}


def segmentation_tables(sizes: Sizes, cache: Cache) -> list[Table]:
    """Simulate, train and score."""
    _sets(sizes, cache)
    methods = [*TABLE_1][::-1]
    scores = in_parallel(partial(_scores, sizes, cache), methods, cache.jobs, "training", "network")
    ours = {
        method: {name: f"{iou:.3f}" for name, iou in found.items()}
        for method, found in zip(methods, scores, strict=True)
    }
    first = [
        [name, f"{published:.3f}", ours[method]["test"], ours[method]["as trained"]]
        for method, (name, published) in TABLE_1.items()
    ]
    third = [[*row, ours["cl-vae"][key], ours["u-net"][key]] for key, row in _TABLE_3.items()]
    return [
        Table(
            "Segmentation, Table 1: IoU",
            ["method", "published, real", "simulated", "simulated, new recordings"],
            first,
        ),
        Table(
            "Segmentation, Table 3: IoU after a change",
            ["change", "published CL-VAE, real", "simulated CL-VAE", "simulated U-Net"],
            third,
        ),
    ]
