"""Witnesses in a second process, which loads torch while the first goes on drawing and printing."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from drills.authoring.solved import Solved, Verify
from drills.authoring.template import with_state
from drills.support.parallel import SecondProcess
from drills.support.values import Value

Pending = list[tuple[Solved, Future[dict[str, Value]]]]


@contextmanager
def witnessed_aside() -> Iterator[Verify]:
    """Stands in for `Solved.verify`. No key is to be trusted until the block has ended."""
    pending: Pending = []

    def verify(solved: Solved) -> None:
        if solved.template.has_witness() and (job := second.submit(solved.errand.run, with_state(solved.template))):
            pending.append((solved, job))
        else:
            solved.verify()

    with SecondProcess() as second:
        try:
            yield verify
        except Exception:
            _settle(pending)  # a faulty solver explains whatever went wrong after it
            raise
        _settle(pending)


def _settle(pending: Pending) -> None:
    """A witness that failed there runs again here, where its fault is traced to its line."""
    for solved, job in pending:
        if job.exception() is None:
            solved.witnessed = job.result()
        solved.verify()
