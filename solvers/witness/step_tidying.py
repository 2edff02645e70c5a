"""Shortens a traced model's steps. Splitting attention's heads takes a dozen calls, and deserves no row of a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from solvers.traces import Kind, Measured, Sizes
from solvers.witness.recording import DOT_PRODUCT, REARRANGEMENTS

PRODUCTS = ("matmul", "bmm", "einsum", DOT_PRODUCT)  # never left out in silence, even where they keep the shape
_SELECTIONS = {"getitem", "split", "chunk", "unbind", "select", "narrow"}
_MAPS = ("input", "conv", "pool", "adaptive", "norm", "merge", "learnt")  # whose first axis can be channels


@dataclass(eq=False)
class Node:
    """A step that has no number yet."""

    kind: Kind
    name: str
    sources: list["Node"]
    settings: dict[str, Any]
    measured: Measured
    parameters: Mapping[str, Any] = field(default_factory=dict)
    operations: frozenset[str] = frozenset()  # of a stated step with no parameters, which may take in others like it

    @property
    def shape(self) -> Sizes:
        return self.measured.shape

    @property
    def changes(self) -> frozenset[str]:
        """What it does beside rearranging."""
        return self.operations.difference(REARRANGEMENTS)


def tidied(nodes: list[Node]) -> list[Node]:
    nodes = _without_idle(_gathered(nodes))
    for node in [node for node in nodes if node.kind == "dot_product"]:
        nodes = _with_heads_inside(node, nodes)
    for node in (node for node in nodes if node.operations):
        node.kind, node.settings = _by_rule(node) or ("stated", node.settings | _doing(node))
        node.name = node.settings.get("operation", "")
    return nodes


def _readers(nodes: Sequence[Node]) -> Mapping[Node, list[Node]]:
    readers = defaultdict(list)
    for node in nodes:
        for source in dict.fromkeys(node.sources):
            readers[source].append(node)
    return readers


def _gathered(nodes: list[Node]) -> list[Node]:
    """A run of stated steps becomes its last."""
    readers, kept = _readers(nodes), []
    for node in nodes:
        if not (node.operations and readers[node] and all(reader.operations for reader in readers[node])):
            kept.append(node)
            continue
        for reader in readers[node]:
            reader.sources = [far for near in reader.sources for far in (node.sources if near is node else [near])]
            reader.sources = list(dict.fromkeys(reader.sources))
            reader.operations |= node.operations
    return kept


def _without_idle(nodes: list[Node]) -> list[Node]:
    """Less those that hold no parameters, read one step and keep its shape."""
    stand_ins: dict[Node, Node] = {}
    for node in nodes:
        node.sources = [stand_ins.get(source, source) for source in node.sources]
        is_plain = node.kind == "merge" or (node.operations and node.operations.isdisjoint(PRODUCTS))
        if is_plain and len(set(node.sources)) == 1 and node.sources[0].shape == node.shape:
            stand_ins[node] = node.sources[0]
    return [node for node in nodes if node not in stand_ins]


def _with_heads_inside(attention: Node, nodes: list[Node]) -> list[Node]:
    """Its row gives the heads and their size, so of what it reads only the number of positions matters."""
    splits = {s for s in attention.sources if s.operations and [n.shape[:-1] for n in s.sources] == [s.shape[-2:-1]]}
    attention.sources = [source.sources[0] if source in splits else source for source in attention.sources]
    readers = _readers(nodes)
    gone = {split for split in splits if not readers[split]}
    joined = attention.shape[-2], attention.settings["heads"] * attention.shape[-1]
    if len(readers[attention]) == 1 and _rearranges(join := readers[attention][0]) and join.shape == joined:
        attention.settings["joined"] = True
        attention.measured = Measured(join.shape, {}, attention.measured.products, attention.measured.pair_products)
        for reader in readers[join]:
            reader.sources = [attention if source is join else source for source in reader.sources]
        gone.add(join)
    return [node for node in nodes if node not in gone]


def _rearranges(node: Node) -> bool:
    return bool(node.operations) and not node.changes and len(set(node.sources)) == 1


def _by_rule(node: Node) -> tuple[Kind, dict[str, Any]] | None:
    """Where words can give the shape, since stating it would give away the shape before."""
    before = node.sources[0].shape
    if len(node.sources) > 1 or len(before) < 2:
        return None
    if _rearranges(node) and len(before) > 2 and node.shape == (prod(before[1:]), before[0]):
        return ("tokens", {}) if node.sources[0].kind in _MAPS else None
    if node.changes in ({"mean"}, {"getitem"}) and len(node.shape) == 1 and before.count(node.shape[0]) == 1:
        ends = [end for end in (0, -1) if before[end] == node.shape[0]]
        return ("reduced", {"mean": "mean" in node.changes, "kept": ends[0]}) if ends else None
    return None


def _doing(node: Node) -> dict[str, Any]:
    if _rearranges(node):
        return {"operation": "rearranging", "rearranged": True, "plain": True}
    if node.changes <= _SELECTIONS and len(node.sources) == 1:
        return {"operation": "indexing", "plain": True}
    return {"operation": min(node.operations) if len(node.operations) == 1 else "several operations"}
