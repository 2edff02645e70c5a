"""Reads the settings of the modules and functions that we have formulas for. None means: not one of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from torch import nn

from solvers.traces import Kind, Sizes
from solvers.witness.layer_tensors import NORMS, TRANSPOSED, layer_class, tensors_of
from solvers.witness.recording import RESHAPES, Call

_Settings = tuple[Kind, dict[str, Any]]
CONCATENATIONS = ("cat", "concat", "concatenate")


@dataclass(frozen=True)
class Recognised:
    kind: Kind
    settings: dict[str, Any]
    parameters: Mapping[str, nn.Parameter] = field(default_factory=dict)


def recognise_layer(call: Call, inputs: Sequence[Sizes], batch_axes: Sequence[int | None]) -> Recognised | None:
    """`batch_axes` are where the inputs hold their examples, if those have an axis to themselves."""
    module: Any = call.module
    if isinstance(module, nn.MultiheadAttention):
        fits = [*map(len, inputs)] == [2, 2, 2] and set(batch_axes) == {0 if module.batch_first else 1}
        found = _attention(module) if fits else None
    else:
        resized = "output_size" in call.keywords or (len(call.arguments) > 1 and not isinstance(module, nn.RNNBase))
        found = _layer(module, inputs[0], batch_axes[0]) if call.reads_first and not resized else None
    if not found or not (tensors := tensors_of(module)):
        return None
    return Recognised(found[0], found[1] | tensors[1], tensors[0])


def _layer(module: Any, before: Sizes, batch_axis: int | None) -> _Settings | None:
    base = layer_class(module)
    if base is nn.Embedding:
        return "embedding", {"vocabulary": module.num_embeddings, "width": module.embedding_dim}
    if base is nn.Linear:
        return ("linear", {"width": module.out_features}) if before[-1:] == (module.in_features,) else None
    if isinstance(module, nn.RNNBase):
        return _recurrent(module) if len(before) == 2 and batch_axis == (0 if module.batch_first else 1) else None
    if base is nn.LayerNorm or base is nn.RMSNorm:
        return "norm", {"style": NORMS[base], "axes": len(module.normalized_shape)}
    if batch_axis != 0:
        return None
    if base in NORMS:
        return "norm", {"style": NORMS[base]}
    return _convolution(module) if len(before) == len(module.kernel_size) + 1 else None


def _attention(module: nn.MultiheadAttention) -> _Settings:
    return "attention", {"heads": module.num_heads, "zero_key": module.add_zero_attn}


def _recurrent(module: nn.RNNBase) -> _Settings:
    cell = next(base.__name__ for base in (nn.RNN, nn.GRU, nn.LSTM) if isinstance(module, base))
    return "recurrent", {
        "cell": cell,
        "width": module.hidden_size,
        "layers": module.num_layers,
        "directions": 1 + module.bidirectional,
    }


def _convolution(module: Any) -> _Settings:
    padding = {"valid": 0}.get(module.padding, module.padding)
    window = _window(len(module.kernel_size), module.kernel_size, module.stride, padding, module.dilation)
    window |= {"width": module.out_channels, "groups": module.groups, "output_padding": module.output_padding}
    return "tconv" if isinstance(module, TRANSPOSED) else "conv", window


def _window(axes: int, kernel: Any, stride: Any, padding: Any, dilation: Any) -> dict[str, Any]:
    values = {"kernel": kernel, "stride": stride, "padding": padding, "dilation": dilation, "output_padding": 0}
    return {name: _per_axis(value, axes) for name, value in values.items()}


def _per_axis(value: Any, axes: int) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, tuple | list) else (value,)
    return values * axes if len(values) == 1 else values


def recognise_call(call: Call, inputs: Sequence[Sizes], after: Sizes) -> Recognised | None:
    """For a function whose tensors all hold their examples along the first axis."""
    found = _of_several(call, inputs) or (_of_one(call, inputs[0], after) if call.reads_first else None)
    return Recognised(*found) if found else None


def _of_several(call: Call, inputs: Sequence[Sizes]) -> _Settings | None:
    ranks = [len(shape) for shape in inputs]
    if call.attended and ranks in ([2, 2, 2], [3, 3, 3]):
        return _dot_product(call, inputs)
    if call.name in ("matmul", "bmm") and ranks == [max(ranks[0], 2)] * 2 and inputs[0][:-2] == inputs[1][:-2]:
        return "matmul", {}
    if call.name in CONCATENATIONS and len(inputs) == len(call.argument(0, "tensors")):
        axis = call.argument(1, "dim", call.keywords.get("axis", 0)) % (ranks[0] + 1) - 1
        return ("concat", {"axis": axis}) if axis >= 0 else None
    return None


def _dot_product(call: Call, inputs: Sequence[Sizes]) -> _Settings | None:
    heads, key_heads, value_heads = (prod(shape[:-2]) for shape in inputs)
    if key_heads != value_heads or heads % key_heads:
        return None
    settings = {"heads": heads, "key_heads": key_heads, "size": inputs[0][-1], "value_size": inputs[2][-1]}
    return "dot_product", settings | {"causal": call.argument(5, "is_causal", False), "joined": len(inputs[0]) == 2}


def _of_one(call: Call, before: Sizes, after: Sizes) -> _Settings | None:
    name, axes = call.name, len(before) - 1
    if name in (f"max_pool{axes}d", f"avg_pool{axes}d"):
        return _pooling(call, axes)
    if name in (f"adaptive_avg_pool{axes}d", f"adaptive_max_pool{axes}d"):
        sides = _per_axis(call.argument(1, "output_size"), axes)
        return None if None in sides else ("adaptive", {"sides": sides})
    if name == "interpolate":
        factor, *others = set(_per_axis(call.argument(2, "scale_factor") or 0.5, axes))
        return None if others or factor % 1 else ("upsample", {"factor": int(factor)})
    return ("flatten", {}) if name in RESHAPES and axes > 0 and after == (prod(before),) else None


def _pooling(call: Call, axes: int) -> _Settings:
    is_max, kernel = call.name.startswith("max"), call.argument(1, "kernel_size")
    stride, padding = call.argument(2, "stride") or kernel, call.argument(3, "padding", 0)
    window = _window(axes, kernel, stride, padding, call.argument(4, "dilation", 1) if is_max else 1)
    rounds_up = bool(call.argument(4 + is_max, "ceil_mode"))
    return "pool", window | {"style": "max" if is_max else "average", "rounds_up": rounds_up}
