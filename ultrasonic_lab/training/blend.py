"""Bring fine-tuned weights back towards those they came from (Wortsman et al., WiSE-FT).

A few recordings show few people, motions and mounts. A network that has moved only part of the way
to them keeps most of what it knew, and often does better on them too.
"""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
_ENOUGH = 0.7
"""The part of the best gain on held-out recordings that a share must give."""


def blend(network: nn.Module, start: Path, share: float) -> None:
    """Leave a network `share` of the way from the weights in `start` to its own."""
    state = network.state_dict()
    for name, old in load_file(start).items():
        if (new := state[name]).is_floating_point():
            old = old.to(new)
            # Halfway between two infinities is not a number.
            state[name] = torch.where(old == new, new, old.lerp(new, share))
    network.load_state_dict(state)


def blend_by(validate: Callable[[nn.Module], float], network: nn.Module, start: Path) -> float:
    """Blend by the least share that gains enough, and return it."""
    tuned = {name: value.clone() for name, value in network.state_dict().items()}

    def score(share: float) -> float:
        network.load_state_dict(tuned)
        blend(network, start, share)
        return validate(network)

    scores = [*map(score, _SHARES)]
    wanted = scores[0] + _ENOUGH * (max(scores) - scores[0])
    share = next(share for share, each in zip(_SHARES, scores, strict=True) if each >= wanted)
    network.load_state_dict(tuned)
    blend(network, start, share)
    return share
