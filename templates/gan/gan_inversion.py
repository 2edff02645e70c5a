"""Inverting a generator by gradient descent on the latent code."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import (
    Claim,
    Count,
    Decimal,
    Exact,
    Matrix,
    Mistake,
    NonNegative,
    Positive,
    Quantities,
    Rng,
    Row,
    Template,
    require,
)
from solvers.exact.reals import dot
from solvers.exact.spectra import Vector, applied, difference, transposed
from templates.common.magnitudes import require_modest
from templates.common.worked_vectors import draw_row

_NEAREST_KINK = Fraction(1, 10**6)


class GanInversion(Template):
    """One gradient step on a latent code, to invert a generator."""

    id = "gan-inversion"
    topic = "gan"
    answer = Decimal()
    difficulty = 3
    marks = 3
    minutes = 6
    setup = r"""
        A trained generator is $G(z) = <% if relu %> \mathrm{ReLU}(<< this.affine >>) <% else %> << this.affine >>
        <% endif %>$, with
        $$W = << weights | matrix >>.$$ <% if bias %> Its bias is $b = (<<bias>>)$. <% endif %>
        To invert it for the image $x = (<<target>>)$, the generator is frozen and gradient descent with learning rate
        $<<lr>>$ is run on
        $$L(z) = \lVert G(z) - x \rVert_2^2 <% if prior %> + <<prior>> \, \lVert z \rVert_2^2 <% endif %>,$$
        starting from $z = (<<z>>)$.
    """
    ask = "What is $z_<<coordinate>>$ after one step?"
    steps = (
        r"""Only $z$ changes. The gradient is <% if prior %> $2 (W^\top r + <<prior>> \, z)$, <% else %>
        $2 W^\top r$, <% endif %>
        where
        $r = G(z) - x$<% if relu %>, with 0 in place of any entry whose ReLU is off<% endif %>.""",
        r"""$<< this.affine >> = (<<sums>>)$, so <% if relu %> $G(z) = (<<image>>)$ and <% endif %>
        $G(z) - x = (<<residual>>)$. <% if passed != residual %> Through the ReLU, $r = (<<passed>>)$. <% endif %>""",
        r"""$W^\top r = (<<pulled>>)$, so the gradient is $(<<gradient>>)$.""",
        r"""$z_<<coordinate>> \leftarrow << z[coordinate - 1] >> - <<lr>> \times <<slope>> << answer | equals >>$.""",
    )

    weights: Matrix[Exact]
    target: Row[Exact]
    z: Row[Exact]
    lr: Positive
    bias: Row[Exact] | None = None
    prior: NonNegative = Fraction()
    relu: bool = False
    coordinate: Count = 1

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        pixels = rng.integer(2, 3)
        drawn = cls(
            weights=tuple(draw_row(rng, (-2, -1, 0, 1, 1, 2, 3), 2) for _ in range(pixels)),
            target=draw_row(rng, range(4), pixels),
            z=draw_row(rng, (-2, -1, 1, 2), 2),
            lr=Fraction(rng.choice((2, 4, 5, 10)), 100),
            bias=draw_row(rng, (-1, 1, 2), pixels) if rng.chance(0.4) else None,
            prior=Fraction(rng.choice((0, 0, 1, 4)), 2),
            relu=rng.chance(0.3),
            coordinate=rng.integer(1, 2),
        )
        found = drawn.solve()
        require(all(map(any, drawn.weights)), "a pixel ignores the latent code")
        require(len(set(drawn.weights)) == pixels, "two pixels are alike")
        require(found["pulled"][drawn.coordinate - 1] and found["slope"], "the image does not move this coordinate")
        require(found["after"] < found["before"], "the step overshoots")
        return drawn

    @property
    def affine(self) -> str:
        return "Wz + b" if self.bias else "Wz"

    def sums(self, z: Vector) -> Vector:
        bias = self.bias or (Fraction(),) * len(self.weights)
        return tuple(dot(row, z) + b for row, b in zip(self.weights, bias, strict=True))

    def image(self, z: Vector) -> Vector:
        return tuple(max(entry, Fraction()) if self.relu else entry for entry in self.sums(z))

    def loss(self, z: Vector) -> Fraction:
        residual = difference(self.image(z), self.target)
        return dot(residual, residual) + self.prior * dot(z, z)

    def check(self) -> None:
        require_modest(
            1000, weights=self.weights, target=self.target, z=self.z, lr=self.lr, bias=self.bias, prior=self.prior
        )
        rows, columns = len(self.weights), len(self.weights[0])
        require(len(self.z) == columns, f"z needs one entry for each column of weights, which has {columns}")
        for name, row in (("target", self.target), ("bias", self.bias or self.target)):
            require(len(row) == rows, f"{name} needs one entry for each row of weights, which has {rows}")
        require(self.coordinate <= columns, f"coordinate is a place in z, from 1 to {columns}")
        smooth = not self.relu or min(map(abs, self.sums(self.z))) >= _NEAREST_KINK
        require(smooth, "a ReLU's input is within 0.000001 of 0, where it has no derivative")

    def solve(self) -> Quantities:
        sums, image = self.sums(self.z), self.image(self.z)
        residual = difference(image, self.target)
        passed = tuple(Fraction() if self.relu and s < 0 else r for s, r in zip(sums, residual, strict=True))
        pulled = applied(transposed(self.weights), passed)
        gradient = [2 * (pull + self.prior * entry) for pull, entry in zip(pulled, self.z, strict=True)]
        moved = difference(self.z, [self.lr * slope for slope in gradient])
        return {
            "answer": moved[self.coordinate - 1],
            "unchanged": self.z[self.coordinate - 1],
            "sums": sums,
            "image": image,
            "residual": residual,
            "passed": passed,
            "pulled": pulled,
            "gradient": gradient,
            "slope": gradient[self.coordinate - 1],
            "other_slope": gradient[self.other - 1],
            "moved": moved,
            "before": self.loss(self.z),
            "after": self.loss(moved),
        }

    @property
    def other(self) -> int:
        return self.coordinate % len(self.z) + 1

    def witness(self) -> Quantities:
        from solvers.witness.latent_descent import invert

        found = invert(self.weights, self.bias, self.relu, self.target, self.z, self.prior, self.lr)
        return {
            "answer": found["moved"][self.coordinate - 1],
            "other_slope": found["gradient"][self.other - 1],
            **found,
        }

    def mistakes(self) -> Iterator[Mistake]:
        found, place = self.solve(), self.coordinate - 1
        start, slope = self.z[place], found["slope"]

        def after(pull: Fraction) -> Fraction:
            return start - 2 * self.lr * (pull + self.prior * start)

        yield Mistake("ascent", "You moved along the gradient, not against it.", start + self.lr * slope)
        yield Mistake("no-two", "You left the factor 2 out of the gradient.", start - self.lr * slope / 2)
        yield Mistake("change-only", "You gave the change in $z$, not its new value.", -self.lr * slope)
        if len(self.weights) == len(self.z):
            untransposed = after(dot(self.weights[place], found["passed"]))
            yield Mistake("no-transpose", r"You multiplied by $W$, not $W^\top$.", untransposed)
        if self.prior:
            yield Mistake("no-prior", "You left out the penalty on $z$.", start - 2 * self.lr * found["pulled"][place])
        if self.relu:
            ungated = after(dot(transposed(self.weights)[place], found["residual"]))
            yield Mistake("no-gate", "You passed a gradient through a ReLU that is off.", ungated)

    def claims(self) -> Iterator[Claim]:
        found, loss = self.solve(), Decimal(low=0)
        slope, misfit = found["other_slope"], dot(found["residual"], found["residual"])
        yield Claim("answer", "After one step, $z_<<coordinate>>$ is << value >>.")
        yield Claim(
            "before",
            "At the start, $L$ is << value >>.",
            why=r"""The squares of $G(z) - x$ <% if prior %> and the penalty <% endif %> add up to $<<before>>$.""",
            kind=loss,
            wrong=[misfit, found["before"] / 2, sum(map(abs, found["residual"]))],
        )
        yield Claim(
            "other_slope",
            r"At the start, $\partial L / \partial z_<< this.other >>$ is << value >>.",
            wrong=[slope / 2, -slope, found["slope"]],
        )
        yield Claim(
            "after",
            "After one step, $L$ is << value >>.",
            why="Then $z = (<<moved>>)$ and $G(z) = (<< this.image(moved) >>)$, so $L << after | equals >>$.",
            kind=loss,
            wrong=[self.loss(difference(self.z, [self.lr * g * k / 2 for g in found["gradient"]])) for k in (1, -2)],
        )
