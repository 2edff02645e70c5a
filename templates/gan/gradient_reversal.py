"""One update in domain-adversarial training."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from drills import Claim, Decimal, Exact, Mistake, NonNegative, Positive, Quantities, Rng, Template, require
from templates.common.magnitudes import require_modest


class GradientReversal(Template):
    """Feature extractor's weight after a step through a gradient reversal layer."""

    id = "gradient-reversal"
    topic = "gan"
    answer = Decimal()
    difficulty = 2
    marks = 2
    minutes = 4
    setup = r"""
        In a domain-adversarial network, the feature $h = wx$ goes to a label predictor with loss $L_y$. It also goes
        through a gradient reversal layer $R$, with coefficient $\lambda = <<lam>>$, to a domain classifier with logit
        $a = v \, R(h)$ and loss $L_d$.

        At present $w = <<w>>$ and $v = <<v>>$. The input $x = <<x>>$ gives
        $\partial L_y / \partial h = <<label_grad>>$ and $\partial L_d / \partial a = <<domain_grad>>$. The sum
        $L_y + L_d$ is backpropagated, and every weight takes one step of gradient descent with learning rate $<<lr>>$.
    """
    ask = "What is $w$ after this step?"
    steps = (
        r"""$R$ is the identity going forward, and multiplies the gradient by $-\lambda$ going back. The label
        predictor's gradient does not pass through it.""",
        r"The domain classifier sends $<<domain_grad>> \times <<v>> = <<at_layer>>$ back to $R$.",
        r"The gradient that reaches $h$ is $<<label_grad>> - <<lam>> \times <<at_layer>> = <<at_feature>>$.",
        r"""Multiplying by $x$ gives the gradient for $w$, so
        $w \leftarrow <<w>> - <<lr>> \times <<at_feature>> \times <<x>> << answer | equals >>$.""",
    )

    w: Exact
    label_grad: Exact
    domain_grad: Exact
    lam: NonNegative
    lr: Positive
    x: Exact = Fraction(1)
    v: Exact = Fraction(1)

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        def signed(*tenths: int) -> Fraction:
            return Fraction(rng.choice(tenths) * rng.choice((-1, 1, 1)), 10)

        drawn = cls(
            w=signed(4, 5, 8, 10, 12, 15, 20),
            label_grad=signed(*range(2, 10)),
            domain_grad=signed(*range(2, 9)),
            lam=Fraction(rng.choice((2, 3, 4, 5, 8, 20)), 10),
            lr=Fraction(rng.choice((1, 2, 5)), 10),
            x=signed(10, 20, 30),
            v=signed(5, 15, 20, 30),
        )
        found = drawn.solve()
        require(found["at_feature"], "the two gradients cancel")
        require(abs(found["answer"]) >= 0.02, "the weight is too small to ask for")
        return drawn

    def after(self, at_feature: Fraction) -> Fraction:
        return self.w - self.lr * at_feature * self.x

    def check(self) -> None:
        require_modest(1000, **dict(self))

    def solve(self) -> Quantities:
        feature, at_layer = self.w * self.x, self.domain_grad * self.v
        at_feature = self.label_grad - self.lam * at_layer
        return {
            "answer": self.after(at_feature),
            "unchanged": self.w,
            "feature": feature,
            "logit": self.v * feature,
            "at_layer": at_layer,
            "at_feature": at_feature,
            "new_v": self.v - self.lr * self.domain_grad * feature,
        }

    def witness(self) -> Quantities:
        from solvers.witness.gradient_reversal import adapt

        return adapt(self.w, self.x, self.v, self.label_grad, self.domain_grad, self.lam, self.lr)

    def mistakes(self) -> Iterator[Mistake]:
        label, domain, lam = self.label_grad, self.domain_grad * self.v, self.lam
        for id, message, at_feature in (
            ("not-reversed", "You scaled the domain gradient but did not reverse it.", label + lam * domain),
            ("no-lambda", r"You reversed the domain gradient but left out $\lambda$.", label - domain),
            ("both-reversed", "You sent the label predictor's gradient through $R$ too.", -lam * (label + domain)),
            ("no-head-weight", "You left out the domain classifier's weight $v$.", label - lam * self.domain_grad),
            ("ascent", "You added the gradient, but descent subtracts it.", lam * domain - label),
        ):
            yield Mistake(id, message, self.after(at_feature))

    def claims(self) -> Iterator[Claim]:
        found, lam = self.solve(), self.lam
        logit, domain, change = found["logit"], found["at_layer"], found["new_v"] - self.v
        yield Claim("answer", "After this step, $w$ is << value >>.")
        yield Claim(
            "logit",
            "In the forward pass, the logit $a$ is << value >>.",
            why=r"""$R$ changes nothing going forward, so $h = <<w>> \times <<x>> = <<feature>>$ gives
            $a = <<v>> \times <<feature>> = <<logit>>$.""",
            wrong=[-logit, -lam * logit, lam * logit],
        )
        yield Claim(
            "at_feature",
            "The total gradient that backpropagation brings to $h$ is << value >>.",
            wrong=[self.label_grad + factor * domain for factor in (1, -1, lam)],
        )
        yield Claim(
            "new_v",
            "After this step, $v$ is << value >>.",
            why=r"""The gradient reaches $v$ before it reaches $R$, so it is not reversed. With $h = <<feature>>$:
            $<<v>> - <<lr>> \times <<domain_grad>> \times <<feature>> << new_v | equals >>$.""",
            wrong=[self.v + factor * change for factor in (-1, -lam, lam)],
        )
