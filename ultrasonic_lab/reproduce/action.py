"""Table 1 of Tanigawa and Ishii."""

from functools import partial
from itertools import product

import numpy as np

from ultrasonic_lab.cache import Cache, Examples, digest
from ultrasonic_lab.parallel import in_parallel
from ultrasonic_lab.reproduce.action_scenes import ACTIONS, SESSIONS, ActionRecordings
from ultrasonic_lab.reproduce.sizes import Sizes
from ultrasonic_lab.table import Table
from ultrasonic_lab.training.methods import METHODS
from ultrasonic_lab.training.pairs import Pairs, enveloped
from ultrasonic_lab.training.validation import labels

_COLUMNS = list(product(("svm", "vgg"), ("F_ref", "F_env")))
_FURNISHED = ("Rc(1)", "Rc(2)", "Rc(3)", "Rc(4)")
_CONDITIONS: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
    (("Ra",), ("Ra",)),
    (("Rb",), ("Rb",)),
    *((tuple(s for s in _FURNISHED if s != left), (left,)) for left in _FURNISHED),
    (("Ra", "Rb"), _FURNISHED),
]
"""The sessions that each row trains on and is scored on."""
_PUBLISHED = [
    (78.4, 85.0, 97.9, 94.6),
    (97.3, 98.7, 98.3, 99.8),
    (81.1, 80.1, 89.3, 89.5),
    (52.9, 73.5, 72.1, 60.0),
    (18.1, 43.8, 46.7, 51.2),
    (0.8, 35.2, 40.2, 49.6),
    (20.7, 14.1, 22.7, 22.2),
]


def _windows(sizes: Sizes, cache: Cache, sessions: tuple[str, ...]) -> Examples:
    seeds = range(sizes.takes * len(ACTIONS))
    parts = [
        cache.examples(ActionRecordings(*SESSIONS[name], sizes.windows), seeds, len(ACTIONS))
        for name in sessions
    ]
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def _accuracies(sizes: Sizes, cache: Cache, job: tuple[int, tuple[str, str]]) -> list[float]:
    """Return a cell in percent. Within one session, the accuracy on a new take follows."""
    row, (name, feature) = job
    trained, scored = _CONDITIONS[row]
    sets = [_windows(sizes, cache, sessions) for sessions in dict.fromkeys((trained, scored))]
    if trained == scored:
        order = np.arange(len(sets[0]["targets"]))
        earlier, last_take = np.split(order, [-len(ACTIONS) * sizes.windows])
        test, train = np.split(np.random.default_rng(0).permutation(earlier), [len(earlier) // 5])
        sets = [{k: v[rows] for k, v in sets[0].items()} for rows in (train, test, last_take)]
    key = digest(job, sizes.takes, sizes.windows)
    pairs, *tests = (Pairs(enveloped(each) if feature == "F_env" else each, key) for each in sets)
    method = METHODS["action"][name]
    network = method.trained(pairs, cache.folder, sizes.epochs, sizes.wide, progress=False)
    return [100 * np.mean(np.equal(*labels(network, t))) for t in map(method.view, tests)]


def action_tables(sizes: Sizes, cache: Cache) -> list[Table]:
    """Simulate, train and score."""
    for session in SESSIONS:
        _windows(sizes, cache, (session,))
    jobs = list(product(range(len(_CONDITIONS)), _COLUMNS))
    work = partial(_accuracies, sizes, cache)
    found = list(in_parallel(work, jobs, cache.jobs, "training", "model"))
    ours = np.reshape([cell[0] for cell in found], (-1, len(_COLUMNS)))
    new_takes = np.reshape([cell[1] for cell in found if len(cell) > 1], (-1, len(_COLUMNS)))
    names = [
        [str(number), *(", ".join(sessions) for sessions in condition)]
        for number, condition in enumerate(_CONDITIONS, 1)
    ]
    figures = np.stack([ours, _PUBLISHED], axis=-1)
    rows = [
        [*name, *(f"{simulated:.1f} ({published:.1f})" for simulated, published in row)]
        for name, row in zip([*names, ["mean", "", ""]], [*figures, figures.mean(0)], strict=True)
    ]
    columns = [f"{name.upper()} {feature}" for name, feature in _COLUMNS]
    return [
        Table(
            "Action, Table 1: accuracy in percent, simulated (published, real)",
            ["no.", "trained on", "scored on", *columns],
            rows,
        ),
        Table(
            "Action, rows 1 and 2 on a take that was not trained on: simulated accuracy in percent",
            ["no.", *columns],
            [[str(n), *(f"{cell:.1f}" for cell in row)] for n, row in enumerate(new_takes, 1)],
        ),
    ]
