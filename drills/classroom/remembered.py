"""Judges each answer once, since a server grades the whole sheet again after every change to one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from drills.model.marking import Graded, Marking, grade
from drills.model.question import Question


@dataclass(frozen=True)
class _Held:
    """A question by its identity, which is far quicker to compare. Holding it keeps that from passing to another."""

    identity: int
    question: Question = field(compare=False)


def remembered_grade(question: Question, answers: Sequence[str], marking: Marking) -> Graded:
    return _grade(_Held(id(question), question), marking, *answers)


@lru_cache(maxsize=2**15, typed=True)  # enough for 1,000 students on 30 questions
def _grade(held: _Held, marking: Marking, *answers: str) -> Graded:
    return grade(held.question, answers, marking)
