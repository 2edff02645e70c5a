"""A vector or a matrix of numbers, each judged as one number would be."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from typing import Any, Self, TypeVar

from drills.answers.decorations import Wording, bare_value
from drills.answers.grids import Grid, readings, without_names
from drills.answers.judgement import Judgement
from drills.answers.key import NUMBER, Key, Nature, with_numbers
from drills.answers.kind import Kind
from drills.answers.number import Decimal, Number, judge_number, read_blind
from drills.answers.spelling import UnreadableError, normalised
from drills.support.numbers import counted, trimmed
from drills.support.values import Value, cells_of

T = TypeVar("T")
Numbers = tuple[Any, ...]  # of fractions, or of rows of them

_NEAR_ENOUGH = 0.05  # to a sum of 1, for one who rounded roughly
_ROW = rf"\[{NUMBER}(?:,{NUMBER})*\]"


@dataclass(frozen=True)
class Array(Kind[Numbers]):
    """A vector, or a matrix given as its rows. `cell` is the kind of each entry.

    `nature` says that it is a distribution (each row, for a matrix), a unit vector, or a covariance or Gram matrix.
    """

    name = "array"
    cell: Number = field(default_factory=Decimal)
    nature: Nature = ""

    def __post_init__(self) -> None:
        if not isinstance(self.cell, Number):
            raise TypeError("an Array's cell is Decimal() or Whole(), with the brackets")

    @property
    def decimals(self) -> int:
        return self.cell.decimals

    @property
    def unit(self) -> Fraction:
        return self.cell.unit

    def settle(self, value: Value) -> Numbers | None:
        return _settled(self.cell.settle, value)

    def settle_slip(self, value: Value) -> Numbers | None:
        return _settled(self.cell.settle_slip, value)

    def key(self, value: Numbers) -> str:
        return "[" + ",".join(self.key(v) if isinstance(v, tuple) else trimmed(v, 28) for v in value) + "]"

    def shown(self, value: Numbers) -> str:
        rows = _rows_of(self.key(value))
        if len(rows) == 1:
            return f"$({', '.join(rows[0])})$"
        return r"$\begin{bmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{bmatrix}$"

    def stored(self, key: Numbers | None) -> dict[str, Any]:
        return self.cell.stored(None) | super().stored(key) | {"nature": self.nature}

    def to_places(self, places: int) -> Self:
        return replace(self, cell=self.cell.to_places(places))  # type: ignore[arg-type]

    def possible(self, value: Numbers) -> bool:
        return all(map(self.cell.possible, cells_of(value)))

    def is_within_bounds(self, key: Numbers) -> bool:
        return all(map(self.cell.is_within_bounds, cells_of(key)))

    def accepts(self, key: Numbers, value: Numbers) -> bool:
        alike = len(key) == len(value) and len(cells_of(key)) == len(cells_of(value))
        return alike and all(map(self.cell.accepts, cells_of(key), cells_of(value)))

    def typed_instruction(self, key: Numbers | None) -> str:
        rows = _rows_of(self.key(key or ()))
        what = f"the {_size(rows)} row by row" if len(rows) > 1 else f"the {_size(rows)} in order"
        return f"Give {what}. {self.cell.typed_instruction(None) if self.unit else ''}".strip()

    @staticmethod
    def pattern(key: Key) -> str:
        return rf"{_ROW}|\[{_ROW}(?:,{_ROW})*\]"

    @staticmethod
    def is_possible(key: Key, values: Sequence[Fraction]) -> bool:
        width = len(_rows_of(key.key)[0])
        rows = [values[start : start + width] for start in range(0, len(values), width)]
        return Kind.is_possible(key, values) and _is_of_its_nature(key, rows, lenient=_has_one_slip(key, values))

    @staticmethod
    def is_trivial(key: Key, values: Sequence[Fraction]) -> bool:
        """Ones and zeros, or one number throughout, where the key is not like that and one slip does not explain it."""
        if _has_one_slip(key, values):
            return not any(values)
        is_bare = {*values} <= {-1, 0, 1} and not {*key.values} <= {-1, 0, 1}
        is_flat = len({*values}) == 1 < len({*key.values}) and (len(values) > 2 or key.nature == "distribution")
        return is_bare or is_flat or not any(values)

    @staticmethod
    def cells(key: Key) -> list[list[Key]]:
        keys = iter(_cell_keys(key))
        return [[next(keys) for _ in row] for row in _rows_of(key.key)]

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        cells = iter(_parted(key, _bare(typed, wording), read_blind))
        return "[" + "; ".join(", ".join(next(cells) for _ in row) for row in _rows_of(key.key)) + "]"

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        cells = _parted(key, _bare(typed, wording), judge_number)
        read = with_numbers(key.key, (cell.read_as for cell in cells))
        values = tuple(cell.values[0] for cell in cells)
        names = list(_cell_names(_rows_of(key.key)))
        if wrong := [name for name, cell in zip(names, cells, strict=True) if cell.verdict == "wrong"]:
            detail = "every entry is wrong" if len(wrong) == len(cells) else f"wrong at {'; '.join(wrong)}"
            return Judgement("wrong", read, mistakes=key.mistakes_giving(values), values=values, detail=detail)
        for name, cell in zip(names, cells, strict=True):
            if cell.problem:
                return _doubted(key, Judgement("unreadable", read, f"at {name}, {cell.problem}", values=values))
        return Judgement("correct", read, values=values)


def _settled(settle: Callable[[Value], Fraction | None], value: Value) -> Numbers | None:
    if not (isinstance(value, tuple) and value):
        return None
    if all(isinstance(row, tuple) and not any(isinstance(cell, tuple) for cell in row) for row in value):
        rows = tuple(_settled(settle, row) for row in value)
        return rows if None not in rows and len({len(row or ()) for row in rows}) == 1 else None
    cells = tuple(map(settle, value))
    return None if None in cells else cells


def _rows_of(text: str) -> Grid:
    """Of a key. A vector is one row."""
    return [row.split(",") for row in re.findall(r"\[([^\[\]]*)\]", text)]


def _cell_keys(key: Key) -> list[Key]:
    """Each entry as a question of its own, row by row."""
    texts = (re.findall(NUMBER, text or "") or [None] * len(key.values) for text in (key.key, key.low, key.high))
    common = {"answer": "decimal" if key.low else "whole", "mistakes": ()}
    return [
        key.model_copy(update={**common, "key": k, "low": lo, "high": hi}) for k, lo, hi in zip(*texts, strict=True)
    ]


def _has_one_slip(key: Key, values: Sequence[Fraction]) -> bool:
    return sum(not cell.accepts([value]) for cell, value in zip(_cell_keys(key), values, strict=True)) == 1


def _is_of_its_nature(key: Key, rows: Sequence[Sequence[Fraction]], *, lenient: bool) -> bool:
    """`lenient` passes a sum that misses 1, since nobody adds up to check each entry."""
    if key.nature == "covariance":
        return all(row[place] >= 0 for place, row in enumerate(rows))
    power = {"distribution": 1, "unit": 2}.get(key.nature)
    return (
        power is None
        or lenient
        or all(abs(sum(float(cell) ** power for cell in row) - 1) <= _NEAR_ENOUGH for row in rows)
    )


def _doubted(key: Key, judgement: Judgement) -> Judgement:
    """A near miss in each cell is no doubt where a named mistake gives exactly that."""
    mistakes = key.mistakes_giving(judgement.values)
    return replace(judgement, verdict="wrong", problem="", mistakes=mistakes) if mistakes else judgement


def _bare(typed: str, wording: Wording) -> str:
    text = normalised(re.sub(r"(?<=[\d)])[ \t]*\r?\n\s*(?=[-+.\d])", ";", typed))
    return without_names(text) if text.count("=") > 1 else bare_value(wording, text)


def _parted(key: Key, text: str, take: Callable[[Key, str], T]) -> list[T]:
    """Each cell of the one reading of `text` that has the key's size."""
    wanted, keys = _rows_of(key.key), _cell_keys(key)
    grids = list(readings(text))
    fitting = [[cell for row in grid for cell in row] for grid in grids if _fits(grid, wanted)]
    if not fitting:
        example = _example(wanted)
        found = f"it has {_size(grids[0], article=True)}" if grids else "its rows differ in length or lack a bracket"
        raise UnreadableError(
            f"{found}, but the question asks for {_size(wanted, article=True)}; write it like {example}"
        )
    if "?" in fitting[0]:  # as a page's grid writes an empty cell
        raise UnreadableError(f"{[*_cell_names(wanted)][fitting[0].index('?')]} is missing")
    taken: dict[tuple[Any, ...], list[T]] = {}
    for cells in fitting:
        with suppress(UnreadableError):
            read = list(map(take, keys, cells))
            taken[tuple(each.values if isinstance(each, Judgement) else each for each in read)] = read
    if len(taken) > 1:
        raise UnreadableError("its entries can be parted in two ways; put a comma and a space between them")
    return next(iter(taken.values()), None) or list(map(take, keys, fitting[0]))


def _example(size: Grid) -> str:
    numbers = count(1)
    return "[" + "; ".join(", ".join(str(next(numbers)) for _ in row) for row in size) + "]"


def _fits(grid: Grid, wanted: Grid) -> bool:
    """A vector may be typed as a row or as a column."""
    size, right = (len(grid), len(grid[0])), (len(wanted), len(wanted[0]))
    return size == right or (1 in right and size == right[::-1])


def _size(rows: Grid, *, article: bool = False) -> str:
    if len(rows) > 1 and len(rows[0]) > 1:
        return f"{'a ' * article}{len(rows)} × {len(rows[0])} matrix"
    return counted(len(rows) * len(rows[0]), "number")


def _cell_names(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for row, cells in enumerate(rows, 1):
        for column in range(1, len(cells) + 1):
            yield f"row {row}, column {column}" if len(rows) > 1 else f"entry {column}"
