import numpy as np
import pytest

from ultrasonic_core.people import LABELS
from ultrasonic_sim.library import Clip, MotionLibrary, write_library
from ultrasonic_sim.remix import Remixes
from ultrasonic_sim.skeleton import FPS, JOINTS, PARENTS, pose_joints


@pytest.mark.parametrize("label", LABELS)
def test_a_remix_is_a_whole_body_on_the_floor_and_repeats(label):
    one, other = (clip.clip for clip in Remixes().choices("train", label)[:2])
    joints = Remixes().play(one, 3 * FPS, 1.6)
    np.testing.assert_array_equal(joints, Remixes().play(one, 3 * FPS, 1.6))
    assert np.abs(joints - Remixes().play(other, 3 * FPS, 1.6)).max() > 0.03
    thigh = np.linalg.norm(joints - joints[:, PARENTS], axis=-1)[:, JOINTS["l_knee"]]
    np.testing.assert_allclose(thigh, 0.24 * 1.6, atol=0.02)
    assert 0 < np.median(joints[..., 2].min(axis=1)) < 0.15
    assert (joints[:, JOINTS["head"], 2].max() < 0.6) == (label == "lying-down")


def test_training_remixes_never_play_a_test_clip(tmp_path):
    still = pose_joints({}, 1.7, FPS) + np.array([0, 0, 0.9])
    clips = [(Clip(split, "standing", split, split), still) for split in ("train", "test")]
    write_library(tmp_path, clips)
    library, played = MotionLibrary(tmp_path), set()
    play = library.play
    library.play = lambda name, *rest: played.add(name) or play(name, *rest)
    remixes = Remixes(library)
    for clip in remixes.choices("train", "standing")[:8]:
        remixes.play(clip.clip, FPS, 1.7)
    assert played == {"train"}
