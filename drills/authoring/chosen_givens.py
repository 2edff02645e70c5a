"""A checked question from givens that a user supplies."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from drills.answers.kind import Choice, Decimal
from drills.authoring.compose import compose
from drills.authoring.givens import UnsuitableError, as_text, require
from drills.authoring.precision import sharpened
from drills.authoring.solved import Solved
from drills.authoring.template import Template
from drills.model.question import Question, QuestionType
from drills.support.errors import UsageError, unknown
from drills.support.rng import Rng
from drills.support.schema import describe
from drills.support.values import Value


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    givens: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise UsageError(f"write each given as NAME=VALUE with no spaces, not {assignment[:40]!r}.")
        if name in givens:
            raise UsageError(f"{name!r} is given twice.")
        givens[name] = value
    return givens


def solve(
    template: type[Template],
    givens: Mapping[str, Any],
    decimals: int | None,
    type: QuestionType | None = None,
    rng: Rng | None = None,
) -> tuple[Question, Value]:
    """The question for these givens, and its unrounded answer."""
    if strange := [name for name in givens if name not in template.model_fields]:
        raise UsageError(f"{template.id}: {unknown('given', strange[0], template.model_fields)}")
    try:
        solved = _verified(template(**givens), decimals)
        type = type or ("mcq" if isinstance(solved.kind, Choice) else "nat")
        require(type == "nat" or solved.key is not None, "an infinite answer cannot be an option")
        question = compose(solved, type, rng or Rng(template.id))
    except ValidationError as error:
        missing = not givens or error.errors()[0]["type"] == "missing"
        hint = f" It takes: {signature(template)}" if missing else ""
        raise UsageError(f"{template.id}: {describe(error, template, suggest=False)}{hint}") from error
    except UnsuitableError as reason:
        raise UsageError(f"{template.id}: {reason}.") from reason
    return question, solved.value


def signature(template: type[Template]) -> str:
    """`n k [stride=1]`."""
    return " ".join(
        name if field.is_required() else f"[{name}]" if field.default is None else f"[{name}={as_text(field.default)}]"
        for name, field in template.model_fields.items()
        if name != "setting"
    )


def _verified(template: Template, decimals: int | None) -> Solved:
    """Chosen givens cannot be drawn again, so a key that would be too vague gets more places."""
    kind = template.answer_kind()
    if decimals is not None and isinstance(kind, Decimal):
        kind = replace(kind, places=decimals)
    solved = Solved(template, kind)
    solved.verify()
    finer = sharpened(solved, kind, chosen=decimals is not None) if isinstance(kind, Decimal) else kind
    return solved if finer == kind else Solved(template, finer)
