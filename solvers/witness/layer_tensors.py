"""Which modules are layers that we know, and the part that each of their parameters plays."""

import re
from typing import Any

from torch import Tensor, nn
from torch.nn.utils import parametrize

CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)
TRANSPOSED = (nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d)
NORMS: dict[type[nn.Module], str] = {
    **dict.fromkeys((nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d), "batch"),
    **dict.fromkeys((nn.InstanceNorm1d, nn.InstanceNorm2d, nn.InstanceNorm3d), "instance"),
    nn.GroupNorm: "group",
    nn.LayerNorm: "layer",
    nn.RMSNorm: "RMS",
}
_WEIGHTED = (*CONVOLUTIONS, *TRANSPOSED, nn.Linear, nn.Embedding)
_LAYERS: tuple[type[nn.Module], ...] = (*_WEIGHTED, *NORMS, nn.RNN, nn.GRU, nn.LSTM, nn.MultiheadAttention)

# By the class of the parametrisation, or of the older hook.
_WRAPPERS = {"SpectralNorm": "spectral", "WeightNorm": "weight", "Orthogonal": "orthogonal"}
_STORED_AS = {
    **dict.fromkeys(("weight_orig", "parametrizations.weight.original"), "weight"),
    **dict.fromkeys(("weight_v", "parametrizations.weight.original1"), "weight"),
    **dict.fromkeys(("weight_g", "parametrizations.weight.original0"), "gain"),
}


def layer_class(module: nn.Module) -> type[nn.Module] | None:
    """A subclass counts only while it keeps the forward pass of its base."""
    return next((base for base in _LAYERS if isinstance(module, base) and type(module).forward is base.forward), None)


def tensors_of(module: nn.Module) -> tuple[dict[str, nn.Parameter], dict[str, str]] | None:
    """Its parameters by their parts, and any settings of a wrapper. None where the usual count would be untrue."""
    stored = dict(module.named_parameters(remove_duplicate=False))
    wrapper = _wrapper(module) if isinstance(module, _WEIGHTED) else ""
    tensors = {_STORED_AS.get(name, name) if wrapper else name: tensor for name, tensor in stored.items()}
    if len(set(map(id, stored.values()))) < len(stored) or not _are_usual(module, set(tensors), wrapper):
        return None
    if wrapper != "weight":
        return tensors, {"wrapper": wrapper} if wrapper else {}
    gains = _gains(module, tensors["gain"], tensors["weight"])
    return (tensors, {"wrapper": wrapper, "gains": gains}) if gains else None


def _wrapper(module: Any) -> str:
    """Empty unless the weight has just one, and it is PyTorch's own."""
    found = [hook for hook in module._forward_pre_hooks.values() if getattr(hook, "name", "") == "weight"]
    found += module.parametrizations.weight if parametrize.is_parametrized(module, "weight") else []
    if len(found) != 1 or not type(found[0]).__module__.startswith("torch.nn.utils."):
        return ""
    return _WRAPPERS.get(type(found[0]).__name__.strip("_"), "")


def _are_usual(module: nn.Module, names: set[str], wrapper: str) -> bool:
    if isinstance(module, nn.RNNBase):
        usual = all(re.fullmatch(r"(weight|bias)_[ih]h_l\d+(_reverse)?", name) for name in names)
        return usual and names == set(module._flat_weights_names)
    if isinstance(module, nn.MultiheadAttention):
        inward = {"in_proj_weight"} if "in_proj_weight" in names else {f"{each}_proj_weight" for each in "qkv"}
        pairs = [pair for pair in ({"in_proj_bias", "out_proj.bias"}, {"bias_k", "bias_v"}) if pair & names]
        return names == inward.union({"out_proj.weight"}, *pairs)
    if isinstance(module, _WEIGHTED):
        return names - {"bias"} == ({"weight", "gain"} if wrapper == "weight" else {"weight"})
    return names <= {"weight", "bias"}


def _gains(module: nn.Module, gain: Tensor, weight: Tensor) -> str:
    """What weight normalisation has a gain for. A transposed convolution stores its input channels first."""
    if gain.numel() == 1:
        return "layer"
    if isinstance(module, nn.Embedding) or not gain.numel() == len(gain) == len(weight):
        return ""
    return "input" if isinstance(module, TRANSPOSED) else "output"
