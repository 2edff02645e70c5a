"""A step of gradient descent on the latent code of a frozen generator."""

from collections.abc import Sequence
from fractions import Fraction

from torch import Tensor, nn

from solvers.witness.numerics import Vector, tensor
from solvers.witness.set_layers import grad_of, linear, sgd_step


def invert(
    weights: Sequence[Vector], bias: Vector | None, relu: bool, target: Vector, z: Vector, prior: Fraction, lr: Fraction
) -> dict[str, Tensor]:
    generator = nn.Sequential(linear(weights, bias), nn.ReLU() if relu else nn.Identity()).requires_grad_(False)
    code, criterion = tensor(z, requires_grad=True), nn.MSELoss(reduction="sum")

    def loss() -> Tensor:
        misfit: Tensor = criterion(generator(code), tensor(target))
        return misfit + float(prior) * code.square().sum()

    found = {"sums": generator[0](code), "residual": generator(code) - tensor(target)}
    before = loss()
    before.backward()
    sgd_step([code], lr)
    return found | {"before": before, "after": loss(), "gradient": grad_of(code), "moved": code}
