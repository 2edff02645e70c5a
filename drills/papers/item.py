"""What the questions in one place of a paper share, which a late student's question gets too."""

from typing import Annotated

from pydantic import Field

from drills.answers.tolerance import Tolerance
from drills.model.question import Question
from drills.papers.blueprint import Givens
from drills.support.schema import Id, Model, Text

VariantId = Annotated[str, Field(pattern=r"^[A-Z]{1,4}$")]


class Rewording(Model):
    old: Text
    new: Text
    only: tuple[VariantId, ...] = ()  # in these variants; in all, and for late students, if empty


class Item(Model):
    """The questions' numbers hang on its id, and not on its place."""

    id: Id
    givens: Givens = Field(default_factory=dict, repr=False)
    tolerance: Tolerance | None = None
    excluded: tuple[Id, ...] = ()  # facts and templates that the instructor turned down
    rewordings: tuple[Rewording, ...] = ()
    question: Question | None = Field(default=None, repr=False)  # a fixed one as its author wrote it
    apart: tuple[VariantId, ...] = ()  # variants that were edited alone, and are no model for others
