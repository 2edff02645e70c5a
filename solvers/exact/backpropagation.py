"""Dense layers, their activations' derivatives, and the logistic loss."""

from collections.abc import Sequence
from fractions import Fraction

from solvers.exact.activations import need_lowering, sigmoid, tanh
from solvers.exact.reals import Vector, dot, either, exp, greatest, log


def activate(activation: str, z: Fraction) -> Fraction:
    if activation == "sigmoid":
        return sigmoid(z)
    if activation == "tanh":
        return tanh(z)
    return greatest(z, 0) if activation == "relu" else z


def slope(activation: str, output: Fraction) -> Fraction:
    """The activation's derivative, from its output."""
    if activation == "sigmoid":
        return output * (1 - output)
    if activation == "tanh":
        return 1 - output**2
    return Fraction(output > 0 if activation == "relu" else 1)


def affine(weights: Sequence[Vector], x: Vector, biases: Vector | None) -> list[Fraction]:
    return [dot(row, x) + bias for row, bias in zip(weights, biases or [Fraction()] * len(weights), strict=True)]


def logistic_loss(logit: Fraction, label: Fraction | int) -> Fraction:
    """Binary cross-entropy, which holds even where the sigmoid rounds to 0 or 1."""
    stable = greatest(logit, 0) - label * logit + log(1 + exp(-abs(logit)))
    if need_lowering([logit]):
        return stable
    p = sigmoid(logit)
    return either(stable, -label * log(p) - (1 - label) * log(1 - p))
