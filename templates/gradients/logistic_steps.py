"""One step of gradient descent for logistic regression."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, Self

from drills import (
    Claim,
    Count,
    Decimal,
    Exact,
    Mistake,
    Natural,
    NonNegative,
    Positive,
    Quantities,
    Rng,
    Row,
    Template,
    require,
)
from solvers.exact.activations import sigmoid
from solvers.exact.backpropagation import logistic_loss
from solvers.exact.reals import dot, log, total
from templates.common.magnitudes import require_modest
from templates.common.worked_vectors import Batch, require_short, signed


class LogisticStep(Template):
    """A weight after one gradient step of logistic regression."""

    id = "logistic-step"
    topic = "gradients"
    answer = Decimal()
    difficulty = 2
    marks = 2
    minutes = 5
    setup = r"""
        A logistic regression model gives the probability that $y = 1$ as $p = \sigma(w \cdot x + b)$, where $\sigma$
        is the logistic sigmoid. It starts from $w = (<<w>>)$ and $b = <<b>>$.
        <% if x | length == 1 %> It is given one example, $x = (<< x[0] >>)$ with label $y = << y[0] >>$.
        <% else %> It is given this batch: << table(this.header, this.rows) >> <% endif %>
        The loss $L$ is the binary cross-entropy, with natural logarithms
        <%- if x | length > 1 %>, << "averaged" if reduction == "mean" else "summed" >> over the batch<% endif %>.
        One step of gradient descent with learning rate $\eta = <<rate>>$ updates $w$ and $b$ together, to reduce
        <% if l2 %> $L + \frac{\lambda}{2} \lVert w \rVert_2^2$, where $\lambda = <<l2>>$. <% else %> $L$. <% endif %>
    """
    ask = "What is $w_<<weight>>$ after the step?"
    steps = (
        r"""An example's cross-entropy has derivative $(p - y) x_j$ with respect to $w_j$.
        <% if l2 %> The penalty adds $\lambda w_j$. <% endif %> The step subtracts $\eta$ times the gradient.""",
        r"""<% for row, score, chance in zip(x, z, p) %> <% if x | length > 1 %> Example << loop.index >>: <% endif %>
        $w \cdot x + b = << dot(w, row) >> + <<b>> = <<score>>$, so $p << chance | equals >>$. << next_step >>
        <% endfor %>""",
        r"""The gradient for $w_<<weight>>$ is $<% if this.divisor > 1 %> [ <% endif %>
        <% for chance, label, row in zip(p, y, x) %> << "" if loop.first else "+" >>
        (<< chance | approx >> - <<label>>) \times << row[weight - 1] >> <% endfor %>
        <% if this.divisor > 1 %> ] / <<this.divisor>> <% endif %>
        <% if l2 %> + <<l2>> \times << w[weight - 1] >> <% endif %> << gradient | equals >>$.""",
        r"""$w_<<weight>> \leftarrow << w[weight - 1] >> - <<rate>> \times << gradient | approx >>
        << answer | equals >>$.""",
    )

    x: Batch[Exact]
    y: Row[Natural]
    w: Row[Exact]
    rate: Positive
    b: Exact = Fraction()
    weight: Count = 1  # the place in w of the one asked for
    reduction: Literal["mean", "sum"] = "mean"
    l2: NonNegative = Fraction()

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        examples = rng.choice((1, 1, 2))
        drawn = cls(
            x=tuple(signed(rng, 2, 3, 1) for _ in range(examples)),
            y=rng.sample((0, 1), examples),
            w=signed(rng, 2, 0.8, 0.1),
            b=rng.decimal(-0.5, 0.5),
            rate=Fraction(rng.choice((1, 2, 4, 5, 5, 10)), 10),
            weight=rng.integer(1, 2),
            reduction="sum" if examples > 1 and rng.chance(0.3) else "mean",
            l2=Fraction(rng.choice((1, 2, 5)), 10) if rng.chance(0.25) else Fraction(),
        )
        found = drawn.solve()
        require(min(abs(found["answer"]), abs(drawn.rate * found["gradient"])) >= 0.03, "the step or result is tiny")
        return drawn

    def check(self) -> None:
        require(set(self.y) <= {0, 1}, "the labels in y must be 0 or 1")
        require(len(self.y) == len(self.x), "y needs one label for each example; write a batch as x=[[1,2],[3,4]]")
        require(len(self.w) == len(self.x[0]), "w needs one weight for each feature of x")
        require(self.weight <= len(self.w), f"weight is a place in w, from 1 to {len(self.w)}")
        require_short(features=len(self.w))
        require_modest(1000, x=self.x, w=self.w, b=self.b, l2=self.l2)
        require_modest(10, rate=self.rate)

    @property
    def header(self) -> list[str]:
        return ["Example", *(f"$x_{number}$" for number in range(1, len(self.w) + 1)), "$y$"]

    @property
    def rows(self) -> list[list[object]]:
        return [[number, *row, label] for number, (row, label) in enumerate(zip(self.x, self.y, strict=True), 1)]

    @property
    def divisor(self) -> int:
        return len(self.x) if self.reduction == "mean" else 1

    def gradient(self, errors: Sequence[Fraction]) -> Fraction:
        """From each example's derivative with respect to its score."""
        place = self.weight - 1
        return dot(errors, (row[place] for row in self.x)) / self.divisor + self.l2 * self.w[place]

    def solve(self) -> Quantities:
        z = [dot(self.w, row) + self.b for row in self.x]
        p = [sigmoid(score) for score in z]
        errors = [chance - label for chance, label in zip(p, self.y, strict=True)]
        gradient = self.gradient(errors)
        return {
            "answer": self.w[self.weight - 1] - self.rate * gradient,
            "unchanged": self.w[self.weight - 1],
            "z": z,
            "p": p,
            "errors": errors,
            "gradient": gradient,
            "first_p": p[0],
            "new_b": self.b - self.rate * total(errors) / self.divisor,
            "cost": total(map(logistic_loss, z, self.y)) / self.divisor,
        }

    def witness(self) -> Quantities:
        from solvers.witness.backpropagation import logistic_step
        from solvers.witness.set_layers import linear

        found = logistic_step(linear([self.w], [self.b]), self.x, self.y, self.reduction, self.rate, self.l2)
        return {"answer": found.pop("new_w")[self.weight - 1], **found}

    def mistakes(self) -> Iterator[Mistake]:
        found, old = self.solve(), self.w[self.weight - 1]

        def answer_with(**changes: object) -> Fraction:
            return Fraction(self.varied(**changes).solve()["answer"])

        yield Mistake("ascent", "You added the gradient, which climbs the loss.", 2 * old - found["answer"])
        yield Mistake("no-rate", "You left out the learning rate.", old - found["gradient"])
        yield Mistake("no-bias", "You left the bias out of the score.", answer_with(b=Fraction()))
        yield Mistake("no-penalty", "You left out the penalty.", answer_with(l2=Fraction()))
        if self.reduction == "mean":
            yield Mistake("sum", "You summed over the batch, but the loss is a mean.", answer_with(reduction="sum"))
        else:
            yield Mistake("mean", "You averaged over the batch, but the loss is a sum.", answer_with(reduction="mean"))
        linear = [score - label for score, label in zip(found["z"], self.y, strict=True)]
        yield Mistake("no-sigmoid", "You used the score in place of $p$.", old - self.rate * self.gradient(linear))
        damped = [error * p * (1 - p) for error, p in zip(found["errors"], found["p"], strict=True)]
        yield Mistake(
            "extra-slope",
            "You multiplied by $p (1 - p)$, which the cross-entropy's derivative cancels.",
            old - self.rate * self.gradient(damped),
        )

    def claims(self) -> Iterator[Claim]:
        found = self.solve()
        which = "the example" if len(self.x) == 1 else "example 1"
        over = f" / {self.divisor}" * (self.divisor > 1)
        yield Claim("answer", "After the step, $w_<<weight>>$ is << value >>.")
        yield Claim(
            "first_p",
            f"Before the step, $p$ for {which} is << value >>.",
            kind=Decimal(0, 1),
            wrong=[1 - found["first_p"], sigmoid(found["z"][0] - self.b)],
        )
        yield Claim(
            "cost",
            "Before the step, $L$ is << value >>.",
            why=r"""An example adds $-\ln p$ if $y = 1$ and $-\ln(1 - p)$ if $y = 0$, which gives
            $L << cost | equals >>$.""",
            kind=Decimal(low=0),
            wrong=[
                found["cost"] / log(10),
                found["cost"] * self.divisor,
                total(logistic_loss(-z, y) for z, y in zip(found["z"], self.y, strict=True)) / self.divisor,
            ],
        )
        yield Claim(
            "new_b",
            "After the step, $b$ is << value >>.",
            why=r"For the bias, an example's derivative is $p - y$: "
            rf"$<<b>> - <<rate>> \times << errors | sum | approx >>{over} << new_b | equals >>$.",
            wrong=[2 * self.b - found["new_b"], self.b, self.b - total(found["errors"]) / self.divisor],
        )
