import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from rigs import ARRAY, CHIRP
from safetensors.torch import load_file
from sklearn.svm import SVC

from human_perception.action.recogniser import Recogniser
from human_perception.model import Model, ModelChoice
from human_perception.segmentation.segmenter import Segmenter
from ultrasonic_core.errors import InputError
from ultrasonic_lab.cli import main
from ultrasonic_lab.stages import Pipeline
from ultrasonic_lab.training.dataset import simulated_dataset
from ultrasonic_lab.training.export import export
from ultrasonic_lab.training.fit import Schedule, fit
from ultrasonic_lab.training.methods import METHODS
from ultrasonic_lab.training.networks.svm import Svm
from ultrasonic_lab.training.networks.vae import ClVae
from ultrasonic_lab.training.pairs import Pairs
from ultrasonic_lab.training.validation import score
from ultrasonic_sim.scene import Scene
from ultrasonic_sim.simulator import Simulator

WAVING = {"at": (1.3, 0), "acts": [{"label": "hand-waving", "seconds": 2}]}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


def train(data, out, *words):
    options = ["--scenes", "8", "--jobs", "1", "--data", str(data)]
    options += ["--epochs", "1"] * ("svm" not in words)
    return main(["train", *words, "--out", str(out), *options])


def last_results(profile, pipeline):
    return [*map(pipeline, Simulator(Scene(seconds=1.8, people=[WAVING]), profile).pings())][-1]


def test_one_command_trains_all_that_an_array_needs(data, tmp_path):
    assert train(data, tmp_path, "all") == 0
    for task, (name, method) in ((task, next(iter(METHODS[task].items()))) for task in METHODS):
        model, network = Model(tmp_path / task), method.network().eval()
        assert (model.card.task, model.card.method) == (task, name)
        network.load_state_dict(load_file(tmp_path / task / "weights.safetensors"))
        inputs, _ = simulated_dataset(task, "points", "validation", 4, data=data)[[0, 3, 5]]
        logits = network(inputs).detach()
        wanted = {"segmentation": logits.sigmoid(), "action": logits.softmax(1)}.get(task, logits)
        arrays = [part.numpy() for part in inputs]
        if method.quantised:
            error = model(*arrays) - wanted.numpy()
            assert error.std() < 0.1 * wanted.std(dim=(0, 2, 3)).max()
            shutil.copytree(tmp_path / task, exact := tmp_path / f"exact-{task}")
            export(network, inputs, exact)
            model = Model(exact)
        np.testing.assert_allclose(model(*arrays), wanted, atol=1e-3)
    assert Segmenter(tmp_path, detector=tmp_path) and Recogniser(tmp_path)


@pytest.mark.parametrize("task", ["detection", "segmentation"])
def test_a_shipped_8_bit_graph_draws_what_its_weights_do(data, task):
    name, method = next(iter(METHODS[task].items()))
    model, network = ModelChoice(task, Path(name)).models[0], method.network().eval()
    network.load_state_dict(load_file(model.folder / "weights.safetensors"))
    pairs = simulated_dataset(task, "points", "validation", 4, data=data)
    inputs, _ = pairs[[*range(len(pairs))]]
    wanted = network(inputs).detach().numpy()[:, 0] > 0
    drawn = model(*(part.numpy() for part in inputs))[:, 0] > (task == "segmentation") / 2
    assert (drawn & wanted).sum() > 0.95 * (drawn | wanted).sum() > 0


@pytest.mark.parametrize("task", METHODS)
def test_no_16_bit_layer_needs_a_new_kernel_for_each_batch(data, task):
    pairs = simulated_dataset(task, "points", "validation", 4, data=data)
    network, shapes = next(iter(METHODS[task].values())).built(pairs, False, None), []
    for layer in network.modules():
        layer.register_forward_hook(lambda _, __, out: shapes[-1].add((out.dtype, out.shape)))
    for rows in ([0, 1], [2, 3]):
        shapes.append(set())
        with torch.autocast("cpu", torch.bfloat16):
            network(pairs[rows][0])
    assert {dtype for dtype, _ in shapes[0] ^ shapes[1]} == {torch.float32}


@pytest.mark.parametrize("name", ["cl-vae", "vae", "beta-vae", "u-net", "probabilistic-u-net"])
def test_each_segmentation_baseline_runs_in_the_stage(data, tmp_path, name):
    assert train(data, tmp_path, "segmentation", "--model", name) == 0
    pipeline = Pipeline(segmenter=Segmenter(tmp_path))
    _, sighting, _ = last_results(ARRAY, pipeline)
    assert pipeline.segmenter.model.card.method == name
    assert sighting.people and sighting.mask.shape == (120, 180)


@pytest.mark.parametrize(
    "words", ["", "--model vgg", "--model vgg --input envelope", "--model svm --input envelope"]
)
def test_each_action_method_for_one_microphone_runs_in_the_stage(data, tmp_path, words):
    assert train(data, tmp_path, "action", "--sensor", "chirp30k", *words.split()) == 0
    _, _, activity = last_results(CHIRP, Pipeline(recogniser=Recogniser(tmp_path)))
    assert activity.actions[0].scores.sum() == pytest.approx(1, abs=1e-4)


def test_a_validation_set_with_nobody_in_it_is_refused():
    empty = Pairs({"inputs": np.ones((4, 1, 8, 8)), "targets": np.zeros((4, 1, 8, 8))}, "")
    with pytest.raises(InputError, match="shows nobody"):
        score(torch.nn.Conv2d(1, 1, 1), empty)


def test_the_svm_answers_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels = rng.choice([0, 2, 3, 7], 400)
    waves = (rng.normal(size=(400, 1, 12)) + np.eye(12)[labels, None] * 2).astype(np.float32)
    theirs = SVC(C=1, gamma="scale").fit(waves[:300, 0], labels[:300]).predict(waves[300:, 0])
    ours = Svm(waves[:300], labels[:300])(torch.from_numpy(waves[300:])).argmax(dim=1)
    np.testing.assert_array_equal(ours, theirs)


def test_cl_vae_loss_is_equation_5():
    network, images = ClVae().eval(), torch.rand(2, 1, 120, 180)
    masks = (images > 0.7).float()
    torch.manual_seed(0)
    loss = network.loss(images, masks)
    (mean, sigma), (heard_mean, heard_sigma) = network.encode(masks), network.encode(images)
    torch.manual_seed(0)
    drawn = network.decoder(mean + sigma * torch.randn_like(mean)).sigmoid()
    padded = torch.nn.functional.pad(masks, (6, 6, 4, 4))
    reconstruction = -(padded * drawn.log() + (1 - padded) * (1 - drawn).log()).sum() / 2
    divergence = -(1 + (sigma**2).log() - mean**2 - sigma**2).sum() / 2 / 2
    mse = ((heard_mean - mean) ** 2).mean() + ((heard_sigma - sigma) ** 2).mean()
    assert loss.item() == pytest.approx(
        (1e-4 * (reconstruction + divergence) + 0.9999 * mse).item(), 1e-4
    )


@pytest.mark.parametrize("momentum", [None, 0.9])
def test_an_interrupted_run_ends_as_an_unbroken_one(tmp_path, momentum):
    rng = np.random.default_rng(0)
    pairs = Pairs({"inputs": rng.normal(size=(50, 4)), "targets": rng.integers(3, size=50)}, "")

    def run(name, stop_at=None):
        torch.manual_seed(0)
        layers = torch.nn.Linear(4, 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout()
        network, epochs = torch.nn.Sequential(*layers), []

        def validate(_):
            epochs.append(1)
            if len(epochs) == stop_at:
                raise KeyboardInterrupt
            return 0.0

        fit(network, pairs, Schedule(6, 10, 0.01, momentum), tmp_path / name, validate)
        return network.state_dict(), len(epochs)

    with pytest.raises(KeyboardInterrupt):
        run("broken", 4)
    (resumed, epochs), (whole, _) = run("broken"), run("whole")
    assert epochs == 3
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("segmentation --sensor chirp30k", "one microphone"),
        ("action --model vgg", "reads points, not wave"),
        ("action --model svm --input ranges", "svm reads wave or envelope"),
        ("action --model resnet", "is not one of"),
        ("action --model absent:Net", "cannot import"),
        ("action --model pathlib:Path", "torch.nn.Module"),
        ("segmentation --model torch.nn:Flatten", "returns (2, 21600)"),
        ("all --model vgg", "single task"),
    ],
)
def test_a_wrong_choice_is_one_line(data, tmp_path, capsys, words, cause):
    assert train(data, tmp_path / "out", *words.split()) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_reproduce_prints_the_tables_beside_the_published_ones(data, capsys, monkeypatch):
    from ultrasonic_lab.commands import reproduce
    from ultrasonic_lab.reproduce.sizes import Sizes

    monkeypatch.setattr(reproduce, "QUICK", Sizes(1, 1, 2, 1, 1))
    assert main(["reproduce", "--quick", "--jobs", "1", "--data", str(data)]) == 0
    text = capsys.readouterr().out
    assert all(words in text for words in ("0.532", "0.206", "(22.7)", "simulated", "JointVAE"))
    assert text.count("\n|") == 7 + 9 + 10 + 4 and "nan" not in text
