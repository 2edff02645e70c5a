"""Writes down a solver's arithmetic on some quantities as formulas that the reader of typed answers can evaluate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from drills.model.carrying import variable_names
from drills.model.question import LONGEST_FORMULA
from drills.support.numbers import exactly, places_needed
from drills.support.observed import Observed, Observer, Operation, bare
from drills.support.values import cells_of, map_cells

_SUM, _PRODUCT, _ATOM = range(3)


@dataclass(frozen=True)
class _Written:
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


def constant(value: Fraction | int) -> str:
    return _constant(Fraction(value)).text


def _constant(value: Fraction) -> _Written:
    if value.denominator <= 10**12:
        return _Written(exactly(value), _SUM if value < 0 else _PRODUCT if places_needed(value) is None else _ATOM)
    return _Written(f"{float(value):.15g}", _SUM if value < 0 else _ATOM)


def _applied(name: str, a: _Written, b: _Written) -> _Written:
    match name:
        case "+" if "0" in (a.text, b.text):
            return b if a.text == "0" else a
        case "-" if b.text == "0":
            return a
        case "*" if "1" in (a.text, b.text):
            return b if a.text == "1" else a
        case "+" | "-":
            return _Written(f"{a.text}{name}{b.within(_PRODUCT)}", _SUM)
        case "*" | "/":
            return _Written(f"{a.within(_PRODUCT)}{name}{b.within(_ATOM)}", _PRODUCT)
        case "^":
            return _Written(f"{a.within(_ATOM)}^{b.within(_ATOM)}", _PRODUCT)
        case "neg":
            return _Written(f"-{a.within(_ATOM)}", _SUM)
        case "log":
            return _Written(f"ln({a.text})/ln({b.text})", _PRODUCT)
    return _composite(name, a, b)


def _composite(name: str, a: _Written, b: _Written) -> _Written:
    match name:
        case "//":
            return _applied("floor", _applied("/", a, b), b)
        case "%":
            return _applied("-", a, _applied("*", b, _applied("//", a, b)))
        case "max" | "min":
            gap = _applied("abs", _applied("-", a, b), b)
            return _applied("/", _applied("+" if name == "max" else "-", _applied("+", a, b), gap), _Written("2"))
    return _Written(f"{name}({a.text})")


@dataclass(frozen=True)
class Traced:
    """A quantity as the solver found it, before it was replaced."""

    conditions: tuple[str, ...]  # under which the solver took this path
    formulas: tuple[str, ...]
    value: Any


class Tracer(Observer):
    """Goes on from `values` in place of the quantities of those names, which become the variables of `labels`."""

    def __init__(self, labels: Mapping[str, str], values: Mapping[str, Any], route: int = 0) -> None:
        self._labels, self._values, self._route = labels, values, route
        self.routes = 1  # the most that an `either` of the variables offered
        self._conditions: dict[str, None] = {}
        self.found: dict[str, Traced] = {}

    def named(self, name: str, value: Any) -> Any:
        if name not in self._labels:
            return value
        formulas = tuple(self._written(cell).text for cell in cells_of(value) if isinstance(cell, int | Fraction))
        self.found[name] = Traced(tuple(self._conditions), formulas, map_cells(bare, value))
        if name not in self._values:
            return value
        names = iter(variable_names(self._labels[name], len(cells_of(self._values[name]))))
        return map_cells(lambda cell: Observed(cell, self, _Written(next(names))), self._values[name])

    def applied(self, name: str, operation: Operation, operands: Sequence[Any]) -> Any:
        if name == "either":
            self.routes = max(self.routes, len(operands) if any(map(self.note_on, operands)) else 1)
            return operands[self._route % len(operands)]
        result = operation(*map(bare, operands))
        times_zero = name == "*" and any(not self.note_on(operand) and not bare(operand) for operand in operands)
        if times_zero or not (isinstance(result, int | Fraction) and any(map(self.note_on, operands))):
            return result
        written = _applied(name, self._written(operands[0]), self._written(operands[-1]))
        # One that is too long loses its variables, and so fails its check against the solver.
        return Observed(result, self, written) if len(written.text) <= LONGEST_FORMULA - 10 else result

    def compared(self, left: Any, relation: str, right: Any) -> None:
        if (self.note_on(left) or self.note_on(right)) and abs(bare(right)) < 10**100:
            self._conditions[f"{_applied('-', self._written(left), self._written(right)).text} {relation} 0"] = None

    def _written(self, value: Any) -> _Written:
        note: _Written | None = self.note_on(value)
        return note or _constant(Fraction(bare(value)))
