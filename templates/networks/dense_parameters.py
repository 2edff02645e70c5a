"""Parameters of a dense network."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, Self

from drills import Array, Ask, Count, Form, Mistake, Quantities, Rng, Row, Step, Template, Whole, Working, require
from solvers.architecture import Layer
from templates.common.limits import require_runnable

Setting = Literal["plain", "generator", "q-network", "classifier"]

_HIDDEN_WIDTHS = (8, 10, 12, 16, 20, 24, 32, 40, 50, 64, 100, 128, 200, 256, 512)
_ENDS: dict[Setting, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "plain": ((3, 4, 5, 6, 8, 10, 12, 20, 30), (1, 2, 3, 4, 5)),
    "generator": ((8, 10, 16, 20, 32, 50, 64, 100), (196, 256, 400, 784)),
    "q-network": ((2, 4, 6, 8, 12, 16, 24), (2, 3, 4, 6, 9)),
    "classifier": ((13, 20, 30, 64, 100, 256, 784), (2, 3, 5, 10, 26)),
}
_OPENINGS = {
    "plain": 'A network has << layers[0] | counted("input") >> and << layers[-1] | counted("output") >>.',
    "generator": """A GAN's generator maps a latent vector of length << layers[0] >> to
        << layers[-1] | counted("output") >>.""",
    "q-network": """A Q-network reads a state of << layers[0] | counted("number") >> and gives one value for each of
        << layers[-1] | counted("action") >>.""",
    "classifier": """A classifier reads << layers[0] | counted("feature") >> and gives
        << layers[-1] | counted("class score") >>.""",
}
_LAYERS = """ It is fully connected, with <% if layers | length == 2 %> no hidden layer.
    <% elif layers | length == 3 %> one hidden layer of << layers[1] | counted("unit") >>.
    <% else %> hidden layers of << layers[1:-1] | listed >> units, in that order. <% endif %>
    << "Every unit after the input has a bias." if bias else "No unit has a bias." >>"""
_LAYER = r'Layer <<depth>>: $<<m>> \times << ([n, n] if bias else [n]) | join(" + ") >> = <<count>>$.'


class MlpParams(Template):
    """Parameters of a dense network."""

    id, topic = "mlp-params", "networks"
    answer = Whole(low=1)
    asks = {
        "first": Ask("the number of parameters in the first layer after the input"),
        "last": Ask("the number of parameters in the output layer"),
        "counts": Ask(
            kind=Array(answer), question="How many parameters does each layer after the input have?", marks=2
        ),
        "answer": Ask(
            question="How many trainable parameters does the network have?",
            claim="The network has << value >> trainable parameters.",
        ),
        "units": Ask(
            'the number of << "biases" if bias else "biases needed to give one to each unit after the input" >>',
            why='One for each unit after the input: $<< layers[1:] | join(" + ") >> = <<units>>$.',
        ),
    }
    parts = ("counts", "answer")
    forms = (Form("shallow", when=lambda t: len(t.layers) <= 3), Form("deep", minutes=3))

    layers: Row[Count]  # widths, from the input to the output
    bias: bool = True
    setting: Setting = "plain"

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        setting, depth = rng.choice(list(_ENDS)), 1 if form.id == "shallow" else rng.choice((2, 2, 3))
        inputs, outputs = map(rng.choice, _ENDS[setting])
        hidden = sorted((rng.choice(_HIDDEN_WIDTHS) for _ in range(depth)), reverse=setting != "generator")
        return cls(layers=(inputs, *hidden, outputs), bias=rng.chance(0.8), setting=setting)

    def check(self) -> None:
        require(len(self.layers) >= 2, "layers needs at least the widths of the input and the output")
        require_runnable(self.layers[:1], self.stack)

    @property
    def stack(self) -> list[Layer]:
        return [Layer("dense", units) for units in self.layers[1:]]

    @property
    def setup(self) -> str:
        return _OPENINGS[self.setting] + _LAYERS

    def solve(self) -> Working:
        q = self.working()
        q.units, q.biases = sum(self.layers[1:]), [units * self.bias for units in self.layers[1:]]
        q.counts = [m * n + biases for (m, n), biases in zip(pairwise(self.layers), q.biases, strict=True)]
        q.first, q.last, q.answer = q.counts[0], q.counts[-1], sum(q.counts)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield r"""A layer with $m$ inputs and $n$ units has $m \times n$ weights
            << "and $n$ biases" if bias else "and, here, no biases" >>."""
        for depth, ((m, n), count) in enumerate(zip(pairwise(self.layers), q.counts, strict=True), 1):
            gives = ["first"] * (depth == 1) + ["last", "counts"] * (depth == len(q.counts))
            yield Step(_LAYER, gives, depth=depth, m=m, n=n, count=count)
        if len(q.counts) > 1:
            yield 'In all: $<< counts | join(" + ") >> = <<answer>>$.'

    def witness(self) -> Quantities:
        from solvers.witness.layers import run

        stages = run(self.layers[:1], self.stack, self.bias)
        counts, units = [stage.weights + stage.biases for stage in stages], sum(stage.shape[0] for stage in stages)
        return {"answer": sum(counts), "counts": counts, "first": counts[0], "last": counts[-1], "units": units}

    def mistakes(self) -> Iterator[Mistake]:
        q, inputs = self.solve(), self.layers[0]
        if self.bias:
            yield Mistake("no-biases", "You left out the biases.", self.varied(bias=False))
            with_inputs = {"answer": q.answer + inputs, "units": q.units + inputs}
            yield Mistake("input-biases", "You gave the inputs biases too.", with_inputs)
            message = "You counted one bias a layer, not one a unit."
            yield Mistake("one-bias", message, self.varied(biases=[1] * len(q.biases)))
            message = "You left out the output layer's biases."
            yield Mistake("no-output-bias", message, self.varied(biases=[*q.biases[:-1], 0], units=sum(q.biases[:-1])))
        else:
            yield Mistake("added-biases", "You counted biases, but there are none.", self.varied(bias=True))
        if len(q.counts) > 1:
            yield Mistake("no-output-layer", "You left out the output layer.", q.answer - q.last)
