"""The cheapest coupling of two Gaussians, with no matrix root of a product."""

from collections.abc import Sequence

import torch
from torch import Tensor

from solvers.witness.numerics import Vector, tensor

_NOISE = 1e-13  # relative to the largest variance; the root would magnify it


def _factor(covariance: Sequence[Vector]) -> Tensor:
    """Turns standard normal noise into noise with this covariance."""
    variances, axes = torch.linalg.eigh(tensor(covariance))
    factor: Tensor = axes * variances.where(variances > _NOISE * variances.max(), 0).sqrt()
    return factor


def couple(mu1: Vector, cov1: Sequence[Vector], mu2: Vector, cov2: Sequence[Vector]) -> dict[str, Tensor]:
    """Both are made from one noise vector, rotated so that they lie closest (orthogonal Procrustes)."""
    first, second = _factor(cov1), _factor(cov2)
    left, overlaps, right = torch.linalg.svd(second.T @ first)
    aligned = second @ left @ right
    drift, spread = torch.dist(tensor(mu1), tensor(mu2)).square(), torch.dist(first, aligned).square()
    found = {"product": tensor(cov1) @ tensor(cov2), "eigenvalues": overlaps.square()}
    return found | {"answer": drift + spread, "drift": drift, "spread": spread, "root_trace": (first * aligned).sum()}
