"""A real dense network with given weights."""

from collections.abc import Sequence

from torch import Tensor, nn

from solvers.witness.backpropagation import ACTIVATIONS
from solvers.witness.numerics import Vector, tensor
from solvers.witness.set_layers import linear


def signals(
    x: Vector, layers: Sequence[tuple[Sequence[Vector] | None, Vector | None]], hidden: str, output: str
) -> list[Tensor]:
    """Before and after the activation, for each (weights, biases) that has weights."""
    modules = [module for w, b in layers if w for module in (linear(w, b), ACTIVATIONS[hidden]())]
    modules[-1] = nn.Softmax(dim=0) if output == "softmax" else ACTIVATIONS[output]()
    found = [tensor(x)]
    for module in modules:
        found.append(module(found[-1]))
    return found[1:]
