"""Divergences and distances between distributions, by their definitions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from solvers.exact.reals import either, log, sqrt, total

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


def jsd(p: Masses, q: Masses, base: str = "e") -> Fraction:
    m = mixture(p, q)
    return Fraction(kl(p, m, base) + kl(q, m, base)) / 2


@dataclass(frozen=True)
class Stretch:
    """The part of the line between two neighbouring points, with both CDFs there."""

    start: Fraction
    end: Fraction
    p_below: Fraction
    q_below: Fraction

    @property
    def gap(self) -> Fraction:
        return abs(self.p_below - self.q_below)

    @property
    def area(self) -> Fraction:
        return self.gap * (self.end - self.start)


def stretches(p: Masses, x: Masses, q: Masses, y: Masses) -> list[Stretch]:
    def cdf(masses: Masses, places: Masses, point: Fraction) -> Fraction:
        return total(mass for mass, place in zip(masses, places, strict=True) if place <= point)

    return [Stretch(a, b, cdf(p, x, a), cdf(q, y, a)) for a, b in pairwise(sorted({*x, *y}))]


def fid_1d(mu1: Fraction, var1: Fraction, mu2: Fraction, var2: Fraction) -> Fraction:
    return (mu1 - mu2) ** 2 + var1 + var2 - 2 * sqrt(var1 * var2)
