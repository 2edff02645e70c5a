"""Who is in the class."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from drills.classroom import headings
from drills.classroom.attendance import is_no_student, is_not_sitting
from drills.classroom.cells import DateText
from drills.classroom.identity import Identity, id_in, identity_of
from drills.classroom.tables import Row, Source, read_table
from drills.papers.students import LONGEST_ID, Student, id_key
from drills.support.errors import DrillsError
from drills.support.numbers import counted
from drills.support.spreadsheets import without_controls

_SCIENTIFIC = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Roster:
    students: list[Student]
    notes: list[str]  # how the file was read


def read_roster(source: Source) -> Roster:
    wanted = "a `student` or `id` column. Add one, or give the ids' own heading as the --id-column"
    table = read_table(source, lambda titles: _rate(titles, source.id_column), wanted)
    rows = [row for row in table.rows if not (is_no_student(table, row) or is_not_sitting(table, row))]
    identity = identity_of(table, rows, source.id_column)
    if identity.ids and source.id_column is None:
        table.column(table.header[next(iter(identity.ids))] or "student")  # refuses two of that heading
    spaced = sum(" " in identity.student(row).id for row in rows) > len(rows) / 2
    rows = [row for row in rows if _is_somebody(row, identity, spaced=spaced)]
    if not rows:
        raise DrillsError(f"{source.path} lists no student.")
    if not identity.ids and any(headings.id_kind(title) is not None for title in table.titles):
        problem = "there is no student id; give the --id-column, even if it is that of the names"
        raise DrillsError(f"{source.path}, row {rows[0].number}: {problem}.")
    students = _students(rows, identity)
    return Roster(students, [*table.notes, *_notes(rows, identity)])


def _rate(titles: Sequence[str], chosen: str | None) -> tuple[float, ...]:
    """A title above the header may hold one of its words, as in `Name, ML 101 roster`."""
    filled = [title for title in titles if title]
    named = chosen is not None and any(headings.heading(t) == headings.heading(chosen) != "" for t in filled)
    who = named + sum(map(headings.says_who, filled))
    known = who + sum(bool(headings.SERIAL.fullmatch(headings.heading(title))) for title in filled)
    return bool(who) + named, known, known / max(len(filled), 1)


def _is_somebody(row: Row, identity: Identity, *, spaced: bool) -> bool:
    """Not a row with no id and no name, nor a lone sentence under ids that have no spaces."""
    student = identity.student(row)
    remark = " " in student.id and not spaced and len([*filter(None, row.cells)]) == 1
    return bool(student.id or student.name) and not (remark and not re.fullmatch(r"\w+ \d+", student.id))


def _students(rows: Sequence[Row], identity: Identity) -> list[Student]:
    rows_by_id: dict[str, int] = {}
    students = []
    for row in rows:
        student = identity.student(row)
        if problem := _problem(row, student, identity, rows_by_id):
            raise DrillsError(f"{identity.table.path}, row {row.number}: {problem}.")
        rows_by_id[id_key(student.id)] = row.number
        students.append(student)
    uses = Counter((heading, id_key(id)) for student in students for heading, id in student.ids.items())

    def own_ids(student: Student) -> dict[str, str]:
        usable = {
            " ".join(without_controls(h).split()): id for h, id in student.ids.items() if uses[h, id_key(id)] == 1
        }
        return {heading: id for heading, id in usable.items() if _is_a_line(id) and not _SCIENTIFIC.fullmatch(id)}

    sections = _sections(rows, identity)
    return [replace(s, ids=own_ids(s), section=section) for s, section in zip(students, sections, strict=True)]


def _sections(rows: Sequence[Row], identity: Identity) -> list[str]:
    """From the surest column that anyone fills."""
    ranks = {column: headings.section_rank(title) for column, title in enumerate(identity.table.titles)}
    found = [(rank, column) for column, rank in ranks.items() if rank is not None and any(r[column] for r in rows)]
    column = min(found)[1] if found else None
    return [" ".join(without_controls(row[column]).split())[:LONGEST_ID].strip() for row in rows]


def _problem(row: Row, student: Student, identity: Identity, rows_by_id: dict[str, int]) -> str | None:
    if row.misaligned and len(row.cells) > len(identity.table.titles):
        return "it has more cells than the header; put quotes around a name that holds a comma"
    if not student.id:
        return f"there is no student id in {identity.described()}"
    if isinstance(row[identity.id_column(row)], DateText) or _SCIENTIFIC.fullmatch(student.id):
        return f"the spreadsheet has turned the id into {student.id}; format the column as text and enter it again"
    if id_key(student.id) in rows_by_id:
        return f"the id {student.id!r} is also in row {rows_by_id[id_key(student.id)]}, in {identity.described()}"
    for what, text in (("id", student.id), ("name", student.name)):
        if len(text) > LONGEST_ID:
            return f"the {what} is too long; the limit is {LONGEST_ID} characters"
        if not _is_a_line(text):
            return f"the {what} holds a control character"
    return None


def _is_a_line(text: str) -> bool:
    return len(text) <= LONGEST_ID and without_controls(text) == text


def _notes(rows: Sequence[Row], identity: Identity) -> Iterator[str]:
    table = identity.table
    main, *others = identity.ids or identity.names[:1]
    also = f" Answers may also use {', '.join(map(table.described, others))}." if others else ""
    yield f"{table.path}: {counted(len(rows), 'student')}, known by {identity.described()}.{also}"
    for row in rows:
        if identity.ids and not id_in(row, main):
            yield f"Row {row.number} has nothing there, so its student is known as {identity.student(row)}."
    kept = {row.number for row in rows}
    if skipped := [f"row {r.number} ({next(filter(None, r.cells))[:30]})" for r in table.rows if r.number not in kept]:
        yield f"No student, so passed over: {', '.join(skipped[:10])}{' and more' * (len(skipped) > 10)}."
