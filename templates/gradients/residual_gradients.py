"""Gradients through skip connections."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod
from typing import Annotated, Any, Literal, Self

from drills import (
    Ask,
    Count,
    Decimal,
    Exact,
    Form,
    Lesson,
    Mistake,
    Quantities,
    Rng,
    Row,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.backpropagation import activate, slope
from solvers.exact.row_reduction import diagonal_matrix, outer, scaled, shifted
from solvers.exact.spectra import applied, product, transposed
from templates.common.kinds import NO_MSQ
from templates.common.sources_networks import dive
from templates.common.whole_values import KEEP_WHOLE, are_whole, decimal_unless
from templates.common.worked_vectors import Batch, draw_row
from templates.gradients.routes import Routed, array, require_clear_of_kinks, require_modest
from templates.networks import activations

Weights = Annotated[Batch[Exact] | None, at_most(100, entries=9)]
Short = Annotated[Row[Exact] | None, at_most(100, entries=9)]

_BY, _SCALE = r"\partial L / \partial", "<< '' if scale == 1 else scale >>"
_CHAIN = rf"""A scalar $x$ passes through << this.chain | length | counted("residual block") >> to give $y$.
    Block $l$ maps its input $h$ to $h + {_SCALE} F_l(h)$. At the values that they receive, the branches $F_l$ have the
    derivatives $<<slopes>>$<< " in turn" if slopes[1:] else "" >><% if blocks > 1 %>, repeated
    <<blocks>> times<% endif %>."""
_BLOCK = r"""A residual block computes $$z = W_1 x, \quad y = <<this.formula>>,$$ with $x = << x | point >>$ and
    $$W_1 = << w1 | matrix >> <% if w2 %>, \quad W_2 = << w2 | matrix >> <% endif %>.$$
    << "Here $\\sigma$ is the logistic sigmoid." if activation == "sigmoid" else "" >>
    << "The slope of ReLU at 0 is taken to be 0." if "relu" in (activation, after) else "" >>"""


def _cell(t: "ResidualGradient") -> Decimal:
    return decimal_unless(t.activation in KEEP_WHOLE and are_whole(t.slopes, t.x, t.w1, t.w2, t.scale, t.upstream))


class ResidualGradient(Routed):
    """The gradient that reaches the input of a residual block, or of a chain of them."""

    id, topic = "residual-gradient", "gradients"
    rule = "The gradient goes back along the skip connection and through the branch, and the two shares add."
    asks = {
        "gain": Ask(
            r"$\partial y / \partial x$",
            why=rf"""Block $l$ has the derivative $1 + {_SCALE} F_l'$, and these multiply:
            $<< factors | join(" \\times ") >> << gain | equals >>$.""",
        ),
        "plain_gain": Ask(
            r"$\partial y / \partial x$ without the skip connections, if the branches keep these derivatives",
            why="It is the product of the branches' own derivatives, $<< plain_gain | approx >>$.",
        ),
        "z": array("$z$", "Forwards, $z = << z | point >>$.", _cell),
        "output": array("$y$", "The output is $y = << output | point >>$.", _cell),
        "by_z": array(
            f"${_BY} z$",
            rf"""<% if after == "relu" %> The last ReLU passes the gradient only where $y > 0$, which leaves
            $<< passed | point >>$ for both paths. <% endif %> Back through
            << "$W_2^\\top$ and " if w2 else "" >>the branch's activation, ${_BY} z = << by_z | point >>$.""",
            _cell,
        ),
        "by_x": array(
            f"${_BY} x$",
            rf"""The branch sends $W_1^\top$ times that, $<< through | point >>$, and the skip sends
            $<< passed | point >>$. So ${_BY} x = << by_x | point >>$.""",
            _cell,
        ),
        "by_w1": array(f"${_BY} W_1$", f"It is the outer product of ${_BY} z$ and $x$: $<< by_w1 | matrix >>$.", _cell),
        "by_w2": array(f"${_BY} W_2$", "The skip adds nothing to it. It is $<< by_w2 | matrix >>$.", _cell),
        "jacobian": array(
            r"the matrix of the $\partial y_i / \partial x_j$", "It is $<< jacobian | matrix >>$.", _cell
        ),
        "answer": Ask(
            f"${_BY} x<% if x and x[1:] %>_<<i>><% endif %>$", _cell, why="So the gradient is $<< answer | approx >>$."
        ),
    }
    forms = (
        Form("chain", when=lambda t: t.slopes, types=NO_MSQ, parts=("gain", "answer")),
        Form("block", {"after": "linear"}, difficulty=2, marks=2, minutes=5, types=NO_MSQ, parts=("z", "by_z", "by_x")),
        Form("relu-after", difficulty=2, marks=3, minutes=6, types=NO_MSQ, parts=("z", "output", "by_z", "by_x")),
    )
    lesson = Lesson(
        """A residual block adds its input to its branch's output. The gradient therefore has two ways back, and the
        skip passes it on unchanged. Even if the branch's derivative is tiny, the block's stays near 1, which is why
        very deep residual networks can be trained.""",
        formula=r"""- Scalar blocks $h + F_l(h)$ in a chain have $\partial y / \partial x = \prod_l (1 + F_l')$.
        - For $y = x + W_2 f(z)$ with $z = W_1 x$, and $g = \partial L / \partial y$:
        $\partial L / \partial z = (W_2^\top g) \odot f'(z)$ and
        $\partial L / \partial x = g + W_1^\top \partial L / \partial z$.
        - A ReLU after the sum first zeroes $g$ where $y = 0$, for both paths.""",
        conventions=["Nothing follows the addition by default. The original ResNet has a ReLU there (`after=relu`)."],
        names=["ResNet", "skip connection", "shortcut", "identity mapping", "vanishing gradient"],
        source=dive("Residual Networks (ResNet) and ResNeXt"),
    )

    slopes: Short = None
    """For a chain of scalar blocks: the derivative of each one's branch."""
    blocks: Annotated[Count, at_most(200)] = 1
    """How many times those blocks are repeated."""
    x: Short = None
    """For one block y = x + W2 act(W1 x): its input."""
    w1: Weights = None
    """The branch's first weights, one row a unit."""
    w2: Weights = None
    """Its second weights, if it has any."""
    activation: Literal["linear", "relu", "sigmoid", "tanh"] = "relu"
    """The branch's activation."""
    after: Literal["linear", "relu"] = "linear"
    """The activation after the addition."""
    scale: Annotated[Exact, at_most(10)] = Fraction(1)
    """A factor on the branch."""
    upstream: Annotated[Short, also("g", "grad_output", "dy")] = None
    """The gradient of the loss with respect to y; ones if it is left out."""
    i: Count = 1
    """The entry of x that is asked about, from 1."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        pool = (-2, -1, 1, 2, 3)
        givens: dict[str, Any] = {"slopes": draw_row(rng, (-5, -4, -2, 1, 2, 3, 5), 3, Fraction(1, 10))}
        if form.id == "chain":
            return cls(**givens, upstream=draw_row(rng, (-3, -2, 2, 3, 4, 5), 1))
        givens = {name: [draw_row(rng, pool, 2) for _ in range(2)] for name in ("w1", "w2")}
        givens |= {"x": draw_row(rng, pool, 2), "upstream": draw_row(rng, (*pool, 4, -3), 2), "i": rng.integer(1, 2)}
        return cls(**givens, after="linear" if form.id == "block" else "relu")

    def check(self) -> None:
        parts = (self.x, self.w1, self.w2)
        require(not any(parts) if self.slopes else all(parts[:2]), "give either slopes, or x and w1")
        width = len(self.x or (0,))
        require(len(self.arriving) == width >= self.i, f"upstream needs {width} entries, and i is from 1 to {width}")
        if self.w1:
            require(self.blocks == 1, "blocks goes with slopes")
            require(len(self.w1[0]) == len(self.w2 or self.w1) == width, "the branch must keep the length of x")
            require(not self.w2 or len(self.w2[0]) == len(self.w1), "w2 needs a column for each row of w1")
        else:
            require(self.after == "linear", "after goes with x and w1")
        require_modest(q := self.solve())
        if self.w1:
            require_clear_of_kinks([q.z if self.activation == "relu" else (), q.summed if self.after == "relu" else ()])

    def vet(self) -> None:
        q = self.solve()
        require(self.slopes or (max(q.z) > 0 and all(q.through) and q.answer), "the branch sends nothing back")
        require(self.slopes or all([*q.z, *q.summed]), "a ReLU receives 0")
        require(self.slopes or min(q.z if self.after == "linear" else q.summed) < 0, "the ReLU stops nothing")

    @property
    def setup(self) -> str:
        return (_CHAIN if self.slopes else _BLOCK) + f" The loss has ${_BY} y = << this.arriving | point >>$."

    @property
    def formula(self) -> str:
        branch = "W_2 " * bool(self.w2) + activations.applied(self.activation, "z")
        return activations.applied(self.after, f"x + {'' if self.scale == 1 else self.givens()['scale']} {branch}")

    @property
    def arriving(self) -> Sequence[Fraction]:
        return self.upstream or [Fraction(1)] * len(self.x or (0,))

    @property
    def chain(self) -> Sequence[Fraction]:
        return (self.slopes or ()) * self.blocks

    @property
    def route(self) -> Sequence[str]:
        return "gain", "z", "output", "by_z", "by_x", "answer"

    def solve(self) -> Working:
        q = self.working()
        q.skip = 1
        if not (self.x and self.w1):
            q.factors = [q.skip + self.scale * each for each in self.chain]
            q.gain, q.plain_gain = prod(q.factors), prod(scaled(self.chain, self.scale))
            q.answer = q.gain * self.arriving[0]
            return q
        second = tuple(scaled(row, self.scale) for row in self.w2 or diagonal_matrix([1] * len(self.x)))
        q.z = applied(self.w1, self.x)
        hidden = [activate(self.activation, z) for z in q.z]
        q.summed = [a + b for a, b in zip(self.x, applied(second, hidden), strict=True)]
        q.output, q.gates = [activate(self.after, s) for s in q.summed], [slope(self.activation, h) for h in hidden]
        gates, last = diagonal_matrix(q.gates), diagonal_matrix([slope(self.after, y) for y in q.output])
        q.passed = applied(last, self.arriving)
        q.by_z = applied(gates, applied(transposed(second), q.passed))
        q.through, q.by_w1 = applied(transposed(self.w1), q.by_z), outer(q.by_z, self.x)
        q.by_x = [q.skip * a + b for a, b in zip(q.passed, q.through, strict=True)]
        q.answer, q.jacobian = q.by_x[self.i - 1], product(last, shifted(product(second, product(gates, self.w1)), 1))
        if self.w2:
            q.by_w2 = outer(scaled(q.passed, self.scale), hidden)
        return q

    def witness(self) -> Quantities:
        from functools import reduce

        from solvers.witness.layer_gradients import residual_backward
        from solvers.witness.numerics import slope_at

        upstream = self.upstream or [1] * len(self.x or (0,))
        if self.slopes:
            branches = [float(self.scale * each) for each in self.slopes] * self.blocks
            gain = slope_at(lambda x: reduce(lambda h, a: h + a * h.sin(), branches, x), 0)
            plain = slope_at(lambda x: reduce(lambda h, a: a * h.sin(), branches, x), 0)
            return {"gain": gain, "plain_gain": plain, "answer": gain * float(upstream[0])}
        found = residual_backward(self.x, self.w1, self.w2, upstream, self.activation, self.after, self.scale)
        return found | {"answer": found["by_x"][self.i - 1]}

    def mistakes(self) -> Iterator[Mistake]:
        q, varied = self.solve(), self.varied
        yield Mistake("no-skip", "You left out the skip connection.", varied(skip=0))
        if self.slopes:
            yield Mistake("one-skip", "You skipped the whole chain at once.", varied(gain=1 + q.plain_gain))
            added = 1 + self.scale * sum(self.chain)
            yield Mistake("added", "You added the branches' derivatives, but the blocks' multiply.", varied(gain=added))
            return
        yield Mistake("no-branch", "You kept only the skip connection.", varied(through=scaled(q.through, 0)))
        yield Mistake("no-slope", "You left out the slope of the branch's activation.", varied(gates=[1] * len(q.z)))
        yield Mistake("no-last-slope", "You let the gradient through the last ReLU.", varied(passed=self.arriving))
