"""Shares a question's marks among its parts."""

from collections.abc import Sequence
from fractions import Fraction

from drills.model.question import Part, Question

_GRAINS = [Fraction(1, parts) for parts in (2, 4, 10, 100)]


def worth(question: Question, marks: Fraction) -> Question:
    """With these marks in all."""
    if marks == question.marks:
        return question
    return with_parts_worth(question, _shares(marks, [part.marks for part in question.parts]))


def with_parts_worth(question: Question, marks: Sequence[Fraction]) -> Question:
    if [part.marks for part in question.parts] == [*marks]:
        return question
    return question.model_copy(update={"parts": tuple(map(_part_worth, question.parts, marks))})


def _part_worth(part: Part, marks: Fraction) -> Part:
    shares = _shares(marks, [point.marks for point in part.rubric]) if part.rubric else []
    rubric = (point.model_copy(update={"marks": share}) for point, share in zip(part.rubric, shares, strict=True))
    return part.model_copy(update={"marks": marks, "rubric": tuple(rubric)})


def _shares(marks: Fraction, weights: Sequence[Fraction]) -> list[Fraction]:
    """In proportion, to the roundest step that leaves no part without marks. The later parts get what is left over."""
    exact = [marks * weight / sum(weights) for weight in weights]
    if len(exact) == 1 or all(share % _GRAINS[1] == 0 for share in exact):
        return exact
    grain = next((grain for grain in _GRAINS if min(exact) >= grain), _GRAINS[-1])
    while grain > min(exact):
        grain /= 10
    shares = [share // grain * grain for share in exact]
    for place in sorted(range(len(shares)), key=lambda place: (shares[place] - exact[place], -place)):
        shares[place] += min(grain, marks - sum(shares))
    return shares
