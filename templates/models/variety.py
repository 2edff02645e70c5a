"""Kinds of layer, and an order of drawing that brings each into a paper before any comes again."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import prod
from typing import TypeVar

from templates.models.network import Network

T = TypeVar("T")

# What sets a model apart, the rarest first.
_DISTINCTIVE = (
    "cross-attention", "depthwise", "grouped", "tconv", "dilated", "attention", "dot_product", "matmul", "recurrent",
)  # fmt: skip


def kind_of_layer(network: Network, number: int) -> str:
    step, s = network.steps[number], network.steps[number].settings
    if step.kind in ("attention", "dot_product") and step.sources[0] != step.sources[1]:
        # Dot-product attention may read three projections of one sequence.
        origins = {network.steps[n].sources if step.kind == "dot_product" else n for n in step.sources[:2]}
        return "cross-attention" if len(origins) > 1 else step.kind
    if step.kind == "conv" and s["groups"] > 1:
        return "depthwise" if s["groups"] == network.before(number)[0] else "grouped"
    return kind_of_shape(network, number)


def kind_of_shape(network: Network, number: int) -> str:
    """Groups make no difference to a shape."""
    step, s = network.steps[number], network.steps[number].settings
    if step.kind != "conv":
        return step.kind
    traits = {"dilated": max(s["dilation"]) > 1, "strided": max(s["stride"]) > 1, "pointwise": prod(s["kernel"]) == 1}
    return next((name for name, has in traits.items() if has), "conv")


def rank(kind: str) -> int:
    return _DISTINCTIVE.index(kind) if kind in _DISTINCTIVE else len(_DISTINCTIVE)


def in_turns(items: Iterable[T], kind: Callable[[T], str]) -> list[T]:
    """One of each kind, the distinctive ones first, and then a second of each."""
    seen: Counter[str] = Counter()

    def place(item: T) -> tuple[int, int]:
        seen[kind(item)] += 1
        return seen[kind(item)], rank(kind(item))

    return sorted(items, key=place)
