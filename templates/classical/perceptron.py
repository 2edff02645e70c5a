"""The perceptron learning rule."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Self

from drills import (
    Claim,
    Count,
    Decimal,
    Exact,
    Integer,
    Mistake,
    Positive,
    Quantities,
    Rng,
    Row,
    Template,
    Whole,
    require,
)
from solvers.exact.linear_fits import Plane, Visit, perceptron
from solvers.exact.reals import total
from templates.classical.point_sets import (
    Table,
    coordinates,
    point_table,
    require_one_each,
    require_points,
    require_signs,
    signs,
)
from templates.common.magnitudes import require_modest, require_separate
from templates.common.worked_vectors import Batch, signed

_MOST_VISITS = 40


class PerceptronStep(Template):
    """A weight after the perceptron rule has visited a few points."""

    id = "perceptron-step"
    topic = "classical"
    answer = Decimal()
    difficulty = 2
    marks = 2
    minutes = 4
    setup = r"""
        A perceptron predicts the sign of the score $w \cdot x + b$, and starts from $w = (<<w>>)$ and $b = <<b>>$.
        On a misclassified point it adds $\eta y x$ to $w$ and $\eta y$ to $b$ before it moves on, with
        $\eta = <<rate>>$.
        A score of exactly 0 counts as a mistake, whatever the label.
        It is trained for << epochs | counted("epoch") >> on
        << "this point" if x | length == 1 else "these points, taken in order" >>: << table(*this.data) >>
    """
    ask = "What is $w_<<weight>>$ after this training?"
    steps = (
        """Score each point with the latest weights. Update them only if the score is 0 or its sign differs from
        the label.""",
        r"""<% for visit, before in zip(visits, earlier) %> $P_<< visit.place + 1 >>$ scores
        $<< dot(before.w, x[visit.place]) >> + <<before.b>> = <<visit.score>>$,
        <% if visit.wrong %> which << "has the wrong sign" if visit.score else "counts as a mistake" >>, so
        $w = (<<visit.after.w>>)$ and $b = <<visit.after.b>>$.
        <% else %> which has the right sign. <% endif %> << next_step >> <% endfor %>""",
        "Training ends with $w_<<weight>> << answer | equals >>$.",
    )

    x: Batch[Exact]
    y: Row[Integer]
    w: Row[Exact]
    b: Exact = Fraction()
    rate: Positive = Fraction(1)
    epochs: Count = 1
    weight: Count = 1  # the place in w of the one asked for

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        count, size = rng.choice((2, 3, 3, 4)), rng.choice((2, 2, 2, 3))
        drawn = cls(
            x=tuple(signed(rng, size, 3, 1) for _ in range(count)),
            y=rng.sample([1, -1, *rng.sample((1, -1), count - 2)], count),
            w=signed(rng, size, 2, 0.5),
            b=rng.decimal(-1, 1, 0.5),
            rate=Fraction(rng.choice((1, 2, 2, 4, 5, 5, 10)), 10),
            epochs=2 if count == 2 else 1,
            weight=rng.integer(1, size),
        )
        require(len(set(drawn.x)) == count, "a point is repeated")
        require(2 <= sum(visit.wrong for visit in drawn.visits) < len(drawn.visits), "too few updates, or no rest")
        return drawn

    @property
    def start(self) -> Plane:
        return Plane(self.w, self.b)

    @property
    def visits(self) -> list[Visit]:
        return list(perceptron(self.start, self.x, self.y, self.rate, self.epochs))

    @property
    def data(self) -> Table:
        return point_table({**coordinates(self.x), "$y$": signs(self.y)})

    def check(self) -> None:
        require_signs("y", self.y)
        require_one_each(self.x, "y", self.y)
        require(len(self.w) == len(self.x[0]), "w needs one weight for each feature of x")
        require(self.weight <= len(self.w), f"weight is a place in w, from 1 to {len(self.w)}")
        require(
            self.epochs * len(self.x) <= _MOST_VISITS, f"training visits more than the limit of {_MOST_VISITS} points"
        )
        require_points(self.x, 100)
        require_modest(100, w=self.w, b=self.b, rate=self.rate)
        require_separate([visit.score for visit in self.visits], Fraction(), "a point's score and 0")

    def solve(self) -> Quantities:
        visits = self.visits
        end = visits[-1].after
        return {
            "answer": end.w[self.weight - 1],
            "unchanged": self.w[self.weight - 1],
            "visits": visits,
            "earlier": [self.start, *(visit.after for visit in visits)],
            "new_w": end.w,
            "new_b": end.b,
            "updates": sum(visit.wrong for visit in visits),
            "new_score": end.score(self.x[0]),
        }

    def witness(self) -> Quantities:
        from solvers.witness import linear_fits

        found = linear_fits.perceptron(self.w, self.b, self.x, self.y, self.rate, self.epochs)
        return {"answer": found["new_w"][self.weight - 1], **found}

    def trained_at(self, rate: Fraction) -> Fraction:
        *_, last = perceptron(self.start, self.x, self.y, rate, self.epochs)
        return last.after.w[self.weight - 1]

    def updated_on(self, places: Iterable[int]) -> Fraction:
        axis = self.weight - 1
        return self.w[axis] + self.rate * total(self.y[place] * self.x[place][axis] for place in places)

    def mistakes(self) -> Iterator[Mistake]:
        visits = self.visits
        wrong = [visit.place for visit in visits if visit.wrong]
        stale = [visit.place for visit in visits if self.y[visit.place] * self.start.score(self.x[visit.place]) <= 0]
        yield Mistake("no-rate", "You left out the learning rate.", self.trained_at(Fraction(1)))
        yield Mistake("stale", "You scored every point with the starting weights.", self.updated_on(stale))
        yield Mistake("first-only", "You stopped after the first update.", self.updated_on(wrong[:1]))
        yield Mistake(
            "every-point",
            "You updated on correctly classified points too.",
            self.updated_on([visit.place for visit in visits]),
        )
        yield Mistake(
            "subtracted", "You subtracted the updates, as if they were gradients.", self.trained_at(-self.rate)
        )

    def claims(self) -> Iterator[Claim]:
        found = self.solve()
        yield Claim("answer", "After training, $w_<<weight>>$ is << value >>.")
        yield Claim("updates", "The number of updates is << value >>.", kind=Whole(0, len(found["visits"])))
        yield Claim(
            "new_b",
            "After training, $b$ is << value >>.",
            wrong=[self.b, 2 * self.b - found["new_b"], self.b + self.rate * found["updates"]],
        )
        yield Claim(
            "new_score",
            "After training, the score of $P_1$ is << value >>.",
            why="$<< dot(new_w, x[0]) >> + <<new_b>> = <<new_score>>$.",
            wrong=[self.start.score(self.x[0]), found["new_score"] - found["new_b"], -found["new_score"]],
        )
