"""AdaBoost by minimising its loss, and a step of EM from autograd through torch's mixture."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Categorical, MixtureSameFamily, Normal

from solvers.witness.numerics import Vector, argmax, tensor

_FAINTEST = 1e-5  # a smaller total responsibility is too noisy to place a mean


def adaboost(weights: Vector | None, y: Sequence[int], predicted: Sequence[int]) -> dict[str, Any]:
    """The new weights are each point's share of the least exponential loss."""
    agreement = tensor(y) * tensor(predicted)
    old = tensor(weights) if weights else torch.zeros_like(agreement).softmax(0)
    alpha = argmax(lambda votes: -(torch.exp(-votes[:, None] * agreement) @ old), 0, 16)
    new = (old.log() - alpha * agreement).softmax(0)
    return {
        "alpha": alpha,
        "distribution": new,
        "error": old[agreement < 0].sum(),
        "new_error": new[agreement < 0].sum(),
        "normaliser": torch.exp(-alpha * agreement) @ old,
    }


def e_step(
    weights: Vector, means: Vector, variances: Vector, x: Vector, component: int
) -> tuple[Tensor, dict[str, Any]]:
    """A responsibility is the mixing weight plus the log-likelihood's derivative by that component's logit."""
    points, centres, scales = tensor(x), tensor(means), tensor(variances).sqrt()
    logits = tensor([weights] * len(x)).log().requires_grad_()
    mixing = Categorical(logits=logits)
    likelihood = MixtureSameFamily(mixing, Normal(centres.expand_as(logits), scales)).log_prob(points)
    (slopes,) = torch.autograd.grad(likelihood.sum(), logits)
    shares = (slopes + mixing.probs)[:, component].detach()
    own = Normal(centres, scales).log_prob(points[0]).exp()
    found = {"densities": own, "own_density": own[component], "density": likelihood[0].exp()}
    return shares, found | {"responsibility": shares[0]}


def m_step(x: Vector, shares: Tensor) -> dict[str, Any]:
    """Maximises the expected log-likelihood, whose peak is at the same mean for any variance."""
    points, found = tensor(x), {"shares": shares, "weight": shares.mean()}
    if shares.sum() < _FAINTEST:
        return found
    low, high = float(min(x)) - 1, float(max(x)) + 1
    return found | {"mean": argmax(lambda means: Normal(means[:, None], 1).log_prob(points) @ shares, low, high)}
