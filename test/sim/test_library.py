import numpy as np
import pytest

from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_sim.library import Clip, MotionLibrary, write_library
from ultrasonic_sim.skeleton import FPS, JOINTS, MIRRORED, pose_joints, stature_of

HEADER = "clip,label,split_group,split\n"


def stride(frames=70):
    """Move along x at 1 m/s, swinging the left arm through a cycle that does not close."""
    t = np.arange(frames) / FPS
    joints = pose_joints({"l_shoulder.bend": 30 * np.sin(4 * t)}, 1.7, frames)
    return joints + np.outer(t, (1, 0, 0))[:, None] + (0, 0, 0.92)


def library_of(folder, label="walking", joints=None):
    write_library(
        folder, [(Clip("a", label, "anna", "train"), stride() if joints is None else joints)]
    )
    return MotionLibrary(folder)


def test_splits_share_no_subject_and_validation_comes_from_train(tmp_path):
    clips = [
        Clip(f"{label}{person}", label, f"p{person}", "test" if person < 2 else "train")
        for person in range(10)
        for label in ("walking", "running", "sitting")[: 1 + person % 3]
    ]
    write_library(tmp_path, [(clip, stride(30)) for clip in clips])
    library = MotionLibrary(tmp_path)
    chosen = [
        [clip for action in LABELS for clip in library.choices(split, action)]
        for split in ("train", "validation", "test")
    ]
    train, validation, test = ({clip.split_group for clip in split} for split in chosen)
    assert train and validation and not train & validation
    assert test == {"p0", "p1"} and not test & (train | validation)
    assert sum(map(len, chosen)) == len(clips)
    assert {clip.label for clip in library.choices("train", "other")} == {"running"}


def test_a_clip_and_its_path_are_scaled_to_the_stature(tmp_path):
    played = library_of(tmp_path).play("a", 70, 1.36)
    assert stature_of(played) == pytest.approx(1.36)
    assert played == pytest.approx(stride() * 1.36 / stature_of(stride()), abs=1e-3)


def test_mirroring_swaps_the_limbs_and_keeps_left_on_the_left(tmp_path):
    library = library_of(tmp_path)
    plain, mirrored = library.play("a", 150, 1.7), library.play("a", 150, 1.7, mirrored=True)
    assert mirrored == pytest.approx(plain[:, MIRRORED] * (1, -1, 1))
    assert (mirrored[:, JOINTS["l_hip"], 1] > 0).all()


def test_a_loop_walks_on_without_a_jump(tmp_path):
    played = library_of(tmp_path).play("a", 400, stature_of(stride()))
    assert np.diff(played[:, 0, 0]) == pytest.approx(1 / FPS, abs=1e-4)
    assert np.abs(np.diff(played, 2, axis=0)).max() < 0.02


def test_a_held_posture_loses_its_jitter(tmp_path):
    jittery = stride()[:1] + np.random.default_rng(0).normal(0, 0.003, (70, 22, 3))
    played = library_of(tmp_path, "standing", jittery).play("a", 400, 1.7)
    assert len(played) == 400
    assert np.abs(np.diff(played, axis=0)).max() < 1e-4


def test_a_fall_happens_once(tmp_path):
    played = library_of(tmp_path, "falling").play("a", 200, 1.7)
    assert (played[69:] == played[-1]).all()


@pytest.mark.parametrize("delimiter", ",;\t")
def test_an_index_from_a_spreadsheet_reads_the_same(tmp_path, delimiter):
    clips = library_of(tmp_path).clips
    text = '\ufeffSplit,note, Clip,Label,split_group\r\n,,,,\r\nTrain,"a,\nb",a ,Walking,anna\r\n'
    (tmp_path / "index.csv").write_bytes(text.replace(",", delimiter).encode())
    assert MotionLibrary(tmp_path).clips == clips


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs rows"),
        (HEADER, "needs rows"),
        ("My clips\n" + "a,walking,anna,train", "first line that names clip"),
        (HEADER + "a,walking,J\xfcrgen,train", "not UTF-8"),
        (HEADER + 'a,walking,"anna,train\n', "not valid CSV"),
        (HEADER + "a,dancing,anna,train", "line 2: the label 'dancing'"),
        (HEADER + "a,walking,anna,validation", "line 2: the split 'validation'"),
        (HEADER + "a,walking,,train", "line 2: split_group is empty"),
        (HEADER + "a,walking,anna,train\nb,walking,Anna,test", "line 3: Anna is in both splits"),
        (HEADER + "a,walking,anna,train\n\na,walking,anna,train", "line 4: a is listed twice"),
        (HEADER + "b,walking,anna,train", "line 2: clips/b.npz is missing"),
        (HEADER + "../clips/a,walking,anna,train", "line 2: .* not a plain file name"),
    ],
)
def test_a_bad_index_is_refused_with_the_cause(tmp_path, text, cause):
    library_of(tmp_path)
    (tmp_path / "index.csv").write_text(text, "latin-1")
    with pytest.raises(InputError, match=rf"index\.csv: .*{cause}"):
        MotionLibrary(tmp_path)


def test_a_folder_without_an_index_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"index\.csv: No such file"):
        MotionLibrary(tmp_path)


@pytest.mark.parametrize(
    ("joints", "cause"),
    [
        (stride()[:, :20], "frames, 22, 3"),
        (stride(10), r"0\.5 s or longer"),
        (stride() * 100, "in metres"),
        (stride() * np.nan, "a person's"),
    ],
)
def test_a_bad_clip_is_refused_with_the_cause(tmp_path, joints, cause):
    with pytest.raises(InputError, match=rf"a\.npz: .*{cause}"):
        library_of(tmp_path, joints=joints).play("a", 60, 1.7)


def test_a_cut_or_unknown_clip_is_refused(tmp_path):
    library, path = library_of(tmp_path), tmp_path / "clips" / "a.npz"
    before = library.fingerprint()
    path.write_bytes(path.read_bytes()[:200])
    assert library.fingerprint() != before
    with pytest.raises(InputError, match=r"a\.npz: not a readable clip"):
        library.play("a", 60, 1.7)
    with pytest.raises(InputError, match="no clip called b"):
        library.play("b", 60, 1.7)


@pytest.mark.parametrize(("name", "group"), [("../a", "anna"), ("a", "=1+1"), ("-a", "anna")])
def test_no_path_or_formula_is_written(tmp_path, name, group):
    with pytest.raises(InputError, match="a name must be"):
        write_library(tmp_path, [(Clip(name, "walking", group, "train"), stride())])
    assert not list(tmp_path.rglob("*.npz"))
