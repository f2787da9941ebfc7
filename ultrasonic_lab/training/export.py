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


def export(network: torch.nn.Module, example: torch.Tensor, folder: Path) -> None:
    """Write the graph, for batches of any size, and the weights."""
    network = network.cpu().eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            (torch.cat([example[:1]] * 2),),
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
    weights = {name: value.contiguous() for name, value in network.state_dict().items()}
    (folder / WEIGHTS).write_bytes(save(weights))
