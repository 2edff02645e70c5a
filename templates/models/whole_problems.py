"""A model's totals in parts: one block, then all else, then the whole."""

from collections.abc import Iterator
from typing import Any, Self

from drills import Ask, Count, Mistake, Natural, Step, Working
from solvers.exact.folding import Fold
from templates.models.base import IN_PARTS
from templates.models.network import Tensor
from templates.models.rows import steps_in
from templates.models.totals import AboutWhole
from templates.models.whole_questions import ModelMacs, ModelParams


class InParts(AboutWhole):
    forms = IN_PARTS
    parts = ("block", "rest", "answer")

    first: Count = 1
    last: Natural = 0
    """The block's first and last steps."""
    through: Natural = 0
    """The last step of its repeats."""

    @classmethod
    def candidates(cls) -> list[Self]:
        folds = filter(None, (whole.telling_fold() for whole in super().candidates()))
        return [cls(first=fold.block[0], last=fold.block[-1], through=fold.repeats.stop - 1) for fold in folds]

    def may_be_the_block(self, fold: Fold) -> bool:
        return True

    def telling_fold(self) -> Fold | None:
        """The block whose repeats count for most. Without one, about the first half of the rows, never repeated."""
        repeated = [fold for fold in self.network.folds if self.may_be_the_block(fold) and self.total(fold.repeats)]
        whole = sum(self.counts.values()) + self.others
        if repeated := [fold for fold in repeated if self.total(fold.block) * (fold.times + 1) < whole]:
            return max(repeated, key=lambda fold: self.total(fold.repeats))
        counted = [number for number in self.network.printed if number in self.counts]
        cuts = [cut for cut in self.network.cuts if counted[0] <= cut < counted[-1]]
        cut = min(cuts, key=lambda cut: abs(2 * sum(number <= cut for number in counted) - len(counted)), default=0)
        return Fold(range(1, cut + 1), 0, False) if cut else None

    @property
    def own(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def covered(self) -> range:
        return range(self.first, self.through + 1)

    @property
    def spans(self) -> tuple[str, str]:
        return steps_in(self.own), steps_in(self.covered)

    def _rows(self) -> tuple[list[int | Fold], list[int | Fold]]:
        """Those of the block, and those outside it and its repeats."""
        starts = {row: row.repeats.start if isinstance(row, Fold) else row for row in self.network.rows}
        inside = [row for row, start in starts.items() if start in self.own]
        return inside, [row for row, start in starts.items() if start not in self.covered]

    def solve(self) -> Working:
        q, (inside, outside) = self.working(), self._rows()
        q.block_terms, q.rest_terms = [*self.terms(inside).values()], [*self.terms(outside).values(), self.others]
        q.block, q.rest, q.copies = sum(q.block_terms), sum(q.rest_terms), len(self.covered) // len(self.own)
        q.answer = q.copies * q.block + q.rest
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        text = """Together: $<% if terms[1:] %><< terms | join(" + ") >> = <% endif %><< terms | sum >>$."""
        yield self.rule
        for name, rows in zip(("block", "rest"), self._rows(), strict=True):
            yield from self.row_steps(rows)
            yield Step(text, name, terms=[term for term in q[f"{name}_terms"] if term])
        yield r"In all: $<% if copies > 1 %><<copies>> \times <% endif %><<block>> + <<rest>> = <<answer>>$."


class ModelParamsParts(InParts, ModelParams):
    """Parameters of one block of the model, of the rest, and of the whole."""

    setup = "Count parameters whether they are trainable or not. " + ModelParams.setup
    asks = {
        "block": Ask(question="How many parameters are there in <<this.spans[0]>>?"),
        "rest": Ask(question="How many does the network hold besides those of <<this.spans[1]>>?"),
        "answer": Ask(question="How many parameters does it hold in all?"),
    }

    def may_be_the_block(self, fold: Fold) -> bool:
        return not fold.shares

    def without(self, tensors: list[Tensor]) -> object:
        q, block, covered = self.solve(), self.own, self.covered
        inside, outside = (
            (t.size for t in tensors if t.step in block),
            (t.size for t in tensors if t.step not in covered),
        )
        return self.varied(block=q.block - sum(inside), rest=q.rest - sum(outside))

    def witness(self) -> dict[str, Any]:
        trace = self.network.trace
        block, covered = (
            {identity: size for number in numbers for identity, size in trace.measured[number].parameters.items()}
            for numbers in (range(self.first, self.last + 1), range(self.first, self.through + 1))
        )
        rest = sum(size for identity, (size, _) in trace.all_parameters.items() if identity not in covered)
        return {"block": sum(block.values()), "rest": rest, "answer": super().witness()}


class ModelMacsParts(InParts, ModelMacs):
    """Multiply-accumulates of one block of the model, of the rest, and of the whole."""

    asks = {
        "block": Ask(question="How many multiply-accumulates are performed in <<this.spans[0]>>?"),
        "rest": Ask(question="How many are performed outside <<this.spans[1]>>?"),
        "answer": Ask(question="How many multiply-accumulates does the network perform in all?"),
    }

    def witness(self) -> dict[str, Any]:
        products = [step.products for step in self.network.trace.measured]
        block, rest = products[self.first : self.last + 1], products[: self.first] + products[self.through + 1 :]
        return {"block": sum(block), "rest": sum(rest), "answer": super().witness()}

    def slips(self) -> Iterator[Mistake]:
        q = self.solve()
        for slip in super().slips():
            is_doubled = slip.id == "flops"
            yield (
                Mistake(slip.id, slip.message, self.varied(block=2 * q.block, rest=2 * q.rest)) if is_doubled else slip
            )
