"""Puts a solved set of givens as a NAT, an MCQ or an MSQ."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import ValidationError

from drills.answers.kind import Decimal
from drills.authoring import claims
from drills.authoring.blame import fault
from drills.authoring.options import distractors
from drills.authoring.solved import Solved
from drills.authoring.template import Mistake
from drills.model.question import LETTERS, Question, QuestionType
from drills.support.rng import Rng
from drills.support.schema import describe
from drills.support.values import spelled

MSQ_ASK = "Which of these statements are true?"


def compose(solved: Solved, type: QuestionType, rng: Rng, options: int = 4) -> Question:
    if type == "nat":
        return _nat(solved)
    return _mcq(solved, rng, options) if type == "mcq" else _msq(solved, rng)


def _nat(solved: Solved) -> Question:
    kind = solved.kind
    precision = {"places": kind.places, "log_base": kind.log_base} if isinstance(kind, Decimal) else {}
    return _question(
        solved,
        [solved.fill(solved.template.ask), kind.typed_instruction()],
        type="nat",
        answer=kind.name,
        key=_typed_key(solved),
        mistakes=[_known(mistake, kind.key(mistake.value)) for mistake in solved.mistakes],
        solution=solved.steps,
        **precision,
    )


def _typed_key(solved: Solved) -> str:
    if solved.key is not None:
        return solved.kind.key(solved.key)
    if isinstance(solved.kind, Decimal) and solved.value in (math.inf, -math.inf):
        return str(solved.value)
    raise fault(solved.template, f"the answer {spelled(solved.value)} is not a {solved.kind.name} value.", "answer =")


def _mcq(solved: Solved, rng: Rng, count: int) -> Question:
    kind = solved.kind
    wrong = distractors(kind, solved.key, [mistake.value for mistake in solved.mistakes], count - 1, rng)
    values = rng.shuffled([solved.key, *wrong])
    letters = dict(zip(values, LETTERS, strict=False))
    return _question(
        solved,
        [solved.fill(solved.template.ask), kind.options_instruction()],
        type="mcq",
        answer="choice",
        options=[kind.shown(value) for value in values],
        key=letters[solved.key],
        mistakes=[_known(m, letters[m.value]) for m in solved.mistakes if m.value in letters],
        solution=solved.steps,
    )


def _msq(solved: Solved, rng: Rng) -> Question:
    lettered = dict(zip(LETTERS, claims.statements(solved, rng), strict=False))
    notes = {s.kind.options_instruction() for s in lettered.values() if s.kind}
    return _question(
        solved,
        [MSQ_ASK, *sorted(notes)],
        type="msq",
        answer="choice",
        options=[statement.text for statement in lettered.values()],
        key=",".join(letter for letter, statement in lettered.items() if statement.true),
        mistakes=[_known(m, letter) for letter, statement in lettered.items() for m in statement.mistakes],
        solution=[*solved.steps, *option_verdicts(lettered.values())],
    )


def option_verdicts(statements: Iterable[claims.Statement]) -> list[str]:
    return [
        f"**({letter}) is {str(statement.true).lower()}.** {statement.explanation}".strip()
        for letter, statement in zip(LETTERS, statements, strict=False)
    ]


def _known(mistake: Mistake, key: str) -> dict[str, str]:
    return {"id": mistake.id, "message": mistake.message, "key": key}


def _question(solved: Solved, asking: Sequence[str], **fields: Any) -> Question:
    template = solved.template
    stem = solved.fill(template.setup) + "\n\n" + " ".join(filter(None, asking))
    fields |= {"template": template.id, "topic": template.topic, "marks": template.marks, "stem": stem.strip()}
    fields |= {"givens": template.givens(), "check": "witness" if template.has_witness() else "none"}
    try:
        return Question.model_validate(fields)
    except ValidationError as error:
        raise fault(template, describe(error, Question)) from error
