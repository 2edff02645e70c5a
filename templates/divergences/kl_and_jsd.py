"""Kullback–Leibler and Jensen–Shannon divergences."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, Self

from drills import Answer, Ask, Claim, Decimal, Form, Mistake, Quantities, Rng, Step, Working
from solvers.exact import divergences as exact
from solvers.exact.reals import log, sqrt, total
from templates.common.distribution_pairs import PAIR_TABLE, LogPair, draw_pair

_SETUP = (
    r"""
    <% if setting == "model" %> The data follow $P$, and a generative model has learnt $Q$:
    <% else %> Two distributions over the same outcomes are: <% endif %>
    """
    + PAIR_TABLE
    + " << this.base_note >>"
)
_TERM = r"For $x = <<x>>$: $<<a>> <<this.log>> \frac{<<a>>}{<<b>>} << term | equals >>$."
_INFINITE_TERM = "For $x = <<x>>$: $Q$ gives no mass where $P$ gives some, so the term is infinite."
_WRONG_BASE = "You used logarithms to the wrong base."


class Kl(LogPair):
    """Kullback–Leibler divergence of two discrete distributions."""

    id = "kl"
    answer = Decimal(low=0)
    minutes = 3
    setup = _SETUP
    asks = {
        "entropy": Ask("the entropy $H(P)$", why=r"$H(P) = -\sum_x P(x) <<this.log>> P(x) << entropy | equals >>$."),
        "answer": Ask(r"$D_{\mathrm{KL}}(P \,\|\, Q)$"),
        "cross": Ask(
            r"the cross-entropy $-\sum_x P(x) <<this.log>> Q(x)$",
            why=r"It is $P$'s entropy plus the divergence: $<<entropy>> + <<answer>> << cross | equals >>$.",
        ),
        "reverse": Ask(
            r"$D_{\mathrm{KL}}(Q \,\|\, P)$",
            why=r"$\sum_x Q(x) <<this.log>> \frac{Q(x)}{P(x)} << reverse | equals >>$.",
        ),
    }
    parts = ("entropy", "answer", "cross")
    forms = (
        Form("two-outcomes", when=lambda t: len(t.p) == 2),
        Form("with-a-zero", when=lambda t: 0 in t.p),
        Form("three-outcomes"),
    )

    setting: Literal["plain", "model"] = "plain"

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        p, q = draw_pair(rng, (2,) if form.id == "two-outcomes" else (3,))
        if form.id == "with-a-zero":
            p = tuple(rng.shuffled([*rng.distribution(2), Fraction()]))
        return cls(p=p, q=q, base=rng.choice(("e", "2")), setting=rng.choice(("plain", "model")))

    def solve(self) -> Working:
        w = self.working()
        w.entropy = exact.entropy(self.p, self.base)
        w.terms = exact.kl_terms(self.p, self.q, self.base)
        w.answer = total(w.terms)
        w.cross = w.entropy + w.answer
        w.reverse = exact.kl(self.q, self.p, self.base)
        w.reverse_infinite = w.reverse == math.inf
        return w

    def steps(self, w: Working) -> Iterator[str | Step]:
        yield r"""$D_{\mathrm{KL}}(P \,\|\, Q) = \sum_x P(x) <<this.log>> \frac{P(x)}{Q(x)}$.
            <% if 0 in p %> An outcome with $P(x) = 0$ adds nothing. <% endif %>"""
        for x, a, b, term in zip(self.outcomes, self.p, self.q, w.terms, strict=True):
            if a:
                yield Step(_TERM if b else _INFINITE_TERM, x=x, a=a, b=b, term=term)
        yield r"The terms add up to $D_{\mathrm{KL}}(P \,\|\, Q) << answer | equals >>$ <<this.unit>>."

    def witness(self) -> Quantities:
        from solvers.witness.divergences import cross_entropy, entropy, kl

        p, q, base = self.p, self.q, self.base
        found = {"answer": kl(p, q, base), "entropy": entropy(p, base), "cross": cross_entropy(p, q, base)}
        return found | {"reverse": (reverse := kl(q, p, base)), "reverse_infinite": math.isinf(reverse)}

    def mistakes(self) -> Iterator[Mistake]:
        w, divergences = self.solve(), ("answer", "reverse")
        swapped = self.varied(p=self.q, q=self.p)
        yield Mistake("reversed", "You exchanged $P$ and $Q$; the order matters.", swapped, (*divergences, "cross"))
        yield Mistake("wrong-base", _WRONG_BASE, self.varied(base=self.other_base))
        yield Mistake("base-ten", "You used logarithms to base 10.", self.varied(base="10"))
        yield Mistake("cross-entropy", "You found the cross-entropy, which includes $P$'s entropy.", w.cross)
        message = "You turned the ratio upside down; a KL divergence is never negative."
        yield Mistake("upside-down", message, self.varied(answer=-w.answer))
        yield Mistake("no-minus", "You left out the entropy's minus sign.", self.varied(entropy=-w.entropy))

    def claims(self) -> Iterator[Claim]:
        if 0 in self.p:
            reverse = r"$D_{\mathrm{KL}}(Q \,\|\, P)$"
            why = "$P$ gives no mass to an outcome that $Q$ gives some, so that term is infinite."
            yield Claim("reverse_infinite", f"{reverse} is infinite.", why, opposite=f"{reverse} is finite.")


class Jsd(LogPair):
    """Jensen–Shannon divergence of two discrete distributions."""

    id = "jsd"
    answer = Decimal(low=0)
    difficulty = 2
    marks = 2
    minutes = 5
    setup = _SETUP + " Let $M = (P + Q) / 2$."
    ask = "What is the Jensen–Shannon divergence of $P$ and $Q$ (the divergence itself, not its square root)?"
    steps = (
        r"""$\mathrm{JSD} = \frac{1}{2} D_{\mathrm{KL}}(P \,\|\, M) + \frac{1}{2} D_{\mathrm{KL}}(Q \,\|\, M)$,
        where $M = (<<m>>)$.""",
        r"""<% for name, masses, value in [("P", p, from_p), ("Q", q, from_q)] %>
        $D_{\mathrm{KL}}(<<name>> \,\|\, M) = <% for a, b in zip(masses, m) if a %>
        << "" if loop.first else "+" >> <<a>> <<this.log>> \frac{<<a>>}{<<b>>} <% endfor %> << value | equals >>$.
        << next_step >> <% endfor %>""",
        r"Their mean is $(<<from_p>> + <<from_q>>) / 2 << answer | equals >>$ <<this.unit>>.",
    )

    setting: Literal["plain", "model"] = "plain"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        p, q = draw_pair(rng, (2, 2, 3))
        if rng.chance(0.4):
            p, q = (*p, Fraction()), (Fraction(), *q)
        return cls(p=p, q=q, base=rng.choice(("e", "2")), setting=rng.choice(("plain", "model")))

    def answer_kind(self) -> Answer:
        return Decimal(low=0, high=log(2, self.base), log_base=self.base)

    def solve(self) -> Quantities:
        m = exact.mixture(self.p, self.q)
        return {
            "answer": exact.jsd(self.p, self.q, self.base),
            "m": m,
            "first_mass": m[0],
            "from_p": exact.kl(self.p, m, self.base),
            "from_q": exact.kl(self.q, m, self.base),
        }

    def witness(self) -> Quantities:
        from solvers.witness.divergences import information

        found = information(self.p, self.q, self.base)
        return {"answer": found.pop("jsd"), **found}

    def mistakes(self) -> Iterator[Mistake]:
        p, q, base = self.p, self.q, self.base
        jsd = exact.jsd(p, q, base)
        yield Mistake("no-half", "You added the two KL terms without halving.", 2 * jsd)
        yield Mistake("square-root", "You took the square root, which is the Jensen–Shannon distance.", sqrt(abs(jsd)))
        yield Mistake("wrong-base", _WRONG_BASE, exact.jsd(p, q, self.other_base))
        yield Mistake("base-ten", "You used logarithms to base 10.", exact.jsd(p, q, "10"))
        symmetrised = (exact.kl(p, q, base) + exact.kl(q, p, base)) / 2
        yield Mistake("no-mixture", "You compared $P$ and $Q$ with each other, not each with $M$.", symmetrised)

    def claims(self) -> Iterator[Claim]:
        m = exact.mixture(self.p, self.q)
        yield Claim("answer", "The Jensen–Shannon divergence of $P$ and $Q$ (not its square root) is << value >>.")
        for name, one, other in (("P", self.p, self.q), ("Q", self.q, self.p)):
            slips = [
                exact.kl(one, other, self.base),
                exact.kl(m, one, self.base),
                exact.kl(one, m, self.other_base),
            ]
            yield Claim(
                f"from_{name.lower()}",
                rf"$D_{{\mathrm{{KL}}}}({name} \,\|\, M)$ is << value >>.",
                wrong=slips,
            )
        yield Claim(
            "first_mass",
            "$M(1)$ is << value >>.",
            kind=Decimal(0, 1),
            wrong=[2 * m[0], self.p[0] * self.q[0]],
        )
