"""Covariance and PCA from torch's statistics and decompositions, run on actual points."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor
from torch.nn import functional

from solvers.witness.numerics import Vector, tensor


def moments(x: Vector, y: Vector, sample: bool) -> dict[str, Tensor]:
    # Measured from the first point, so that a large offset costs no digits.
    data = tensor([[value - row[0] for value in row] for row in (x, y)])
    cov = torch.cov(data, correction=int(sample))
    correlation = torch.corrcoef(data)[0, 1]
    return {
        "means": tensor([x, y]).mean(1),
        "matrix": cov,
        "variances": cov.diag(),
        "answer": cov[0, 1],
        "var_x": cov[0, 0],
        "var_y": cov[1, 1],
        "var_sum": data.sum(0).var(correction=int(sample)),
    } | ({} if correlation.isnan() else {"correlation": correlation})


def kept_shares(values: Vector, singular: bool) -> Tensor:
    """Builds centred points with this spectrum, and measures what rebuilding them from 0, 1, ... axes recovers."""
    spreads = tensor(values) if singular else tensor(values).sqrt()
    tilt = torch.linalg.qr(torch.arange(len(values) ** 2).double().sin().reshape(len(values), -1)).Q
    points = torch.cat([spreads[:, None] * tilt, -spreads[:, None] * tilt])
    errors = [points.square().sum()]
    for axis in torch.linalg.svd(points, full_matrices=False).Vh:
        points = points - torch.outer(points @ axis, axis)
        errors.append(points.square().sum())
    return 1 - torch.stack(errors) / errors[0]


def components_needed(shares: Tensor, wanted: Fraction) -> int:
    return int((shares < float(wanted) - 1e-12).sum())


def leading_axis(cov: Sequence[Vector]) -> tuple[Tensor, Tensor]:
    """Its first non-zero entry is positive. The eigenvalues come with it, the largest first."""
    values, vectors = torch.linalg.eigh(tensor(cov))
    axis = vectors[:, -1]
    return axis * axis[axis != 0][0].sign(), values.flip(0)


def projection(point: Vector, mean: Vector, axis: Tensor) -> dict[str, Tensor]:
    """The multiple of the unit axis that best rebuilds the point, by least squares."""
    basis, centre = functional.normalize(axis, dim=0, eps=0)[:, None], tensor(mean)
    code = torch.linalg.lstsq(basis, (tensor(point) - centre)[:, None]).solution[0]
    rebuilt = functional.linear(code, basis, centre)
    found = {"unit": basis[:, 0], "answer": code[0], "rebuilt": rebuilt, "first_rebuilt": rebuilt[0]}
    return found | {"distance": torch.dist(rebuilt, tensor(point))}
