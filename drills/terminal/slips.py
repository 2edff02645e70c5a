"""Going through the working with a student who wants to find their slip."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich.console import Console
from rich.padding import Padding

from drills.answers.spelling import LONGEST_ANSWER, printable
from drills.practice.slips.trace import Query, Trace
from drills.render.terminal import to_terminal

if TYPE_CHECKING:
    from drills.terminal.keyboard import Keyboard

_KEYS = {"tab": "skip", "q": "quit"}


def go_through(trace: Trace, screen: Console, keyboard: "Keyboard") -> None:
    """Until the slip is found, or the student leaves."""
    while query := trace.query:
        lead, *shown = query.paragraphs
        screen.print("", to_terminal(lead), sep="\n")
        _show(screen, shown, indent=2)
        if not _take_reply(trace, query, screen, keyboard):
            return
    if trace.finding:
        _show(screen, trace.finding.paragraphs, indent=0)


def _take_reply(trace: Trace, query: Query, screen: Console, keyboard: "Keyboard") -> bool:
    """False if the student leaves."""
    label, unknown = ("Your value: ", "I did not work that out") if query.checkpoint else ("y or n: ", "I cannot tell")
    while True:
        reply = keyboard.ask(label, lambda: f"\nEnter for “{unknown}” · q leave", _KEYS)
        if reply.command == "quit":
            return False
        if reply.command or not reply.text:
            screen.print(f"\n{unknown}.", style="dim")
            trace.skip()
            return True
        screen.print(f"\n{label}{printable(reply.text, LONGEST_ANSWER)}")
        if not (problem := trace.answer(reply.text)):
            return True
        screen.print(problem)


def _show(screen: Console, paragraphs: Iterable[str], indent: int) -> None:
    for paragraph in paragraphs:
        screen.print(Padding(to_terminal(paragraph), (1, 0, 0, indent), expand=False))
