"""Wasserstein-1 on the line."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Self

from pydantic import TypeAdapter, model_validator

from drills import (
    Array,
    Ask,
    Claim,
    Decimal,
    Distribution,
    Drawings,
    Exact,
    Form,
    Lesson,
    Mistake,
    Plot,
    Quantities,
    Rng,
    Row,
    Step,
    Template,
    Working,
    also,
    require,
)
from solvers.exact.reals import dot, total
from solvers.exact.transport import stretches
from templates.common import sources_gans_and_flows as sources
from templates.common.plots import paired_bars
from templates.divergences.not_gaussians import gaussians_go_to
from templates.wasserstein.places import AREAS, Places, places_or_default

_Masses = Annotated[Distribution, gaussians_go_to("fid-1d, whose `--ask distance` is their W2")]


class W1(Template):
    """Wasserstein-1 distance on the line."""

    id = "w1"
    topic = "wasserstein"
    answer = Decimal(low=0)
    difficulty = 2
    marks = 2
    minutes = 4
    setup = """
        <% if plotted %> The figure shows where two distributions on the real line, $P$ and $Q$, put their mass. A bar
        belongs to the vertical grid line that it touches.
        <% else %> Two distributions on the real line put their mass at these points: <% endif %>
        <% if plotted %>
        <% elif this.xs == this.ys %>
        << table(["Point"] + this.xs | list, [["$P$"] + p | list, ["$Q$"] + q | list]) >>
        <% else %>
        << table(["Point"] + this.xs | list, [["$P$"] + p | list]) >>
        << table(["Point"] + this.ys | list, [["$Q$"] + q | list]) >>
        <% endif %>
        Moving a unit of mass from $x$ to $y$ costs $|x - y|$.
    """
    asks = {
        "surpluses": Ask(
            kind=Array(Decimal(-1, 1)),
            question="""Let $F_P(t)$ and $F_Q(t)$ be the masses of $P$ and $Q$ at or to the left of $t$. What is
                $F_P(t) - F_Q(t)$ at each of $t = << cuts | join(', ') >>$?""",
        ),
        "answer": Ask("the Wasserstein-1 (earth mover's) distance $W_1(P, Q)$"),
        "mean_gap": Ask(
            "the distance between the means of $P$ and $Q$", why="The means are $<< means[0] >>$ and $<< means[1] >>$."
        ),
        "stretched": Ask(
            "the value of $W_1$ after every point of both is moved from $x$ to $2x$",
            lambda t: Decimal(0, 2 * t.span),
            why="Every distance doubles, which gives $<<stretched>>$.",
        ),
        "shifted": Ask(
            "the value of $W_1$ after $Q$ is shifted 1 to the right",
            lambda t: Decimal(0, t.span + 1),
            why="$Q$ is then at $<<shifted_places>>$. " + AREAS,
        ),
    }
    forms = (Form("shared-points", when=lambda t: t.xs == t.ys), Form("own-points", minutes=5))
    lesson = Lesson(
        """Picture each distribution as piles of earth. The distance is the least mass times distance that turns
        one into the other. On a line, any surplus to the left of a stretch must cross it, so the distance is the
        area between the cumulative distributions.""",
        formula=r"""$W_1 = \sum_i \lvert F_P(t_i) - F_Q(t_i) \rvert \, (t_{i + 1} - t_i)$, over all the points $t_i$
        in rising order. $F(t)$ is the mass at or to the left of $t$.""",
        conventions=[
            """Some notes count in piles that do not add up to 1. Our masses are probabilities, so multiply by the
            total to compare."""
        ],
        names=["earth mover's distance", "EMD", "optimal transport", "wasserstein_distance"],
        source=sources.GAN_TO_WGAN,
    )

    p: Annotated[_Masses, also("u_weights")]
    """The masses of P, as in `0.5,1/4,1/4`. For the W2 distance between Gaussians, use `fid-1d`."""
    q: Annotated[_Masses, also("v_weights")]
    """The masses of Q. For two sets of equally likely samples, give x and y, and neither p nor q."""
    x: Annotated[Row[Exact] | None, also("u_values")] = None
    """Where the masses of P lie: 0, 1, 2 and so on by default."""
    y: Annotated[Row[Exact] | None, also("v_values")] = None
    """Where the masses of Q lie: at x by default."""
    plotted: bool = False
    """Whether the masses are shown as bars."""

    @model_validator(mode="before")
    @classmethod
    def with_equal_masses(cls, givens: dict[str, Any]) -> dict[str, Any]:
        if "p" in givens or "q" in givens or not (givens.get("x") and givens.get("y")):
            return givens
        m, n = (len(TypeAdapter(Row[str | Exact]).validate_python(givens[name])) for name in "xy")
        return givens | {"p": [Fraction(1, m)] * m, "q": [Fraction(1, n)] * n}

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        is_shared, parts = form.id == "shared-points", rng.choice((10, 10, 20))
        m, n = [rng.choice((3, 3, 4))] * 2 if is_shared else (rng.integer(2, 3), rng.integer(2, 3))
        points = rng.sample(range(10), m + n)
        places = {"x": sorted(points[:m]), "y": None if is_shared else sorted(points[m:])}
        masses = {"p": rng.distribution(m, parts), "q": rng.distribution(n, parts)}
        return cls.model_validate({**masses, **places, "plotted": parts == 10})

    def check(self) -> None:
        require(len(self.xs) == len(self.p), f"p has {len(self.p)} masses but x has {len(self.xs)} positions")
        message = f"q has {len(self.q)} masses but y (x by default) has {len(self.ys)} positions"
        require(len(self.ys) == len(self.q), message)
        distinct = len(set(self.xs)) == len(self.xs) and len(set(self.ys)) == len(self.ys)
        require(distinct or not self.plotted, "a position comes twice, so its bars would hide each other")

    def vet(self) -> None:
        w = self.solve()
        require(self.xs[0] < self.ys[-1] and self.ys[0] < self.xs[-1], "one lies wholly to the left of the other")
        require(all(w.surpluses), "no mass crosses one of the stretches")
        require(w.shifted != w.answer, "shifting Q leaves the distance as it is")

    def reveals(self) -> Iterator[str]:
        yield "W1 as an area"

    @property
    def xs(self) -> Places:
        return places_or_default(self.x, len(self.p))

    @property
    def ys(self) -> Places:
        return places_or_default(self.y or self.x, len(self.q))

    @property
    def span(self) -> Fraction:
        return max(self.xs + self.ys) - min(self.xs + self.ys)

    def answer_kind(self) -> Decimal:
        return Decimal(0, self.span)

    def solve(self) -> Working:
        w = self.working()
        w.between = stretches(self.p, self.xs, self.q, self.ys)
        w.cuts = w.between.starts
        w.surpluses = w.between.surpluses or None
        w.gaps = [abs(surplus) for surplus in w.surpluses or ()]
        w.answer = dot(w.gaps, w.between.widths)
        w.means = dot(self.p, self.xs), dot(self.q, self.ys)
        w.mean_gap, w.stretched = abs(w.means[0] - w.means[1]), 2 * w.answer
        w.shifted_places = [place + 1 for place in self.ys]
        w.line = stretches(self.p, self.xs, self.q, w.shifted_places)
        w.shifted = w.line.area
        w.symmetric = w.mixing_halves = True
        return w

    def steps(self, w: Working) -> Iterator[str | Step]:
        yield "Add up each distribution's mass from the left, and compare the two at each point."
        if w.surpluses:
            text = """At $t = <<between.starts>>$ the cumulative masses are $(<<between.p_below>>)$ for $P$ and
                $(<<between.q_below>>)$ for $Q$. They differ by $(<<surpluses>>)$."""
            yield Step(text, "surpluses")
        yield """On the line, $W_1$ is the area between the two cumulative distributions: whatever one has in excess to
            the left of a stretch must cross that stretch."""
        yield """Each gap holds as far as the next point, so the sizes times the widths give
            $W_1 = << dot(gaps, between.widths) or 0 >> << answer | equals >>$."""

    def figure(self) -> Drawings:
        p, q = zip(self.xs, self.p, strict=True), zip(self.ys, self.q, strict=True)
        return paired_bars("The masses of the two distributions", p, q, "mass") if self.plotted else None

    def solution_figure(self, w: Working) -> Drawings:
        line, ends = w.between, (min(self.xs + self.ys), max(self.xs + self.ys))
        about = "The area between the two cumulative distributions"
        plot = Plot(about, (ends[0] - 1, ends[1] + 1), (0, Fraction(11, 10)), titles=("$t$", "cumulative mass"))
        spans = [(start, start + width) for start, width in zip(line.starts, line.widths, strict=True)]
        for (left, right), p, q in zip(spans, line.p_below, line.q_below, strict=True):
            plot.region([(left, p), (right, p), (right, q), (left, q)])
        for name, levels in (("P", line.p_below), ("Q", line.q_below)):
            stairs = [(t, level) for span, level in zip(spans, levels, strict=True) for t in span]
            corners = [(ends[0] - 1, 0), (ends[0], 0), *stairs, (ends[1], 1), (ends[1] + 1, 1)]
            plot.path(corners, f"$F_{name}$", "solid" if name == "P" else "dashed")
        return plot

    def witness(self) -> Quantities:
        from solvers.witness.numerics import tensor
        from solvers.witness.second_runs import alike, scaled
        from solvers.witness.transport_plans import earth_moved

        x, y = self.x or range(len(self.p)), self.y or self.x or range(len(self.q))
        found, back = earth_moved(self.p, x, self.q, y), earth_moved(self.q, y, self.p, x)["answer"]
        mixed = earth_moved(self.p, x, scaled(self.p + self.q, Fraction(1, 2)), [*map(Fraction, (*x, *y))])["answer"]
        found["cuts"] = tensor([*x, *y]).unique()[:-1]
        return {**found, "symmetric": alike(back, found["answer"]), "mixing_halves": alike(2 * mixed, found["answer"])}

    def mistakes(self) -> Iterator[Mistake]:
        w = self.solve()
        yield Mistake("mean-gap", "You only compared the means, so moves in opposite directions cancelled.", w.mean_gap)
        yield Mistake("unit-steps", "You ignored how far apart the points are.", total(w.gaps))
        pairs = product(zip(self.p, self.xs, strict=True), zip(self.q, self.ys, strict=True))
        cost = total(a * b * abs(x - y) for (a, x), (b, y) in pairs)
        yield Mistake("independent-plan", "You paired the points independently, which is not the cheapest plan.", cost)
        if self.xs == self.ys:
            moved = total(abs(a - b) for a, b in zip(self.p, self.q, strict=True)) / 2
            yield Mistake("total-variation", "You found how much mass differs, not the cost of moving it.", moved)
        if w.surpluses:
            local = self.varied(surpluses=[b - a for a, b in zip([0, *w.surpluses], w.surpluses, strict=False)])
            message = "You compared the masses at each point, not the cumulative masses."
            yield Mistake("not-cumulative", message, local)
        yield Mistake("squared-scale", "You squared the factor of 2.", {"stretched": 4 * w.answer})
        yield Mistake("added-shift", "You added the shift, but it shortens some moves.", {"shifted": w.answer + 1})

    def claims(self) -> Iterator[Claim]:
        yield Claim(
            "symmetric",
            "The cheapest way to move $Q$ on to $P$ costs the same as the cheapest way to move $P$ on to $Q$.",
            "Any plan can be run backwards at the same cost.",
            opposite="The cheapest way to move $Q$ on to $P$ costs more than the cheapest way to move $P$ on to $Q$.",
        )
        mixing = "Replacing $Q$ by an equal mixture of $P$ and $Q$ would reduce $W_1$ by"
        if self.solve().answer:
            yield Claim(
                "mixing_halves",
                f"{mixing} exactly half.",
                "The gap between the cumulative distributions would be halved everywhere.",
                opposite=f"{mixing} less than half.",
            )
