"""A dense network with a batch of inputs: its wording and its forward pass."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal

from drills import Decimal, Working, at_most
from solvers.exact.backpropagation import affine
from solvers.exact.spectra import Rows, transposed
from templates.common.whole_values import KEEP_WHOLE, are_whole, decimal_unless
from templates.common.worked_vectors import Batch
from templates.networks.activations import applied
from templates.networks.dense_layers import DenseLayers, Layer, Modest

Examples = Annotated[Batch[Modest], at_most(entries=16)]

JUMPS = {"step": 0, "sign": -1}  # what each sends when it does not fire
NETWORK = r"""A network computes <% for formula in this.formulas %> $$<<formula>>$$ <% endfor %>
    << "Here $\\sigma$ is the logistic sigmoid." if "sigmoid" in this.curves else "" >> <<this.leak_note>>
    Each row of $X$ is one example<< ", and the softmax acts on each row" if output == "softmax" else "" >>.
    Each << "row" if layout == "out-in" else "column" >> of a weight matrix holds the weights into one unit.
    <% for weights, biases in this.layers %> $$W_<<loop.index>> = << weights | matrix >>
    <% if biases %>, \quad b_<<loop.index>> = << biases | point >> <% endif %>$$ <% endfor %>"""


def cell_of(stage: str) -> Callable[["DenseBatch"], Decimal]:
    return lambda t: decimal_unless(stage in t.plainly_whole)


class DenseBatch(DenseLayers):
    x: Examples
    """One input, as in `1,2`, or a batch with one row an example, as in `0,0;0,1;1,0`."""
    layout: Literal["out-in", "in-out"] = "out-in"
    """`out-in` has a row of weights for each unit, as in W x + b; `in-out` has a column, as in x W + b."""

    def turned(self, rows: Rows) -> Rows:
        """From the layout to one row a unit, or back."""
        return rows if self.layout == "out-in" else transposed(rows)

    @property
    def by_unit(self) -> list[Layer]:
        return [(self.turned(w), b) for w, b in self.layers]

    @property
    def formulas(self) -> Iterator[str]:
        for n, ((_, b), curve) in enumerate(zip(self.layers, self.curves, strict=True), 1):
            received, sent = f"H_{n - 1}" if n > 1 else "X", f"H_{n}" if n < len(self.layers) else r"\hat{Y}"
            summed = f"Z_{n} = {received} W_{n}" + r"^\top" * (self.layout == "out-in") + f" + b_{n}" * bool(b)
            yield rf"{summed}, \quad {sent} = {applied(curve, f'Z_{n}')}"

    @property
    def stages(self) -> list[tuple[str, str]]:
        """The names of what each layer sums to and sends."""
        return [(f"z{n}", f"h{n}" if n < len(self.layers) else "outputs") for n in range(1, len(self.layers) + 1)]

    @property
    def plainly_whole(self) -> Iterator[str]:
        """The stages that the printed network keeps to whole numbers."""
        is_whole = are_whole(self.x)
        for layer, curve, (z, sent) in zip(self.layers, self.curves, self.stages, strict=True):
            is_whole = is_whole and are_whole(layer)
            yield from [z] * is_whole
            is_whole = curve in JUMPS or (is_whole and curve in KEEP_WHOLE)
            yield from [sent] * is_whole

    def forward(self, q: Working) -> list[Any]:
        """Fills `q`, and returns the input and what each layer sends."""
        signals: list[Any] = [self.x]
        for (w, b), curve, (z, sent) in zip(self.by_unit, self.curves, self.stages, strict=True):
            q[z] = [affine(w, row, b) for row in signals[-1]]
            q[sent] = [self.sent(curve, row) for row in q[z]]
            signals.append(q[sent])
        return signals
