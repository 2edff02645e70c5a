"""A batch's forward pass through any small dense network, threshold units included."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import Array, Ask, Count, Form, Lesson, Mistake, Quantities, Rng, Row, Whole, Working, also, require
from solvers.exact.spectra import transposed
from templates.common.array_entries import entry_at, flat, require_entry
from templates.common.sources_networks import LAYOUT, dive
from templates.common.worked_vectors import draw_row, signed
from templates.gradients.routes import Routed, array, require_modest
from templates.networks.dense_batches import JUMPS, NETWORK, DenseBatch, cell_of
from templates.networks.dense_layers import DEPTHS, Curve, Modest

Hidden = Literal[Curve, "step", "sign"]

_INPUT = r"""<% for name, low in this.jumps %> $\mathrm{<<name>>}(z)$ is 1 for
    $z << "\\ge" if inclusive else ">" >> <<threshold>>$, and otherwise $<<low>>$. <% endfor %>
    The input is $$X = << x | matrix >>.$$"""


def _outputs(t: "DenseForward") -> Array:
    return Array(Whole(JUMPS[t.output], 1)) if t.output in JUMPS else Array(cell_of("outputs")(t))


class DenseForward(DenseBatch, Routed):
    """Forward pass of one neuron or any dense network, on one input or a batch; threshold units and logic gates."""

    id, topic = "dense-forward", "networks"
    difficulty, marks, minutes = 2, 2, 5
    setup = f"{NETWORK} {_INPUT}"
    rule = "Work a layer at a time. For each example, a unit sums weight times input, and adds any bias."
    asks = {
        **{
            f"{letter}{n}": array(
                f"${letter.upper()}_{n}$",
                f"${letter.upper()}_{n} = << {letter}{n} | matrix >>$.",
                cell_of(f"{letter}{n}"),
            )
            for n in DEPTHS
            for letter in "zh"
        },
        "outputs": Ask(r"$\hat{Y}$", _outputs, why=r"$\hat{Y} = << outputs | matrix >>$."),
        "entry": Ask(
            r"""<% if at %>the entry of $\hat{Y}$ in row << at[0] >>, column << at[1] >><% else %>the
            output<% endif %>""",
            cell_of("outputs"),
            why="The entry is $<< entry | approx >>$.",
        ),
    }
    forms = (
        Form("threshold-units", when=lambda t: t.jumps, parts=("z1", "h1", "outputs"), types=("nat", "multi")),
        Form("batch", parts=("z1", "h1", "outputs"), types=("nat", "multi")),
    )
    lesson = Lesson(
        """Each unit takes a weighted sum of what it receives, adds its bias and applies its activation. With one
        example in each row, a whole layer is one matrix product. A threshold unit splits its inputs by a straight
        line, so it can compute AND or OR, but XOR needs a hidden layer.""",
        formula=r"""- From $H_0 = X$, layer $l$ computes $Z_l = H_{l-1} W_l^\top + b_l$ and $H_l = f(Z_l)$. The last
        $H_l$ is $\hat{Y}$.
        - A step unit sends 1 from its threshold up, and otherwise 0. A sign unit sends 1 or $-1$.""",
        conventions=[
            LAYOUT,
            "A unit fires exactly at its threshold. In some notes it must exceed it (`inclusive=false`).",
        ],
        names=["perceptron", "McCulloch-Pitts", "XOR", "forward propagation", "Linear"],
        source=dive("Multilayer Perceptrons"),
    )

    hidden: Annotated[Hidden, also("hidden_activation")] = "relu"  # type: ignore[assignment]
    """The hidden layers' activation. A step sends 0 or 1, and a sign -1 or 1."""
    hiddens: Row[Hidden] | None = None  # type: ignore[assignment]
    """One activation for each hidden layer, as in `relu,tanh`."""
    output: Annotated[Literal[Hidden, "softmax"], also("output_activation")] = "linear"  # type: ignore[assignment]
    """The last layer's activation, which is the only one of a single neuron."""
    threshold: Annotated[Modest, also("theta")] = Fraction()
    """Where step and sign units start to fire."""
    inclusive: bool = True
    """Whether they fire exactly at the threshold."""
    at: Row[Count] | None = None
    """One output to ask for: example,unit."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        pool = (-3, -2, -1, 1, 2, 3)
        givens: dict[str, Any] = {"w1": [draw_row(rng, pool, 2) for _ in range(2)], "b1": draw_row(rng, pool, 2)}
        if form.id == "threshold-units":
            givens |= {"x": [(0, 0), (0, 1), (1, 0), (1, 1)], "w2": [draw_row(rng, pool, 2)]}
            return cls(**givens, b2=draw_row(rng, pool, 1), hidden="step", output="step", inclusive=rng.chance(0.7))
        givens |= {"x": [draw_row(rng, pool, 2) for _ in range(2)], "w2": [signed(rng, 2, 2, 0.5) for _ in range(2)]}
        givens |= {"hidden": "leaky-relu", "alpha": rng.choice(("0.1", "0.2", "0.5"))} if rng.chance(0.5) else {}
        return cls(**givens, b2=draw_row(rng, pool, 2), layout=rng.choice(("out-in", "in-out")))

    def check(self) -> None:
        width = self.check_layers(len(self.x[0]))
        require(self.output != "softmax" or width > 1, "a softmax needs at least two outputs")
        require(self.jumps or (self.inclusive and not self.threshold), "threshold and inclusive go with step and sign")
        require_entry(self.at, [[0] * width] * len(self.x))
        require_modest(q := self.solve())
        for (z, _), curve in zip(self.stages, self.curves, strict=True):
            gaps = [each - self.threshold for each in flat(q[z])] if curve in JUMPS else []
            require(all(abs(gap) >= 1e-8 for gap in gaps if gap), "a unit is within 1e-8 of its threshold")

    def vet(self) -> None:
        q = self.solve()
        require(min(flat(q.z1)) < 0 < max(flat(q.z1)), "the activation treats all sums alike")
        require(all(len({*column}) > 1 for column in transposed(q.h1)), "a hidden unit ignores the input")
        require(len({*flat(q.outputs)}) > 1, "the outputs are all equal")

    @property
    def jumps(self) -> list[tuple[str, int]]:
        return [(name, low) for name, low in JUMPS.items() if name in self.curves]

    @property
    def place(self) -> Sequence[int] | None:
        """A lone output is asked for as a number."""
        return self.at or ((1, 1) if len(self.x) == len(self.by_unit[-1][0]) == 1 else None)

    @property
    def route(self) -> Sequence[str]:
        return [*flat(self.stages), *["entry"] * bool(self.place)]

    def sent(self, curve: str, z: Sequence[Fraction]) -> list[Fraction]:
        if curve not in JUMPS:
            return super().sent(curve, z)
        fired = (each >= self.threshold if self.inclusive else each > self.threshold for each in z)
        return [Fraction(1 if fires else JUMPS[curve]) for fires in fired]

    def solve(self) -> Working:
        q = self.working()
        q.entry = entry_at(self.place, self.forward(q)[-1])
        return q

    def witness(self) -> Quantities:
        import torch

        from solvers.witness.layer_gradients import squashed
        from solvers.witness.numerics import tensor
        from solvers.witness.set_layers import linear

        layers = [(w, getattr(self, f"b{n}")) for n in DEPTHS if (w := getattr(self, f"w{n}"))]
        curves = [*(self.hiddens or [self.hidden] * (len(layers) - 1)), self.output]
        found, signal = {}, tensor(self.x)
        for n, ((w, b), curve) in enumerate(zip(layers, curves, strict=True), 1):
            found[f"z{n}"] = z = linear(w if self.layout == "out-in" else [*zip(*w, strict=True)], b)(signal).detach()
            if curve in ("step", "sign"):
                fired = torch.heaviside((z - float(self.threshold)).round(decimals=9), tensor(int(self.inclusive)))
                signal = fired if curve == "step" else 2 * fired - 1
            else:
                signal = z.softmax(1) if curve == "softmax" else squashed(curve, z, self.alpha)
            found[f"h{n}" if n < len(layers) else "outputs"] = signal
        row, column = self.at or (1, 1)
        return found | ({"entry": signal[row - 1, column - 1]} if self.at or signal.numel() == 1 else {})

    def mistakes(self) -> Iterator[Mistake]:
        yield Mistake("no-biases", "You left out the biases.", self.varied(**{f"b{n}": None for n in DEPTHS}))
        yield Mistake("no-activation", "You left out the hidden activation.", self.varied(hidden="linear"))
        if self.w1 and len(self.w1) == len(self.w1[0]):
            yield Mistake(
                "transposed", "You exchanged the rows and columns of $W_1$.", self.varied(w1=transposed(self.w1))
            )
        if self.jumps:
            message = "You took the wrong side for a sum that is exactly at the threshold."
            yield Mistake("at-threshold", message, self.varied(inclusive=not self.inclusive))
        if "leaky-relu" in self.curves:
            yield Mistake("no-leak", "You used a plain ReLU.", self.varied(alpha=Fraction()))
