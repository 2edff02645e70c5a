"""Joint distributions built one conditional at a time."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor, nn
from torch.distributions import biject_to, constraints

from solvers.witness.numerics import tensor


def _rolls_over(count: int, sizes: Sequence[int]) -> bool:
    """Whether a counter with a wheel of each size has come round to its start after so many ticks."""
    for size in sizes:
        count //= size
    return count > 0


def cells(sizes: Sequence[int]) -> int:
    """The counter shows each cell once before it comes round, so a search for that tick counts them."""
    shown, beyond = 0, 1
    while not _rolls_over(beyond, sizes):
        shown, beyond = beyond, 2 * beyond
    while beyond - shown > 1:
        middle = (shown + beyond) // 2
        shown, beyond = (shown, middle) if _rolls_over(middle, sizes) else (middle, beyond)
    return beyond


def free_parameters(sizes: Sequence[int], memory: int) -> int:
    """The unconstrained numbers that torch maps onto a distribution for each variable, given `memory` before it."""
    onto_simplex = biject_to(constraints.simplex)
    tables = ((cells(sizes[max(place - memory, 0) : place]), size) for place, size in enumerate(sizes))
    return sum(torch.Size(onto_simplex.inverse_shape(table)).numel() for table in tables)


class TabularModel(nn.Module):
    """Looks up each bit's chance of being 1 by the bits before it."""

    def __init__(self, tables: Sequence[Sequence[Fraction]]) -> None:
        super().__init__()
        self.tables = nn.ParameterList(tensor(table) for table in tables)

    def forward(self, bits: Tensor) -> Tensor:
        history, chances = torch.zeros(len(bits), dtype=torch.long), []
        for table, column in zip(self.tables, bits.T, strict=True):
            chances.append(table[history % len(table)])
            history = 2 * history + column
        return torch.stack(chances, dim=1)


@torch.no_grad()
def binary_losses(tables: Sequence[Sequence[Fraction]]) -> Tensor:
    """The model's cross-entropy on every sequence: an axis for each variable's value, and a last for its place."""
    shape = (2,) * len(tables)
    bits = torch.ones(shape).nonzero()
    losses: Tensor = nn.BCELoss(reduction="none")(TabularModel(tables)(bits), bits.double())
    return losses.view(*shape, -1)
