"""Backpropagation of a batch through a dense network."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import (
    Ask,
    Count,
    Decimal,
    Form,
    Lesson,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.backpropagation import affine
from solvers.exact.reals import total
from solvers.exact.row_reduction import scaled
from solvers.exact.spectra import Rows, difference, product, transposed
from solvers.exact.tree_values import shortened
from templates.common.array_entries import flat
from templates.common.kinds import NO_MSQ
from templates.common.sources_networks import LAYOUT, dive
from templates.common.worked_vectors import draw_row, signed
from templates.gradients.output_losses import ScoredOutputs
from templates.gradients.routes import Routed, array, require_clear_of_kinks, require_modest
from templates.networks.dense_batches import NETWORK, DenseBatch, Examples, cell_of
from templates.networks.dense_layers import DEPTHS

_BY = r"\partial L / \partial"
_ENTRY = "entry in row <<row>>, column <<column>> of"
_BATCH = r"""<<this.kink_note>> The batch and its targets are $$X = << x | matrix >>, \quad
    Y = << this.targets | matrix >>.$$ The loss of one example is
    << this.loss_formula("\\ell", this.targets[0] | length) >>, and $L$ is its <<reduction>> over the batch.
    <% if rate %> One step of gradient descent on $L$ has learning rate <<rate>>. <% endif %>"""


def _layer_asks(n: int) -> dict[str, Ask]:
    return {
        f"z{n}": array(f"$Z_{n}$", f"$Z_{n} = << z{n} | matrix >>$.", cell_of(f"z{n}")),
        f"h{n}": array(f"$H_{n}$", f"$H_{n} = << h{n} | matrix >>$.", cell_of(f"h{n}")),
        f"delta{n}": array(f"${_BY} Z_{n}$", f"${_BY} Z_{n} = << delta{n} | matrix >>$."),
        f"by_w{n}": array(
            f"${_BY} W_{n}$",
            f"Each weight's input times its unit's ${_BY} z$, summed over the rows, gives $<< by_w{n} | matrix >>$.",
        ),
        f"by_b{n}": array(f"${_BY} b_{n}$", f"The rows of ${_BY} Z_{n}$ sum to $<< by_b{n} | point >>$."),
        f"new_w{n}": array(f"$W_{n}$ after the step", f"It is $<< new_w{n} | matrix >>$."),
        f"new_b{n}": array(f"$b_{n}$ after the step", f"It is $<< new_b{n} | point >>$."),
    }


class BatchBackprop(DenseBatch, ScoredOutputs, Routed):
    """Loss, gradients and update of a dense network on a batch of several examples."""

    id, topic = "batch-backprop", "gradients"
    difficulty, marks, minutes = 3, 4, 10
    setup = f"{NETWORK} {_BATCH}"
    rule = rf"""Go forwards, and then back, with a row for each example. In the last layer, a row of ${_BY} Z$ is the
        gradient of that example's loss<< ", divided by the size of the batch" if reduction == "mean" else "" >>.
        To go back a layer, take each row back through the weights, and multiply by the activation's slope."""
    asks = {name: ask for n in DEPTHS for name, ask in _layer_asks(n).items()} | {
        "outputs": array(r"$\hat{Y}$", r"$\hat{Y} = << outputs | matrix >>$.", cell_of("outputs")),
        "cost": Ask("$L$", Decimal(low=0), why="The losses are $<<costs>>$, so $L << cost | equals >>$."),
        "by_x": array(f"${_BY} X$", "One more step back gives $<< by_x | matrix >>$."),
        "gradient": Ask(f"the {_ENTRY} ${_BY} W_<<layer>>$", why="The entry is $<< gradient | approx >>$."),
        "answer": Ask(
            f"the {_ENTRY} $W_<<layer>>$ after the step",
            why=r"It becomes $<<unchanged>> - <<rate>> \times << gradient | approx >> << answer | equals >>$.",
        ),
    }
    forms = (
        Form("update", when=lambda t: t.rate, types=NO_MSQ, parts=("h1", "outputs", "gradient", "answer")),
        Form("gradient", difficulty=2, types=NO_MSQ, parts=("h1", "outputs", "delta1", "gradient")),
    )
    lesson = Lesson(
        """The examples in a batch do not interact, so each row goes forwards and back as it would alone. They share
        the weights, so a weight's gradient adds up over the rows. For a mean loss, divide by the size of the batch
        just once.""",
        formula=r"""With a row for each of $B$ examples, $Z_l = H_{l-1} W_l^\top + b_l$ and
        $\Delta_l = \partial L / \partial Z_l$:

        - A row of the last $\Delta$ is that example's own gradient, over $B$ for a mean. For half the squared
        error and a linear output, that gradient is $\hat{y} - y$.
        - $\Delta_{l-1} = (\Delta_l W_l) \odot f'(Z_{l-1})$, for the activation $f$.
        - $\partial L / \partial W_l = \Delta_l^\top H_{l-1}$, with $H_0 = X$. The bias's gradient sums the rows of
        $\Delta_l$.""",
        conventions=[
            "The losses are averaged over the batch. Summing them (`reduction=sum`) multiplies every gradient by $B$.",
            r"The squared error has a factor $\frac{1}{2}$. Without it (`loss=squared`), every gradient doubles.",
            LAYOUT,
        ],
        names=["mini-batch", "vectorised backpropagation", "matrix form"],
        source=dive("Forward Propagation, Backward Propagation, and Computational Graphs"),
    )

    y: Annotated[Examples, also("target", "targets")]
    """The targets, one row an example. With one output they may be one list, as in `0,1,1`."""
    reduction: Literal["mean", "sum"] = "mean"
    """How the examples' losses are combined."""
    layer: Count = 1
    """The layer of the weight that is asked about, from 1."""
    row: Count = 1
    """That weight's row."""
    column: Count = 1
    """Its column."""
    rate: Annotated[Positive | None, at_most(10), also("lr", "eta", "learning_rate")] = None
    """The learning rate. With it, the question asks for the updated weight."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        x, row = [draw_row(rng, (-2, -1, 1, 2, 3), 2) for _ in range(2)], rng.integer(1, 2)
        w = [draw_row(rng, (-2, -1, 1, 2), 2) for _ in range(2)]
        # The unit that is asked about is on for both examples, and the other is off for at least one.
        b = [(1 if j == row else -1) - min(affine(x, unit, None)) for j, unit in enumerate(w, 1)]
        givens: dict[str, Any] = {"x": x, "w1": w, "b1": b, "w2": [signed(rng, 2, 1.5, 0.5)], "hidden": "relu"}
        givens |= {"y": [draw_row(rng, range(-1, 4), 1) for _ in x], "loss": rng.choice(("half-squared", "squared"))}
        givens["rate"] = rng.choice(("0.01", "0.05", "0.1")) if form.id == "update" else None
        return cls(**givens, row=row, column=rng.integer(1, 2))

    def check(self) -> None:
        width = self.check_layers(len(self.x[0]))
        require(len(self.targets) == len(self.x), "y needs a target for each row of x")
        for target in self.targets:
            self.check_target(target, width)
        require(self.layer <= len(self.layers), f"layer is from 1 to {len(self.layers)}")
        w = self.layers[self.layer - 1][0]
        require(self.row <= len(w) and self.column <= len(w[0]), f"w{self.layer} has no entry at this row and column")
        require_modest(q := self.solve())
        require_clear_of_kinks([q[f"z{n}"] for n, curve in enumerate(self.curves, 1) if "relu" in curve])

    def vet(self) -> None:
        q = self.solve()
        require(all(flat(q.z1)) and min(flat(q.z1)) < 0, "a ReLU receives 0, or none cuts anything")
        require(all(row[self.row - 1] for row in q.delta1), "an example adds nothing to the gradient")
        require(1 <= abs(q.gradient) <= 30 and self.x[0] != self.x[1], "the gradient is extreme, or the rows agree")

    @property
    def targets(self) -> Rows:
        return transposed(self.y) if len(self.y) == 1 < len(self.x) else self.y

    @property
    def route(self) -> Sequence[str]:
        deltas = [f"delta{n}" for n in range(len(self.layers), self.layer - 1, -1)]
        return [*flat(self.stages), *deltas, f"by_w{self.layer}", "gradient", *["answer"] * bool(self.rate)]

    def solve(self) -> Working:
        q = self.working()
        signals, last = self.forward(q), len(self.layers)
        q.costs, errors = zip(*map(self.cost_and_delta, q[f"z{last}"], q.outputs, self.targets), strict=True)
        q.share, q.gated = Fraction(1, len(self.x) if self.reduction == "mean" else 1), True
        q.cost, delta = q.share * total(q.costs), [scaled(row, q.share) for row in errors]
        for n, (w, b) in reversed([*enumerate(self.by_unit, 1)]):
            q[f"delta{n}"] = delta
            columns, curve = transposed(q[f"delta{n}"]), self.curves[n - 2] if n > 1 and q.gated else "linear"
            q[f"by_w{n}"] = self.turned(product(columns, signals[n - 1]))
            q[f"by_b{n}"] = [*map(total, columns)] if b else None
            rows = zip(product(q[f"delta{n}"], w), signals[n - 1], strict=True)
            delta = [tuple(shortened(g * self.slope_of(curve, h)) for g, h in zip(*row, strict=True)) for row in rows]
        q.by_x, q.gradient = delta, q[f"by_w{self.layer}"][self.row - 1][self.column - 1]
        if self.rate:
            self.update(q, self.rate)
        return q

    def update(self, q: Working, rate: Fraction) -> None:
        for n, (w, b) in enumerate(self.layers, 1):
            q[f"new_w{n}"] = [difference(row, scaled(g, rate)) for row, g in zip(w, q[f"by_w{n}"], strict=True)]
            q[f"new_b{n}"] = difference(b, scaled(q[f"by_b{n}"], rate)) if b else None
        q.unchanged = self.layers[self.layer - 1][0][self.row - 1][self.column - 1]
        q.answer = q.unchanged - rate * q.gradient

    def witness(self) -> Quantities:
        from solvers.witness.layer_gradients import network_backward
        from solvers.witness.numerics import tensor

        is_turned = self.layout == "in-out"
        given = [(w, getattr(self, f"b{n}")) for n in DEPTHS if (w := getattr(self, f"w{n}"))]
        layers = [([*zip(*w, strict=True)] if is_turned else w, b) for w, b in given]
        curves = [*(self.hiddens or [self.hidden] * (len(layers) - 1)), self.output]
        y = tensor(self.y).reshape(len(self.x), -1).tolist()
        found = network_backward(self.x, y, layers, curves, self.loss, self.rate, self.alpha, self.reduction == "mean")
        found = {name: each.T if is_turned and "_w" in name else each for name, each in found.items()}
        found.pop("new_cost", None)
        place = self.row - 1, self.column - 1
        found["gradient"] = found[f"by_w{self.layer}"][place]
        return found | ({"answer": found[f"new_w{self.layer}"][place]} if self.rate else {})

    def mistakes(self) -> Iterator[Mistake]:
        q, other = self.solve(), "sum" if self.reduction == "mean" else "mean"
        yield Mistake("reduction", f"You took the {other} over the batch.", self.varied(reduction=other))
        message = r"You used $y - \hat{y}$ in place of $\hat{y} - y$."
        last = f"delta{len(self.layers)}"
        yield Mistake("sign", message, self.varied(**{last: [scaled(row, -1) for row in q[last]]}))
        yield Mistake("no-hidden-slope", "You left out the slopes of the hidden activations.", self.varied(gated=False))
        first = [q[last][0], *(scaled(row, 0) for row in q[last][1:])]
        yield Mistake("one-example", "You took only the first example's term.", self.varied(**{last: first}))
        if self.rate:
            yield Mistake("no-rate", "You left out the learning rate.", self.varied(rate=1))
