"""Questions, hints and verdicts for practice and review. It does no input or output of its own."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from drills.answers.judgement import Judgement
from drills.app.study import Study
from drills.authoring.cards import Card, card_of
from drills.authoring.skills import Task
from drills.model.marking import Graded, grade_reached, judge
from drills.model.question import Part, Question
from drills.practice.course import Hidden
from drills.practice.hints import hints_for
from drills.practice.supply import Drawn, Supply, in_turn

if TYPE_CHECKING:
    from drills.app.slips import Inquiry

_CARD = "card"


@dataclass
class Turn:
    """One question, answered a part at a time. No verdict comes before the last, since it would give a key away."""

    task: Task
    question: Question
    verified: Future[None]
    answers: list[str] = field(default_factory=list)
    hints: Counter[str] = field(default_factory=Counter)  # how many were taken, by part

    @property
    def part(self) -> Part | None:
        """The next to be answered."""
        return next(iter(self.question.parts[len(self.answers) :]), None)

    def reading_of(self, typed: str) -> Judgement:
        return judge(self.question, [*self.answers, typed])[-1]

    def hint(self) -> str | None:
        """None once the next step would give the answer away."""
        part = self.question.parts[len(self.answers)]
        left = hints_for(self.question, part)[self.hints[part.label] :]
        self.hints[part.label] += bool(left)
        return next(iter(left), None)


@dataclass(frozen=True)
class Summary:
    answered: int
    right: int
    hinted: int  # of those that were right
    shaky: list[str]  # skills whose last answer was not right
    habits: list[tuple[str, str, int]]  # skill, message and count of the mistakes that came again


class Session:
    def __init__(self, study: Study, seed: str | None) -> None:
        self.study, self._history, self._supply = study, study.history, Supply(seed)
        self._results: list[tuple[Graded, int]] = []

    def finish(self, turn: Turn) -> Graded | None:
        """None for a question left wholly blank. No verdict comes before the witness has agreed and it is stored."""
        graded = grade_reached(turn.question, turn.answers) if any(turn.answers) else None
        if graded is None or graded.verdict == "blank":
            self._note(turn, None)
            return None
        try:
            turn.verified.result()
        finally:
            if turn.verified.exception() is None:  # waits out a Ctrl-C, so that the answer is kept
                self._history.record(graded, "practice", turn.hints.total(), turn.question)
                self._results.append((graded, turn.hints.total()))
        self._note(turn, graded)
        return graded

    def self_mark(self, turn: Turn, graded: Graded) -> None:
        """The written answer that was just finished, now with the student's own ticks."""
        if not graded.pending:
            self._history.self_mark(graded)
            self._results[-1] = graded, 0
            self._note(turn, graded)

    def card(self, turn: Turn, *, answered: bool) -> Card:
        """Until the question is answered, it is a hint, and leaves out the question's own numbers and statements."""
        withheld = self._history.course.hidden_facts()
        if not answered:
            turn.hints[_CARD] = 1
            withheld |= turn.question.rules_out
        return in_turn(lambda: card_of(turn.task.skill, withheld))

    def inquiries(self, turn: Turn, graded: Graded) -> list["Inquiry"]:
        from drills.app.slips import examine

        return in_turn(lambda: examine(turn.task.skill, graded))

    def hide(self, things: Sequence[Hidden]) -> None:
        self._history.course.hide(things)

    def summary(self) -> Summary:
        right = [hints for graded, hints in self._results if graded.verdict == "correct"]
        last = {graded.question.template: graded.verdict for graded, _ in self._results}
        slips = Counter((graded.question.template, m.message) for graded, _ in self._results for m in graded.mistakes)
        shaky = [id for id, verdict in last.items() if verdict not in ("correct", "pending")]
        habits = [(*slip, times) for slip, times in slips.most_common(2) if times > 1]
        return Summary(len(self._results), len(right), sum(map(bool, right)), shaky, habits)

    def close(self) -> None:
        self._supply.close()

    def _turn(self, drawn: Drawn) -> Turn:
        return Turn(drawn.task, drawn.question, self._supply.verify(drawn))

    def _note(self, turn: Turn, graded: Graded | None) -> None:
        """How a turn ended, for whatever chooses the next."""
