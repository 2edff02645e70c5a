"""The likelihood of a coin's bias, from a sequence or from a count."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import Answer, Claim, Decimal, Mistake, Probability, Quantities, Rng, require
from solvers.exact.reals import log
from templates.likelihood.coins import Coin

MOST_FLIPS = 1000
NEAREST_TO_AN_END = Fraction(1, 10_000)

_HALF = Fraction(1, 2)
TRIALS = r"""<< this.words[0] >> with probability $\theta$, independently at each << this.words[1] >>.
    In << flips | counted(this.words[1]) >>, the number of << this.words[2] >> is <<heads>>"""


def _working(theta: str, quantity: str) -> str:
    """The likelihood or its logarithm, written out at the value named `theta`."""
    return rf"""$<% if not ordered %> << this.orders_shown >> << "+" if logarithm else "\\times" >> <% endif %>
    <% for count, chance in [(heads, {theta}), (this.tails, 1 - {theta})] if count %>
    <% if logarithm %> << "" if loop.first else "+" >> <<count>> \ln <<chance>>
    <% else %> << "" if loop.first else "\\times" >> <<chance>>^<<count>> <% endif %> <% endfor %>
    << {quantity} | equals >>$."""


class Flips(Coin):
    def check(self) -> None:
        super().check()
        require(self.flips, "flips must be 1 or more")
        require(self.flips <= MOST_FLIPS, f"flips is beyond the limit of {MOST_FLIPS:,}")

    @property
    def best_theta(self) -> Fraction:
        return Fraction(self.heads, self.flips)

    def best_claim(self, text: str, places: int = 3) -> Claim:
        return Claim(
            "best_theta",
            text,
            why=r"The maximum-likelihood estimate is $\frac{<<heads>>}{<<flips>>} << best_theta | equals >>$.",
            kind=Decimal(0, 1, places=places),
            wrong=[1 - self.best_theta, Fraction(self.heads + 1, self.flips + 2), _HALF],
        )


class CoinLikelihood(Flips):
    """Likelihood or log-likelihood of a coin's bias, from a sequence or from a count."""

    id = "coin-likelihood"
    minutes = 2
    setup = (
        TRIALS
        + r"""<% if ordered %>, and the outcomes were recorded in order. The likelihood $L(\theta)$ is the probability
        of that one sequence.
        <% else %>; the order was not recorded. The likelihood $L(\theta)$ is the probability of that count.
        <% endif %>"""
    )
    ask = r"What is $<< this.symbol >>(<<theta>>)$<% if logarithm %>, with its sign<% endif %>?"
    steps = (
        r"""With $h$ << this.words[2] >> in $N$ trials, any one sequence has probability
        $\theta^h (1 - \theta)^{N - h}$.""",
        r"""<% if not ordered %> The number of sequences with this count is
        $\frac{N!}{h! \, (N - h)!} = << this.orders_written >>$. <% endif %>""",
        "So $<< this.symbol >>(<<theta>>)$ is " + _working("theta", "answer"),
    )

    theta: Probability
    ordered: bool = True
    logarithm: bool = False

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        ordered, logarithm = rng.chance(0.55), rng.chance(0.4)
        flips = rng.integer(4, 9) if not ordered else rng.integer(6, 20) if logarithm else rng.integer(3, 5)
        drawn = cls(
            heads=rng.integer(1, flips - 1),
            flips=flips,
            theta=rng.decimal(0.15, 0.85, 0.05),
            ordered=ordered,
            logarithm=logarithm,
            setting=rng.choice(("coin", "coin", "advert", "parts")),
        )
        require(drawn.theta not in (_HALF, drawn.best_theta), "the coin is fair, or fits best")
        require(logarithm or drawn.likelihood(drawn.theta) >= 0.02, "the likelihood is tiny")
        return drawn

    @property
    def symbol(self) -> str:
        return r"\ln L" if self.logarithm else "L"

    @property
    def orders(self) -> int:
        return math.comb(self.flips, self.heads)

    @property
    def orders_written(self) -> str:
        factorials = rf"\frac{{{self.flips}!}}{{{self.heads}! \, {self.tails}!}}"
        return str(self.orders) if self.orders < 10**9 else factorials

    @property
    def orders_shown(self) -> str:
        return r"\ln " * self.logarithm + self.orders_written

    @property
    def places(self) -> int:
        return 3 if self.logarithm else 4

    def answer_kind(self) -> Answer:
        return Decimal(high=0) if self.logarithm else Decimal(0, 1, places=self.places)

    def check(self) -> None:
        super().check()
        require(
            not 0 < min(self.theta, 1 - self.theta) < NEAREST_TO_AN_END,
            "theta is nearer to 0 or 1 than the limit of 0.0001",
        )
        require(
            self.likelihood(self.theta) or not self.logarithm,
            "the data are impossible at this theta, so the log-likelihood is minus infinity",
        )
        require(
            self.logarithm or not 0 < self.likelihood(self.theta) < 1e-26,
            "the likelihood is below the limit of 1e-26, so ask for its logarithm with logarithm=true",
        )

    def likelihood(self, theta: Fraction) -> Fraction:
        return (1 if self.ordered else self.orders) * theta**self.heads * (1 - theta) ** self.tails

    def asked(self, likelihood: Fraction) -> Fraction | None:
        return likelihood if not self.logarithm else log(likelihood) if likelihood else None

    def solve(self) -> Quantities:
        thetas = {"answer": self.theta, "fair": _HALF, "peak": self.best_theta}
        found = {name: self.asked(self.likelihood(theta)) for name, theta in thetas.items()}
        return {**found, "half": _HALF, "best_theta": self.best_theta}

    def witness(self) -> Quantities:
        from solvers.witness.bayes import coin_mode
        from solvers.witness.likelihood_fits import coin_log_likelihood

        best = coin_mode(self.heads, self.tails)
        thetas = {"answer": float(self.theta), "fair": 0.5, "peak": best}
        logs = {name: coin_log_likelihood(self.heads, self.flips, at, self.ordered) for name, at in thetas.items()}
        return {"best_theta": best, **{name: value if self.logarithm else value.exp() for name, value in logs.items()}}

    def slips(self, theta: Fraction) -> Iterator[Mistake]:
        right, orders = self.likelihood(theta), 1 if self.ordered else self.orders
        if self.ordered:
            yield Mistake(
                "every-order",
                "You multiplied by the number of orders, but the data are one sequence.",
                self.asked(right * self.orders),
            )
        else:
            yield Mistake("one-order", "You left out the binomial coefficient.", self.asked(right / orders))
        yield Mistake("swapped", r"You swapped $\theta$ and $1 - \theta$.", self.asked(self.likelihood(1 - theta)))
        yield Mistake(
            "one-outcome", r"You left out the factors of $1 - \theta$.", self.asked(orders * theta**self.heads)
        )
        if self.logarithm and right:
            yield Mistake("base-ten", "You used logarithms to base 10.", log(right, "10"))
            yield Mistake("sign", "You gave the negative log-likelihood.", -log(right))

    def mistakes(self) -> Iterator[Mistake]:
        return self.slips(self.theta)

    def claims(self) -> Iterator[Claim]:
        yield Claim("answer", "$<< this.symbol >>(<<theta>>)$ is << value >>.")
        yield self.best_claim(r"$L(\theta)$ is largest when $\theta$ is << value >>.", self.places)
        yield Claim(
            "fair",
            "$<< this.symbol >>(0.5)$ is << value >>.",
            why=_working("half", "fair"),
            wrong=[slip.value for slip in self.slips(_HALF)],
        )
        yield Claim(
            "peak",
            r"The largest value of $<< this.symbol >>(\theta)$ is << value >>.",
            why=r"At $\theta = h / N$ it is " + _working("best_theta", "peak"),
            wrong=[slip.value for slip in self.slips(self.best_theta)],
        )
