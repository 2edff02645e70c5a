"""A paper while it is sat in a browser, as a mock or as a class's exam. All that it hands out is public."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from drills.app.mocks import open_mock
from drills.export.contents import Document
from drills.hosting.exam import Exam
from drills.model.marking import judge
from drills.model.posed import Posed, Reading, Response, posed, reading
from drills.papers.paper import Paper, Variant
from drills.practice.history import History
from drills.support.errors import UsageError

_LONGEST_SILENCE = 15  # seconds of a mock that are counted when its page has stopped calling


@dataclass(frozen=True)
class Cover:
    """What a student may read before the clock starts."""

    title: str
    course: str
    questions: int
    total: Fraction
    instructions: str  # Markdown
    rules: str


@dataclass(frozen=True)
class Leaf:
    number: int
    section: str
    marks: Fraction
    question: Posed


@dataclass(frozen=True)
class State:
    is_open: bool
    seconds_left: float | None
    responses: dict[int, Response]  # by position, from 1
    readings: dict[int, Reading]


def cover_of(paper: Paper) -> Cover:
    document, total = Document(paper), paper.variants[0].total
    return Cover(
        paper.title, paper.course, len(paper.items), total, document.own_instructions, document.rules_on_screen
    )


class Slate(ABC):
    def __init__(self, paper: Paper, variant: Variant, name: str) -> None:
        self._paper, self._variant = paper, variant
        self.name = name  # of this attempt alone

    @property
    def cover(self) -> Cover:
        return cover_of(self._paper)

    @property
    def formula_sheet(self) -> str:
        return Document(self._paper).formula_sheet

    @property
    def leaves(self) -> tuple[Leaf, ...]:
        return tuple(Leaf(n, q.section, q.marks, posed(q)) for n, q in enumerate(self._variant.questions, 1))

    def sync(self, changes: Mapping[int, Response], *, read_all: bool = False) -> State:
        """The state holds what is now stored, which is how a page knows that a change was."""
        parts = dict(enumerate(self._variant.boxes.values(), 1))
        if not changes.keys() <= parts.keys():
            raise UsageError("the paper has no such question.")
        self._store({place: replace(new, typed=parts[place].kept(new.typed)) for place, new in changes.items()})
        responses = self._responses()
        read = [place for place in responses if read_all or place in changes]
        return State(*self._clock(), responses, {place: self._reading(place, responses) for place in read})

    @abstractmethod
    def hand_in(self) -> None: ...

    @abstractmethod
    def _store(self, changes: Mapping[int, Response]) -> None: ...

    @abstractmethod
    def _responses(self) -> dict[int, Response]: ...

    @abstractmethod
    def _clock(self) -> tuple[bool, float | None]:
        """Whether it is open, and the seconds left."""

    def _reading(self, position: int, responses: Mapping[int, Response]) -> Reading:
        box = self._paper.boxes[position - 1]
        return reading(self._variant.questions[box.number - 1], self._variant.boxes[box], responses[position].typed)


class ExamSlate(Slate):
    def __init__(self, exam: Exam, member: int) -> None:
        seat = exam.seat(member)
        if seat.seconds_left is None:
            raise UsageError("you have not started this exam.")
        super().__init__(exam.paper, exam.variant_at(seat), f"{exam.code}-{exam.id}")
        self._exam, self._member = exam, member

    def hand_in(self) -> None:
        self._exam.submit(self._member)

    def _store(self, changes: Mapping[int, Response]) -> None:
        if changes:
            self._exam.store(self._member, changes)

    def _responses(self) -> dict[int, Response]:
        return self._exam.responses(self._member)

    def _clock(self) -> tuple[bool, float | None]:
        seat = self._exam.seat(self._member)
        return self._exam.stage == "open" and seat.attendance == "sitting", seat.seconds_left


class MockSlate(Slate):
    """Its clock runs only while its page is open, as at the terminal."""

    def __init__(self, history: History, paper: Paper) -> None:
        self._seconds, self._last_call = 0.0, time.monotonic()
        self._stamps: dict[int, int] = {}
        self._sitting = open_mock(history, paper, paper.variants[0], timed=True, restart=False, timer=self._attended)
        super().__init__(paper, paper.variants[0], f"{paper.code}-{self._sitting.id}")

    @property
    def is_handed_in(self) -> bool:
        return not self._sitting.is_open()

    def hand_in(self) -> None:
        self._sitting.save()
        self._sitting.submit()

    def _attended(self) -> float:
        now = time.monotonic()
        self._seconds += min(now - self._last_call, _LONGEST_SILENCE)
        self._last_call = now
        return self._seconds

    def _store(self, changes: Mapping[int, Response]) -> None:
        for position, response in changes.items() if not self.is_handed_in else ():
            if response.stamp >= self._stamps.get(position, 0):
                self._sitting.put(position, response.typed, flagged=response.flagged)
                self._stamps[position] = response.stamp

    def _responses(self) -> dict[int, Response]:
        flagged, answers = self._sitting.flagged(), enumerate(self._sitting.answers(), 1)
        return {place: Response(typed, place in flagged, self._stamps.get(place, 0)) for place, typed in answers}

    def _clock(self) -> tuple[bool, float | None]:
        if self._sitting.has_expired():
            self.hand_in()
        return not self.is_handed_in, self._sitting.seconds_left

    def doubts(self) -> dict[int, str]:
        """Why answers would not be marked. Like the terminal's asking again, this may tell that one is close."""
        pairs = zip(self._variant.questions, self._variant.by_question(self._sitting.answers()), strict=True)
        judgements = (judgement for question, answers in pairs for judgement in judge(question, answers))
        return {place: each.problem for place, each in enumerate(judgements, 1) if each.verdict == "unreadable"}
