"""Training loops, really run."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from torch import nn

from solvers.witness.numerics import tensor
from solvers.witness.set_layers import grad_of, linear, sgd_step


def _epoch(batches: Sequence[range], n_critic: int, repeat: bool, waiting: int) -> tuple[Counter[str], int]:
    """`waiting` counts the critic's updates since the generator's last one."""
    counts = Counter[str]()
    for real in batches:
        for _ in range(n_critic if repeat else 1):
            counts.update(critic=1, examples=len(real))
            waiting += 1
        if waiting == n_critic:
            counts["generator"] += 1
            waiting = 0
    return counts, waiting


def alternate(samples: int, batch: int, epochs: int, n_critic: int, schedule: str, drop_last: bool) -> dict[str, int]:
    data = range(samples)
    batches = [real for start in data[::batch] if len(real := data[start : start + batch]) == batch or not drop_last]
    # Epochs that start with the same count run alike, so each kind is run once.
    epoch = cache(lambda waiting: _epoch(batches, n_critic, schedule == "repeat", waiting))
    counts, waiting = Counter(critic=0, generator=0, examples=0), 0
    for _ in range(epochs):
        added, waiting = epoch(0 if schedule == "restart" else waiting)
        counts.update(added)
    return {**counts, "batches": len(batches)}


def train(
    w: Fraction, lr: Fraction, pairs: Sequence[tuple[Fraction, Fraction]], squared: bool, clear: bool
) -> tuple[list[float], list[float]]:
    """The weight and its stored gradient after each iteration."""
    model, weights, stored = linear(w), [], []
    for first, second in tensor(pairs).unsqueeze(-1):
        if clear:
            model.zero_grad()
        loss = nn.MSELoss()(model(first), second) if squared else model(second) - model(first)
        loss.backward()
        sgd_step(model.parameters(), lr)
        weights.append(model.weight.item())
        stored.append(grad_of(model.weight).item())
    return weights, stored
