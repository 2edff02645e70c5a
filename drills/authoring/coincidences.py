"""Draws in which two quantities happen to be equal, so that confusing them would go unnoticed."""

from collections.abc import Iterable
from fractions import Fraction

from drills.answers.array import Array
from drills.authoring.claims import STATEMENTS
from drills.authoring.skills import Offer
from drills.authoring.solved import Solved
from drills.model.question import QuestionType


def has_coincidences(solved: Solved, type: QuestionType, offer: Offer) -> bool:
    if type == "multi":
        names = [name for name in offer.parts if name in solved.asks]
        return _distinct(solved, names) < len(names)
    if type == "msq":
        stated = {name for name in solved.asks if not isinstance(solved.kind_of(name), Array)}
        return _distinct(solved, stated | {claim.quantity for claim in solved.own_claims}) < STATEMENTS
    return False


def _distinct(solved: Solved, names: Iterable[str]) -> int:
    """A sign alone does not tell two values apart, and no truth value repeats another."""
    values = ((name, solved.exact(name)) for name in names)
    return len({abs(v) if isinstance(v, Fraction) else name if isinstance(v, bool) else v for name, v in values})
