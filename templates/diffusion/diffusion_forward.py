"""A diffusion model's forward process."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf, prod
from typing import Self

from drills import Claim, Count, Decimal, Exact, Mistake, Probability, Quantities, Rng, Row, Template, require
from solvers.exact.reals import ratio, sqrt, total


class DiffusionForward(Template):
    """A noisy sample from a diffusion model's forward process, in one jump."""

    id = "diffusion-forward"
    topic = "diffusion"
    answer = Decimal()
    difficulty = 2
    marks = 2
    minutes = 4
    setup = r"""
        Each step of a diffusion model's forward process draws $x_t$ from a Gaussian with mean
        $\sqrt{1 - \beta_t} \, x_{t-1}$ and variance $\beta_t$.
        <% if betas %> The schedule begins <% for beta in betas %>
        $\beta_<< loop.index >> = <<beta>>$<< "." if loop.last else "," >> <% endfor %>
        <% else %> At a certain step $t$, the product of $1 - \beta_s$ over $s = 1, \dots, t$ is
        $\bar{\alpha}_t = <<alpha_bar>>$. <% endif %>
        A pixel starts at $x_0 = <<x0>>$. For training, $x_{<<time>>}$ is drawn from $q(x_{<<time>>} \mid x_0)$ in one
        jump by the reparameterisation trick, with the standard normal draw $\epsilon = <<noise>>$.
    """
    ask = "What is $x_{<<time>>}$?"
    steps = (
        r"""With $\bar{\alpha}_t$ the product of $1 - \beta_s$ up to step $t$, the steps combine into
        $$x_t = \sqrt{\bar{\alpha}_t} \, x_0 + \sqrt{1 - \bar{\alpha}_t} \, \epsilon.$$""",
        r"""<% if betas %> $\bar{\alpha}_{<<time>>} <% if factors | length > 1 %> = << factors | join(" \\times ") >>
        <% endif %> << kept | equals >>$. <% endif %>""",
        r"""The mean is $\sqrt{<< kept | approx >>} \times <<x0>> << mean | equals >>$, and the standard deviation is
        $\sqrt{<< variance | approx >>} << deviation | equals >>$.""",
        r"$x_{<<time>>} = << mean | approx >> + << deviation | approx >> \times <<noise>> << answer | equals >>$.",
    )

    x0: Exact
    noise: Exact
    betas: Row[Probability] | None = None
    t: Count | None = None
    alpha_bar: Probability | None = None

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        x0, noise = (rng.choice((-1, 1)) * rng.decimal(0.2, high) for high in (1, 1.8))
        if rng.chance(0.25):
            drawn = cls.model_validate(
                {"x0": x0, "noise": noise, "alpha_bar": rng.choice((0.09, 0.16, 0.2, 0.25, 0.36, 0.4, 0.64, 0.8, 0.81))}
            )
        else:
            first, rise = rng.choice((0.05, 0.1, 0.1, 0.2)), rng.choice((0.05, 0.1))
            betas = [Fraction(str(first)) + step * Fraction(str(rise)) for step in range(rng.integer(3, 4))]
            drawn = cls.model_validate({"x0": x0, "noise": noise, "betas": betas, "t": rng.integer(2, len(betas))})
        require(abs(drawn.solve()["answer"]) >= 0.05, "the sample is nearly 0")
        return drawn

    def check(self) -> None:
        require((self.betas is None) != (self.alpha_bar is None), "give either betas or alpha_bar")
        if self.t:
            require(self.betas, "t is a place in betas, so it does not go with alpha_bar")
            require(self.t <= len(self.schedule), f"t is a place in betas, from 1 to {len(self.betas or ())}")

    @property
    def schedule(self) -> tuple[Fraction, ...]:
        """The variances of the steps taken. A given product acts as one large step."""
        return (self.betas or ())[: self.t] if self.alpha_bar is None else (1 - self.alpha_bar,)

    def sample(self, kept: Fraction) -> Fraction:
        return sqrt(kept) * self.x0 + sqrt(1 - kept) * self.noise

    def solve(self) -> Quantities:
        factors = [1 - beta for beta in self.schedule]
        kept = Fraction(prod(factors))
        return {
            "answer": self.sample(kept),
            "unchanged": self.x0,
            "time": len(factors) if self.betas else "t",
            "factors": factors,
            "kept": kept,
            "mean": sqrt(kept) * self.x0,
            "variance": 1 - kept,
            "deviation": sqrt(1 - kept),
            "snr": kept / (1 - kept) if kept < 1 else inf,
        }

    def witness(self) -> Quantities:
        from solvers.witness.diffusion import noised

        return noised(self.schedule, self.x0, self.noise)

    def mistakes(self) -> Iterator[Mistake]:
        x0, noise, kept = self.x0, self.noise, self.solve()["kept"]
        yield Mistake("no-roots", "You left out both square roots.", kept * x0 + (1 - kept) * noise)
        yield Mistake(
            "variance", "You scaled the noise by the variance, not its root.", sqrt(kept) * x0 + (1 - kept) * noise
        )
        yield Mistake("swapped", "You exchanged the weights of the signal and the noise.", self.sample(1 - kept))
        yield Mistake("unscaled", "You added the noise without shrinking $x_0$.", x0 + sqrt(1 - kept) * noise)
        if self.betas:
            last = self.sample(1 - self.schedule[-1])
            yield Mistake("last-step", r"You used the last step's $1 - \beta_t$ alone, not the product.", last)

    def claims(self) -> Iterator[Claim]:
        found, betas = self.solve(), self.schedule
        kept, given = found["kept"], r"$q(x_{<<time>>} \mid x_0)$"
        yield Claim("answer", "$x_{<<time>>}$ is << value >>.")
        yield Claim(
            "mean",
            f"The mean of {given} is << value >>.",
            wrong=[kept * self.x0, sqrt(1 - betas[-1]) * self.x0, sqrt(1 - kept) * self.x0],
        )
        yield Claim(
            "variance",
            f"The variance of {given} is << value >>.",
            why=r"$1 - << kept | approx >> << variance | equals >>$.",
            kind=Decimal(low=0, high=1),
            wrong=[found["deviation"], total(betas), betas[-1], kept],
        )
        yield Claim(
            "snr",
            "For data of variance 1, the signal's variance in $x_{<<time>>}$ is << value >> times the noise's.",
            why=r"$<< kept | approx >> / << variance | approx >> << snr | equals >>$.",
            kind=Decimal(low=0),
            wrong=[ratio(1 - kept, kept), ratio(sqrt(kept), found["deviation"]), kept],
        )
