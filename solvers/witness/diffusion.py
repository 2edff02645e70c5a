"""The noising chain run step by step, and guidance as the peak of a tilted Gaussian."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor, nn
from torch.distributions import Normal

from solvers.witness.numerics import slope_at, tensor
from solvers.witness.set_layers import linear


def noised(
    x0: Fraction, noise: Fraction, betas: Sequence[Fraction] | None, steps: int | None, alpha_bar: Fraction | None
) -> dict[str, float]:
    """Each step has noise of its own. The chain is linear, so its Jacobian gives the distribution at its end.

    A given product acts as one large step.
    """
    variances = (betas or ())[:steps] if alpha_bar is None else [1 - alpha_bar]
    start, draws = tensor(x0, requires_grad=True), tensor([0] * len(variances), requires_grad=True)
    x = start
    for variance, draw in zip(variances, draws, strict=True):
        x = tensor(1 - variance).sqrt() * x + tensor(variance).sqrt() * draw
    from_start, from_draws = torch.autograd.grad(x, (start, draws))
    deviation = torch.linalg.vector_norm(from_draws)
    return {
        "answer": (x + deviation * float(noise)).item(),
        "mean": x.item(),
        "variance": deviation.square().item(),
        "deviation": deviation.item(),
        "snr": (from_start / deviation).square().item(),
        "product" if betas else "kept": from_start.square().item(),
    }


def classified(x: Fraction, weight: Fraction, bias: Fraction, label: int) -> dict[str, float]:
    """A logistic classifier's probability of class 1, and the slope of the label's log-probability."""
    classifier, loss = linear(weight, bias), nn.BCEWithLogitsLoss()
    slope = -slope_at(lambda point: loss(classifier(point), tensor([label])), [x])
    return {"chance": classifier(tensor([x])).sigmoid().item(), "slope": slope.item()}


def tilted(mean: Fraction, variance: Fraction, slope: float) -> tuple[float, float]:
    """The mean and variance of a Gaussian times exp(slope * x).

    Its log-density is quadratic, so one Newton step lands on the peak, and the curvature gives the variance.
    """
    x = tensor(mean, requires_grad=True)
    density: Tensor = Normal(tensor(mean), tensor(variance).sqrt()).log_prob(x) + slope * x
    (first,) = torch.autograd.grad(density, x, create_graph=True)
    (second,) = torch.autograd.grad(first, x)
    return (x - first / second).item(), -1 / second.item()
