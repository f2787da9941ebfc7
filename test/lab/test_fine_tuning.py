"""From audio files with labels to fine-tuned models."""

import json

import soundfile
from labelled import AT, assert_true_to, run, truths
from PIL import Image
from rigs import ARRAY, CHIRP, room_scene

from human_perception.model import Model
from ultrasonic_sim.simulator import Simulator


def manifest_of(folder, splits):
    rows = [f"{index},person {index % 2},hall,{split}" for index, split in enumerate(splits)]
    (folder / "mine.csv").write_text("\n".join(["recording,subject,room,split", *rows]))
    return ["--manifest", folder / "mine.csv"], [
        "--data",
        folder / "data",
        "--jobs",
        1,
        "--epochs",
        1,
    ]


def test_audio_with_png_masks_imports_and_fine_tunes_every_model(tmp_path, capsys):
    for index, label in enumerate(["kicking", "sitting", "standing"]):
        simulator, masks = (
            Simulator(room_scene(3.2, AT, label, seed=index), ARRAY),
            tmp_path / label,
        )
        soundfile.write(
            wav := tmp_path / f"{label}.wav", simulator.recording().T, 192_000, "PCM_24"
        )
        masks.mkdir()
        for frame in range(32):
            Image.fromarray(255 * simulator.truth(2 * frame).mask).save(
                masks / f"mask_{frame:03}.png"
            )
        (notes := tmp_path / "notes.csv").write_text(f"start,end,action\n0,9,{label}")
        given = ["--masks", masks, "--fps", 10, "--actions", notes]
        assert run("label", wav, *given, "--out", tmp_path / str(index)) == 0
    assert_true_to(simulator, truths(tmp_path / "2")[-1])
    manifest, quickly = manifest_of(tmp_path, ["train", "Train", "test"])
    assert (
        run("train", "all", "--from", "shipped", *manifest, *quickly, "--out", tmp_path / "m") == 0
    )
    assert capsys.readouterr().out.count(", before: ") == 3
    card = Model(tmp_path / "m/segmentation").card
    assert "simulated scenes" in card.training_data
    assert "1 recordings of `mine.csv`, taking " in card.training_data
    assert min(card.scores.values()) > 0.35 and str(tmp_path) not in card.command
    assert (
        run("evaluate", *manifest, "--segmentation-model", tmp_path / "m", "--out", tmp_path / "s")
        == 0
    )
    assert json.loads((tmp_path / "s/scores.json").read_text())["facts"]["bags"] == str(
        tmp_path / "2"
    )


def test_one_microphone_needs_only_notes_and_reproduces_the_papers_table(tmp_path, capsys):
    for index in range(3):
        first = ("kicking", "throwing", "kicking")[index]
        acts = [{"label": label, "seconds": 2.8} for label in (first, "sitting", "standing")]
        simulator = Simulator(room_scene(8, (1.2, 0), acts=acts, seed=index, furniture=()), CHIRP)
        soundfile.write(wav := tmp_path / "a.wav", simulator.recording().T, 96_000, "PCM_24")
        (notes := tmp_path / "notes.csv").write_text(
            f"start,end,action\n0,2.8,{first}\n2.8,5.6,sitting\n5.6,9,standing"
        )
        assert (
            run(
                "label",
                wav,
                "--sensor",
                "chirp30k",
                "--actions",
                notes,
                "--out",
                tmp_path / str(index),
            )
            == 0
        )
    last = truths(tmp_path / "2")[-1]
    assert last.mask is None and last.actions[0].label == "standing"
    manifest, quickly = manifest_of(tmp_path, ["train", "train", "test"])
    assert (
        run("train", "action", "--from", "shipped", *manifest, *quickly, "--out", tmp_path / "m")
        == 0
    )
    assert (
        run("evaluate", *manifest, "--action-model", tmp_path / "m", "--out", tmp_path / "s") == 0
    )
    assert run("reproduce", *manifest, *quickly) == 0
    told = capsys.readouterr().out
    assert all(words in told for words in ("action accuracy", "VGG envelope", "person 0, left out"))
