"""A tensor's shape."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from drills.answers.decorations import Wording, bare_value
from drills.answers.judgement import Judgement
from drills.answers.key import Key, numbers_in
from drills.answers.kind import Kind
from drills.answers.number import Whole
from drills.answers.numerals import NUMERAL, Expectation, read_numeral
from drills.answers.spelling import UnreadableError, normalised, quoted
from drills.support.rng import Rng
from drills.support.values import Value

Dimensions = tuple[int, ...]

_WHOLE = Expectation(whole=True)


@dataclass(frozen=True)
class Shape(Kind[Dimensions]):
    """A tensor's shape. `axes` names its dimensions in order, for the instruction."""

    name = "shape"
    axes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.axes, tuple | list) or not all(isinstance(axis, str) for axis in self.axes):
            raise TypeError('Shape takes the names of its axes, as in Shape(("channels", "height", "width"))')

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

    def typed_instruction(self, key: Dimensions | None) -> str:
        return f"Give it as {' × '.join(self.axes)}." if self.axes else ""

    def options_instruction(self) -> str:
        return f"Shapes are written as {' × '.join(self.axes)}." if len(self.axes) > 1 else ""

    @staticmethod
    def pattern(key: Key) -> str:
        return r"\d+(x\d+)*"

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        return read_shape(bare_value(wording, normalised(typed)), axes=0).replace("x", " × ")

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        read = read_shape(bare_value(wording, normalised(typed)), axes=len(key.values))
        mistakes = tuple(mistake for mistake in key.mistakes if mistake.key == read)
        return Judgement("correct" if read == key.key else "wrong", read, mistakes=mistakes, values=numbers_in(read))

    @staticmethod
    def is_possible(key: Key, values: Sequence[Fraction]) -> bool:
        return min(values) >= 1

    @staticmethod
    def is_trivial(key: Key, values: Sequence[Fraction]) -> bool:
        return max(values) <= 1

    @staticmethod
    def spellings(key: str) -> list[str]:
        sizes = key.split("x")
        plain = [separator.join(sizes) for separator in ("x", " x ", "×", " × ", "*", " * ", ",", ", ", " ")]
        bracketed = [f"{left}{comma.join(sizes)}{right}" for left, right in ("()", "[]") for comma in (",", ", ", "x")]
        return [*plain, *bracketed] if len(sizes) > 1 else []


def read_shape(text: str, axes: int) -> str:
    """The sizes as in a key: `16x14x14`. `axes` settles whether a comma groups digits or parts sizes."""
    inner = re.sub(r"^(torch\.size)?[(\[{ ]*|,?[)\]} ]*\.?$", "", text)
    # One kind of separator throughout, or the product in (16, 2*7, 14) would pass for two sizes.
    splits = (re.split(separator, inner) for separator in (r" ?(?:[x*·]|by) ?", r" ?; ?| ?, ", r" ?[;,] ?| "))
    readings = [sizes for parts in splits if (sizes := _sizes(parts))]
    if not readings:
        raise UnreadableError(f"{quoted(text)} is not a shape; write it like 3x32x32")
    return "x".join(next((sizes for sizes in readings if len(sizes) == axes), readings[-1]))


def _sizes(parts: list[str]) -> list[str] | None:
    if not all(re.fullmatch(NUMERAL, part) and not re.match(r"0\d|.*[.e]", part) for part in parts):
        return None
    try:
        sizes = [read_numeral(part, _WHOLE, alone=True, scaled=False) for part in parts]
    except UnreadableError:
        return None
    return [str(size) for size in sizes] if all(size.denominator == 1 for size in sizes) else None
