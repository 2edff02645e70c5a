"""Spreads independent work over the cores, where that is safe. The results never depend on it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from drills.support.errors import DrillsError
from drills.support.tracking import Tracker

T = TypeVar("T")
R = TypeVar("R")

_MOST_WORKERS = 3  # each holds a part of a document, and a fourth would take a large class past 1.5 GB
_THREADS = Path("/proc/self/task")

_job: Callable[[int], Any]  # in a worker


def in_parallel(
    function: Callable[[T], R], items: Sequence[T], track: Tracker, description: str, chunk: int = 1
) -> Iterator[R]:
    """`map`, in order. Forked workers inherit `function` and `items`, torch and users' templates included."""
    workers = min(_usable_cores(), _MOST_WORKERS, len(items) // chunk)
    if workers < 2:
        yield from map(function, track(items, description, len(items)))
        return
    pool = _forked(workers, lambda index: function(items[index]))
    try:
        yield from track(pool.map(_work, range(len(items)), chunksize=chunk), description, len(items))
    except BrokenProcessPool as error:
        raise DrillsError("a worker process was killed, probably for want of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


class SecondProcess(ExitStack):
    """One worker, forked at its first job. It serves only the process that made it, which alone can wait for it."""

    def __init__(self) -> None:
        super().__init__()
        self._owner = os.getpid()

    def submit(self, function: Callable[[T], R], item: T) -> Future[R] | None:
        """None where there can be no worker. A job fails if it does not pickle."""
        with suppress(BrokenProcessPool):
            if os.getpid() == self._owner and self._pool:
                return self._pool.submit(function, item)
        return None

    @cached_property
    def _pool(self) -> ProcessPoolExecutor | None:
        if _usable_cores() < 2:
            return None
        pool = _forked(1, int)
        self.callback(pool.shutdown, cancel_futures=True)
        return pool


def _forked(workers: int, job: Callable[[int], Any]) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (job,))


def may_fork(idle_threads: int = 0) -> bool:
    """Only where no other thread may hold a lock, and only Linux lets us count those that libraries start."""
    return _THREADS.is_dir() and len(list(_THREADS.iterdir())) <= 1 + idle_threads


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if may_fork() else 1


def _start(job: Callable[[int], Any]) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    """A parent that is killed cannot stop its pool, whose workers would wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _work(index: int) -> Any:
    return _job(index)
