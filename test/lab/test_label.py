"""From a user's recordings to labelled bags."""

import json
import sys
from dataclasses import replace
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
from bags import read_bag
from labelled import AT, assert_true_to, run, truths
from PIL import Image
from rigs import ARRAY, room_scene

from human_perception.cloud import CloudMemory
from ultrasonic_beamformer.beamformer import Beamformer
from ultrasonic_core.bag_writer import BagWriter
from ultrasonic_core.documents import write_document
from ultrasonic_core.errors import InputError
from ultrasonic_core.messages import standard, topics
from ultrasonic_core.messages.topics import Topic
from ultrasonic_core.messages.transforms import OPTICAL, Link, transforms
from ultrasonic_core.people import UNKNOWN
from ultrasonic_core.pose import Pose
from ultrasonic_lab.commands.emulate import command as emulate
from ultrasonic_lab.labelling import placing
from ultrasonic_lab.labelling.camera import GRID_LENS
from ultrasonic_lab.labelling.notes import Note, read_notes
from ultrasonic_sim.camera import Camera
from ultrasonic_sim.simulator import Simulator


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """A bag with a narrower, finer camera that sits 0.25 m left of the sensor."""
    scene, path = room_scene(2, AT, "hand-waving"), tmp_path_factory.mktemp("filmed") / "bag"
    simulator, beside = Simulator(scene, ARRAY), Simulator(scene.changed(mount={"y": 0.25}), ARRAY)

    def head(make, stamp):
        return standard.header(make, stamp, "eye")

    def info(make, stamp):
        k = np.array([180.0, 0, 119.5, 0, 180, 119.5, 0, 0, 1])
        return make("sensor_msgs/CameraInfo", header=head(make, stamp), width=240, height=240, k=k)

    def picture(name, paint):
        def build(make, stamp):
            mask = beside.truth(round(stamp / 5e7)).mask[:, 30:150].repeat(2, 0).repeat(2, 1)
            return standard.image(make, head(make, stamp), paint(mask))

        return Topic(f"/eye/{name}", "sensor_msgs/Image", build)

    link = Link("base_link", "eye", Pose((0, 0.25, 1), OPTICAL))
    camera = [
        picture("masks", lambda mask: 9 * mask),
        picture("image", lambda mask: np.dstack([200 * mask] * 3)),
        Topic("/eye/camera_info", "sensor_msgs/CameraInfo", info),
        replace(topics.STATIC_TF, build=lambda make, _: transforms(make, 0, [link])),
    ]
    with BagWriter(path) as bag:
        for ping in simulator.pings():
            bag.write([topics.ECHO], ping, ping.stamp)
            bag.write(camera * (ping.sequence % 2), ping.stamp + 4_000_000, ping.stamp)
    return simulator, path


def test_a_cameras_masks_are_warped_and_placed_and_no_pixel_is_kept(filmed, tmp_path):
    simulator, bag = filmed
    (notes := tmp_path / "notes.csv").write_text("start,end,action\n1,5,Hand waving\n")
    assert (
        run("label", bag, "--masks", "/eye/masks", "--actions", notes, "--out", tmp_path / "a") == 0
    )
    assert read_bag(tmp_path / "a").keys() == {
        "echo",
        "truth/mask",
        "truth/people",
        "truth/actions",
    }
    *earlier, last = truths(tmp_path / "a")
    assert_true_to(simulator, last)
    assert (last.people[0].id, last.actions[0].label) == (9, "hand-waving")
    assert earlier[2].actions[0].label == "" and (last.mask[:, :12] == UNKNOWN).all()
    assert run("evaluate", tmp_path / "a", "--out", tmp_path / "scores") == 0
    scores = json.loads((tmp_path / "scores/scores.json").read_text())["suites"]["bags"]["scores"]
    assert scores["IoU"]["value"] > 0.45 and scores["MOTA"]["value"] > 0.9


@pytest.mark.parametrize("facing", [0, 180])
def test_somebody_who_lies_along_the_range_is_placed_at_their_middle(facing):
    acts = [{"label": "lying-down", "seconds": 4, "facing": facing}]
    scene = room_scene(3, (2.4, 0.2), acts=acts, air={"turbulence": 0.01})
    simulator, beamformer, memory = Simulator(scene, ARRAY), Beamformer(), CloudMemory()
    placer, errors = (
        placing.Placer(placing.Camera(GRID_LENS, Pose((0, 0, 0), OPTICAL)), simulator.rig),
        [],
    )
    for ping in simulator.pings():
        memory.add(beamformer(ping), ping.rig.mount)
        if ping.sequence > 20 and ping.sequence % 4 == 0:
            truth = simulator.truth(ping.sequence)
            _, people = placer(ping.stamp * 1e-9, truth.mask, memory.cloud())
            errors += [np.linalg.norm(p.position - truth.people[0].position) for p in people]
    assert len(errors) > 5 and max(errors) < 0.35


def test_mask_r_cnn_loads_weights_and_its_people_keep_their_numbers(filmed, tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    from safetensors.torch import save_file

    class Bright(torch.nn.Conv2d):
        """Answers as torchvision's detectors do: a person where it is bright, and a chair."""

        def forward(self, pictures):
            masks = torch.stack([super().forward(pictures[0]), torch.ones_like(pictures[0][:1])])
            return [{"masks": masks, "labels": torch.tensor([1, 62]), "scores": torch.ones(2)}]

    save_file({"weight": torch.ones(1, 3, 1, 1), "bias": torch.zeros(1)}, weights := tmp_path / "w")
    detection = SimpleNamespace(maskrcnn_resnet50_fpn_v2=lambda weights: Bright(3, 1, 1))
    monkeypatch.setitem(sys.modules, "torchvision.models.detection", detection)
    simulator, bag = filmed
    assert (
        run("label", bag, "--images", "/eye/image", "--weights", weights, "--out", tmp_path / "a")
        == 0
    )
    found = truths(tmp_path / "a")
    assert_true_to(simulator, found[-1])
    assert {person.id for truth in found for person in truth.people} == {1}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "give --images or --masks"),
        ("--masks /eye/mask", "there are /eye/image, /eye/masks"),
        ("--masks /eye/masks --height 1", "a bag brings its own"),
    ],
)
def test_what_cannot_be_labelled_is_one_line(filmed, tmp_path, capsys, words, cause):
    assert run("label", filmed[1], *words.split(), "--out", tmp_path / "a") == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    "text",
    [
        "start,end,action\n1.5,62,picking-up\n",
        "Monday, hall\n\nstart,end,action,person\n1.5,62.0,picking-up,0.0\n",
        "\ufeffsep=;\r\nAction;Start;End;\r\nPicking up;1,5;1:02;\r\n;;;\r\n",
        'start\tend\taction\tremark\n00:00:01.500\t"0:01:02"\tPICKING_UP \t"a, b"',
    ],
)
def test_notes_are_read_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_notes(tmp_path / "a.csv") == [Note(1.5, 62, "picking-up")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,5,3,walking", "line 2 has more cells"),
        ("2,1,walking", "must come after"),
        ("1,2,dancing", "'dancing' is not"),
        ("1 s,2,walking", "a time must be"),
        ("1,3,walking\n2,4,sitting", "lines 2 and 3"),
    ],
)
def test_wrong_notes_name_their_line(tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"start,end,action\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_notes(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1000,2000,walking,9", "line 2: it ends at 2000 s"),
        ("1,2,walking,4", "no person 4, only 9"),
    ],
)
def test_notes_that_do_not_fit_the_recording_are_refused(filmed, tmp_path, capsys, row, cause):
    (notes := tmp_path / "notes.csv").write_text(f"start,end,action,person\n{row}\n")
    out = tmp_path / "a"
    assert run("label", filmed[1], "--masks", "/eye/masks", "--actions", notes, "--out", out) == 1
    assert cause in capsys.readouterr().err and not out.exists()


def test_an_emulator_that_is_stopped_before_it_plays_leaves_no_film(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ultrasonic_sim.terminal.Terminal.plug", interrupt)
    assert run("emulate", "--link", tmp_path / "port", "--camera", tmp_path / "film") == 130
    assert not (tmp_path / "film").exists()


def test_an_emulated_sensor_is_recorded_and_labelled_from_its_camera(tmp_path):
    write_document(scene := room_scene(2.5, AT, "sitting"), tmp_path / "scene.yaml")
    link, seen = tmp_path / "port", tmp_path / "camera"
    words = [
        tmp_path / "scene.yaml",
        "--link",
        link,
        "--seconds",
        2.5,
        "--baseband",
        "--camera",
        seen,
    ]
    device = Thread(
        target=emulate.main, args=[list(map(str, words))], kwargs={"standalone_mode": False}
    )
    device.start()
    while device.is_alive() and not link.exists():
        device.join(0.05)
    assert run("record", f"serial:{link}", "--seconds", 2.4, "--out", tmp_path / "raw") == 0
    device.join()
    given = [
        "--camera-bag",
        seen / "bag",
        "--masks",
        "/camera/masks",
        "--actions",
        seen / "actions.csv",
    ]
    assert run("label", tmp_path / "raw", *given, "--out", tmp_path / "a") == 0
    last = truths(tmp_path / "a")[-1]
    assert_true_to(Simulator(scene, ARRAY), last)
    assert last.actions[0].label == "sitting"


def test_torchvisions_own_network_takes_its_weights_from_a_file(tmp_path):
    detection = pytest.importorskip("torchvision.models.detection")
    from safetensors.torch import save_model

    from ultrasonic_lab.training.mask_r_cnn import MaskRCnn

    network = detection.maskrcnn_resnet50_fpn_v2()
    network.roi_heads.box_predictor.cls_score.bias.data[1] = 30
    network.roi_heads.mask_predictor.mask_fcn_logits.bias.data[1] = 30
    save_model(network, weights := tmp_path / "weights")
    numbers = MaskRCnn(weights)(Image.new("RGB", (96, 64), "grey"))
    assert numbers.shape == (64, 96) and numbers.any()


def test_a_trained_detector_follows_a_person_through_photographs(monkeypatch):
    """DETR knows COCO's classes as Mask R-CNN does, and its boxes stand in for masks."""
    transformers = pytest.importorskip("transformers")
    torch = pytest.importorskip("torch")
    from matplotlib.cbook import get_sample_data

    from ultrasonic_lab.training.mask_r_cnn import MaskRCnn

    detr = transformers.pipeline("object-detection", "facebook/detr-resnet-50")

    class Boxes(torch.nn.Module):
        def forward(self, pictures):
            found = detr(Image.fromarray((255 * pictures[0]).byte().permute(1, 2, 0).numpy()))
            masks = torch.zeros(len(found), 1, *pictures[0].shape[1:])
            for mask, box in zip(masks, (each["box"] for each in found), strict=True):
                mask[0, max(box["ymin"], 0) : box["ymax"], max(box["xmin"], 0) : box["xmax"]] = 1
            labels = torch.tensor([detr.model.config.label2id[each["label"]] for each in found])
            scores = torch.tensor([each["score"] for each in found])
            return [{"masks": masks, "labels": labels, "scores": scores}]

    monkeypatch.setattr(
        "torchvision.models.detection.maskrcnn_resnet50_fpn_v2", lambda weights: Boxes()
    )
    segmenter, portrait = MaskRCnn(), Image.open(get_sample_data("grace_hopper.jpg"))
    for left in (50, 150):
        (picture := Image.new("RGB", (1200, 600), "grey")).paste(portrait, (left, 0))
        numbers = segmenter(picture)
        assert numbers[400, left + 250] == numbers.max() == 1 and not numbers[:, 800:].any()


def test_the_emulators_notes_say_nobody_if_it_never_sees_anybody(tmp_path):
    behind = Simulator(room_scene(0.4, (-0.8, 0)), ARRAY)
    with Camera(behind, tmp_path).filming() as film:
        for sequence in range(behind.count):
            film(sequence, behind.stamp(sequence))
    assert read_notes(tmp_path / "actions.csv") == [Note(0, 0.4, "nobody")]
