"""Sitting a paper at a keyboard, under exam conditions."""

import math

from rich.console import Console
from rich.table import Table

from drills.answers.judgement import judge
from drills.export.contents import entries
from drills.practice.sitting import Sitting
from drills.support.numbers import counted
from drills.terminal import replies, views
from drills.terminal.keyboard import Keyboard
from drills.terminal.replies import Reply

_KEYS = {"<": "back", ">": "next", "!": "flag", "#": "review", "q": "quit"}
_LEGEND = "< back · > next · ! flag · # review · q pause"


class Exam:
    def __init__(self, sitting: Sitting, screen: Console, minutes: int | None) -> None:
        self._sitting, self._screen, self._minutes = sitting, screen, minutes
        self._entries = list(entries(sitting.variant))
        self._review = len(self._entries) + 1  # the position after the last question
        self._keyboard = Keyboard()
        self._to_review = False  # whether the student came to this question from the review

    def run(self) -> bool:
        """True when it is to be submitted, False when it is paused."""
        while not self._expired():
            outcome = self._confirm() if self._sitting.position >= self._review else self._visit()
            if outcome in ("quit", "submit"):
                return outcome == "submit"
        self._screen.print("\nTime is up.", style="bold")
        return True

    def _visit(self) -> str | None:
        number = self._sitting.position
        self._screen.print(views.entry_view(self._entries[number - 1]), "")
        if earlier := self._sitting.answers()[number - 1]:
            self._screen.print(f"Your answer so far: {earlier}  (Enter keeps it, - clears it)")
        command = self._answer(number)
        onward = self._review if self._to_review and command is None else number + 1
        self._to_review = False
        if command not in ("quit", "time"):
            self._sitting.move_to({"back": max(number - 1, 1), "review": self._review}.get(command or "", onward))
        return command

    def _answer(self, number: int) -> str | None:
        """Takes keys until one leaves the question. Text typed before such a key is kept too."""
        while True:
            reply = self._ask(views.answer_label(self._entries[number - 1].question), _LEGEND, _KEYS)
            kept = not reply.text or self._keep(number, reply.text)
            if reply.command == "flag":
                self._sitting.toggle_flag()
                self._screen.print("Flagged for review." if number in self._sitting.flagged() else "Flag removed.")
            elif kept or reply.command == "time":
                return reply.command

    def _keep(self, number: int, typed: str) -> bool:
        judgement = judge(self._entries[number - 1].question, typed)
        if judgement.verdict == "blank":
            self._sitting.answer("")
            self._screen.print("Answer cleared.")
            return True
        if judgement.verdict == "unreadable":
            self._screen.print(replies.echo(typed, judgement), replies.unreadable(judgement), sep="\n")
            return False
        self._sitting.answer(typed)
        self._screen.print(replies.echo(typed, judgement))
        return True

    def _confirm(self) -> str | None:
        self._show_answers()
        legend = "y then Enter submits · a number goes to that question · q pause"
        while True:
            reply = self._ask("Submit? ", legend, {"<": "back", "q": "quit"})
            if reply.command in ("quit", "time"):
                return reply.command
            if reply.text.lower() in ("y", "yes"):
                return "submit"
            if number := self._question_named(reply):
                self._to_review = True
                self._sitting.move_to(number)
                return None

    def _question_named(self, reply: Reply) -> int | None:
        if reply.command == "back":
            return len(self._entries)
        if reply.text.lower() in ("n", "no"):
            blanks = [number for number, typed in enumerate(self._sitting.answers(), 1) if not typed]
            return min([*self._sitting.flagged(), *blanks], default=1)
        return {str(entry.number): entry.number for entry in self._entries}.get(reply.text)

    def _show_answers(self) -> None:
        answers, flagged = self._sitting.answers(), self._sitting.flagged()
        table = Table.grid(padding=(0, 2))
        for number, typed in enumerate(answers, 1):
            table.add_row(f"{number:>4}", typed or "(blank)", "flagged" if number in flagged else "")
        tally = f"{sum(map(bool, answers))} of {counted(len(answers), 'question')} answered, {len(flagged)} flagged."
        self._screen.print("", views.rule("Review"), table, tally, "", sep="\n")

    def _ask(self, label: str, legend: str, keys: dict[str, str]) -> Reply:
        return self._keyboard.ask(label, lambda: self._time_left() + legend, keys, self._expired)

    def _time_left(self) -> str:
        if self._minutes is None:
            return ""
        minutes, seconds = divmod(max(math.ceil(60 * self._minutes - self._sitting.seconds), 0), 60)
        return f"{minutes}:{seconds:02} left · "

    def _expired(self) -> bool:
        if self._minutes is None:
            return False
        self._sitting.tick()
        return self._sitting.seconds >= 60 * self._minutes
