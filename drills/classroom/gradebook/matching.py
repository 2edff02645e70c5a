"""Whose each row of a gradebook is. A row gets a mark only if all that it says points to one student."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from drills.classroom.gradebook.names import Likeness, is_in_full, likeness
from drills.classroom.gradebook.reading import Export
from drills.classroom.gradebook.systems import Canvas
from drills.classroom.headings import IdKind, heading
from drills.classroom.identity import counts_rows, id_in
from drills.classroom.tables import Row
from drills.papers.students import Found, Index, Register, Student, loose_key, name_words

_MAIN = ""  # in place of a heading, for the ids that the paper goes by
_SHORT_NUMBER = re.compile(r"0*\d{1,4}")


@dataclass(frozen=True)
class Matches:
    rows: dict[str, Row]  # by student
    doubts: dict[str, str]  # by student, why no row is surely theirs
    doubted_rows: dict[str, Row]  # by student, the first that may be
    strangers: list[Row]  # that point to nobody


@dataclass(frozen=True)
class _Reading:
    """One column of ids."""

    column: int
    kinds: list[str]  # the paper's kinds of id that it holds
    found: dict[int, Found]  # by row


def match(export: Export, students: Iterable[Student]) -> Matches:
    return _Matcher(export, Register(students)).matches()


class _Matcher:
    def __init__(self, export: Export, register: Register) -> None:
        self._export, self._register, self._rows = export, register, export.students
        self._indexes = {_MAIN: register.main_ids, **{kind or " ": ids for kind, ids in register.other_ids.items()}}
        self._names = {row.number: export.identity.name(row) for row in self._rows}
        self._likenesses: dict[tuple[int, str], Likeness] = {}
        self._readings = [self._read(column) for column in export.identity.ids]
        # Where a roster or an answer sheet had no ids, the full name is the id.
        named = [(id, id) for id, student in register.students.items() if _goes_by_name(student)]
        self._by_name = Index(named, lambda name: " ".join(name_words(name)))

    def matches(self) -> Matches:
        claims = {row.number: self._claimed(row) for row in self._rows}
        claimed = sum(map(bool, claims.values()))
        broad = [reading for reading in self._readings if 2 * sum(map(bool, reading.found.values())) >= claimed]
        rows = defaultdict(list)
        for row in self._rows:
            for id in claims[row.number]:
                rows[id].append(row)
        doubts = {id: doubt for id, own in rows.items() if (doubt := self._doubt(id, own, claims, broad))}
        sure = {id: own[0] for id, own in rows.items() if id not in doubts}
        return Matches(
            sure, doubts, {id: rows[id][0] for id in doubts}, [row for row in self._rows if not claims[row.number]]
        )

    def _claimed(self, row: Row) -> Found:
        by_name = self._by_name.find(self._names[row.number])
        return by_name.union(*(reading.found[row.number] for reading in self._readings))

    def _read(self, column: int) -> _Reading:
        """An id of any other kind may fit by chance, so it counts only beside the student's full name."""
        kinds = [] if self._is_internal(column) or self._overlaps_by_chance(column) else self._kinds(column)
        found = {}
        for row in self._rows:
            cell, name = id_in(row, column), self._names[row.number]
            sure = {id for kind in kinds for id in self._indexes[kind].find(cell)}
            others = {id for index in self._indexes.values() for id in index.find(cell)}
            vouched = {id for id in others if "@" in cell or is_in_full(name, self._register.students[id])}
            found[row.number] = frozenset(sure or vouched)
        return _Reading(column, kinds, found)

    def _is_internal(self, column: int) -> bool:
        """A system's own numbers, or the rows', which overlap roll numbers."""
        ids = self._export.identity.ids
        if ids[column] is IdKind.PLAIN:
            beside_another = isinstance(self._export.system, Canvas) or IdKind.OFFICIAL in ids.values()
            return beside_another or counts_rows(self._rows, column)
        unexplained = ids[column] is IdKind.UNHEADED or self._export.table.header[column] == "userid"
        return unexplained and all(id.isdigit() for row in self._rows if (id := id_in(row, column)))

    def _overlaps_by_chance(self, column: int) -> bool:
        """Short numbers of which only a few fit the class are another numbering."""
        ids = [id for row in self._rows if (id := id_in(row, column))]
        fitting = sum(bool(self._register.with_id(id)) for id in ids)
        return all(map(_SHORT_NUMBER.fullmatch, ids)) and 2 * fitting < min(len(ids), len(self._register.students))

    def _kinds(self, column: int) -> list[str]:
        """Those that fit it about as well as any; of these, the one with its own heading."""
        title = self._export.table.header[column]
        # The roster's further `ID` may be a system's own as well.
        kinds = [kind for kind in self._indexes if heading(kind) not in ("id", "userid") or heading(kind) == title]
        fits = {kind: self._fit(column, self._indexes[kind]) for kind in kinds}
        broad = [kind for kind, fit in fits.items() if 2 * fit > max(fits.values())]
        return [kind for kind in broad if kind and heading(kind) == title] or broad or [_MAIN]

    def _fit(self, column: int, index: Index) -> int:
        """How many rows it finds a student for, whose name does not tell against that."""
        found = ((row, index.find(id_in(row, column))) for row in self._rows)
        return sum(any(self._likeness(row, id) is not Likeness.OTHER for id in ids) for row, ids in found)

    def _likeness(self, row: Row, id: str) -> Likeness:
        if (row.number, id) not in self._likenesses:
            student = self._register.students[id]
            self._likenesses[row.number, id] = likeness(self._names[row.number], student, self._register)
        return self._likenesses[row.number, id]

    def _doubt(self, id: str, rows: list[Row], claims: dict[int, Found], broad: list[_Reading]) -> str:
        row = rows[0]
        if others := claims[row.number] - {id}:
            return f"the ids in row {row.number} also point to {' and '.join(sorted(others)[:3])}"
        if len(rows) > 1:
            return f"rows {' and '.join(str(each.number) for each in rows[:5])} have this student's id"
        if row.misaligned and len(row.cells) > len(self._export.table.titles):
            return f"row {row.number} has more cells than the header"
        for column in (reading.column for reading in broad if self._contradicts(reading, row, id)):
            return f"row {row.number} has another id, {row[column][:60]}, in {self._export.table.described(column)}"
        agreeing = {loose_key(row[r.column]) for r in self._readings if r.found[row.number]}
        alike = self._likeness(row, id)
        if alike is Likeness.OTHER or (alike is Likeness.PARTLY and len(agreeing) < 2):
            return f"row {row.number} has this id, but the name {self._names[row.number][:60]}"
        return ""

    def _contradicts(self, reading: _Reading, row: Row, id: str) -> bool:
        """An official id that is not the one on the paper. A login or an address may simply have changed."""
        if self._export.identity.ids[reading.column] > IdKind.OFFICIAL or not id_in(row, reading.column):
            return False
        ids = {**self._register.students[id].ids, _MAIN: id}
        known = {loose_key(ids[kind]) for kind in reading.kinds if kind in ids}
        in_row = {loose_key(id_in(row, other.column)) for other in self._readings}
        return bool(known) and not reading.found[row.number] and known.isdisjoint(in_row)


def _goes_by_name(student: Student) -> bool:
    spelt_out = len(name_words(student.id)) > 1 and " " in student.id and not any(map(str.isdigit, student.id))
    return spelt_out and student.name in ("", student.id)
