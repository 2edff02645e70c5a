"""One question after another, each marked at once, for practice and review."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from rich.text import Text

from drills.answers.calculator import Calculator, is_a_sum
from drills.app.hiding import choices_in, chosen_from
from drills.app.session import Session, Turn
from drills.model.marking import Graded
from drills.model.question import Part
from drills.render.terminal import labelled, to_terminal
from drills.support.numbers import counted
from drills.terminal import hiding, replies, views
from drills.terminal.learning import card_view
from drills.terminal.replies import Reply
from drills.terminal.screen import console

if TYPE_CHECKING:
    from drills.app.slips import Inquiry

_AIDS = {"@": "card", "#": "hide", "q": "quit"}
_KEYS = {"?": "hint", "tab": "skip", **_AIDS}
_LEGEND = "@ card · # hide · q quit"


class Drill:
    """It ends with a summary, even after Ctrl-C."""

    def __init__(self, session: Session) -> None:
        self._session, self.screen, self._calculator = session, console(), Calculator()
        self._keyboard = None
        if replies.at_a_terminal():
            from drills.terminal.keyboard import Keyboard

            self._keyboard = Keyboard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self._session.close()
        if has_ended := kind in (None, KeyboardInterrupt):
            self._summarise()
        return has_ended

    def put(self, turn: Turn, title: str, *, is_last: bool) -> bool:
        """False if the student quits."""
        question = turn.question
        self.screen.print(views.stem_view(question, f"{title} · {question.template} · {question.type.upper()}"))
        goes_on = self._take_answers(turn)
        graded = self._session.finish(turn)  # the parts answered before a quit count too
        if graded and graded.pending and self._keyboard:
            from drills.terminal.self_marking import ask_for_ticks

            self._session.self_mark(turn, graded := ask_for_ticks(graded, self.screen, self._keyboard))
        elif graded:
            goes_on = self._show_verdicts(turn, graded, goes_on=goes_on)
        elif goes_on:
            self.screen.print("Skipped.")
        return goes_on and (graded is None or graded.verdict == "correct" or is_last or self._pause(turn))

    def choose(self, legend: str, keys: Mapping[str, str]) -> str | None:
        """The command of the key that is pressed. Enter, like a pipe, gives none."""
        return self._keyboard.ask("", lambda: f"\n{legend}", keys).command if self._keyboard else None

    def _take_answers(self, turn: Turn) -> bool:
        """False if the student quits."""
        while part := turn.part:
            self.screen.print(views.part_view(part), "")
            reply = self._ask(turn, part)
            if reply.command in ("quit", "hide"):
                return reply.command == "hide"
            if reply.command != "skip":
                self.screen.print(replies.echo(reply.text, turn.reading_of(reply.text)))
            turn.answers.append("" if reply.command else reply.text)
        return True

    def _ask(self, turn: Turn, part: Part) -> Reply:
        """Until there is an answer, or the student skips, hides or quits."""
        while True:
            reply = self._read(part)
            if reply.command == "hide" and self._hide(turn):
                return reply
            if self._help(turn, part, reply):
                if self._keyboard:
                    self._keyboard.stay()
            elif reply.command:
                return reply
            elif not reply.text or turn.reading_of(reply.text).verdict == "blank":
                return Reply("", "skip")
            elif not self._ask_again(turn, reply.text):
                return reply

    def _help(self, turn: Turn, part: Part, reply: Reply) -> bool:
        """Whether the reply only asked for something, and leaves the question open."""
        if reply.command == "hint":
            self._show_hint(turn.hint())
        elif reply.command == "card":
            self.screen.print(card_view(self._session.card(turn, answered=False)))
            self.screen.print(views.stem_view(turn.question, "Your question"), views.part_view(part), "")
        elif part.options and is_a_sum(reply.text) and not reply.command:
            self.screen.print(self._calculator.work(reply.text, part.log_base))
        else:
            return reply.command == "hide"
        return True

    def _read(self, part: Part) -> Reply:
        if self._keyboard:
            legend = f"? hint · {'= calculate · ' * bool(part.options)}Enter skip · {_LEGEND}"
            return self._keyboard.ask(views.answer_label(part), lambda: legend, _KEYS, free_text=part.is_free_text)
        line = replies.read_line()
        return Reply("", "quit") if line is None else Reply(line, _KEYS.get(line) if len(line) == 1 else None)

    def _ask_again(self, turn: Turn, typed: str) -> bool:
        judgement = turn.reading_of(typed)
        if self._keyboard and judgement.verdict == "unreadable":
            self.screen.print(replies.echo(typed, judgement), replies.unreadable(judgement), sep="\n")
            return True
        return False

    def _show_hint(self, hint: str | None) -> None:
        if hint is None:
            self.screen.print("There is no further hint: the next step would give the answer away.", style="dim")
        else:
            self.screen.print(labelled([(Text("Hint:", style="bold cyan"), to_terminal(hint))]))

    def _hide(self, turn: Turn) -> bool:
        choices = choices_in(turn.question, turn.task.skill)
        self.screen.print(hiding.instruction_for(choices))
        typed = (
            self._keyboard.ask("Hide: ", lambda: "Enter goes back", {}).text if self._keyboard else replies.read_line()
        )
        if things := chosen_from(choices, typed or ""):
            self._session.hide(things)
            hiding.show_change(things)
        else:
            self.screen.print("Nothing was hidden.", style="dim")
        return bool(things)

    def _show_verdicts(self, turn: Turn, graded: Graded, *, goes_on: bool) -> bool:
        """False if the student has quit, or does now."""
        question, in_parts = graded.question, bool(graded.parts[0].part.label)
        inquiries = {inquiry.label: inquiry for inquiry in self._session.inquiries(turn, graded)}
        for marked in graded.parts:
            if in_parts:
                self.screen.print()
            if marked.verdict == "correct":
                self.screen.print(views.praise(question, marked.part))
                continue
            self.screen.print(views.marked_verdict(question, marked, repeat=in_parts))
            if inquiry := inquiries.get(marked.part.label):
                goes_on = self._inquire(inquiry, offer=goes_on) and goes_on
            self.screen.print(views.solution_view(question, marked.part))
        if in_parts:
            self.screen.print(f"\n{graded.outcome}.", style="bold")
        return goes_on

    def _inquire(self, inquiry: "Inquiry", *, offer: bool) -> bool:
        """Before the working is shown, which would put its values in place of the student's. False on a quit."""
        if inquiry.guess:
            self.screen.print(labelled([("Perhaps:", to_terminal(inquiry.guess))]))
        if not (offer and self._keyboard and (trace := inquiry.trace())):
            return True
        wish = self.choose("f find my slip · Enter show the working · q quit", {"f": "find", " ": "show", "q": "quit"})
        if wish == "find":
            from drills.terminal.slips import go_through

            go_through(trace, self.screen, self._keyboard)
            wish = self.choose("Enter show the working · q quit", {" ": "show", "q": "quit"})
            self.screen.print()
        return wish != "quit"

    def _pause(self, turn: Turn) -> bool:
        """After a miss, the working stays on screen until the student has read it. False if they quit."""
        while (wish := self.choose(f"Enter next question · {_LEGEND}", {" ": "next", **_AIDS})) in ("card", "hide"):
            if wish == "card":
                self.screen.print(card_view(self._session.card(turn, answered=True)))
            else:
                self._hide(turn)
        return wish != "quit"

    def _summarise(self) -> None:
        summary = self._session.summary()
        hinted = f" ({summary.hinted} with hints)" if summary.hinted else ""
        self.screen.print("", views.rule("Summary"))
        self.screen.print(f"{counted(summary.answered, 'question')} answered, {summary.right} right{hinted}.")
        if summary.shaky:
            self.screen.print(f"Coming back next time: {', '.join(summary.shaky)}.")
        for id, message, times in summary.habits:
            self.screen.print(labelled([(f"{times}× in {id}:", to_terminal(message))]))
        self.screen.print(f"`{self._session.study.command('progress')}` shows where you stand.", style="dim")
