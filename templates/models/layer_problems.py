"""Problems in parts about one layer of a model, each part worked from those before it."""

from collections.abc import Iterator
from math import prod
from typing import Any, ClassVar, Self

from drills import Ask, Mistake, Shape, Step, Working, either
from solvers.exact import traced
from solvers.traces import Sizes
from templates.models import layer_slips
from templates.models.base import IN_PARTS, fact
from templates.models.layer_questions import AboutStep

_SHAPES = ("before", "after")
_PAIRS = ("scores", "sums")
_ASKS = {
    "before": Ask("the shape of its input", lambda t: Shape(t.input_axes)),
    "after": Ask("the shape of its output", lambda t: Shape(t.network.axes(t.step))),
    "parameters": Ask(question="How many parameters does it hold, trainable or not?"),
    "answer": Ask(question="How many multiply-accumulates does it perform?"),
}


class LayerProblem(AboutStep):
    setup = "This problem is about step <<step>>."
    forms = IN_PARTS
    asks = _ASKS
    minutes = 6

    kinds: ClassVar[tuple[str, ...]]

    @classmethod
    def fit(cls) -> None:
        """Where the table shows every such layer's input, the other parts can still be asked."""
        if not cls.candidates():
            cls.parts = cls.parts[1:]

    @classmethod
    def candidates(cls) -> list[Self]:
        each = (cls(step=number) for number in cls.network.numbers(*cls.kinds) if cls.network.owns_all(number))
        return [problem for problem in each if problem.is_worth_asking()]

    @property
    def input_axes(self) -> tuple[str, ...]:
        axes = self.network.axes(self.layer.sources[0])
        return axes and (axes if self.layer.kind == "linear" else self.network.axes(self.step))

    def is_hidden(self, shape: Sizes) -> bool:
        network = self.network
        widths = [network.shapes[n] for n in network.numbers("linear") if len(network.shapes[n]) == 1]
        return fact(shape) not in map(fact, (network.shapes[0], *network.shapes_shown, *widths))

    def is_worth_asking(self) -> bool:
        """No shape is one to copy, and no count repeats another."""
        q = self.solve()
        is_hidden = all(self.is_hidden(q[name]) for name in self.parts if name in _SHAPES)
        counts = [q[name] for name in self.parts if name not in _SHAPES]
        return is_hidden and len(set(counts)) == len(counts) and bool(self.input_axes or "before" not in self.parts)

    def reveals(self) -> Iterator[str]:
        """It has no options. Two problems may share a shape, as neighbours do, but no count is asked twice."""
        yield from (self.facts[name] for name in self.parts if name not in _SHAPES)
        yield from self.kind_facts

    def witness(self) -> dict[str, Any]:
        measured = self.measured
        return {
            "before": self.network.trace.measured[self.network.trace.steps[self.step].sources[0]].shape,
            "after": measured.shape,
            "parameters": sum(measured.parameters.values()),
            "answer": measured.products,
        }

    def solve(self) -> Working:
        q = self.working()
        q.before = self.network.before(self.step)
        q.after = traced.shape(self.layer, [q.before])
        sizes = {name: prod(factors) for name, factors in traced.part_factors(self.layer, [q.before]).items()}
        q.parameters = sum(sizes.values())
        weights = either(sizes["weight"], q.parameters - sum(sizes[name] for name in sizes if name != "weight"))
        q.answer = weights * traced.positions(self.layer, q.before, q.after)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield from (*self.shapes_so_far(), self.input_step("before"))
        if "after" in self.parts:
            yield self.shape_step(self.step, "after")
        yield from self.parameter_steps()
        yield Step("The layer holds $<<parameters>>$ parameters.", "parameters")
        yield from self.counting_steps()
        yield "That makes $<<answer>>$ multiply-accumulates."

    def counting_steps(self) -> Iterator[Step]:
        return self.product_steps()

    def slips(self) -> Iterator[Mistake]:
        for id, message, shapes in layer_slips.wrong_shapes(self.network, self.step):
            yield Mistake(id, message, self.varied(before=shapes[self.layer.sources[0]], after=shapes[-1]))
        for slip in layer_slips.of_parameters(self.network, self.step):
            yield Mistake(slip.id, slip.message, {"parameters": slip.value})
        yield from layer_slips.of_products(self.network, self.step)


class ModelConvParts(LayerProblem):
    """Shapes, parameters and multiply-accumulates of one convolution of the model."""

    kinds = ("conv", "tconv")
    parts = ("before", "after", "parameters", "answer")


class ModelGroupedParts(LayerProblem):
    """Parameters and multiply-accumulates of a grouped convolution whose shapes the table shows."""

    kinds = ("conv",)
    parts = ("parameters", "answer")
    minutes = 4

    @classmethod
    def fit(cls) -> None:
        """It has no part to spare."""

    def is_worth_asking(self) -> bool:
        """A squeeze-and-excitation step states the shape of the depthwise convolution before it."""
        q = self.solve()
        is_shown = not (self.is_hidden(q.before) and self.is_hidden(q.after))
        return self.layer.settings["groups"] > 1 and is_shown and super().is_worth_asking()

    def counting_steps(self) -> Iterator[Step]:
        yield from (self.shape_step(self.step, "after"), *self.product_steps())


class ModelLinearParts(LayerProblem):
    """Input, parameters and multiply-accumulates of one linear layer of the model."""

    kinds = ("linear",)
    parts = ("before", "parameters", "answer")  # its row all but gives its output's shape
    minutes = 4


class ModelAttentionParts(LayerProblem):
    """Input, parameters and multiply-accumulates of one multi-head attention layer of the model."""

    kinds = ("attention",)
    parts = ("before", "parameters", "projections", "pairs", "answer")
    asks = _ASKS | {
        "before": Ask("the shape of the input that gives its queries", _ASKS["before"].kind),
        "projections": Ask(question="How many multiply-accumulates do its four projections perform together?"),
        "pairs": Ask(question="How many do its scores and weighted sums take together, over all heads?"),
        "answer": Ask(question="How many multiply-accumulates does it perform in all?"),
    }
    difficulty = 3
    minutes = 7

    def solve(self) -> Working:
        q, sources = self.working(), self.layer.sources
        q.before = self.network.before(self.step)
        q.after = q.before
        inputs = [q.before if source == sources[0] else self.network.shapes[source] for source in sources]
        q.parameters = sum(map(prod, traced.part_factors(self.layer, inputs).values()))
        products = traced.product_factors(self.layer, inputs, q.after)
        q.projections = sum(prod(factors) for name, factors in products.items() if name not in _PAIRS)
        q.pairs = sum(prod(products[name]) for name in _PAIRS)
        q.answer = q.projections + q.pairs
        return q

    def counting_steps(self) -> Iterator[Step]:
        yield from self.product_steps("queries", "keys", "values", "output")
        yield Step("The projections take $<<projections>>$.", "projections")
        yield from self.product_steps(*_PAIRS)
        yield Step("The heads share the width, so together these take $<<pairs>>$.", "pairs")

    def witness(self) -> dict[str, Any]:
        pairs = self.measured.pair_products
        return super().witness() | {"projections": self.measured.products - pairs, "pairs": pairs}

    def slips(self) -> Iterator[Mistake]:
        projections = self.solve().projections
        for slip in super().slips():
            is_about_pairs = slip.id in ("scores-only", "whole-width-scores")
            yield (
                Mistake(slip.id, slip.message, self.varied(pairs=slip.value - projections)) if is_about_pairs else slip
            )
