"""Whether two formulas are the same function, as far as their values at some points tell."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from statistics import mean
from typing import NamedTuple

from drills.answers.arithmetic import Number, SingularError
from drills.answers.spelling import UnreadableError
from drills.answers.tree import Applied, Tree, nodes_of, swapped, value_of
from drills.support.numbers import places_needed

_RELATIVE, _ABSOLUTE = Fraction(1, 10**20), Fraction(1, 10**26)  # far above the noise of 60 digits
_MOST_DECIMALS = 4  # different ones in a formula that may be rounded constants
_HALF_A_UNIT = Fraction(51, 100)


class Point(NamedTuple):
    variables: tuple[str, ...]
    values: str  # with spaces between them

    @property
    def numbers(self) -> dict[str, Number]:
        """A real one is not kept exact, since its powers would grow without bound."""
        pairs = zip(self.variables, self.values.split(), strict=True)
        return {name: Number(Fraction(text), exact="." not in text) for name, text in pairs}

    def __str__(self) -> str:
        return ", ".join(map(" = ".join, zip(self.variables, self.values.split(), strict=True)))


@lru_cache(maxsize=1 << 14)
def value_at(tree: Tree, point: Point) -> Fraction | None:
    with suppress(UnreadableError, KeyError):
        return value_of(tree, point.numbers).value
    return None


def are_close(one: Fraction | None, other: Fraction | None, margin: Fraction = _ABSOLUTE) -> bool:
    if one is None or other is None:
        return one is other
    return abs(one - other) <= margin + _RELATIVE * abs(one)


def are_equivalent(key: Tree, typed: Tree, points: Sequence[Point]) -> bool:
    """A few points at which `typed` divides by zero are let pass: `(n^2-1)/(n-1)` is `n+1` to any examiner."""
    if isinstance(key, Applied) and key.name == "root":
        return _is_a_root(key, typed, points)
    differing = (point for point in points if not are_close(value_at(key, point), value_at(typed, point)))
    only_singular = all(count <= len(points) // 3 and _is_singular(typed, p) for count, p in enumerate(differing, 1))
    return only_singular and any(value_at(typed, point) is not None for point in points)


def is_zero(tree: Tree, points: Sequence[Point]) -> bool:
    return are_equivalent(Number(Fraction()), tree, points)


def agrees_when_rounded(key: Tree, typed: Tree, points: Sequence[Point], digits: int) -> bool:
    """Whether the two would be equivalent if the typed decimals of that many digits stood for unrounded constants."""
    neighbours = list(_with_one_decimal_moved(typed, digits))
    if not 0 < len(neighbours) <= _MOST_DECIMALS:
        return False
    sizes: list[Fraction] = [abs(value_at(key, point) or Fraction()) for point in points]
    usual = mean(sizes)
    for point, size in zip(points, sizes, strict=True):
        value, *nearby = (value_at(tree, point) for tree in (typed, *neighbours))
        reach = sum((abs(other - (value or 0)) for other in nearby if other is not None), _ABSOLUTE)
        limit = max(size, usual) * Fraction(50, 10**digits)  # or `1000(10.1 - 10.2)` would reach any key
        if value is None or not are_close(value_at(key, point), value, min(Fraction(reach), limit)):
            return False
    return True


def _with_one_decimal_moved(tree: Tree, digits: int) -> Iterator[Tree]:
    """None that is under a floor or a ceiling, where the least move can make a whole step."""
    steps = (node for node in nodes_of(tree) if isinstance(node, Applied) and node.name in ("floor", "ceil"))
    exact = {node for step in steps for node in nodes_of(step)}
    for number in {node for node in nodes_of(tree) if isinstance(node, Number) and node not in exact}:
        places = (places_needed(number.value) or 0) + number.zeros
        if places and number.value * 10**places >= 10 ** (digits - 1):
            yield swapped(tree, number, Number(number.value + _HALF_A_UNIT / 10**places))


def _is_singular(tree: Tree, point: Point) -> bool:
    try:
        value_of(tree, point.numbers)
    except (UnreadableError, KeyError) as error:
        return isinstance(error, SingularError)
    return False


def _is_a_root(root: Applied, typed: Tree, points: Sequence[Point]) -> bool:
    """And not just because the expression is 0 everywhere."""
    beside = Applied("exp", (typed,))
    at_it, elsewhere = (Applied("subs", (*root.operands, value)) for value in (typed, beside))
    return is_zero(at_it, points) and not is_zero(elsewhere, points)
