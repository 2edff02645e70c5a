"""Questions of one answer about one step of a model."""

from collections.abc import Iterator, Set
from functools import cached_property
from math import prod
from typing import Self

from drills import Answer, Count, Mistake, Rng, Shape, Step, Working, require
from solvers import traces
from solvers.architecture import Layer
from solvers.exact import traced
from solvers.exact.layers import margin, span
from templates.cnn.side_rules import side_working
from templates.models import layer_slips, variety
from templates.models.base import DiscreetShape, ModelTemplate, fact
from templates.models.rows import part_name

_PRODUCTS = {
    "queries": "Projecting the queries",
    "keys": "Projecting the keys",
    "values": "Projecting the values",
    "output": "The output projection",
    "scores": "The scores",
    "sums": "The weighted sums",
    "entries": "Each entry of the result is a sum along the shared axis",
}


def _side_working(n: int, window: Layer, after: int) -> str:
    if not isinstance(window, traced.RoundingUp):
        return f"${side_working(n, window)} = {after}$"
    padding, fitting = rf" + 2 \times {margin(window)}" * bool(margin(window)), traced.side_rounded_up(n, window)
    working = rf"$\lceil ({n}{padding} - {span(window.k, window.dilation)}) / {window.stride} \rceil + 1 = {fitting}$"
    return working + " less a last window that starts beyond the input" * (fitting > after)


def product_step(label: str, factors: traces.Sizes) -> Step:
    text = "<<label>>: $<< sizes | shape >> = <<size>>$." if len(factors) > 1 else "<<label>>: $<<size>>$."
    return Step(text, label=label[0].upper() + label[1:], sizes=factors, size=prod(factors))


class AboutStep(ModelTemplate):
    step: Count

    @property
    def layer(self) -> traces.Step:
        return self.network.steps[self.step]

    @property
    def measured(self) -> traces.Measured:
        return self.network.trace.measured[self.step]

    @property
    def kind(self) -> str:
        return variety.kind_of_layer(self.network, self.step)

    @property
    def kind_facts(self) -> tuple[str, str]:
        """That the paper asks about this kind of layer, and that it does so with this template."""
        return f"a layer of kind {self.kind}", f"{self.id} of kind {self.kind}"

    @classmethod
    def first_choices(cls, rng: Rng, revealed: Set[str]) -> list[Self]:
        """A kind of layer that is new to the paper, or else to this template."""
        order = variety.in_turns(rng.shuffled(cls.offered), lambda question: question.kind)
        return sorted(order, key=lambda question: sum(fact in revealed for fact in question.kind_facts))

    def reveals(self) -> Iterator[str]:
        yield from (*self.facts.values(), *self.kind_facts)

    def check(self) -> None:
        require(self.step in self.network.printed, "the table has no row for such a step")

    def workload(self) -> object:
        """Its tensors tell a stacked recurrent layer from a single one, and a layer with biases from one without."""
        layer = self.layer
        return self.kind, len(layer.parts), len(set(layer.sources)), len(self.network.followed(self.step))

    def shapes_so_far(self) -> Iterator[Step]:
        return map(self.shape_step, self.network.followed(self.step))

    def shape_step(self, number: int, *gives: str) -> Step:
        step, before, after = self.network.steps[number], self.network.before(number), self.network.shapes[number]
        cause = ""
        if step.kind in ("conv", "tconv", "pool"):
            sides = map(_side_working, before[1:], traced.windows(step), after[1:])
            cause = f"side {' and '.join(dict.fromkeys(sides))}, so"
        text = "Step <<n>>: <<cause>> the shape is $<< sizes | shape >>$."
        return Step(text, *gives, n=number, cause=cause, sizes=after)

    def input_step(self, *gives: str) -> Step:
        shapes = self.network.inputs(self.step)
        each = "<% for sizes in shapes %>$<< sizes | shape >>$<< '' if loop.last else ' and ' >><% endfor %>"
        return Step(f"Step <<step>> reads {each}.", *gives, shapes=shapes if len(set(shapes)) > 1 else shapes[:1])

    def parameter_steps(self) -> Iterator[Step]:
        for name, factors in self.network.factors(self.step).items():
            yield product_step(part_name(self.layer, name), factors)

    def product_steps(self, *names: str) -> Iterator[Step]:
        """Those named, or all."""
        for name, factors in self.network.product_factors(self.step).items():
            if name == "weights":
                text = r"""It uses each of its $<< sizes | shape >> = <<weights>>$ weights at
                    << positions | counted("position") >>."""
                yield Step(text, sizes=factors[1:], weights=prod(factors[1:]), positions=factors[0])
            elif name in names or not names:
                yield product_step(_PRODUCTS[name], factors)


class ModelShape(AboutStep):
    """Shape after one step of the model."""

    answer = Shape()
    ask = "What is the shape of step <<step>>'s output?"

    @classmethod
    def candidates(cls) -> list[Self]:
        network = cls.network
        kinds = ("conv", "tconv", "pool", "upsample", "flatten", "concat", "embedding", "recurrent", "tokens", "prefix")
        widening = [n for n in network.numbers("linear", "dot_product") if network.shapes[n] != network.before(n)]
        numbers = [*network.numbers(*kinds), *(n for n in widening if len(network.shapes[n]) > 1)]
        return [cls(step=number) for number in sorted(numbers) if network.axes(number)]

    @property
    def kind(self) -> str:
        return variety.kind_of_shape(self.network, self.step)

    def answer_kind(self) -> Answer:
        return DiscreetShape(self.network.axes(self.step), self.withheld)

    def solve(self) -> Working:
        q = self.working()
        q.answer = self.network.shapes[self.step]
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Follow the shape through the steps that change it."
        yield from self.shapes_so_far()
        yield self.shape_step(self.step)

    def witness(self) -> tuple[int, ...]:
        return self.measured.shape

    def slips(self) -> Iterator[Mistake]:
        return layer_slips.of_shape(self.network, self.step)


class ModelLayerParams(AboutStep):
    """Parameters of one layer of the model."""

    ask = "How many parameters does the layer of step <<step>> hold, trainable or not?"

    @classmethod
    def candidates(cls) -> list[Self]:
        return [cls(step=n) for n in cls.network.printed if cls.network.steps[n].parts and cls.network.owns_all(n)]

    @cached_property
    def bias_slips(self) -> list[str]:
        """The obvious wrong option. Where it is another question's answer, that question gives way."""
        return [fact(slip.value) for slip in self.mistakes() if slip.id in ("no-biases", "added-biases")]

    @property
    def withheld(self) -> frozenset[str]:
        return super().withheld.difference(self.bias_slips)

    def reveals(self) -> Iterator[str]:
        yield from (*super().reveals(), *self.bias_slips)

    def solve(self) -> Working:
        q = self.working()
        q.answer = sum(self.network.sizes(self.step).values())
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Find the shape of the layer's input, and from it the size of each of its parameter tensors."
        yield from (*self.shapes_so_far(), self.input_step(), *self.parameter_steps())
        yield "The layer holds $<<answer>>$ parameters."

    def witness(self) -> int:
        return sum(self.measured.parameters.values())

    def slips(self) -> Iterator[Mistake]:
        return layer_slips.of_parameters(self.network, self.step)


class ModelLayerMacs(AboutStep):
    """Multiply-accumulates of one layer of the model."""

    ask = "How many multiply-accumulates does step <<step>> perform?"

    @classmethod
    def candidates(cls) -> list[Self]:
        return [cls(step=number) for number in cls.network.numbers(*traces.MULTIPLYING)]

    def solve(self) -> Working:
        q = self.working()
        q.answer = self.network.products[self.step]
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Find the shape of the step's input, and from it how often each product is taken."
        yield from (*self.shapes_so_far(), self.input_step())
        if self.layer.kind == "conv":
            yield self.shape_step(self.step)
        yield from self.product_steps()
        yield "That makes $<<answer>>$ multiply-accumulates."

    def witness(self) -> int:
        return self.measured.products

    def slips(self) -> Iterator[Mistake]:
        return layer_slips.of_products(self.network, self.step)
