"""Wasserstein-1 on the line, as the area between two cumulative distributions."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from solvers.exact.reals import Vector, dot, total


@dataclass(frozen=True)
class Stretches:
    """The parts of the line between neighbouring points, with both cumulative masses on each."""

    starts: Vector
    widths: Vector
    p_below: Vector
    q_below: Vector

    @property
    def surpluses(self) -> list[Fraction]:
        return [a - b for a, b in zip(self.p_below, self.q_below, strict=True)]

    @property
    def gaps(self) -> list[Fraction]:
        return list(map(abs, self.surpluses))

    @property
    def area(self) -> Fraction:
        return dot(self.gaps, self.widths)


def stretches(p: Vector, x: Vector, q: Vector, y: Vector) -> Stretches:
    points = sorted({*x, *y})

    def cumulative(masses: Vector, places: Vector) -> Sequence[Fraction]:
        return [total(mass for mass, place in zip(masses, places, strict=True) if place <= t) for t in points[:-1]]

    return Stretches(points[:-1], [b - a for a, b in pairwise(points)], cumulative(p, x), cumulative(q, y))
