"""A class's sheet of answers, opened to change some cells and saved as CSV."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from drills.classroom import headings
from drills.classroom.provenance import require_own_code
from drills.classroom.sheet import TO_REVIEW, Sheet, read_sheet, sheet_in
from drills.classroom.tables import Row, Source, Table
from drills.classroom.written import is_an_entry
from drills.papers.code import CODE_HEADING
from drills.papers.paper import Box, Paper
from drills.support.spreadsheets import csv_bytes
from drills.support.writing import write_files


def seal_of(row: Row) -> str:
    """Changes with any of its cells, so that a page that is out of date cannot mark another student's row."""
    return hashlib.sha256(repr([row.number, *row.cells]).encode()).hexdigest()[:20]


def as_csv(paper: Paper, source: Source) -> bytes:
    """Any sheet that `grade` reads. A chosen id column becomes the only one."""
    table = read_sheet(paper, source).table
    grid = [list(table.titles), *(list(row.cells) for row in table.rows)]
    if source.id_column:
        chosen = table.column_called(source.id_column)
        rivals = {c for c, title in enumerate(table.titles) if c != chosen and headings.id_kind(title) is not None}
        grid[0][chosen] = "student"
        grid = [[cell for column, cell in enumerate(row) if column not in rivals] for row in grid]
    return csv_bytes(grid)


class OpenSheet:
    """Rows go by the numbers that they had when it was read. A row whose cells miss their headings stays so."""

    def __init__(self, paper: Paper, sheet: Sheet) -> None:
        self._paper, self._sheet, self._path = paper, sheet, sheet.table.path
        self._titles = list(sheet.table.titles)
        self._rows = {row.number: list(row.cells) for row in sheet.table.rows}
        self._saved, self._has_lost_a_row = b"", False

    @classmethod
    def of(cls, paper: Paper, path: Path) -> Self:
        """An empty one, if there is no such file."""
        if not path.exists():
            titles = ["student", "name", "variant", *(box.heading for box in paper.boxes), CODE_HEADING]
            return cls(paper, sheet_in(paper, Table(path, titles, [])))
        sheet = read_sheet(paper, Source(path))
        require_own_code(paper, sheet.table, sheet.table.rows, sheet.code)
        return cls(paper, sheet)

    def row_with(self, cells: Mapping[str, str]) -> int | None:
        """`cells` are by heading."""
        wanted = [(self._sheet.table.column(headings.heading(title)), text) for title, text in cells.items()]
        rows = (Row(number, row) for number, row in self._rows.items())
        return next((row.number for row in rows if all(row[c] == text for c, text in wanted)), None)

    def add_row(self, cells: Mapping[str, str]) -> int:
        number = max(self._rows, default=1) + 1
        self._rows[number] = [""] * len(self._titles)
        for title, text in cells.items():
            self.set(number, self._column(title), text)
        return number

    def set(self, row: int, column: int, text: str) -> None:
        cells = self._rows[row]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def set_answer(self, row: int, box: Box, text: str) -> None:
        column = self._answers_to(box)
        self.set(row, self._column(box.heading) if column is None else column, text)

    def set_mark(self, row: int, box: Box, entry: str) -> None:
        """In the answer's own cell, unless a student's words are there."""
        cell = Row(row, self._rows[row])[self._answers_to(box)]
        is_free = not cell or cell.startswith(TO_REVIEW) or self._is_an_entry(box, cell)
        if is_free and box not in self._sheet.marks and not self._sheet.is_from_a_form:
            self.set_answer(row, box, entry)
        else:
            self.set_mark_apart(row, box, entry)

    def set_mark_apart(self, row: int, box: Box, entry: str) -> None:
        """A new column takes over the marks that stood in the answers' own cells."""
        if box not in self._sheet.marks:
            cells = {number: Row(number, cells)[self._answers_to(box)] for number, cells in self._rows.items()}
            self.keep_marks_apart(box)
            for number in (number for number, cell in cells.items() if self._is_an_entry(box, cell)):
                self.set(number, self._sheet.marks[box], cells[number])
        self.set(row, self._sheet.marks[box], entry)

    def keep_marks_apart(self, box: Box) -> None:
        """So that nothing in the answers' own cells is taken for one."""
        if box not in self._sheet.marks:
            self._insert(f"{box.heading} marks", before=self._answers_to(box))

    def set_ruling(self, row: int, box: Box, entry: str) -> None:
        if box not in self._sheet.rulings:
            self._insert(f"{box.heading} ruling", before=self._answers_to(box))
        self.set(row, self._sheet.rulings[box], entry)

    def set_row(self, row: int, cells: Sequence[str] | None) -> None:
        """None removes it. A written answer whose words change is to be marked again."""
        width = len(self._titles)
        if cells is None:
            del self._rows[row]
            self._has_lost_a_row = True
            return
        old, new = Row(row, self._rows[row]), Row(row, cells)
        self._rows[row] = [*cells] if any(cells[width:]) else [*cells[:width]]
        for box, column in self._sheet.marks.items():
            if old[self._answers_to(box)] != new[self._answers_to(box)] and old[column] == new[column]:
                self.set(row, column, "")

    def save(self) -> None:
        """If it has changed. One that has lost a row is set aside first."""
        path, content = self._path, csv_bytes([self._titles, *self._rows.values()])
        if content != self._saved:
            write_files({path: content}, force=True, private=[path], updated=[path] * (not self._has_lost_a_row))
            self._saved = content

    def _answers_to(self, box: Box) -> int | None:
        return self._sheet.answers[self._paper.boxes.index(box)]

    def _is_an_entry(self, box: Box, cell: str) -> bool:
        return not self._sheet.is_from_a_form and is_an_entry(self._paper.variants[0].boxes[box], cell)

    def _column(self, title: str) -> int:
        column = self._sheet.table.column(headings.heading(title))
        return self._insert(title) if column is None else column

    def _insert(self, title: str, before: int | None = None) -> int:
        """Never last, where it would take in the spare cell of a row that has too many."""
        others = (*self._sheet.answers, *self._sheet.marks.values(), *self._sheet.rulings.values())
        column = min((c for c in others if c is not None), default=0) if before is None else before
        self._titles.insert(column, title)
        for cells in self._rows.values():
            cells.insert(column, "")
        self._sheet = sheet_in(self._paper, Table(self._path, list(self._titles), []))
        return column
