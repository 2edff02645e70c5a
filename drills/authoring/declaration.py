"""What a template's class says of itself, checked before anything is drawn."""

import inspect
from fractions import Fraction
from typing import Annotated

from pydantic import Field, InstanceOf, ValidationError

from drills.answers.kind import Choice, Kind
from drills.authoring.blame import place
from drills.authoring.skills import Profile
from drills.authoring.template import Template
from drills.model.question import QuestionType
from drills.support.errors import TemplateError
from drills.support.schema import Id, Marks, Model, describe


class _Declaration(Model):
    id: Id
    topic: Id
    answer: InstanceOf[Kind]  # type: ignore[type-arg]
    setup: str
    ask: str
    steps: Annotated[tuple[str, ...], Field(min_length=1)] | str
    difficulty: Annotated[int, Field(ge=1, le=3)]
    marks: Marks
    minutes: Annotated[float, Field(gt=0, le=600)]


def profile_of(template: type[Template]) -> Profile:
    if clashing := template.model_fields.keys() & {*_Declaration.model_fields, *vars(Template), "this", "value"}:
        name = min(clashing)
        raise TemplateError(f"{place(template, f'{name}:')}: '{name}' is reserved, and cannot be annotated as a given.")
    try:
        declared = _Declaration(**{n: getattr(template, n) for n in _Declaration.model_fields if hasattr(template, n)})
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise TemplateError(f"{place(template, f'{name} =')}: {describe(error, _Declaration)}") from error
    types: list[QuestionType] = ["mcq"] if isinstance(template.answer, Choice) else ["nat", "mcq"]
    return Profile(
        id=declared.id,
        topic=declared.topic,
        kind="numeric",
        summary=inspect.cleandoc(template.__doc__ or "").partition("\n")[0],
        types=(*types, "msq") if template.claims is not Template.claims else tuple(types),
        difficulty=declared.difficulty,
        marks=Fraction(declared.marks),
        minutes=declared.minutes,
    )
