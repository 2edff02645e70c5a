"""Cells in rows: a mask, an image, a grid world."""

from collections.abc import Collection, Sequence
from typing import Any

from drills.authoring.figures.canvas import Canvas, Drawing, Frame, width_of, worded

Cell = tuple[int, int]

MOST_CELLS = 1500
_SMALLEST, _LARGEST, _ROOM = 0.36, 0.85, 5.5  # cm
_SHADE = 30


class Grid(Drawing):
    """`cells` are rows of texts or numbers, from the top. `shaded` and `outlined` hold (row, column), from 0.

    A column of None is a gap between two blocks of cells.
    """

    def __init__(
        self,
        about: Any,
        cells: Sequence[Sequence[Any]],
        *,
        shaded: Collection[Cell] = (),
        outlined: Collection[Cell] = (),
        rows: Sequence[Any] = (),
        columns: Sequence[Any] = (),
        title: Any = "",
    ) -> None:
        super().__init__(about)
        self._cells = [["" if cell is None else worded(cell) for cell in row] for row in cells]
        self._filled = [column for column, cell in enumerate(cells[0]) if cell is not None]
        self._shaded, self._outlined, self._title = set(shaded), set(outlined), worded(title)
        self._rows, self._columns = [*map(worded, rows)], [*map(worded, columns)]

    def draw_on(self, canvas: Canvas) -> None:
        height, width = len(self._cells), len(self._cells[0])
        if not canvas.admits(height * width, MOST_CELLS, "cells"):
            return
        widest = max(width_of(text) for row in (*self._cells, self._columns) for text in row)
        side = max(min(_ROOM / height, 2 * _ROOM / width, _LARGEST), _SMALLEST, widest + 0.3)

        def frame(row: int, column: int) -> Frame:
            return Frame(column * side, -(row + 1) * side, (column + 1) * side, -row * side)

        for cell in sorted(self._shaded):
            canvas.rectangle(frame(*cell), _SHADE, weight=0)
        edges = sorted({edge for column in self._filled for edge in (column, column + 1)})
        across = (
            [(c * side, -row * side), ((c + 1) * side, -row * side)] for row in range(height + 1) for c in self._filled
        )
        canvas.stroke(*across, *([(edge * side, 0), (edge * side, -height * side)] for edge in edges), weight=0.5)
        for cell in sorted(self._outlined):
            canvas.rectangle(frame(*cell), weight=2)
        for row, texts in enumerate(self._cells):
            for column, text in enumerate(texts):
                canvas.write(((column + 0.5) * side, -(row + 0.5) * side), text)
        for row, text in enumerate(self._rows):
            canvas.write((-0.15, -(row + 0.5) * side), text, "right")
        for column, text in enumerate(self._columns):
            canvas.write(((column + 0.5) * side, 0.28), text)
        canvas.write((width * side / 2, 0.75 if self._columns else 0.3), self._title)

    def content(self) -> str:
        columns = [self._columns[column] if self._columns else str(column + 1) for column in self._filled]
        names = self._rows or [f"row {number}" for number in range(1, len(self._cells) + 1)]
        rows = ([name, *(self._told((row, c)) for c in self._filled)] for row, name in enumerate(names))
        table = "\n".join(
            f"| {' | '.join(row)} |" for row in ([self._title, *columns], ["---"] * (len(columns) + 1), *rows)
        )
        signs = ["# marks a shaded cell"] * bool(self._shaded) + ["brackets mark an outlined cell"] * bool(
            self._outlined
        )
        return f"{table}\n\nHere {', and '.join(signs)}." if signs else table

    def _told(self, cell: Cell) -> str:
        text = f"{'#' * (cell in self._shaded)} {self._cells[cell[0]][cell[1]]}".strip() or "·"
        return f"[{text}]" if cell in self._outlined else text
