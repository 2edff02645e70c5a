"""The elastic-net penalty, in either of its usual forms."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import Claim, Decimal, Exact, Mistake, NonNegative, Probability, Quantities, Rng, Row, Template, require
from solvers.exact.reals import dot, sqrt, total
from templates.common.worked_vectors import signed


class ElasticNet(Template):
    """Objective of a linear model with an elastic-net penalty."""

    id = "elastic-net"
    topic = "regularisation"
    answer = Decimal(low=0)
    minutes = 3
    setup = r"""
        A linear model has weights $w = (<<w>>)$<% if b %> and bias $b = <<b>>$<% endif %>.
        <% if loss is none %> Its elastic-net penalty is
        <% else %> Its loss on the training data is $L = <<loss>>$. It is trained to minimise $J = L + R$, with the
        elastic-net penalty <% endif %>
        <% if alpha is none %>
        $$R = \lambda_1 \lVert w \rVert_1 + << "\\frac{\\lambda_2}{2}" if this.halved else "\\lambda_2" >>
        \lVert w \rVert_2^2,$$
        where $\lambda_1 = <<l1>>$ and $\lambda_2 = <<l2>>$.
        <% else %>
        $$R = \alpha \rho \lVert w \rVert_1 +
        << "\\frac{\\alpha (1 - \\rho)}{2}" if this.halved else "\\alpha (1 - \\rho)" >> \lVert w \rVert_2^2,$$
        where $\alpha = <<alpha>>$ and $\rho = <<l1_ratio>>$.
        <% endif %>
    """
    ask = """What is $<< "R" if loss is none else "J" >>$?"""
    steps = (
        r"""$\lVert w \rVert_1$ adds up the weights' absolute values, and $\lVert w \rVert_2^2$ their squares.
        <% if b %> The bias is not penalised. <% endif %>""",
        r"""$\lVert w \rVert_1 = << w | map("abs") | join(" + ") >> = <<absolute>>$.""",
        r"""$\lVert w \rVert_2^2 = << squares | join(" + ") >> = << squares | sum >>$.""",
        r"""<% if alpha is not none or this.halved %> Their coefficients are <<lasso>> and <<ridge>>. <% endif %>
        $R = <<lasso>> \times <<absolute>> + <<ridge>> \times << squares | sum >> << penalty | equals >>$.""",
        r"<% if loss is not none %> $J = <<loss>> + << penalty | approx >> << answer | equals >>$. <% endif %>",
    )

    w: Row[Exact]
    l1: NonNegative | None = None
    l2: NonNegative | None = None
    alpha: NonNegative | None = None
    l1_ratio: Probability | None = None
    half: bool | None = None  # if left out: a half with alpha and l1_ratio, as in scikit-learn, and otherwise none
    loss: NonNegative | None = None
    b: Exact = Fraction()

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        step, mixed = rng.choice((0.5, 0.5, 1)), rng.chance(0.5)
        w = [-rng.decimal(step, 3, step), *signed(rng, rng.integer(2, 3), 4, step)]
        l1, l2 = rng.sample([Fraction(percent, 100) for percent in (5, 10, 20, 30, 40, 50)], 2)
        return cls(
            w=tuple(rng.shuffled(w + [Fraction()] * rng.chance(0.25))),
            l1=None if mixed else l1,
            l2=None if mixed else l2,
            alpha=2 * l1 if mixed else None,
            l1_ratio=Fraction(rng.choice((20, 25, 30, 40, 60, 70, 75, 80)), 100) if mixed else None,
            half=rng.chance(0.7 if mixed else 0.2),
            loss=rng.decimal(0.5, 6) if rng.chance(0.7) else None,
            b=signed(rng, 1, 3, step)[0] if rng.chance(0.5) else Fraction(),
        )

    @property
    def halved(self) -> bool:
        return self.alpha is not None if self.half is None else self.half

    @property
    def strengths(self) -> tuple[Fraction, Fraction]:
        """Of the two norms, before any half."""
        if self.alpha is not None and self.l1_ratio is not None:
            return self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio)
        return self.l1 or Fraction(), self.l2 or Fraction()

    def check(self) -> None:
        given = {name for name in ("l1", "l2", "alpha", "l1_ratio") if getattr(self, name) is not None}
        require(given in ({"l1", "l2"}, {"alpha", "l1_ratio"}), "give either l1 and l2, or alpha and l1_ratio")

    def solve(self) -> Quantities:
        lasso, ridge = self.strengths[0], self.strengths[1] / (2 if self.halved else 1)
        absolute, squared = total(map(abs, self.w)), dot(self.w, self.w)
        penalty = lasso * absolute + ridge * squared
        slopes = [lasso * ((weight > 0) - (weight < 0)) + 2 * ridge * weight for weight in self.w]
        return {
            "answer": (self.loss or 0) + penalty,
            "lasso": lasso,
            "ridge": ridge,
            "absolute": absolute,
            "squares": [weight**2 for weight in self.w],
            "penalty": penalty,
            "doubled": 2 * lasso * absolute + 4 * ridge * squared,
            "slope": slopes[self.lowest],
        }

    @property
    def lowest(self) -> int:
        """The weight that a claim differentiates by: a negative one, where there is one."""
        return self.w.index(min(self.w))

    def witness(self) -> Quantities:
        from solvers.witness.regularisation import elastic_net

        found = elastic_net(self.w, *self.strengths, self.halved)
        return {"answer": float(self.loss or 0) + found["penalty"], "slope": found.pop("slopes")[self.lowest], **found}

    def mistakes(self) -> Iterator[Mistake]:
        found, loss = self.solve(), self.loss or 0
        lasso, ridge, absolute, squared = found["lasso"], found["ridge"], found["absolute"], total(found["squares"])

        def objective(first: Fraction, second: Fraction) -> Fraction:
            return Fraction(loss + lasso * first + ridge * second)

        yield Mistake("signed", "You added the weights with their signs.", objective(total(self.w), squared))
        yield Mistake("root", "You used the $L_2$ norm, not its square.", objective(absolute, sqrt(squared)))
        yield Mistake("swapped", "You gave each norm the other's coefficient.", objective(squared, absolute))
        yield Mistake("bias", "You penalised the bias too.", objective(absolute + abs(self.b), squared + self.b**2))
        if self.halved:
            yield Mistake("no-half", "You left out the half on the squared norm.", objective(absolute, 2 * squared))
        if loss:
            yield Mistake("penalty-only", "You gave the penalty without the loss.", found["penalty"])

    def claims(self) -> Iterator[Claim]:
        found, weight = self.solve(), self.w[self.lowest]
        lasso, ridge, penalty = found["lasso"], found["ridge"], found["penalty"]
        yield Claim("answer", f"${'R' if self.loss is None else 'J'}$ is << value >>.")
        yield Claim(
            "absolute",
            r"$\lVert w \rVert_1$ is << value >>.",
            wrong=[abs(total(self.w)), found["absolute"] + abs(self.b), max(map(abs, self.w))],
        )
        yield Claim(
            "doubled",
            "If every weight were doubled, $R$ would be << value >>.",
            why=r"""The first term doubles and the second quadruples:
            $2 \times << lasso * absolute >> + 4 \times << ridge * squares | sum >> << doubled | equals >>$.""",
            wrong=[2 * penalty, 4 * penalty],
        )
        if weight:
            yield Claim(
                "slope",
                rf"$\partial R / \partial w_{{{self.lowest + 1}}}$ is << value >>.",
                why=rf"""The slope of $\lvert w_i \rvert$ is the weight's sign:
                ${"-" * (weight < 0)}<<lasso>> + 2 \times <<ridge>> \times << w[this.lowest] >>
                << slope | equals >>$.""",
                kind=Decimal(),
                wrong=[lasso + 2 * ridge * weight, found["slope"] - ridge * weight, (lasso + 2 * ridge) * weight],
            )
