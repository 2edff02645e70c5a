"""A coin's posterior from torch's losses, by numerical maximisation and quadrature."""

from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from solvers.witness.numerics import argmax, slope_at, tensor

_FLAT = Fraction(1)
_FAR_LOGIT = 60


def _log_posterior(theta: Tensor, heads: int, flips: int, a: Fraction, b: Fraction) -> Tensor:
    outcomes = tensor([1, 0]).expand(len(theta), 2)
    surprise = functional.binary_cross_entropy(theta[:, None].expand(-1, 2), outcomes, reduction="none")
    log_prior = float(a - 1) * theta.log() + float(b - 1) * torch.log1p(-theta)
    return log_prior - surprise @ tensor([heads, flips - heads])


def _log_posterior_of_logit(z: Tensor, heads: int, flips: int, a: Fraction, b: Fraction) -> Tensor:
    logs = functional.logsigmoid(torch.stack([z, -z], 1))
    return logs @ tensor([a, b]) + logs @ tensor([heads, flips - heads])


@lru_cache(maxsize=4096)
def coin_mode(heads: int, flips: int, a: Fraction = _FLAT, b: Fraction = _FLAT) -> float:
    """Under the flat prior, the default, it is the maximum-likelihood estimate."""
    margin = 1e-11  # torch clamps the loss's gradient nearer to the ends than this
    return argmax(partial(_log_posterior, heads=heads, flips=flips, a=a, b=b), margin, 1 - margin)


@lru_cache(maxsize=4096)
def coin_mean(heads: int, flips: int, a: Fraction = _FLAT, b: Fraction = _FLAT) -> float:
    """Integrates over the logit, where the density has no poles, on a grid that widens from its peak."""
    log_density = partial(_log_posterior_of_logit, heads=heads, flips=flips, a=a, b=b)
    steps = torch.linspace(-30, 30, 1501, dtype=torch.float64)
    z = argmax(log_density, -50, 50) + 1e-6 * steps.sinh()
    return ((log_density(z) + steps.cosh().log()).softmax(0) @ z.sigmoid()).item()


def coin_estimates(heads: int, flips: int, a: Fraction, b: Fraction) -> dict[str, Any]:
    """Those that exist. A Beta's parameters are the rates at which the log density of its logit falls at each end."""
    log_density = partial(_log_posterior_of_logit, heads=heads, flips=flips, a=a, b=b)
    shapes = slope_at(log_density, [-_FAR_LOGIT, _FAR_LOGIT]).abs()
    found = {"shapes": shapes, "mean": coin_mean(heads, flips, a, b), "prior_mean": coin_mean(0, 0, a, b)}
    if flips:
        found["mle"] = coin_mode(heads, flips)
    if flips or max(a, b) > 1 or min(a, b) < 1 == max(a, b):
        found["mode"] = coin_mode(heads, flips, a, b)
    return found
