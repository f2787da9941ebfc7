import numpy as np
import pytest
import torch
from rigs import ARRAY
from safetensors.torch import load_file

from human_perception.model import Model, ModelChoice
from ultrasonic_lab.cli import main
from ultrasonic_lab.training.cl_vae import ClVae


@pytest.mark.parametrize("task", ["segmentation", "action"])
def test_training_makes_a_model_that_the_stages_load(tmp_path, task):
    options = ["--scenes", "4", "--epochs", "2", "--data", str(tmp_path / "data")]
    assert main(["train", task, "--out", str(tmp_path / "model"), *options]) == 0
    assert ModelChoice(task, tmp_path / "model").for_sensor(ARRAY).card.scores
    if task == "segmentation":
        network, images = ClVae().eval(), torch.rand(3, 1, 120, 180)
        network.load_state_dict(load_file(tmp_path / "model" / "weights.safetensors"))
        exported = Model(tmp_path / "model")(images.numpy())
        np.testing.assert_allclose(exported, network(images).detach(), atol=1e-4)
