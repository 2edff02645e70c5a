"""Divergences and distances between distributions, by their definitions."""

import math
from collections.abc import Sequence
from fractions import Fraction

from solvers.exact.reals import either, log, total

Masses = Sequence[Fraction]


def log_ratio(top: Fraction, bottom: Fraction, base: str = "e") -> Fraction:
    return either(log(top / bottom, base), log(top, base) - log(bottom, base))


def kl_terms(p: Masses, q: Masses, base: str = "e") -> list[Fraction | float]:
    return [Fraction() if not a else a * log_ratio(a, b, base) if b else math.inf for a, b in zip(p, q, strict=True)]


def kl(p: Masses, q: Masses, base: str = "e") -> Fraction | float:
    return sum(kl_terms(p, q, base), Fraction())


def cross_entropy(p: Masses, q: Masses, base: str = "e") -> Fraction | float:
    return sum((-a * log(b, base) if b else math.inf for a, b in zip(p, q, strict=True) if a), Fraction())


def entropy(p: Masses, base: str = "e") -> Fraction:
    return -total(a * log(a, base) for a in p if a)


def mixture(p: Masses, q: Masses) -> tuple[Fraction, ...]:
    return tuple((a + b) / 2 for a, b in zip(p, q, strict=True))
