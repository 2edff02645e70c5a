"""Rectangles of text that stand side by side, measured in terminal cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len

# Each bracket on a single line, then its top, middle and bottom.
BRACKETS = {"[": "[⎡⎢⎣", "]": "]⎤⎥⎦", "(": "(⎛⎜⎝", ")": ")⎞⎟⎠", "|": "││││", "‖": "║║║║"}

_NUMBER = re.compile(r"[+−]?[\d,]*(\.\d+)?")


@dataclass(frozen=True)
class Box:
    lines: tuple[str, ...]

    @property
    def width(self) -> int:
        return max(map(cell_len, self.lines))

    @property
    def height(self) -> int:
        return len(self.lines)

    @property
    def middle(self) -> int:
        """Of two middle lines the upper, so that a matrix's name is read first."""
        return (self.height - 1) // 2


def beside(*parts: Box | str) -> Box:
    """With their middle lines level."""
    boxes = [Box((part,)) if isinstance(part, str) else part for part in parts]
    middle = max(box.middle for box in boxes)
    columns = [("",) * (middle - box.middle) + box.lines for box in boxes]
    widths = [box.width for box in boxes]
    return Box(tuple("".join(map(_padded, row, widths)) for row in zip_longest(*columns, fillvalue="")))


def matrix_box(rows: Sequence[Sequence[str]], left: str, right: str) -> Box:
    columns = [_aligned(column) for column in zip_longest(*rows, fillvalue="")]
    cells = Box(tuple("  ".join(row) for row in zip(*columns, strict=True)))
    return beside(_bracket(left, cells.height), cells, _bracket(right, cells.height))


def with_scripts(base: Box, below: str, above: str) -> Box:
    if base.height == 1:
        return beside(base, below + above)
    return beside(base, Box((above, *[""] * (base.height - 2), below)))


def _bracket(bracket: str, height: int) -> Box:
    single, top, middle, bottom = tuple(BRACKETS[bracket])
    return Box((single,) if height == 1 else (top, *[middle] * (height - 2), bottom))


def _aligned(column: Sequence[str]) -> list[str]:
    """Numbers on their decimal points, and anything else to the right."""
    decimals = {cell: len(number[1] or "") for cell in column if (number := _NUMBER.fullmatch(cell))}
    most = max(decimals.values(), default=0)
    cells = [cell + " " * (most - decimals.get(cell, most)) for cell in column]
    width = max(map(cell_len, cells))
    return [" " * (width - cell_len(cell)) + cell for cell in cells]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))
