"""A training loop that never clears its gradient."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from typing import Literal, NamedTuple, Self

from drills import Claim, Decimal, Exact, Mistake, Positive, Quantities, Rng, Row, Template, require
from solvers.exact.reals import total
from templates.common.magnitudes import require_modest

_MOST_ITERATIONS = 10
_MOST_GROWTH = 10**9


class Iteration(NamedTuple):
    before: Fraction
    fresh: Fraction
    stored: Fraction
    after: Fraction


class GradAccumulation(Template):
    """Weight after a PyTorch loop that omits zero_grad."""

    id = "grad-accumulation"
    topic = "gan"
    answer = Decimal()
    difficulty = 3
    marks = 3
    minutes = 5
    setup = r"""
        This PyTorch code trains a <% if loss == "critic" %> Wasserstein critic $f(x) = wx$
        <% else %> discriminator $D(x) = wx$ by least squares <% endif %> and is run exactly as written.

        ```python
        import torch

        w = torch.tensor(<<w>><< ".0" if w.denominator == 1 else "" >>, requires_grad=True)
        opt = torch.optim.SGD([w], lr=<<lr>>)
        data = [<% for pair in this.pairs %>(<<pair>>)<< "" if loop.last else ", " >><% endfor %>]
        for << "real, fake" if loss == "critic" else "x, y" >> in data:
            loss = << "w * fake - w * real" if loss == "critic" else "(w * x - y) ** 2" >>
            loss.backward()
            opt.step()
        ```
    """
    ask = "What is the value of `w` when the loop ends?"
    steps = (
        r"""Nothing calls `zero_grad()`, so each `backward()` adds its gradient to `w.grad`, and each step uses the
        running total. The gradient of one loss is
        << "`fake - real`" if loss == "critic" else "$2x(wx - y)$, at the current $w$" >>.""",
        r"""<% for (a, b), i in zip(this.pairs, iterations) %> Iteration << loop.index >>: the new gradient is
        <% if loss == "critic" %> $<<b>> - <<a>> << i.fresh | equals >>$,
        <% else %> $2 \times <<a>> \times (<< i.before >> \times <<a>> - <<b>>) << i.fresh | equals >>$, <% endif %>
        so `w.grad` holds $<< i.stored >>$ and
        $w = << i.before >> - <<lr>> \times << i.stored >> << i.after | equals >>$. << next_step >> <% endfor %>""",
    )

    w: Exact
    lr: Positive
    x: Row[Exact]  # for a critic, the real samples
    y: Row[Exact]  # for a critic, the generated samples
    loss: Literal["squared", "critic"] = "squared"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        w, lr = rng.decimal(-1, 2, 0.5), Fraction(rng.choice((5, 10, 10, 20)), 100)
        if rng.chance(0.3):
            count = rng.integer(3, 4)
            real, fake = (tuple(map(Fraction, rng.sample(pool, count))) for pool in (range(1, 8), range(-3, 4)))
            drawn = cls(w=w, lr=lr, x=real, y=fake, loss="critic")
        else:
            inputs = tuple(Fraction(n, 2) for n in rng.sample((-4, -2, -1, 1, 2, 4), 3))
            labels = tuple(map(Fraction, rng.shuffled((0, 1, rng.integer(0, 1)))))
            drawn = cls(w=w, lr=lr, x=inputs, y=labels)
        iterations = drawn.run()
        require(all(step.fresh and step.stored for step in iterations), "a gradient is 0")
        require(abs(iterations[-1].after) >= 0.02, "the weight is too small to ask for")
        return drawn

    @property
    def pairs(self) -> list[tuple[Fraction, Fraction]]:
        return list(zip(self.x, self.y, strict=True))

    def check(self) -> None:
        require_modest(1000, w=self.w, lr=self.lr, x=self.x, y=self.y)
        require(len(self.x) == len(self.y), f"x has {len(self.x)} entries but y has {len(self.y)}")
        require(len(self.x) <= _MOST_ITERATIONS, f"the limit is {_MOST_ITERATIONS} iterations")
        if self.loss == "squared":
            growth = prod(2 + 2 * self.lr * x**2 for x in self.x) * (1 + max(x**2 for x in self.x))
            size = 1 + max(map(abs, (self.w, *self.y)))
            require(growth * size <= _MOST_GROWTH, "rounding errors could grow too large to check; lower lr or x")

    def gradient(self, w: Fraction, x: Fraction, y: Fraction) -> Fraction:
        return y - x if self.loss == "critic" else 2 * x * (w * x - y)

    def run(self, clear: bool = False, scale: Fraction = Fraction(1)) -> list[Iteration]:
        w, stored, iterations = self.w, Fraction(), []
        for x, y in self.pairs:
            fresh = scale * self.gradient(w, x, y)
            stored = fresh if clear else stored + fresh
            iterations.append(Iteration(w, fresh, stored, w - self.lr * stored))
            w = iterations[-1].after
        return iterations

    def solve(self) -> Quantities:
        iterations, cleared = self.run(), [step.after for step in self.run(clear=True)]
        return {
            "answer": iterations[-1].after,
            "unchanged": self.w,
            "iterations": iterations,
            "first": iterations[0].after,
            "stored": iterations[-1].stored,
            "cleared_path": cleared,
            "cleared": cleared[-1],
        }

    def witness(self) -> Quantities:
        from solvers.witness.gan_loops import train

        loop = self.w, self.lr, self.pairs, self.loss == "squared"
        (weights, stored), (cleared, _) = train(*loop, clear=False), train(*loop, clear=True)
        return {"answer": weights[-1], "first": weights[0], "stored": stored[-1], "cleared": cleared[-1]}

    def mistakes(self) -> Iterator[Mistake]:
        found = self.solve()
        yield Mistake("cleared", "You used only the newest gradient, but `w.grad` is never cleared.", found["cleared"])
        yield Mistake("ascent", "You added the gradient, but SGD subtracts it.", self.run(scale=Fraction(-1))[-1].after)
        yield Mistake("one-short", "You stopped one iteration early.", found["iterations"][-1].before)
        if self.loss == "squared":
            halved = self.run(scale=Fraction(1, 2))[-1].after
            yield Mistake("no-two", "You left the factor 2 out of the square's derivative.", halved)
            once = self.w - self.lr * total(self.gradient(self.w, x, y) for x, y in self.pairs)
            yield Mistake("one-step", "You took a single step at the end, but `step()` is inside the loop.", once)

    def claims(self) -> Iterator[Claim]:
        found = self.solve()
        first, last = found["iterations"][0], found["iterations"][-1]
        yield Claim("answer", "When the loop ends, `w` is << value >>.")
        yield Claim(
            "first",
            "After the first iteration, `w` is << value >>.",
            wrong=[self.w + self.lr * first.fresh, self.w - self.lr * first.fresh / 2, self.w - first.fresh],
        )
        yield Claim(
            "stored",
            "When the loop ends, `w.grad` is << value >>.",
            wrong=[last.fresh, self.run(clear=True)[-1].stored, -last.stored],
        )
        yield Claim(
            "cleared",
            "With `opt.zero_grad()` as the first line of the loop's body, `w` would end at << value >>.",
            why="Each step would use its own gradient alone, and `w` would take the values $<<cleared_path>>$.",
            wrong=[found["answer"], self.run(clear=True, scale=Fraction(-1))[-1].after],
        )
