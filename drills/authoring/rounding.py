"""How far an answer can move for a student who rounds along the way.

The student keeps three decimals, and at least three significant digits, of each value that they write down.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from drills.authoring.runs import observed_run
from drills.authoring.template import Template
from drills.support import reals
from drills.support.numbers import places_needed, round_half_away
from drills.support.observed import Observed, Observer, Operation, bare
from drills.support.values import cells_of, map_cells

KEPT_DECIMALS = 3

Errors = Mapping[float, float]  # for each independent rounding, the most that it adds; known ones have keys below 0

_JUST_OVER = 1 + 1e-9  # so that a float's own error never decides a tie
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1, "^": 1}  # nobody writes these steps down
_STEPWISE = ("floor", "ceil", "//", "%")
_SIGN_ONLY = ("neg", "abs", "max", "min")


def _places_kept(size: float, decimals: int) -> int:
    return max(decimals, decimals - 1 - math.floor(math.log10(size))) if size else decimals


class Student(Observer):
    """Rounds each named quantity, and the results of the operations in `rounds`. `route` picks among `either`."""

    def __init__(self, rounds: Collection[str] = (), route: int = 0, decimals: int = KEPT_DECIMALS) -> None:
        self._rounds, self._route, self._decimals = rounds, route, decimals
        self._found: dict[str, Any] = {}

    def work(self, template: Template) -> Mapping[str, Any]:
        """Each quantity as it stands before it is rounded in its turn."""
        return {**observed_run(template, self), **self._found}

    def given(self, value: Any) -> Any:
        return Observed(value, self, "given") if self._rounds and isinstance(value, Fraction) else value

    def named(self, name: str, value: Any) -> Any:
        self._found[name] = value
        return map_cells(lambda cell: self.given(self._kept(cell)), value)

    def applied(self, name: str, operation: Operation, operands: Sequence[Any]) -> Any:
        if name == "either":
            return operands[self._route % len(operands)]
        used = [self._kept(x) if self.note_on(x) in self._rounds else bare(x) for x in operands]
        if name == "log" and self._route % 2:  # on a calculator that has only ln
            used = [self._kept(bare(reals.log(operand))) for operand in used]
            return Observed(used[0] / used[1], self, name)
        result = operation(*used)
        return Observed(result, self, name) if isinstance(result, Fraction) else result

    def would_round(self, value: Any) -> bool:
        numbers = (bare(cell) for cell in cells_of(value) if isinstance(cell, float | Fraction))
        return any(self._kept(number) != number for number in numbers)

    def _kept(self, value: Any) -> Any:
        value = bare(value)
        if isinstance(value, float) and math.isfinite(value):
            return round(value, _places_kept(abs(value), self._decimals))
        if isinstance(value, Fraction) and value.denominator > 1:
            return round_half_away(value, _places_kept(abs(float(value)), self._decimals))
        return value


@dataclass(frozen=True, slots=True)
class _Note:
    errors: Errors  # that it inherits
    state: Literal["exact", "partial sum", "to be rounded"]


class _Estimator(Observer):
    """Carries each rounding through the working, to first order."""

    def __init__(self, decimals: int) -> None:
        self._decimals = decimals

    def given(self, value: Any) -> Any:
        if not isinstance(value, Fraction):
            return value
        return Observed(value, self, _Note({}, "to be rounded" if places_needed(value) is None else "exact"))

    def named(self, name: str, value: Any) -> Any:
        return map_cells(self._written_down, value)

    def _written_down(self, value: Any) -> Any:
        note = self.note_on(value)
        if not isinstance(value, Fraction) or (note and note.state != "partial sum"):
            return value
        return Observed(bare(value), self, _Note(note.errors if note else {}, "to be rounded"))

    def applied(self, name: str, operation: Operation, operands: Sequence[Any]) -> Any:
        if name in _NEUTRAL and type(operands[1]) is not Observed and operands[1] == _NEUTRAL[name]:
            return operands[0]
        if name in ("+", "*") and type(operands[0]) is not Observed and operands[0] == _NEUTRAL[name]:
            return operands[1]
        plain = [bare(operand) for operand in operands]
        result = operation(*plain)
        if name in _STEPWISE or not isinstance(result, Fraction):
            return result
        if name == "either":
            return Observed(result, self, _Note(max(map(self.inherited, operands), key=_reach), "to be rounded"))
        if name in _SIGN_ONLY:
            source = operands[plain.index(result)] if name in ("max", "min") else operands[0]
            sign = 1 if bare(source) == result else -1
            errors: Errors = {rounded: sign * error for rounded, error in self.inherited(source).items()}
            return Observed(
                result, self, _Note(errors, note.state if (note := self.note_on(source)) else "to be rounded")
            )
        adds = name in ("+", "-")
        carried = [self._as_used(operand, adds) for operand in operands]
        errors = _combined(carried, _slopes(name, plain, result)) if any(carried) else {}
        if name == "log" and result.denominator > 10**6:  # most calculators reach it as ln x / ln b
            top, bottom = math.log(plain[0]), math.log(plain[1])
            roundings = [errors, self._own(top), self._own(bottom)]
            errors = _combined(roundings, [1, 1 / bottom, -top / bottom**2])
        gains_no_digit = adds and all(map(self._has_few_decimals, plain))
        return Observed(result, self, _Note(errors, "partial sum" if gains_no_digit else "to be rounded"))

    def _has_few_decimals(self, value: Fraction) -> bool:
        """Once it is rounded. A value below a tenth keeps more."""
        return 10 * abs(value.numerator) >= value.denominator or 10**self._decimals % value.denominator == 0

    def inherited(self, value: Any) -> Errors:
        note: _Note | None = self.note_on(value)
        return note.errors if note else {}

    def _as_used(self, value: Any, adds: bool) -> Errors:
        """A sum of rounded terms needs no rounding of its own before it is complete."""
        note, errors = self.note_on(value), self.inherited(value)
        if note and (note.state == "exact" or (adds and note.state == "partial sum")):
            return errors
        if value.denominator == 1 and not errors:
            return errors
        exact, size = bare(value), value.numerator / value.denominator
        places = _places_kept(abs(size), self._decimals)
        if 10**places % value.denominator == 0:  # it is short, unless the student's has been moved already
            return _combined([errors, {1 + abs(size): 0.5 / 10**places}], [1, 1]) if errors else errors
        if not errors and 10**20 % value.denominator == 0:  # everyone rounds it alike, so its error is known
            return {-abs(size): float(round_half_away(exact, places) - exact)}
        return _combined([errors, self._own(size)], [1, 1])

    def _own(self, value: float) -> Errors:
        """Numbers that lose the same digits, such as 4/9 and 13/9, are rounded the same way."""
        scale = 10.0 ** _places_kept(abs(value), self._decimals)
        return {round(abs(value) * scale % 1, 6): math.copysign(0.5 / scale, value)}


def _slopes(name: str, operands: Sequence[Any], exact: Fraction) -> Sequence[float]:
    if name in ("+", "-"):
        return 1, 1 if name == "+" else -1
    a, b, result = (x.numerator / x.denominator for x in (operands[0], operands[-1], exact))
    try:
        match name:
            case "*":
                return b, a
            case "/":
                return 1 / b, -result / b
            case "^":
                return b * result / a, result * math.log(abs(a))
            case "log":
                return 1 / (a * math.log(b)), 0
        return (1 / a if name == "ln" else result if name == "exp" else 1 / (2 * result),)
    except ZeroDivisionError:
        return [0] * len(operands)


def _combined(errors: Sequence[Errors], slopes: Sequence[float]) -> Errors:
    total: dict[float, float] = {}
    for each, slope in zip(errors, slopes, strict=True):
        for rounded, error in each.items() if slope else ():
            total[rounded] = total.get(rounded, 0) + slope * error
    return total


def _reach(errors: Errors) -> float:
    """Every rounding at its worst; of many unknown ones, three standard deviations, as each is uniform."""
    unknown = [abs(error) for source, error in errors.items() if source >= 0]
    known = sum(abs(error) for source, error in errors.items() if source < 0)
    return known + min(sum(unknown), math.sqrt(3) * math.hypot(*unknown))


class Reach:
    """Other routes round other numbers of the same sizes, which is why no error is taken to be lucky."""

    def __init__(self, template: Template, decimals: int) -> None:
        self._estimator = _Estimator(decimals)
        self._estimated = observed_run(template, self._estimator)
        # One who really rounds sees through floats and branches too.
        student = Student(decimals=decimals)
        self._rounded = student.work(template) if any(map(student.would_round, self._estimated.values())) else {}

    def of(self, name: str, exact: Sequence[Fraction]) -> list[Fraction]:
        """For each cell of the quantity."""
        reaches = [0.0] * len(exact)
        if len(cells := cells_of(self._estimated.get(name))) == len(exact):
            reaches = [_reach(self._estimator.inherited(cell)) for cell in cells]
        if len(cells := cells_of(self._rounded.get(name))) == len(exact):
            gaps = (
                abs(bare(c) - e) if isinstance(c, float | Fraction) else 0 for c, e in zip(cells, exact, strict=True)
            )
            reaches = [max(reach, float(gap)) for reach, gap in zip(reaches, gaps, strict=True)]
        return [Fraction(reach * _JUST_OVER) if math.isfinite(reach) else Fraction() for reach in reaches]
