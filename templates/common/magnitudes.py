"""Sizes and gaps beyond which a float64 witness could not confirm an exact answer."""

from collections.abc import Iterable
from fractions import Fraction

from drills import require

_NARROWEST_GAP = Fraction(1, 10**6)


def require_separate(values: Iterable[Fraction], other: Fraction, what: str) -> None:
    """For values that are compared: a tie is fine, but a near tie is not."""
    clear = all(value == other or abs(value - other) >= _NARROWEST_GAP for value in values)
    require(clear, f"{what} differ, but by less than the limit of 0.000001")
