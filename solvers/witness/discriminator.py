"""The best discriminator, found by minimising torch's own binary cross-entropy."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import torch
from torch import Tensor, nn

from solvers.witness.numerics import argmax, tensor

_LARGEST_LOGIT = 60


def _payoff(logits: Tensor, real: float, fake: float) -> Tensor:
    loss = nn.BCEWithLogitsLoss(reduction="none")
    cost: Tensor = real * loss(logits, torch.ones_like(logits)) + fake * loss(logits, torch.zeros_like(logits))
    return -cost


@lru_cache(maxsize=4096)
def best_logit(real: Fraction, fake: Fraction) -> Tensor:
    """At one point, where real and generated samples have these densities."""
    weights = float(real), float(fake)
    return tensor(argmax(lambda logits: _payoff(logits, *weights), -_LARGEST_LOGIT, _LARGEST_LOGIT))


def best_outputs(real: Sequence[Fraction], fake: Sequence[Fraction]) -> list[float]:
    return [best_logit(*densities).sigmoid().item() for densities in zip(real, fake, strict=True)]


def best_game(p: Sequence[Fraction], q: Sequence[Fraction]) -> dict[str, Tensor]:
    """The best discriminator's outputs wherever there is mass, and the objective's two expectations under it."""
    logits = torch.stack([best_logit(real, fake) for real, fake in zip(p, q, strict=True)])
    real, fake = tensor(p) @ _payoff(logits, 1, 0), tensor(q) @ _payoff(logits, 0, 1)
    outputs = logits.sigmoid()[tensor([p, q]).any(0)]
    return {"outputs": outputs, "first_output": outputs[0], "real_term": real, "fake_term": fake, "answer": real + fake}
