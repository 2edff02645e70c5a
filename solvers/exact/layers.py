"""Shapes and parameter counts by formula."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from solvers.architecture import Layer, Stage

SideRule = Callable[[int, int, Layer], Any]  # a wrong rule may give a fraction


def span(k: int, dilation: int) -> int:
    return dilation * (k - 1) + 1


def margin(layer: Layer) -> int:
    """The padding on each side, where it is given as a number."""
    return layer.padding if isinstance(layer.padding, int) else 0


def room(n: int, k: int, layer: Layer) -> int:
    """How far a window can slide over its padded input."""
    return n + 2 * margin(layer) - span(k, layer.dilation)


def drops_a_position(n: int, layer: Layer) -> bool:
    """Whether the side is rounded down."""
    return layer.kind != "tconv" and layer.padding != "same" and room(n, layer.k, layer) % layer.stride > 0


def side_after(n: int, k: int, layer: Layer) -> int:
    """Below 1 where the layer does not fit."""
    reach, stride, padding = span(k, layer.dilation), layer.stride, layer.padding
    if layer.kind != "tconv":
        return -(-n // stride) if padding == "same" else room(n, k, layer) // stride + 1
    if isinstance(padding, str) and not layer.output_padding:
        return n * stride + (max(reach - stride, 0) if padding == "valid" else 0)
    trimmed = padding if isinstance(padding, int) else {"same": reach // 2, "valid": 0}[padding]
    return (n - 1) * stride - 2 * trimmed + reach + layer.output_padding


def stages(
    shape: Sequence[int], layers: Sequence[Layer], bias: bool = True, side: SideRule = side_after
) -> list[Stage]:
    """One for each layer, stopping before the first that does not fit."""
    found: list[Stage] = []
    for layer in layers:
        last = stage(found[-1].shape if found else tuple(shape), layer, bias, side)
        if min(last.shape) < 1:
            break
        found.append(last)
    return found


def parameters(found: Sequence[Stage]) -> int:
    return sum(stage.parameters for stage in found)


def stage(shape: Sequence[int], layer: Layer, bias: bool = True, side: SideRule = side_after) -> Stage:
    biases = layer.width if bias else 0
    if layer.kind == "dense":
        return Stage((layer.width,), prod(shape) * layer.width, biases)
    channels, *sides = shape
    after = (side(n, k, layer) for n, k in zip(sides, layer.kernel, strict=True))
    if layer.kind == "pool":
        return Stage((channels, *after), 0, 0)
    return Stage((layer.width, *after), prod(layer.kernel) * channels // layer.groups * layer.width, biases)
