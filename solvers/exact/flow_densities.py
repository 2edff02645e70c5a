"""The maps and base densities of one-dimensional flows."""

from collections.abc import Callable
from fractions import Fraction
from math import cbrt
from typing import NamedTuple

from solvers.exact.reals import PI, either, exp, log, sqrt

Function = Callable[[Fraction], Fraction]


class Curve(NamedTuple):
    """In the texts, U stands for the variable."""

    value: Function
    inverse: Function
    slope: Function
    text: str
    derivative: tuple[int, str]  # a factor and a text


def _cube_root(value: Fraction) -> Fraction:
    """Exact where it is a simple fraction, so that it prints as one."""
    simple = Fraction(cbrt(value)).limit_denominator(1000)
    return simple if simple**3 == value else exp(log(abs(value)) / 3) * (1 if value > 0 else -1)


CURVES = {
    "linear": Curve(lambda u: u, lambda v: v, lambda u: Fraction(1), "U", (1, "")),
    "square": Curve(lambda u: u**2, sqrt, lambda u: 2 * u, "U^2", (2, "U")),
    "cube": Curve(lambda u: u**3, _cube_root, lambda u: 3 * u**2, "U^3", (3, "U^2")),
    "exp": Curve(exp, log, exp, "e^{U}", (1, "e^{U}")),
    "log": Curve(log, exp, lambda u: 1 / u, r"\ln U", (1, "U^{-1}")),
}


def normal_density(z: Fraction, mean: Fraction, sd: Fraction) -> Fraction:
    height, width = exp(-(((z - mean) / sd) ** 2) / 2), sd * sqrt(2 * PI)
    return either(height / width, height * (1 / width))
