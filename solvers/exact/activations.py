"""The sigmoid, tanh and the softmax, by the routes that students take, for scores of any size."""

from fractions import Fraction

from solvers.exact.reals import Vector, either, exp, greatest, shares

SATURATED = 140  # e to minus this is 0 to 60 places
_LARGEST_BY_HAND = 20


def sigmoid(z: Fraction) -> Fraction:
    if abs(z) > SATURATED:
        return Fraction(z > 0)
    return either(1 / (1 + exp(-z)), exp(z) / (1 + exp(z)))


def tanh(z: Fraction) -> Fraction:
    if abs(z) > SATURATED:
        return Fraction(1 if z > 0 else -1)
    return either((exp(2 * z) - 1) / (exp(2 * z) + 1), (exp(z) - exp(-z)) / (exp(z) + exp(-z)))


def need_lowering(scores: Vector) -> bool:
    """Whether nobody would exponentiate them as they are."""
    return any(abs(score) > _LARGEST_BY_HAND for score in scores)


def _lowered(scores: Vector) -> list[Fraction]:
    top = greatest(*scores)
    return [score - top for score in scores]


def powers(scores: Vector) -> list[Fraction]:
    """The softmax before it is normalised."""
    if need_lowering(scores):
        return [exp(score) if score > -SATURATED else Fraction() for score in _lowered(scores)]
    return [exp(score) for score in scores]


def softmax(scores: Vector) -> list[Fraction]:
    lowered = [exp(score) for score in _lowered(scores)]
    return list(map(either, shares(powers(scores)), shares(lowered)))
