"""Recognises functions that are given a parameter directly: class tokens, positions, a tied head, a layer norm."""

from math import prod

from torch import nn

from solvers.traces import Sizes
from solvers.witness.recognition import CONCATENATIONS, Recognised
from solvers.witness.recording import Call

ADDITIONS = ("add", "iadd", "radd")
_NORMS = {"layer_norm": "layer", "rms_norm": "RMS"}


def recognise(call: Call, before: Sizes, after: Sizes) -> Recognised | None:
    """For a call that reads one step. The sizes are checked, since only a part of a parameter may be in use."""
    parameters = [parameter for parameter in call.learnt.values() if parameter is not None]
    if not before or len(set(map(id, parameters))) < len(call.learnt):
        return None
    if call.name in ("linear", "matmul") and call.reads_first and before[:-1] == after[:-1] and after:
        tensors = _sized(call, weight=(1, before[-1] * after[-1]), bias=(2, after[-1]))
        return Recognised("linear", {"width": after[-1]}, tensors) if "weight" in tensors else None
    if call.name in _NORMS and call.reads_first:
        return _norm(call, before)
    if len(parameters) == 1 and call.name in CONCATENATIONS:
        return _prefix(parameters[0], before, after)
    if len(parameters) == 1 and call.name in (*ADDITIONS, "mul", "imul", "rmul") and after == before:
        return _learnt(call, parameters[0], before)
    return None


def _sized(call: Call, **wanted: tuple[int, int]) -> dict[str, nn.Parameter]:
    """The arguments at these places, if they are all that it learns and have these sizes."""
    found = {name: call.learnt.get(id(call.argument(place, name))) for name, (place, _) in wanted.items()}
    fitting = {name: p for name, p in found.items() if p is not None and p.numel() == wanted[name][1]}
    return fitting if len(fitting) == len(call.learnt) else {}


def _norm(call: Call, before: Sizes) -> Recognised | None:
    axes = len(call.argument(1, "normalized_shape"))
    tensors = _sized(call, weight=(2, prod(before[-axes:])), bias=(3, prod(before[-axes:])))
    return Recognised("norm", {"style": _NORMS[call.name], "axes": axes}, tensors) if tensors else None


def _prefix(parameter: nn.Parameter, before: Sizes, after: Sizes) -> Recognised | None:
    if len(before) != 2 or after[1:] != before[1:] or parameter.numel() != (after[0] - before[0]) * before[1]:
        return None
    return Recognised("prefix", {"count": after[0] - before[0]}, {"weight": parameter})


def _learnt(call: Call, parameter: nn.Parameter, before: Sizes) -> Recognised | None:
    used = next(each for each in (*call.arguments, *call.keywords.values()) if id(each) in call.learnt)
    settings: dict[str, object] = {"adds": call.name in ADDITIONS}
    if parameter.numel() == used.numel() == prod(before):
        settings["extent"] = "whole"
    elif parameter.shape[-1:] == used.shape[-1:] == before[-1:]:
        settings |= {"extent": "rows", "rows": parameter.numel() // before[-1]}
    elif parameter.numel() == before[0] and used.shape[-len(before) :] == (before[0], *[1] * (len(before) - 1)):
        settings["extent"] = "channels"
    else:
        return None
    return Recognised("learnt", settings, {"weight": parameter})
