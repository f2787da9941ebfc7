"""Spread independent jobs over the cores."""

import logging
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ultrasonic_core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    description: str,
    unit: str = "scene",
) -> Iterator[Result]:
    """Yield `work` of each item in order, from `jobs` processes; by default, one per core."""
    jobs = min(jobs or _cores(), len(items))
    with _mapper(jobs) as each:
        results = each(partial(_quietly, work), items)
        yield from tqdm(results, description, len(items), unit=unit, disable=None, leave=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _mapper(jobs: int) -> Iterator[Callable]:
    if jobs <= 1:
        yield map
        return
    # Ctrl-C reaches every process. The workers leave it to this one, and finish their item.
    pool = ProcessPoolExecutor(
        jobs, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield pool.map
    except BrokenProcessPool as error:
        raise InputError("a worker process died; if memory ran out, lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _quietly(work: Callable[[Item], Result], item: Item) -> Result:
    """Run on one thread, without the stages' warnings: simulated sensors are faulty by design."""
    logging.disable(logging.WARNING)
    try:
        with threadpool_limits(1):
            return work(item)
    finally:
        logging.disable(logging.NOTSET)
