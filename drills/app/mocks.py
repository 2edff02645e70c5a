"""Sitting a paper, and looking at it afterwards."""

import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from drills.model.marking import Graded
from drills.papers.paper import Paper, Variant
from drills.practice.finished import Finished, latest_finished, store_finished
from drills.practice.history import History
from drills.practice.sitting import Sitting, grade_all, record_all
from drills.support.errors import UsageError


def open_mock(
    history: History,
    paper: Paper,
    variant: Variant,
    *,
    timed: bool,
    restart: bool,
    timer: Callable[[], float] = time.monotonic,
) -> Sitting:
    """Or resumes it. Only a duration that the blueprint sets is a limit; the estimated one is advice."""
    minutes = paper.blueprint.duration if timed else None
    return Sitting(history, paper, variant, restart=restart, minutes=minutes, timer=timer)


def hand_in(history: History, paper: Paper, variant: Variant, answers: Sequence[str]) -> list[Graded]:
    """All the answers at once, one for each box."""
    results = grade_all(paper, variant, answers)
    with history.database.transaction():
        record_all(history, results)
        store_finished(history.database, variant, answers)
    return results


def finished_mock(history: History, paper: Paper, path: Path) -> Finished:
    """The latest attempt at any of the paper's variants."""
    if finished := latest_finished(history.database, paper):
        return finished
    name, first = shlex.quote(str(path)), paper.variants[0]
    whose = f"--student {shlex.quote(first.student)}" if first.student else f"--variant {first.id}"
    refusal = UsageError("your history holds no finished attempt at this paper.")
    refusal.add_note(f"Sit it:        drills take {name}")
    refusal.add_note(f"See its keys:  drills show {name} {whose}")
    raise refusal
