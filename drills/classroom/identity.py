"""Which columns of a table say whose a row is, by their headings and by what they hold."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from drills.classroom import headings
from drills.classroom.headings import IdKind
from drills.classroom.tables import MOST_ROWS, Row, Table
from drills.papers.students import LONGEST_ID, Student, id_key

MOST_ID_COLUMNS = 12  # that are read, since each is looked up in each of the roster's
_PLACEHOLDERS = {"anonymous", "n/a", "#n/a", "null"}
_ID_LIKE = re.compile(r"\S[^\s@]*+@\S+|\d{5,}|0\d\d+|(?=.*[a-z])(?=.*\d)[a-z\d/_-]{3,}", re.IGNORECASE)
_MOMENT = re.compile(r".*\d[-/.]\d.* \d\d?:\d\d.*")


@dataclass(frozen=True)
class Identity:
    table: Table
    ids: dict[int, IdKind]  # by column, the best first
    names: list[int]

    def name(self, row: Row) -> str:
        name = " ".join(word for column in self.names for word in row[column].split())[: 2 * LONGEST_ID]
        return unicodedata.normalize("NFC", name)[: LONGEST_ID + 1]

    def id_column(self, row: Row) -> int | None:
        """The best that this row fills."""
        return next((column for column in self.ids if id_in(row, column)), None)

    def student(self, row: Row) -> Student:
        """In a table with no ids, the name stands in for one."""
        ids = {self.table.titles[column][:60]: id for column in self.ids if (id := id_in(row, column))}
        return Student(id_in(row, self.id_column(row)) if self.ids else self.name(row), self.name(row), ids)

    def described(self) -> str:
        return self.table.described(next(iter(self.ids or self.names)))


def id_in(row: Row, column: int | None) -> str:
    """Less Brightspace's `#`. A stand-in for no id is empty, and one that is too long is cut just past the limit."""
    cell = row[column]
    id = " ".join(cell.removeprefix("#").split())[: LONGEST_ID + 1]
    return "" if cell.casefold() in _PLACEHOLDERS or not id.strip("-–—") else id


def identity_of(table: Table, rows: Sequence[Row], chosen: str | None, taken: Collection[int] = ()) -> Identity:
    """`chosen` is the user's own choice of id column, and `taken` are the columns known to hold something else."""
    free = [c for c in table.filled if c not in taken and any(id_in(row, c) for row in rows)]
    kinds = {c: kind for c in free if (kind := _kind(table, rows, c)) is not None}
    names = _name_columns(table, free)
    own = next((column for column, kind in kinds.items() if kind is IdKind.STUDENT), None)
    if own is not None and not names and _student_is_a_name(rows, own, kinds.values()):
        names = [own]
        del kinds[own]
    people = [row for row in rows if any(id_in(row, column) for column in (*kinds, *names))]
    canvas = "sisloginid" in table.header or "sisuserid" in table.header

    def shortcomings(column: int) -> tuple[bool, bool, int]:
        sparse = 2 * sum(bool(id_in(row, column)) for row in people) <= len(people)
        return sparse, canvas and kinds[column] is IdKind.PLAIN, kinds[column]

    ids = {column: kinds[column] for column in sorted(kinds, key=shortcomings)[:MOST_ID_COLUMNS]}
    if chosen is not None:
        first = table.column_called(chosen)
        ids = {first: IdKind.STUDENT} | {column: kind for column, kind in ids.items() if column != first}
    return Identity(table, ids, names)


def counts_rows(rows: Sequence[Row], column: int) -> bool:
    """Whether it runs 1, 2, 3 down the table."""
    return all(row[column] == str(number) for number, row in enumerate(rows, 1))


def may_hold_ids(table: Table, rows: Sequence[Row], column: int) -> bool:
    """Whether nothing rules it out."""
    name = table.header[column]
    ruled_out = headings.SERIAL.fullmatch(name) or headings.NO_ID.search(name) or headings.is_name(table.titles[column])
    return not ruled_out and not numbers_responses(table, rows, column)


def numbers_responses(table: Table, rows: Sequence[Row], column: int) -> bool:
    """Microsoft Forms begins with `ID`, then the times of starting and finishing."""
    if table.header[column] != "id" or not all(re.fullmatch(r"[1-9]\d{0,4}|", row[column]) for row in rows):
        return False
    timed = all(_MOMENT.fullmatch(row[column + place][:40]) for row in rows for place in (1, 2))
    headed = not {"starttime", "completiontime"}.isdisjoint(table.header)
    return (headed or timed) and all(int(row[column] or 0) <= MOST_ROWS for row in rows)


def looks_like_ids(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_ID_LIKE.fullmatch(value[:LONGEST_ID])) for value in values) > len(values)


def _kind(table: Table, rows: Sequence[Row], column: int) -> IdKind | None:
    if (kind := headings.id_kind(table.titles[column])) is not None:
        return None if numbers_responses(table, rows, column) else kind
    values = [id for row in rows if (id := id_in(row, column))] if may_hold_ids(table, rows, column) else []
    is_enough = len({*values}) == len(values) > max(len(rows) // 2, 1) and looks_like_ids(values)
    return IdKind.UNHEADED if is_enough and len({*map(id_key, values)}) == len(values) else None


def _name_columns(table: Table, free: Sequence[int]) -> list[int]:
    patterns = (headings.FULL_NAME, headings.FIRST_NAME, headings.LAST_NAME)
    full, first, last = ([c for c in free if pattern.fullmatch(table.header[c])][:1] for pattern in patterns)
    # Beside only a first name or a surname, `Name` is the other half.
    return first + full + last if full and bool(first) != bool(last) else full or first + last


def _student_is_a_name(rows: Sequence[Row], column: int, kinds: Collection[IdKind]) -> bool:
    """As in Canvas's export, where it stands beside an id."""
    beside_an_id = not {IdKind.OFFICIAL, IdKind.PLAIN}.isdisjoint(kinds)
    values = [row[column] for row in rows if row[column]]
    return beside_an_id and 2 * sum(" " in value or not re.search(r"[\d@]", value) for value in values) > len(values)
