import json
from dataclasses import replace

import numpy as np
import pytest
from rigs import ARRAY, CHIRP

from ultrasonic_core.people import LABELS, Action, Person, Truth
from ultrasonic_core.ping import Rig
from ultrasonic_core.pose import ORIGIN
from ultrasonic_lab.benchmark import BENCHMARKS
from ultrasonic_lab.cli import main
from ultrasonic_lab.scoring.predictions import Prediction
from ultrasonic_lab.scoring.scores import Results
from ultrasonic_lab.scoring.tally import Tally
from ultrasonic_sim.simulator import Simulator


def person(id, x, y=0.0, shown=1.0):
    return Person(id, id, np.array([x, y, 1.0]), np.zeros(3), np.zeros((3, 3)), 1.7, shown)


def columns(**spans):
    mask = np.zeros((120, 180), np.uint8)
    for name, (start, stop) in spans.items():
        mask[:, start:stop] = int(name[1:])
    return mask


def truth(people=(), labels=(), mask=None, profile=ARRAY):
    scores = [np.eye(len(LABELS))[LABELS.index(label)] for label in labels]
    actions = tuple(Action(p.id, s) for p, s in zip(people, scores, strict=True))
    return Truth(Rig(profile), 0, 0, actions, people, columns() if mask is None else mask, ORIGIN)


def outcome(frames, name="scene", subjects=None):
    tally = Tally(name, subjects or {})
    for frame in frames:
        tally.add(2.0, *frame)
    return tally.outcome()


def scores(*frames):
    return {name: score.value for name, score in Results([outcome(frames)]).scores.items()}


TWO = truth((person(1, 1), person(2, 2)), ("sitting", "walking"), columns(p1=(0, 20), p2=(20, 40)))


def test_one_merged_mask_has_full_iou_and_a_quarter_of_the_instance_iou():
    found = scores((TWO, Prediction(mask=columns(p7=(0, 40)))))
    assert (found["IoU"], found["instance IoU"]) == (1, 0.25)
    assert "MOTA" not in found


def test_empty_frames_give_false_alarms_and_no_iou():
    half = Prediction((), mask=columns(p1=(0, 20)))
    found = scores((TWO, half), (truth(), Prediction(())), (truth(), Prediction((person(1, 2),))))
    assert (found["IoU"], found["empty frames with a false person"]) == (0.5, 0.5)


def test_a_missed_person_and_other_are_wrong_and_classes_weigh_alike():
    sitter = truth((person(1, 1),), ("sitting",), columns(p1=(0, 9)))
    right = Prediction((person(5, 1),), {5: LABELS.index("sitting")})
    other = Prediction((person(5, 1),), {5: LABELS.index("other")})
    found = scores((TWO, right), (sitter, right), (sitter, right), (sitter, other))
    assert found["action accuracy"] == (0.75 + 0) / 2


def test_mota_counts_misses_false_people_and_switches():
    kept = Prediction((person(1, 1, 0.1), person(2, 2, 0.3)))
    changed = Prediction((person(3, 1, 0.1), person(2, 2, 0.6)))
    found = scores(*[(TWO, kept)] * 4, (TWO, changed))
    assert found["MOTA"] == pytest.approx(1 - 3 / 10)
    assert found["IDF1"] == pytest.approx(0.8)
    assert found["median position error (m)"] == pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize("found", [(), (person(9, 2),)])
def test_somebody_mostly_hidden_need_not_be_found_but_may_be(found):
    hidden = replace(TWO, people=(person(1, 1), person(2, 2, shown=0.2)))
    assert scores((hidden, Prediction((person(1, 1), *found))))["MOTA"] == 1


def test_one_microphone_is_judged_by_range():
    aside = truth((person(1, 1.2, 0.9),), ("standing",), columns(p1=(0, 9)), CHIRP)
    assert scores((aside, Prediction((person(1, 1.5),))))["MOTA"] == 1


def test_silence_is_not_an_empty_room():
    assert scores((truth(), Prediction())) == {"frames without an answer": 1}


def test_steadiness_and_calibration():
    sitter, tally = truth((person(1, 1),), ("sitting",), columns(p1=(0, 9))), Tally("", {})
    for step, label in enumerate(["sitting"] * 3 + ["other"] * 2):
        labelled = Prediction((person(5, 1),), {5: LABELS.index(label)}, None, {5: 0.9})
        tally.add(2 + step / 2, sitter, labelled)
    found = Results([tally.outcome()]).scores
    assert found["label changes a second"] == (0.5, None, None)
    assert found["calibration error"].value == pytest.approx(0.9 - 0.6)


def test_the_interval_is_wide_when_few_subjects_play_many_scenes():
    one = truth((person(1, 1),), ("sitting",), columns(p1=(0, 9)))

    def width(subject):
        frames = [[(one, Prediction(mask=one.mask * (i % 2)))] for i in range(40)]
        scenes = (outcome(each, str(i), {1: subject(i)}) for i, each in enumerate(frames))
        score = Results(scenes).scores["IoU"]
        assert score.value == 0.5
        return score.high - score.low

    assert width(lambda i: str(i % 2)) == 1
    assert width(str) == pytest.approx(2 * 1.96 * 0.5 / np.sqrt(40), abs=0.04)


def evaluate(tmp_path, *words):
    return main(["evaluate", *map(str, words), "--jobs", "1", "--out", str(tmp_path / "out")])


def report(tmp_path):
    suites = json.loads((tmp_path / "out" / "scores.json").read_text())["suites"]
    return {
        name: {k: v["value"] for k, v in each["scores"].items()} for name, each in suites.items()
    }


def test_the_truth_itself_scores_perfectly(tmp_path):
    suite = BENCHMARKS["v1"]["driving"]
    (folder := tmp_path / "<b>mine" / "driving").mkdir(parents=True)
    for seed in suite.seeds()[:3]:
        truths = [*map(Simulator(suite.scene(seed), suite.profile).truth, range(80))]
        people = [
            [t.sequence, p.id, *p.position, a.scores.argmax()]
            for t in truths
            for p, a in t.in_view()
        ]
        np.savez(folder / f"{seed}.npz", masks=[t.mask for t in truths], people=people)
    assert (
        evaluate(tmp_path, "--benchmark", "v1", "--scenes", 3, "--predictions", folder.parent) == 0
    )
    found = report(tmp_path)["driving"]
    assert {found[name] for name in ("IoU", "instance IoU", "action accuracy", "MOTA", "IDF1")} == {
        1
    }
    page = (tmp_path / "out" / "report.html").read_text()
    assert page.count("data:image/png") == 3 and "simulated" in page and "<b>" not in page


def test_a_simulated_bag_scores_as_its_scene_does(tmp_path):
    chosen = ["--benchmark", "v1", "--suite", "driving", "--scenes", "1"]
    assert main(["simulate", *chosen, "--out", str(tmp_path / "bags")]) == 0
    assert evaluate(tmp_path / "a", *tmp_path.glob("bags/*/*/bag")) == 0
    assert evaluate(tmp_path / "b", *chosen) == 0
    assert report(tmp_path / "a")["bags"] == pytest.approx(
        report(tmp_path / "b")["driving"], abs=2e-3
    )


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (None, "no such file"),
        ({"mask": np.zeros(1)}, "nothing else"),
        ({"masks": np.zeros((80, 120, 180))}, "whole numbers"),
        ({"masks": np.zeros((79, 120, 180), bool)}, "(80, 120, 180)"),
        ({"people": [[0, 1, np.nan, 0, 0, 0]]}, "finite"),
        ({"people": [[80, 1, 0, 0, 0, 0]]}, "0 to 79"),
        ({"people": [[0, 1, 0, 0, 0, 9]]}, "index"),
        ({"people": [[0, 1, 0, 0, 0, 0]] * 2}, "once per ping"),
        ({"people": np.array([{}])}, "not a readable"),
    ],
)
def test_bad_predictions_are_named(tmp_path, capsys, arrays, cause):
    (tmp_path / "fixed").mkdir()
    if arrays:
        np.savez(tmp_path / "fixed" / "2100000.npz", **arrays)
    assert evaluate(tmp_path, "--benchmark", "v1", "--scenes", 1, "--predictions", tmp_path) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and "2100000.npz" in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "one of the three"),
        ("--benchmark v0", "v1"),
        ("--benchmark v1 --suite outdoors", "turtlebot"),
        ("--benchmark v1 --suite fixed --action-model vgg", "trained for chirp30k"),
        ("--benchmark v1 --segmentation-model absent", "cl-vae"),
        ("bag --scenes 3", "needs --benchmark"),
    ],
)
def test_a_wrong_request_is_one_line(tmp_path, capsys, words, cause):
    assert evaluate(tmp_path, *words.split()) == 1
    assert cause in capsys.readouterr().err
