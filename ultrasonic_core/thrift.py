"""Set a process up for many small computations."""

import os


def be_thrifty() -> None:
    """Keep freed memory for the next ping and, if NumPy is not in yet, spare it its threads."""
    # The matrices are small, so a pool would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once it has freed so large a block, glibc stops handing smaller ones back to the kernel, from
    # which each ping's arrays would have to be faulted in again. This block is never touched.
    bytes(8_000_000)
