"""Divergences from torch's own losses, and distances from actually moving the mass."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from solvers.witness.numerics import tensor

Masses = Sequence[Fraction] | Tensor


def in_base(nats: Tensor, base: str) -> float:
    return nats.item() / (1 if base == "e" else math.log(int(base)))


def kl(p: Masses, q: Masses, base: str = "e") -> float:
    target, model = tensor(p), tensor(q)
    held = target > 0
    return in_base(functional.kl_div(model[held].log(), target[held], reduction="sum"), base)


def entropy(p: Masses, base: str = "e") -> float:
    return in_base(torch.special.entr(tensor(p)).sum(), base)


def cross_entropy(p: Masses, q: Masses, base: str = "e") -> float:
    return in_base(-torch.special.xlogy(tensor(p), tensor(q)).sum(), base)


def information(p: Masses, q: Masses, base: str = "e") -> dict[str, Any]:
    """A fair coin picks P or Q. The JSD is what a sample then tells about the coin."""
    joint = torch.stack([tensor(p), tensor(q)]) / 2
    coin, sample = joint.sum(1), joint.sum(0)
    return {
        "jsd": entropy(coin, base) + entropy(sample, base) - entropy(joint, base),
        "from_p": kl(p, sample, base),
        "from_q": kl(q, sample, base),
        "m": sample,
        "first_mass": sample[0].item(),
    }


@cache
def _normal_quadrature() -> tuple[Tensor, Tensor]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(5)
    return torch.from_numpy(nodes), torch.from_numpy(weights / weights.sum())


def gaussian_transport(mu1: Fraction, var1: Fraction, mu2: Fraction, var2: Fraction) -> dict[str, float]:
    """Moves each quantile of one Gaussian to the same quantile of the other, and averages the squared distance."""
    nodes, weights = _normal_quadrature()
    source, target = (tensor(mu) + tensor(var).sqrt() * nodes for mu, var in ((mu1, var1), (mu2, var2)))
    moves = target - source
    drift = weights @ moves
    return {
        "cost": (weights @ moves.square()).item(),
        "drift": drift.square().item(),
        "spread": (weights @ (moves - drift).square()).item(),
    }
