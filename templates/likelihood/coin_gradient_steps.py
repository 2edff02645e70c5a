"""A gradient step on a coin's negative log-likelihood."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import Answer, Claim, Decimal, Exact, Mistake, Positive, Probability, Quantities, Rng, require
from solvers.exact.activations import sigmoid
from solvers.exact.reals import log
from templates.likelihood.coin_likelihoods import NEAREST_TO_AN_END, TRIALS, Flips

LARGEST_LOGIT = 20
LARGEST_RATE = 100


class CoinGradientStep(Flips):
    """One gradient step on a coin's negative log-likelihood, in its bias or in its logit."""

    id = "coin-gradient-step"
    difficulty = 2
    marks = 3
    minutes = 4
    setup = (
        TRIALS
        + r""". The loss $J$ is the negative log-likelihood of the observed sequence, in nats,
        << "averaged" if average else "summed" >> over the << this.words[1] >>s.
        <% if logit is none %> Gradient descent on $\theta$ starts at $\theta = <<theta>>$
        <% else %> The model sets $\theta = 1 / (1 + e^{-w})$. Gradient descent on $w$ starts at $w = <<logit>>$
        <% endif %> with learning rate $\eta = <<rate>>$."""
    )
    ask = r"What is $\theta$ after one step?"
    steps = (
        r"""With $h$ << this.words[2] >> in $N$ trials,
        $$<< "N J" if average else "J" >> = -h \ln \theta - (N - h) \ln(1 - \theta).$$
        Its derivative in $<< this.parameter >>$ is
        <% if logit is none %> $\frac{N - h}{1 - \theta} - \frac{h}{\theta}$.
        <% else %> $N \theta - h$, because $\frac{d\theta}{dw} = \theta (1 - \theta)$. <% endif %>""",
        r"""<% if logit is none %> Here that is $\frac{<< this.tails >>}{<< 1 - theta >>} - \frac{<<heads>>}{<<theta>>}
        <% else %> At the start $\theta << before | equals >>$, so that is $<<flips>> \times <<before>> - <<heads>>
        <% endif %> << summed | equals >>$.
        <% if average %> Dividing by <<flips>> gives the derivative of $J$, $<< gradient | approx >>$. <% endif %>""",
        r"""Step against the gradient: $<< this.parameter >> \leftarrow << this.start >> - <<rate>> \times
        << gradient | approx >> << moved | equals >>$.
        <% if not 0 <= answer <= 1 %> That is no probability, so the learning rate is too large. <% endif %>""",
        r"""<% if logit is not none %> $\theta = 1 / (1 + e^{<< (-moved) | approx >>}) << answer | equals >>$.
        <% endif %>""",
    )

    rate: Positive
    theta: Probability | None = None
    logit: Exact | None = None
    average: bool = False

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        data, average = cls.draw_data(rng, 20), rng.chance(0.4)
        if rng.chance(0.4):
            rate = rng.decimal(0.5, 2, 0.5) if average else rng.decimal(0.05, 0.25, 0.05)
            drawn = cls(**data, average=average, rate=rate, logit=rng.decimal(-1.5, 1.5, 0.5))
        else:
            rate = rng.decimal(0.05, 0.2, 0.05) if average else rng.decimal(0.005, 0.02, 0.005)
            drawn = cls(**data, average=average, rate=rate, theta=rng.decimal(0.2, 0.8, 0.1))
        after = drawn.solve()["answer"]
        require(0.05 < after < 0.95 and abs(after - drawn.before) > 0.02, "the step is too long or too short")
        return drawn

    @property
    def parameter(self) -> str:
        return r"\theta" if self.logit is None else "w"

    @property
    def start(self) -> Fraction:
        return self.theta or self.logit or Fraction()

    @property
    def before(self) -> Fraction:
        return self.theta_at(self.start)

    @property
    def divisor(self) -> int:
        return self.flips if self.average else 1

    def theta_at(self, parameter: Fraction) -> Fraction:
        return parameter if self.logit is None else sigmoid(parameter)

    def after(self, gradient: Fraction) -> Fraction:
        return self.theta_at(self.start - self.rate * gradient)

    def answer_kind(self) -> Answer:
        return self.answer if 0 <= self.solve()["answer"] <= 1 else Decimal()

    def check(self) -> None:
        super().check()
        require((self.theta is None) != (self.logit is None), "give either theta or logit as the starting point")
        require(self.rate <= LARGEST_RATE, f"rate is beyond the limit of {LARGEST_RATE}")
        require(abs(self.start) <= LARGEST_LOGIT, f"logit is beyond the limit of {LARGEST_LOGIT} either way")
        require(
            self.theta is None or min(self.theta, 1 - self.theta) >= NEAREST_TO_AN_END,
            "theta is limited to the range from 0.0001 to 0.9999, as the loss has no gradient at 0 or 1",
        )

    def solve(self) -> Quantities:
        theta = self.before
        by_logit = self.flips * theta - self.heads
        by_theta = by_logit / (theta * (1 - theta))
        summed = by_theta if self.logit is None else by_logit
        gradient = summed / self.divisor
        return {
            "answer": self.after(gradient),
            "before": theta,
            "unchanged": theta,
            "summed": summed,
            "gradient": gradient,
            "other_gradient": (by_logit if self.logit is None else by_theta) / self.divisor,
            "moved": self.start - self.rate * gradient,
            "loss": -(self.heads * log(theta) + self.tails * log(1 - theta)) / self.divisor,
            "best_theta": self.best_theta,
        }

    def witness(self) -> Quantities:
        from solvers.witness.bayes import coin_mode
        from solvers.witness.likelihood_fits import coin_step

        found = coin_step(self.heads, self.flips, self.start, self.rate, self.logit is not None, self.average)
        return {**found, "best_theta": coin_mode(self.heads, self.tails)}

    def wrong_gradients(self) -> Iterator[tuple[str, str, Fraction]]:
        found, theta = self.solve(), self.before
        yield "uphill", "You stepped up the loss, not down.", -found["gradient"]
        if self.average:
            yield "summed", "You summed the loss instead of averaging it.", found["summed"]
        else:
            yield "averaged", "You averaged the loss instead of summing it.", found["summed"] / self.flips
        if self.logit is None:
            inner = -(self.heads / theta + self.tails / (1 - theta)) / self.divisor
            yield "inner-sign", r"You missed the minus sign in the derivative of $\ln(1 - \theta)$.", inner
            yield "logit-gradient", r"You used the derivative in the logit, not in $\theta$.", found["other_gradient"]
        else:
            yield "no-chain-rule", r"You used the derivative in $\theta$, not in $w$.", found["other_gradient"]

    def mistakes(self) -> Iterator[Mistake]:
        for id, message, gradient in self.wrong_gradients():
            yield Mistake(id, message, self.after(gradient))
        yield Mistake("converged", "You gave the maximum-likelihood estimate, not one step.", self.best_theta)
        if self.logit is not None:
            yield Mistake("logit", r"You gave the new $w$, not $\theta$.", self.solve()["moved"])

    def claims(self) -> Iterator[Claim]:
        loss = self.solve()["loss"]
        yield Claim("answer", r"After one step, $\theta$ is << value >>.")
        yield self.best_claim(r"$J$ is smallest when $\theta$ is << value >>.")
        yield Claim(
            "gradient",
            "At the start, the derivative of $J$ with respect to $<< this.parameter >>$ is << value >>.",
            kind=Decimal(),
            wrong=[gradient for _, _, gradient in self.wrong_gradients()],
        )
        yield Claim(
            "loss",
            "At the start, $J$ is << value >>.",
            why=r"""$-(<<heads>> \ln <<before>> + << this.tails >> \ln << 1 - before >>)
            <% if average %> / <<flips>> <% endif %> << loss | equals >>$.""",
            kind=Decimal(low=0),
            wrong=[loss / log(10), loss / log(2), loss * self.flips if self.average else loss / self.flips],
        )
