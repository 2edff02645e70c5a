"""Gradients where part of the graph is cut."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor
from typing import Annotated, Self

from drills import (
    Ask,
    Decimal,
    Exact,
    Form,
    Lesson,
    Listing,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Step,
    Working,
    at_most,
    require,
)
from templates.common.sources_networks import dive
from templates.common.whole_values import are_whole, decimal_unless
from templates.pytorch.listings import DOUBLE, IMPORTED, CodeTemplate, Small, run


def _kind(t: "DetachGradient") -> Decimal:
    return decimal_unless(are_whole(t.w, t.a, t.b, t.beta))


class DetachGradient(CodeTemplate):
    """The gradient that is left after detach and no_grad."""

    id = "code-detach-gradient"
    answer = Decimal()
    difficulty, marks, minutes = 2, 2, 4
    setup = f"In this code, {IMPORTED} << this.listing >>"
    asks = {
        "z": Ask("the value of `z`", _kind),
        "slope": Ask("the derivative that autograd finds for `z` with respect to `w`", _kind),
        "loss": Ask("the value of `loss`", Decimal(low=0)),
        "answer": Ask("the value of `w.grad` at the end", _kind),
    }
    parts = ("z", "slope", "answer")
    forms = (Form("stopped", when=lambda t: t.beta is None), Form("straight-through", difficulty=3, marks=3, minutes=5))
    lesson = Lesson(
        """Detaching changes no value in the forward pass. It only cuts a path of the backward pass, so autograd's
        gradient can differ from the true derivative. The straight-through trick uses this to round a value and
        still pass its gradient on.""",
        formula="""- Work out every value as usual. Then differentiate, with anything detached or made under
        `no_grad` held constant.
        - `h + (h.round() - h).detach()` has the value of `h.round()` and the derivative of `h`.""",
        names=["stop-gradient", "straight-through estimator", "autograd", "commitment loss"],
        source=dive("Automatic Differentiation"),
    )

    w: Annotated[Exact, at_most(20)]
    """The value of the weight."""
    a: Small
    """The factor in `h = a * w`."""
    b: Small
    """The target is b times w, outside the graph; with beta, it is b itself."""
    beta: Annotated[Positive, at_most(10)] | None = None
    """The weight of a commitment loss. With it, the code rounds h with a straight-through gradient."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        a, b = rng.choice((2, 3, 4, -2, -3)), rng.choice((-4, -3, -2, -1, 2, 3, 4, 5, 6))
        if form.id == "stopped":
            return cls(w=Fraction(rng.choice((-3, -2, 2, 3, 4))), a=a, b=b)
        return cls(w=rng.decimal(0.3, 2.4), a=a, b=b, beta=rng.choice((Fraction(1, 4), Fraction(1, 2), Fraction(2))))

    def check(self) -> None:
        require(1000 % self.w.denominator == 1000 % (self.beta or 1).denominator == 0, "use at most three decimals")
        require(not self.beta or (self.a * self.w).denominator != 2, "h lies halfway between two whole numbers")

    def vet(self) -> None:
        q = self.solve()
        require(q.z not in (q.h, q.target) and q.z, "a term vanishes")

    @property
    def listing(self) -> Listing:
        start = f"""
            w = torch.tensor({float(self.w)}, {DOUBLE}, requires_grad=True)
            h = {self.a} * w"""
        if self.beta:
            return Listing(f"""{start}
            z = h + (h.round() - h).detach()
            fit = (z {"+" if self.b < 0 else "-"} {abs(self.b)}) ** 2
            commit = (h - z.detach()) ** 2
            loss = fit + {float(self.beta)} * commit
            loss.backward()""")
        return Listing(f"""{start}
            with torch.no_grad():
                target = {self.b} * w
            z = w * h.detach() + h
            loss = (z - target) ** 2
            loss.backward()""")

    def solve(self) -> Working:
        q = self.working()
        q.h = self.a * self.w
        if self.beta:
            q.z, q.target, q.slope = floor(q.h + Fraction(1, 2)), self.b, self.a
            q.pull = 2 * self.beta * (q.h - q.z) * self.a
            q.loss = (q.z - q.target) ** 2 + self.beta * (q.h - q.z) ** 2
            q.answer = 2 * (q.z - q.target) * q.slope + q.pull
        else:
            q.z, q.target, q.slope = self.w * q.h + q.h, self.b * self.w, q.h + self.a
            q.loss = (q.z - q.target) ** 2
            q.answer = 2 * (q.z - q.target) * q.slope
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "What is detached, or made under `no_grad`, keeps its value but is a constant to the backward pass."
        if self.beta:
            yield Step("$h = <<h>>$, and `z` has the value of `h.round()`, which is $<<z>>$.", "z")
            yield Step("To autograd, `z` is `h` plus a constant, so its derivative is $<<slope>>$.", "slope")
            yield Step(
                r"The loss is $(<<z>> - <<b>>)^2 + <<beta>> \times (<<h>> - <<z>>)^2 << loss | equals >>$.", "loss"
            )
            yield r"""The second term has the gradient
                $<<beta>> \times 2 \times (<<h>> - <<z>>) \times <<a>> << pull | equals >>$."""
            yield r"So `w.grad` is $2 \times (<<z>> - <<b>>) \times <<slope>> + <<pull>> << answer | equals >>$."
            return
        yield Step(r"$h = <<h>>$ and $z = <<w>> \times <<h>> + <<h>> = <<z>>$.", "z")
        yield Step("To autograd, $z = <<h>> w + <<a>> w$, whose derivative is $<<slope>>$.", "slope")
        yield Step(
            "The target is the constant $<<target>>$, and the loss is $(<<z>> - <<target>>)^2 << loss | equals >>$.",
            "loss",
        )
        yield r"So `w.grad` is $2 \times (<<z>> - <<target>>) \times <<slope>> << answer | equals >>$."

    def witness(self) -> Quantities:
        left, from_z = run(self.listing), run(self.listing.with_line(len(self.listing.lines), "z.backward()"))
        return {"z": left["z"], "slope": from_z["w"].grad, "loss": left["loss"], "answer": left["w"].grad}

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        if self.beta:
            yield Mistake("flat", "Rounding has a slope of 0, but the gradient goes round it.", self.varied(slope=0))
            yield Mistake("unrounded", "`detach` keeps the value, so `z` is rounded.", self.varied(z=q.h))
            yield Mistake("no-commit", "The second term still has a gradient through `h`.", self.varied(pull=0))
            return
        yield Mistake("through-detach", "You differentiated `h.detach()`.", self.varied(slope=2 * q.h + self.a))
        yield Mistake("through-target", "You differentiated the target.", 2 * (q.z - q.target) * (q.slope - self.b))
        yield Mistake("whole-product", "Only `h` is detached in the product. `w` is not.", self.varied(slope=self.a))
        yield Mistake("in-place", "`h.detach()` does not cut off `h` itself.", self.varied(slope=q.h))
