"""Random streams that stay the same on every Python version."""

import hashlib
import json
import random
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TypeVar

T = TypeVar("T")


class Rng:
    """A private stream named by its parts. Built on `random()` alone, the one method Python keeps stable."""

    def __init__(self, *parts: str | int) -> None:
        digest = hashlib.sha256(json.dumps(parts).encode()).digest()
        self.random = random.Random(int.from_bytes(digest)).random

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"no whole number lies from {low} to {high}")
        return low + int(self.random() * (high - low + 1))

    def decimal(self, low: float, high: float, step: float = 0.1) -> Fraction:
        """An exact value among `low`, `low + step`, ... `high`."""
        start, end, stride = (Fraction(str(number)) for number in (low, high, step))
        return start + stride * self.integer(0, (end - start) // stride)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def choice(self, items: Sequence[T]) -> T:
        return items[self.integer(0, len(items) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())

    def sample(self, items: Iterable[T], count: int) -> tuple[T, ...]:
        """`count` of the items, none of them twice."""
        return tuple(self.shuffled(items)[:count])

    def split(self, total: int, count: int) -> tuple[int, ...]:
        """`count` positive whole numbers that add up to `total`."""
        cuts = sorted(self.sample(range(1, total), count - 1))
        return tuple(right - left for left, right in pairwise([0, *cuts, total]))

    def distribution(self, count: int, parts: int = 10) -> tuple[Fraction, ...]:
        """`count` positive probabilities, each a multiple of `1 / parts`."""
        return tuple(Fraction(share, parts) for share in self.split(parts, count))
