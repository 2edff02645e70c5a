"""Whether a function is one-to-one, from autograd's slopes all along its domain."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import copysign, inf, isinf

import torch
from torch import Tensor

from solvers.witness.numerics import slope_at, tensor

_FAMILIES: dict[str, Callable[[float, float, Tensor], Tensor]] = {
    "quadratic": lambda a, b, x: a * x**2 + b * x,
    "cubic": lambda a, b, x: a * x**3 + b * x,
    "abs": lambda a, b, x: a * x.abs() + b * x,
    "max": lambda a, b, x: torch.maximum(a * x, b * x),
    "peak": lambda a, b, x: (-a * (x - b).abs()).exp(),
    "exp": lambda a, b, x: a * x.exp() + b * x,
    "tanh": lambda a, b, x: a * x.tanh() + b * x,
}
_GRID = 2000
_NEAR = 11  # past every finite end
_FAR = 600  # past every turning point
_INSET = 1e-11  # a kink on an end has a slope only on the inside
_ISOLATED_ZEROS = 4


def _number(text: str) -> float:
    return float(text if "inf" in text else Fraction(text.replace("−", "-")))


def one_to_one(function: str) -> bool:
    """Of FAMILY:A:B or FAMILY:A:B:LOW:HIGH."""
    family, *numbers = function.split(":")
    a, b, low, high, *_ = *map(_number, numbers), -inf, inf
    start, end = max(low + _INSET, -_NEAR), min(high - _INSET, _NEAR)
    far = tensor([copysign(_FAR, bound) for bound in (low, high) if isinf(bound)])
    x = torch.cat([torch.linspace(start, end, _GRID, dtype=torch.float64), far])
    slopes = slope_at(partial(_FAMILIES[family], a, b), x)
    turns = (slopes > 0).any() and (slopes < 0).any()
    return not turns and int((slopes[:_GRID] == 0).sum()) <= _ISOLATED_ZEROS
