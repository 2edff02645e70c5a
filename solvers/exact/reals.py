"""Sums, means and irrational values, all as fractions."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from drills.support.reals import Rational, either, exp, greatest, least, log, sqrt

__all__ = ["PI", "Rational", "Vector", "dot", "either", "exp", "greatest", "least", "log", "mean", "ratio", "shares"]
__all__ += ["sqrt", "total"]

Vector = Sequence[Fraction]

PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459")


def total(values: Iterable[Rational]) -> Fraction:
    return Fraction() + sum(values)


def mean(values: Iterable[Rational]) -> Fraction:
    listed = list(values)
    return total(listed) / len(listed)


def shares(amounts: Sequence[Rational]) -> list[Fraction]:
    whole = total(amounts)
    return [amount / whole for amount in amounts]


def dot(left: Iterable[Rational], right: Iterable[Rational]) -> Fraction:
    return total(a * b for a, b in zip(left, right, strict=True))


def ratio(top: Rational, bottom: Rational) -> Fraction | None:
    """None where it divides by zero, as a mistake's formula may."""
    return top / total([bottom]) if bottom else None
