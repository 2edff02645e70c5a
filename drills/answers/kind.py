"""The kinds of answer a template can declare: how each is rounded, printed, asked for and imitated."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Generic, Literal, TypeVar

from drills.authoring.wording import grouped
from drills.support.numbers import counted, fixed, round_half_away
from drills.support.rng import Rng
from drills.support.values import Value

V = TypeVar("V")
Dimensions = tuple[int, ...]


class Kind(ABC, Generic[V]):
    """Every method but `settle` takes settled values."""

    name: ClassVar[Literal["whole", "decimal", "shape", "choice"]]

    @abstractmethod
    def settle(self, value: Value) -> V | None:
        """The value as it will be printed, or None if it is not of this kind."""

    @abstractmethod
    def key(self, value: V) -> str:
        """As a student would type it."""

    @abstractmethod
    def shown(self, value: V) -> str:
        """As Markdown."""

    def possible(self, value: V) -> bool:
        return True

    def accepts(self, key: V, value: V) -> bool:
        return key == value

    def apart(self, one: V, other: V) -> bool:
        """Whether the two can stand in one list of options."""
        return one != other

    def size(self, value: V) -> Any:
        """What options are ranked by."""
        return value

    def filler(self, rng: Rng, anchor: V, key: V, wrong: Sequence[V]) -> V | None:
        """A made-up value near `anchor`, about as far from it as the mistakes are from the key."""
        return None

    def typed_instruction(self) -> str:
        return ""

    def options_instruction(self) -> str:
        return ""


Answer = Kind[Any]


@dataclass(frozen=True)
class _Number(Kind[Fraction]):
    low: float | Fraction = -math.inf
    high: float | Fraction = math.inf

    @property
    def unit(self) -> Fraction:
        return Fraction(1)

    def possible(self, value: Fraction) -> bool:
        return self.low <= value <= self.high

    def shown(self, value: Fraction) -> str:
        return f"${grouped(self.key(value))}$"

    def filler(self, rng: Rng, anchor: Fraction, key: Fraction, wrong: Sequence[Fraction]) -> Fraction:
        grain = self._grain(key)
        reach = max(abs(key), 6 * grain)
        gaps = [gap for value in wrong if 0 < (gap := abs(value - key)) < reach]
        gap = rng.choice(gaps) if gaps and rng.chance(0.75) else reach / 3
        steps = max(rng.integer(1, 2), round(gap / grain * (0.4 + 1.2 * rng.random())))
        return (round(anchor / grain) + steps * rng.choice((-1, 1))) * grain

    def _grain(self, key: Fraction) -> Fraction:
        """How round the key is. Fillers are as round, or the key would stand out among them."""
        grains = (self.unit * multiple for multiple in self._multiples())
        return max((g for g in grains if key % g == 0 and 6 * g <= max(abs(key), Fraction(3, 5))), default=self.unit)

    def _multiples(self) -> Sequence[int]:
        return (2, 4, 5, 8, 10, 16, 32, 64, 100, 128, 256, 1000)


@dataclass(frozen=True)
class Whole(_Number):
    """A whole number, matched exactly. Options stay within `low` and `high`."""

    name = "whole"

    def settle(self, value: Value) -> Fraction | None:
        return value if isinstance(value, Fraction) and value.denominator == 1 else None

    def key(self, value: Fraction) -> str:
        return str(value)

    def typed_instruction(self) -> str:
        return "Give a whole number."


@dataclass(frozen=True)
class Decimal(_Number):
    """A real number, rounded to `places`. `log_base` is what a typed `log` means in this question."""

    name = "decimal"
    places: int = 3
    log_base: Literal["e", "2", "10"] = "e"

    @property
    def unit(self) -> Fraction:
        return Fraction(1, 10**self.places)

    def settle(self, value: Value) -> Fraction | None:
        return round_half_away(value, self.places) if isinstance(value, Fraction) else None

    def key(self, value: Fraction) -> str:
        return fixed(value, self.places)

    def accepts(self, key: Fraction, value: Fraction) -> bool:
        return abs(key - value) <= self.unit

    def apart(self, one: Fraction, other: Fraction) -> bool:
        # Rounding along the way must never carry a student from the key to another option.
        return abs(one - other) >= 5 * self.unit

    def typed_instruction(self) -> str:
        return f"Round to {counted(self.places, 'decimal place')}."

    def options_instruction(self) -> str:
        return f"Values are rounded to {counted(self.places, 'decimal place')}."

    def _multiples(self) -> Sequence[int]:
        return (5, 10, 50, 100, 500, 1000, 10_000)


@dataclass(frozen=True)
class Shape(Kind[Dimensions]):
    """A tensor's shape. `axes` names its dimensions in order, for the instruction."""

    name = "shape"
    axes: Sequence[str] = ()

    def settle(self, value: Value) -> Dimensions | None:
        sizes = [Whole().settle(size) for size in value] if isinstance(value, tuple) else []
        whole = tuple(int(size) for size in sizes if size is not None and size >= 1)
        return whole if sizes and len(whole) == len(sizes) else None

    def key(self, value: Dimensions) -> str:
        return "x".join(map(str, value))

    def shown(self, value: Dimensions) -> str:
        return "$" + r" \times ".join(map(str, value)) + "$"

    def possible(self, value: Dimensions) -> bool:
        return min(value) >= 1

    def size(self, value: Dimensions) -> tuple[int, Dimensions]:
        return math.prod(value), value

    def filler(self, rng: Rng, anchor: Dimensions, key: Dimensions, wrong: Sequence[Dimensions]) -> Dimensions:
        # Moving as a mistake moves keeps together the axes that change together.
        alike = [value for value in wrong if len(value) == len(key) and sorted(value) != sorted(key)]
        if not alike:
            return tuple(size + rng.integer(-2, 2) for size in anchor)
        gaps = [theirs - ours for theirs, ours in zip(rng.choice(alike), key, strict=True)]
        if max(map(abs, gaps)) < 8 or rng.chance(0.3):
            gaps = [(gap > 0) - (gap < 0) for gap in gaps]
        steps = rng.choice((-2, -1, -1, 1, 1, 2))
        return tuple(size + steps * gap for size, gap in zip(anchor, gaps, strict=False))

    def typed_instruction(self) -> str:
        return f"Give it as {' × '.join(self.axes)}, with no batch dimension." if self.axes else ""

    def options_instruction(self) -> str:
        return f"Shapes are written as {' × '.join(self.axes)}." if len(self.axes) > 1 else ""


@dataclass(frozen=True)
class Choice(Kind[str]):
    """One of several texts, so never typed. The options are the mistakes' values and then `among`."""

    name = "choice"
    among: Sequence[str] = ()

    def settle(self, value: Value) -> str | None:
        return value if isinstance(value, str) else None

    def key(self, value: str) -> str:
        return value

    def shown(self, value: str) -> str:
        return value
