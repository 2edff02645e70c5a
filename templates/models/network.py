"""A traced model as the questions see it: its printed description, and what our formulas make of that."""

import re
from collections.abc import Sequence
from functools import cached_property
from math import prod

from solvers.exact import traced
from solvers.exact.layers import drops_a_position, margin
from solvers.traces import Sizes, Step, Trace

MOST_PRINTED_STEPS = 30  # before the step that a question is about

_SPATIAL_AXES = {
    2: ("channels", "length"),
    3: ("channels", "height", "width"),
    4: ("channels", "depth", "height", "width"),
}
_OPERATIONS = {
    "getitem": "indexing",
    "final states": "that layer's final states, in place of its output",
    "other output": "a further result of that operation",
    "multi_head_attention_forward": "multi-head attention",
    "lstm_cell": "an LSTM cell",
    "gru_cell": "a GRU cell",
    "rnn_tanh_cell": "an RNN cell",
    "rnn_relu_cell": "an RNN cell",
}


def times(sizes: Sequence[object]) -> str:
    return "$" + (r" \times ".join(map(str, sizes)) or "1") + "$"


class Network:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.steps = trace, trace.steps

    @cached_property
    def shapes(self) -> list[Sizes]:
        return traced.shapes(self.steps)

    def before(self, number: int) -> Sizes:
        return self.shapes[self.steps[number].sources[0]]

    def sizes(self, number: int) -> dict[str, int]:
        factors = traced.part_factors(self.steps[number], self.before(number))
        return {name: prod(sizes) for name, sizes in factors.items()}

    def products(self, number: int) -> int:
        return traced.products(self.steps[number], self.before(number), self.shapes[number])

    def numbers(self, *kinds: str) -> list[int]:
        return [number for number, step in enumerate(self.steps) if step.kind in kinds]

    @property
    def weighted(self) -> list[int]:
        return [number for number, step in enumerate(self.steps) if step.parts]

    def axes(self, number: int) -> tuple[str, ...]:
        """Empty where the text gives the axes no names, so that their order could be disputed."""
        step, rank = self.steps[number], len(self.shapes[number])
        if rank == 1:
            return ("one number",)
        if step.kind in ("embedding", "recurrent") and rank == 2:
            return "sequence length", "features"
        if step.kind in ("conv", "tconv", "pool", "adaptive", "upsample"):
            return _SPATIAL_AXES.get(rank, ())
        return self.axes(step.sources[0]) if step.kind in ("concat", "norm", "merge") else ()

    def up_to(self, last: int) -> range:
        """The steps that a question about `last` prints."""
        return range(max(last - MOST_PRINTED_STEPS, 0) + 1, last + 1)

    def followed(self, number: int) -> list[int]:
        """The steps whose shapes must be worked out to reach this one's input, from the shapes that are printed."""
        needed, found = set(self.steps[number].sources), []
        for earlier in reversed(self.up_to(number)):
            step = self.steps[earlier]
            if earlier in needed and step.kind != "stated":
                needed.update(step.sources)
                found += [earlier] * (step.kind not in ("norm", "merge"))
        return found[::-1]

    def _outside(self, numbers: range) -> list[int]:
        return sorted({source for n in numbers for source in self.steps[n].sources if source < numbers[0]})

    def shapes_shown(self, numbers: range) -> list[Sizes]:
        """Those that the text of these steps states, as they are or rearranged, apart from the input's."""
        stated = [n for n in numbers if self.steps[n].kind == "stated"]
        rearranged = [self.steps[n].sources[0] for n in stated if self.steps[n].settings["rearranged"]]
        return [self.shapes[n] for n in (*self._outside(numbers), *stated, *rearranged) if n]

    def printed(self, numbers: range | None = None) -> str:
        """These steps, or the whole network."""
        numbers = numbers or range(1, len(self.steps))
        outside = self._outside(numbers)
        starts = [f"{_source(source).capitalize()} has shape {times(self.shapes[source])}" for source in outside]
        part = "" if numbers[-1] == len(self.steps) - 1 and numbers[0] == 1 else "part of "
        return "\n\n".join(
            [
                f"This is {part}a PyTorch network. {'. '.join(starts)}, for one example. "
                "Each step reads the one before it unless it says otherwise. "
                "Activations and the like, which keep the shape, are not listed.",
                "\n".join(f"- {self.line(number)}" for number in numbers),
                self._conventions(numbers),
            ]
        )

    def _conventions(self, numbers: range) -> str:
        kinds = {self.steps[number].kind for number in numbers}
        sliding = [number for number in numbers if self.steps[number].kind in ("conv", "pool")]
        axes = [axis for n in sliding for axis in zip(self.before(n)[1:], traced.windows(self.steps[n]), strict=True)]
        notes = {
            "Padding is added on each side.": any(margin(window) for _, window in axes),
            "Positions where a window does not fit wholly are dropped.": any(drops_a_position(*axis) for axis in axes),
            "Transposed convolutions work as in PyTorch.": "tconv" in kinds,
            "A linear layer acts on the last axis.": any(
                len(self.before(number)) > 1 for number in numbers if self.steps[number].kind == "linear"
            ),
        }
        return " ".join(note for note, applies in notes.items() if applies)

    def line(self, number: int) -> str:
        step = self.steps[number]
        name = f" (`{_safe(step.name)}`)" if step.name.strip("0123456789.") and step.kind != "stated" else ""
        sources = tuple(dict.fromkeys(step.sources)) if step.kind == "stated" else step.sources
        reads = "" if sources == (number - 1,) else f", from {' and '.join(map(_source, sources))}"
        return f"Step {number}{name}{reads}: {', '.join([*_described(step), *_ownership(step)])}"

    def passed_over(self) -> list[str]:
        stated = [(n, self.steps[n]) for n in self.numbers("stated") if not self.steps[n].settings["rearranged"]]
        steps = [f"step {number} ({_safe(step.name)}), whose output shape is stated" for number, step in stated]
        steps += [f"{_safe(name)}, wherever it does not read the input" for name in self.trace.unlisted]
        return steps + [f"the parameter {_safe(name)}, whose size is stated" for name in self.trace.other_names]


def _safe(name: str) -> str:
    return re.sub(r"[^\w. ]", "_", name, flags=re.ASCII)[:60]


def _source(number: int) -> str:
    return f"step {number}'s output" if number else "the input"


def _described(step: Step) -> list[str]:
    s, names = step.settings, {part.name.partition("_")[0] for part in step.parts}
    bias = "with biases" if "bias" in names else "no biases"
    match step.kind:
        case "conv" | "tconv":
            groups = [f"{s['groups']} groups"] * (s["groups"] > 1)
            name = "transposed convolution" if step.kind == "tconv" else "convolution"
            return [name, f"{s['width']} output channel{'s' * (s['width'] > 1)}", *_window(step), *groups, bias]
        case "pool":
            return [f"{s['style'].lower()} pooling", *_window(step)]
        case "linear":
            return ["linear layer", f"{s['width']} output{'s' * (s['width'] > 1)}", bias]
        case "recurrent":
            layers = f"{s['layers']} {'bidirectional ' * (s['directions'] == 2)}layer{'s' * (s['layers'] > 1)}"
            biases = "two bias vectors for each gate" if "bias" in names else bias
            return [
                s["cell"],
                layers,
                f"hidden size {s['width']}",
                biases,
                "giving the top layer's state at every position",
            ]
        case "norm":
            learnt = " and ".join(word for name, word in (("weight", "a scale"), ("bias", "a shift")) if name in names)
            over = (
                f"each entry of the last {'axis' if s['axes'] == 1 else str(s['axes']) + ' axes'}"
                if "axes" in s
                else "each channel"
            )
            return [
                f"{s['style'].lower()} normalisation",
                f"learning {learnt} for {over}" if learnt else "no parameters",
            ]
    return [_simple(step)]


def _simple(step: Step) -> str:
    s = step.settings
    match step.kind:
        case "embedding":
            return f"embedding of {s['vocabulary']} tokens in {s['width']} dimensions"
        case "adaptive":
            return f"adaptive pooling of each channel to {times(s['sides'])}"
        case "upsample":
            return f"upsampling of each side by a factor of {s['factor']}"
        case "concat":
            return f"concatenation along axis {s['axis'] + 1}, counted from 1 without the batch"
        case "merge":
            return "element-wise sum" if s["adds"] else "a combination that keeps the shape"
        case "stated":
            doing = "rearranged" if s["rearranged"] else _OPERATIONS.get(s["operation"], f"`{_safe(s['operation'])}`")
            return f"{doing}, giving shape {times(s['shape'])}"
    return "flattening"


def _window(step: Step) -> list[str]:
    def setting(name: str) -> str:
        values = step.settings[name]
        return str(values[0]) if len(set(values)) == 1 else f"({', '.join(map(str, values))})"

    optional = [("dilation", "1"), ("output_padding", "0")]
    padding = "padded to keep the size" if setting("padding") == "same" else f"padding {setting('padding')}"
    return [
        f"kernel {times(step.settings['kernel'])}",
        f"stride {setting('stride')}",
        padding,
        *(f"{name.replace('_', ' ')} {setting(name)}" for name, usual in optional if setting(name) != usual),
    ]


def _ownership(step: Step) -> list[str]:
    states: dict[str, list[str]] = {}
    for part in step.parts:
        if part.shared_with is not None:
            states.setdefault(f"shared with step {part.shared_with}", []).append(part.name)
        if part.frozen:
            states.setdefault("frozen", []).append(part.name)
    return [
        f"{'all parameters' if len(names) == len(step.parts) else ' and '.join(f'`{name}`' for name in names)} {state}"
        for state, names in states.items()
    ]
