"""The training loop. It goes on from where it was interrupted, to the same result."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from ultrasonic_core.errors import InputError
from ultrasonic_lab.cache import read_whole
from ultrasonic_lab.output_folder import output_file
from ultrasonic_lab.training.pairs import Pairs

State = dict[str, Tensor]


@dataclass(frozen=True)
class Schedule:
    """An optimiser's settings. The rate falls to zero along a cosine. No `momentum` means Adam.

    The rate first rises over `warming` steps, which spares what a network already knows.
    """

    epochs: int = 40
    batch: int = 128
    rate: float = 1e-3
    momentum: float | None = None
    decay: float = 0.0
    smoothing: float = 0.0
    warming: int = 1

    def rate_at(self, step: int, steps: int) -> float:
        """Return the learning rate."""
        fallen = (1 + math.cos(math.pi * step / steps)) / 2
        return self.rate * fallen * min((step + 1) / self.warming, 1)

    def optimiser(self, parameters: Iterable[nn.Parameter]) -> torch.optim.Optimizer:
        """Build the optimiser."""
        if self.momentum is None:
            return torch.optim.AdamW(parameters, self.rate, (0.9, 0.999), weight_decay=self.decay)
        return torch.optim.SGD(parameters, self.rate, self.momentum, weight_decay=self.decay)


def device() -> torch.device:
    """Return the GPU if there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def outputs(network: nn.Module, pairs: Pairs) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield the network's outputs with their targets, batch by batch."""
    network.to(device()).eval()
    for indices in torch.arange(len(pairs)).split(64):
        inputs, targets = pairs[indices]
        with torch.no_grad():
            found = network(_moved(inputs)).cpu()
        yield found, targets


def _moved(batch: Any) -> Any:
    return batch.to(device()) if isinstance(batch, Tensor) else tuple(map(_moved, batch))


def fit(
    network: nn.Module,
    pairs: Pairs,
    schedule: Schedule,
    checkpoint: Path,
    validate: Callable[[nn.Module], float] | None = None,
    progress: bool = True,
) -> None:
    """Train, and keep the epoch that validates best, or else the last.

    A network that needs `warming` knows something already, and stays as it is if that is best.
    """
    network.to(device())
    optimiser = schedule.optimiser(network.parameters())
    saved = read_whole(checkpoint, load_file) if checkpoint.exists() else {}
    if saved:
        network.load_state_dict(_under("network", saved))
        moments = {i: _under(str(i), saved) for i, _ in enumerate(network.parameters())}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    done, best = int(saved.get("epochs", 0)), float(saved.get("best score", -math.inf))
    kept, steps = _under("best", saved), math.ceil(len(pairs) / schedule.batch)
    if validate and not saved and schedule.warming > 1:
        best, kept = validate(network.eval()), _copied("", network.state_dict())
    total = schedule.epochs * steps
    with tqdm(
        desc="training",
        total=total,
        initial=done * steps,
        leave=False,
        disable=not progress or None,
    ) as bar:
        for epoch in range(done, schedule.epochs):
            torch.manual_seed(epoch)
            network.train()
            for step, indices in enumerate(torch.randperm(len(pairs)).tensor_split(steps)):
                optimiser.param_groups[0]["lr"] = schedule.rate_at(epoch * steps + step, total)
                optimiser.zero_grad()
                _loss(network, schedule.smoothing, *_moved(pairs[indices])).backward()
                optimiser.step()
                bar.update()
            score = validate(network.eval()) if validate else epoch
            if score >= best:
                best, kept = score, _copied("", network.state_dict())
            bar.set_postfix_str(f"validation {score:.3f}, best {best:.3f}" if validate else "")
            state = _copied("network/", network.state_dict()) | _copied("best/", kept)
            for index, moment in optimiser.state_dict()["state"].items():
                state |= _copied(f"{index}/", moment)
            state["epochs"], state["best score"] = (
                torch.tensor(epoch + 1),
                torch.tensor(best, dtype=torch.float64),
            )
            with output_file(checkpoint) as path:
                path.write_bytes(save(state))
    network.load_state_dict(kept)
    network.eval()


def _loss(network: nn.Module, smoothing: float, inputs: Any, targets: Tensor) -> Tensor:
    on_cpu = targets.device.type == "cpu"
    fast = (
        torch.ops.mkldnn._is_mkldnn_bf16_supported() if on_cpu else torch.cuda.is_bf16_supported()
    )
    with torch.autocast(targets.device.type, torch.bfloat16, fast):
        if own := getattr(network, "loss", None):
            loss = own(inputs, targets)
        elif targets.is_floating_point():
            loss = functional.binary_cross_entropy_with_logits(
                network(inputs).float(), targets.clamp(min=0), (targets >= 0).float()
            )
        else:
            loss = functional.cross_entropy(
                network(inputs).float(), targets, label_smoothing=smoothing
            )
    if not loss.isfinite():
        raise InputError("training diverged: the loss is not a number")
    return loss


def _copied(prefix: str, state: State) -> State:
    return {
        prefix + name: value.detach().to("cpu", copy=True).contiguous()
        for name, value in state.items()
    }


def _under(prefix: str, state: State) -> State:
    return {
        name.partition("/")[2]: value
        for name, value in state.items()
        if name.startswith(f"{prefix}/")
    }
