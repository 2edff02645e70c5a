"""Likelihoods and posteriors, by each route that students take."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul

from solvers.exact.reals import Rational, Vector, either, exp, log, ratio, total


def joint(prior: Fraction, likelihoods: Vector) -> Fraction:
    """Their product: from the left, with the prior last, or as a sum of logarithms."""
    factors = [prior, *likelihoods]
    by_logs = [] if any(map(_is_zero, factors)) else [exp(total(map(log, factors)))]
    return either(reduce(mul, factors), prior * reduce(mul, likelihoods), *by_logs)


def normalised(score: Fraction, scores: Vector) -> Fraction:
    """Its share of the scores: directly, or from the odds against it."""
    share: Fraction = score / reduce(add, scores)
    return share if _is_zero(score) else either(share, 1 / total(each / score for each in scores))


def _is_zero(value: Fraction) -> bool:
    """Not a comparison, which would become a condition on following a student's earlier answer through."""
    return not value.numerator


def coin_likelihood(theta: Fraction, heads: int, tails: int, orders: Rational | None = None) -> Fraction:
    """Of one sequence, or of any of `orders` sequences: as a product, or from the logarithms."""
    product = _product(theta, heads, tails, orders)
    return product if _is_zero(product) else either(product, exp(_logs(theta, heads, tails, orders)))


def coin_log_likelihood(theta: Fraction, heads: int, tails: int, orders: Rational | None = None) -> Fraction:
    """With the logarithms first, or the product first."""
    return either(_logs(theta, heads, tails, orders), log(_product(theta, heads, tails, orders)))


def _product(theta: Fraction, heads: int, tails: int, orders: Rational | None) -> Fraction:
    powers = [chance**count for chance, count in _outcomes(theta, heads, tails)] or [Fraction(1)]
    sequence = reduce(mul, powers)
    return sequence if orders is None else either(orders * sequence, reduce(mul, powers, orders + Fraction()))


def _logs(theta: Fraction, heads: int, tails: int, orders: Rational | None) -> Fraction:
    logs = total(count * log(chance) for chance, count in _outcomes(theta, heads, tails))
    return logs if orders is None else log(orders) + logs


def _outcomes(theta: Fraction, heads: int, tails: int) -> Sequence[tuple[Fraction, int]]:
    return [(chance, count) for chance, count in ((theta, heads), (1 - theta, tails)) if count]


def beta_mode(a: Fraction, b: Fraction) -> Fraction | None:
    """None where the density is flat or peaks at both ends."""
    if a >= 1 and b >= 1:
        return ratio(a - 1, a + b - 2)
    return None if a < 1 and b < 1 else Fraction(a > b)
