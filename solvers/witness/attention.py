"""Attention weights from torch's own attention, and parameters read off its layers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from solvers.witness.numerics import Vector, tensor
from solvers.witness.set_layers import linear


def attend(query: Vector, keys: Sequence[Vector], values: Any, scaled: bool, position: int | None) -> Tensor:
    """The query is asked from every position, so that torch's causal mask decides what each one sees."""
    queries, rows = tensor([query] * len(keys)), tensor(values).reshape(len(keys), -1)
    outputs = scaled_dot_product_attention(
        queries, tensor(keys), rows, is_causal=position is not None, scale=None if scaled else 1
    )
    return outputs[(position or 1) - 1]


def weights(query: Vector, keys: Sequence[Vector], scaled: bool, position: int | None) -> Tensor:
    """With one-hot values, the output is the weights."""
    return attend(query, keys, torch.eye(len(keys), dtype=torch.float64), scaled, position)


def scores(query: Vector, keys: Sequence[Vector], scaled: bool) -> Tensor:
    """The keys are the weights of a dense layer that reads the query."""
    products: Tensor = linear(keys)(tensor(query))
    return products * len(query) ** -0.5 if scaled else products


class _Attention(nn.MultiheadAttention):
    def _reset_parameters(self) -> None:
        """Initialising weights costs far more than the pass, and only shapes are read."""


@torch.no_grad()
def layer_sizes(d_model: int, heads: int, d_source: int | None, bias: bool) -> dict[str, int]:
    layer = _Attention(d_model, heads, bias=bias, kdim=d_source, vdim=d_source)
    source = torch.zeros(2, layer.kdim)
    layer(torch.zeros(1, d_model), source, source)
    apart = layer.q_proj_weight, layer.k_proj_weight, layer.v_proj_weight
    matrices = apart if layer.in_proj_weight is None else layer.in_proj_weight.chunk(3)
    of_one_head = [
        part[: layer.head_dim].numel() for part in (*matrices, *(layer.in_proj_bias.chunk(3) if bias else ()))
    ]
    return {
        "per_layer": sum(parameter.numel() for parameter in layer.parameters()),
        "output": sum(parameter.numel() for parameter in layer.out_proj.parameters()),
        "head": sum(of_one_head),
        "head_keys": of_one_head[1],
    }
