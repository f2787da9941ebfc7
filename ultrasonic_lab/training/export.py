"""Write a trained network as a model folder, and read its weights back."""

import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load, save

from human_perception.model_card import GRAPH, GRAPH_INPUTS, WEIGHTS
from ultrasonic_core.errors import InputError

_IR_VERSION = 9
"""The newest that ONNX Runtime 1.16 loads."""


class _Probabilities(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: tuple[torch.Tensor, ...]) -> torch.Tensor:
        found = self.network(inputs if len(inputs) > 1 else inputs[0])
        if found.ndim == 2:
            return found.softmax(dim=1)
        return found.sigmoid() if found.shape[1] == 1 else found


def export(network: torch.nn.Module, batch: Any, folder: Path) -> None:
    """Write the weights, and a graph for any batch size. Masks and labels get probabilities."""
    network, inputs = network.cpu().eval(), batch if isinstance(batch, tuple) else (batch,)
    # The exporter trips over the odd strides that an axis of length 1 may have.
    inputs = tuple(each.flatten().clone().view(each.shape) for each in inputs)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            program = torch.onnx.export(
                _Probabilities(network).eval(),
                (inputs,),
                input_names=GRAPH_INPUTS[: len(inputs)],
                output_names=["output"],
                dynamic_shapes=(tuple({0: torch.export.Dim.DYNAMIC} for _ in inputs),),
                opset_version=18,
                dynamo=True,
                verbose=False,
            )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise InputError(f"the network cannot be exported to ONNX: {cause}") from error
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


def load_weights(network: torch.nn.Module, path: Path) -> None:
    """Give a network the weights in a file."""
    try:
        network.load_state_dict(load(path.read_bytes()))
    except Exception as error:  # The file system, safetensors and PyTorch each have their own.
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: not the weights of this network: {cause}") from error
