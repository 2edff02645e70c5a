"""Finds how each part follows from the earlier ones, and checks that against the solver with those pinned."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, cycle
from typing import Any

from drills.authoring.asked import Asked
from drills.authoring.formulas import Traced, Tracer, constant
from drills.authoring.runs import observed_run
from drills.authoring.solved import Solved
from drills.model.carrying import Variables, cases_for, labels_in, values_of, variable_names
from drills.model.question import LONGEST_FORMULA, MOST_CASES, MOST_CONDITIONS, PART_LABELS, Case
from drills.support.values import agree, cells_of, map_cells, plain

Values = Mapping[str, Any]  # a student's answers, by quantity

_FACTORS = (("1.31", "0.83", "1.17"), ("0.57", "1.09", "0.71"), ("-0.9", "-1.2", "0.6"))


@dataclass(frozen=True)
class _Probe:
    values: Values
    variables: Variables
    found: Mapping[str, Traced]
    named: bool  # a named mistake gives these values
    routes: int


class Follows:
    def __init__(self, solved: Solved, parts: Sequence[Asked]) -> None:
        self._solved, self._parts = solved, parts
        self._labels = {part.name: label for part, label in zip(parts, PART_LABELS, strict=False)}
        self._sources = [part for part in parts[:-1] if not isinstance(part.value, str)]
        tried = {tuple(values.values()): (values, named) for values, named in self._answers_to_try()}
        own = [self._probe(values, named) for values, named in tried.values()]
        if any(traced.conditions for probe in own for traced in probe.found.values()):
            own += [self._probe(values, False) for values in self._with_one_sign_changed()]
        others = range(1, max(probe.routes for probe in own))
        self._routes = [own, *([self._probe(p.values, p.named, route) for p in own] for route in others)]

    def cases(self, part: Asked, letters: Mapping[str, str]) -> list[Case]:
        """For each route that gives other values than those before it."""
        cases: list[Case] = []
        for route in self._routes:
            probes = [(probe, value) for probe in route if (value := _value_in(probe, part, letters)) is not None]
            if not all(
                any(_gives(c, p.variables, value) for c in cases_for(cases, p.variables)) for p, value in probes
            ):
                cases += self._on_a_route(part, probes)
        right = letters.get(part.value, part.value) if letters else tuple(cells_of(part.value))
        telling = [case for case in dict.fromkeys(cases) if labels_in(*case.values) or not _gives(case, {}, right)]
        return telling[:MOST_CASES]

    def _on_a_route(self, part: Asked, probes: Sequence[tuple[_Probe, Any]]) -> list[Case]:
        """A formula on each path that the solver was seen to take. Without one, what the named mistakes lead to."""
        cases = _merged([case for probe, value in probes if (case := self._as_formula(probe, part, value))])
        holding = [(probe, value, cases_for(cases, probe.variables)) for probe, value in probes]
        if not all(_gives(case, probe.variables, value) for probe, value, each in holding for case in each):
            cases, holding = [], [(probe, value, []) for probe, value in probes]
        return cases + [
            self._as_entry(probe, part, value) for probe, value, each in holding if probe.named and not each
        ]

    def _with_one_sign_changed(self) -> Iterator[Values]:
        """The likeliest way on to another branch."""
        right = {part.name: part.key for part in self._sources}
        for part in (part for part in self._sources if part.kind.name == "array"):
            yield from (right | {part.name: _negated_at(place, part.key)} for place in range(len(cells_of(part.key))))

    def _answers_to_try(self) -> Iterator[tuple[Values, bool]]:
        right = {part.name: part.key for part in self._sources}
        for factors in _FACTORS:
            others = {part.name: _scaled(part, factors) for part in self._sources}
            yield right | {name: value for name, value in others.items() if value is not None}, False
        for _, quantities in self._solved.slips:
            slipped = {part.name: part.settled(quantities.get(part.name)) for part in self._sources}
            yield right | {p.name: v for p in self._sources if _could_be(p, v := slipped[p.name])}, True
        yield right, False

    def _probe(self, values: Values, named: bool, route: int = 0) -> _Probe:
        tracer = Tracer(self._labels, values, route)
        observed_run(self._solved.template, tracer)
        variables: dict[str, Fraction] = {}
        for name, value in values.items():
            cells = [Fraction(cell) for cell in cells_of(value)]
            variables |= zip(variable_names(self._labels[name], len(cells)), cells, strict=True)
        return _Probe(values, variables, tracer.found, named, tracer.routes)

    def _as_formula(self, probe: _Probe, part: Asked, value: Any) -> Case | None:
        traced, earlier = probe.found[part.name], set(PART_LABELS[: self._parts.index(part)])
        when = tuple(condition for condition in traced.conditions if labels_in(condition) <= earlier)
        values = (value,) if isinstance(value, str) else traced.formulas
        too_long = len(when) > MOST_CONDITIONS or any(len(condition) > LONGEST_FORMULA for condition in when)
        return None if too_long or not values or labels_in(*values) - earlier else Case(when=when, values=values)

    def _as_entry(self, probe: _Probe, part: Asked, value: Any) -> Case:
        units = {self._labels[p.name]: p.kind.unit for p in self._parts[: self._parts.index(part)]}
        when = tuple(
            f"abs({name}-({constant(cell)}))-{constant(units[name[0]])} <= 0"
            for name, cell in probe.variables.items()
            if name[0] in units
        )
        return Case(when=when, values=(value,) if isinstance(value, str) else tuple(map(constant, value)))


def _value_in(probe: _Probe, part: Asked, letters: Mapping[str, str]) -> str | tuple[Fraction, ...] | None:
    """A letter, or the cells."""
    if part.name not in probe.found:
        return None
    with suppress(TypeError):
        value = plain(probe.found[part.name].value)
        if isinstance(value, str):
            return letters.get(value)
        cells = tuple(cells_of(value))
        if len(cells) == len(cells_of(part.value)) and all(isinstance(cell, Fraction) for cell in cells):
            return cells
    return None


def _merged(cases: list[Case]) -> list[Case]:
    """Where several paths give one formula and none gives another, the branches do not concern this part."""
    distinct = list(dict.fromkeys(cases))
    if len(distinct) > 1 and len({case.values for case in distinct}) == 1:
        return [Case(values=distinct[0].values)]
    return distinct


def _gives(case: Case, variables: Variables, value: Any) -> bool:
    if isinstance(value, str):
        return case.values == (value,)
    return agree(value, tuple(values_of(case, variables) or ()))


def _negated_at(place: int, array: Any) -> Any:
    places = count()
    return map_cells(lambda cell: (-cell or Fraction(1)) if next(places) == place else cell, array)


def _scaled(part: Asked, factors: Sequence[str]) -> Any:
    """A wrong answer that no mistake names, or None where it would not be of the part's kind."""
    others = cycle(map(Fraction, factors))

    def scaled(cell: Fraction) -> Fraction:
        factor = next(others)
        return Fraction(cell * factor or factor / 4 if part.kind.unit else round(cell * factor + factor))

    value = part.kind.settle(map_cells(scaled, part.key))
    return value if _could_be(part, value) else None


def _could_be(part: Asked, value: Any) -> bool:
    return (
        value is not None
        and part.kind.settle(plain(value)) is not None
        and len(cells_of(value)) == len(cells_of(part.key))
    )
