"""Questions about one step of a model."""

from collections.abc import Iterator
from math import prod
from typing import Self

from drills import Answer, Count, Mistake, Shape, Step, Working, require
from solvers import traces
from solvers.exact import traced
from templates.cnn.side_rules import SIDE_MISTAKES, sides_working
from templates.models.base import PRODUCT_RULE, DiscreetShape, ModelTemplate

_NETWORK = "<< this.network.printed(this.printed_steps) >>"


class AboutStep(ModelTemplate):
    setup = _NETWORK

    step: Count

    @property
    def layer(self) -> traces.Step:
        return self.network.steps[self.step]

    @property
    def printed_steps(self) -> range:
        return self.network.up_to(self.step)

    def check(self) -> None:
        require(self.step < len(self.network.steps), "the model has no such step")

    def workload(self) -> object:
        """Its tensors tell a stacked recurrent layer from a single one, and a layer with biases from one without."""
        return self.layer.kind, len(self.layer.parts), len(self.network.followed(self.step))

    def shapes_so_far(self) -> Iterator[Step]:
        return map(self.shape_step, self.network.followed(self.step))

    def shape_step(self, number: int) -> Step:
        step, before, after = self.network.steps[number], self.network.before(number), self.network.shapes[number]
        slides = step.kind in ("conv", "tconv", "pool")
        cause = f"side {sides_working(before[1:], traced.windows(step), after[1:])}, so" if slides else ""
        return Step("Step <<n>>: <<cause>> the shape is $<< sizes | shape >>$.", n=number, cause=cause, sizes=after)


class ModelShape(AboutStep):
    """Shape after one step of the model."""

    answer = Shape()
    ask = "What is the shape of step <<step>>'s output?"

    @classmethod
    def candidates(cls) -> list[Self]:
        kinds = ("conv", "tconv", "pool", "upsample", "flatten", "concat", "embedding", "recurrent")
        return [cls(step=number) for number in cls.network.numbers(*kinds) if cls.network.axes(number)]

    def answer_kind(self) -> Answer:
        return DiscreetShape(self.network.axes(self.step), self.withheld)

    def solve(self) -> Working:
        q = self.working()
        q.answer = self.network.shapes[self.step]
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Follow the shape through the steps, one at a time."
        yield from self.shapes_so_far()
        yield self.shape_step(self.step)

    def witness(self) -> tuple[int, ...]:
        return self.network.trace.measured[self.step].shape

    def slips(self) -> Iterator[Mistake]:
        shape, before = self.solve().answer, self.network.before(self.step)
        printed = self.network.shapes[: self.printed_steps.start]
        for id, (message, rule) in SIDE_MISTAKES.items():
            shapes = traced.shapes(self.network.steps[: self.step + 1], rule, printed)
            if all(size >= 1 and size % 1 == 0 for sizes in shapes for size in sizes):
                yield Mistake(id, message, shapes[-1])
        if len(shape) == 1:
            yield Mistake("one-channel", "You left out the channels.", (prod(before[1:]),))
            return
        yield Mistake("axis-order", "You gave the axes in another order.", (*shape[1:], shape[0]))
        if len(before) == len(shape):
            yield Mistake("one-step-short", "You gave the shape of this step's input.", before)
        if self.layer.kind in ("embedding", "recurrent"):
            yield Mistake("one-position", "You gave one position's features, not the whole sequence's.", (1, shape[-1]))


class ModelLayerParams(AboutStep):
    """Parameters of one layer of the model."""

    ask = """How many parameters does the layer of step <<step>> hold, trainable or not?
        <% if this.layer.kind == "norm" %> Running statistics are not parameters. <% endif %>"""

    @classmethod
    def candidates(cls) -> list[Self]:
        own = (n for n in cls.network.weighted if all(part.shared_with is None for part in cls.network.steps[n].parts))
        return [cls(step=number) for number in own]

    def solve(self) -> Working:
        q = self.working()
        q.tensors = traced.part_factors(self.layer, self.network.before(self.step))
        q.answer = sum(map(prod, q.tensors.values()))
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Find the shape of the layer's input, and from it the size of each of its parameter tensors."
        yield from self.shapes_so_far()
        for name, sizes in q.tensors.items():
            text = "`<<name>>`: $<< sizes | shape >> = <<size>>$." if len(sizes) > 1 else "`<<name>>`: $<<size>>$."
            yield Step(text, name=name, sizes=sizes, size=prod(sizes))
        yield "The layer holds $<<answer>>$ parameters."

    def witness(self) -> int:
        return sum(self.network.trace.measured[self.step].parameters.values())

    def slips(self) -> Iterator[Mistake]:
        sizes, settings, kind = self.network.sizes(self.step), self.layer.settings, self.layer.kind
        total, biases = self.solve().answer, sum(size for name, size in sizes.items() if name.startswith("bias"))
        if biases:
            yield Mistake("no-biases", f"You left out the {'shifts' if kind == 'norm' else 'biases'}.", total - biases)
        elif kind != "norm":
            yield Mistake("added-biases", "You counted biases, but there are none.", total + settings["width"])
        if kind in ("conv", "tconv"):
            area = prod(settings["kernel"])
            yield Mistake(
                "one-channel", "You forgot that a filter spans its input channels.", area * settings["width"] + biases
            )
            yield Mistake("no-groups", "You ignored the groups.", sizes["weight"] * settings["groups"] + biases)
            yield Mistake("no-kernel", "You left out the kernel's size.", sizes["weight"] // area + biases)
        elif kind == "recurrent":
            yield Mistake("one-bias", "You counted one bias vector for each gate, not two.", total - biases // 2)
            yield Mistake("one-gate", "You counted a single gate.", total // traced.GATES[settings["cell"]])
            yield Mistake(
                "no-recurrence",
                "You left out the hidden-to-hidden weights.",
                total - sum(s for n, s in sizes.items() if n.startswith("weight_hh")),
            )
        elif kind == "norm":
            yield Mistake("running-statistics", "You counted running statistics as parameters.", 2 * total)
        elif kind == "linear":
            yield Mistake(
                "input-biases",
                "You counted a bias for each input.",
                sizes["weight"] + self.network.before(self.step)[-1],
            )
        else:
            yield Mistake(
                "output-size", "You counted the output's values, not the table's.", prod(self.network.shapes[self.step])
            )


class ModelLayerMacs(AboutStep):
    """Multiply-accumulates of one layer of the model."""

    setup = _NETWORK + PRODUCT_RULE
    ask = "How many multiply-accumulates does step <<step>> perform for one example?"

    @classmethod
    def candidates(cls) -> list[Self]:
        return [cls(step=number) for number in cls.network.numbers("conv", "tconv", "linear")]

    @property
    def kinds(self) -> set[str]:
        return {self.layer.kind}

    def solve(self) -> Working:
        q = self.working()
        before, after = self.network.before(self.step), self.network.shapes[self.step]
        q.factors = traced.part_factors(self.layer, before)["weight"]
        q.weights, q.positions = prod(q.factors), traced.positions(self.layer, before, after)
        q.answer = q.weights * q.positions
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Each weight is used once at every position where the layer is applied."
        yield from self.shapes_so_far()
        if self.layer.kind == "conv":
            yield self.shape_step(self.step)
        yield "Step <<step>> has $<< factors | shape >> = <<weights>>$ weights."
        yield r"""It is applied at << positions | counted("position") >>:
            $<<weights>> \times <<positions>> = <<answer>>$."""

    def witness(self) -> int:
        return self.network.trace.measured[self.step].products

    def slips(self) -> Iterator[Mistake]:
        q, before, after = self.solve(), self.network.before(self.step), self.network.shapes[self.step]
        yield Mistake("flops", "You counted each multiplication and its addition apart.", 2 * q.answer)
        yield Mistake("once", "You used each weight once, not once at every position.", q.weights)
        if "bias" in self.network.sizes(self.step):
            yield Mistake("biases", "You counted the biases.", q.answer + prod(after))
        if self.layer.kind != "linear":
            other = after if self.layer.kind == "tconv" else before
            yield Mistake(
                "other-positions",
                "You counted positions on the wrong side of the layer.",
                q.weights * prod(other[1:]),
            )
