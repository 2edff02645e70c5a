"""A student ticks the points of the rubric that their written answer covered."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rich.console import Console

from drills.model.marking import Graded, award
from drills.papers.paper import Paper
from drills.practice.finished import Finished
from drills.practice.history import History
from drills.practice.sitting import store_self_mark
from drills.terminal import views
from drills.terminal.keyboard import Keyboard


def mark_mock(history: History, paper: Paper, mock: Finished, screen: Console, only: Sequence[int] = ()) -> Finished:
    """Its written answers that are pending, until Ctrl-C. `only` are the numbers of some questions."""
    results, keyboard = list(mock.results), Keyboard()
    with suppress(KeyboardInterrupt):
        for number, graded in enumerate(mock.results, 1):
            if graded.pending and (not only or number in only):
                screen.print(views.stem_view(graded.question, f"Question {number} · mark your own answer"))
                screen.print(f"\nYour answer: {graded.parts[0].typed or '(none typed)'}")
                ticked = ask_for_ticks(graded, screen, keyboard)
                store_self_mark(history, mock.sitting, paper, number, ticked)
                results[number - 1] = ticked
    return replace(mock, results=results)


def ask_for_ticks(graded: Graded, screen: Console, keyboard: Keyboard) -> Graded:
    """Still pending, if the student would rather not say."""
    (marked,) = graded.parts
    screen.print("", views.solution_view(graded.question, marked.part), "")
    while True:
        reply = keyboard.ask(
            "Points that you covered: ", lambda: "letters such as A,C · all · none · Enter leaves it", {}
        )
        if reply.command == "quit":
            raise KeyboardInterrupt
        ticked = award(graded, reply.text)
        if not reply.text or not ticked.pending:
            screen.print(f"{'Left' if ticked.pending else 'Self-marked'}: {ticked.outcome}.", style="bold")
            return ticked
        screen.print(ticked.parts[0].remark or "Type the letters of the points.")
