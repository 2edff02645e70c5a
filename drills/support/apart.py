"""Work that is long or unbounded, in a process of its own, so that a server's other users never wait for it."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import chdir
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from drills.support.errors import DrillsError

T = TypeVar("T")

_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
_NICENESS = 15


def preload(modules: Sequence[str], *, now: bool = True) -> None:
    """Imports them once for every later job: `now` in the background, or else at the first."""
    if _FORKS:
        from multiprocessing import forkserver

        forkserver.set_forkserver_preload([*modules])
        if now:
            forkserver.ensure_running()


def apart(job: Callable[[], T], seconds: float, within: Path = Path()) -> T:
    """`job` and its result must pickle. It runs in the folder `within`, and is killed once its time is up."""
    context = multiprocessing.get_context("forkserver") if _FORKS else multiprocessing.get_context("spawn")
    results, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(job, sender, within))
    with results:
        with sender:
            process.start()
        try:
            if not results.poll(seconds):
                process.kill()
                process.join()  # so that it has let go of its folder
                raise DrillsError(f"that took longer than the limit of {seconds:,g} seconds.")
            result: T
            result, refusal = results.recv()
        except EOFError as error:
            raise DrillsError("the work stopped short. The server's terminal may say why.") from error
        finally:
            process.kill()  # and no wait, since a fork of torch is slow to end
    if refusal:
        raise refusal
    return result


def _work(job: Callable[[], object], sender: Connection, within: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    if _FORKS:
        os.nice(_NICENESS)
    try:
        with chdir(within):
            result = job()
        sender.send((result, None))
    except DrillsError as error:
        refusal = DrillsError(str(error))  # a subclass may not pickle
        refusal.__notes__ = getattr(error, "__notes__", [])
        sender.send((None, refusal))
