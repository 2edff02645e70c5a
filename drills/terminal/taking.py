"""`drills take`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console, RenderableType, group
from rich.table import Table
from rich.text import Text

from drills.app.mocks import hand_in, open_mock
from drills.export.entries import entries
from drills.model.marking import Graded, by_topic, pending, score, stated_score
from drills.papers.paper import Paper, Variant
from drills.practice.finished import Finished, latest_finished
from drills.practice.history import History
from drills.practice.sitting import Sitting
from drills.support.numbers import json_number, trimmed
from drills.terminal import replies, views
from drills.terminal.screen import console, print_json, say, typed


def take(
    history: History, path: Path, paper: Paper, variant: Variant, *, timed: bool, restart: bool, as_json: bool
) -> None:
    screen = console(stderr=as_json)
    screen.print(views.heading(paper))
    if replies.at_a_terminal():
        if latest_finished(history.database, paper):
            say(f"You have sat this paper before. For that result:  drills show {typed(path)}")
        results = _at_the_keyboard(history, open_mock(history, paper, variant, timed=timed, restart=restart), screen)
    else:
        results = _from_a_pipe(history, paper, variant, screen)
    if results is None:
        say("\nPaused, with your answers saved. The same command resumes.")
        return
    if as_json:
        answers = [graded.record() for graded in results]
        marks = {"score": score(results), "total": variant.total, "pending": pending(results)}
        print_json({name: json_number(value) for name, value in marks.items()} | {"answers": answers})
    else:
        _review(results, variant, screen)
    if pending(results):
        say(f"Mark your written answers:  drills show {typed(path)}")


def _at_the_keyboard(history: History, sitting: Sitting, screen: Console) -> list[Graded] | None:
    """None if it is paused."""
    from drills.terminal.exam import Exam
    from drills.terminal.self_marking import mark_mock

    if sitting.resumed:
        screen.print("\nResuming where you stopped. --restart begins afresh.", style="bold")
    try:
        submitted = Exam(sitting, screen).run()
    except KeyboardInterrupt:
        submitted = False
    if not submitted:
        sitting.pause()
        return None
    sitting.save()
    mock = Finished(sitting.variant, sitting.submit(), sitting.id)
    if sitting.seconds_left == 0:  # an answer that is still being typed would be taken for ticks
        return mock.results
    return mark_mock(history, sitting.paper, mock, screen).results


def _from_a_pipe(history: History, paper: Paper, variant: Variant, screen: Console) -> list[Graded]:
    answers = []
    for entry in entries(variant):
        screen.print(views.entry_view(entry))
        answers += [replies.read_line() or "" for _ in entry.question.parts]
    return hand_in(history, paper, variant, answers)


def _review(results: Sequence[Graded], variant: Variant, screen: Console) -> None:
    for number, graded in enumerate(results, 1):
        if graded.verdict != "correct" and (graded.pending or graded.question.type != "written"):
            screen.print(views.graded_view(number, graded))
    screen.print(result_view(results, variant))


@group()
def result_view(results: Sequence[Graded], variant: Variant) -> Iterator[RenderableType]:
    table = Table.grid(padding=(0, 2))
    for topic, (earned, available) in by_topic(results).items():
        table.add_row(f"  {topic}", views.bar(earned / available), f"{trimmed(earned, 2)} of {trimmed(available, 2)}")
    right = ", ".join(str(number) for number, g in enumerate(results, 1) if g.verdict == "correct")
    yield from ("", views.rule("Result"), table, f"Right: {right or 'none'}")
    yield Text(f"Score: {stated_score(results, variant.total)}", style="bold")
