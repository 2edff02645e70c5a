"""What the questions about a whole model share: a count for each row of its table, added up."""

from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, Self

from drills import Mistake, Step, Working
from solvers.exact.folding import Fold
from solvers.traces import MULTIPLYING, Sizes
from templates.models.base import ModelTemplate
from templates.models.network import Network
from templates.models.rows import steps_in

MOST_LAYERS = 45  # rows to work out, apart from normalisations; beyond it, adding them up is drudgery


def layers_to_add(network: Network) -> int:
    steps = (network.steps[number] for number in network.printed)
    return sum(step.kind in MULTIPLYING or (bool(step.parts) and step.kind != "norm") for step in steps)


class AboutWhole(ModelTemplate):
    difficulty = 3
    marks = 3

    rule: ClassVar[str]

    @classmethod
    def fit(cls) -> None:
        cls.minutes = max(7, layers_to_add(cls.network))

    @classmethod
    def candidates(cls) -> list[Self]:
        is_short = cls.network.is_whole and layers_to_add(cls.network) <= MOST_LAYERS
        return [cls()] if is_short and len(cls().counts) > 1 else []

    @property
    def counts(self) -> Mapping[int, int]:
        """By step."""
        raise NotImplementedError

    @property
    def others(self) -> int:
        """What the text states, since no step holds it."""
        return 0

    def factors(self, number: int) -> list[Sizes]:
        """The products that make up a step's count."""
        raise NotImplementedError

    def workload(self) -> object:
        return len(self.terms(self.network.rows))

    def total(self, numbers: Iterable[int]) -> int:
        counts = self.counts
        return sum(counts.get(number, 0) for number in numbers)

    def terms(self, rows: Iterable[int | Fold]) -> dict[int | Fold, int]:
        """The count of each row that has one."""
        found = {row: self.total(row.repeats if isinstance(row, Fold) else [row]) for row in rows}
        return {row: count for row, count in found.items() if count}

    def row_steps(self, rows: Iterable[int | Fold]) -> Iterator[Step]:
        for row, count in self.terms(rows).items():
            if isinstance(row, Fold):
                text = r"The repeats of <<block>>: $<<times>> \times <<each>> = <<count>>$."
                yield Step(text, block=steps_in(row.block), times=row.times, each=count // row.times, count=count)
            else:
                working = " + ".join(r" \times ".join(map(str, factors)) for factors in self.factors(row))
                text = f"Step {row}: ${working} = <<count>>$." if working != str(count) else f"Step {row}: $<<count>>$."
                yield Step(text, count=count)

    def solve(self) -> Working:
        q = self.working()
        q.terms = [*self.terms(self.network.rows).values(), self.others]
        q.answer = sum(q.terms)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield self.rule
        yield from self.row_steps(self.network.rows)
        yield """In all: $<< terms | select | join(" + ") or 0 >> = <<answer>>$."""

    def slips(self) -> Iterator[Mistake]:
        total, folds = self.solve().answer, self.network.folds
        repeats = [self.total(fold.repeats) for fold in folds]
        one_each = sum(count // fold.times for count, fold in zip(repeats, folds, strict=True))
        yield Mistake("no-repeats", "You left out the repeats.", total - sum(repeats))
        yield Mistake("one-block-short", "You counted a repeated block once too few.", total - one_each)
