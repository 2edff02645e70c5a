"""A formula in named variables, judged by its values at stored points."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Literal

from drills.answers.algebra import read_typed, read_written, second_readings
from drills.answers.decorations import Wording
from drills.answers.equivalence import Point, agrees_when_rounded, are_equivalent, value_at
from drills.answers.judgement import Judgement
from drills.answers.key import NUMBER, Key
from drills.answers.kind import Kind
from drills.answers.notation import as_latex, as_people_write, as_typed
from drills.answers.number import Decimal, Whole
from drills.answers.sampling import Condition, points_for
from drills.answers.spelling import UnreadableError
from drills.answers.symbols import GREEK, RESERVED, VARIABLE
from drills.answers.tree import CONSTANTS, Applied, Chain, Tree, nodes_of, variables_of
from drills.support.values import Value

MOST_VARIABLES = 12
_ENOUGH_DIGITS = 3  # of a rounded constant, such as 0.693 for ln 2
_MATHS = re.compile(r"\$+([^$]+)\$+")


@dataclass(frozen=True, eq=False)
class Formula(Kind[str]):
    """`variables` gives each name the range, as `Whole` or `Decimal`, from which the points are taken.

    `where` takes their values in that order, and says whether the point is in the domain.
    """

    name = "formula"
    variables: Mapping[str, Whole | Decimal] = field(default_factory=dict)
    _: KW_ONLY
    where: Condition = None
    log_base: Literal["e", "2", "10"] = "e"

    def __post_init__(self) -> None:
        _require_names(list(self.variables))
        for name, kind in self.variables.items():
            if not (isinstance(kind, Whole | Decimal) and -math.inf < kind.low < kind.high < math.inf):
                raise TypeError(f"the variable '{name}' needs a range, such as Decimal(0, 1) or Whole(1, 9)")

    def __repr__(self) -> str:
        return f"formula in {', '.join(self.variables) or 'no variable'}"

    def plain(self, value: Any) -> Value:
        return str(value)

    def settle(self, value: Value) -> str | None:
        with suppress(UnreadableError):
            tree = as_people_write(read_written(str(value)))
            return as_typed(tree) if variables_of(tree) <= {*self.variables, *CONSTANTS} else None
        return None

    def settle_slip(self, value: Value) -> str | None:
        text = self.settle(value)
        return text if text and self.accepts(text, text) else None  # it must have a value somewhere

    def key(self, value: str) -> str:
        return value

    def shown(self, value: str) -> str:
        return f"${as_latex(read_written(value))}$"

    def listed(self, values: Sequence[str]) -> list[str]:
        return [self.shown(value).replace(r"\frac", r"\dfrac") for value in values]

    def points(self, key: str) -> tuple[Point, ...]:
        return points_for(read_written(key), tuple(self.variables.items()), self.where)

    def values(self, key: str) -> list[Fraction | None]:
        return [value_at(read_written(key), point) for point in self.points(key)]

    def is_within_bounds(self, key: str) -> bool:
        return None not in self.values(key)

    def accepts(self, key: str, value: str) -> bool:
        return are_equivalent(read_written(key), read_written(value), self.points(key))

    def apart(self, one: str, other: str) -> bool:
        return not self.accepts(one, other)

    def stored(self, key: str | None) -> dict[str, Any]:
        points = [point.values for point in self.points(key or "0")]
        return super().stored(key) | {"variables": list(self.variables), "points": points, "log_base": self.log_base}

    def typed_instruction(self, key: str | None) -> str:
        if not self.variables:
            return "Give an exact expression."
        *first, last = (self.shown(name) + f" (`{name}`)" * _is_hard_to_type(name) for name in self.variables)
        return f"Give a formula, using any of {', '.join(first)} and {last}." if first else f"Give a formula in {last}."

    @staticmethod
    def pattern(key: Key) -> str:
        return r"[!-~]+"

    @staticmethod
    def require_sound(key: Key) -> None:
        _require_readable(key.variables, key.points, (key.key, *(mistake.key for mistake in key.mistakes)))

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        return f"${as_latex(read_typed(typed, key.variables, key.log_base))}$"

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        tree, right, points = read_typed(typed, key.variables, key.log_base), read_written(key.key), points_of(key)
        read = as_typed(tree)
        if are_equivalent(right, tree, points) or agrees_when_rounded(right, tree, points, _ENOUGH_DIGITS):
            return Judgement("correct", read)
        for text, doubt in second_readings(typed):
            if (other := _read_if_possible(text, key.variables, key.log_base)) and are_equivalent(right, other, points):
                return Judgement("unreadable", read, doubt)
        mistakes = tuple(m for m in key.mistakes if are_equivalent(read_written(m.key), tree, points))
        if not mistakes and agrees_when_rounded(right, tree, points, _ENOUGH_DIGITS - 1):
            return Judgement("unreadable", read, f"give its constants exactly, or to {_ENOUGH_DIGITS} digits")
        return Judgement("wrong", read, mistakes=mistakes)


def points_of(key: Key) -> list[Point]:
    return [Point(key.variables, values) for values in key.points]


def latex_of(expression: object) -> str:
    """Of what a solver found."""
    return as_latex(as_people_write(read_written(str(expression))))


def is_substantial(key: Key, judgement: Judgement) -> bool:
    """Whether a wrong formula leaves about as much to do in a later part as the key would."""
    typed, right = read_written(judgement.read_as), read_written(key.key)
    used, wanted = (len(variables_of(tree) & {*key.variables}) for tree in (typed, right))
    is_as_long = 2 * len([*nodes_of(typed)]) >= len([*nodes_of(right)]) and used >= max(wanted - 1, min(wanted, 1))
    return is_as_long or bool(judgement.mistakes and used)


def is_stated_in(key: Key, markdown: str) -> bool:
    """Whether a student could earn the marks by copying some maths out of this text."""
    return _is_stated(key.key, tuple(points_of(key)), key.log_base, markdown)


@lru_cache(maxsize=1024)
def _is_stated(key: str, points: Sequence[Point], log_base: str, markdown: str) -> bool:
    pieces = (piece for maths in _MATHS.findall(markdown) for piece in re.split(r"=|\\approx|\\q?quad", maths))
    trees = (_read_if_possible(piece.strip(" ,.;"), points[0].variables, log_base) for piece in pieces)
    working = (tree for tree in trees if isinstance(tree, Applied | Chain) and variables_of(tree))
    return any(are_equivalent(read_written(key), tree, points) for tree in working)


def _read_if_possible(text: str, variables: Sequence[str], log_base: str) -> Tree | None:
    with suppress(UnreadableError):
        return read_typed(text, variables, log_base)
    return None


def _is_hard_to_type(name: str) -> bool:
    return "_bar" in name or "_hat" in name or name.partition("_")[2] in GREEK


def _require_names(names: Sequence[str]) -> None:
    if len(names) > MOST_VARIABLES:
        raise ValueError(f"a formula has more than the limit of {MOST_VARIABLES} variables")
    for name in (name for name in names if not VARIABLE.fullmatch(name) or name in RESERVED):
        raise ValueError(f"{name!r} cannot name a variable; write names like n, sigma_1, c_in, y_hat or Q'")


@lru_cache(maxsize=1024)
def _require_readable(variables: tuple[str, ...], points: tuple[str, ...], formulas: tuple[str, ...]) -> None:
    _require_names(variables)
    row = " ".join([NUMBER] * len(variables))
    if not points or not all(re.fullmatch(row, point) for point in points):
        raise ValueError("its points do not give a value for each variable")
    for formula in formulas:
        if not variables_of(read_written(formula)) <= {*variables, *CONSTANTS}:
            raise ValueError(f"{formula[:60]!r} is not a formula in its variables")
