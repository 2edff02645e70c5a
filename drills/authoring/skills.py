"""A skill is anything that papers and practice can draw questions from."""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Literal, Protocol

from drills.authoring.solved import Solved
from drills.model.question import Question, QuestionType
from drills.support.errors import UsageError
from drills.support.rng import Rng


class ExhaustedError(UsageError):
    """Every question that the skill can make is forbidden."""


@dataclass(frozen=True)
class Profile:
    id: str
    topic: str
    kind: Literal["numeric", "concept"]
    summary: str
    types: tuple[QuestionType, ...]
    difficulty: int
    marks: Fraction
    minutes: float

    def marks_as(self, type: QuestionType) -> Fraction:
        """An MSQ asks for four judgements, so it earns a mark more."""
        return self.marks + (type == "msq")

    def minutes_as(self, type: QuestionType) -> float:
        return self.minutes * (1.5 if type == "msq" else 1)


@dataclass(frozen=True)
class Request:
    type: QuestionType
    catch_all: bool | None = None  # whether a concept MCQ ends in "All" and "None of the above"; None: at times
    forbid: Set[str] = frozenset()  # fingerprints already in this paper
    avoid: Set[str] = frozenset()  # identities that other students have; repeated only when none is left
    verify: Callable[[Solved], None] = Solved.verify
    rejected: Counter[str] = field(default_factory=Counter)  # why draws were thrown away


class Skill(Protocol):
    @property
    def profile(self) -> Profile: ...

    @property
    def file(self) -> Path: ...

    @property
    def capacity(self) -> float:
        """About how many questions one paper can take from it."""
        ...

    def question(self, rng: Rng, request: Request) -> Question: ...
