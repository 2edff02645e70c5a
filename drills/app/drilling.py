"""A session as pages see it: where it stands between one request and the next."""

import secrets
from functools import partial
from typing import TYPE_CHECKING

from drills.app.hiding import choices_in
from drills.app.session import Session, Turn
from drills.authoring.cards import Card
from drills.model.marking import Graded, award
from drills.model.posed import Reading, reading
from drills.practice.course import Hidden
from drills.practice.supply import in_turn
from drills.support.errors import DrillsError, UsageError

if TYPE_CHECKING:
    from drills.app.slips import Inquiry
    from drills.practice.slips.trace import Trace


class Drilling:
    """One question, from its first part to its verdict and what the student then asks."""

    def __init__(self, session: Session, turn: Turn, number: int = 1) -> None:
        self.session, self.turn, self.number = session, turn, number
        self.graded: Graded | None = None
        self.is_over = False  # with no `graded`, it was skipped
        self.hints: list[str] = []  # for the present part
        self.card: Card | None = None
        self.inquiries: dict[str, Inquiry] = {}  # by part
        self.traces: dict[str, Trace] = {}  # that can be gone through
        self.tracing: str | None = None
        self._name, self._moves = secrets.token_hex(8), 0

    @property
    def step(self) -> str:
        """A request names the step that its page showed, so a stale or repeated one answers no other question."""
        return f"{self._name}-{self._moves}"

    @property
    def choices_to_hide(self) -> dict[str, Hidden]:
        return choices_in(self.turn.question, self.turn.task.skill)

    def reading(self, typed: str) -> Reading:
        return reading(self.turn.question, self.turn.part, typed) if self.turn.part else Reading()

    def answer(self, typed: str) -> None:
        """One that cannot be marked is refused, so that it can be put right."""
        self._require_a_part()
        judgement = self.turn.reading_of(typed)
        if judgement.verdict == "blank" or not typed:
            raise UsageError("give an answer, or skip.")
        if judgement.verdict == "unreadable":
            raise UsageError(f"{judgement.refusal} that: {judgement.problem}.")
        self._take(typed)

    def skip(self) -> None:
        self._require_a_part()
        self._take("")

    def hint(self) -> None:
        self._require_a_part()
        if (hint := self.turn.hint()) is None:
            raise UsageError("there is no further hint: the next step would give the answer away.")
        self.hints.append(hint)

    def show_card(self) -> None:
        self.card = self.session.card(self.turn, answered=self.is_over)

    def hide(self, names: list[str]) -> None:
        things = [thing for name, thing in self.choices_to_hide.items() if name in names]
        if not things:
            raise UsageError("tick what your course does not teach.")
        self.session.hide(things)

    def self_mark(self, entry: str) -> None:
        if self.graded and self.graded.pending:
            self.graded = award(self.graded, entry)
            self.session.self_mark(self.turn, self.graded)

    def trace(self, label: str, typed: str | None = None) -> None:
        """Begins to look for the slip in that part, or takes a reply. An empty one is `I did not work that out`."""
        if label not in self.traces:
            raise UsageError("there is no working to go through.")
        self.tracing = label
        if typed == "":
            in_turn(self.traces[label].skip)
        elif typed and (problem := in_turn(partial(self.traces[label].answer, typed))):
            raise UsageError(problem)
        self._moves += 1

    def finish(self) -> None:
        """The parts that were answered count, even if the student leaves."""
        if self.is_over:
            return
        self.is_over, self.card = True, None
        self.graded = self.session.finish(self.turn)

    def _take(self, typed: str) -> None:
        self.turn.answers.append(typed)
        self.hints, self._moves = [], self._moves + 1
        if self.turn.part is None:
            self.finish()
            self._inquire()

    def _inquire(self) -> None:
        inquiries = self.session.inquiries(self.turn, self.graded) if self.graded else []
        self.inquiries = {inquiry.label: inquiry for inquiry in inquiries}
        self.traces = {label: trace for label, inquiry in self.inquiries.items() if (trace := in_turn(inquiry.trace))}

    def _require_a_part(self) -> None:
        if self.is_over:
            raise DrillsError("that question is over.")
