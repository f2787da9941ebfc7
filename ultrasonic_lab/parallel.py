"""Spread independent jobs over the cores."""

import logging
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ultrasonic_core.errors import InputError
from ultrasonic_core.thrift import be_thrifty

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int | None,
    description: str,
    unit: str = "scene",
    quiet: bool = True,
) -> Iterator[Result]:
    """Yield `work` of each item in order, from `jobs` processes; by default, one per core.

    `quiet` hides the stages' warnings, since simulated sensors are faulty by design.
    """
    jobs = min(jobs or _cores(), len(items))
    with _mapper(jobs) as each:
        results = each(partial(_alone, work, quiet), items)
        yield from tqdm(results, description, len(items), unit=unit, disable=None, leave=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _mapper(jobs: int) -> Iterator[Callable]:
    if jobs <= 1:
        yield map
        return
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker)
    try:
        yield partial(_spread, pool)
    except BrokenProcessPool as error:
        raise InputError("a worker process died; if memory ran out, lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _spread(pool: ProcessPoolExecutor, work: Callable, items: Sequence) -> Iterator:
    """Start the workers deaf to Ctrl-C, which would otherwise break off their imports."""
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.map(work, items)
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, so that the item at hand is finished, but end with it."""

    def follow() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    be_thrifty()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow, daemon=True).start()


def _alone(work: Callable[[Item], Result], quiet: bool, item: Item) -> Result:
    logging.disable(logging.WARNING if quiet else logging.NOTSET)
    try:
        with threadpool_limits(1):
            return work(item)
    finally:
        logging.disable(logging.NOTSET)
