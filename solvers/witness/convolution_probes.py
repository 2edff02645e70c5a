"""What real convolutions reveal when every weight is 1: how much they multiply, and how far they see."""

from collections.abc import Sequence
from math import prod

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from solvers.architecture import Layer
from solvers.witness.layers import Conv2d


def _of_ones(channels: int, layer: Layer) -> nn.Conv2d:
    module = Conv2d(
        channels, layer.width, layer.kernel, layer.stride, 0, layer.dilation, layer.groups, False, dtype=torch.float64
    )
    nn.init.ones_(module.weight)
    return module.requires_grad_(False)


def _padded(x: Tensor, layer: Layer) -> Tensor:
    """With ones, so that products with the padding count. Which side takes it changes no count."""
    if layer.padding == "same":
        return pad(x, (0, layer.kernel[1] - 1, 0, layer.kernel[0] - 1), value=1)
    return pad(x, (0 if layer.padding == "valid" else int(layer.padding),) * 4, value=1)


def multiplications(shape: Sequence[int], layers: Sequence[Layer]) -> dict[str, int]:
    """On an input of ones every product is 1, so each output value counts the products that made it."""
    found = {"answer": 0, "weights": 0}
    for layer in layers:
        module = _of_ones(shape[0], layer)
        counts = module(_padded(torch.ones(*shape, dtype=torch.float64), layer))
        shape = counts.shape
        found["answer"] += int(counts.sum())
        found["weights"] += module.weight.numel()
        found.setdefault("per_value", int(counts[0, 0, 0]))
    return found | {"positions": prod(shape[1:])}


def fields(
    kernels: Sequence[int], strides: Sequence[int] | None, dilations: Sequence[int] | None, pools: Sequence[int] | None
) -> tuple[list[int], list[int]]:
    """The span of inputs that give a unit a gradient, and how far on its neighbour's begins.

    Both are found after each layer, and after one more convolution of width 3. One long row stands for the image.
    """
    modules: list[nn.Module] = []
    steps, length = [], 4
    for place, k in enumerate(kernels):
        stride, dilation = strides[place] if strides else None, dilations[place] if dilations else 1
        pooling = place + 1 in (pools or ())
        conv = Layer("conv", 1, (1, k), stride or 1, dilation=dilation)
        modules.append(nn.AvgPool2d((1, k), stride) if pooling else _of_ones(1, conv))
        steps.append(stride or (k if pooling else 1))
        length += k * dilation
    x = y = torch.ones(1, 1, length * prod(steps), dtype=torch.float64, requires_grad=True)
    spans, jumps = [], []
    for module in (*modules, _of_ones(1, Layer("conv", 1, (1, 3)))):
        y = module(y)
        (gradient,) = torch.autograd.grad(y[0, 0, 1], x, retain_graph=True)
        reached = gradient.flatten().nonzero()
        spans.append(int(reached[-1] - reached[0]) + 1)
        jumps.append(int(reached[0]))  # the first unit's field begins at 0
    return spans, jumps
