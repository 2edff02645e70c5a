"""One number: whole and matched exactly, or decimal with a range."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, Self

from drills.answers import reading
from drills.answers.decorations import Wording, asks_for_a_side, bare_value
from drills.answers.doubts import doubt
from drills.answers.judgement import Judgement
from drills.answers.key import INFINITIES, NUMBER, Key, numbers_in
from drills.answers.kind import Kind
from drills.answers.numerals import Expectation
from drills.answers.spelling import UnreadableError, normalised
from drills.support.numbers import counted, fixed, grouped, places_needed, round_half_away, trimmed
from drills.support.rng import Rng
from drills.support.values import Value

_PLACES_OF_A_SLIP = 2  # of a whole number that was not rounded down
_SQUARE = re.compile(r"[(\[]?(\d+) ?(?:[x*,]|by) ?\1[)\]]?\.?")


@dataclass(frozen=True)
class Number(Kind[Fraction]):
    low: float | Fraction = -math.inf
    high: float | Fraction = math.inf

    def possible(self, value: Fraction) -> bool:
        return self.low <= value <= self.high

    def is_within_bounds(self, key: Fraction) -> bool:
        return self.low - self.unit / 2 <= key <= self.high + self.unit / 2

    def shown(self, value: Fraction) -> str:
        return f"${grouped(self.key(value))}$"

    def stored(self, key: Fraction | None) -> dict[str, Any]:
        """Only a bound that any student would see broken, such as a sign or a probability's 1, stops follow-through."""
        least = max((mark for mark in (-1, 0, int(not self.unit)) if mark <= self.low), default=None)
        most = min((mark for mark in (0, 1) if mark >= self.high), default=None)
        return super().stored(key) | {
            name: str(end) for name, end in (("least", least), ("most", most)) if end is not None
        }

    def filler(self, rng: Rng, anchor: Fraction, key: Fraction, wrong: Sequence[Fraction]) -> Fraction:
        grain = self._grain(key)
        reach = max(abs(key), 6 * grain)
        gaps = [gap for value in wrong if 0 < (gap := abs(value - key)) < reach]
        gap = rng.choice(gaps) if gaps and rng.chance(0.75) else reach / 3
        steps = max(rng.integer(1, 2), round(float(gap) / float(grain) * (0.4 + 1.2 * rng.random())))
        return (round(anchor / grain) + steps * rng.choice((-1, 1))) * grain

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        return read_blind(key, bare_value(wording, normalised(typed)))

    def _grain(self, key: Fraction) -> Fraction:
        """How round the key is. Fillers are as round, or the key would stand out among them."""
        step = self.unit or Fraction(1)
        steps = int(abs(key) / step)
        largest = max(steps, 0.6 / step) / 6
        return step * max((m for m in self._multiples() if steps % m == 0 and m <= largest), default=1)

    def _multiples(self) -> Sequence[int]:
        return (2, 4, 5, 8, 10, 16, 32, 64, 100, 128, 256, 1000)


@dataclass(frozen=True)
class Whole(Number):
    """A whole number, matched exactly. Options stay within `low` and `high`."""

    name = "whole"

    def settle(self, value: Value) -> Fraction | None:
        return value if isinstance(value, Fraction) and value.denominator == 1 else None

    def settle_slip(self, value: Value) -> Fraction | None:
        return round_half_away(value, _PLACES_OF_A_SLIP) if isinstance(value, Fraction) else None

    def possible(self, value: Fraction) -> bool:
        return value.denominator == 1 and super().possible(value)

    def key(self, value: Fraction) -> str:
        return trimmed(value, _PLACES_OF_A_SLIP)

    def typed_instruction(self, key: Fraction | None) -> str:
        return "Give a whole number."

    @staticmethod
    def pattern(key: Key) -> str:
        return r"-?\d+" if "." in key.key else NUMBER  # only a mistake may leave a fraction

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        text = bare_value(wording, normalised(typed))
        square = _SQUARE.fullmatch(text) if asks_for_a_side(wording) else None
        return f"{square[1]} × {square[1]}" if square else read_blind(key, text)

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        text = bare_value(wording, normalised(typed))
        if (square := _SQUARE.fullmatch(text)) and asks_for_a_side(wording):
            return _judge_square(key, square[1], starred="*" in typed)
        return judge_number(key, text)


@dataclass(frozen=True)
class Decimal(Number):
    """A real number, rounded to `places`. `log_base` is what a typed `log` means in this question."""

    name = "decimal"
    places: int = 3
    log_base: Literal["e", "2", "10"] = "e"

    @property
    def decimals(self) -> int:
        return self.places

    @cached_property
    def unit(self) -> Fraction:
        return Fraction(1, 10**self.places)

    def settle(self, value: Value) -> Fraction | None:
        return round_half_away(value, self.places) if isinstance(value, Fraction) else None

    def key(self, value: Fraction) -> str:
        return str(value) if value.denominator == 1 else fixed(value, self.places)

    def slip_key(self, value: Fraction, key: Fraction | None) -> str:
        # A bare 17 beside a key of 16.667 may be that key with too few decimals, or as a per cent.
        is_near = key is not None and any(abs(value - x) < min(Fraction(1), abs(x) / 19) for x in (key, 100 * key))
        return fixed(value, self.places) if is_near and value else self.key(value)

    def listed(self, values: Sequence[Fraction]) -> list[str]:
        shorter = self.to_places(self._places_of(values))
        return [shorter.shown(value) for value in values]

    def stored(self, key: Fraction | None) -> dict[str, Any]:
        return super().stored(key) | {"places": self.places, "log_base": self.log_base}

    def to_places(self, places: int) -> Self:
        return replace(self, places=places)

    def accepts(self, key: Fraction, value: Fraction) -> bool:
        return abs(key - value) <= self.unit

    def apart(self, one: Fraction, other: Fraction) -> bool:
        return abs(one - other) >= 5 * self.unit

    def typed_instruction(self, key: Fraction | None) -> str:
        return f"Round to {counted(self.places, 'decimal place')}."

    def options_instruction(self) -> str:
        return f"Values are rounded to {counted(self.places, 'decimal place')}."

    def _places_of(self, values: Sequence[Fraction]) -> int:
        return max(self.places if (needed := places_needed(value)) is None else needed for value in values)

    def _multiples(self) -> Sequence[int]:
        return (5, 10, 50, 100, 500, 1000, 10_000)

    @staticmethod
    def pattern(key: Key) -> str:
        return f"{NUMBER}|-?inf"

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        text = bare_value(wording, normalised(typed))
        if key.key in INFINITIES and (infinity := reading.read_infinity(text)):
            return Judgement("correct" if infinity == key.key else "wrong", infinity)
        return judge_number(key, text)


def read_blind(key: Key, text: str) -> str:
    """Where the size of the key would settle what a comma means, it is left unsettled."""
    value = reading.read_number(text, Expectation(key.answer == "whole", thousands=True, log_base=key.log_base))
    return _as_read(value, key.places)


def _as_read(value: Fraction, places: int) -> str:
    return trimmed(value, places + 4) if abs(value.numerator) < 10**30 * value.denominator else "a number beyond 10^30"


def judge_number(key: Key, text: str) -> Judgement:
    """Of normalised text with no label or unit."""
    expected = Expectation(
        key.answer == "whole",
        len(key.key.lstrip("-").partition(".")[0]) > 3 and key.key not in INFINITIES,
        key.log_base,
    )
    value = reading.read_number(text, expected)
    read = _as_read(value, key.places)
    if key.accepts([value]):
        return Judgement("correct", read, values=(value,))
    mistakes = key.mistakes_giving([value if key.low else round_half_away(value, _PLACES_OF_A_SLIP)])
    named = any(numbers_in(mistake.key) == (value,) for mistake in mistakes)
    if key.values and (problem := doubt(key, text, value, expected, named=named)):
        return Judgement("unreadable", read, problem, values=(value,))
    return Judgement("wrong", read, mistakes=mistakes, values=(value,))


def _judge_square(key: Key, side: str, *, starred: bool) -> Judgement:
    """`5x5` for a side is the square of side 5, though `5*5` may be working."""
    judgement = judge_number(key, side)
    if judgement.verdict == "correct" or str(int(side) ** 2) != key.key:
        return judgement
    if starred:
        return judge_number(key, key.key)
    raise UnreadableError("it can be a square or a product; give the side alone")
