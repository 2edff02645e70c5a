"""Gradients from autograd through real layers, and steps from torch's own SGD."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor, nn

from solvers.witness.numerics import Vector, tensor
from solvers.witness.set_layers import descend

ACTIVATIONS = {"linear": nn.Identity, "relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


def logistic_step(
    model: nn.Linear, x: Sequence[Vector], y: Sequence[int], reduction: str, rate: Fraction, decay: Fraction
) -> dict[str, Tensor]:
    logits = model(tensor(x))[:, 0]
    cost = nn.BCEWithLogitsLoss(reduction=reduction)(logits, tensor(y))
    objective = cost + float(decay) / 2 * model.weight.square().sum()
    by_weight, by_bias = torch.autograd.grad(cost, [model.weight, model.bias], retain_graph=True)
    return {
        "new_w": descend(model.weight, by_weight, rate, decay)[0],
        "new_b": descend(model.bias, by_bias, rate)[0],
        "gradients": torch.autograd.grad(objective, model.weight)[0][0],
        "p": logits.sigmoid(),
        "cost": cost,
    }


def backward(
    first: nn.Linear, second: nn.Linear, x: Vector, y: Fraction, hidden: str, output: str, loss: str
) -> dict[str, Tensor]:
    h = ACTIVATIONS[hidden]()(first(tensor(x)))
    score = second(h)[0]
    prediction = ACTIVATIONS[output]()(score)
    if loss == "cross-entropy":
        cost = nn.BCEWithLogitsLoss()(score, tensor(y))
    else:
        cost = nn.MSELoss()(prediction, tensor(y)) / (2 if loss == "half-squared" else 1)
    by_w, by_v, delta = torch.autograd.grad(cost, [first.weight, second.weight, score])
    return {"h": h, "prediction": prediction, "cost": cost, "delta": delta, "gradient": by_w, "by_v": by_v[0]}
