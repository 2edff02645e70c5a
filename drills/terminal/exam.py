"""Sitting a paper at a keyboard, under exam conditions."""

import math
import re

from rich.console import Console
from rich.table import Table

from drills.answers.calculator import Calculator, is_a_sum
from drills.export.entries import entries
from drills.papers.paper import Box
from drills.practice.sitting import Sitting
from drills.support.numbers import counted
from drills.terminal import replies, views
from drills.terminal.keyboard import Keyboard
from drills.terminal.replies import Reply

_KEYS = {"<": "back", ">": "next", "!": "flag", "#": "review", "q": "quit"}
_LEGEND = "< back · > next · ! flag · # review · q pause"


class Exam:
    def __init__(self, sitting: Sitting, screen: Console) -> None:
        self._sitting, self._screen, self._boxes = sitting, screen, sitting.paper.boxes
        self._entries = list(entries(sitting.variant))
        self._review = len(self._boxes) + 1  # the position after the last answer
        self._shown = 0  # the question on screen
        self._keyboard, self._calculator = Keyboard(), Calculator()
        self._to_review = False  # whether the student came to this question from the review

    def run(self) -> bool:
        """True when it is to be submitted, False when it is paused."""
        while not self._sitting.has_expired():
            outcome = self._confirm() if self._sitting.position >= self._review else self._visit()
            if outcome in ("quit", "submit"):
                return outcome == "submit"
        self._screen.print("\nTime is up.", style="bold")
        return True

    def _visit(self) -> str | None:
        position = self._sitting.position
        self._show(self._boxes[position - 1])
        if earlier := self._sitting.answers()[position - 1]:
            self._screen.print(f"Your answer so far: {earlier}  (Enter keeps it, - clears it)")
        command = self._answer(position)
        has_more_parts = position < len(self._boxes) and self._boxes[position].number == self._shown
        self._to_review &= command is None
        onward = self._review if self._to_review and not has_more_parts else position + 1
        if command not in ("quit", "time"):
            self._sitting.move_to({"back": max(position - 1, 1), "review": self._review}.get(command or "", onward))
        return command

    def _show(self, box: Box) -> None:
        if box.number != self._shown or not box.label:  # else the question, with all its parts, is just above
            self._screen.print(views.entry_view(self._entries[box.number - 1]), "")
        self._shown = box.number

    def _answer(self, position: int) -> str | None:
        """Takes keys until one leaves the question. Text typed before such a key is kept too."""
        part = self._sitting.part
        legend = f"{'= calculate · ' * bool(part.options)}{_LEGEND}"
        while True:
            reply = self._ask(views.answer_label(part), legend, _KEYS, free_text=part.is_free_text)
            if is_scratch := bool(part.options) and is_a_sum(reply.text):
                self._screen.print(self._calculator.work(reply.text, part.log_base))
            kept = not reply.text or is_scratch or self._keep(reply.text)
            stays = is_scratch and not reply.command
            if reply.command == "flag":
                self._keyboard.stay()
                self._sitting.toggle_flag()
                self._screen.print("Flagged for review." if position in self._sitting.flagged() else "Flag removed.")
            elif (kept and not stays) or reply.command == "time":
                return reply.command

    def _keep(self, typed: str) -> bool:
        judgement = self._sitting.reading_of(typed)
        if judgement.verdict == "blank" or typed == "-":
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
        self._shown = 0
        legend = "y then Enter submits · a number goes to that question · q pause"
        while True:
            reply = self._ask("Submit? ", legend, {"<": "back", "q": "quit"})
            if reply.command in ("quit", "time"):
                return reply.command
            if reply.text.lower() in ("y", "yes"):
                return "submit"
            if position := self._position_named(reply):
                self._to_review = True
                self._sitting.move_to(position)
                return None

    def _position_named(self, reply: Reply) -> int | None:
        if reply.command == "back":
            return len(self._boxes)
        if reply.text.lower() in ("n", "no"):
            blanks = [position for position, typed in enumerate(self._sitting.answers(), 1) if not typed]
            return min([*self._sitting.flagged(), *blanks], default=1)
        named = re.sub(r"^q|[ ()]", "", reply.text.lower())
        return next((place for place, box in enumerate(self._boxes, 1) if named in (str(box), str(box.number))), None)

    def _show_answers(self) -> None:
        answers, flagged = self._sitting.answers(), self._sitting.flagged()
        table = Table.grid(padding=(0, 2))
        for position, (box, typed) in enumerate(zip(self._boxes, answers, strict=True), 1):
            table.add_row(f"{box.number:>4}{box.label}", typed or "(blank)", "flagged" if position in flagged else "")
        noun = "question" if len(answers) == len(self._entries) else "part"
        tally = f"{sum(map(bool, answers))} of {counted(len(answers), noun)} answered, {len(flagged)} flagged."
        self._screen.print("", views.rule("Review"), table, tally, "", sep="\n")

    def _ask(self, label: str, legend: str, keys: dict[str, str], *, free_text: bool = False) -> Reply:
        expired = self._sitting.has_expired
        return self._keyboard.ask(label, lambda: self._time_left() + legend, keys, expired, free_text=free_text)

    def _time_left(self) -> str:
        if (left := self._sitting.seconds_left) is None:
            return ""
        minutes, seconds = divmod(math.ceil(left), 60)
        return f"{minutes}:{seconds:02} left · "
