"""The generators of the common f-divergences, and the divergences as sums of their terms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from solvers.exact import reals


@dataclass(frozen=True)
class Generator:
    function: Callable[[Any, Any], Any]  # of u, and of the module that supplies log and sqrt: `reals` or SymPy
    at_zero: Fraction | float  # the limit of f(u) as u falls to 0
    growth: Fraction | float  # the limit of f(u) / u as u grows

    def __call__(self, u: Fraction) -> Fraction:
        value: Fraction = self.function(u, reals)
        return value

    @property
    def range(self) -> tuple[Fraction, Fraction | float]:
        """The divergence of equal distributions, and that of disjoint ones."""
        return self(Fraction(1)), self.at_zero + self.growth

    def term(self, p: Fraction, q: Fraction) -> Fraction | float:
        """q f(p / q), or its limit where a mass is 0."""
        if q:
            return q * (self(p / q) if p else self.at_zero)
        return p * self.growth if p else Fraction()

    def terms(self, p: Sequence[Fraction], q: Sequence[Fraction]) -> list[Fraction | float]:
        return [self.term(a, b) for a, b in zip(p, q, strict=True)]

    def divergence(self, p: Sequence[Fraction], q: Sequence[Fraction]) -> Fraction | float:
        return sum(self.terms(p, q), Fraction())


GENERATORS = {
    "kl": Generator(lambda u, m: u * m.log(u), Fraction(), math.inf),
    "reverse-kl": Generator(lambda u, m: -m.log(u), math.inf, Fraction()),
    "jeffreys": Generator(lambda u, m: (u - 1) * m.log(u), math.inf, math.inf),
    "jsd": Generator(
        lambda u, m: u / 2 * m.log(u) - (u + 1) / 2 * m.log((u + 1) / 2), reals.log(2) / 2, reals.log(2) / 2
    ),
    "gan": Generator(lambda u, m: u * m.log(u) - (u + 1) * m.log(u + 1), Fraction(), Fraction()),
    "pearson": Generator(lambda u, m: (u - 1) ** 2, Fraction(1), math.inf),
    "neyman": Generator(lambda u, m: (u - 1) ** 2 / u, math.inf, Fraction(1)),
    "hellinger": Generator(lambda u, m: (m.sqrt(u) - 1) ** 2, Fraction(1), Fraction(1)),
    "tv": Generator(lambda u, m: abs(u - 1) / 2, Fraction(1, 2), Fraction(1, 2)),
}

# The generator that gives the same divergence with P and Q exchanged, where it is another one.
REVERSED = {"kl": "reverse-kl", "reverse-kl": "kl", "pearson": "neyman", "neyman": "pearson"}
