"""Write a trained network as a model folder."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import save

from human_perception.model_card import GRAPH, WEIGHTS

_IR_VERSION = 9
"""The newest that ONNX Runtime 1.16 loads."""


class _Probabilities(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        logits = self.network(inputs)
        return logits.softmax(dim=1) if logits.ndim == 2 else logits.sigmoid()


def export(network: torch.nn.Module, example: torch.Tensor, folder: Path) -> None:
    """Write the graph, which gives probabilities for batches of any size, and the weights."""
    network = network.cpu().eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            _Probabilities(network).eval(),
            (torch.stack([example] * 2),),
            input_names=["input"],
            output_names=["output"],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program
    graph = program.model_proto
    graph.ir_version = _IR_VERSION
    # The exporter notes stack traces, which hold the paths of the machine that trained.
    body = graph.graph
    parts: list[Any] = [graph, body, *body.node, *body.value_info, *body.initializer, *body.input]
    for part in [*parts, *body.output]:
        part.ClearField("metadata_props")
    onnx.save(graph, folder / GRAPH)
    weights = {name: value.contiguous().clone() for name, value in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))
