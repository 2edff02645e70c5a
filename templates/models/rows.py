"""The words for one row of a model's table. With the conventions they hold every setting that the solver reads."""

import re
from collections.abc import Callable, Sequence

from solvers.exact.folding import Fold
from solvers.traces import Step, is_bias

_OPERATIONS = {
    "rearranging": "rearranged",
    "indexing": "a part of it",
    "several operations": "several operations",
    "final states": "that layer's final states, in place of its output",
    "other output": "a further result of that operation",
    "lstm_cell": "an LSTM cell",
    "gru_cell": "a GRU cell",
    "rnn_tanh_cell": "an RNN cell",
    "rnn_relu_cell": "an RNN cell",
}
_PARTS = {
    "weight": "weights",
    "bias": "biases",
    "gain": "gains",
    "in_proj_weight": "query, key and value weights",
    "in_proj_bias": "query, key and value biases",
    "q_proj_weight": "query weights",
    "k_proj_weight": "key weights",
    "v_proj_weight": "value weights",
    "out_proj.weight": "output weights",
    "out_proj.bias": "output biases",
    "bias_k": "learnt key",
    "bias_v": "learnt value",
}
_WRAPPERS = {"spectral": "spectral norm", "orthogonal": "kept orthogonal", "weight": "weight norm"}
_GAINS = {"output": "", "input": " with a gain for each input channel", "layer": " with a single gain"}


def times(sizes: Sequence[object]) -> str:
    return "$" + (r" \times ".join(map(str, sizes)) or "1") + "$"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def steps_in(numbers: range) -> str:
    joint = "and" if len(numbers) == 2 else "to"
    return f"steps {numbers[0]} {joint} {numbers[-1]}" if numbers[1:] else f"step {numbers[0]}"


def safe(name: str) -> str:
    return re.sub(r"[^\w. ]", "_", name, flags=re.ASCII)


def part_name(step: Step, name: str) -> str:
    if step.kind == "norm":
        return "scale" if name == "weight" else "shift"
    return _PARTS.get(name, f"`{name}`")


def repetition(fold: Fold, entry: int) -> str:
    again = "once" if fold.times == 1 else f"{fold.times} more times"
    parameters = "the same parameters" if fold.shares else f"new parameters{' each time' * (fold.times > 1)}"
    reading = f"reading the latest output in place of {f'step {entry}' if entry else 'the input'}"
    return f"**{steps_in(fold.block)} again, {again}**, with {parameters}, {reading}"


def operation(step: Step) -> str:
    return ", ".join([*_DESCRIBERS.get(step.kind, _simple)(step), *_wrapper(step), *_ownership(step)])


def _unbiased(step: Step) -> list[str]:
    return [] if any(is_bias(part.name) for part in step.parts) else ["no biases"]


def _wrapper(step: Step) -> list[str]:
    wrapper = step.settings.get("wrapper")
    return [_WRAPPERS[wrapper] + _GAINS[step.settings.get("gains", "output")]] if wrapper else []


def _ownership(step: Step) -> list[str]:
    states: dict[str, list[str]] = {}
    for part in step.parts:
        if part.shared_with is not None:
            states.setdefault(f"shared with step {part.shared_with}", []).append(part_name(step, part.name))
        if part.frozen:
            states.setdefault("frozen", []).append(part_name(step, part.name))
    return [
        f"{'all parameters' if len(names) == len(step.parts) > 1 else ' and '.join(names)} {state}"
        for state, names in states.items()
    ]


def _kernel(step: Step) -> str:
    kernel = step.settings["kernel"]
    return times(kernel) if len(kernel) > 1 else f"length-{kernel[0]}"


def _window(step: Step) -> list[str]:
    def setting(name: str) -> str:
        values = step.settings[name]
        return str(values[0]) if len(set(values)) == 1 else f"({', '.join(map(str, values))})"

    # A pooling's stride is always given, since a reader might take it to be the kernel's.
    usual = {"stride": "1" * (step.kind != "pool"), "padding": "0", "dilation": "1", "output_padding": "0"}
    said = [f"{name.replace('_', ' ')} {setting(name)}" for name in usual if setting(name) != usual[name]]
    return ["padded to keep the size" if words == "padding same" else words for words in said]


def _convolution(step: Step) -> list[str]:
    s, name = step.settings, "transposed convolution" if step.kind == "tconv" else "convolution"
    groups = [f"{s['groups']} groups"] * (s["groups"] > 1)
    return [f"{_kernel(step)} {name} to {counted(s['width'], 'channel')}", *_window(step), *groups, *_unbiased(step)]


def _pooling(step: Step) -> list[str]:
    s = step.settings
    return [f"{_kernel(step)} {s['style']} pooling", *_window(step), *["ceiling mode"] * s["rounds_up"]]


def _linear(step: Step) -> list[str]:
    return [f"linear layer to {counted(step.settings['width'], 'output')}", *_unbiased(step)]


def _recurrent(step: Step) -> list[str]:
    s = step.settings
    layers = counted(s["layers"], "bidirectional " * (s["directions"] == 2) + "layer")
    return [s["cell"], layers, f"hidden size {s['width']}", *_unbiased(step)]


def _normalisation(step: Step) -> list[str]:
    s, names = step.settings, [part.name for part in step.parts]
    over = f" over the last {s['axes']} axes" if s.get("axes", 1) > 1 else ""
    lacking = [f"no {part_name(step, name)}" for name in ("weight", "bias") if name not in names]
    return [f"{s['style']} normalisation{over}", *(lacking if names else ["no parameters"])]


def _attention(step: Step) -> list[str]:
    extras = {
        "a learnt key and value added after the projections": any(part.name == "bias_k" for part in step.parts),
        "a key and value of zeros added after the projections": step.settings["zero_key"],
    }
    heads = counted(step.settings["heads"], "head")
    return ["multi-head attention", heads, *_unbiased(step), *(words for words, has in extras.items() if has)]


def _dot_product(step: Step) -> list[str]:
    s = step.settings
    extras = {
        f"values of size {s['value_size']}": s["value_size"] != s["size"],
        f"sharing {counted(s['key_heads'], 'head')} of keys and values": s["key_heads"] != s["heads"],
        "causal": s["causal"],
        "heads not joined": not s["joined"],
    }
    heads = f"{counted(s['heads'], 'head')} of size {s['size']}"
    return ["dot-product attention", heads, *(words for words, has in extras.items() if has)]


def _learnt(step: Step) -> list[str]:
    s, rows = step.settings, step.settings.get("rows")
    tensor = {
        "whole": "a learnt tensor of the same shape",
        "channels": "a learnt number for each entry of the first axis",
        "rows": f"a learnt embedding at each position, from a table of {rows} vectors as long as the last axis",
    }[s["extent"]]
    tensor = "a learnt vector as long as the last axis" if rows == 1 else tensor
    return [f"{'plus' if s['adds'] else 'times'} {tensor}"]


def _reduced(step: Step) -> list[str]:
    how = "a mean" if step.settings["mean"] else "indexing"
    return [f"{how} that leaves only the {'last' if step.settings['kept'] else 'first'} axis"]


def _stated(step: Step) -> list[str]:
    s = step.settings
    return [_OPERATIONS.get(s["operation"], f"`{safe(s['operation'])}`"), f"giving shape {times(s['shape'])}"]


def _simple(step: Step) -> list[str]:
    s = step.settings
    words: dict[str, Callable[[], str]] = {
        "embedding": lambda: f"embedding of {s['vocabulary']} tokens in {s['width']} dimensions",
        "adaptive": lambda: f"adaptive pooling of each channel to {times(s['sides'])}",
        "upsample": lambda: f"upsampling of each side by a factor of {s['factor']}",
        "concat": lambda: f"concatenation along axis {s['axis'] + 1}, counted from 1",
        "merge": lambda: "element-wise sum" if s["adds"] else "a combination that keeps the shape",
        "tokens": lambda: "a sequence with a token for each position, whose features are the channels",
        "prefix": lambda: f"the sequence gains {counted(s['count'], 'learnt token')}",
        "matmul": lambda: "matrix product over the last two axes",
        "flatten": lambda: "flattening",
    }
    return [words[step.kind]()]


_DESCRIBERS: dict[str, Callable[[Step], list[str]]] = {
    "conv": _convolution,
    "tconv": _convolution,
    "pool": _pooling,
    "linear": _linear,
    "recurrent": _recurrent,
    "norm": _normalisation,
    "attention": _attention,
    "dot_product": _dot_product,
    "learnt": _learnt,
    "reduced": _reduced,
    "stated": _stated,
}
