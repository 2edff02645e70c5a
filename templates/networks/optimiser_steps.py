"""A few steps of gradient descent, momentum or Adam on one weight."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal, Self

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
from solvers.exact.optimisers import State, adam_step, momentum_step
from solvers.exact.reals import sqrt
from templates.common.magnitudes import require_modest
from templates.common.worked_vectors import signed

Slip = Literal["", "stale", "uncorrected", "first-power", "forgetful"]

_MOST_UPDATES = 5
_LARGEST_BETA = Fraction("0.9999")
_SMALLEST_DIVISOR = Fraction(1, 1000)  # below it, Adam magnifies float64's error in a computed gradient
_USED_BY = {
    "momentum": ("momentum",),
    "averaged": ("momentum",),
    "m": ("momentum", "adam"),
    **dict.fromkeys(("v", "beta1", "beta2", "epsilon"), ("adam",)),
}


class OptimiserStep(Template):
    """A weight after a few steps of gradient descent, momentum or Adam."""

    id = "optimiser-step"
    topic = "networks"
    answer = Decimal()
    difficulty = 3
    marks = 3
    minutes = 6
    setup = r"""
        A weight $w$ is trained by
        <% if optimiser == "sgd" %> gradient descent: $$w_t = w_{t-1} - \eta g_t,$$ with
        <% elif optimiser == "momentum" %> gradient descent with momentum:
        $$m_t = \beta m_{t-1} + << "(1 - \\beta)" if averaged else "" >> g_t, \quad w_t = w_{t-1} - \eta m_t,$$
        with $\beta = <<momentum>>$ and
        <% else %> Adam:
        $$m_t = \beta_1 m_{t-1} + (1 - \beta_1) g_t, \quad \hat{m}_t = m_t / (1 - \beta_1^t),$$
        $$v_t = \beta_2 v_{t-1} + (1 - \beta_2) g_t^2, \quad \hat{v}_t = v_t / (1 - \beta_2^t),$$
        $$w_t = w_{t-1} - \eta \hat{m}_t / (\sqrt{\hat{v}_t} + \epsilon),$$
        with $\beta_1 = <<beta1>>$, $\beta_2 = <<beta2>>$, $\epsilon = <<epsilon>>$ and
        <% endif %> $\eta = <<rate>>$. Here $g_t$ is the gradient of the loss $L$ at $w_{t-1}$
        <%- if decay %>, plus the weight decay term $<<decay>> w_{t-1}$<% endif %>.
        <% if loss %> The loss is $$L(w) = <% for sign, size, power in this.terms %>
        <<sign>> << size if size != 1 or not power else "" >> <<power>> <% endfor %>.$$
        <% else %> The gradient of $L$ is <% for g in gradients %>
        << "" if loop.first else "then" >> $<<g>>$ at step << done + loop.index >><< "." if loop.last else "," >>
        <% endfor %> <% endif %>
        << "Resume" if done else "Start" >> from $w_<<done>> = <<w>>$
        <%- if optimiser != "sgd" %>, with $m_<<done>> = <<m>>$<% endif %>
        <%- if optimiser == "adam" %> and $v_<<done>> = <<v>>$<% endif %>.
    """
    ask = "What is $w_<<last>>$, with its sign?"
    steps = (
        r"""Take the steps in order, each from the values that the one before left.
        <% if loss %> The gradient changes with $w$, so find it afresh each time. <% endif %>""",
        r"""<% for old, new in zip(states, states[1:]) %> <% set t = new.t %>
        <% if loss or decay %> $g_<<t>> =
        <% if loss %> << 2 * loss[0] >> \times << old.w | approx >> <% if loss[1] %> + << loss[1] >> <% endif %>
        <% else %> << gradients[loop.index0] >> <% endif %>
        <% if decay %> + <<decay>> \times << old.w | approx >> <% endif %> << new.g | equals >>$.
        << next_step >> <% endif %>
        <% if optimiser == "momentum" %> $m_<<t>> = <<momentum>> \times << old.m | approx >> +
        <% if averaged %> << 1 - momentum >> \times <% endif %> << new.g | approx >> << new.m | equals >>$.
        << next_step >>
        <% elif optimiser == "adam" %> $m_<<t>> = <<beta1>> \times << old.m | approx >> + << 1 - beta1 >> \times
        << new.g | approx >> << new.m | equals >>$, so
        $\hat{m}_<<t>> = m_<<t>> / (1 - <<beta1>>^<<t>>) << new.m_hat | equals >>$. << next_step >>
        $v_<<t>> = <<beta2>> \times << old.v | approx >> + << 1 - beta2 >> \times << new.g | approx >>^2
        << new.v | equals >>$, so $\hat{v}_<<t>> = v_<<t>> / (1 - <<beta2>>^<<t>>) << new.v_hat | equals >>$.
        << next_step >> <% endif %>
        $w_<<t>> = << old.w | approx >> - <<rate>> \times <% if optimiser == "adam" %> << new.m_hat | approx >> /
        <% if epsilon %> (\sqrt{<< new.v_hat | approx >>} + \epsilon)
        <% else %> \sqrt{<< new.v_hat | approx >>} <% endif %>
        <% else %> << new.m | approx >> <% endif %> << new.w | equals >>$. << next_step >> <% endfor %>""",
    )

    optimiser: Literal["sgd", "momentum", "adam"]
    w: Exact
    rate: Positive
    gradients: Row[Exact] | None = None  # one a step
    loss: Row[Exact] | None = None  # a, b, c of a w² + b w + c
    updates: Count | None = None  # on that loss; one by default
    decay: NonNegative = Fraction()
    momentum: Positive | None = None
    averaged: bool = False  # the new gradient is weighted by 1 - momentum
    beta1: NonNegative = Fraction("0.9")
    beta2: NonNegative = Fraction("0.999")
    epsilon: NonNegative = Fraction("1e-8")
    m: Exact = Fraction()
    v: NonNegative = Fraction()
    done: Natural = 0  # steps that led to w, m and v

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        optimiser = rng.choice(("sgd", "momentum", "momentum", "adam", "adam"))
        givens: dict[str, Any] = {"optimiser": optimiser, "w": signed(rng, 1, 4, 0.5)[0]}
        if optimiser == "adam":
            givens |= {"beta1": rng.choice(("0.8", "0.9", "0.9")), "beta2": rng.choice(("0.9", "0.99", "0.999"))}
            givens |= {"epsilon": 0, "rate": rng.choice(("0.1", "0.2", "0.5")), "gradients": signed(rng, 2, 6, 1)}
            require(len(set(givens["gradients"])) == 2, "Adam's steps are all alike under a constant gradient")
            return cls(**givens).telling()
        if optimiser == "sgd":
            givens["decay"] = rng.choice(("0.1", "0.2", "0.5"))
        else:
            givens |= {"momentum": rng.choice(("0.5", "0.6", "0.8", "0.9")), "averaged": rng.chance(0.35)}
        if optimiser == "momentum" and rng.chance(0.3):
            givens["gradients"] = signed(rng, 3, 6, 1)
        else:
            givens |= {"loss": (rng.integer(1, 3), *signed(rng, 2, 8, 1)), "updates": 3}
        return cls(**givens, rate=Fraction(rng.choice((5, 10, 10, 20)), 100)).telling()

    def telling(self) -> Self:
        states = self.states()
        require(all(abs(state.g) >= 0.2 for state in states[1:]), "a gradient is tiny")
        require(min(abs(states[-1].w), abs(states[-1].w - self.w)) >= 0.05, "the weight ends near 0 or its start")
        return self

    @property
    def count(self) -> int:
        return len(self.gradients) if self.gradients else self.updates or 1

    @property
    def terms(self) -> list[tuple[str, Fraction, str]]:
        """Of the loss: sign, size and power of w."""
        kept = [(a, power) for a, power in zip(self.loss or (), ("w^2", "w", ""), strict=False) if a]
        return [("-" if a < 0 else "+" * (place > 0), abs(a), power) for place, (a, power) in enumerate(kept)]

    def check(self) -> None:
        require(bool(self.gradients) != bool(self.loss), "give either gradients, one a step, or loss=a,b,c")
        require(self.updates in (None, self.count), "updates must match the number of gradients")
        require(self.count <= _MOST_UPDATES, f"there are {self.count} steps; the limit is {_MOST_UPDATES}")
        require(self.momentum or self.optimiser != "momentum", "optimiser=momentum needs momentum, such as 0.9")
        for name, users in _USED_BY.items():
            unset = getattr(self, name) == type(self).model_fields[name].default
            require(unset or self.optimiser in users, f"{name} applies only to optimiser={' or '.join(users)}")
        largest = max(self.momentum or 0, self.beta1, self.beta2)
        require(largest <= _LARGEST_BETA, "momentum, beta1 and beta2 must be below 1; the limit is 0.9999")
        require_modest(1000, w=self.w, gradients=self.gradients, loss=self.loss, m=self.m, done=self.done)
        require_modest(10, rate=self.rate, decay=self.decay)
        if self.loss:
            require(len(self.loss) == 3 and self.loss[0], "loss is a,b,c for a w^2 + b w + c, with a not 0")
        curvature = self.decay + (2 * abs(self.loss[0]) if self.loss else 0)
        require(self.rate * curvature <= 10, "the steps diverge too fast: rate times the curvature is above 10")
        if self.optimiser == "adam":
            divisor = min(sqrt(state.v_hat) for state in self.states()[1:]) + self.epsilon
            require(divisor, "Adam divides by 0, as epsilon and the second moment are both 0")
            require(divisor >= _SMALLEST_DIVISOR or not curvature, "Adam's divisor is below the limit of 0.001")

    def slope(self, place: int, w: Fraction) -> Fraction:
        given = self.gradients[place] if self.gradients else 0
        return given + (2 * self.loss[0] * w + self.loss[1] if self.loss else 0) + self.decay * w

    def step(self, old: State, g: Fraction, slip: Slip) -> State:
        old = replace(old, m=Fraction(), v=Fraction()) if slip == "forgetful" else old
        if self.optimiser != "adam":
            return momentum_step(old, g, self.rate, self.momentum or Fraction(), self.averaged)
        power = {"uncorrected": None, "first-power": 1}.get(slip, old.t + 1)
        return adam_step(old, g, self.rate, (self.beta1, self.beta2), self.epsilon, power)

    def states(self, slip: Slip = "", **changes: object) -> list[State]:
        run = self.varied(**changes)
        found = [State(run.done, run.w, run.m, run.v)]
        for place in range(run.count):
            found.append(run.step(found[-1], run.slope(place, run.w if slip == "stale" else found[-1].w), slip))
        return found

    def loss_at(self, w: Fraction) -> Fraction:
        return sum((a * w ** (2 - place) for place, a in enumerate(self.loss or ())), Fraction())

    def solve(self) -> Quantities:
        states = self.states()
        end = states[-1]
        found = {"answer": end.w, "unchanged": self.w, "states": states, "last": end.t}
        found |= {"first_w": states[1].w, "last_g": end.g}
        return found | {"last_m": end.m, "last_v": end.v, "first_m": states[1].m, "last_loss": self.loss_at(end.w)}

    def witness(self) -> Quantities:
        from solvers.witness.numerics import tensor
        from solvers.witness.optimisers import Weight, polynomial

        weight, found = Weight(self.w, self.m, self.v, self.done), {}
        for place in range(self.count):
            g = tensor(self.gradients[place]) if self.gradients else weight.slope(self.loss or ())
            found["last_g"] = g + float(self.decay) * weight.w
            if self.optimiser == "adam":
                weight.adam(g, self.rate, self.decay, (self.beta1, self.beta2), self.epsilon)
            else:
                weight.sgd(g, self.rate, self.decay, self.momentum or Fraction(), self.averaged)
            found.setdefault("first_w", weight.w.clone())
            if self.optimiser != "sgd":
                found.setdefault("first_m", weight.m.clone())
                found |= {"last_m": weight.m, "last_v": weight.v}
        return found | {"answer": weight.w} | ({"last_loss": polynomial(self.loss, weight.w)} if self.loss else {})

    def wrong_runs(self) -> Iterator[tuple[str, str, list[State]]]:
        yield "ascent", "You added each step instead of subtracting it.", self.states(rate=-self.rate)
        if self.loss:
            yield "stale", "You reused the first gradient at every step.", self.states("stale")
        if self.decay:
            yield "no-decay", "You left out the weight decay.", self.states(decay=0)
        if self.optimiser != "sgd":
            yield "forgetful", "You carried nothing over from earlier gradients.", self.states("forgetful")
        if self.optimiser == "momentum":
            verb = "left out the" if self.averaged else "put in a"
            yield "other-rule", rf"You {verb} factor $1 - \beta$.", self.states(averaged=not self.averaged)
        if self.optimiser == "adam":
            yield "uncorrected", "You left out the bias correction.", self.states("uncorrected")
            yield "first-power", r"You corrected by $1 - \beta$, without the power $t$.", self.states("first-power")

    def mistakes(self) -> Iterator[Mistake]:
        for name, message, states in self.wrong_runs():
            yield Mistake(name, message, states[-1].w)
        if self.count > 1:
            yield Mistake("one-short", "You stopped one step early.", self.states()[-2].w)

    def claims(self) -> Iterator[Claim]:
        runs = [states for _, _, states in self.wrong_runs()]
        yield Claim("answer", "$w_<<last>>$ is << value >>.")
        if self.count > 1:
            yield Claim("first_w", "$w_<< done + 1 >>$ is << value >>.", wrong=[run[1].w for run in runs])
        if self.optimiser != "sgd":
            yield Claim("last_m", "$m_<<last>>$ is << value >>.", wrong=[run[-1].m for run in runs])
        if self.optimiser == "adam":
            slips = [self.states()[-1].v_hat, *(run[-1].v for run in runs)]
            yield Claim("last_v", "$v_<<last>>$ is << value >>.", kind=Decimal(low=0), wrong=slips)
        elif self.loss:
            yield Claim("last_g", "$g_<<last>>$ is << value >>.", wrong=[run[-1].g for run in runs])
        elif self.momentum and self.count > 1:
            yield Claim("first_m", "$m_<< done + 1 >>$ is << value >>.", wrong=[run[1].m for run in runs])
        if self.loss and self.optimiser == "sgd":
            why = r"$L(<< answer | approx >>) << last_loss | equals >>$."
            yield Claim(
                "last_loss", "$L(w_<<last>>)$ is << value >>.", why, wrong=[self.loss_at(r[-1].w) for r in runs]
            )
