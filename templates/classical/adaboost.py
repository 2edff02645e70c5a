"""One round of AdaBoost."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, Self

from drills import (
    Answer,
    Claim,
    Count,
    Decimal,
    Distribution,
    Integer,
    Mistake,
    Quantities,
    Rng,
    Row,
    Template,
    require,
)
from solvers.exact.reals import log, sqrt, total
from templates.classical.point_sets import MOST_POINTS, Table, names, point_table, require_signs, signs

_SMALLEST_ERROR = Fraction(1, 10**6)


class AdaboostRound(Template):
    """A weak classifier's vote, or a point's new weight, after one round of AdaBoost."""

    id = "adaboost-round"
    topic = "classical"
    answer = Decimal(low=0)
    difficulty = 2
    marks = 2
    minutes = 4
    setup = r"""
        <% if weights %> In one round of AdaBoost, the training points have weights $D$ and labels $y$, and
        <% else %> In the first round of AdaBoost, the training points have labels $y$ and equal weights that sum
        to 1, and <% endif %> the weak classifier predicts $h$: << table(*this.data) >>
        Each weight is multiplied by $\exp(-\alpha y h)$, and then all are divided by their sum $Z$. The classifier's
        coefficient $\alpha$ is the value that minimises $Z$.
    """
    ask = r"""<% if find == "alpha" %> What is $\alpha$?
        <% else %> What is the weight of $P_<<point>>$ in the next round? <% endif %>"""
    steps = (
        r"""If the misclassified points have total weight $\varepsilon$, then $Z$ is least at
        $$\alpha = \frac{1}{2} \ln \frac{1 - \varepsilon}{\varepsilon}.$$""",
        r"""The classifier is wrong on $<<missed>>$, so $\varepsilon = <<error>>$.""",
        r"""$\alpha = \frac{1}{2} \ln <<odds>> << alpha | equals >>$.""",
        r"""<% if find == "weight" %> A misclassified point's weight is multiplied by $e^{\alpha} << boost | equals >>$
        and any other's is divided by it, so
        $Z = 2 \sqrt{\varepsilon (1 - \varepsilon)} << normaliser | equals >>$. << next_step >>
        $P_<<point>>$ is << "misclassified" if this.wrong[point - 1] else "classified correctly" >>, so its new weight
        is $(<< this.old[point - 1] >> << "\\times" if this.wrong[point - 1] else "/" >> << boost | approx >>)
        / << normaliser | approx >> << answer | equals >>$. <% endif %>""",
    )

    y: Row[Integer]
    predicted: Row[Integer]
    weights: Distribution | None = None  # equal by default
    find: Literal["weight", "alpha"] = "weight"
    point: Count = 1

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        count = rng.integer(5, 8)
        y = rng.sample([1, 1, -1, -1, *(rng.choice((1, -1)) for _ in range(count - 4))], count)
        missed = rng.sample(range(count), rng.choice((1, 2, 2, count // 2 - 1)))
        drawn = cls(
            y=y,
            predicted=tuple(-label if place in missed else label for place, label in enumerate(y)),
            weights=rng.distribution(count, rng.choice((20, 20, 25))) if rng.chance(0.8) else None,
            find=rng.choice(("weight", "weight", "alpha")),
            point=rng.choice(missed if len(missed) > 1 and rng.chance(0.5) else range(count)) + 1,
        )
        require(len(set(drawn.predicted)) == 2, "the classifier is constant")
        return drawn

    @property
    def old(self) -> tuple[Fraction, ...]:
        return self.weights or (Fraction(1, len(self.y)),) * len(self.y)

    @property
    def wrong(self) -> list[bool]:
        return [label != guess for label, guess in zip(self.y, self.predicted, strict=True)]

    @property
    def error(self) -> Fraction:
        return total(weight for weight, wrong in zip(self.old, self.wrong, strict=True) if wrong)

    @property
    def data(self) -> Table:
        weights = {"$D$": self.weights} if self.weights else {}
        return point_table({**weights, "$y$": signs(self.y), "$h$": signs(self.predicted)})

    def answer_kind(self) -> Answer:
        return Decimal(0, 1) if self.find == "weight" else self.answer

    def check(self) -> None:
        require_signs("y", self.y)
        require_signs("predicted", self.predicted)
        require(len(self.predicted) == len(self.old) == len(self.y), "y, predicted and weights must have one length")
        require(len(self.y) <= MOST_POINTS, f"there are {len(self.y)} points; the limit is {MOST_POINTS}")
        require(self.point <= len(self.y), f"point is a place in y, from 1 to {len(self.y)}")
        require(self.error, "the weighted error is 0, so alpha is infinite")
        require(self.error >= _SMALLEST_ERROR, "the weighted error is below the limit of 1e-6")
        require(2 * self.error != 1, "the weighted error is 1/2, so the classifier ties with chance")
        require(2 * self.error < 1, "the weighted error is above 1/2, so the classifier is worse than chance")

    def reweighted(self, factor: Fraction) -> list[Fraction]:
        """Where the misclassified points gain this factor over the others."""
        raised = [weight * (factor if wrong else 1) for weight, wrong in zip(self.old, self.wrong, strict=True)]
        return [weight / total(raised) for weight in raised]

    def solve(self) -> Quantities:
        error = self.error
        odds = (1 - error) / error
        alpha, new = log(odds) / 2, self.reweighted(odds)
        return {
            "answer": alpha if self.find == "alpha" else new[self.point - 1],
            "unchanged": 0 if self.find == "alpha" else self.old[self.point - 1],
            "missed": names([place for place, wrong in enumerate(self.wrong) if wrong]),
            "error": error,
            "odds": odds,
            "alpha": alpha,
            "boost": sqrt(odds),
            "normaliser": 2 * sqrt(error * (1 - error)),
            "new": new,
            "new_error": total(weight for weight, wrong in zip(new, self.wrong, strict=True) if wrong),
        }

    def witness(self) -> Quantities:
        from solvers.witness.reweighting import adaboost

        found = adaboost(self.old, self.y, self.predicted)
        return {"answer": found["alpha"] if self.find == "alpha" else found["new"][self.point - 1], **found}

    def mistakes(self) -> Iterator[Mistake]:
        found, place = self.solve(), self.point - 1

        def from_odds(odds: Fraction) -> Fraction:
            return log(odds) / 2 if self.find == "alpha" else self.reweighted(odds)[place]

        odds = found["odds"]
        yield Mistake("no-half", r"You left the $\frac{1}{2}$ out of $\alpha$.", from_odds(odds**2))
        if right := self.wrong.count(False):
            counted = Fraction(right, self.wrong.count(True))
            yield Mistake("unweighted", "You counted the errors and ignored their weights.", from_odds(counted))
        if self.find == "alpha":
            yield Mistake("base-10", "You took the logarithm to base 10.", log(odds, "10") / 2)
            yield Mistake("base-2", "You took the logarithm to base 2.", log(odds, "2") / 2)
            yield Mistake("error", "You gave the weighted error.", self.error)
        else:
            yield Mistake("unnormalised", "You did not divide by $Z$.", found["answer"] * found["normaliser"])
            yield Mistake("reversed", "You raised the weights of the correctly classified points.", from_odds(1 / odds))
            yield Mistake(
                "errors-only",
                "You did not lower the weights of the correctly classified points.",
                from_odds(sqrt(odds)),
            )

    def claims(self) -> Iterator[Claim]:
        found, share = self.solve(), Decimal(0, 1)
        yield Claim(
            "answer" if self.find == "alpha" else "alpha",
            r"The coefficient $\alpha$ is << value >>.",
            kind=self.answer,
            wrong=[2 * found["alpha"], log(found["odds"], "10") / 2],
        )
        if self.find == "weight":
            yield Claim("answer", "In the next round, the weight of $P_<<point>>$ is << value >>.")
        yield Claim(
            "error",
            "In this round, the classifier's weighted error is << value >>.",
            kind=share,
            wrong=[Fraction(sum(self.wrong), len(self.y)), 1 - self.error],
        )
        yield Claim(
            "normaliser",
            "The sum $Z$ is << value >>.",
            why=r"$Z = 2 \sqrt{\varepsilon (1 - \varepsilon)} << normaliser | equals >>$.",
            kind=share,
            wrong=[1, found["normaliser"] / 2, found["normaliser"] ** 2],
        )
        yield Claim(
            "new_error",
            "Under the new weights, the same classifier's weighted error is << value >>.",
            why="The update always leaves half of the weight on the misclassified points.",
            kind=share,
            wrong=[self.error, 1 - self.error, found["normaliser"] / 2],
        )
