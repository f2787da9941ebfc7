"""The networks that can be trained, each with the settings of its paper."""

import importlib
import inspect
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from human_perception.model_card import INPUTS, Input, Task
from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS
from ultrasonic_lab.cache import digest
from ultrasonic_lab.training.export import load_weights
from ultrasonic_lab.training.fit import Schedule, fit
from ultrasonic_lab.training.networks.point_nets import HistoryNet, PlanNet, SilhouetteNet
from ultrasonic_lab.training.networks.range_net import GateNet, RangeNet
from ultrasonic_lab.training.networks.svm import Svm
from ultrasonic_lab.training.networks.u_net import ProbabilisticUNet, UNet
from ultrasonic_lab.training.networks.vae import BetaVae, ClVae, Vae
from ultrasonic_lab.training.networks.vgg import Vgg
from ultrasonic_lab.training.pairs import Pairs

_SVM_PINGS = 6000
"""The most pings that a support vector machine is fitted to: its cost grows with their square."""
_WARMING = 100


@dataclass(frozen=True)
class Method:
    """A network and its training. `wide` holds the arguments that make it its published size.

    The graph of one that is `quantised` has 8-bit convolutions.
    """

    network: type[nn.Module]
    inputs: tuple[Input, ...]
    schedule: Schedule = field(default_factory=Schedule)
    wide: dict[str, Any] = field(default_factory=dict)
    quantised: bool = False

    def view(self, pairs: Pairs) -> Pairs:
        """Return what the network takes of some examples: for the SVM, pings spread over each."""
        if self.network is not Svm:
            return pairs
        each = min(max(_SVM_PINGS // len(pairs), 1), 16)
        pings = np.linspace(0, pairs.inputs.shape[1], each, endpoint=False).astype(int)
        waves = pairs.inputs[:, pings].reshape(-1, 1, pairs.inputs.shape[2])
        return Pairs({"inputs": waves, "targets": pairs.targets.repeat(each)}, pairs.name)

    def trained(
        self,
        pairs: Pairs,
        data: Path,
        epochs: int | None = None,
        wide: bool = False,
        validate: Callable[[nn.Module], float] | None = None,
        progress: bool = True,
        start: Path | None = None,
    ) -> nn.Module:
        """Return the network, trained from the weights in `start` if there are any.

        Its checkpoint is kept in `data`.
        """
        if self.network is Svm:
            pairs = self.view(pairs)
            return Svm(pairs.inputs[:_SVM_PINGS], pairs.targets[:_SVM_PINGS])
        torch.manual_seed(0)
        network = self.built(pairs, wide, start)
        schedule = replace(self.schedule, epochs=epochs or self.schedule.epochs)
        if start:
            schedule = replace(schedule, rate=schedule.rate / 2, warming=_WARMING)
        origin = start and zlib.crc32(start.read_bytes())
        source = inspect.getsource(sys.modules[self.network.__module__])
        name = digest(self.network.__name__, source, repr(network), schedule, pairs.name, origin)
        checkpoint = data / "checkpoints" / f"{name}.safetensors"
        fit(network, pairs, schedule, checkpoint, validate, progress)
        return network

    def built(self, pairs: Pairs, wide: bool, start: Path | None) -> nn.Module:
        """Build the network and run it once, which also sizes its lazy layers."""
        settings, (inputs, targets) = self.wide if wide else {}, pairs[torch.zeros(2).long()]
        wanted = tuple(targets.shape) if targets.ndim > 1 else (len(targets), len(LABELS))
        try:
            network = self.network(**settings)
            shape = tuple(network.eval()(inputs).shape)
        except Exception as error:  # A user's network can raise anything.
            cause = " ".join(str(error).split())
            raise InputError(
                f"{self.network.__name__}() fails on a batch of two: {cause}"
            ) from error
        if shape != wanted and self.network is not PlanNet:
            raise InputError(f"{self.network.__name__} returns {shape}, not logits of {wanted}")
        if start:
            load_weights(network, start)
        # This layout is much faster on a CPU, but breaks the `view` that other networks may call.
        if network.__module__.startswith("ultrasonic_lab"):
            network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network


_U_NET = {"width": 64, "levels": 5, "fold": 1}
_POINTS: tuple[Input] = ("points",)
_IMAGE: tuple[Input] = ("sound-image",)
_WAVES: tuple[Input, ...] = ("wave", "envelope")
METHODS: dict[Task, dict[str, Method]] = {
    "detection": {
        "plan-net": Method(PlanNet, _POINTS, Schedule(10, 32, 4e-3, decay=0.02), quantised=True),
        "gate-net": Method(GateNet, ("ranges",), Schedule(10, 32, 3e-3, decay=0.05)),
    },
    "segmentation": {
        "silhouette-net": Method(
            SilhouetteNet, _POINTS, Schedule(5, 32, 4e-3, decay=0.02), quantised=True
        ),
        "cl-vae": Method(ClVae, _IMAGE, wide={"width": 64}),
        "vae": Method(Vae, _IMAGE, wide={"width": 64}),
        "beta-vae": Method(BetaVae, _IMAGE, wide={"width": 64}),
        "u-net": Method(UNet, _IMAGE, wide=_U_NET),
        "probabilistic-u-net": Method(ProbabilisticUNet, _IMAGE, wide=_U_NET | {"width": 32}),
    },
    "action": {
        "history-net": Method(HistoryNet, _POINTS, Schedule(10, 48, 3e-3, None, 0.05, 0.1)),
        "range-net": Method(RangeNet, ("ranges",), Schedule(60, 32, 3e-3, None, 0.05, 0.1)),
        "vgg": Method(Vgg, _WAVES, Schedule(30, 12, 0.1, 0.9, 5e-4), {"width": 64, "fold": False}),
        "svm": Method(Svm, _WAVES),
    },
}
"""The first that can read a sensor is its default."""


def find_method(task: Task, name: str) -> Method:
    """Return a method by its name, or one for a user's `module:Class`."""
    if name in METHODS[task]:
        return METHODS[task][name]
    module, colon, attribute = name.partition(":")
    if not colon or task == "detection":
        known = ", ".join(METHODS[task])
        own = "" if task == "detection" else ", nor a module:Class"
        raise InputError(f"--model: {name!r} is not one of {known}" + own)
    sys.path.append(str(Path.cwd()))
    try:
        network = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # A user's module can raise anything.
        raise InputError(f"--model: cannot import {name}: {error}") from error
    if not (isinstance(network, type) and issubclass(network, nn.Module)):
        raise InputError(f"--model: {name} is not a subclass of torch.nn.Module")
    return Method(network, INPUTS[task][::-1] if task == "segmentation" else INPUTS[task])
