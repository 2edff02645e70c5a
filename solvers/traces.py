"""A model's forward pass as plain data: what can be printed about each step, apart from what was measured."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Sizes = tuple[int, ...]

Kind = Literal[
    "input", "conv", "tconv", "linear", "norm", "embedding", "recurrent",
    "attention", "dot_product", "matmul", "learnt", "prefix", "tokens", "reduced",
    "pool", "adaptive", "upsample", "flatten", "merge", "concat", "stated",
]  # fmt: skip
MULTIPLYING: tuple[Kind, ...] = ("conv", "tconv", "linear", "attention", "dot_product", "matmul")


def is_bias(name: str) -> bool:
    """Of a `Part`. Attention's `bias_k` and `bias_v` are a learnt key and value."""
    return name.endswith("bias") or name.startswith(("bias_ih", "bias_hh"))


@dataclass(frozen=True)
class Part:
    """One parameter tensor of a step."""

    name: str
    frozen: bool
    shared_with: int | None  # the earlier step that holds the same tensor


@dataclass(frozen=True)
class Step:
    """A `stated` step follows no formula of ours, so its settings hold its output's shape.

    `attention` has projections of its own and `dot_product` has none; both read queries, keys and values, in that
    order. `learnt` adds or multiplies by a parameter, and `prefix` joins one to a sequence, as a class token is.
    """

    kind: Kind
    name: str
    sources: tuple[int, ...]
    settings: Mapping[str, Any]
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Measured:
    """What hooks saw at one step, for one example."""

    shape: Sizes
    parameters: Mapping[int, int] = field(default_factory=dict)  # sizes, by the identity of each tensor
    products: int = 0
    pair_products: int = 0  # of those, attention's for its scores and weighted sums


@dataclass(frozen=True)
class Trace:
    """Step 0 is the input."""

    steps: list[Step]
    other_trainable: int  # parameters that no step holds, which the text must state
    other_frozen: int
    other_names: list[str]
    unlisted: list[str]  # layers that also run on something other than the input, such as a zero state
    unbuilt: list[str]  # lazy parameters that the forward pass never gave a size
    measured: list[Measured]
    all_parameters: Mapping[int, tuple[int, bool]]  # size and whether it trains, by identity
