"""Plans carried out move by move, and critics scaled up until a pair of points objects."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from solvers.witness.numerics import Vector, tensor

Numbers = Vector | range | Tensor

_LARGEST_LOG_SCALE = 120.0
_HALVINGS = 60


def _moves(p: Numbers, x: Numbers, q: Numbers, y: Numbers) -> tuple[Tensor, Tensor, Tensor]:
    """The amount, start and end of each move, when piles are matched from left to right."""
    piles, holes = (sorted(np.stack([tensor(at), tensor(mass)], 1).tolist()) for at, mass in ((x, p), (y, q)))
    moves = []
    while piles and holes:
        amount = min(piles[0][1], holes[0][1])
        moves.append((amount, piles[0][0], holes[0][0]))
        for side in (piles, holes):
            side[0][1] -= amount
            if side[0][1] <= 0:
                side.pop(0)
    amounts, starts, ends = tensor(moves).T
    return amounts, starts, ends


def _cheapest(p: Numbers, x: Numbers, q: Numbers, y: Numbers) -> Tensor:
    amounts, starts, ends = _moves(p, x, q, y)
    return amounts @ (ends - starts).abs()


def earth_moved(p: Vector, x: Vector | range, q: Vector, y: Vector | range) -> dict[str, Tensor]:
    amounts, starts, ends = _moves(p, x, q, y)
    cuts = tensor(sorted({*x, *y})[:-1])[:, None]
    found = {
        "answer": amounts @ (ends - starts).abs(),
        "mean_gap": (amounts @ (ends - starts)).abs(),
        "stretched": _cheapest(p, 2 * tensor(x), q, 2 * tensor(y)),
        "shifted": _cheapest(p, x, q, tensor(y) + 1),
    }
    rightwards, leftwards = (starts <= cuts) & (cuts < ends), (ends <= cuts) & (cuts < starts)
    return found | {"surpluses": (rightwards.double() - leftwards.double()) @ amounts} if len(cuts) else found


def _area_above(masses: Tensor, costs: Tensor) -> Tensor:
    """The mean cost as the integral, over t from 0, of the mass whose move costs more than t."""
    levels, order = costs.sort()
    dearer = masses[order].flip(0).cumsum(0).flip(0)
    return dearer @ levels.diff(prepend=tensor([0]))


def carry_out(
    plan: Sequence[Vector], x: Numbers, y: Numbers, power: int, cost: Sequence[Vector] | None
) -> dict[str, Tensor]:
    masses = tensor(plan)
    distances = torch.cdist(tensor(x)[:, None], tensor(y)[:, None], p=1)
    costs = tensor(cost) if cost else distances**power
    return {
        "answer": _area_above(masses.flatten(), costs.flatten()),
        "moved": masses[distances > 0].sum(),
        "q": masses.sum(0),
        "arriving": masses[:, -1].sum(),
        "w1": _cheapest(masses.sum(1), x, masses.sum(0), y),
    }


def _largest_scale(x: Sequence[Fraction | int], f: Vector) -> float:
    """Searches for the largest c at which cf changes between no two points by more than their distance."""
    pairs = combinations(zip(x, f, strict=True), 2)
    distances, changes = np.array([(abs(a - b), abs(fa - fb)) for (a, fa), (b, fb) in pairs], dtype=float).T
    low, high = -_LARGEST_LOG_SCALE, _LARGEST_LOG_SCALE
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if (math.exp(middle) * changes <= distances).all() else (low, middle)
    return math.exp(low)


def dual_bound(p: Vector, q: Vector, x: Vector | range, f: Vector) -> dict[str, Tensor | float]:
    """Takes no slope and no expectation: the gap is how far mass falls in f as a plan carries it from P to Q."""
    amounts, starts, ends = _moves(p, range(len(p)), q, range(len(q)))
    falls = tensor([f[int(start)] - f[int(end)] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)])
    scale = _largest_scale(x, f)
    best = max(float(amounts @ (c * falls)) for c in (scale, -scale))
    return {"answer": best, "gap": amounts @ falls, "lipschitz": 1 / scale, "w1": _cheapest(p, x, q, x)}
