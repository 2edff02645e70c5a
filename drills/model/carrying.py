"""Follow-through: what a part's answer would be if the student's own earlier answers were right."""

import operator
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from drills.answers.algebra import read_written
from drills.answers.equivalence import Point, is_zero, value_at
from drills.answers.expression import parse
from drills.answers.formula import is_substantial, points_of
from drills.answers.judgement import Judgement
from drills.answers.key import numbers_in
from drills.answers.kinds import KINDS
from drills.answers.numerals import Expectation
from drills.answers.spelling import UnreadableError
from drills.answers.tree import Tree, value_of
from drills.model.question import Case, Part

WIDEST_SHARE = Fraction(1, 50)  # of a key, which its range may reach to either side

Variables = Mapping[str, Fraction]

_VARIABLE = re.compile(r"\b[a-d](?:_\d+)?\b")
_PLACE = re.compile(r"\{([a-d])\}")
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_RELATIONS |= {"==": operator.eq, "!=": operator.ne}


def variable_names(label: str, count: int) -> list[str]:
    return [label] if count == 1 else [f"{label}_{place}" for place in range(1, count + 1)]


def labels_in(*formulas: str) -> set[str]:
    return {name[0] for formula in formulas for name in _VARIABLE.findall(formula)}


def cases_for(cases: Sequence[Case], variables: Variables) -> list[Case]:
    """Several hold where students take several routes. The solver's own is the first."""
    holding = []
    for case in cases:
        with suppress(UnreadableError, KeyError, ValueError):
            holding += [case] if all(_holds(condition, variables) for condition in case.when) else []
    return holding


def values_of(case: Case, variables: Variables) -> list[Fraction] | None:
    """None where the formula has no value, as at a division by zero."""
    try:
        return [value_of(_tree(formula), variables).settled() for formula in case.values]
    except (UnreadableError, KeyError):
        return None


def _holds(condition: str, variables: Variables) -> bool:
    formula, relation, _ = condition.rsplit(" ", 2)
    return bool(_RELATIONS[relation](value_of(_tree(formula), variables).settled(), 0))


@lru_cache(maxsize=4096)
def _tree(formula: str) -> Tree:
    return parse(formula, Expectation(whole=False), _VARIABLE.findall(formula))


def by_its_rule(part: Part, answers: Mapping[str, str]) -> Part | None:
    """With the key that its rule gives from these earlier answers, or None if that has no value."""
    key = _PLACE.sub(lambda place: f"({answers.get(place[1], '')})", part.rule)
    tree = read_written(key)
    if part.points:
        return part.model_copy(update={"key": key, "mistakes": ()})
    value = value_at(tree, Point((), ""))
    is_usable = value is not None and len(part.values) == 1 and (part.unit or abs(value - round(value)) < 1e-20)
    return part.moved([value], part.margins) if value is not None and is_usable and abs(value) < 10**30 else None


@dataclass(frozen=True)
class Followed:
    """`part` with the key that the student's own working leads to."""

    part: Part
    errors: list[str]  # the labels of the wrong answers that it rests on
    barred: bool  # an answer, or this result, is impossible or leaves nothing to work out


@dataclass
class Trail:
    """One student's values so far. A part left without one counts as worked correctly from those before it."""

    _variables: dict[str, Fraction] = field(default_factory=dict)
    _texts: dict[str, str] = field(default_factory=dict)  # each answer as a rule takes it
    _rounding: dict[str, Fraction] = field(default_factory=dict)  # how far the student's unrounded value may lie off
    _errors: dict[str, list[str]] = field(default_factory=dict)
    _spoilt: set[str] = field(default_factory=set)  # parts from which nothing is carried

    def follow(self, part: Part) -> list[Followed]:
        followed = [self._by(case, part) for case in cases_for(part.follows, self._variables)]
        return [each for each in (*followed, self._by_rule(part)) if each]

    def _by_rule(self, part: Part) -> Followed | None:
        labels = set(_PLACE.findall(part.rule))
        errors = sorted({error for label in labels for error in self._errors.get(label, ())})
        try:
            moved = by_its_rule(part, self._texts) if errors else None
        except UnreadableError:  # with the student's answers in it, it nests too deep
            return None
        return Followed(moved, errors, bool(labels & self._spoilt) or _leaves_nothing(moved)) if moved else None

    def _by(self, case: Case, part: Part) -> Followed | None:
        errors = self._errors_in(case.values) or self._errors_in(case.when)
        barred = bool((labels_in(*case.values) or labels_in(*case.when)) & self._spoilt)
        if part.options:
            return Followed(part.model_copy(update={"key": case.values[0], "mistakes": ()}), errors, barred)
        values = values_of(case, self._variables)
        if values is None or len(values) != len(part.values) or max(map(abs, values)) > 10**30:
            return None
        if not part.unit and any(value.denominator > 1 for value in values):
            return None
        moved = part.moved(values, self._margins(part, case, values))
        return Followed(moved, errors, barred or _leaves_nothing(moved))

    def add(self, part: Part, judgement: Judgement, followed: Followed | None) -> None:
        is_own = bool(judgement.read_as) if part.points else len(judgement.values) == len(part.values) > 0
        self._texts[part.label] = judgement.read_as if is_own else (followed.part if followed else part).key
        values = judgement.values if is_own else (followed.part if followed else part).values
        names = variable_names(part.label, len(values)) if values else []
        self._variables |= dict(zip(names, values, strict=True))
        # A student who went on from a right answer's unrounded value meets the next key itself.
        is_right = judgement.verdict == "correct" or part.accepts(values)
        self._rounding |= dict.fromkeys(names, Fraction() if is_right else part.unit / 2)
        if is_right:
            return
        inherited = followed.errors if followed and (judgement.verdict == "carried" or not is_own) else []
        self._errors[part.label] = inherited if inherited or not is_own else [part.label]
        if part.points:
            is_spoilt = is_own and judgement.verdict != "carried" and not is_substantial(part, judgement)
        else:
            is_spoilt = not KINDS[part.answer].can_be_carried(part, values)
        if is_spoilt or (followed and followed.barred and not is_own):
            self._spoilt.add(part.label)

    def _errors_in(self, formulas: Sequence[str]) -> list[str]:
        return sorted({error for label in labels_in(*formulas) for error in self._errors.get(label, ())})

    def _margins(self, part: Part, case: Case, values: Sequence[Fraction]) -> list[Fraction]:
        """The part's own, in proportion, and what the student's rounding of an earlier answer adds."""
        scale = max(map(abs, values))
        growth = max(scale / (max(map(abs, part.values)) or 1), Fraction(1))
        margins = [part.unit + (margin - part.unit) * growth for margin in part.margins]
        for name in {name for formula in case.values for name in _VARIABLE.findall(formula) if self._rounding[name]}:
            ends = (self._variables[name] + side * self._rounding[name] for side in (-1, 1))
            nudged = (values_of(case, self._variables | {name: end}) or values for end in ends)
            margins = [m + max(abs(a - v), abs(b - v)) for m, v, a, b in zip(margins, values, *nudged, strict=True)]
        return [min(margin, max(own, WIDEST_SHARE * scale)) for margin, own in zip(margins, part.margins, strict=True)]


def _leaves_nothing(moved: Part) -> bool:
    """Its key is 0, or cannot be."""
    if moved.points:
        return is_zero(read_written(moved.key), points_of(moved))
    return moved.accepts([Fraction()] * len(moved.values)) or not KINDS[moved.answer].is_possible(moved, moved.values)


def is_a_named_mistake(part: Part, judgement: Judgement) -> bool:
    return any(numbers_in(mistake.key) == judgement.values for mistake in part.mistakes)
