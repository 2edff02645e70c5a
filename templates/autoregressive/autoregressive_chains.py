"""A joint probability by the chain rule."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Literal, Self

from drills import Answer, Claim, Decimal, Mistake, Natural, Probability, Quantities, Rng, Row, Template, require
from solvers.exact.reals import log, ratio, total

_MOST_BITS = 12
_RAREST = Fraction(1, 10**6)


class ChainRule(Template):
    """Probability or log-loss of a binary sequence under an autoregressive model."""

    id = "chain-rule"
    topic = "autoregressive"
    answer = Decimal(low=0)
    difficulty = 2
    marks = 2
    minutes = 3
    setup = r"""
        An autoregressive model generates << x | length | counted("binary " ~ setting) >><% if x | length > 1 %>
        in order, each depending on the earlier ones only as the table shows<% endif %>.
        << table(["Conditional", "Value"], this.rows) >>
        Let $x = (<<x>>)$.
    """
    ask = "What is << this.wanted >>?"
    steps = (
        r"""By the chain rule, $P(x) = \prod_i P(x_i \mid x_1, \ldots, x_{i-1})$. Where $x_i = 0$, the factor is 1
        minus the table's value.""",
        r"""$P(x) <% if x | length > 1 %> = << factors | join(" \\times ") >> <% endif %>
        << probability | equals >>$.""",
        r"""<% if asked == "nats" %> $-\ln << probability | approx >> << answer | equals >>$ nats.
        <% elif asked == "bits" %> $-\log_2 << probability | approx >> << answer | equals >>$ bits.
        <% elif asked == "bits-per-dim" %> $-\log_2 << probability | approx >> << bits | equals >>$ bits, or
        $<< bits | approx >> / << x | length >> << answer | equals >>$ per dimension. <% endif %>""",
    )

    p: Row[Row[Probability]]  # each variable's chance of 1, after each setting (00, 01, ...) of those just before it
    x: Row[Natural]
    asked: Literal["probability", "nats", "bits", "bits-per-dim"] = "probability"
    setting: Literal["variable", "pixel", "token"] = "variable"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        tenths = [Fraction(tenth, 10) for tenth in (1, 2, 3, 4, 6, 7, 8, 9)]
        p = [rng.sample(tenths, size) for size in rng.choice(((1, 2, 4), (1, 2, 4), (1, 2, 2, 2)))]
        x = rng.shuffled([0, 1, *(rng.integer(0, 1) for _ in p[2:])])
        drawn = cls(
            p=tuple(p),
            x=tuple(x),
            asked=rng.choice(("probability", "probability", "nats", "bits", "bits-per-dim")),
            setting=rng.choice(("variable", "pixel", "token")),
        )
        require(prod(drawn.factors(x)) >= 0.02, "the probability is too small to round well")
        return drawn

    def check(self) -> None:
        require(len(self.x) == len(self.p), "p needs a row for each entry of x, as in p=[[0.6],[0.3,0.8]] x=1,0")
        require(len(self.x) <= _MOST_BITS, f"the limit is {_MOST_BITS} variables")
        require(max(self.x) <= 1, "x holds only 0 and 1")
        for place, row in enumerate(self.p):
            sizes = [2**memory for memory in range(place + 1)]
            require(len(row) in sizes, f"row {place + 1} of p needs a length among {sizes}")
            require(all(not 0 < min(p, 1 - p) < _RAREST for p in row), "the limit on a chance above 0 is 1e-6")
        require(
            self.asked == "probability" or all(self.factors(self.x)), "x has probability 0, so its loss is infinite"
        )

    def answer_kind(self) -> Answer:
        if self.asked == "probability":
            return Decimal(0, 1)
        return Decimal(low=0, log_base="e" if self.asked == "nats" else "2")

    @property
    def wanted(self) -> str:
        unit = "bits per dimension" if self.asked == "bits-per-dim" else self.asked
        return "the probability of $x$" if unit == "probability" else f"the negative log-likelihood of $x$ in {unit}"

    @property
    def rows(self) -> Iterator[tuple[str, Fraction]]:
        for number, row in enumerate(self.p, 1):
            memory = len(row).bit_length() - 1
            for before, chance in zip(product((0, 1), repeat=memory), row, strict=True):
                given = ", ".join(f"x_{{{place}}} = {bit}" for place, bit in enumerate(before, number - memory))
                yield f"$P(x_{{{number}}} = 1" + (rf" \mid {given})$" if given else ")$"), chance

    def chances(self, bits: Sequence[int]) -> list[Fraction]:
        """The table's entries along these first bits."""
        contexts = (int("".join(map(str, (0, *bits[:place]))), 2) for place in range(len(bits)))
        return [row[context % len(row)] for row, context in zip(self.p, contexts, strict=False)]

    def factors(self, bits: Sequence[int]) -> list[Fraction]:
        return [chance if bit else 1 - chance for chance, bit in zip(self.chances(bits), bits, strict=True)]

    def score(self, probability: Fraction | int) -> Fraction | None:
        if self.asked == "probability":
            return Fraction(probability)
        per = len(self.x) if self.asked == "bits-per-dim" else 1
        return -log(probability, "e" if self.asked == "nats" else "2") / per if probability else None

    def marginal(self, place: int) -> Fraction:
        return total(prod(self.factors((*before, 1))) for before in product((0, 1), repeat=place))

    def solve(self) -> Quantities:
        probability = prod(self.factors(self.x))
        found = {"answer": self.score(probability), "factors": self.factors(self.x), "probability": probability}
        if len(self.x) > 1:
            both, second = prod(self.factors((1, 1))), self.marginal(1)
            found |= {"both": both, "second": second, "backwards": ratio(both, second)}
        return found | {
            "bits": -log(probability, "2") if probability else None,
            "zeros": prod(self.factors([0] * len(self.x))),
        }

    def witness(self) -> Quantities:
        from solvers.witness.conditional_tables import binary_joint

        joint = binary_joint(self.p)
        own = joint[self.x]
        scores = {
            "probability": own,
            "nats": -own.log(),
            "bits": -own.log2(),
            "bits-per-dim": -own.log2() / joint.dim(),
        }
        found = {"answer": scores[self.asked], "zeros": joint.flatten()[0]}
        if self.has_posterior:
            found |= {"second": joint[:, 1].sum(), "backwards": joint[1, 1].sum() / joint[:, 1].sum()}
        return found

    @property
    def has_posterior(self) -> bool:
        return len(self.x) > 1 and self.marginal(1) > 0

    def mistakes(self) -> Iterator[Mistake]:
        x, factors = self.x, self.factors(self.x)
        alone = [self.marginal(place) if bit else 1 - self.marginal(place) for place, bit in enumerate(x)]
        yield Mistake(
            "no-complement", "You used the chance of a 1 where the value is 0.", self.score(prod(self.chances(x)))
        )
        yield Mistake("last-factor", "You used only the last conditional.", self.score(factors[-1]))
        yield Mistake("no-first-factor", "You left out the factor for $x_1$.", self.score(prod(factors[1:])))
        yield Mistake(
            "marginals", "You multiplied marginals, as if the values were independent.", self.score(prod(alone))
        )
        if self.asked != "probability":
            scale = 1 / log(2) if self.asked == "nats" else log(2)
            yield Mistake("wrong-base", "You used logarithms to the wrong base.", self.solve()["answer"] * scale)
        if self.asked == "bits-per-dim":
            yield Mistake("total", "You did not divide by the number of dimensions.", self.solve()["bits"])

    def claims(self) -> Iterator[Claim]:
        chance, zeros = Decimal(0, 1), [0] * len(self.x)
        yield Claim("answer", f"T{self.wanted[1:]} is << value >>.")
        yield Claim(
            "zeros",
            "The probability that every value is 0 is << value >>.",
            why=r"""$<< this.factors([0] * x | length) | join(" \\times ") >> << zeros | equals >>$.""",
            kind=chance,
            wrong=[prod(self.chances(zeros)), self.factors(zeros)[-1], prod(1 - row[-1] for row in self.p)],
        )
        if self.has_posterior:
            first, row, both = self.p[0][0], self.p[1], self.solve()["both"]
            yield Claim(
                "second",
                "$P(x_2 = 1)$ is << value >>.",
                why=r"""Sum over $x_1$: $<< 1 - p[0][0] >> \times << p[1][0] >> + << p[0][0] >> \times
                << p[1][-1] >> << second | equals >>$.""",
                kind=chance,
                wrong=[(row[0] + row[-1]) / 2, both, first * row[0] + (1 - first) * row[-1]],
            )
            yield Claim(
                "backwards",
                r"$P(x_1 = 1 \mid x_2 = 1)$ is << value >>.",
                why="""By Bayes' rule it is $P(x_1 = 1, x_2 = 1)$ over $P(x_2 = 1)$, or
                $<<both>> / <<second>> << backwards | equals >>$.""",
                kind=chance,
                wrong=[first, row[-1], both, row[-1] / (row[0] + row[-1])],
            )
