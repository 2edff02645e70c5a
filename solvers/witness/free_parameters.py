"""Free parameters as the rank of a Jacobian: the directions in which a distribution can really change."""

from collections.abc import Sequence
from functools import cache

import torch
from torch.distributions import Categorical, Normal


@cache
def _categorical(values: int) -> int:
    # With a copy of the logits for each outcome, one backward pass yields the whole Jacobian.
    logits = torch.zeros(values, values, dtype=torch.float64, requires_grad=True)
    (jacobian,) = torch.autograd.grad(Categorical(logits=logits).log_prob(torch.arange(values)).sum(), logits)
    return int(torch.linalg.matrix_rank(jacobian, atol=1e-8))


@cache
def _gaussian(classes: int, shared_variance: bool) -> int:
    """Of one feature, whose log-density is probed at three points in every class."""
    owners = torch.arange(classes).repeat_interleave(3)
    probes = torch.tensor([-1, 0.5, 2], dtype=torch.float64).repeat(classes)
    means = torch.zeros(len(probes), classes, dtype=torch.float64, requires_grad=True)
    scales = torch.ones(len(probes), 1 if shared_variance else classes, dtype=torch.float64, requires_grad=True)
    densities = Normal(means, scales).log_prob(probes[:, None]).gather(1, owners[:, None])
    jacobian = torch.cat(torch.autograd.grad(densities.sum(), [means, scales]), 1)
    return int(torch.linalg.matrix_rank(jacobian, atol=1e-8))


def naive_bayes(
    classes: int, features: int | None, values: Sequence[int] | None, continuous: int, shared: bool, prior: bool
) -> dict[str, int]:
    """No two factors of the model share a parameter, so their ranks add."""
    listed = values or [2] * bool(features)
    sizes = listed if features is None else (list(listed) * features)[:features]

    def ranks(classes: int, sizes: Sequence[int]) -> dict[str, int]:
        found = {"tables": classes * sum(map(_categorical, sizes))} if sizes else {}
        found |= {"gaussians": continuous * _gaussian(classes, shared)} if continuous else {}
        return found | ({"priors": _categorical(classes)} if prior else {})

    found = ranks(classes, sizes)
    whole = sum(found.values())
    return found | {
        "answer": whole,
        "one_feature": ranks(classes, [max(sizes)])["tables"] if sizes else _gaussian(classes, shared),
        "per_class": sum(ranks(classes + 1, sizes).values()) - whole,
        "per_new_feature": sum(ranks(classes, [*sizes, 8]).values()) - whole,
    }
