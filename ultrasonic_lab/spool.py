"""Keep large examples on disk, so that more of them need no more memory."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from ultrasonic_lab.cache import Examples, joined

_SMALL_BYTES = 16_000
"""An array whose rows are smaller stays in memory, unless an example has many of them."""


class Spool:
    """An array in a nameless file, which grows by rows. Indexing it reads a copy."""

    def __init__(self, first: np.ndarray, folder: Path) -> None:
        self.shape, self.dtype = (0, *first.shape[1:]), first.dtype
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115 - it goes with this object

    def append(self, rows: np.ndarray) -> None:
        """Add rows at the end."""
        self._file.write(np.asarray(rows, self.dtype).tobytes())
        self._file.flush()
        self.shape = (len(self) + len(rows), *self.shape[1:])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> np.ndarray:
        # A map that stayed open would hold on to every page that has been read.
        return np.array(np.memmap(self._file, self.dtype, "r", shape=self.shape)[index])

    def __reduce__(self) -> tuple:
        return np.asarray, (self[:],)


def spooled(parts: Iterable[Examples], folder: Path) -> Examples:
    """Put examples after each other, the large arrays as a `Spool` in `folder`."""
    small, large = list[Examples](), dict[str, Any]()
    for part in parts:
        for name, rows in part.items():
            if len(rows) and (name == "points" or rows[0].nbytes > _SMALL_BYTES):
                if name not in large:
                    large[name] = Spool(rows, folder)
                large[name].append(rows)
            else:
                small.append({name: rows})
    return joined(small) | large
