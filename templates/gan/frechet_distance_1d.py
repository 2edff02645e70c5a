"""FID in one dimension."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, Self

from drills import Claim, Decimal, Exact, Mistake, NonNegative, Quantities, Rng, Template, require
from solvers.exact import divergences as exact
from solvers.exact.reals import sqrt


class Fid1d(Template):
    """FID between two one-dimensional Gaussians."""

    id = "fid-1d"
    topic = "gan"
    answer = Decimal(low=0)
    setup = r"""
        To score a generator, one feature is measured on real and on generated images, and a Gaussian is fitted to
        each set.
        <% if setting == "deviations" %>
        << table(["Images", "Mean", "Standard deviation"], [["Real", mu1, sd1], ["Generated", mu2, sd2]]) >>
        <% else %>
        << table(["Images", "Mean", "Variance"], [["Real", mu1, var1], ["Generated", mu2, var2]]) >>
        <% endif %>
        The FID is the squared Fréchet distance between the two Gaussians.
    """
    ask = "What is the FID?"
    steps = (
        r"""In one dimension, $\mathrm{FID} = (\mu_1 - \mu_2)^2 + (\sigma_1 - \sigma_2)^2$, where $\sigma$ is the
        standard deviation.""",
        r"""<% if setting != "deviations" %>
        $\sigma_1 = \sqrt{<<var1>>} << sd1 | equals >>$ and $\sigma_2 = \sqrt{<<var2>>} << sd2 | equals >>$.
        <% endif %>""",
        r"""The means give $(<<mu1>> - <<mu2>>)^2 << drift | equals >>$, and the spreads give
        $(<<sd1>> - <<sd2>>)^2 << spread | equals >>$.""",
        r"$\mathrm{FID} = <<drift>> + << spread | approx >> << answer | equals >>$.",
    )

    mu1: Exact
    var1: NonNegative
    mu2: Exact
    var2: NonNegative
    setting: Literal["variances", "deviations"] = "variances"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        mu1, mu2 = (Fraction(halves, 2) for halves in rng.sample(range(-4, 11), 2))
        if rng.chance(0.3):
            var1, var2 = map(Fraction, rng.sample(range(1, 13), 2))
            return cls(mu1=mu1, var1=var1, mu2=mu2, var2=var2)
        var1, var2 = (Fraction(halves, 2) ** 2 for halves in rng.sample(range(1, 11), 2))
        return cls(mu1=mu1, var1=var1, mu2=mu2, var2=var2, setting=rng.choice(("variances", "deviations")))

    def check(self) -> None:
        exact_roots = all(sqrt(variance) ** 2 == variance for variance in (self.var1, self.var2))
        require(self.setting == "variances" or exact_roots, "these standard deviations cannot be printed exactly")

    def solve(self) -> Quantities:
        fid, drift = exact.fid_1d(self.mu1, self.var1, self.mu2, self.var2), (self.mu1 - self.mu2) ** 2
        roots = {"sd1": sqrt(self.var1), "sd2": sqrt(self.var2), "distance": sqrt(abs(fid))}
        return {"answer": fid, "drift": drift, "spread": fid - drift, **roots}

    def witness(self) -> Quantities:
        from solvers.witness.divergences import gaussian_transport

        found = gaussian_transport(self.mu1, self.var1, self.mu2, self.var2)
        return {"answer": found["cost"], "distance": found.pop("cost") ** 0.5, **found}

    def mistakes(self) -> Iterator[Mistake]:
        found, var1, var2 = self.solve(), self.var1, self.var2
        drift, sd1, sd2 = found["drift"], found["sd1"], found["sd2"]
        yield Mistake("square-root", "You took the square root, but FID is the squared distance.", found["distance"])
        yield Mistake(
            "variances",
            "You compared the variances, not the standard deviations.",
            drift + (var1 - var2) ** 2,
        )
        yield Mistake(
            "no-cross-term",
            r"You added the variances and left out $-2 \sigma_1 \sigma_2$.",
            drift + var1 + var2,
        )
        yield Mistake("means-only", "You compared only the means.", drift)
        if self.setting == "deviations":
            yield Mistake(
                "extra-root",
                "You took the standard deviations for variances.",
                exact.fid_1d(self.mu1, sd1, self.mu2, sd2),
            )

    def claims(self) -> Iterator[Claim]:
        found = self.solve()
        yield Claim("answer", "The FID is << value >>.")
        yield Claim(
            "spread",
            "If the generated mean matched the real one, the FID would be << value >>.",
            wrong=[0, (self.var1 - self.var2) ** 2, abs(self.var1 - self.var2)],
        )
        yield Claim(
            "drift",
            "If the generated variance matched the real one, the FID would be << value >>.",
            wrong=[abs(self.mu1 - self.mu2), found["answer"]],
        )
        yield Claim(
            "distance",
            "The Wasserstein-2 distance between the two Gaussians is << value >>.",
            why=r"It is $\sqrt{\mathrm{FID}} << distance | equals >>$.",
            wrong=[found["answer"], abs(self.mu1 - self.mu2) + abs(found["sd1"] - found["sd2"])],
        )
