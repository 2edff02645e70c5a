"""Multiply-accumulate operations of a convolution."""

from collections.abc import Iterator
from math import prod
from typing import Annotated, Self

from pydantic import PlainValidator

from drills import (
    Ask,
    Claim,
    Count,
    Form,
    Lesson,
    Mistake,
    Otherwise,
    Quantities,
    Rng,
    Row,
    Step,
    Template,
    Whole,
    Working,
    also,
    require,
)
from solvers.architecture import Layer, Padding
from solvers.exact import layers as exact
from solvers.exact.reals import either
from templates.cnn.side_rules import side_mistakes, sides_working
from templates.common import stacks
from templates.common.limits import require_within
from templates.common.paired_claims import paired
from templates.common.sources_networks import dive

_MOST_VALUES = 30_000_000
_MOST_OPERATIONS = 10_000_000_000
_MOST_GROUPS = 4096
_MOST_RERUN = 10**8  # multiplications at stride 1, for the claims

_INPUT = """An input of size $<< this.size | shape >>$ with << c_in | counted("channel") >> passes through """
_STANDARD = """a convolution with << c_out | counted("filter") >>, a $<< this.kernel | shape >>$ kernel,
    stride <<stride>> and <<this.padded>>. <% if groups > 1 %> It is split into <<groups>> groups, and each filter sees
    only its own group's input channels. <% endif %>"""
_SEPARABLE = """a depthwise separable convolution. Its depthwise stage has one $<< this.kernel | shape >>$ filter for
    each channel, stride <<stride>> and <<this.padded>>. Its pointwise stage gives << c_out | counted("channel") >>."""
_COUNTING = """ <% if this.drops %> Positions where the kernel does not fit wholly are dropped. <% endif %>
    There are no biases. Count one multiply-accumulate operation (MAC) for each product of a weight and a value
    <<- "" if padding in (0, "valid") else ", padded zeros included" >>."""


class ConvMacs(Template):
    """Multiply-accumulate operations of a standard, grouped or depthwise separable convolution."""

    id = "conv-macs"
    topic = "cnn"
    answer = Whole(low=1)
    difficulty = 2
    marks = 2
    minutes = 4
    asks = {
        "positions": Ask("the number of values in one channel of the output"),
        "per_value": Ask(
            """the number of MACs that one value of the << "depthwise stage's " if separable else "" >>output takes""",
            why="It takes one for each weight of a filter, and a filter has <<per_value>>.",
        ),
        "weights": Ask("""the number of weights in << "the two stages together" if separable else "the layer" >>"""),
        "answer": Ask(
            question="How many MACs does the forward pass take for this one input?",
            claim="The forward pass takes << value >> MACs.",
        ),
    }
    parts = ("positions", "weights", "answer")
    forms = (
        Form("standard", {"groups": 1, "separable": False}),
        Form("separable", {"separable": True}),
        Form("grouped"),
    )
    lesson = Lesson(
        """A convolution uses each of its weights once at every output position. Its cost is therefore the number of
        weights times the size of one output map. Groups and separable layers are cheaper because each filter reads
        fewer channels.""",
        formula=r"""MACs are weights times output positions. An output side is
        $\lfloor (n + 2p - k) / s \rfloor + 1$, for input side $n$, padding $p$, kernel size $k$ and stride $s$. The
        weights number:

        - with $g$ groups (usually 1), $k^2 c_\text{in} c_\text{out} / g$;
        - if depthwise separable, $k^2 c_\text{in} + c_\text{in} c_\text{out}$.""",
        conventions=[
            Otherwise(
                """Courses that count FLOPs often take a multiplication and an addition as two, which doubles the
                number of MACs.""",
            ),
            "Products with padded zeros are counted, and biases are not.",
        ],
        names=["FLOPs", "multiply-adds", "computational cost", "MobileNet"],
        source=dive("Multiple Input and Multiple Output Channels"),
    )

    n: Annotated[Row[Count], also("input_size")]
    """The input's side, or its height and width, as in 32,48."""
    c_in: Annotated[Count, also("in_channels")]
    """The number of input channels."""
    c_out: Annotated[Count, also("out_channels", "filters")]
    """The number of output channels."""
    k: Annotated[Row[Count], also("kernel_size", "kernel", "f", "F", "filter_size")]
    """The kernel's side, or its height and width."""
    stride: Annotated[Count, also("s", "strides")] = 1
    """The stride along both axes."""
    padding: Annotated[Padding, PlainValidator(stacks.read_padding), also("p", "pad")] = 0
    """A whole number for each side, same or valid. Products with padded zeros are counted."""
    groups: Annotated[Count, also("g")] = 1
    """The number of groups, which divides both numbers of channels."""
    separable: bool = False
    """Whether the layer is a depthwise convolution followed by a pointwise one."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        k = rng.choice((3, 3, 5))
        return cls(
            n=(rng.choice((8, 10, 12, 14, 16, 20, 24, 28, 32)),),
            c_in=rng.choice((3, 3, 4, 6, 8, 16) if form.id == "standard" else (4, 8, 12, 16)),
            c_out=rng.choice((4, 8, 12, 16, 20, 24, 32)),
            k=(k,),
            stride=rng.choice((1, 1, 2)),
            padding=stacks.read_padding(rng.choice((0, 0, 1, k // 2, "same"))),
            groups=rng.choice((2, 4)) if form.id == "grouped" else 1,
            separable=form.id == "separable",
        )

    @property
    def setup(self) -> str:
        return _INPUT + (_SEPARABLE if self.separable else _STANDARD) + _COUNTING

    @property
    def size(self) -> tuple[int, int]:
        return self.n[0], self.n[-1]

    @property
    def kernel(self) -> tuple[int, int]:
        return self.k[0], self.k[-1]

    @property
    def windows(self) -> list[Layer]:
        """Along the height and along the width."""
        return [Layer("conv", 1, (k, k), self.stride, self.padding) for k in self.kernel]

    @property
    def padded(self) -> str:
        return stacks.zero_padding(0 if self.padding == "valid" else self.padding)

    @property
    def drops(self) -> bool:
        return any(map(exact.drops_a_position, self.size, self.windows))

    def workload(self) -> object:
        return self.stride > 1

    def check(self) -> None:
        require(len(self.n) <= 2 and len(self.k) <= 2, "n and k are each one size, or height,width")
        require(self.c_in % self.groups == self.c_out % self.groups == 0, "groups must divide both c_in and c_out")
        require(self.groups == 1 or not self.separable, "a separable convolution takes no groups")
        q = self.solve()
        margins = [2 * self.padding] * 2 if isinstance(self.padding, int) else self.kernel
        padded = self.c_in * prod(side + margin for side, margin in zip(self.size, margins, strict=True))
        patches = q.positions * prod(self.kernel) * self.c_in
        require_within(max(padded, patches, q.positions * self.c_out, q.weights), _MOST_VALUES, "values in one tensor")
        require_within(q.weights * q.positions, _MOST_OPERATIONS, "multiplications")
        require_within(self.c_in if self.separable else self.groups, _MOST_GROUPS, "groups")

    def solve(self) -> Working:
        q = self.working()
        q.side_rule = exact.side_after
        q.sides = tuple(map(q.side_rule, self.size, self.kernel, self.windows))
        require(min(q.sides) >= 1, "the kernel is larger than the padded input")
        q.positions = prod(q.sides)
        q.seen = 1 if self.separable else self.c_in // self.groups
        q.per_value = prod(self.kernel) * q.seen
        per_position = self.c_in * (q.per_value + self.c_out) if self.separable else q.per_value * self.c_out
        q.weights = per_position
        q.answer = either(q.weights, per_position) * q.positions
        q.grows_with_outputs, q.grows_with_inputs = not self.separable, True
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "A channel of the output has one value for each position of the kernel on the input."
        text = "The output's sides are <<worked>>, so a channel has $<< sides | shape >> = <<positions>>$ positions."
        yield Step(text, "positions", worked=sides_working(self.size, self.windows, q.sides))
        if self.groups > 1:
            yield "A filter sees $<<c_in>> / <<groups>> = <<seen>>$ of the channels."
        standard = r"There are $<< this.kernel | shape >> \times <<seen>> \times <<c_out>> = <<weights>>$ weights."
        separable = r"""The weights, depthwise and then pointwise, number
            $<< this.kernel | shape >> \times <<c_in>> + <<c_in>> \times <<c_out>> = <<weights>>$."""
        yield Step(separable if self.separable else standard, "weights")
        yield r"Each weight is used once at each output position: $<<weights>> \times <<positions>> = <<answer>>$ MACs."

    @property
    def is_small(self) -> bool:
        return self.c_in * self.c_out * (self.n[0] * self.n[-1]) * (self.k[0] * self.k[-1]) <= _MOST_RERUN

    def witness(self) -> Quantities:
        found = self.counted(self.c_in, self.c_out)
        if self.is_small:
            doubled = 2 * found["answer"]
            found["grows_with_outputs"] = self.counted(self.c_in, 2 * self.c_out)["answer"] == doubled
            found["grows_with_inputs"] = self.counted(2 * self.c_in, self.c_out)["answer"] == doubled
        return found

    def counted(self, c_in: int, c_out: int) -> dict[str, int]:
        from solvers.witness.convolution_probes import multiplications

        filters, groups = (c_in, c_in) if self.separable else (c_out, self.groups)
        first = Layer("conv", filters, (self.k[0], self.k[-1]), self.stride, self.padding, groups=groups)
        pointwise = [Layer("conv", c_out)] if self.separable else []
        return multiplications((c_in, self.n[0], self.n[-1]), [first, *pointwise])

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        yield Mistake("weights", "You counted the weights, but each is used at every position.", q.weights)
        yield Mistake("flops", "You counted the multiplication and the addition separately.", 2 * q.answer)
        yield Mistake("input-size", "You used the input's positions, not the output's.", self.varied(sides=self.size))
        yield from side_mistakes(self, "no-padding", "no-plus-one", "no-floor")
        if self.separable:
            yield Mistake("standard", "You costed a standard convolution.", self.varied(separable=False))
            depthwise = self.varied(weights=q.per_value * self.c_in)
            yield Mistake("no-pointwise", "You left out the pointwise stage.", depthwise)
        else:
            yield Mistake("one-channel", "You forgot that a filter spans the input channels.", self.varied(seen=1))
        if self.groups > 1:
            yield Mistake("no-groups", "You let each filter see every input channel.", self.varied(groups=1))

    def claims(self) -> Iterator[Claim]:
        if not self.is_small:
            return
        opening = "Twice as many << 'channels from the pointwise stage' if separable else 'filters' >> would take"
        why = "The depthwise stage would cost what it did." if self.separable else "Each filter does the same work."
        yield paired("grows_with_outputs", opening, "exactly twice as many MACs", "less than twice as many MACs", why)
        opening = "Twice as many input channels, with an output of the same shape, would take"
        why = "Every product reads one input channel, and all the channels are read equally often."
        yield paired("grows_with_inputs", opening, "exactly twice as many MACs", "more than twice as many MACs", why)
