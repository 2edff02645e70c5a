"""Runs a model for real, and records each layer through hooks and each function between layers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.lazy import LazyModuleMixin
from torch.overrides import TorchFunctionMode

from solvers.traces import Sizes
from solvers.witness import layer_tensors

# Two runs tell the examples' axis from the others, wherever the model moves it.
BATCHES = (2, 3)
MOST_CALLS = 20_000
DOT_PRODUCT = "scaled_dot_product_attention"

RESHAPES = ("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "view_as", "reshape_as")
REARRANGEMENTS = (*RESHAPES, "permute", "transpose", "swapaxes", "movedim", "contiguous", "t", "T", "mT")
FURTHER_RESULTS = ("other output", "final states")

_COPIES = ("expand", "repeat", "getitem", "to", "float", "clone")  # of a parameter, which is still that parameter


@dataclass(frozen=True)
class Call:
    name: str
    sources: tuple[int, ...]
    size: Sizes
    module: nn.Module | None = None
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    # Its other tensors that come from parameters, by identity: each as that parameter, or None if computed from one.
    learnt: Mapping[int, nn.Parameter | None] = field(default_factory=dict)
    reads_first: bool = True  # its first tensor depends on the input

    def argument(self, place: int, keyword: str, default: Any = None) -> Any:
        return self.arguments[place] if place < len(self.arguments) else self.keywords.get(keyword, default)

    @property
    def attended(self) -> list[Any]:
        """The queries, keys and values, if it is attention."""
        attends = isinstance(self.module, nn.MultiheadAttention) or (self.module is None and self.name == DOT_PRODUCT)
        return [self.argument(*each) for each in enumerate(("query", "key", "value"))] if attends else []


def _tensors(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tensors(item)


def _name(function: Any) -> str:
    """Reading an attribute, such as `mT`, comes as the `__get__` of its descriptor."""
    name: str = getattr(function, "__name__", "function")
    return getattr(function.__self__, "__name__", name) if name == "__get__" else name.strip("_")


class Recorder(TorchFunctionMode):
    """Call 0 is the input. Only what depends on it is recorded."""

    def __init__(self, x: Tensor) -> None:
        super().__init__()
        self.calls = [Call("input", (), tuple(x.shape))]
        self._origins: dict[int, tuple[Tensor, int | Call]] = {id(x): (x, 0)}  # held, so that no id is reused
        self._learnt: dict[int, tuple[Tensor, nn.Parameter | None]] = {}
        self._depth = 0  # in layers, whose own calls are not recorded
        self.unlisted: dict[str, nn.Module] = {}  # layers that ran on something that does not depend on the input
        self.needed: set[int] = set()  # the calls that lead to a layer or to the result

    def finish(self, result: Any) -> None:
        self.needed = {0, *(self._origin(tensor) for tensor in _tensors(result) if id(tensor) in self._origins)}
        for number, call in reversed(list(enumerate(self.calls))):
            if number in self.needed or call.module is not None or call.learnt:
                self.needed |= {number, *call.sources}

    def __torch_function__(self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if not self._depth:
            self._record(_name(func), None, args, kwargs or {}, result)
        return result

    def enter(self, *call: Any) -> None:
        self._depth += 1

    def leaving(self, name: str) -> Callable[..., None]:
        def leave(module: nn.Module, arguments: Any, keywords: Any, result: Any) -> None:
            if self._depth == 1:
                self._record(name, module, arguments, keywords, result)
            self._depth -= 1

        return leave

    def _record(self, name: str, module: nn.Module | None, arguments: Any, keywords: Any, result: Any) -> None:
        given, outputs = list(_tensors([arguments, keywords])), list(_tensors(result))
        if not outputs:
            return
        arguments = [[*each] if isinstance(each, list) else each for each in arguments]  # a DenseNet's list grows later
        call = Call(name, (), tuple(outputs[0].shape), module, arguments, keywords, self._learnt_among(given))
        read = [tensor for tensor in call.attended or given if id(tensor) in self._origins]  # a mask changes no count
        if not read:
            self._record_constant(call, outputs)
            return
        if len(self.calls) > MOST_CALLS:
            raise ValueError(f"its forward pass has more than the limit of {MOST_CALLS:,} steps")
        call = replace(call, sources=tuple(map(self._origin, read)), reads_first=read[0] is given[0])
        self.calls.append(call)
        self._origins[id(outputs[0])] = outputs[0], len(self.calls) - 1
        if module is not None or call.learnt:  # otherwise each result is a call like the first, as a split's are
            call = Call(FURTHER_RESULTS[isinstance(module, nn.RNNBase)], (len(self.calls) - 1,), ())
        for other in outputs[1:]:  # a step only if it is used
            self._origins[id(other)] = other, replace(call, size=tuple(other.shape))

    def _learnt_among(self, given: Sequence[Tensor]) -> dict[int, nn.Parameter | None]:
        learnt = {id(t): self._learnt[id(t)][1] for t in given if id(t) in self._learnt and id(t) not in self._origins}
        return learnt | {id(tensor): tensor for tensor in given if isinstance(tensor, nn.Parameter)}

    def _record_constant(self, call: Call, outputs: Sequence[Tensor]) -> None:
        """Follows a parameter on its way to the input: a class token is expanded, and positions are looked up."""
        parameter = None
        if call.module is not None:
            self.unlisted[call.name] = call.module
            if isinstance(call.module, nn.Embedding) and isinstance(call.module.weight, nn.Parameter):
                parameter = call.module.weight
        elif not call.learnt:
            return
        elif len(call.learnt) == 1 and (call.name in _COPIES or call.name in REARRANGEMENTS):
            (parameter,) = call.learnt.values()
        self._learnt |= {id(output): (output, parameter) for output in outputs}

    def _origin(self, tensor: Tensor) -> int:
        origin = self._origins[id(tensor)][1]
        if isinstance(origin, Call):
            self.calls.append(origin)
            self._origins[id(tensor)] = tensor, (origin := len(self.calls) - 1)
        return origin


@contextmanager
def _without_fast_path() -> Iterator[None]:
    """In eval mode a transformer layer may run as one fused call, in which no hook fires."""
    was_enabled = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        yield
    finally:
        torch.backends.mha.set_fastpath_enabled(was_enabled)


@_without_fast_path()
def record(model: nn.Module, shape: Sizes) -> list[Recorder]:
    """A run for each of `BATCHES`, with the examples first or, as sequence layers take them by default, second."""
    runs = _runs(model, shape, 0)
    if _keeps_examples_apart(*runs):
        return runs
    with suppress(RuntimeError, IndexError, ValueError):
        if _keeps_examples_apart(*(runs := _runs(model, shape, 1))):
            return runs
    raise ValueError("it mixes a batch's examples, or reads them as a sequence; check its batch_first")


def _runs(model: nn.Module, shape: Sizes, batch_axis: int) -> list[Recorder]:
    """On tokens or on real numbers. If neither fits, the likelier one's error is raised."""
    real = next((p.dtype for p in model.parameters() if p.is_floating_point()), torch.float32)
    has_embedding = any(isinstance(module, nn.Embedding) for module in model.modules())
    errors = []
    for dtype in (torch.long, real) if has_embedding else (real, torch.long):
        # Ones, since the token 0 is often padding.
        inputs = (torch.ones(*shape[:batch_axis], n, *shape[batch_axis:], dtype=dtype) for n in BATCHES)
        try:
            return [_run(model, x) for x in inputs]
        except RuntimeError as error:
            errors.append(error)
    raise errors[0]


def _run(model: nn.Module, x: Tensor) -> Recorder:
    if any(isinstance(module, LazyModuleMixin) for module in model.modules()):
        with torch.no_grad():
            model(x.clone())  # its first pass builds a lazy layer, and is unlike any later one
    recorder = Recorder(x)
    with ExitStack() as hooks, torch.no_grad():
        for name, module in model.named_modules():
            if layer_tensors.layer_class(module):
                hooks.enter_context(module.register_forward_pre_hook(recorder.enter, prepend=True))
                hooks.enter_context(module.register_forward_hook(recorder.leaving(name), with_kwargs=True))
        with recorder:
            result = model(x)
    recorder.finish(result)
    return recorder


def _keeps_examples_apart(first: Recorder, second: Recorder) -> bool:
    """Otherwise a count for one example would mean nothing."""
    if [call.name for call in first.calls] != [call.name for call in second.calls]:
        raise ValueError("its steps depend on the number of examples in a batch")
    for call, again in zip(first.calls, second.calls, strict=True):
        if call.module is not None and call.size == again.size:
            return False
        reads_sequences = isinstance(call.module, nn.RNNBase) and isinstance(call.argument(0, "input"), Tensor)
        if isinstance(call.module, nn.RNNBase | nn.MultiheadAttention) and (reads_sequences or call.attended):
            time_axis = int(call.module.batch_first and len(call.size) == 3)
            if call.size[time_axis] != again.size[time_axis]:
                return False
    return True
