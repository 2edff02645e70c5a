"""Reading a packed file under limits of time and memory, since a few of its bytes can ask for any amount of either."""

import multiprocessing
import os
import pickle
import signal
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

from drills.support.errors import DrillsError
from drills.support.parallel import may_fork

T = TypeVar("T")


class TooHeavyError(DrillsError):
    """The reading was stopped."""


def confined(read: Callable[[], T], what: object, *, seconds: int, megabytes: int) -> T:
    """Its result or its error, which must pickle. Where no process can be forked for it, it has no limits."""
    if not may_fork(idle_threads=1 if multiprocessing.parent_process() else 0):  # a worker's waits for its parent
        return read()
    reader, writer = os.pipe()
    if not (child := os.fork()):
        os.close(reader)
        _answer(read, writer, seconds, megabytes)
    os.close(writer)
    try:
        with os.fdopen(reader, "rb") as pipe:
            result: T
            result, error = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        limits = f"{seconds} seconds and {megabytes:,} MB of memory"
        raise TooHeavyError(f"{what} is damaged, or cannot be read within the limit of {limits}.") from None
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if error:
        raise error
    return result


def _answer(read: Callable[[], object], writer: int, seconds: int, megabytes: int) -> NoReturn:
    """Past a limit, it ends without a word."""
    try:
        _limit(seconds, megabytes)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # a library that runs out of memory says so there
        try:
            outcome: tuple[object, Exception | None] = read(), None
        except MemoryError:
            raise
        except Exception as error:
            outcome = None, error
        with os.fdopen(writer, "wb") as pipe:
            pickle.dump(outcome, pipe)
    finally:
        os._exit(0)


def _limit(seconds: int, megabytes: int) -> None:
    """Of processor time, so that a busy machine refuses no more than an idle one."""
    import resource

    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    wanted = {resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: held + (megabytes << 20), resource.RLIMIT_CORE: 0}
    for kind, most in wanted.items():
        least = min({most, *resource.getrlimit(kind)} - {resource.RLIM_INFINITY})
        resource.setrlimit(kind, (least, least))
