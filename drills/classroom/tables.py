"""Reads a spreadsheet as people save it, down to the rows under its header."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, islice, zip_longest
from pathlib import Path

from drills.classroom import cells
from drills.classroom.headings import BARE_NUMBER, heading, question_of, says_who
from drills.support.errors import DrillsError, UsageError
from drills.support.files import read_bytes
from drills.support.numbers import lettered

LARGEST_TABLE_MB = 20
MOST_ROWS = 20_000
MOST_CELLS = 2_000_000  # in the rows that are filled, as far as the last column that is
_MOST_CHARACTERS = 25_000_000  # a workbook can repeat a text at no cost to its size
_HEADER_WITHIN = 50  # rows from the top
_MOST_ABOVE_A_HEADER = 2000  # filled cells
_MOST_ECHOED = 30

# How like the header a row is. It can be one if the first figure is above 0; the others settle which is.
Rating = Callable[[Sequence[str]], tuple[float, ...]]


@dataclass(frozen=True)
class Source:
    """A file, and what its user says of how to read it."""

    path: Path
    id_column: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Row:
    number: int
    cells: Sequence[str]
    misaligned: bool = False  # its cells cannot be matched to the columns

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    titles: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    header_row: int = 1
    delimiter: str = ""  # of a text file
    worksheet: str = ""  # of a workbook

    @cached_property
    def header(self) -> list[str]:
        return [heading(title) for title in self.titles]

    @cached_property
    def filled(self) -> list[int]:
        """The columns in which some row has something."""
        found = {column for row in self.rows for column, cell in enumerate(row.cells) if cell}
        return [column for column in range(len(self.titles)) if column in found]

    def column(self, *names: str) -> int | None:
        """Of the first of `names` that the header has."""
        for name in names:
            if self.header.count(name) > 1:
                raise DrillsError(f"{self.path} has two columns headed '{name}'. Rename one of them.")
            if name in self.header:
                return self.header.index(name)
        return None

    def column_called(self, name: str) -> int:
        """By its heading, or else its letter."""
        if self.titles.count(name) == 1:
            return self.titles.index(name)
        letters = {lettered(column): column for column in range(len(self.titles))}
        column = self.column(heading(name)) if heading(name) in filter(None, self.header) else letters.get(name.upper())
        if column is None:
            offered = ", ".join(repr(title[:30]) for title in self.titles[:12] if title)
            raise UsageError(f"{self.path} has no column {name[:60]!r}. Its headings begin: {offered}.")
        return column

    def described(self, column: int) -> str:
        return f"column {lettered(column)}" + (f" ({self.titles[column][:40]})" if self.titles[column] else "")


def read_table(source: Source, rate: Rating, wanted: str) -> Table:
    """`wanted` describes the header, for the message when there is none."""
    return table_in(read_bytes(source.path, LARGEST_TABLE_MB), source, rate, wanted)


def table_in(content: bytes, source: Source, rate: Rating, wanted: str) -> Table:
    if not content:
        raise DrillsError(f"{source.path} is empty.")
    if cells.is_workbook(content):
        from drills.classroom.workbooks import within_limits

        table = within_limits(lambda: _from_workbook(source.path, content, rate, wanted), source.path)
    else:
        table = _from_text(source, content, rate)
    if table is None:
        raise DrillsError(f"{source.path} has no header row with {wanted}.")
    return table


def _from_workbook(path: Path, content: bytes, rate: Rating, wanted: str) -> Table | None:
    """From the worksheet with the best header."""
    from drills.classroom.workbooks import Workbook

    book = Workbook(path, content)
    tables = ((name, _under_header(path, book.grid(name), rate, ragged=False)) for name in book.names)
    likeness = {name: rate(table.titles)[0] for name, table in tables if table}
    if not likeness:
        return None
    name = max(likeness, key=likeness.__getitem__)
    if [*likeness.values()].count(likeness[name]) > 1:
        raise DrillsError(f"{path} has several worksheets with {wanted}. Put all the rows on one, and remove the rest.")
    table = _under_header(path, ([*map(cells.tidy, row)] for row in book.as_typed(name)), rate, ragged=False)
    return table and replace(table, worksheet=name)


def _from_text(source: Source, content: bytes, rate: Rating) -> Table | None:
    """The delimiter is the one that yields the best header, or else the widest."""
    text, guessed = cells.decoded(source.path, content, source.encoding)

    def merit(delimiter: str) -> tuple[float, ...]:
        rows = _candidates([*islice(cells.delimited_rows(source.path, text[:100_000], delimiter), _HEADER_WITHIN)])
        is_sure = any(map(_heads_answers, rows[:1]))
        return max(((is_sure, *rate(row)[:2], len(row)) for row in rows), default=())

    delimiter = max(",;\t", key=merit)
    table = _under_header(source.path, cells.delimited_rows(source.path, text, delimiter), rate, ragged=True)
    if table and guessed:
        table.notes.extend(_echo(table))
    return table and replace(table, delimiter=delimiter)


def _candidates(top: list[list[str]]) -> list[list[str]]:
    """The first rows, any of which may be the header."""
    if top and _heads_answers(top[0]):
        return top[:1]
    above = accumulate((len(row) - row.count("") for row in top), initial=0)
    return [row for row, count in zip(top, above, strict=False) if count <= _MOST_ABOVE_A_HEADER]


def _heads_answers(first_row: Sequence[str]) -> bool:
    """Then nothing that a student has typed below it can outdo it, by looking more like a header."""
    questions = (found for found in map(question_of, first_row) if found)
    return any(map(says_who, first_row)) and any(spelling < BARE_NUMBER for _, spelling in questions)


def _echo(table: Table) -> list[str]:
    """Another code page reads as Windows-1252 without an error, and only a person can see that it is wrong."""
    accented = [*dict.fromkeys(cell[:60] for row in table.rows for cell in row.cells if not cell.isascii())]
    more = f"; and {len(accented) - _MOST_ECHOED} more" if len(accented) > _MOST_ECHOED else ""
    reading = f"{table.path} is not Unicode, and was read as Windows-1252: {'; '.join(accented[:_MOST_ECHOED])}{more}."
    return [f"{reading} If that is misspelt, give the --encoding, such as cp1250."] if accented else []


def _under_header(path: Path, grid: Iterable[list[str]], rate: Rating, *, ragged: bool) -> Table | None:
    numbered = enumerate((row[: cells.MOST_COLUMNS] for row in grid), 1)
    top = list(islice(numbered, _HEADER_WITHIN))
    candidates = enumerate(_candidates([row for _, row in top]), 1)
    start, titles = max(candidates, key=lambda row: rate(row[1]), default=(0, []))
    if not rate(titles)[0]:
        return None
    if start > 1:  # a heading may span two rows
        titles = [
            title or above for title, above in zip_longest(titles, top[start - 2][1][: len(titles)], fillvalue="")
        ]
    end = max([start, *(number for number, row in top[start : start + 2] if _ends_a_header(row))])
    named = _reach(titles)
    filled = _filled_rows(path, chain(top[end:], numbered), named)
    body = [(number, row) for number, row in filled if not _repeats(row, titles)]
    # In a CSV, an unquoted `49,794` or `A,C` adds a cell and moves every answer after it.
    usual = Counter(len(row) for _, row in body).most_common(1)[0][0] if len(body) > 2 else len(titles)

    def misaligned(row: list[str]) -> bool:
        return any(row[len(titles) :]) or len(row) > max(len(titles), usual) or len(row) < named

    rows = [Row(number, row, ragged and misaligned(row)) for number, row in body]
    return Table(path, titles, rows, header_row=start)


def _filled_rows(path: Path, numbered: Iterable[tuple[int, list[str]]], width: int) -> Iterator[tuple[int, list[str]]]:
    """Refused as soon as they pass a limit. `width` is the header's."""
    characters = 0
    for count, (number, row) in enumerate((each for each in numbered if any(each[1])), 1):
        width = _reach(row) if any(row[width:]) else width
        characters += sum(map(len, row))
        if count > MOST_ROWS:
            raise DrillsError(f"{path} has too many rows; the limit is {MOST_ROWS:,}.")
        if count * width > MOST_CELLS:
            raise DrillsError(f"{path} has too many rows for its {width:,} columns; the limit is {MOST_CELLS:,} cells.")
        if characters > _MOST_CHARACTERS:
            raise DrillsError(f"{path} has too much text; the limit is {_MOST_CHARACTERS:,} characters.")
        if max(map(len, row)) > cells.LONGEST_CELL:
            raise cells.too_long(path, f"row {number}")
        yield number, row


def _reach(row: Sequence[str]) -> int:
    return max(place for place, cell in enumerate(row, 1) if cell)


def _ends_a_header(row: list[str]) -> bool:
    """Qualtrics's row of field ids, or a row that numbers the columns."""
    numbers_columns = len(row) > 4 and row == [str(number) for number in range(1, len(row) + 1)]
    return numbers_columns or any(cell.startswith('{"ImportId"') for cell in row[:1])


def _repeats(row: list[str], titles: list[str]) -> bool:
    """As where two sheets were joined."""
    return len(row) == len(titles) and all(
        a == b or heading(a) == heading(b) != "" for a, b in zip(row, titles, strict=True)
    )
