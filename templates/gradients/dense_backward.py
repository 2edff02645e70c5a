"""The backward pass of one dense layer, from an upstream gradient."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import (
    Ask,
    Count,
    Decimal,
    Exact,
    Form,
    Lesson,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Row,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.backpropagation import activate, affine, slope
from solvers.exact.reals import total
from solvers.exact.row_reduction import scaled
from solvers.exact.spectra import Rows, difference, product, transposed
from templates.common.kinds import NO_MSQ
from templates.common.sources_networks import LAYOUT, cs231n
from templates.common.whole_values import KEEP_WHOLE, are_whole, decimal_unless
from templates.common.worked_vectors import Batch, draw_row, require_short
from templates.gradients.routes import Routed, array, cells, require_clear_of_kinks, written
from templates.networks.activations import applied

Table = Annotated[Batch[Exact] | None, at_most(1000, entries=9)]

_BY, _W = r"\partial L / \partial", "W_{<<row>><<column>>}"
_X, _Z = "<< 'X' if upstream[1:] else 'x' >>", "<< 'Z' if upstream[1:] else 'z' >>"


def _plain(rows: Any) -> Any:
    """One example is a vector."""
    return rows if len(rows) > 1 else rows[0]


def _cell(t: "LayerBackward") -> Decimal:
    """Of all but what a learning rate changes."""
    return decimal_unless(t.activation in KEEP_WHOLE and are_whole(t.upstream, t.x, t.w, t.b))


class LayerBackward(Routed):
    """Gradients of a dense layer's weights, bias and input, from the gradient of its output."""

    id, topic = "layer-backward", "gradients"
    difficulty, marks, minutes = 2, 2, 4
    setup = r"""
        A dense layer computes $$<<this.formula>>.$$
        << "Here $\\sigma$ is the logistic sigmoid." if activation == "sigmoid" else "" >>
        << "The slope of ReLU at 0 is taken to be 0." if activation == "relu" else "" >>
        << "Each row of $X$ is one example, and $b$ is added to every row." if upstream[1:] else "" >>
        <% if w %> The weights are $$W = << w | matrix >>.$$ <% endif %>
        <% if b %> The bias is $b = << b | point >>$. <% elif w %> The bias is 0. <% endif %>
        <% if x %> The input is $$<< ("X = " ~ x | matrix) if x[1:] else "x = " ~ x[0] | point >>.$$ <% endif %>
        The gradient of the loss $L$ with respect to the layer's output is
        $$<< upstream | matrix if upstream[1:] else upstream[0] | point >>.$$
        <% if rate %> One step of gradient descent has learning rate <<rate>>. <% endif %>
    """
    rule = "Take the gradient back through any activation, entry by entry, and then through the product."
    asks = {
        "z": array(f"${_Z}$", f"Forwards, ${_Z} = {written('z')}$.", _cell),
        "output": array("the layer's output", f"The output is ${written('output')}$.", _cell),
        "delta": array(
            f"${_BY} {_Z}$",
            f"Each upstream entry times the activation's slope gives ${_BY} {_Z} = {written('delta')}$.",
            _cell,
        ),
        "by_w": array(
            f"${_BY} W$",
            f"""A weight's gradient is its input times its unit's ${_BY} z$<<
            ", summed over the examples" if upstream[1:] else "" >>: ${_BY} W = << by_w | matrix >>$.""",
            _cell,
        ),
        "by_b": array(f"${_BY} b$", f"It is ${_BY} z$, summed over any examples: $<< by_b | point >>$.", _cell),
        "by_x": array(
            f"${_BY} {_X}$",
            f"An input's gradient sums weight times ${_BY} z$ over the units: ${_BY} {_X} = {written('by_x')}$.",
            _cell,
        ),
        "new_w": array("$W$ after the step", "It is $<< new_w | matrix >>$."),
        "new_b": array("$b$ after the step", "It is $<< new_b | point >>$."),
        "weight_gradient": Ask(f"${_BY} {_W}$", _cell, why=f"So ${_BY} {_W} << weight_gradient | equals >>$."),
        "input_gradient": Ask(
            f"${_BY} {_X}_{{<< row if upstream[1:] else '' >><<column>>}}$",
            _cell,
            why="The entry asked for is $<< input_gradient | approx >>$.",
        ),
        "new_weight": Ask(
            f"${_W}$ after the step",
            why=rf"""${_W} \leftarrow <<unchanged>> - <<rate>> \times << weight_gradient | approx >>
            << new_weight | equals >>$.""",
        ),
    }
    forms = (
        Form("input", {"find": "input"}, types=NO_MSQ, parts=("z", "delta", "input_gradient")),
        Form("one-example", when=lambda t: len(t.upstream) == 1, types=NO_MSQ, parts=("z", "delta", "weight_gradient")),
        Form("batch", when=lambda t: not t.rate, minutes=6, types=NO_MSQ, parts=("z", "delta", "by_w")),
        Form("batch-update", difficulty=3, marks=3, minutes=8, types=NO_MSQ, parts=("z", "delta", "new_weight")),
    )
    lesson = Lesson(
        """A layer needs only its own stored values and the gradient that arrives from above. Take that back through
        the activation first. Then a weight's gradient is its unit's share times its input, and the input's gradient
        goes back through the same weights. Each gradient has its variable's shape.""",
        formula=r"""For $z = W x + b$ and $y = f(z)$, let $\delta = \partial L / \partial y \odot f'(z)$. Then:

        - $\partial L / \partial W = \delta x^\top$ and $\partial L / \partial b = \delta$, each summed over a
        batch;
        - $\partial L / \partial x = W^\top \delta$.""",
        conventions=[
            LAYOUT,
            "A batch is summed, not averaged: any $1 / B$ in the loss is already in `upstream`.",
        ],
        names=["affine backward", "Linear", "upstream gradient", "vector-Jacobian product"],
        source=cs231n("Backpropagation, Gradients for vectorized operations"),
    )

    upstream: Annotated[Batch[Exact], at_most(1000, entries=9), also("grad_output", "dout", "dy")]
    """The gradient of the loss with respect to the layer's output, after any activation; one row an example."""
    x: Table = None
    """The input, as in `1,2`, or a batch with one row an example, as in `1,2;3,4`."""
    w: Annotated[Table, also("weights")] = None
    """The weights, in the given layout."""
    b: Annotated[Row[Exact] | None, at_most(1000, entries=9), also("bias")] = None
    """The bias, one entry a unit."""
    activation: Literal["linear", "relu", "sigmoid", "tanh"] = "linear"
    """What follows the product."""
    layout: Literal["out-in", "in-out"] = "out-in"
    """`out-in` is z = W x + b, with a row of W for each unit, as in PyTorch; `in-out` is z = x W + b."""
    rate: Annotated[Positive | None, at_most(100), also("lr", "eta", "learning_rate")] = None
    """The learning rate, for an update."""
    find: Literal["weight", "input"] = "weight"
    """Whose gradient is asked for."""
    row: Count = 1
    """The row of that entry, from 1."""
    column: Count = 1
    """Its column, from 1."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        pool, examples = (-3, -2, -1, 1, 2, 3, 4), 2 if "batch" in form.id else 1
        smooth, units = form.id == "batch-update", 3 if form.id == "input" else 2
        unit, layout = Fraction(1, 10 if smooth else 1), rng.choice(("out-in", "in-out"))
        w = tuple(draw_row(rng, pool, 2, unit) for _ in range(units))
        givens: dict[str, Any] = {
            "w": w if layout == "out-in" else transposed(w),
            "b": draw_row(rng, pool, units, unit),
        }
        givens |= {"x": [draw_row(rng, pool, 2) for _ in range(examples)], "layout": layout, **form.givens}
        givens |= {"upstream": [draw_row(rng, (*pool, 5, -4), units) for _ in range(examples)]}
        givens |= {"activation": rng.choice(("sigmoid", "tanh")), "rate": "0.1"} if smooth else {"activation": "relu"}
        return cls(**givens, row=1 if form.id == "input" else rng.integer(1, 2), column=rng.integer(1, 2))

    def check(self) -> None:
        require(self.x or self.w, "give x, w or both")
        require(self.activation == "linear" or (self.x and self.w), "an activation needs both x and w")
        require(not self.rate or (self.x and self.w), "an update needs both x and w")
        units, weights = len(self.upstream[0]), self.by_unit(self.w or ())
        require_short(units=units, inputs=len((self.x or weights)[0]))
        require(not self.x or len(self.x) == len(self.upstream), "x and upstream need one row for each example")
        fits = not weights or (len(weights) == units and len(weights[0]) == len((self.x or weights)[0]))
        require(fits, f"w does not fit x and upstream in the layout {self.layout}")
        require(not self.b or len(self.b) == units, "b needs one entry for each unit")
        if self.activation == "relu":
            require_clear_of_kinks([affine(weights, x, self.b) for x in self.x or ()])
        require(self.sought in self.solve(), "the gradient asked for needs x or w, and an entry at this row and column")

    def vet(self) -> None:
        q = self.solve()
        require(abs(q[self.route[3]]) >= 0.3, "the gradient is tiny")
        require(all(cells(q.z)), "a unit receives 0")
        require(self.activation != "relu" or q.delta != _plain(self.upstream), "the ReLU stops nothing")

    @property
    def formula(self) -> str:
        if self.upstream[1:]:
            product = r"X W^\top" if self.layout == "out-in" else "X W"
            return f"Z = {product} + b" + rf", \quad Y = {applied(self.activation, 'Z')}" * (
                self.activation != "linear"
            )
        product = "W x" if self.layout == "out-in" else "x W"
        return f"z = {product} + b" + rf", \quad y = {applied(self.activation, 'z')}" * (self.activation != "linear")

    @property
    def route(self) -> Sequence[str]:
        if self.find == "input" or not self.x:
            return "z", "delta", "by_x", "input_gradient"
        return "z", "delta", "by_w", "weight_gradient", *["new_weight"] * bool(self.rate)

    def by_unit(self, rows: Rows) -> Rows:
        """From the layout to one row a unit, or back."""
        return rows if self.layout == "out-in" else transposed(rows)

    def solve(self) -> Working:
        q, weights, delta = self.working(), self.by_unit(self.w or ()), self.upstream
        is_batch, i, j = len(delta) > 1, self.row - 1, self.column - 1
        if self.x and weights:
            q.z = _plain([affine(weights, x, self.b) for x in self.x])
            outputs = [[activate(self.activation, z) for z in sums] for sums in (q.z if is_batch else [q.z])]
            q.output, pairs = _plain(outputs), zip(delta, outputs, strict=True)
            delta = tuple(tuple(g * slope(self.activation, y) for g, y in zip(*pair, strict=True)) for pair in pairs)
        q.delta = _plain(delta)
        delta = q.delta if is_batch else (q.delta,)
        q.by_b = [*map(total, transposed(delta))]
        if self.x:
            q.by_w = self.by_unit(product(transposed(delta), self.x))
            if i < len(q.by_w) and j < len(q.by_w[0]):
                q.weight_gradient = q.by_w[i][j]
        if weights:
            q.by_x = _plain(by_x := product(delta, weights))
            if i < len(by_x) and j < len(by_x[0]):
                q.input_gradient = by_x[i][j]
        if self.rate and self.w:
            q.new_w = [difference(row, scaled(pull, self.rate)) for row, pull in zip(self.w, q.by_w, strict=True)]
            q.new_b = difference(self.b or scaled(q.by_b, 0), scaled(q.by_b, self.rate))
            if "weight_gradient" in q and self.find == "weight":
                q.unchanged, q.new_weight = self.w[i][j], self.w[i][j] - self.rate * q.weight_gradient
        return q

    def witness(self) -> Quantities:
        from solvers.witness.layer_gradients import dense_backward

        found = dense_backward(self.x, self.w, self.b, self.upstream, self.activation, self.layout, self.rate)
        entries = {"weight_gradient": "by_w", "input_gradient": "by_x", "new_weight": "new_w"}
        for name, source in entries.items():
            if source in found and self.row <= len(found[source]) and self.column <= len(found[source][0]):
                found[name] = found[source][self.row - 1, self.column - 1]
        if self.find == "input":
            found.pop("new_weight", None)
        return found | {name: found[name].squeeze(0) for name in ("z", "output", "delta", "by_x") if name in found}

    def mistakes(self) -> Iterator[Mistake]:
        q, varied, examples = self.solve(), self.varied, len(self.upstream)
        yield Mistake("no-slope", "You left out the activation's slope.", varied(delta=_plain(self.upstream)))
        yield Mistake("no-bias", "You left the bias out of the forward pass.", varied(b=None))
        if self.w and len(self.w) == len(self.w[0]) and self.x:
            yield Mistake("transposed", "Your weight gradient is transposed.", varied(by_w=transposed(q.by_w)))
        if "output" in q and self.activation != "linear":
            ys = q.output if examples > 1 else [q.output]
            wrong = [[g * y for g, y in zip(*pair, strict=True)] for pair in zip(self.upstream, ys, strict=True)]
            yield Mistake("output", "You multiplied by the output, not by the slope.", varied(delta=_plain(wrong)))
        if examples > 1 and self.x:
            mean = [scaled(row, Fraction(1, examples)) for row in q.by_w]
            yield Mistake("mean", "You averaged over the examples, but their gradients add.", varied(by_w=mean))
        if self.rate:
            yield Mistake("ascent", "You added the gradient.", varied(rate=-self.rate))
