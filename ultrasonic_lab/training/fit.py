"""The training loop."""

import copy
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from tqdm import trange


def fit(
    network: Any,
    batch: Callable[[Tensor], tuple[Tensor, Tensor]],
    count: int,
    epochs: int,
    validate: Callable[[], float],
    batch_size: int = 128,
) -> None:
    """Minimise `network.loss` with Adam, and keep the epoch that validates best."""
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, betas=(0.9, 0.999))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    best, state = -math.inf, None
    for _ in (progress := trange(epochs, desc="training", unit="epoch")):
        network.train()
        for indices in torch.randperm(count).tensor_split(math.ceil(count / batch_size)):
            optimiser.zero_grad()
            with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
                loss = network.loss(*batch(indices))
            loss.backward()
            optimiser.step()
        schedule.step()
        network.eval()
        if (score := validate()) > best:
            best, state = score, copy.deepcopy(network.state_dict())
        progress.set_postfix(validation=f"{score:.3f}", best=f"{best:.3f}")
    network.load_state_dict(state)
