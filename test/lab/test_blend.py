"""How far fine-tuning may move a network."""

import pytest
import torch
from safetensors.torch import save_file

from ultrasonic_lab.training.blend import blend, blend_by


@pytest.mark.parametrize(
    ("score", "wanted"),
    [(lambda w: w, 0.75), (lambda w: min(w, 0.3), 0.25), (lambda w: -w, 0), (lambda w: w**9, 1)],
    ids=["steady gain", "early gain", "loss", "late gain"],
)
def test_a_network_moves_no_farther_than_gives_most_of_the_gain(tmp_path, score, wanted):
    network = torch.nn.BatchNorm1d(1)
    save_file(network.state_dict() | {"weight": torch.zeros(1)}, start := tmp_path / "start")
    network.running_mean += 4
    assert blend_by(lambda each: score(each.weight.item()), network, start) == wanted
    assert (network.weight.item(), network.running_mean.item()) == (wanted, 4 * wanted)


def test_tied_weights_move_once_and_infinities_stay(tmp_path):
    network = torch.nn.Sequential(torch.nn.Linear(1, 1), torch.nn.Linear(1, 1))
    network[1].weight = network[0].weight
    network.register_buffer("floor", torch.tensor([-torch.inf, 0]))
    old = {name: value.clone() for name, value in network.state_dict().items()}
    save_file(old, tmp_path / "old")
    network[0].weight.data += 4
    blend(network, tmp_path / "old", 0.25)
    assert torch.allclose(network[1].weight, old["1.weight"] + 1)
    assert network.floor.tolist() == [-torch.inf, 0]
