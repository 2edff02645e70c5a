"""Irrational values as fractions correct to 60 digits.

They mix freely with exact fractions, cost microseconds, and leave 50 digits to spare when a key is rounded. Unlike
those of `math`, these functions let the engine follow the working.
"""

import decimal
from fractions import Fraction
from functools import lru_cache, reduce

from drills.support.observed import apply

Rational = Fraction | int

_PRECISE = decimal.Context(prec=60)
_SMALLEST_EXPONENT = -2000  # below it, e^x is 0 to every digit kept


def log(value: Rational, base: str | int = "e") -> Fraction:
    """`base` is "e" or a whole number."""
    result: Fraction = apply("ln", _ln, value) if base == "e" else apply("log", _log, value, int(base))
    return result


def exp(value: Rational) -> Fraction:
    result: Fraction = apply("exp", _exp, value)
    return result


def sqrt(value: Rational) -> Fraction:
    result: Fraction = apply("sqrt", _sqrt, value)
    return result


def greatest(*values: Rational) -> Fraction:
    """As `max`, but a later part then follows from any earlier answer, whichever value that makes the greatest."""
    return reduce(lambda a, b: apply("max", max, a, b), values[1:], values[0] + Fraction())


def least(*values: Rational) -> Fraction:
    return reduce(lambda a, b: apply("min", min, a, b), values[1:], values[0] + Fraction())


def either(value: Rational, *others: Rational) -> Fraction:
    """`value`, which students also reach as `others`. The accepted range covers the rounding on each route."""
    result: Fraction = apply("either", _first, value, *others)
    return result


def _first(*values: Rational) -> Rational:
    return values[0]


def _decimal(value: Rational) -> decimal.Decimal:
    return _PRECISE.divide(*value.as_integer_ratio())


@lru_cache(maxsize=4096)
def _ln(value: Rational) -> Fraction:
    return Fraction(_PRECISE.ln(_decimal(value)))


@lru_cache(maxsize=4096)
def _log(value: Rational, base: int) -> Fraction:
    return Fraction(_decimal(_ln(value) / _ln(base)))


@lru_cache(maxsize=4096)
def _exp(value: Rational) -> Fraction:
    return Fraction(_PRECISE.exp(_decimal(value))) if value > _SMALLEST_EXPONENT else Fraction()


@lru_cache(maxsize=4096)
def _sqrt(value: Rational) -> Fraction:
    top, bottom = (Fraction(_PRECISE.sqrt(part)) for part in value.as_integer_ratio())
    return top / bottom
