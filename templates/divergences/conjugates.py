"""The convex conjugate of a generator, and the lower bound that it gives an f-divergence."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self, get_args

from drills import (
    Choice,
    Claim,
    Decimal,
    Exact,
    Form,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Row,
    Template,
    Working,
    at_most,
    require,
)
from solvers.exact.conjugates import at, conjugate, latex, symbols
from solvers.exact.f_divergences import GENERATORS, REVERSED, printed
from solvers.exact.reals import dot, mean
from templates.common.distribution_pairs import Pair, draw_pair

Smooth = Literal["kl", "reverse-kl", "pearson", "neyman", "hellinger", "gan", "jsd"]

_LARGEST_SCORE = 20
_MARGIN = Fraction(1, 1000)


class FConjugate(Template):
    """Convex conjugate of an f-divergence's generator."""

    id = "f-conjugate"
    topic = "divergences"
    answer = Choice()
    difficulty = 3
    marks = 3
    minutes = 5
    few_questions = "only a handful of generators have a conjugate that can be derived by hand."
    setup = r"""
        An f-GAN is built on the convex function $$f(u) = << this.generator >>, \quad u > 0.$$
        Its objective needs the convex conjugate $f^*(t)$, the supremum of $ut - f(u)$ over $u > 0$.
    """
    ask = "Which formula gives $f^*(t)$ wherever the supremum is attained?"
    steps = (
        r"$ut - f(u)$ is concave in $u$, so it is largest where its derivative is 0, that is, where $f'(u) = t$.",
        r"Here $f'(u) = <<derivative>>$.",
        r"Solving $f'(u) = t$ gives $u = <<maximiser>>$.",
        r"Putting this $u$ into $ut - f(u)$ and simplifying gives $f^*(t) =$ <<answer>>.",
    )
    forms = (
        Form("plain", when=lambda t: t.scale == 1 and not t.slope),
        Form("shifted", when=lambda t: t.scale == 1),
        Form("scaled"),
    )

    f: Smooth
    scale: Annotated[Positive, at_most(20)] = Fraction(1)
    slope: Annotated[Exact, at_most(20)] = Fraction()

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        is_scaled = form.id == "scaled"
        f = rng.choice([f for f in get_args(Smooth) if not (is_scaled and f in ("gan", "jsd"))])  # long enough already
        slope = 0 if form.id == "plain" else rng.choice((-2, -1, 1, 2))
        return cls.model_validate({"f": f, "scale": rng.choice((2, 3, 0.5)) if is_scaled else 1, "slope": slope})

    def check(self) -> None:
        require(max(self.scale.denominator, self.slope.denominator) <= 20, "a denominator is beyond the limit of 20")

    def hinges_on(self) -> Iterator[str]:
        yield f"conjugate of {self.f}"

    @property
    def generator(self) -> str:
        return printed(self.f, self.scale, self.slope)

    def solve(self) -> Working:
        q, found = self.working(), conjugate(self.f, self.scale, self.slope)
        q.derivative, q.maximiser, q.answer = latex(found.derivative), latex(found.maximiser), _option(found.formula)
        return q

    def witness(self, options: Sequence[str]) -> str:
        from solvers.witness.f_divergences import conjugates_among

        return " and ".join(conjugates_among(self.generator, options))

    def mistakes(self) -> Iterator[Mistake]:
        return (Mistake(id, message, _option(formula)) for id, message, formula in self._slips())

    def _slips(self) -> Iterator[tuple[str, str, Any]]:
        f, scale, slope = self.f, self.scale, self.slope
        found, (_, t) = conjugate(f, scale, slope), symbols()
        yield "maximiser", "You gave the best $u$, not the value of $ut - f(u)$ there.", found.maximiser
        yield "no-f", "You found $ut$ at the best $u$, and did not subtract $f(u)$.", t * found.maximiser
        yield "sign", "You found $f(u) - ut$ at the best $u$.", -found.formula
        yield "sign-of-t", "You maximised $-ut - f(u)$.", found.formula.xreplace({t: -t})
        if slope:
            yield "no-linear-part", "You ignored the multiple of $u - 1$.", conjugate(f, scale).formula
            yield "lost-constant", "You lost the constant in the multiple of $u - 1$.", found.formula - slope
        if scale != 1:
            outside = scale * conjugate(f).formula.xreplace({t: t - slope}) + slope
            yield "scaled-outside", "You scaled the conjugate as $f$ is scaled, but $t$ is divided too.", outside
        if f in REVERSED:
            message = "You recalled the conjugate for the divergence in the other direction."
            yield "reversed", message, conjugate(REVERSED[f], scale, slope).formula


def _option(formula: Any) -> str:
    return f"${latex(formula)}$"


class VariationalBound(Pair):
    """Variational lower bound on an f-divergence for a given critic."""

    id = "variational-bound"
    answer = Decimal()
    difficulty = 3
    marks = 3
    minutes = 5
    setup = r"""
        An f-GAN uses a critic $T$ to bound from below the divergence $D_f = \mathbb{E}_Q[f(P / Q)]$ between the
        data's distribution $P$ and the generator's $Q$:
        << table(["$x$"] + this.outcomes,
        [["$P(x)$"] + p | list, ["$Q(x)$"] + q | list, ["$T(x)$"] + critic | list]) >>
        The function $f$ and its convex conjugate are $$f(u) = <<generator>>,$$ $$f^*(t) = <<conjugate>>.$$
        <% if f == "gan" %> This $f(1)$ is not 0, so $D_f$ is a divergence only up to a constant. <% endif %>
    """
    ask = "What is the variational (Fenchel) lower bound for this critic? It may be negative."
    steps = (
        r"""Since $f(u) \geq ut - f^*(t)$, the divergence is at least
        $\mathbb{E}_P[T(x)] - \mathbb{E}_Q[f^*(T(x))]$.""",
        r"""$\mathbb{E}_P[T] = << dot(p, critic) >> << data_term | equals >>$.""",
        r"""<% for score, cost in zip(critic, costs) %>
        $f^*(<<score>>) << cost | equals >>$<< "." if loop.last else "," >> <% endfor %>""",
        r"""$\mathbb{E}_Q[f^*(T)] = << dot(q, costs | map("approx")) >> << model_term | equals >>$.""",
        r"The bound is $<< data_term | approx >> - << model_term | approx >> << answer | equals >>$.",
    )

    critic: Row[Exact]
    f: Smooth = "kl"

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        p, q = draw_pair(rng, (2, 3, 3))
        f = rng.choice(("kl", "kl", "reverse-kl", "pearson", "pearson", "hellinger", "gan"))
        found, step = conjugate(f), Fraction(1, 2) if f in ("kl", "pearson") else Fraction(1, 5)
        # A partly trained critic: the best one, limited in size, rounded and nudged.
        best = [max(Fraction(-2), min(at(found.derivative, a / b), Fraction(4))) for a, b in zip(p, q, strict=True)]
        critic = [min((round(score / step) + rng.integer(-2, 2)) * step, found.ceiling - step) for score in best]
        if rng.chance(0.35):  # an untrained one; if most bounds were positive, the sign would give the key away
            critic.reverse()
        require(len(set(critic)) > 1, "the critic is constant")
        drawn = cls.model_validate({"p": p, "q": q, "critic": critic, "f": f})
        require(abs(drawn.solve()["answer"]) >= 0.02, "the bound is nearly 0")
        return drawn

    def reveals(self) -> Iterator[str]:
        yield f"conjugate of {self.f}"

    def check(self) -> None:
        super().check()
        require(len(self.critic) == len(self.p), f"p has {len(self.p)} outcomes but critic has {len(self.critic)}")
        require(max(map(abs, self.critic)) <= _LARGEST_SCORE, f"critic is beyond the limit of {_LARGEST_SCORE}")
        ceiling = conjugate(self.f).ceiling
        inside = max(self.critic) <= ceiling - _MARGIN
        require(inside, f"critic must stay 0.001 or more below {float(ceiling):.4g}, where the domain of f* ends")

    def solve(self) -> Quantities:
        p, q, found = self.p, self.q, conjugate(self.f)
        costs = [at(found.formula, score) for score in self.critic]
        return {
            "answer": dot(p, self.critic) - dot(q, costs),
            "generator": printed(self.f),
            "conjugate": latex(found.formula),
            "derivative": latex(found.derivative),
            "costs": costs,
            "data_term": dot(p, self.critic),
            "model_term": dot(q, costs),
            "tightest": GENERATORS[self.f].divergence(p, q),
            "best_first": at(found.derivative, p[0] / q[0]) if p[0] and q[0] else None,
        }

    def witness(self) -> Quantities:
        from solvers.witness.f_divergences import bound, divergence, slope

        p, q, f = self.p, self.q, printed(self.f)
        # The usual conjugate of (u - 1)^2 is taken over every real u; it gives a valid bound for any critic.
        terms = bound(f, p, q, self.critic, signed=self.f == "pearson")
        found = {"answer": terms["data_term"] - terms["model_term"], "tightest": divergence(self.f, p, q), **terms}
        return found | {"best_first": slope(f, p[0] / q[0])} if p[0] and q[0] else found

    def mistakes(self) -> Iterator[Mistake]:
        p, q, critic, found = self.p, self.q, self.critic, self.solve()
        costs = found["costs"]
        yield Mistake("swapped", "You averaged $T$ under $Q$ and $f^*$ under $P$.", dot(q, critic) - dot(p, costs))
        yield Mistake("no-conjugate", "You left out $f^*$.", dot(p, critic) - dot(q, critic))
        yield Mistake("added", "You added the two expectations.", dot(p, critic) + dot(q, costs))
        yield Mistake("unweighted", "You gave the outcomes equal weights.", mean(critic) - mean(costs))
        yield Mistake("divergence", "You found the divergence, which only the best critic reaches.", found["tightest"])

    def claims(self) -> Iterator[Claim]:
        p, q, found = self.p, self.q, self.solve()
        yield Claim("answer", "The variational (Fenchel) lower bound for this critic is << value >>.")
        yield Claim(
            "model_term",
            r"$\mathbb{E}_Q[f^*(T(x))]$ is << value >>.",
            wrong=[dot(p, found["costs"]), mean(found["costs"]), dot(q, self.critic)],
        )
        yield Claim(
            "tightest",
            "The largest bound that any critic can give is << value >>.",
            why=r"The best critic makes the bound equal to $D_f = \sum_x Q f(P / Q) << tightest | equals >>$.",
            kind=Decimal(high=0) if self.f == "gan" else Decimal(low=0),
            wrong=[found["answer"], GENERATORS[self.f].divergence(q, p)],
        )
        if p[0] and q[0]:
            yield Claim(
                "best_first",
                "The best critic has $T(1)$ equal to << value >>.",
                why=r"""The best score is $f'(u) = <<derivative>>$ at $u = P(1) / Q(1)$, so
                $T(1) << best_first | equals >>$.""",
                wrong=[p[0] / q[0], at(conjugate(self.f).derivative, q[0] / p[0]), p[0] / (p[0] + q[0])],
            )
