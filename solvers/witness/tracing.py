"""Turns the recorded calls of a model into the steps that a question prints, and measures each."""

from collections.abc import Sequence

from torch import nn
from torch.nn.parameter import is_lazy

from solvers.traces import Measured, Part, Sizes, Step, Trace
from solvers.witness import bare_parameters, recognition
from solvers.witness.product_counts import products
from solvers.witness.recognition import Recognised
from solvers.witness.recording import BATCHES, FURTHER_RESULTS, Call, record
from solvers.witness.step_tidying import PRODUCTS, Node, tidied


def trace(model: object, shape: Sizes) -> Trace:
    if not isinstance(model, nn.Module):
        raise TypeError(f"it gives a {type(model).__name__}, not a torch.nn.Module")
    first, second = record(model.cpu().eval(), shape)
    built = {name: p for name, p in model.named_parameters() if not is_lazy(p)}
    builder = _Builder({id(p): name for name, p in built.items()})
    for number in sorted(first.needed):
        call, again = first.calls[number], second.calls[number]
        builder.add(number, call, *_per_example(call.size, again.size))
    nodes = tidied(builder.nodes)
    steps, owned = _numbered(nodes)
    others = {name: p for name, p in built.items() if id(p) not in owned}
    tables = {name for name, m in first.unlisted.items() if isinstance(m, nn.Embedding) and id(m.weight) in owned}
    return Trace(
        steps,
        sum(p.numel() for p in others.values() if p.requires_grad),
        sum(p.numel() for p in others.values() if not p.requires_grad),
        list(others),
        [name for name in first.unlisted if name not in tables],
        [name for name, p in model.named_parameters() if is_lazy(p)],
        [node.measured for node in nodes],
        {id(p): (p.numel(), p.requires_grad) for p in built.values()},
    )


def _per_example(size: Sizes, again: Sizes) -> tuple[Sizes, int | None]:
    """The shape for one example, and the axis that holds the examples if they have one to themselves."""
    pairs = list(zip(size, again, strict=True))
    axis = pairs.index(BATCHES) if BATCHES in pairs else None
    return tuple(a if a == b else a // BATCHES[0] for place, (a, b) in enumerate(pairs) if place != axis), axis


def _numbered(nodes: Sequence[Node]) -> tuple[list[Step], dict[int, int]]:
    """And the first step that holds each parameter, by its identity."""
    numbers = {node: number for number, node in enumerate(nodes)}
    steps: list[Step] = []
    owners: dict[int, int] = {}
    for node in nodes:
        parts = tuple(Part(name, not p.requires_grad, owners.get(id(p))) for name, p in node.parameters.items())
        owners = {id(p): numbers[node] for p in node.parameters.values()} | owners
        sources = dict.fromkeys(node.sources) if node.kind == "stated" else node.sources
        steps.append(Step(node.kind, node.name, tuple(numbers[source] for source in sources), node.settings, parts))
    return steps, owners


class _Builder:
    """Turns calls into nodes. A call that holds no parameters and keeps the shape is not worth one."""

    def __init__(self, names: dict[int, str]) -> None:
        self.nodes: list[Node] = []
        self._names = names  # of the model's parameters, by identity
        self._calls: dict[int, tuple[Node, int | None]] = {}  # each call's node and batch axis

    def add(self, number: int, call: Call, shape: Sizes, batch_axis: int | None) -> None:
        sources = [self._calls[source][0] for source in call.sources]
        inputs = [source.shape for source in sources]
        found = self._recognised(call, inputs, shape, batch_axis)
        if found and found.kind == "merge" and len(set(sources)) == 1:
            self._calls[number] = sources[0], batch_axis
            return
        # A sum or a join of stated steps, as in rotary positions, is gathered with them.
        if not found or (found.kind in ("merge", "concat") and all(source.operations for source in sources)):
            node = _stated(call, sources, shape)
        else:
            sizes = {id(p): p.numel() for p in found.parameters.values()}
            measured = Measured(shape, sizes, *products(call, found, inputs, shape))
            node = Node(found.kind, self._name(call, found), sources, found.settings, measured, found.parameters)
        self.nodes.append(node)
        self._calls[number] = node, batch_axis

    def _recognised(self, call: Call, inputs: list[Sizes], shape: Sizes, batch_axis: int | None) -> Recognised | None:
        if not inputs:
            return Recognised("input", {"shape": shape})
        axes = [self._calls[source][1] for source in call.sources]
        if call.module is not None:
            return self._if_registered(recognition.recognise_layer(call, inputs, axes))
        if {batch_axis, *axes} == {0} and (found := recognition.recognise_call(call, inputs, shape)):
            return found
        if call.learnt:
            return self._if_registered(bare_parameters.recognise(call, inputs[0], shape)) if len(inputs) == 1 else None
        keeps_shape = set(inputs) == {shape} and call.name not in PRODUCTS
        return Recognised("merge", {"adds": call.name in bare_parameters.ADDITIONS}) if keeps_shape else None

    def _if_registered(self, found: Recognised | None) -> Recognised | None:
        """A parameter that the model does not list is in none of its totals."""
        return found if found and all(id(p) in self._names for p in found.parameters.values()) else None

    def _name(self, call: Call, found: Recognised) -> str:
        if call.module is not None:
            return call.name
        names = [self._names[id(parameter)] for parameter in found.parameters.values()]
        return names[0].removesuffix(".weight") if names and found.kind != "linear" else ""


def _stated(call: Call, sources: list[Node], shape: Sizes) -> Node:
    operation = call.name if call.module is None else type(call.module).__name__
    is_plain = call.module is None and not call.learnt and call.name not in FURTHER_RESULTS
    settings = {"shape": shape, "operation": operation, "rearranged": False, "plain": False}
    return Node("stated", call.name, sources, settings, Measured(shape), {}, frozenset([operation] * is_plain))
