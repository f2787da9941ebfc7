"""Make a graph's convolutions work in 8-bit integers, which is faster."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from human_perception.model_card import GRAPH, GRAPH_INPUTS
from ultrasonic_lab.training.pairs import Pairs

_EXAMPLES, _BATCH = 256, 16


class _Examples(CalibrationDataReader):
    def __init__(self, pairs: Pairs) -> None:
        rows = np.linspace(0, len(pairs) - 1, _EXAMPLES).astype(int).reshape(-1, _BATCH)
        self._batches = (pairs[each.tolist()][0] for each in rows)

    def get_next(self) -> dict[str, np.ndarray]:
        batch = next(self._batches, ())
        return {name: each.numpy() for name, each in zip(GRAPH_INPUTS, batch, strict=False)}


def quantise(folder: Path, pairs: Pairs) -> None:
    """Rewrite the graph of a network that reads points, for the values that `pairs` give."""
    graph = onnx.load(folder / GRAPH)
    # Places and the edges of masks need finer steps than the last layer would have.
    head = [node.name for node in graph.graph.node if node.op_type == "Conv"][-1]
    # ONNX Runtime advises a preparation that the exporter has already done.
    logging.disable(logging.WARNING)
    try:
        quantize_static(
            graph,
            folder / GRAPH,
            _Examples(pairs),
            op_types_to_quantize=["Conv", "Relu", "MaxPool", "Concat"],
            nodes_to_exclude=[head],
            per_channel=True,
            activation_type=QuantType.QUInt8,
            # Without VNNI, an x86 processor saturates on weights of more than seven bits.
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
