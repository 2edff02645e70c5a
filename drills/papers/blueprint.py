"""What an exam should hold, before any question is drawn."""

import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field, StrictBool, StrictInt

from drills.answers.tolerance import Tolerance
from drills.authoring.givens import as_text
from drills.model.marking import Marking
from drills.model.question import QuestionType
from drills.render.figures.figure import Figure
from drills.support.schema import Difficulty, Line, Marks, Model, Text

MOST_QUESTIONS = 500

T = TypeVar("T")
OneOrMore = Annotated[
    tuple[T, ...],
    Field(fail_fast=True),
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
]

Givens = dict[Line, Annotated[Text, BeforeValidator(as_text)]]

_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


def _date_as_text(value: object) -> object:
    return str(value) if isinstance(value, datetime.date) else value


class Heading(Model):
    """What stands above the questions."""

    title: Line = "Practice paper"
    course: Line = ""
    date: Annotated[Line, BeforeValidator(_date_as_text)] = ""
    duration: Annotated[StrictInt, Field(ge=1, le=10_000)] | None = None  # minutes
    instructions: Text = ""
    logo: Figure | None = None
    formula_sheet: Text = ""
    marking: Annotated[Marking, _ANY_CASE] = "plain"


class Slot(Model):
    """`count` questions from the named topics and templates; from everything where none is named."""

    topic: OneOrMore[Line] = ()
    template: OneOrMore[Line] = ()
    type: OneOrMore[Annotated[QuestionType, _ANY_CASE]] = ()
    kind: Literal["numeric", "concept"] | None = None
    difficulty: OneOrMore[Difficulty] = ()
    count: Annotated[StrictInt, Field(ge=1, le=MOST_QUESTIONS)] = 1
    marks: Marks | None = None
    form: OneOrMore[Line] = ()
    exclude_form: OneOrMore[Line] = ()
    exclude_template: OneOrMore[Line] = ()
    exclude_statement: OneOrMore[Text] = ()  # by its id, or by some of its words
    givens: Givens = Field(default_factory=dict)  # pinned; the others are drawn
    tolerance: Tolerance | None = None
    catch_all: StrictBool | None = None  # concept MCQs end in "All of the above" and "None of the above"


class Section(Model):
    title: Line = ""
    slot: Annotated[tuple[Slot, ...], Field(min_length=1, max_length=MOST_QUESTIONS, fail_fast=True)]


class Blueprint(Heading):
    summary: Line = ""
    section: Annotated[tuple[Section, ...], Field(min_length=1, max_length=MOST_QUESTIONS, fail_fast=True)]
