"""Check labelled bags."""

import numpy as np

from ultrasonic_core.bag import Bag
from ultrasonic_core.truth_bag import read_truth
from ultrasonic_lab.cli import main
from ultrasonic_lab.scoring.measures import mean_iou

AT = (1.9, 0.3)


def run(*words):
    return main(list(map(str, words)))


def truths(path):
    truth_of = read_truth(bag := Bag(path), bag.odometry())
    return list(filter(None, map(truth_of, bag.pings())))


def assert_true_to(simulator, found):
    true = simulator.truth(found.sequence)
    assert mean_iou((found.mask == 1)[None], true.mask[None]) > 0.75
    np.testing.assert_allclose(found.people[0].position, true.people[0].position, atol=0.17)
