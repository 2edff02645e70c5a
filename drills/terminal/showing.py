"""`drills show`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from drills.answers.spelling import printable
from drills.app.classes import grade_class
from drills.app.mocks import finished_mock
from drills.classroom.results import Results
from drills.export.entries import entries
from drills.model.marking import Graded, pending
from drills.papers.paper import Paper, Variant, load_paper
from drills.papers.students import Register
from drills.practice.finished import Finished
from drills.practice.history import History, open_history
from drills.support.errors import UsageError
from drills.support.numbers import counted
from drills.terminal import views
from drills.terminal.replies import at_a_terminal
from drills.terminal.screen import WATCHER, console
from drills.terminal.taking import result_view


def show(
    path: Path, answers: Path | None, *, student: str | None, variant: str | None, numbers: Sequence[int], **sheet: Any
) -> None:
    """A script from `answers`, a variant with its keys, or else your own attempt."""
    if answers:
        if not student:
            raise UsageError("name the --student whose answers to show.")
        _show_script(grade_class(path, answers, **sheet, watcher=WATCHER), student, numbers)
        return
    paper = load_paper(path)
    if student or variant:
        _show_variant(paper, paper.chosen([variant] if variant else [], [student] if student else [])[0], numbers)
        return
    with open_history() as history:
        _show_mock(history, paper, finished_mock(history, paper, path), numbers)


def _show_script(results: Results, student: str, numbers: Sequence[int]) -> None:
    scripts = {script.student.id: script for script in results.scripts}
    id = Register(script.student for script in results.scripts).find(student).id
    script, screen = scripts[id], console()
    _require_questions(results.paper, numbers)
    screen.print(printable(f"{id} {script.student.name}".strip()), style="bold")
    screen.print(*_answers(script.answers, numbers))
    screen.print("", *(f"To review: {problem}" for problem in (*results.doubts, *script.problems)), sep="\n")
    screen.print(f"{script.variant.title if script.variant else 'Variant unknown'} · Score: {results.outcome(script)}")


def _show_mock(history: History, paper: Paper, mock: Finished, numbers: Sequence[int]) -> None:
    _require_questions(paper, numbers)
    screen = console()
    screen.print(views.heading(paper))
    if pending(mock.results) and at_a_terminal() and sys.stdout.isatty():
        from drills.terminal.self_marking import mark_mock

        mock = mark_mock(history, paper, mock, screen, numbers)
    screen.print(*_answers(mock.results, numbers), result_view(mock.results, mock.variant))


def _show_variant(paper: Paper, variant: Variant, numbers: Sequence[int]) -> None:
    _require_questions(paper, numbers)
    screen = console()
    screen.print(variant.label, style="bold")
    for entry in entries(variant):
        if not numbers or entry.number in numbers:
            screen.print(views.entry_view(entry))
            for part in entry.question.parts:
                screen.print("", views.solution_view(entry.question, part))


def _answers(results: Sequence[Graded], numbers: Sequence[int]) -> list[RenderableType]:
    return [views.graded_view(n, graded) for n, graded in enumerate(results, 1) if not numbers or n in numbers]


def _require_questions(paper: Paper, numbers: Sequence[int]) -> None:
    count = len(paper.variants[0].questions)
    if max(numbers, default=1) > count:
        raise UsageError(f"there is no question {max(numbers)}; the paper has {counted(count, 'question')}.")
