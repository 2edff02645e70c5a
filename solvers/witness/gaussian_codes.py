"""A VAE's code as a torch distribution, with gradients from autograd."""

import torch
from torch import Tensor
from torch.distributions import Normal, kl_divergence

from solvers.witness.numerics import Vector, tensor

Spread = Vector | None

_STANDARD = Normal(tensor(0), tensor(1))


def _leaves_and_scale(sigma: Spread, var: Spread, log_var: Spread) -> tuple[Tensor, Tensor]:
    leaves = tensor(sigma or var or log_var, requires_grad=True)
    return leaves, leaves if sigma else leaves.sqrt() if var else leaves.exp().sqrt()


def prior_divergence(mu: Vector, sigma: Spread, var: Spread, log_var: Spread) -> dict[str, Tensor]:
    leaves, scale = _leaves_and_scale(sigma, var, log_var)
    terms = kl_divergence(Normal(tensor(mu), scale), _STANDARD)
    (slopes,) = torch.autograd.grad(terms.sum(), leaves)
    return {
        "answer": terms.sum(),
        "terms": terms,
        "first": terms[0],
        "centred": kl_divergence(Normal(tensor(0), scale), _STANDARD).sum(),
        "last_slope": slopes[-1],
    }


def sample(mu: Vector, sigma: Spread, var: Spread, log_var: Spread, noise: Vector, place: int) -> dict[str, Tensor]:
    """Carries each quantile of the noise to the same quantile of the code. `place` counts from 0."""
    leaves, scale = _leaves_and_scale(sigma, var, log_var)
    code = Normal(tensor(mu), scale)
    z = code.icdf(_STANDARD.cdf(tensor(noise)))
    (slopes,) = torch.autograd.grad(z.sum(), leaves, retain_graph=True)
    (chained,) = torch.autograd.grad(z.square().sum(), leaves)
    own = {"scales": code.stddev, "z": z, "answer": z[place], "slope": slopes[place]}
    return own | {
        "other": torch.arange(1, len(mu) + 1).roll(-1)[place],
        "other_z": z.roll(-1)[place],
        "chained": chained.roll(-1)[place],
    }
