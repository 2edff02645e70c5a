"""A traced model as the questions see it: the rows of its table, and what our formulas make of those."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import prod

from solvers.exact import traced
from solvers.exact.folding import Fold, folds
from solvers.traces import MULTIPLYING, Sizes, Step, Trace
from templates.models.rows import operation, safe

MOST_ROWS = 130
_MOST_CHARACTERS = 14_000  # of the table, which leaves a stem room for the conventions and a question
_BESIDE_THE_OPERATION = 50  # characters in a row

SEQUENCE = ("sequence length", "features")
_SPATIAL_AXES = {
    2: ("channels", "length"),
    3: ("channels", "height", "width"),
    4: ("channels", "depth", "height", "width"),
}


@dataclass(frozen=True)
class Tensor:
    step: int
    name: str
    size: int
    frozen: bool
    repeated: bool  # an earlier step holds it


class Network:
    """`steps` are unfolded from the rows as a reader would do it, so no key rests on what is not printed."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        rows = _rows(trace.steps)
        self.rows = rows[: _fitting(trace.steps, rows)]
        self.is_whole = len(self.rows) == len(rows)
        self.folds = [row for row in self.rows if isinstance(row, Fold)]
        self.printed = [row for row in self.rows if isinstance(row, int)]
        self.steps = trace.steps[:1]
        for row in self.rows:
            self.steps += (
                [trace.steps[row]] if isinstance(row, int) else [row.implied(self.steps, n) for n in row.repeats]
            )
        self.shapes = traced.shapes(self.steps)

    def inputs(self, number: int) -> list[Sizes]:
        return [self.shapes[source] for source in self.steps[number].sources]

    def before(self, number: int) -> Sizes:
        return self.inputs(number)[0]

    def factors(self, number: int) -> dict[str, Sizes]:
        return traced.part_factors(self.steps[number], self.inputs(number))

    def sizes(self, number: int) -> dict[str, int]:
        return {name: prod(sizes) for name, sizes in self.factors(number).items()}

    def product_factors(self, number: int) -> dict[str, Sizes]:
        return traced.product_factors(self.steps[number], self.inputs(number), self.shapes[number])

    @cached_property
    def products(self) -> dict[int, int]:
        """By step."""
        multiplying = (number for number, step in enumerate(self.steps) if step.kind in MULTIPLYING)
        return {number: sum(map(prod, self.product_factors(number).values())) for number in multiplying}

    @cached_property
    def tensors(self) -> list[Tensor]:
        return [
            Tensor(number, part.name, size, part.frozen, part.shared_with is not None)
            for number, step in enumerate(self.steps)
            for part, size in zip(step.parts, self.sizes(number).values(), strict=True)
        ]

    def numbers(self, *kinds: str) -> list[int]:
        """Of the steps that have a row to themselves."""
        return [number for number in self.printed if self.steps[number].kind in kinds]

    def owns_all(self, number: int) -> bool:
        return all(part.shared_with is None for part in self.steps[number].parts)

    @property
    def opaque(self) -> list[int]:
        """The stated steps that do more than move values about."""
        return [number for number in self.numbers("stated") if not self.steps[number].settings["plain"]]

    @property
    def cuts(self) -> list[int]:
        """Where the table may be divided: not within a repeated block, nor between a convolution and its norm."""
        within = {number for fold in self.folds for number in fold.block}
        within |= {n - 1 for n in self.numbers("norm") if self.steps[n - 1].kind in ("conv", "tconv")}
        return [row if isinstance(row, int) else row.repeats[-1] for row in self.rows if row not in within]

    def axes(self, number: int) -> tuple[str, ...]:
        """Empty where the text gives the axes no names, so that their order could be disputed."""
        while self.steps[number].kind in ("concat", "norm", "merge", "learnt"):
            number = self.steps[number].sources[0]
        step, rank = self.steps[number], len(self.shapes[number])
        if rank == 1:
            return ("one number",)
        if step.kind in ("conv", "tconv", "pool", "adaptive", "upsample"):
            return _SPATIAL_AXES.get(rank, ())
        if step.kind == "linear":
            return SEQUENCE if self.axes(step.sources[0]) == SEQUENCE else ()
        is_sequence = step.kind in ("embedding", "recurrent", "attention", "dot_product", "tokens", "prefix")
        return SEQUENCE if is_sequence and rank == 2 else ()

    def followed(self, number: int) -> list[int]:
        """The rows that change the shape on the way to this step's inputs, from the shapes that are printed."""
        needed, found = set(map(self._as_printed, self.steps[number].sources)), []
        for earlier in reversed(self.printed):
            step = self.steps[earlier]
            if earlier in needed and step.kind != "stated":
                sources = step.sources if step.kind in ("concat", "matmul") else step.sources[:1]
                needed.update(map(self._as_printed, sources))
                found += [earlier] * (self.shapes[earlier] != self.before(earlier))
        return found[::-1]

    def _as_printed(self, number: int) -> int:
        """Repeats leave the shape as their block left it."""
        return next((fold.original(number) for fold in self.folds if number in fold.repeats), number)

    @property
    def shapes_shown(self) -> list[Sizes]:
        """Those that the table states, as they are or rearranged, apart from the input's."""
        stated = self.numbers("stated")
        rearranged = [self.steps[n].sources[0] for n in stated if self.steps[n].settings["rearranged"]]
        return [self.shapes[n] for n in (*stated, *rearranged) if n]

    def passed_over(self) -> list[str]:
        trace = self.trace
        return [
            *(f"step {n} ({safe(self.steps[n].name)}), whose output shape is stated" for n in self.opaque),
            *(f"{safe(name)}, wherever it does not read the input" for name in trace.unlisted),
            *(f"the parameter {safe(name)}, whose size is stated" for name in trace.other_names),
            *(f"the lazy parameter {safe(name)}, which never got a size" for name in trace.unbuilt),
            *[f"the steps after {len(self.steps) - 1}, since the table is full"] * (not self.is_whole),
        ]


def _rows(steps: list[Step]) -> list[int | Fold]:
    found = {fold.repeats.start: fold for fold in folds(steps, traced.shapes(steps))}
    hidden = {number for fold in found.values() for number in fold.repeats[1:]}
    return [found.get(number, number) for number in range(1, len(steps)) if number not in hidden]


def _fitting(steps: list[Step], rows: list[int | Fold]) -> int:
    """How many of the rows."""
    shown = (steps[row if isinstance(row, int) else row.block.start] for row in rows[:MOST_ROWS])
    lengths = (_BESIDE_THE_OPERATION + len(operation(step)) + 5 * len(step.sources) for step in shown)
    return sum(total <= _MOST_CHARACTERS for total in accumulate(lengths))
