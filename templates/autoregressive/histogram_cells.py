"""The size of a joint histogram."""

from collections.abc import Iterator
from math import prod
from typing import Annotated, Literal, Self

from drills import (
    Ask,
    Claim,
    Count,
    Form,
    Lesson,
    Mistake,
    Quantities,
    Rng,
    Row,
    Template,
    Whole,
    Working,
    also,
    require,
)
from templates.common.sources_text_and_generation import CS236_AUTOREGRESSIVE

_MOST_CELLS = 10**12


class HistogramBins(Template):
    """Cells or free parameters of a histogram in several dimensions."""

    id, topic = "histogram-bins", "autoregressive"
    answer = Whole(low=1)
    setup = r"""
        << "A record holds the output of" if setting == "sensors" else "A data point has" >>
        << this.sizes | length | counted("sensor" if setting == "sensors" else "real-valued feature") >>.
        <% if this.alike %> The range of << "each" if this.sizes[1:] else "its values" >> is cut into
        << bins[0] | counted("bin") >>.
        <% else %> Their ranges are cut into << bins | listed >> bins, in that order. <% endif %>
        The joint distribution is modelled by one histogram, with no assumption of independence.
    """
    asks = {
        "answer": Ask(
            question="How many << this.unit >> does the histogram have?",
            claim="The histogram has << value >> << this.unit >>.",
        ),
        "finer": Ask(
            question="How many cells would it have if each << this.noun >> had twice as many bins?",
            claim="If each << this.noun >> had twice as many bins, the histogram would have << value >> cells.",
            why=r"The count doubles along each axis: $2^<< this.sizes | length >> \times <<cells>> = <<finer>>$.",
        ),
        "independent": Ask(
            "the number of free parameters of a model that treats the << this.noun >>s as independent",
            Whole(low=0),
            why="""Each << this.noun >> has its own histogram, whose probabilities sum to 1:
                $<< this.sizes | sum >> - << this.sizes | length >> = <<independent>>$.""",
        ),
        "markov": Ask(
            """the number of free parameters of a chain model (the first << this.noun >> has a table, and each later one
                its own table given only the bin of the one before)""",
            Whole(low=0),
            why="""The first << this.noun >> has one histogram, and each other has one for every bin of the one before.
                Each histogram sums to 1, which leaves $<< dot(contexts, free) >> = <<markov>>$.""",
            marks=2,
        ),
    }
    parts = ("answer", "finer", "independent", "markov")
    forms = (Form("cells", {"asked": "cells"}), Form("parameters", {"asked": "parameters"}))
    lesson = Lesson(
        """A joint histogram has a cell for every combination of bins, so its size grows exponentially with the number
        of features. Most cells then get no data. Assuming independence, or a chain, replaces one huge table with
        several small ones.""",
        formula=r"""With $b_i$ bins for feature $i$, there are $\prod_i b_i$ cells. The free parameters number:
        - joint: $\prod_i b_i - 1$;
        - independent: $\sum_i (b_i - 1)$;
        - chain: $b_1 - 1 + \sum_{i > 1} b_{i-1} (b_i - 1)$.""",
        conventions=[
            """Some courses count every cell as a parameter (`asked=cells`). The probabilities sum to 1, so one fewer is
            free (`asked=parameters`).""",
        ],
        names=["curse of dimensionality", "joint table", "density estimation"],
        source=CS236_AUTOREGRESSIVE,
    )

    bins: Annotated[Row[Count], also("n_bins")]
    """The number of bins for each feature, or one number for all of them."""
    dims: Annotated[Count | None, also("d", "dimensions", "features")] = None
    """The number of features; by default one for each entry of bins."""
    asked: Literal["cells", "parameters"] = "cells"
    """The number of cells, or of free parameters, which is one fewer."""
    setting: Literal["plain", "sensors"] = "plain"

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        alike = {"bins": [rng.choice((*range(3, 33), 40, 50, 64, 100))], "dims": rng.integer(3, 7)}
        unlike = {"bins": rng.sample((3, 4, 5, 6, 8, 10, 12, 16, 20), rng.integer(3, 4))}
        givens = alike if rng.chance(0.5) else unlike
        return cls.model_validate({**givens, **form.givens, "setting": rng.choice(("plain", "sensors"))})

    def vet(self) -> None:
        require(prod(self.sizes) <= 10**8, "too many cells for a calculator")

    def check(self) -> None:
        require(len(self.bins) == 1 or self.dims in (None, len(self.bins)), "bins needs one entry, or dims entries")
        require((self.dims or len(self.bins)) <= 40, "the limit is 40 features")
        require(prod(self.sizes) <= _MOST_CELLS, f"the limit is {_MOST_CELLS:,} cells")

    @property
    def sizes(self) -> tuple[int, ...]:
        return self.bins * (self.dims or 1) if len(self.bins) == 1 else self.bins

    @property
    def alike(self) -> bool:
        return len(set(self.bins)) == 1

    @property
    def noun(self) -> str:
        return "sensor" if self.setting == "sensors" else "feature"

    @property
    def unit(self) -> str:
        return "cells" if self.asked == "cells" else "free parameters"

    def solve(self) -> Working:
        q, sizes = self.working(), self.sizes
        q.cells, q.fixed = prod(sizes), int(self.asked == "parameters")
        q.answer = q.cells - q.fixed
        q.finer = 2 ** len(sizes) * (q.answer + q.fixed)
        q.contexts, q.free = [1, *sizes[:-1]], [size - 1 for size in sizes]
        q.independent, q.markov = sum(q.free), sum(a * b for a, b in zip(q.contexts, q.free, strict=True))
        q.free_double, q.is_richer = False, sum(size > 1 for size in sizes) > 1
        return q

    def steps(self, q: Working) -> Iterator[str]:
        yield "There is a cell for every combination of bins, so the numbers of bins multiply."
        product = "<< bins[0] >>^<< this.sizes | length >>" if self.alike else "<< bins | shape >>"
        yield f"That makes ${product} = <<cells>>$ cells."
        if q.fixed:
            yield "Their probabilities sum to 1, which fixes one of them and leaves $<<cells>> - 1 = <<answer>>$ free."

    def witness(self) -> Quantities:
        from solvers.witness.conditional_tables import cells, free_parameters

        axes = [self.bins[place % len(self.bins)] for place in range(self.dims or len(self.bins))]
        joint = free_parameters(axes, memory=len(axes))
        return {
            "answer": cells(axes) if self.asked == "cells" else joint,
            "finer": cells([2 * size for size in axes]),
            "independent": free_parameters(axes, memory=0),
            "markov": free_parameters(axes, memory=1),
            "free_double": free_parameters([2 * axes[0], *axes[1:]], memory=len(axes)) == 2 * joint,
            "is_richer": joint > free_parameters(axes, memory=0),
        }

    def claims(self) -> Iterator[Claim]:
        doubling = "Doubling the bins of the first << this.noun >> alone would"
        yield Claim(
            "free_double",
            f"{doubling} exactly double the number of free parameters.",
            "The cells double but there is still one constraint, so $n - 1$ becomes $2n - 1$.",
            opposite=f"{doubling} more than double the number of free parameters.",
        )
        yield Claim(
            "is_richer",
            "Two such histograms can differ even if they agree on the marginal of every << this.noun >>.",
            "The marginals leave open how any two << this.noun >>s with several bins vary together.",
            opposite="Two such histograms must be equal if they agree on the marginal of every << this.noun >>.",
        )

    def mistakes(self) -> Iterator[Mistake]:
        q, sizes, vary = self.solve(), self.sizes, self.varied
        added = q.independent if q.fixed else sum(sizes)
        yield Mistake("added", "You added the counts, as for independent << this.noun >>s.", added)
        each = vary(cells=len(sizes) * q.cells)
        yield Mistake("per-cell", "You counted a number for each << this.noun >> in every cell.", each)
        edges = prod(size + 1 for size in sizes) - q.fixed
        yield Mistake("edges", "You multiplied the numbers of bin edges.", edges)
        if self.alike and sizes[0] <= 32:
            yield Mistake("swapped", "You swapped the base and the exponent.", len(sizes) ** sizes[0] - q.fixed)
        yield Mistake("no-constraint", "You forgot that probabilities sum to 1.", vary(fixed=0, free=sizes))
        if q.fixed:
            yield Mistake("each-less-one", "You took 1 from each count; there is only one constraint.", prod(q.free))
        else:
            yield Mistake("free-only", "You counted the free parameters, which are one fewer.", q.cells - 1)
        yield Mistake("doubled-once", "You doubled once, not once for each axis.", {"finer": 2 * q.cells})
        yield Mistake("one-constraint", "You took 1 from the total, not from each.", {"independent": sum(sizes) - 1})
        yield Mistake("no-start", "You left out the first histogram.", {"markov": q.markov - q.free[0]})
