"""Whose each row of answers is. Every column that can tell is heard, and where they disagree, that is said."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from drills.answers.spelling import printable, quoted
from drills.classroom.headings import IdKind, heading
from drills.classroom.identity import MOST_ID_COLUMNS, Identity, counts_rows, id_in, looks_like_ids, may_hold_ids
from drills.classroom.tables import Row
from drills.papers.students import LONGEST_ID, Found, Index, Register, Student
from drills.support.errors import DrillsError

_NAME_IT = "give the --id-column"
_FEWEST_TO_SHOW_A_KIND = 3  # rows; in fewer, ids that fit nobody may be slips and not ids of another kind


@dataclass(frozen=True)
class Owner:
    student: Student
    column: int
    doubts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Owners:
    by_row: list[Owner]
    source: str  # the column that they were chiefly read from
    doubt: str = ""  # why the whole sheet may have to be read another way


@dataclass(frozen=True, eq=False)
class _Reading:
    column: int
    found: list[Found]  # for each row
    of_names: bool = False

    def disputes(self, other: "_Reading") -> bool:
        """In too many rows for a slip of the pen."""
        rows = sum(bool(a and b and a.isdisjoint(b)) for a, b in zip(self.found, other.found, strict=True))
        return rows >= max(len(self.found) / 3, min(len(self.found), 2))


def owners_as_written(identity: Identity, rows: Sequence[Row]) -> Owners:
    """For a paper that has no roster."""
    _require_a_column(identity, rows)
    owners = [_as_written(identity, row) for row in rows]
    return Owners(owners, identity.described() if rows else "")


class RosterMatch:
    def __init__(self, register: Register, identity: Identity, rows: Sequence[Row], taken: Collection[int]) -> None:
        self._register, self._identity, self._rows, self._taken = register, identity, rows, taken
        self._table = identity.table

    def owners(self, *, chosen: bool) -> Owners:
        """`chosen`: the user has named the first id column, which settles every dispute between columns."""
        readings = self._readings(chosen=chosen)
        if not readings:
            return owners_as_written(self._identity, self._rows)
        lead, *others = readings
        rivals = [reading for reading in others if lead.disputes(reading)]
        if chosen:
            readings = [reading for reading in readings if reading not in rivals or reading.of_names]
        owners = [self._owner(place, readings) for place in range(len(self._rows))]
        return Owners(owners, self._table.described(lead.column), "" if chosen else self._doubt(lead, rivals))

    def _readings(self, *, chosen: bool) -> list[_Reading]:
        """The surest first. Columns that match nobody hold ids of a kind that the roster lacks."""
        ids = self._identity.ids
        readings = [reading for column in ids for reading in self._of_column(column)]
        readings = [r for r in readings if any(r.found) or (chosen and r.column == next(iter(ids)))]
        if not readings or self._is_a_counter(readings[0].column):
            readings += self._unheaded()
        names = [self._register.names.find(name) or self._register.main_ids.find(name) for name in self._names()]
        return [*readings, _Reading(self._identity.names[0], names, of_names=True)] if any(names) else readings

    def _names(self) -> Iterator[str]:
        return map(self._identity.name, self._rows)

    def _of_column(self, column: int) -> list[_Reading]:
        """By the kind of id that fits it best; more than one where the roster's kinds fit it about equally."""
        register, cells = self._register, [id_in(row, column) for row in self._rows]
        indexes = [register.main_ids, *register.other_ids.values(), register.names]
        found = {index: [index.find(cell) for cell in cells] for index in indexes}
        namesakes = [
            index for title, index in register.other_ids.items() if heading(title) == self._table.header[column]
        ]
        official = self._identity.ids.get(column, IdKind.UNHEADED) <= IdKind.OFFICIAL

        hits = {index: sum(map(bool, found[index])) for index in indexes}

        def fit(index: Index) -> tuple[bool, bool, bool]:
            """A hit more or less settles nothing: where two kinds of id overlap, one slip would tip every row."""
            broad = 2 * hits[index] > max(hits.values())
            return index in namesakes and hits[index] > 0, broad, broad and official and index is register.main_ids

        def reading(first: Index) -> _Reading:
            by_row = zip(found[first], *(found[index] for index in ranked), strict=True)
            return _Reading(column, [next(filter(None, each), frozenset()) for each in by_row])

        ranked = sorted(indexes, key=lambda index: (fit(index), hits[index]), reverse=True)
        return [reading(index) for index in ranked if fit(index) == fit(ranked[0])]

    def _unheaded(self) -> Iterator[_Reading]:
        """Columns with no known heading that name a different student in most rows."""
        known = {*self._identity.ids, *self._taken}
        free = (c for c in self._table.filled if c not in known and may_hold_ids(self._table, self._rows, c))
        for column in islice(filter(self._may_name_most, free), MOST_ID_COLUMNS):
            yield from (r for r in self._of_column(column) if 2 * len({*filter(None, r.found)}) > len(self._rows))

    def _may_name_most(self, column: int) -> bool:
        register, cells = self._register, {id_in(row, column) for row in self._rows}
        half = len(self._rows) / 2
        return len(cells) > half and sum(bool(register.with_id(c) or register.names.find(c)) for c in cells) > half

    def _is_a_counter(self, column: int) -> bool:
        return self._identity.ids.get(column) is IdKind.PLAIN and counts_rows(self._rows, column)

    def _doubt(self, lead: _Reading, rivals: Sequence[_Reading]) -> str:
        first, ids = self._table.described(lead.column), self._identity.ids
        if rivals and rivals[0].column == lead.column:
            return f"{first} fits two of the roster's columns, for other students; head it as the roster does"
        if rivals:
            return f"{first} and {self._table.described(rivals[0].column)} name different students; {_NAME_IT}"
        if self._is_a_counter(lead.column) and (best := next(iter(ids))) != lead.column:
            return f"{first} may only count the rows, but {self._table.described(best)} fits nobody; {_NAME_IT}"
        cells = [row[lead.column] for row in self._rows]
        if lead.column not in ids and all(map(str.isdigit, filter(None, cells))) and not looks_like_ids(cells):
            return f"{first} may fit the roster by chance; {_NAME_IT}"
        return ""

    def _owner(self, place: int, readings: Sequence[_Reading]) -> Owner:
        row = self._rows[place]
        deciding = next((reading for reading in readings if len(reading.found[place]) == 1), None)
        if deciding is None:
            several = next((reading.found[place] for reading in readings if reading.found[place]), None)
            doubts = [f"it can be {_either(several)}"] if several else []
            return replace(_as_written(self._identity, row, readings[0].column), doubts=doubts)
        (id,) = deciding.found[place]
        doubts = [self._dissent(r, r.found[place]) for r in readings if r.found[place] and id not in r.found[place]]
        if not any(r.of_names and r.found[place] for r in readings):
            alike = self._register.more_like(self._identity.name(row), than=id)
            if alike and self._register.students[id].name:
                doubts.append(f"this row's name is more like that of {_either(alike)}")
        passed = [reading.column for reading in readings[: readings.index(deciding)]]
        if deciding.of_names and len(self._rows) < _FEWEST_TO_SHOW_A_KIND:
            passed = list(self._identity.ids)
        for column in dict.fromkeys(column for column in passed if id_in(row, column)):
            source = self._table.described(deciding.column)
            doubts.append(f"{quoted(row[column])} is not one student on the roster, so {source} was used")
        return Owner(self._register.students[id], deciding.column, doubts)

    def _dissent(self, reading: _Reading, found: Found) -> str:
        what = "name" if reading.of_names else self._table.described(reading.column)
        return f"the roster gives this row's {what} to {_either(found)}"


@lru_cache(maxsize=64)  # a whole class may have one name
def _either(found: Found) -> str:
    return " or ".join(sorted(found)[:3])


def _as_written(identity: Identity, row: Row, first: int | None = None) -> Owner:
    student = identity.student(row)
    column = first if id_in(row, first) else identity.id_column(row)
    id = id_in(row, column) or student.name
    column = next(iter(identity.names or identity.ids), 0) if column is None else column
    return Owner(Student(printable(id)[:LONGEST_ID], printable(student.name)[:LONGEST_ID], student.ids), column)


def _require_a_column(identity: Identity, rows: Sequence[Row]) -> None:
    if rows and not identity.ids and not identity.names:
        raise DrillsError(f"{identity.table.path} has no header such as `student` over its students' ids; {_NAME_IT}.")
