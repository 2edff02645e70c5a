"""Small templates whose every value can be worked out by eye."""

import math
from fractions import Fraction

from drills import (
    Array,
    Ask,
    Choice,
    Decimal,
    Exact,
    Mistake,
    Probability,
    Row,
    Step,
    Template,
    Whole,
    log,
    make_question,
)


class Boost(Template):
    """error -> odds -> alpha."""

    id, topic, answer = "boost", "tests", Decimal()
    setup = "The misclassified points weigh <<weights>>."
    asks = {"error": Ask("the error", Decimal(0, 1)), "odds": Ask("the odds"), "answer": Ask("alpha", marks=2)}
    steps = (Step("The error is <<error>>.", "error"), Step("The odds are <<odds>>.", "odds"), "Alpha is <<answer>>.")
    weights: Row[Probability]

    @classmethod
    def draw(cls, rng):
        return cls(weights=[rng.decimal(0.02, 0.16, 0.01) for _ in range(2)])

    def solve(self):
        q = self.working()
        q.error = sum(self.weights)
        q.odds = (1 - q.error) / q.error
        q.answer = self.logarithm(q.odds) / 2
        return q

    def logarithm(self, value):
        return log(value)

    def witness(self):
        error = math.fsum(map(float, self.weights))
        return {"error": error, "odds": 1 / error - 1, "answer": math.atanh(1 - 2 * error)}

    def mistakes(self):
        yield Mistake("first-only", "You took one weight.", self.varied(error=self.weights[0]))
        yield Mistake("no-half", "You left out the half.", 2 * self.solve().answer)


class FloatBoost(Boost):
    """The same, in arithmetic that the engine cannot watch."""

    def logarithm(self, value):
        return math.log(value.numerator / value.denominator)


class Layer(Template):
    """z -> ReLU -> how many are active -> which way it leans."""

    id, topic, answer = "layer", "tests", Decimal()
    setup = "$x = (<<x>>)$ and $z = 2x - 1$."
    asks = {
        "z": Ask("$z$", Array()),
        "answer": Ask("the sum of the positive entries"),
        "floored": Ask("half of that, rounded down", Whole()),
        "side": Ask("the sum's size", Choice(["small", "large"])),
    }
    parts = ("z", "answer", "floored", "side")
    steps = (Step("<<z>>", "z"), Step("<<answer>>", "answer"), Step("<<floored>>", "floored"), Step("<<side>>", "side"))
    x: Row[Exact]

    def solve(self):
        q = self.working()
        q.z = [2 * x - 1 for x in self.x]
        q.answer = sum(z for z in q.z if z > 0)
        q.floored = q.answer // 2
        q.side = "large" if q.answer > 8 else "small"
        return q

    def mistakes(self):
        yield Mistake("no-bias", "You left out the bias.", self.varied(z=[2 * x for x in self.x]))
        yield Mistake("no-floor", "You did not round down.", {"floored": self.solve().answer / Fraction(2)})


def boost(template=Boost):
    """Its keys are 0.2, 4 and 0.693."""
    return make_question(template, "multi", givens={"weights": [0.05, 0.15]})


def layer():
    """Its keys are [5,-3,2], 7, 3 and "small"."""
    return make_question(Layer, "multi", givens={"x": [3, -1, 1.5]})
