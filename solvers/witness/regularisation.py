"""Penalties from the densities of priors, and margins from least squares."""

from fractions import Fraction

import torch
from torch import Tensor
from torch.distributions import Distribution, Laplace, Normal

from solvers.witness.numerics import Vector, slope_at, tensor
from solvers.witness.set_layers import linear


def _surprise(prior: Distribution, weights: Tensor) -> Tensor:
    """How much less likely the weights are than zeros, in nats."""
    return (prior.log_prob(torch.zeros_like(weights)) - prior.log_prob(weights)).sum()


def elastic_net(
    w: Vector, l1: Fraction | None, l2: Fraction | None, alpha: Fraction | None, mix: Fraction | None, half: bool | None
) -> dict[str, Tensor]:
    """The penalty is the surprise of the weights under a Laplace and a Gaussian prior, each tempered."""
    weights, zero = tensor(w), tensor(0)
    laplace, standard, narrow = Laplace(zero, 1), Normal(zero, 1), Normal(zero, 0.5**0.5)
    gaussian = standard if half or (half is None and l2 is None) else narrow

    def penalty(values: Tensor) -> Tensor:
        sparse, smooth = _surprise(laplace, values), _surprise(gaussian, values)
        if alpha is None:
            return tensor([l1, l2]) @ torch.stack([sparse, smooth])
        return tensor(alpha) * torch.lerp(smooth, sparse, tensor(mix))

    found = {"absolute": _surprise(laplace, weights), "squared": _surprise(narrow, weights)}
    if weights.min():
        found["slope"] = slope_at(penalty, w)[weights.argmin()]
    return found | {"penalty": penalty(weights), "doubled": penalty(2 * weights)}


@torch.no_grad()
def margin(w: Vector, b: Fraction, support: Vector | None, both_sides: bool) -> dict[str, Tensor]:
    """Finds the point nearest the origin on the boundary and on each edge, and measures between them."""
    model, origin = linear([w], [b]), tensor([0] * len(w))
    level = tensor([1]) if support is None else model(tensor(support))

    def nearest(score: Tensor, among: slice = slice(None)) -> Tensor:
        # Of all the solutions, least squares returns the shortest.
        point: Tensor = torch.linalg.lstsq(model.weight[:, among], score - model(origin), driver="gelsd").solution
        return point

    far, boundary, near = (nearest(side * level) for side in (-1, 0, 1))
    steepest = int(model.weight.abs().argmax())
    return {
        "answer": torch.dist(far if both_sides else boundary, near),
        "from_origin": torch.dist(origin, boundary),
        "crossing": nearest(tensor([0]), slice(steepest, steepest + 1))[0],
        "norm": torch.linalg.vector_norm(model.weight),
    } | ({"score": level[0]} if support else {})
