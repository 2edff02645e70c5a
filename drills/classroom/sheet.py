"""The answer sheet: the blank one that we write, and the columns of a filled one, whoever made it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from drills.classroom import headings
from drills.classroom.provenance import CODE_HEADING, code_column
from drills.classroom.tables import Source, Table, read_table
from drills.papers.paper import Paper, Variant
from drills.support.errors import DrillsError

_BLANK_ROWS = 500


@dataclass(frozen=True)
class Sheet:
    table: Table
    answers: list[int]  # a column for each question
    surplus: dict[int, int]  # by number, columns for questions that the paper lacks
    variant: int | None
    code: int | None

    @cached_property
    def spare(self) -> int | None:
        """The column after the answers, unless it has a heading or a number in every row, as a total would."""
        column, titles = max(self.answers) + 1, self.table.titles
        totals = all(re.fullmatch(r"-?[\d.,]+", row[column]) for row in self.table.rows)
        return None if totals or any(titles[column : column + 1]) else column

    @property
    def taken(self) -> set[int]:
        """The columns that cannot say whose a row is."""
        questions = {column for column, title in enumerate(self.table.titles) if headings.question_of(title)}
        return questions | {column for column in (self.variant, self.code) if column is not None}


def blank_sheet(paper: Paper, variants: Sequence[Variant]) -> list[list[str]]:
    """A row for each student; without a roster, empty rows to fill."""
    questions = [f"Q{number}" for number in range(1, len(variants[0].questions) + 1)]
    owners = [[v.student or "", v.name, v.id] for v in variants] if paper.by_student else [["", "", ""]] * _BLANK_ROWS
    rows = ([*owner, *[""] * len(questions), paper.code] for owner in owners)
    return [["student", "name", "variant", *questions, CODE_HEADING], *rows]


def read_sheet(paper: Paper, source: Source) -> Sheet:
    table = read_table(source, _rate, "the columns `student` and `Q1`")
    count, columns = len(paper.variants[0].questions), _question_columns(table)
    if missing := [f"Q{number}" for number in range(1, count + 1) if number not in columns]:
        raise DrillsError(f"{table.path} has no column {', '.join(missing)}; the paper has {count} questions.")
    variant = table.column("variant", "version", *(() if paper.by_student else ("set",)))
    if variant is None and len(paper.variants) > 1 and not paper.by_student:
        raise DrillsError(f"{table.path} needs a `variant` column, since the paper has variants and no roster.")
    answers = [columns.pop(number) for number in range(1, count + 1)]
    return Sheet(table, answers, columns, variant, code_column(table))


def _rate(titles: Sequence[str]) -> tuple[float, ...]:
    """A row of bare numbers is a header only beside a heading for the students."""
    who = sum(map(headings.says_who, titles))
    questions = [found for found in map(headings.question_of, titles) if found]
    numbers = {number for number, spelling in questions if who or spelling < headings.BARE_NUMBER}
    spelt = {number for number, spelling in questions if spelling < headings.BARE_NUMBER}
    return bool(numbers) * (1 + bool(who)), who + len(spelt), len(numbers)


def _question_columns(table: Table) -> dict[int, int]:
    """For each number, the column with the surest heading. Bare numbers count only where no heading says more."""
    found = [(*at, column) for column, title in enumerate(table.titles) if (at := headings.question_of(title))]
    found = [entry for entry in found if entry[1] < headings.BARE_NUMBER] or found
    best: dict[int, tuple[int, int]] = {}
    for number, spelling, column in sorted(found):
        surest, first = best.setdefault(number, (spelling, column))
        if spelling == surest and column != first:
            both = f"{table.described(first)} and {table.described(column)}"
            raise DrillsError(f"{table.path} has two columns for Q{number}: {both}. Rename one of them.")
    return {number: column for number, (_, column) in best.items()}
