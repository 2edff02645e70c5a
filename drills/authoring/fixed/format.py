"""The file format."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt, field_validator, model_validator

from drills.answers.key import LETTERS, Typed
from drills.answers.tolerance import Tolerance
from drills.authoring.concepts.bank import Passage, Point
from drills.model.question import PART_LABELS, QuestionType
from drills.render.prose import as_markdown
from drills.support.schema import Difficulty, Id, Line, Marks, Model

MOST_IN_A_FILE = 1000


def _as_written(value: Any) -> Any:
    """A number or a list of them as the text that TOML read it from."""
    if isinstance(value, list):
        return f"[{','.join(str(_as_written(entry)) for entry in value)}]"
    return str(value) if isinstance(value, int | float) else value


def _with_ranges(variables: Any) -> Any:
    is_names = isinstance(variables, list) and all(isinstance(name, str) for name in variables)
    return dict.fromkeys(variables) if is_names else variables


Range = tuple[int | float, int | float]
Prose = Annotated[Passage, AfterValidator(as_markdown)]
Option = Annotated[Prose, BeforeValidator(_as_written)]


class Asking(Model):
    """What takes one answer."""

    text: Prose
    type: QuestionType | None = None  # what the rest implies; only an MSQ with one right option needs it
    options: Annotated[tuple[Option, ...], Field(max_length=len(LETTERS))] = ()
    shuffle: StrictBool = True
    key: Annotated[Typed, BeforeValidator(_as_written)] = ""
    decimals: Annotated[StrictInt, Field(ge=0, le=10)] | None = None
    tolerance: Tolerance | None = None
    variables: Annotated[dict[Line, Range | None], BeforeValidator(_with_ranges)] | None = None
    rubric: Annotated[tuple[Point, ...], Field(max_length=len(LETTERS))] = ()
    marks: Marks | None = None
    solution: Prose | None = None

    @field_validator("type", mode="before")
    @classmethod
    def _in_any_case(cls, type: Any) -> Any:
        return type.lower() if isinstance(type, str) else type


class FixedPart(Asking):
    follows: Line = ""  # its answer as a formula in the earlier parts' letters


class FixedQuestion(Asking):
    id: Id
    topic: Id = "own"
    difficulty: Difficulty = 2
    part: Annotated[tuple[FixedPart, ...], Field(max_length=len(PART_LABELS))] = ()

    @model_validator(mode="after")
    def _has_parts_or_an_answer(self) -> Self:
        if len(self.part) == 1:
            raise ValueError("it has one part. Give it another, or put that one's text and key in the question itself")
        if misplaced := self.model_fields_set & {*Asking.model_fields} - {"text", "type", "marks"} if self.part else ():
            raise ValueError(f"it has parts, so `{min(misplaced)}` belongs in one of them")
        return self

    @property
    def askings(self) -> Sequence[Asking]:
        return self.part or [self]


class FixedFile(Model):
    question: Annotated[tuple[FixedQuestion, ...], Field(min_length=1, max_length=MOST_IN_A_FILE)]
