"""Random access to the recent past of a stream of samples."""

from collections import deque
from collections.abc import Iterable

import numpy as np


class Tape:
    """Pulls `(microphones, samples)` blocks from a source as far as it is asked to read."""

    def __init__(self, blocks: Iterable[np.ndarray], channels: int) -> None:
        self._source = iter(blocks)
        self._channels = channels
        self._blocks: deque[tuple[int, np.ndarray]] = deque()
        self._end = 0

    def holds(self, count: float) -> bool:
        """Say whether the stream is at least `count` samples long, waiting for them if need be."""
        while self._end < count:
            block = next(self._source, None)
            if block is None:
                return False
            self._blocks.append((self._end, np.ascontiguousarray(block, np.float32)))
            self._end += block.shape[1]
        return True

    def read(self, start: int, count: int) -> np.ndarray:
        """Return `(microphones, count)`, only to be read. Beyond each end, its value is held."""
        self.holds(max(start + count, 1))
        for first, block in self._blocks:
            if first <= start <= first + block.shape[1] - count:
                return block[:, start - first : start - first + count]
        if not self._blocks:
            return np.zeros((self._channels, count), np.float32)
        samples = np.empty((self._channels, count), np.float32)
        samples[:, : max(self._blocks[0][0] - start, 0)] = self._blocks[0][1][:, :1]
        samples[:, max(self._end - start, 0) :] = self._blocks[-1][1][:, -1:]
        for first, block in self._blocks:
            low, high = max(first, start), min(first + block.shape[1], start + count)
            if low < high:
                samples[:, low - start : high - start] = block[:, low - first : high - first]
        return samples

    def forget(self, before: float) -> None:
        """Let go of the samples before `before`."""
        while len(self._blocks) > 1 and self._blocks[1][0] <= before:
            self._blocks.popleft()
