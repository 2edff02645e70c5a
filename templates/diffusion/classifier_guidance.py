"""One reverse diffusion step under classifier guidance."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, Self

from drills import Claim, Decimal, Exact, Mistake, Natural, NonNegative, Positive, Quantities, Rng, Template, require
from solvers.exact.activations import sigmoid
from solvers.exact.reals import ratio, sqrt
from templates.common.magnitudes import require_modest


class GuidedMean(Template):
    """Mean of one reverse diffusion step under classifier guidance."""

    id = "guided-mean"
    topic = "diffusion"
    answer = Decimal()
    difficulty = 3
    marks = 3
    minutes = 4
    setup = r"""
        In one dimension, a diffusion model's unguided reverse step draws $x$ from a Gaussian with mean
        $\mu = <<mean>>$ and <% if spread == "deviation" %> standard deviation $<<deviation>>$.
        <% else %> variance $<<variance>>$. <% endif %>
        Classifier guidance with scale $s = <<scale>>$ multiplies this density by $p(y \mid x)^s$, with
        $\ln p(y \mid x)$ replaced by its tangent at $x = \mu$, and normalises, which gives the guided Gaussian.
        <% if gradient is none %> The class wanted is $y = <<label>>$, and the classifier for the two classes 0 and 1
        is $$p(y = 1 \mid x) = \mathrm{sigmoid}(<< linear([weight, bias], ["x", ""]) >>).$$
        <% elif gradient_of == "loss" %> At $\mu$, the classifier's cross-entropy loss for the wanted class $y$ has
        derivative $<<gradient>>$ with respect to $x$.
        <% else %> At $\mu$, the derivative of $\ln p(y \mid x)$ with respect to $x$ is $<<gradient>>$. <% endif %>
    """
    ask = "What is the mean of the guided Gaussian?"
    steps = (
        r"""The guided Gaussian has the same variance $\sigma^2$, and mean $\mu + s \sigma^2 g$, where $g$ is
        the derivative of $\ln p(y \mid x)$ at $\mu$.""",
        r"""<% if gradient is none %> At $\mu$ the logit is $<<logit>>$, so
        $p(y = 1 \mid \mu) << chance | equals >>$. << next_step >>
        For a logistic classifier with weight $w$, $g = w (y - p(y = 1 \mid \mu))$, which is
        $<<weight>> \times (<<label>> - << chance | approx >>) << slope | equals >>$.
        <% elif gradient_of == "loss" %> The loss is $-\ln p(y \mid x)$, so $g = <<slope>>$. <% endif %>""",
        r"""<% if spread == "deviation" %> The variance is $<<deviation>>^2 = <<variance>>$. <% endif %>""",
        r"The mean is $<<mean>> + <<scale>> \times <<variance>> \times << slope | approx >> << answer | equals >>$.",
    )

    mean: Exact
    variance: Positive
    scale: NonNegative = Fraction(1)
    gradient: Exact | None = None
    gradient_of: Literal["log-probability", "loss"] = "log-probability"
    weight: Exact | None = None
    bias: Exact = Fraction()
    label: Natural = 1
    spread: Literal["variance", "deviation"] = "variance"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        spread = rng.choice(("variance", "deviation"))
        variance = rng.decimal(0.2, 0.6) ** 2 if spread == "deviation" else rng.choice((0.04, 0.05, 0.1, 0.2, 0.25))
        step = {
            "mean": rng.decimal(-1.5, 1.5),
            "variance": variance,
            "scale": rng.choice((2, 3, 4, 5)),
            "spread": spread,
        }
        if rng.chance(0.25):
            drawn = cls.model_validate(
                {**step, "gradient": rng.choice((-1, 1)) * rng.decimal(0.4, 2.5), "gradient_of": "loss"}
            )
        else:
            weight = rng.choice((-3, -2, -1.5, 1.5, 2, 3))
            drawn = cls.model_validate(
                {**step, "weight": weight, "bias": rng.decimal(-1, 1, 0.5), "label": rng.integer(0, 1)}
            )
        found = drawn.solve()
        require(min(abs(found["answer"]), abs(found["shift"])) >= 0.05, "the mean or its shift is nearly 0")
        return drawn

    def check(self) -> None:
        require((self.gradient is None) != (self.weight is None), "give either gradient or the classifier's weight")
        require(self.label <= 1, "label must be 0 or 1")
        require_modest(1000, **{name: value for name, value in self if isinstance(value, Fraction)})
        if self.spread == "deviation":
            require(sqrt(self.variance) ** 2 == self.variance, "spread=deviation needs a variance with an exact root")

    def _classifier(self) -> dict[str, Fraction]:
        if self.gradient is not None:
            return {"slope": -self.gradient if self.gradient_of == "loss" else self.gradient}
        weight = self.weight or Fraction()
        logit = weight * self.mean + self.bias
        chance = sigmoid(logit)
        return {"logit": logit, "chance": chance, "slope": weight * (self.label - chance)}

    def solve(self) -> Quantities:
        found = self._classifier()
        shift = self.scale * self.variance * found["slope"]
        return found | {
            "answer": self.mean + shift,
            "unchanged": self.mean,
            "shift": shift,
            "deviation": sqrt(self.variance),
            "guided_variance": self.variance,
            "doubled": self.mean + 2 * shift,
        }

    def witness(self) -> Quantities:
        from solvers.witness.diffusion import classifier_slope, tilted

        if self.gradient is None:
            slope = classifier_slope(self.mean, self.weight or Fraction(), self.bias, self.label)
        else:
            slope = float(self.gradient) * (-1 if self.gradient_of == "loss" else 1)
        mean, variance = tilted(self.mean, self.variance, float(self.scale) * slope)
        doubled, _ = tilted(self.mean, self.variance, float(2 * self.scale) * slope)
        return {"answer": mean, "slope": slope, "guided_variance": variance, "doubled": doubled}

    def mistakes(self) -> Iterator[Mistake]:
        found, mean, scale, variance = self.solve(), self.mean, self.scale, self.variance
        slope = found["slope"]
        yield Mistake("sign", "You moved the mean away from the wanted class.", mean - found["shift"])
        yield Mistake("no-variance", "You left out the variance.", mean + scale * slope)
        yield Mistake("no-scale", "You left out the scale.", mean + variance * slope)
        yield Mistake(
            "deviation", "You used the standard deviation, not the variance.", mean + scale * sqrt(variance) * slope
        )
        if self.gradient is None:
            wanted = found["chance"] if self.label else 1 - found["chance"]
            yield Mistake("no-log", "You differentiated $p$, not its logarithm.", mean + wanted * found["shift"])

    def claims(self) -> Iterator[Claim]:
        found, variance = self.solve(), self.variance
        yield Claim("answer", "The mean of the guided Gaussian is << value >>.")
        yield Claim(
            "slope",
            r"The derivative of $\ln p(y \mid x)$ at $\mu$, for the wanted class, is << value >>.",
            why=r"This is $g << slope | equals >>$.",
            wrong=[-found["slope"], self.weight],
        )
        yield Claim(
            "guided_variance",
            "The variance of the guided Gaussian is << value >>.",
            why="A tangent adds no curvature to the log-density, so the variance stays $<<variance>>$.",
            kind=Decimal(low=0),
            wrong=[self.scale * variance, ratio(variance, self.scale), found["deviation"]],
        )
        yield Claim(
            "doubled",
            "With the scale doubled, the guided mean would be << value >>.",
            why=r"Only the shift doubles: $<<mean>> + 2 \times << shift | approx >> << doubled | equals >>$.",
            wrong=[2 * found["answer"], self.mean + 4 * found["shift"], self.mean - 2 * found["shift"]],
        )
