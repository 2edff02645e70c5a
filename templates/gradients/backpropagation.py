"""Backpropagation to a first-layer weight, through one hidden layer."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, Self

from drills import Claim, Count, Decimal, Exact, Mistake, Positive, Quantities, Rng, Row, Template, require
from solvers.exact.backpropagation import Pass, affine, propagate, slope
from templates.common.magnitudes import require_modest
from templates.common.worked_vectors import Batch, require_short, signed

Hidden = Literal["sigmoid", "relu", "tanh"]
Loss = Literal["half-squared", "squared", "cross-entropy"]

_NEAREST_KINK = Fraction(1, 10**9)  # nearer than this, float64 may land on ReLU's other side
_FUNCTIONS = {"relu": r"\mathrm{ReLU}", "sigmoid": r"\sigma", "tanh": r"\tanh"}
_LOSSES = {
    "half-squared": r"\frac{1}{2} (\hat{y} - y)^2",
    "squared": r"(\hat{y} - y)^2",
    "cross-entropy": r"-y \ln \hat{y} - (1 - y) \ln(1 - \hat{y})",
}


class Backprop(Template):
    """Gradient or update of a first-layer weight, by backpropagation."""

    id = "backprop"
    topic = "gradients"
    answer = Decimal()
    difficulty = 3
    marks = 4
    minutes = 9
    setup = r"""
        A network with one hidden layer computes
        $$h = <<this.hidden_formula>>, \quad \hat{y} = <<this.output_formula>>.$$
        <% if "sigmoid" in (hidden, output) %> Here $\sigma$ is the logistic sigmoid. <% endif %>
        The entry $W_{ji}$, in row $j$ and column $i$, joins input $i$ to hidden unit $j$. The parameters are
        $$W = << w | matrix >>,$$
        <% if b %> $b = (<<b>>)$, <% endif %> $v = (<<v>>)$ and $c = <<c>>$.
        The one training example has $x = (<<x>>)$ and target $y = <<y>>$, and the loss is
        $$L = <<this.loss_formula>>.$$
        <% if rate %> One step of gradient descent with learning rate <<rate>> updates all the parameters together.
        <% endif %>
    """
    ask = r"""<% if rate %> What is $<<this.symbol>>$ after the step?
        <% else %> What is $\partial L / \partial <<this.symbol>>$, with its sign? <% endif %>"""
    steps = (
        r"""Write $z_j$ for what hidden unit $j$ receives, and $s$ for what the output unit receives. By the chain rule,
        $$\frac{\partial L}{\partial W_{ji}} = \frac{\partial L}{\partial s} \cdot v_j \cdot
        \frac{\partial h_j}{\partial z_j} \cdot x_i.$$""",
        r"""<% for row in w %> <% set j = loop.index0 %> $z_<< j + 1 >> = << dot(row, x) >>
        <% if b %> + << b[j] >> <% endif %> = << z[j] >>$, so $h_<< j + 1 >> << h[j] | equals >>$.
        << next_step >> <% endfor %>""",
        r"""$s = << dot(v, h) >> + <<c>> << score | equals >>$, so
        $\hat{y} = << "\\sigma(s)" if output == "sigmoid" else "s" >> << prediction | equals >>$.""",
        r"""$\partial L / \partial s = <% if this.delta_is_error %> \hat{y} - y
        <% else %> << "2" if loss == "squared" else "" >> (\hat{y} - y)
        << "\\hat{y} (1 - \\hat{y})" if output == "sigmoid" else "" >> <% endif %> << delta | equals >>$
        <%- if loss == "cross-entropy" %>, as the sigmoid's slope cancels against the cross-entropy's<% endif %>.""",
        r"""$\partial h_<<unit>> / \partial z_<<unit>>
        <% if hidden == "sigmoid" %> = h_<<unit>> (1 - h_<<unit>>) <% elif hidden == "tanh" %> = 1 - h_<<unit>>^2
        <% endif %> << gate | equals >>$
        <%- if hidden == "relu" %>, as $z_<<unit>>$ is << "positive" if gate else "negative" >><% endif %>.""",
        r"""$\partial L / \partial <<this.symbol>> = << delta | approx >> \times << v[unit - 1] >> \times
        << gate | approx >> \times << x[input - 1] >> << gradient | equals >>$.""",
        r"""<% if rate %> $<<this.symbol>> \leftarrow <<this.old>> - <<rate>> \times << gradient | approx >>
        << answer | equals >>$. <% endif %>""",
    )

    x: Row[Exact]
    y: Exact
    w: Batch[Exact]  # one row a hidden unit
    v: Row[Exact]
    b: Row[Exact] | None = None
    c: Exact = Fraction()
    hidden: Hidden = "sigmoid"
    output: Literal["linear", "sigmoid"] = "linear"
    loss: Loss = "half-squared"
    unit: Count = 1
    input: Count = 1
    rate: Positive | None = None  # with it, the question asks for the updated weight

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        hidden: Hidden = rng.choice(("relu", "relu", "relu", "sigmoid", "sigmoid", "tanh"))
        classifier = rng.chance(0.5)
        all_linear = hidden == "relu" and not classifier  # too short for its marks without the update
        other: Loss = "cross-entropy" if classifier else "squared"
        drawn = cls(
            x=tuple(Fraction(size * rng.choice((1, 1, -1))) for size in rng.sample((1, 2, 3), 2)),
            y=Fraction(rng.integer(0, 1) if classifier else rng.integer(-1, 3)),
            w=(signed(rng, 2, 0.6, 0.1), signed(rng, 2, 0.6, 0.1)),
            b=signed(rng, 2, 0.5, 0.1),
            v=signed(rng, 2, 2, 0.5),
            c=rng.decimal(-0.5, 0.5),
            hidden=hidden,
            output="sigmoid" if classifier else "linear",
            loss=other if rng.chance(0.75 if classifier else 0.3) else "half-squared",
            unit=rng.integer(1, 2),
            input=rng.integer(1, 2),
            rate=Fraction(rng.choice((1, 2, 5)), 10) if all_linear or rng.chance(0.3) else None,
        )
        found = drawn.solve()
        require(min(abs(found["answer"]), abs(found["gradient"]) * (drawn.rate or 1)) >= 0.03, "the gradient is tiny")
        require(abs(found["gradient"]) <= 8, "the gradient is huge")
        return drawn

    @property
    def biases(self) -> Sequence[Fraction]:
        return self.b or [Fraction()] * len(self.w)

    @property
    def old(self) -> Fraction:
        return self.w[self.unit - 1][self.input - 1]

    @property
    def symbol(self) -> str:
        return f"W_{{{self.unit}{self.input}}}"

    @property
    def hidden_formula(self) -> str:
        return f"{_FUNCTIONS[self.hidden]}(W x{' + b' if self.b else ''})"

    @property
    def output_formula(self) -> str:
        return r"\sigma(v \cdot h + c)" if self.output == "sigmoid" else r"v \cdot h + c"

    @property
    def loss_formula(self) -> str:
        return _LOSSES[self.loss]

    @property
    def delta_is_error(self) -> bool:
        return self.loss == "cross-entropy" or (self.loss, self.output) == ("half-squared", "linear")

    def check(self) -> None:
        inputs, units = len(self.x), len(self.w)
        require(len(self.w[0]) == inputs, f"each row of w needs one weight for each of x's {inputs} entries")
        require(len(self.v) == len(self.biases) == units, "v and b need one entry for each row of w")
        require(self.unit <= units, f"unit is a row of w, from 1 to {units}")
        require(self.input <= inputs, f"input is a place in x, from 1 to {inputs}")
        require_short(inputs=inputs, units=units)
        require_modest(100, x=self.x, y=self.y, w=self.w, v=self.v, b=self.b, c=self.c)
        require_modest(10, rate=self.rate)
        if self.loss == "cross-entropy":
            require(self.output == "sigmoid", "the cross-entropy needs output=sigmoid")
            require(0 <= self.y <= 1, "the cross-entropy needs y from 0 to 1")
        if self.hidden == "relu":
            z = self.passed().z[self.unit - 1]
            require(abs(z) >= _NEAREST_KINK, f"unit {self.unit} receives 0 (to 1e-9), where ReLU has no derivative")

    def passed(self, **changes: object) -> Pass:
        net = self.varied(**changes)
        return propagate(affine(net.w, net.x, net.biases), net.v, net.c, net.y, net.hidden, net.output, net.loss)

    def gradient(self, run: Pass) -> Fraction:
        j = self.unit - 1
        return run.delta * self.v[j] * slope(self.hidden, run.h[j]) * self.x[self.input - 1]

    def asked(self, gradient: Fraction) -> Fraction:
        return self.old - self.rate * gradient if self.rate else gradient

    def solve(self) -> Quantities:
        run = self.passed()
        return vars(run) | {
            "answer": self.asked(self.gradient(run)),
            "unchanged": self.asked(Fraction()),
            "gradient": self.gradient(run),
            "gate": slope(self.hidden, run.h[self.unit - 1]),
            "by_v": run.delta * run.h[self.unit - 1],
        }

    def witness(self) -> Quantities:
        from solvers.witness.backpropagation import backward
        from solvers.witness.set_layers import descend, linear

        first, second = linear(self.w, self.biases), linear([self.v], [self.c])
        found = backward(first, second, self.x, self.y, self.hidden, self.output, self.loss)
        by_w = found.pop("by_w")
        asked = descend(first.weight, by_w, self.rate) if self.rate else by_w
        j = self.unit - 1
        return found | {"answer": asked[j, self.input - 1], "by_v": found["by_v"][j]}

    def mistakes(self) -> Iterator[Mistake]:
        for name, message, gradient in self.wrong_gradients():
            yield Mistake(name, message, self.asked(gradient))
        if self.rate:
            yield Mistake("no-rate", "You left out the learning rate.", self.old - self.gradient(self.passed()))

    def wrong_gradients(self) -> Iterator[tuple[str, str, Fraction]]:
        run, j = self.passed(), self.unit - 1
        right, v, x = self.gradient(run), self.v[j], self.x[self.input - 1]
        gate, output_slope = slope(self.hidden, run.h[j]), slope(self.output, run.prediction)
        yield "sign", r"You reversed the sign, as with $y - \hat{y}$ in place of $\hat{y} - y$.", -right
        yield "no-hidden-slope", "You left out the slope of the hidden activation.", run.delta * v * x
        yield "no-outgoing-weight", "You left out the weight $v_<<unit>>$ on the way back.", run.delta * gate * x
        yield "no-input", "You did not multiply by the input $x_<<input>>$.", run.delta * v * gate
        yield "no-biases", "You left the biases out of the forward pass.", self.gradient(self.passed(b=None, c=0))
        if self.loss == "cross-entropy":
            yield "extra-slope", "You kept the output sigmoid's slope, which cancels.", right * output_slope
        elif self.output == "sigmoid":
            error = (run.prediction - self.y) * (2 if self.loss == "squared" else 1)
            yield "no-output-slope", "You left out the output sigmoid's slope.", error * v * gate * x
        if self.loss == "squared":
            yield "no-two", "You lost the factor 2 from the square.", right / 2
        elif self.loss == "half-squared":
            yield "no-half", "You kept the factor 2, which the half cancels.", 2 * right
        if self.hidden == "relu":
            yield "no-relu", "You let a negative value through the ReLU.", self.gradient(self.passed(hidden="linear"))

    def claims(self) -> Iterator[Claim]:
        run, unbiased, j = self.passed(), self.passed(b=None, c=0), self.unit - 1
        before = "Before the step, " if self.rate else ""
        if self.rate:
            yield Claim("answer", "After the step, $<<this.symbol>>$ is << value >>.")
        else:
            yield Claim("answer", r"$\partial L / \partial <<this.symbol>>$ is << value >>.")
        yield Claim(
            "prediction",
            before + r"$\hat{y}$ is << value >>.",
            kind=Decimal(0, 1) if self.output == "sigmoid" else Decimal(),
            wrong=[unbiased.prediction, run.score, self.passed(hidden="linear").prediction],
        )
        yield Claim(
            "cost",
            before + "$L$ is << value >>.",
            why=r"With $\hat{y} << prediction | equals >>$ and $y = <<y>>$, $L << cost | equals >>$.",
            kind=Decimal(low=0),
            wrong=[2 * run.cost, run.cost / 2, unbiased.cost],
        )
        yield Claim(
            "by_v",
            before + r"$\partial L / \partial v_<<unit>>$ is << value >>.",
            why=r"""It is $\partial L / \partial s$ times $h_<<unit>>$:
            $<< delta | approx >> \times << h[unit - 1] | approx >> << by_v | equals >>$.""",
            wrong=[-run.delta * run.h[j], run.delta * run.z[j], run.delta * self.v[j], run.delta],
        )
