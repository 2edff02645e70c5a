"""The output shape and the parameters of a stack of layers."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Literal, Self, TypeVar

from drills import (
    Answer,
    Ask,
    Claim,
    Count,
    Form,
    Mistake,
    Quantities,
    Rng,
    Row,
    Shape,
    Step,
    Template,
    Whole,
    Working,
    require,
)
from solvers.architecture import Layer, Stage
from solvers.exact import layers as exact
from templates.cnn.side_rules import SIDE_MISTAKES, side_working
from templates.common import stacks
from templates.common.biases import bias_mistake

T = TypeVar("T")

_LAYERS = " It passes through these layers, in order: << this.lines | bullets >> << this.conventions >>"


class Stack(Template):
    topic = "cnn"
    difficulty = 2
    marks = 2
    minutes = 4

    input: Row[Count]
    layers: Row[stacks.LayerGiven]

    @property
    def shape(self) -> tuple[int, ...]:
        """The input's, channels first."""
        return self.input

    @property
    def lines(self) -> list[str]:
        return [stacks.described(layer) for layer in self.layers]

    @property
    def conventions(self) -> str:
        return stacks.conventions(self.layers)

    def check(self) -> None:
        stacks.require_fitting(self.shape, self.layers)

    def workload(self) -> object:
        return [layer.kind for layer in self.layers]

    def misread(self, side: exact.SideRule, bias: bool = True) -> list[Stage] | None:
        """The stages under a wrong rule for the side, unless a layer then does not fit."""
        stages = exact.stages(self.shape, self.layers, bias, side)
        return stages if len(stages) == len(self.layers) else None

    def side_working(self, n: int, layer: Layer) -> str:
        return side_working(n, layer)


class CnnShape(Stack):
    """Output shape of a stack of layers."""

    id = "cnn-shape"
    answer = Shape()
    setup = r"A tensor has shape $<< input | shape >>$, in <<this.library>>'s order (<< this.axes | join(' × ') >>)."
    setup += _LAYERS
    asks = {
        "first": Ask("the shape of the first layer's output", lambda t: t.kind_after(1)),
        "second": Ask("the shape of the second layer's output", lambda t: t.kind_after(2)),
        "answer": Ask("the shape of the final output", lambda t: t.kind_after(len(t.layers))),
        "values": Ask(
            kind=Whole(low=1),
            question="How many numbers does the final output hold?",
            claim="The final output holds << value >> numbers.",
            why="$<< answer | shape >> = <<values>>$.",
        ),
    }
    parts = ("first", "answer", "values")
    forms = (Form("upsampling", when=lambda t: t.layers[0].kind == "tconv"), Form("downsampling"))

    order: Literal["pytorch", "keras"] = "pytorch"  # of the input and of the answer

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        keras = rng.chance(0.35)
        shape, layers = (stacks.draw_generator if form.id == "upsampling" else stacks.draw_encoder)(rng, keras)
        require(len(layers) >= 3, "the stack is short")
        return cls(
            input=(*shape[1:], shape[0]) if keras else shape, layers=layers, order="keras" if keras else "pytorch"
        )

    def vet(self) -> None:
        require(self.solve().answer[1] >= 4, "the output is tiny")

    @property
    def library(self) -> str:
        return "Keras" if self.order == "keras" else "PyTorch"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.channels_first(self.input)

    @property
    def axes(self) -> tuple[str, ...]:
        return self.ordered(("channels", "height", "width"))

    def channels_first(self, shape: Sequence[T]) -> tuple[T, ...]:
        return (shape[-1], *shape[:-1]) if self.order == "keras" else tuple(shape)

    def ordered(self, shape: Sequence[T]) -> tuple[T, ...]:
        return (*shape[1:], shape[0]) if self.order == "keras" else tuple(shape)

    def kind_after(self, number: int) -> Answer:
        return Shape(("one number",) if self.layers[number - 1].kind == "dense" else self.axes)

    def solve(self) -> Working:
        q = self.working()
        q.side_rule, shape = exact.side_after, self.input
        for name, layer in zip(_names(self.layers), self.layers, strict=True):
            q[name] = self.ordered(exact.stage(self.channels_first(shape), layer, side=q.side_rule).shape)
            shape = q[name]
            require(all(size >= 1 for size in shape), "a layer does not fit")
        q.values = prod(q.answer)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Follow the sides through the layers. A convolution's filters become the channels; pooling keeps them."
        names = _names(self.layers)
        shapes = [self.shape, *(self.channels_first(q[name]) for name in names)]
        for number, (layer, name, before, after) in enumerate(
            zip(self.layers, names, shapes, shapes[1:], strict=False), 1
        ):
            sides = dict.fromkeys(
                f"${side_working(n, layer)} = {m}$" for n, m in zip(before[1:], after[1:], strict=False)
            )
            cause = f"side {' and '.join(sides)}" if sides else "one value for each unit"
            yield Step(
                "Layer <<n>>: <<cause>>, so the shape is $<< s | shape >>$.", name, n=number, cause=cause, s=q[name]
            )

    def witness(self) -> Quantities:
        from solvers.witness.layers import outputs

        maps = outputs(self.input, self.layers, channels_last=self.order == "keras")
        leading = dict(zip(("first", "second"), (tuple(each.shape) for each in maps[:-1]), strict=False))
        return leading | {"answer": tuple(maps[-1].shape), "values": maps[-1].numel()}

    def mistakes(self) -> Iterator[Mistake]:
        for id, message, rule in SIDE_MISTAKES:
            yield Mistake(id, message, self.varied(side_rule=rule))
        channels, *sides = self.channels_first(self.solve().answer)
        if sides:
            swapped = (channels, *sides) if self.order == "keras" else (*sides, channels)
            yield Mistake("channel-order", "You put the channels at the wrong end.", swapped)
            kept = self.varied(answer=self.ordered((self.shape[0], *sides)))
            yield Mistake("input-channels", "You kept the input's channels.", kept)


def _names(layers: Sequence[Layer]) -> list[str]:
    """Of each layer's output."""
    return [*("first", "second", *(f"layer_{n}" for n in range(3, len(layers))))[: len(layers) - 1], "answer"]


class CnnParams(Stack):
    """Parameters of a stack of layers."""

    id = "cnn-params"
    answer = Whole(low=1)
    difficulty = 3
    marks = 3
    minutes = 5
    setup = (
        r"""
    A network's input has << input[0] | counted("channel") >> of size $<< input[1:] | shape >>$."""
        + _LAYERS
        + """ << "Every filter and dense unit has a bias." if bias else "There are no biases." >>"""
    )
    ask = "How many trainable parameters does the network have?"
    steps = (
        r"""A filter has $k \times k$ weights for each input channel, and a dense unit has one for each input value
        <%- if bias %>; each has one bias too<% endif %>. Pooling has no parameters.""",
        r"""<% for layer, before, after, count in zip(layers, [this.shape] + shapes, shapes, counts) %>
        <% set one = " + 1" if bias else "" %> Layer << loop.index >>:
        <% if layer.kind == "dense" %> $(<< before | shape >><<one>>) \times << layer.width >> = <<count>>$ parameters.
        <% else %> <% if layer.kind != "pool" %>
        $(<< layer.kernel | shape >> \times << before[0] >><<one>>) \times << layer.width >> = <<count>>$ parameters;
        <% endif %> its output is << after[0] | counted("map") >> of $<< after[1:] | shape >>$.
        <% endif %> << next_step >> <% endfor %>""",
        r"""In all: $<< counts | select | join(" + ") or 0 >> = <<answer>>$.""",
    )

    bias: bool = True

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        keras = rng.chance(0.35)
        if rng.chance(0.25):
            shape, layers = stacks.draw_generator(rng, keras)
        else:
            shape, layers = stacks.draw_encoder(rng, keras)
            layers += (Layer("dense", rng.choice((2, 4, 5, 10, 10, 16))),)
        return cls(input=shape, layers=layers, bias=rng.chance(0.85))

    @staticmethod
    def _quantities(stages: list[Stage]) -> Quantities:
        counts = [stage.parameters for stage in stages]
        return {
            "answer": sum(counts),
            "counts": counts,
            "shapes": [stage.shape for stage in stages],
            "first": counts[0],
            "last": counts[-1],
            "last_inputs": prod(stages[:-1][-1].shape) if len(stages) > 1 else 0,
        }

    def solve(self) -> Quantities:
        return self._quantities(exact.stages(self.shape, self.layers, self.bias))

    def witness(self) -> Quantities:
        from solvers.witness.layers import run

        return self._quantities(run(self.shape, self.layers, self.bias))

    def mistakes(self) -> Iterator[Mistake]:
        stages = exact.stages(self.shape, self.layers)
        weights, biases = sum(stage.weights for stage in stages), sum(stage.biases for stage in stages)
        yield bias_mistake(self.bias, weights, biases)
        flat = sum(
            stage.weights if layer.kind == "dense" else layer.k**2 * layer.width
            for layer, stage in zip(self.layers, stages, strict=True)
        )
        yield Mistake(
            "one-channel", "You forgot that a filter spans all its input channels.", flat + biases * self.bias
        )
        for id, message, rule in SIDE_MISTAKES:
            misread = self.misread(rule, self.bias)
            if misread and exact.parameters(misread) != weights + biases * self.bias:
                yield Mistake(id, message, exact.parameters(misread))

    def claims(self) -> Iterator[Claim]:
        readings = [exact.stages(self.shape, self.layers, not self.bias)]
        readings += [stages for _, _, rule in SIDE_MISTAKES if (stages := self.misread(rule, self.bias))]
        slips = [self._quantities(stages) for stages in readings]
        yield Claim("answer", "The network has << value >> trainable parameters.")
        for name in ("first", "last"):
            yield Claim(name, f"The {name} layer has << value >> parameters.", wrong=[slip[name] for slip in slips])
        if len(self.layers) > 1:
            yield Claim(
                "last_inputs",
                "The last layer receives << value >> numbers.",
                why="$<< shapes[-2] | shape >> = <<last_inputs>>$.",
                wrong=[slip["last_inputs"] for slip in slips],
            )
