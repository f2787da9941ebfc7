"""The RBF support vector machine of Tanigawa and Ishii, as a module that exports like the rest."""

from itertools import combinations

import numpy as np
import torch
from sklearn.svm import SVC
from torch import Tensor, nn

from ultrasonic_core.errors import InputError
from ultrasonic_core.people import LABELS


class Svm(nn.Module):
    """Fits itself to single pings, `(count, 1, samples)`, with C = 1 and the paper's gamma."""

    vectors: Tensor
    weights: Tensor
    offsets: Tensor
    winners: Tensor
    losers: Tensor

    def __init__(self, waves: np.ndarray, labels: np.ndarray) -> None:
        super().__init__()
        if len(set(labels)) < 3:
            raise InputError("the examples show fewer than three actions; give more")
        waves = waves[:, 0].astype(np.float32)
        self.gamma = float(1 / (waves.shape[1] * waves.var()))
        self.register_buffer("vectors", torch.from_numpy(waves))
        # The same kernel from one matrix product is many times faster than libsvm's own.
        machine = SVC(C=1, kernel="precomputed").fit(self._kernel(self.vectors).numpy(), labels)
        self.vectors = self.vectors[machine.support_.astype(int)]
        owners = np.repeat(np.arange(len(machine.classes_)), machine.n_support_)
        pairs = np.array(list(combinations(range(len(machine.classes_)), 2)))
        dual = machine.dual_coef_
        weights = [dual[j - 1] * (owners == i) + dual[i] * (owners == j) for i, j in pairs]
        winners, losers = np.eye(len(LABELS))[machine.classes_[pairs.T]]
        tables = np.transpose(weights), machine.intercept_, winners, losers
        for name, table in zip(("weights", "offsets", "winners", "losers"), tables, strict=True):
            self.register_buffer(name, torch.tensor(table, dtype=torch.float32))

    def forward(self, waves: Tensor) -> Tensor:
        """Return each label's votes, from one machine per pair of labels."""
        won = (self._kernel(waves[:, 0]) @ self.weights + self.offsets > 0).float()
        return won @ self.winners + (1 - won) @ self.losers

    def _kernel(self, waves: Tensor) -> Tensor:
        squares = waves.square().sum(dim=1, keepdim=True) + self.vectors.square().sum(dim=1)
        return torch.exp(self.gamma * (2 * waves @ self.vectors.T - squares))
