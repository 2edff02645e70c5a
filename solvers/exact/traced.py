"""Shapes, parameters and multiply-accumulates of a traced model, from its settings alone."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Literal, cast

from solvers.architecture import Layer
from solvers.exact.layers import SideRule, side_after
from solvers.traces import Sizes, Step

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


def shapes(steps: Sequence[Step], side: SideRule = side_after, known: Sequence[Sizes] = ()) -> list[Sizes]:
    """Going on from the `known` shapes of the first steps."""
    found = list(known)
    for step in steps[len(known) :]:
        found.append(_shape(step, [found[source] for source in step.sources], side))
    return found


def windows(step: Step) -> list[Layer]:
    """A convolution or pooling, one axis at a time."""
    settings = step.settings
    axes = zip(*(settings[name] for name in ("kernel", "stride", "padding", "dilation", "output_padding")), strict=True)
    kind = cast(Literal["conv", "tconv", "pool"], step.kind)
    return [Layer(kind, 0, (k, k), stride, padding, dilation, extra) for k, stride, padding, dilation, extra in axes]


def _shape(step: Step, inputs: list[Sizes], side: SideRule) -> Sizes:
    settings = step.settings
    if step.kind in ("input", "stated"):
        return tuple(settings["shape"])
    first = inputs[0]
    rules: dict[str, Callable[[], Sizes]] = {
        "linear": lambda: (*first[:-1], settings["width"]),
        "embedding": lambda: (*first, settings["width"]),
        "recurrent": lambda: (*first[:-1], settings["width"] * settings["directions"]),
        "adaptive": lambda: (first[0], *settings["sides"]),
        "upsample": lambda: (first[0], *(n * settings["factor"] for n in first[1:])),
        "flatten": lambda: (prod(first),),
        "concat": lambda: tuple(
            sum(shape[axis] for shape in inputs) if axis == settings["axis"] else n for axis, n in enumerate(first)
        ),
        "norm": lambda: first,
        "merge": lambda: first,
    }
    if step.kind in rules:
        return rules[step.kind]()
    sides = (side(n, window.k, window) for n, window in zip(first[1:], windows(step), strict=True))
    return settings.get("width", first[0]), *sides


def part_factors(step: Step, before: Sizes) -> dict[str, Sizes]:
    """The dimensions of each parameter tensor that the step has, by its name."""
    return {part.name: _factors(step, part.name, before) for part in step.parts}


def _factors(step: Step, name: str, before: Sizes) -> Sizes:
    settings = step.settings
    if step.kind == "norm":
        return before[-settings["axes"] :] if "axes" in settings else before[:1]
    width = settings["width"]
    if step.kind == "recurrent":
        layer_input = before[-1] if "_l0" in name else width * settings["directions"]
        columns = [] if name.startswith("bias") else [layer_input if "_ih_" in name else width]
        return GATES[settings["cell"]], width, *columns
    if name == "bias":
        return (width,)
    if step.kind in ("linear", "embedding"):
        return settings["vocabulary"] if step.kind == "embedding" else before[-1], width
    return *settings["kernel"], before[0] // settings["groups"], width


def positions(step: Step, before: Sizes, after: Sizes) -> int:
    """How many times a convolution or a linear layer uses each of its weights."""
    return prod({"conv": after[1:], "tconv": before[1:], "linear": after[:-1]}[step.kind])


def products(step: Step, before: Sizes, after: Sizes) -> int:
    return positions(step, before, after) * prod(_factors(step, "weight", before))
