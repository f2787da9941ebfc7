import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ultrasonic_core.errors import InputError
from ultrasonic_lab.cli import main
from ultrasonic_sim.bvh import read_clip
from ultrasonic_sim.library import MotionLibrary
from ultrasonic_sim.skeleton import FPS, JOINTS

# Trunk, arm and leg, and how the two sides are spelled.
CMU = ("Hips Spine Neck Head", "Shoulder Arm ForeArm Hand", "UpLeg Leg Foot", "Left{}", "Right{}")
BLENDER = ("hips spine neck head", "shoulder upper_arm forearm hand", "thigh shin foot")
NAMINGS = {
    "mixamo": (
        " ".join(f"mixamorig:{name}" for name in CMU[0].split()),
        *CMU[1:3],
        *(f"mixamorig:{side}" for side in CMU[3:]),
    ),
    "biovision": (CMU[0], "Collar Shoulder Elbow Wrist", "Hip Knee Ankle", *CMU[3:]),
    "unreal": (
        "pelvis spine_01 neck_01 head",
        "clavicle upperarm lowerarm hand",
        "thigh calf foot",
        "{}_l",
        "{}_r",
    ),
    "blender": (*BLENDER, "{}.L", "{}.R"),
    "poser": (
        "hip abdomen neck head",
        "Collar Shldr ForeArm Hand",
        "Thigh Shin Foot",
        "l{}",
        "r{}",
    ),
    "biped": (CMU[0], "Clavicle UpperArm Forearm Hand", "Thigh Calf Foot", "Bip L {}", "Bip R {}"),
}
SPEED = 1.2


def bvh(naming=CMU, seconds=1.0, rate=30, unit=100, root=(0, 30, 0), height=0.91, **form):
    """A 1.7 m body, built y up and facing +z, that glides forward and lowers its left arm.

    `root` turns the body and its path, in degrees about z, y and x. `world` turns the room.
    """
    t = np.arange(round(seconds * rate) + 1) / rate
    world = Rotation.from_euler("ZYX", form.get("world", (0, 0, 0)), degrees=True)
    turn = world * Rotation.from_euler("ZYX", root, degrees=True)
    trunk, arm, leg = (names.split() for names in naming[:3])
    columns = [
        unit
        * (world.apply([2, height, 3]) + turn.apply(np.outer(t, (0, 0, SPEED * (height > 0.5))))),
        np.tile(turn.as_euler("ZYX", degrees=True), (len(t), 1)),
    ]
    positions, rotations = "Xposition Yposition Zposition", "Zrotation Yrotation Xrotation"

    def chain(names, offsets, x=1):
        offset = np.multiply(offsets[0], (x * unit, unit, unit))
        opening = "{{\nOFFSET {} {} {}\n".format(*offset)
        if not names:
            return f"End Site\n{opening}}}\n"
        channels = f"3 {rotations}"
        if form.get("positions"):
            channels = f"6 {positions} {rotations}"
            columns.append(np.tile(offset, (len(t), 1)))
        columns.append(np.outer(-60 * t * (names[0] == naming[3].format(arm[1])), (1, 0, 0)))
        text = f"JOINT {names[0]}\n{opening}CHANNELS {channels}\n" + chain(
            names[1:], offsets[1:], x
        )
        if names[0] == trunk[1]:
            text += pair(
                arm, [(0.03, 0.3, 0), (0.15, 0, 0), (0.3, 0, 0), (0.25, 0, 0), (tip, 0, 0)]
            )
        return text + "}\n"

    def pair(names, offsets):
        sides = zip(naming[3:], (-1, 1) if form.get("left_handed") else (1, -1), strict=True)
        return "".join(chain([side.format(n) for n in names], offsets, x) for side, x in sides)

    tip = form.get("tip", 0.15)
    body = chain(trunk[1:], [(0, 0.15, 0), (0, 0.345, 0), (0, 0.1, 0), (0, tip, 0)])
    body += pair(leg, [(0.09, -0.051, 0), (0, -0.408, 0), (0, -0.408, 0), (0, -0.03, 0.17)])
    frames = np.hstack(columns)
    if form.get("t_pose"):
        frames = np.vstack([np.zeros(frames.shape[1]), frames])
    return (
        f"HIERARCHY\nROOT {trunk[0]}\n{{\nOFFSET 0 0 0\nCHANNELS 6 {positions} {rotations}\n"
        f"{body}}}\nMOTION\nFrames: {len(frames)}\nFrame Time: {1 / rate:.7f}\n"
        + "".join(" ".join(f"{value:.5f}" for value in frame) + "\n" for frame in frames)
    )


@pytest.fixture
def convert(tmp_path):
    def convert(text, label="walking", up=None):
        path = tmp_path / "take.bvh"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_clip(path, label, up)[0]

    return convert


def test_a_clip_is_in_metres_at_60_fps_on_the_floor_and_heads_along_x(convert):
    joints = convert(bvh())
    assert joints.shape == (FPS + 1, 22, 3)
    assert joints[..., 2].min() == pytest.approx(0.02)
    path = np.outer(np.arange(FPS + 1) / FPS, (SPEED, 0))
    assert joints[:, JOINTS["pelvis"], :2] == pytest.approx(path, abs=0.002)
    assert joints[0, JOINTS["head_top"]] == pytest.approx((0, 0, 1.682), abs=0.002)
    assert joints[0, JOINTS["l_toe"]] == pytest.approx((0.17, 0.09, 0.02), abs=0.002)


def test_left_stays_left(convert):
    last = convert(bvh())[-1]
    left, right = (last[JOINTS[f"{s}_wrist"]] - last[JOINTS[f"{s}_shoulder"]] for s in "lr")
    assert left == pytest.approx(0.55 * np.array([0, 0.5, -(0.75**0.5)]), abs=0.002)
    assert right == pytest.approx((0, -0.55, 0), abs=0.002)


def test_a_left_handed_file_still_has_its_left_at_plus_y_and_its_toes_ahead(convert):
    first = convert(bvh(left_handed=True))[0]
    assert first[JOINTS["l_toe"]] == pytest.approx((0.17, 0.09, 0.02), abs=0.002)


FORMS = {name: {"naming": naming} for name, naming in NAMINGS.items()} | {
    "metres": {"unit": 1},
    "inches": {"unit": 39.37},
    "z up": {"world": (0, 0, 90)},
    "z down": {"world": (0, 0, -90)},
    "120 fps": {"rate": 120},
    "12 fps": {"rate": 12},
    "T-pose": {"t_pose": True},
    "positions on every joint": {"positions": True},
    "ends of no length": {"tip": 0},
    "another floor": {"height": 0.6},
    "another heading": {"root": (0, -50, 0)},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_motion_gives_the_same_clip(convert, form):
    assert np.abs(convert(bvh(**form)) - convert(bvh())).max() < 0.002


def test_a_file_saved_on_windows_gives_the_same_clip(convert):
    assert (convert("\ufeff" + bvh().replace("\n", " \r\n")) == convert(bvh())).all()


@pytest.mark.parametrize("world", [(0, 0, 0), (0, 0, 90)])
def test_a_lying_body_stays_level_with_its_head_along_x(convert, world):
    first = convert(bvh(root=(0, 20, -90), height=0.1, world=world), "lying-down")[0]
    assert first[JOINTS["head_top"]] == pytest.approx((0.765, 0, 0.02), abs=0.002)
    assert first[JOINTS["l_toe"], 2] == pytest.approx(0.19, abs=0.002)


def test_an_unclear_up_axis_is_asked_for(convert):
    leaning = bvh(world=(0, 0, 45), root=(0, 0, 0), height=0.4)
    with pytest.raises(InputError, match="give --up"):
        convert(leaning, "other")
    assert convert(leaning, "other", "y")[0, JOINTS["head_top"], 0] > 0.5


BAD = {
    "empty": ("", "no ROOT"),
    "UTF-16": (bvh().encode("utf-16"), "not UTF-8"),
    "cut in the hierarchy": (bvh()[:900], "cut short"),
    "cut in a frame": (bvh()[:-100], "cut short"),
    "cut between frames": (bvh().rsplit("\n", 4)[0], "declares 31 frames"),
    "no hands": (bvh().replace("Hand", "Paw"), "left hand or wrist"),
    "no head": (bvh().replace("Head", "Bone7"), "named as a head"),
    "no size": (bvh(unit=0), "proportions"),
    "NaN": (bvh().replace("200.00000", "nan"), "not finite"),
    "short": (bvh(seconds=0.3), r"lasts 0\.30 s"),
    "one frame": (bvh(seconds=0), r"lasts 0\.00 s"),
    "long": (bvh(seconds=61, rate=10), r"lasts 61\.00 s"),
    "rate for time": (re.sub("Time: .*", "Time: 30", bvh()), "`Frame Time` is 30"),
}


@pytest.mark.parametrize(("text", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_named_with_the_cause_in_one_line(convert, text, cause):
    with pytest.raises(InputError, match=rf"^.*take\.bvh: .*{cause}.*\Z") as caught:
        convert(text)
    assert "copy.bvh" not in str(caught.value)


def run(tmp_path, files, *options):
    (tmp_path / "in").mkdir()
    for name in files:
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(bvh()[: -100 if "cut" in name else None])
    return main(["motions", str(tmp_path / "in"), "--out", str(tmp_path / "out"), *options])


def test_the_command_writes_a_library_that_plays(tmp_path):
    files = ["walking/Anna_1.BVH", "Hand waving/day 2/anna_2.bvh", "running/bo.bvh"]
    assert run(tmp_path, [*files, "walking/._cut.bvh", "notes.txt"], "--test", "ANNA") == 0
    library = MotionLibrary(tmp_path / "out")
    assert {name: (clip.split_group, clip.split) for name, clip in library.clips.items()} == {
        "walking__anna_1": ("anna", "test"),
        "hand-waving__anna_2": ("anna", "test"),
        "running__bo": ("bo", "train"),
    }
    assert library.play("running__bo", 200, 1.8).shape == (200, 22, 3)


def test_a_file_name_becomes_neither_a_formula_nor_a_path(tmp_path):
    assert run(tmp_path, ["walking/=SUM(1,2)_..\\..\\x.bvh"]) == 0
    rows = (tmp_path / "out" / "index.csv").read_text().splitlines()
    assert rows[1] == "walking__sum-1-2-_-x,walking,sum-1-2,train"


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        (["walking/a_1.bvh", "walking/b_cut.bvh"], [], "b_cut.bvh: cut short"),
        (["dancing/a_1.bvh"], [], "a_1.bvh: dancing is no label"),
        (["a_1.bvh"], [], "a_1.bvh: is in no label's folder"),
        (["walking/_1.bvh"], [], "must start with the subject"),
        (["walking/a_1 x.bvh", "walking/a_1-x.bvh"], [], "same clip name"),
        (["walking/a_1.bvh"], ["--test", "b"], "--test b: the subjects are a"),
        ([], [], "holds no"),
    ],
)
def test_a_refused_folder_leaves_no_output(tmp_path, capsys, files, options, cause):
    assert run(tmp_path, files, *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()
