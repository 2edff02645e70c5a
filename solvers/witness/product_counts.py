"""Counts multiplications by doing them: with every operand 1 and no bias, the outputs add up to their number."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from solvers.traces import Kind, Sizes
from solvers.witness.recognition import Recognised
from solvers.witness.recording import Call


@torch.no_grad()
def products(call: Call, found: Recognised, inputs: Sequence[Sizes], after: Sizes) -> tuple[int, int]:
    """All of them, and those of attention's scores and weighted sums."""
    kind: Kind = found.kind
    if kind == "attention":
        return _multi_head(call.module, inputs)
    if kind == "dot_product":
        queries, keys, values = inputs
        pairs = _pairs(queries, keys[-2], values[-1])
        return pairs, pairs
    if kind == "matmul":
        return _matmul(*inputs), 0
    if kind == "linear":
        return _matmul(inputs[0], (inputs[0][-1], after[-1])), 0
    return _convolution(call.module, inputs[0]) if kind in ("conv", "tconv") else 0, 0


def _ones(*sizes: int) -> Tensor:
    return torch.ones(sizes, dtype=torch.float64)


@lru_cache(maxsize=256)  # a deep model has the same layer many times
def _matmul(left: Sizes, right: Sizes) -> int:
    return int((_ones(*left) @ _ones(*right)).sum())


def _pairs(queries: Sizes, keys: int, value_size: int) -> int:
    """Every head of the queries meets every key, whichever heads share that key."""
    return _matmul(queries, (queries[-1], keys)) + _matmul((*queries[:-1], keys), (keys, value_size))


def _multi_head(layer: Any, inputs: Sequence[Sizes]) -> tuple[int, int]:
    """The layer's own table of attention weights shows how many keys it has added."""
    examples = (torch.ones(shape, dtype=layer.out_proj.weight.dtype) for shape in inputs)
    output, weights = layer.forward(*examples, average_attn_weights=False)
    heads, queries, keys = weights.shape
    pairs = _pairs((heads, queries, layer.head_dim), keys, layer.head_dim)
    apart = layer.q_proj_weight, layer.k_proj_weight, layer.v_proj_weight
    matrices = *(apart if layer.in_proj_weight is None else layer.in_proj_weight.chunk(3)), layer.out_proj.weight
    projected = zip((*inputs, output.shape), matrices, strict=True)
    return pairs + sum(_matmul(tuple(shape), tuple(matrix.T.shape)) for shape, matrix in projected), pairs


def _convolution(layer: Any, before: Sizes) -> int:
    margins = () if layer.transposed else tuple(layer._reversed_padding_repeated_twice)
    window = tuple(layer.weight.shape), layer.stride, layer.dilation
    return _convolved(before, margins, window, layer.transposed, layer.groups)


@lru_cache(maxsize=256)
def _convolved(before: Sizes, margins: Sizes, window: tuple[Sizes, Sizes, Sizes], transposed: bool, groups: int) -> int:
    """It pads with ones, and crops nothing."""
    weight, stride, dilation = window
    padded, zeros = functional.pad(_ones(1, *before), margins, value=1), [0] * len(stride)
    return int(
        torch.convolution(padded, _ones(*weight), None, stride, zeros, dilation, transposed, zeros, groups).sum()
    )
