"""One update of a Wasserstein critic whose weights are clipped."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import Claim, Decimal, Exact, Mistake, NonNegative, Positive, Quantities, Rng, Row, Template, require
from solvers.exact.reals import dot, total
from solvers.exact.spectra import Vector, difference, length
from templates.common.magnitudes import require_modest
from templates.common.worked_vectors import draw_row

_MOST_WEIGHTS = 12


class WeightClipping(Template):
    """Critic's objective after one update with weight clipping."""

    id = "weight-clipping"
    topic = "wasserstein"
    answer = Decimal()
    difficulty = 2
    marks = 2
    minutes = 4
    setup = r"""
        A Wasserstein GAN has the linear critic $f(x) = w^\top x$, with $w = (<<w>>)$. In a minibatch, the real samples
        have mean $(<<real>>)$ and the generated ones have mean $(<<fake>>)$. The critic's objective $J$ is the mean of
        $f$ over the real samples minus its mean over the generated ones. The critic takes one step of plain gradient
        ascent on $J$ with learning rate $<<lr>>$, followed by weight clipping with threshold $c = <<c>>$.
    """
    ask = "What is $J$ on the same minibatch after the step and the clipping?"
    steps = (
        r"""For a linear critic $J = w^\top d$, where $d$ is the real mean minus the generated mean, so the gradient is
        $d$. After the step, each weight outside $[-c, c]$ is moved to the nearer end.""",
        r"$d = (<<gap>>)$, so the step gives $w + <<lr>> \, d = (<<stepped>>)$.",
        r"Clipping leaves $w = (<<clipped>>)$.",
        r"""$J = << dot(clipped, gap) >> << answer | equals >>$.""",
    )

    w: Row[Exact]
    real: Row[Exact]
    fake: Row[Exact]
    lr: NonNegative
    c: Positive

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        c, size = Fraction(rng.choice((5, 10, 20, 50)), 100), rng.choice((3, 3, 4))
        real = draw_row(rng, range(-1, 6), size)
        drawn = cls(
            w=draw_row(rng, range(-4, 5), size, c / 5),
            real=real,
            fake=difference(real, draw_row(rng, (-4, -3, -2, -1, 1, 2, 3, 4, 5), size)),
            lr=c * rng.choice((1, 2)) / 5,
            c=c,
        )
        found = drawn.solve()
        require(0 < sum(abs(weight) > c for weight in found["stepped"]) < size, "no weight is clipped, or all are")
        require(abs(found["answer"]) >= 0.02, "the objective is too small to ask for")
        return drawn

    def check(self) -> None:
        require_modest(1000, w=self.w, real=self.real, fake=self.fake, lr=self.lr, c=self.c)
        require(len(self.w) == len(self.real) == len(self.fake), "w, real and fake must have the same length")
        require(len(self.w) <= _MOST_WEIGHTS, f"the limit is {_MOST_WEIGHTS} weights")

    def clip(self, vector: Vector) -> Vector:
        return tuple(max(-self.c, min(self.c, entry)) for entry in vector)

    def step(self, direction: Vector) -> Vector:
        return tuple(weight + self.lr * entry for weight, entry in zip(self.w, direction, strict=True))

    def solve(self) -> Quantities:
        gap = difference(self.real, self.fake)
        clipped = self.clip(self.step(gap))
        return {
            "answer": dot(clipped, gap),
            "unchanged": dot(self.w, gap),
            "gap": gap,
            "stepped": self.step(gap),
            "clipped": clipped,
            "first": clipped[0],
            "lipschitz": length(clipped),
            "best": self.c * total(map(abs, gap)),
        }

    def witness(self) -> Quantities:
        from solvers.witness.lipschitz_critics import clipped_step

        return clipped_step(self.w, self.real, self.fake, self.lr, self.c)

    def mistakes(self) -> Iterator[Mistake]:
        found, c = self.solve(), self.c
        gap, stepped = found["gap"], found["stepped"]
        shrink = c / max(c, length(stepped))
        for id, message, weights in (
            ("unclipped", "You did not clip the weights.", stepped),
            ("gradient-clipped", "You clipped the gradient, not the weights.", self.step(self.clip(gap))),
            ("descent", "You took a step of descent.", self.clip(self.step(difference(self.fake, self.real)))),
            ("upper-only", "You clipped at $c$ but not at $-c$.", [min(c, weight) for weight in stepped]),
            (
                "rescaled",
                "You rescaled $w$ to length $c$, but each weight is clipped alone.",
                [shrink * w for w in stepped],
            ),
        ):
            yield Mistake(id, message, dot(weights, gap))

    def claims(self) -> Iterator[Claim]:
        found, c, size = self.solve(), self.c, Decimal(low=0)
        yield Claim("answer", "After the step and the clipping, $J$ on this minibatch is << value >>.")
        yield Claim(
            "first",
            "After the step and the clipping, $w_1$ is << value >>.",
            wrong=[found["stepped"][0], self.w[0] - self.lr * found["gap"][0], c, -c],
        )
        yield Claim(
            "lipschitz",
            "The updated critic's smallest Lipschitz constant, in the Euclidean norm, is << value >>.",
            why=r"It is $\lVert w \rVert_2 << lipschitz | equals >>$.",
            kind=size,
            wrong=[1, c, length(found["stepped"]), total(map(abs, found["clipped"]))],
        )
        yield Claim(
            "best",
            "The largest $J$ that any clipped weights can give on this minibatch is << value >>.",
            why=r"Each weight is then $\pm c$ with the sign of its entry of $d$: $c \lVert d \rVert_1 = <<best>>$.",
            kind=size,
            wrong=[c * length(found["gap"]), c * abs(total(found["gap"])), found["answer"]],
        )
