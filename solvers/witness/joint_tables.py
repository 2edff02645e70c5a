"""Conditional probabilities from writing out every outcome and discarding those that did not happen."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import torch
from torch import Tensor

from solvers.witness.numerics import tensor


def _observed(joint: Tensor, seen: Mapping[int, int]) -> Tensor:
    """The table, still with all its axes, once each axis in `seen` has shown its value."""
    kept = torch.zeros_like(joint)
    place = tuple(seen.get(axis, slice(None)) for axis in range(joint.ndim))
    kept[place] = joint[place]
    return kept / kept.sum()


def _marginal(joint: Tensor, axis: int) -> Tensor:
    return joint.movedim(axis, 0).flatten(1).sum(1)


def diagnosis(prior: Sequence[Fraction], likelihood: Sequence[Fraction], repeats: int) -> dict[str, Tensor]:
    """The table's first axis is the class, and each further axis says whether one trial showed the evidence."""
    # Densities above 1 become chances of acceptance, as in rejection sampling.
    chances = [value / max(Fraction(1), *likelihood) for value in likelihood]
    trial, joint = tensor([[1 - chance, chance] for chance in chances]), tensor(prior)
    for _ in range(repeats):
        joint = torch.einsum("c...,ct->c...t", joint, trial)
    posteriors = _marginal(_observed(joint, dict.fromkeys(range(1, repeats + 1), 1)), 0)
    found = {"answer": posteriors[0], "posteriors": posteriors}
    if max(likelihood) > 1:
        return found
    every_time, (unseen, seen) = joint.flatten(1)[:, -1], _marginal(joint, 1)
    found |= {"joints": every_time, "evidence": every_time.sum(), "together": every_time[0], "once": seen}
    return found | {"otherwise": _marginal(_observed(joint, {1: 0}), 0)[0]} if unseen else found


def completion(weights: Sequence[Fraction], image: str, target: int) -> dict[str, float]:
    """The table has an axis for each pixel, counted from 0."""
    pixels, seen = len(image), {axis: int(pixel) for axis, pixel in enumerate(image) if pixel.isdigit()}
    joint = _observed(tensor(weights).reshape([2] * pixels), {})
    posterior = _observed(joint, seen)
    return {
        "answer": _marginal(posterior, target)[1].item(),
        "evidence": joint[posterior > 0].sum().item(),
        "together": _marginal(joint * (posterior > 0), target)[1].item(),
        "marginal": _marginal(joint, target)[1].item(),
        "best": posterior.max().item(),
    }
