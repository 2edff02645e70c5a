"""The columns of a filled answer sheet, whoever made it."""

import re
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from drills.classroom import headings
from drills.classroom.provenance import code_column, require_own_code
from drills.classroom.tables import MOST_CELLS, Row, Source, Table, read_table
from drills.papers.paper import Box, Paper
from drills.support.errors import DrillsError
from drills.support.numbers import counted

TO_REVIEW = "?"  # begins a cell that the scanner left to a person
SAT, ONLINE = "sat", "online"  # a heading, and its cell in a row that a student typed in a served exam
_MOST_NAMED = 20


@dataclass(frozen=True)
class Sheet:
    table: Table
    answers: list[int | None]  # a column for each box, though a written answer needs none
    marks: dict[Box, int]  # a marker's own columns
    surplus: dict[Box, int]  # columns for questions that the paper lacks
    variant: int | None
    code: int | None

    @cached_property
    def spare(self) -> int | None:
        """The column after the answers, unless it has a heading or a number in every row, as a total would."""
        column = max((column for column in self.answers if column is not None), default=0) + 1
        totals = all(re.fullmatch(r"-?[\d.,]+", row[column]) for row in self.table.rows)
        return None if totals or any(self.table.titles[column : column + 1]) else column

    @cached_property
    def rulings(self) -> dict[Box, int]:
        return {box: column for column, title in enumerate(self.table.titles) if (box := headings.ruled_box(title))}

    @cached_property
    def is_from_a_form(self) -> bool:
        return any(map(headings.is_of_a_form, self.table.titles))

    def was_sat_online(self, row: Row) -> bool:
        return any(row[column] == ONLINE for column in self._sat)

    @cached_property
    def _sat(self) -> list[int]:
        return [column for column, name in enumerate(self.table.header) if name == SAT]

    @property
    def used_rows(self) -> list[Row]:
        """Less those of a blank sheet, which have only the paper's code."""
        return [row for row in self.table.rows if any(cell for c, cell in enumerate(row.cells) if c != self.code)]

    @property
    def taken(self) -> set[int]:
        """The columns that cannot say whose a row is."""
        questions = {column for column, title in enumerate(self.table.titles) if headings.question_of(title)}
        others = (self.variant, self.code, *self.marks.values(), *self.rulings.values())
        return questions | {column for column in others if column is not None}


def read_sheet(paper: Paper, source: Source) -> Sheet:
    return sheet_in(paper, read_table(source, _rate, "the columns `student` and `Q1`"))


def sheet_in(paper: Paper, table: Table) -> Sheet:
    written = {box for box, part in paper.variants[0].boxes.items() if part.rubric}
    marks = _marks_columns(table, written)
    count, columns = len(paper.items), _question_columns(table, marks.values())
    if missing := [box for box in paper.boxes if box not in columns and box not in written]:
        require_own_code(paper, table, table.rows, code_column(table))  # the likelier cause
        parts = ", and each part needs a column" * any(box.label for box in missing)
        names = ", ".join(box.heading for box in missing[:_MOST_NAMED]) + " and more" * (len(missing) > _MOST_NAMED)
        raise DrillsError(f"{table.path} has no column {names}; the paper has {counted(count, 'question')}{parts}.")
    if (asked := len(table.rows) * len(paper.boxes)) > MOST_CELLS:
        raise DrillsError(f"{table.path} has {asked:,} answers to grade; the limit is {MOST_CELLS:,}.")
    variant = table.column("variant", "version", *(() if paper.by_student else ("set",)))
    if variant is None and len(paper.variants) > 1 and not paper.by_student:
        raise DrillsError(f"{table.path} needs a `variant` column, since the paper has variants and no roster.")
    answers = [columns.pop(box, None) for box in paper.boxes]
    # Beside its parts, a column for the whole question holds its text or a total.
    surplus = {box: column for box, column in columns.items() if box.label or not 1 <= box.number <= count}
    return Sheet(table, answers, marks, surplus, variant, code_column(table))


def _rate(titles: Sequence[str]) -> tuple[float, ...]:
    """A row of bare numbers is a header only beside a heading for the students."""
    who = sum(map(headings.says_who, titles))
    questions = [found for found in map(headings.question_of, titles) if found]
    boxes = {box for box, spelling in questions if who or spelling < headings.BARE_NUMBER}
    spelt = {box for box, spelling in questions if spelling < headings.BARE_NUMBER}
    boxes |= {Box(number) for number in map(headings.marked_question, titles) if number}
    return bool(boxes) * (1 + bool(who)), who + len(spelt), len(boxes)


def _marks_columns(table: Table, written: Set[Box]) -> dict[Box, int]:
    columns: dict[Box, int] = {}
    for column, title in enumerate(table.titles):
        box = Box(headings.marked_question(title) or 0)
        if box in written and columns.setdefault(box, column) != column:
            raise _twice(table, f"the marks of {box.heading}", columns[box], column)
    return columns


def _twice(table: Table, what: str, *columns: int) -> DrillsError:
    both = " and ".join(map(table.described, columns))
    return DrillsError(f"{table.path} has two columns for {what}: {both}. Rename one of them.")


def _question_columns(table: Table, taken: Collection[int]) -> dict[Box, int]:
    """For each box, the column with the surest heading. Bare numbers count only where no heading says more."""
    found = [(*at, column) for column, title in enumerate(table.titles) if (at := headings.question_of(title))]
    found = [entry for entry in found if entry[2] not in taken]
    found = [entry for entry in found if entry[1] < headings.BARE_NUMBER] or found
    best: dict[Box, tuple[int, int]] = {}
    for box, spelling, column in sorted(found):
        surest, first = best.setdefault(box, (spelling, column))
        if spelling == surest and column != first:
            raise _twice(table, box.heading, first, column)
    return {box: column for box, (_, column) in best.items()}
