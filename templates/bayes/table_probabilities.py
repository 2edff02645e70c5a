"""Probabilities by counting rows, with no assumption of independence."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, Self

from drills import (
    Array,
    Ask,
    Count,
    Decimal,
    Form,
    Lesson,
    Matrix,
    Mistake,
    Quantities,
    Rng,
    Row,
    Step,
    Template,
    Whole,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.reals import ratio
from templates.classical.point_sets import Table
from templates.classical.tree_splits import Cell, class_codes, coding_note
from templates.common.sources_chance_and_control import CS188


class TableProbability(Template):
    """A prior, joint likelihood or posterior counted straight from a data table: the full Bayes classifier."""

    id, topic = "table-probability", "bayes"
    answer = Decimal(0, 1)
    difficulty, marks, minutes = 1, 1, 3
    few_answers = "It is a ratio of two small counts."
    setup = r"""Probabilities are estimated by counting in this table, with no smoothing and no assumption that features
        are independent. << table(*this.listing) >> $E$ is the event that << this.conditions | listed >>, and $C$ that
        the class is `<<this.target>>`."""
    asks = {
        "prior": Ask("$P(C)$"),
        "likelihood": Ask(r"$P(E \mid C)$"),
        "evidence": Ask("$P(E)$"),
        "joint": Ask(r"$P(C \cap E)$", why="Both hold in <<both>> of the <<n>> rows."),
        "posterior": Ask(r"$P(C \mid E)$"),
        "posteriors": Ask(
            kind=Array(answer),
            question="What is the probability, given $E$, of each class: << this.classes | listed >>?",
            why="Count each class among the rows with $E$.",
        ),
        "predicted": Ask(
            kind=Whole(),
            question="Which class is the likeliest, given $E$? <<this.coding>>",
            why="It is the commonest among the rows with $E$.",
        ),
    }
    forms = (Form("posterior", parts=("prior", "likelihood", "evidence", "posterior")),)
    lesson = Lesson(
        """To condition is to keep only the rows that meet the condition, and count among them. This assumes nothing
        about independence, unlike Naive Bayes, so the features must match all at once. With many features few rows
        match, and the estimate becomes unreliable or undefined.""",
        formula=r"""With $n$ rows in all, and $n(\cdot)$ counting those where an event holds:
        - $P(C) = n(C) / n$, and $P(E) = n(E) / n$.
        - $P(E \mid C) = n(C, E) / n(C)$, and $P(C \mid E) = n(C, E) / n(E)$.""",
        names=["empirical probability", "relative frequency", "joint Bayes classifier", "conditional probability"],
        source=f"{CS188}, Probability Inference",
    )

    data: Annotated[Matrix[Cell], at_most(entries=30), also("X")]
    """The examples, a row each, of words or numbers, as in `sun,1;rain,0`."""
    labels: Annotated[Row[Cell], also("y")]
    """The class of each."""
    query: Annotated[Row[Cell], also("evidence")]
    """The values that are observed."""
    features: Annotated[Row[Count] | None, also("columns")] = None
    """The columns that those values belong to, counted from 1. By default they are all the columns."""
    label: Annotated[Cell | None, also("class")] = None
    """The class that is asked about. By default it is the first example's."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        data = [[rng.integer(0, 1) for _ in range(3)] for _ in range(rng.integer(10, 12))]
        labels, features = [rng.choice(("yes", "no")) for _ in data], sorted(rng.sample((1, 2, 3), 2))
        return cls.model_validate(
            {
                "data": data,
                "labels": labels,
                "features": features,
                "query": [data[0][n - 1] for n in features],
                "label": "yes",
            }
        )

    def vet(self) -> None:
        q = self.solve()
        require(0 < q.both < q.matches != q.members and q.matches > 2 and q.prior != q.posterior, "counts coincide")

    def check(self) -> None:
        require(len(self.labels) == len(self.data), "labels needs one entry for each row of data")
        require(self.target in self.labels, "label must be one of labels")
        require(
            len({*self.columns}) == len(self.columns) == len(self.query), "query needs a value for each of features"
        )
        require(max(self.columns) <= len(self.data[0]) <= 12, "features must be columns of data, which has at most 12")

    @property
    def sought(self) -> str:
        return "posterior" if self.matching else "evidence"

    @property
    def target(self) -> str:
        return self.label or self.labels[0]

    @property
    def columns(self) -> tuple[int, ...]:
        return self.features or tuple(range(1, len(self.data[0]) + 1))

    @property
    def classes(self) -> list[str]:
        return [f"`{label}`" for label in dict.fromkeys(self.labels)]

    @property
    def coding(self) -> str:
        return coding_note(self.labels)

    @property
    def conditions(self) -> list[str]:
        return [f"$x_{{{n}}}$ is `{value}`" for n, value in zip(self.columns, self.query, strict=True)]

    @property
    def listing(self) -> Table:
        header = [*(f"$x_{{{n + 1}}}$" for n in range(len(self.data[0]))), "Class"]
        rows = [(*row, label) for row, label in zip(self.data, self.labels, strict=True)]
        return header, [[cell if cell.isalnum() else f"`{cell}`" for cell in row] for row in rows]

    @property
    def matching(self) -> list[str]:
        """The classes of the rows that have the observed values."""
        rows = zip(self.data, self.labels, strict=True)
        return [label for row, label in rows if tuple(row[n - 1] for n in self.columns) == self.query]

    def solve(self) -> Working:
        q, matching = self.working(), self.matching
        q.n, q.members, q.matches = len(self.labels), self.labels.count(self.target), len(matching)
        q.both = matching.count(self.target)
        q.prior, q.likelihood = Fraction(q.members, q.n), Fraction(q.both, q.members)
        q.evidence, q.joint = Fraction(q.matches, q.n), q.prior * q.likelihood
        if matching:
            q.posterior = q.joint / q.evidence
            q.posteriors = [Fraction(matching.count(label), q.matches) for label in dict.fromkeys(self.labels)]
            top = max(q.posteriors)
            q.predicted = (
                [*class_codes(self.labels).values()][q.posteriors.index(top)] if q.posteriors.count(top) == 1 else None
            )
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "A conditional probability counts only among the rows that meet its condition."
        yield Step("$C$ holds in <<members>> of the <<n>> rows, so $P(C) << prior | equals >>$.", "prior")
        yield Step(r"$E$ holds in <<both>> of those, so $P(E \mid C) << likelihood | equals >>$.", "likelihood")
        yield Step("In all, $E$ holds in <<matches>>, so $P(E) << evidence | equals >>$.", "evidence")
        if q.matches:
            yield Step(r"So $P(C \mid E) = <<both>> / <<matches>> << posterior | equals >>$.", "posterior")

    def witness(self) -> Quantities:
        import torch

        from solvers.witness.table_splits import code_of

        observed = [*zip(self.features or range(1, len(self.query) + 1), self.query, strict=True)]
        event = torch.tensor([[row[n - 1] == value for n, value in observed] for row in self.data]).all(1)
        order = sorted({*self.labels}, key=self.labels.index)
        classes = torch.tensor([[own == label for label in order] for own in self.labels])
        inside = classes[:, order.index(self.label or self.labels[0])]
        masks = {"prior": inside, "likelihood": event[inside], "evidence": event, "joint": event & inside}
        found: dict[str, Any] = {name: mask.double().mean() for name, mask in masks.items()}
        if event.any():
            each = classes[event].double().mean(0)
            found |= {"posterior": inside[event].double().mean(), "posteriors": each}
            found |= (
                {"predicted": code_of(order[each.argmax()], self.labels)} if (each == each.max()).sum() == 1 else {}
            )
        return found

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        swapped = {"posterior": q.likelihood, "likelihood": ratio(q.both, q.matches)}
        yield Mistake("reversed", "You conditioned on the wrong event.", swapped)
        yield Mistake("joint", "You divided by all the rows.", {"posterior": q.joint, "likelihood": q.joint})
        yield Mistake("prior", "You ignored the condition.", {"posterior": q.prior, "likelihood": q.evidence})
