"""A skill is anything that papers and practice can draw questions from."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Generic, Literal, Protocol, TypeVar, get_args

from drills.authoring.solved import Solved, Verify
from drills.model.question import FIXED, Question, QuestionType
from drills.support.errors import UsageError, unknown
from drills.support.rng import Rng

T = TypeVar("T")

ONE_ANSWER: tuple[QuestionType, ...] = ("nat", "mcq", "msq")
_EXTRA_TIME = {"msq": 1.5, "multi": 1.25}


class ExhaustedError(UsageError):
    """Every question that the skill can make is forbidden."""


@dataclass(frozen=True)
class Offer:
    """One form of a skill, as a plan sees it."""

    id: str
    types: tuple[QuestionType, ...]
    difficulty: int
    marks: Fraction
    minutes: float
    parts: Mapping[str, Fraction] = field(default_factory=dict, hash=False)  # each quantity's marks
    backwards: bool = False
    capacity: float = math.inf  # how many of its questions one paper can hold, where that is known

    @property
    def is_fixed(self) -> bool:
        """Its author wrote it whole, and set its marks."""
        return self.id == FIXED

    def marks_as(self, type: QuestionType) -> Fraction:
        """An MSQ asks for four judgements, so it earns a mark more."""
        if type == "multi":
            return sum(self.parts.values(), Fraction())
        return self.marks + (type == "msq" and not self.is_fixed)

    def minutes_as(self, type: QuestionType) -> float:
        return self.minutes * _EXTRA_TIME.get(type, 1)


@dataclass(frozen=True)
class Profile:
    id: str
    topic: str
    kind: Literal["numeric", "concept"]
    summary: str
    difficulty: int
    marks: Fraction
    minutes: float
    forms: tuple[Offer, ...]
    figure: bool = False  # some of its questions show one
    names: tuple[str, ...] = ()  # other words for it

    @property
    def types(self) -> tuple[QuestionType, ...]:
        return tuple(type for type in get_args(QuestionType) if any(type in form.types for form in self.forms))

    def form(self, id: str) -> Offer:
        forms = {form.id: form for form in self.forms}
        if id not in forms:
            raise UsageError(f"{self.id}: {unknown('form', id, forms)}")
        return forms[id]


@dataclass(frozen=True)
class Deferred(Generic[T]):
    """A template or a group that is known by its profile, and loaded when it is first drawn from."""

    profile: Profile
    load: Callable[[], T]


@dataclass(frozen=True)
class Request:
    type: QuestionType
    form: str = ""  # any that comes as this type, if empty
    givens: Mapping[str, Any] = field(default_factory=dict)  # pinned
    like: Question | None = None  # another student's, whose amount of work it must have
    catch_all: bool | None = None  # whether a concept MCQ ends in "All" and "None of the above"; None: at times
    forbid: Set[str] = frozenset()  # what the paper's other questions rule out
    avoid: Set[str] = frozenset()  # identities that other students have; repeated only when none is left
    verify: Verify = Solved.verify
    rejected: Counter[str] = field(default_factory=Counter)  # why draws were thrown away

    def forms_among(self, profile: Profile) -> list[Offer]:
        forms = [profile.form(self.form)] if self.form else [f for f in profile.forms if self.type in f.types]
        if not forms:
            raise UsageError(f"{profile.id} comes as {' and '.join(profile.types)}, not as {self.type}.")
        return forms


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


@dataclass(frozen=True)
class Task:
    """A question to draw: one form of a skill, as one type."""

    skill: Skill
    form: Offer
    type: QuestionType

    @property
    def id(self) -> str:
        return self.skill.profile.id

    @property
    def minutes(self) -> float:
        return self.form.minutes_as(self.type)

    @property
    def earns_part_marks(self) -> bool:
        return self.type in ("multi", "written")

    @property
    def is_one_of_many_facts(self) -> bool:
        """Whether a question shows only a little of what there is to learn."""
        return self.skill.profile.kind == "concept" and self.form.capacity > 1


def tasks_of(skill: Skill, types: Sequence[str] = (), difficulties: Sequence[int] = ()) -> list[Task]:
    """Each type with each form that comes as it, in the order of the types. Naming none allows all."""
    forms = [form for form in skill.profile.forms if form.difficulty in difficulties or not difficulties]
    wanted = [type for type in skill.profile.types if type in types or not types]
    return [Task(skill, form, type) for type in wanted for form in forms if type in form.types]


def nearest_task(skill: Skill, form: str, type: str) -> Task:
    """A stored attempt may name no form, or one that the skill no longer has."""
    return max(tasks_of(skill), key=lambda task: (task.form.id == form, task.type == type))


def time_needed(tasks: Iterable[Task]) -> int:
    """For a paper of them, in round minutes."""
    return 5 * math.ceil(sum(task.minutes for task in tasks) / 5)


def described(skill: Skill) -> str:
    """One that is no template."""
    return "a fixed question" if skill.profile.forms[0].is_fixed else "a group of concept statements"
