"""Shapes, parameters and multiply-accumulates of a traced model, from its settings alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Literal, cast

from solvers.architecture import Layer
from solvers.exact.layers import SideRule, margin, room, side_after
from solvers.traces import Sizes, Step

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}

Inputs = Sequence[Sizes]  # the shapes that a step reads


@dataclass(frozen=True)
class RoundingUp(Layer):
    """A pooling in `ceil_mode`."""


def side_rounded_up(n: int, window: Layer) -> int:
    """Before the last window is checked."""
    return -(-room(n, window.k, window) // window.stride) + 1


def side(n: int, k: int, window: Layer) -> int:
    if not isinstance(window, RoundingUp):
        return side_after(n, k, window)
    # A window must start inside the input or its left padding. `min` as arithmetic, which follow-through can watch.
    fitting, starting = side_rounded_up(n, window), (n + margin(window) - 1) // window.stride + 1
    return (fitting + starting - abs(fitting - starting)) // 2


def shapes(steps: Sequence[Step], rule: SideRule = side) -> list[Sizes]:
    found: list[Sizes] = []
    for step in steps:
        found.append(shape(step, [found[source] for source in step.sources], rule))
    return found


def windows(step: Step) -> list[Layer]:
    """A convolution or pooling, one axis at a time."""
    settings = step.settings
    axes = zip(*(settings[name] for name in ("kernel", "stride", "padding", "dilation", "output_padding")), strict=True)
    kind = cast(Literal["conv", "tconv", "pool"], step.kind)
    window = RoundingUp if settings.get("rounds_up") else Layer
    return [window(kind, 0, (k, k), stride, padding, dilation, extra) for k, stride, padding, dilation, extra in axes]


def shape(step: Step, inputs: Inputs, rule: SideRule = side) -> Sizes:
    settings = step.settings
    if step.kind in ("input", "stated"):
        return tuple(settings["shape"])
    first = inputs[0]
    if step.kind in ("norm", "merge", "learnt", "attention"):
        return first
    rules: dict[str, Callable[[], Sizes]] = {
        "linear": lambda: (*first[:-1], settings["width"]),
        "embedding": lambda: (*first, settings["width"]),
        "recurrent": lambda: (*first[:-1], settings["width"] * settings["directions"]),
        "adaptive": lambda: (first[0], *settings["sides"]),
        "upsample": lambda: (first[0], *(n * settings["factor"] for n in first[1:])),
        "flatten": lambda: (prod(first),),
        "tokens": lambda: (prod(first[1:]), first[0]),
        "prefix": lambda: (first[0] + settings["count"], first[1]),
        "reduced": lambda: (first[settings["kept"]],),
        "matmul": lambda: (*first[:-1], inputs[1][-1]),
        "dot_product": lambda: _heads_shape(settings, first[-2]),
        "concat": lambda: tuple(
            sum(shape[axis] for shape in inputs) if axis == settings["axis"] else n for axis, n in enumerate(first)
        ),
    }
    if step.kind in rules:
        return rules[step.kind]()
    sides = (rule(n, window.k, window) for n, window in zip(first[1:], windows(step), strict=True))
    return settings.get("width", first[0]), *sides


def _heads_shape(settings: Any, queries: int) -> Sizes:
    heads, size = settings["heads"], settings["value_size"]
    return (queries, heads * size) if settings["joined"] else (heads, queries, size)


def part_factors(step: Step, inputs: Inputs) -> dict[str, Sizes]:
    """The dimensions of each parameter tensor that the step has, by its name."""
    if step.kind == "attention":
        return {part.name: _attention_factors(inputs)[part.name] for part in step.parts}
    return {part.name: _factors(step, part.name, inputs[0]) for part in step.parts}


def _attention_factors(inputs: Inputs) -> dict[str, Sizes]:
    width = inputs[0][-1]
    return {
        **{f"{letter}_proj_weight": (shape[-1], width) for letter, shape in zip("qkv", inputs, strict=True)},
        **dict.fromkeys(("out_proj.bias", "bias_k", "bias_v"), (width,)),
        "in_proj_weight": (3, width, width),
        "in_proj_bias": (3, width),
        "out_proj.weight": (width, width),
    }


def _factors(step: Step, name: str, before: Sizes) -> Sizes:
    settings = step.settings
    if step.kind == "norm":
        return before[-settings["axes"] :] if "axes" in settings else before[:1]
    if step.kind == "prefix":
        return settings["count"], before[-1]
    if step.kind == "learnt":
        extents = {"whole": before, "channels": before[:1], "rows": (settings.get("rows", 1), before[-1])}
        return extents[settings["extent"]]
    width = settings["width"]
    if step.kind == "recurrent":
        layer_input = before[-1] if "_l0" in name else width * settings["directions"]
        columns = [] if name.startswith("bias") else [layer_input if "_ih_" in name else width]
        return GATES[settings["cell"]], width, *columns
    if name == "gain":
        return ({"layer": 1, "input": before[0], "output": width}[settings["gains"]],)
    if name == "bias":
        return (width,)
    if step.kind in ("linear", "embedding"):
        return settings["vocabulary"] if step.kind == "embedding" else before[-1], width
    return *settings["kernel"], before[0] // settings["groups"], width


def positions(step: Step, before: Sizes, after: Sizes) -> int:
    """How many times a convolution or a linear layer uses each of its weights."""
    return prod({"conv": after[1:], "tconv": before[1:], "linear": after[:-1]}[step.kind])


def product_factors(step: Step, inputs: Inputs, after: Sizes) -> dict[str, Sizes]:
    """The multiply-accumulates of a step that is `MULTIPLYING`, as products to add up."""
    if step.kind == "matmul":
        return {"entries": (*after, inputs[0][-1])}
    if step.kind == "attention":
        width = inputs[0][-1]
        projected = zip(("queries", "keys", "values", "output"), (*inputs, inputs[0]), strict=True)
        extra = step.settings["zero_key"] + any(part.name == "bias_k" for part in step.parts)
        pairs = inputs[0][0], inputs[1][0] + extra, width
        return {name: (*shape, width) for name, shape in projected} | {"scores": pairs, "sums": pairs}
    if step.kind == "dot_product":
        pairs = step.settings["heads"], inputs[0][-2], inputs[1][-2]
        return {"scores": (*pairs, step.settings["size"]), "sums": (*pairs, step.settings["value_size"])}
    return {"weights": (positions(step, inputs[0], after), *_factors(step, "weight", inputs[0]))}
