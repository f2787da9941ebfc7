"""What users stored with format 1 must open whole in every release. Never make these anew."""

import json
import shutil
import zlib

import numpy as np
import pytest
from labelled import run
from rigs import CHIRP, ROOT, room_scene

from human_perception.action.recogniser import Recogniser
from human_perception.model import Model
from ultrasonic_core.bag import Bag
from ultrasonic_core.documents import read_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.profile import load_profile
from ultrasonic_core.truth_bag import read_truth
from ultrasonic_lab.stages import Pipeline
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

STORED = ROOT / "test" / "samples" / "format-1"
SCENE = STORED / "scenes" / "0"


def test_a_bags_messages():
    truth_of = read_truth(bag := Bag(SCENE / "bag"), bag.odometry())
    _, ping = bag.pings()
    assert (ping.stamp, ping.sequence, zlib.crc32(ping.samples)) == (50_000_000, 1, 936690294)
    assert ping.rig.profile == load_profile(SCENE / "sensor.yaml")
    truth = truth_of(ping)
    assert (truth.labels, np.count_nonzero(truth.mask)) == ({1: "sitting"}, 1844)
    np.testing.assert_allclose(
        [ping.scale * 1e6, ping.rig.sound_speed, *ping.rig.mount.position, truth.base.position[0]],
        [5.7101, 343.2146, 0, 0, 0.8, 0.015],
        atol=1e-4,
    )
    np.testing.assert_allclose(truth.people[0].position, (1.657, -0.5, 0.811), atol=1e-3)


def test_a_folder_of_scenes_goes_on(tmp_path, capsys):
    assert read_document(Scene, SCENE / "scene.yaml").reflectors[0].at == (1, 0.2, 0.8)
    shutil.copytree(STORED / "scenes", out := tmp_path / "scenes")
    words = SCENE / "scene.yaml", "--sensor", SCENE / "sensor.yaml", "--seeds", "0-1"
    assert run("simulate", *words, "--out", out) == 0
    assert "1 already there" in capsys.readouterr().out


def test_a_motion_library():
    library = MotionLibrary(STORED / "motions")
    assert [clip.clip for clip in library.choices("train", "kicking")] == ["kick"]
    np.testing.assert_allclose(library.play("kick", 30, 1.7)[29, -1], (-0.118, 0.095, 0.058), 0.01)


def test_a_calibrated_profile():
    profile = load_profile(STORED / "calibrated.yaml")
    assert profile.nominal == CHIRP
    assert [*dict(profile.calibration).values()] == [
        (1.5,),
        (-10,),
        ((1, 0), (0.8, 0.1), (1.2, 0)),
        0.012,
    ]


def test_a_model_folder():
    scores = Model(STORED / "model")(np.ones((1, 5, 32, 64), np.float32))
    np.testing.assert_allclose(scores[0, :3], (0.1168, 0.1195, 0.0554), atol=1e-4)
    pipeline = Pipeline(recogniser=Recogniser(STORED / "model"))
    pings = Simulator(room_scene(1.2, (1.4, 0), "hand-waving"), CHIRP).pings()
    assert len([*map(pipeline, pings)][-1][2].labels) == 1


def test_a_later_format_is_named(tmp_path):
    (path := tmp_path / "a.yaml").write_text(json.dumps(CHIRP.model_dump() | {"format": 2}))
    with pytest.raises(InputError, match="format: 2 is not known to this release"):
        load_profile(path)
