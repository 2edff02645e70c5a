"""`drills practice`."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing, suppress

from rich.text import Text

from drills.answers.judgement import judge
from drills.authoring.skills import Skill
from drills.model.marking import Graded, grade
from drills.model.question import Question
from drills.practice.hints import hints_for
from drills.practice.history import History
from drills.practice.scheduling import Coach
from drills.practice.supply import Drawn, Supply
from drills.render.terminal import labelled, to_terminal
from drills.support.numbers import counted
from drills.support.rng import Rng
from drills.terminal import replies, views
from drills.terminal.replies import Reply
from drills.terminal.screen import console

_KEYS = {"?": "hint", "tab": "skip", "q": "quit"}
_LEGEND = "? hint · Enter skip · q quit"


class Practice:
    def __init__(self, history: History, skills: Sequence[Skill], types: Sequence[str], seed: str | None) -> None:
        self._history, self._types = history, types
        self._supply = Supply(seed)
        self._coach = Coach(skills, Rng(self._supply.seed, "coach"))
        self._screen = console()
        self._results: list[tuple[Graded, int]] = []
        self._hints_used = 0
        self._keyboard = None
        if replies.at_a_terminal():
            from drills.terminal.keyboard import Keyboard

            self._keyboard = Keyboard()

    def run(self, count: int | None) -> None:
        with closing(self._supply), suppress(KeyboardInterrupt):
            self._drill(count)
        self._summarise()

    def _drill(self, count: int | None) -> None:
        coming, number = self._order(), 0
        while number != count:
            number += 1
            drawn = coming.result()
            question = drawn.question
            title = (
                f"Question {number}{f' of {count}' if count else ''} · {question.template} · {question.type.upper()}"
            )
            self._screen.print(views.question_view(question, title), "")
            coming, verified = self._order(), self._supply.verify(drawn)
            reply = self._ask(question)
            if reply.command == "quit":
                return
            if reply.command == "skip":
                self._coach.skip(question.template)
                self._screen.print("Skipped.")
            elif not self._mark(question, reply.text, verified) and number != count and self._wants_to_stop():
                return

    def _order(self) -> Future[Drawn]:
        memories = self._history.memories()
        skill = self._coach.choose(memories, self._history.clock())
        return self._supply.order(skill, self._coach.choose_type(skill, memories.get(skill.profile.id), self._types))

    def _ask(self, question: Question) -> Reply:
        """Until there is an answer, or the student skips or quits."""
        self._hints_used, just_hinted = 0, False
        while True:
            reply = self._read(question)
            if reply.command == "hint":
                self._hint(question)
            elif reply.text and not reply.command and judge(question, reply.text).verdict == "blank":
                return Reply("", "skip")
            elif reply.command or (reply.text and not self._ask_again(question, reply.text)):
                return reply
            elif not reply.text and not (just_hinted and self._keyboard):  # Enter after ? is a habit, not a skip
                return Reply("", "skip")
            just_hinted = reply.command == "hint"

    def _read(self, question: Question) -> Reply:
        if self._keyboard:
            return self._keyboard.ask(views.answer_label(question), lambda: _LEGEND, _KEYS)
        line = replies.read_line()
        return Reply("", "quit") if line is None else Reply(line, _KEYS.get(line) if len(line) == 1 else None)

    def _ask_again(self, question: Question, typed: str) -> bool:
        judgement = judge(question, typed)
        if self._keyboard and judgement.verdict == "unreadable":
            self._screen.print(replies.echo(typed, judgement), replies.unreadable(judgement), sep="\n")
            return True
        return False

    def _hint(self, question: Question) -> None:
        hints = hints_for(question)
        if self._hints_used == len(hints):
            self._screen.print("No further hint: the next step would give the answer away.", style="dim")
            return
        self._screen.print(labelled([(Text("Hint:", style="bold cyan"), to_terminal(hints[self._hints_used]))]))
        self._hints_used += 1

    def _mark(self, question: Question, typed: str, verified: Future[None]) -> bool:
        """Whether it was right. No verdict comes before the witness has agreed and the answer is stored."""
        graded = grade(question, typed)
        self._screen.print(replies.echo(typed, graded.judgement))
        try:
            verified.result()
        finally:
            if verified.exception() is None:  # waits out a Ctrl-C, so that the answer is kept
                self._history.record(graded, "practice", self._hints_used)
                self._results.append((graded, self._hints_used))
        right = graded.judgement.verdict == "correct"
        self._coach.note(question.template, missed=not right)
        self._screen.print(
            views.praise(question) if right else views.correction_view(question, graded.judgement, repeat=False)
        )
        return right

    def _wants_to_stop(self) -> bool:
        """After a miss, the working stays on screen until the student has read it."""
        if not self._keyboard:
            return False
        reply = self._keyboard.ask("", lambda: "\nEnter next question · q quit", {" ": "next", "q": "quit"})
        return reply.command == "quit"

    def _summarise(self) -> None:
        right = [hints for graded, hints in self._results if graded.judgement.verdict == "correct"]
        hinted = f" ({sum(map(bool, right))} with hints)" if any(right) else ""
        self._screen.print("", views.rule("Summary"))
        self._screen.print(f"{counted(len(self._results), 'question')} answered, {len(right)} right{hinted}.")
        last = {graded.question.template: graded.judgement.verdict for graded, _ in self._results}
        if shaky := [id for id, verdict in last.items() if verdict != "correct"]:
            self._screen.print(f"Coming back next time: {', '.join(shaky)}.")
        slips = Counter((g.question.template, m.message) for g, _ in self._results for m in g.judgement.mistakes)
        for (id, message), times in slips.most_common(2):
            if times > 1:
                self._screen.print(labelled([(f"{times}× in {id}:", to_terminal(message))]))
        self._screen.print("`drills progress` shows where you stand.", style="dim")
