"""Which marks go into a gradebook, and what becomes of everyone else's cell."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from drills.classroom.gradebook.columns import Column, is_empty
from drills.classroom.gradebook.matching import Matches, match
from drills.classroom.gradebook.reading import Export
from drills.classroom.gradebook.systems import number_in, row_of_maxima
from drills.classroom.results import Results, Script
from drills.classroom.tables import Row
from drills.papers.students import Register, Student
from drills.support.errors import DrillsError
from drills.support.numbers import json_number, round_half_away, trimmed
from drills.support.writing import Moves

PLACES = 2  # as the gradebooks show marks
_EXCUSED = re.compile(r"ex|excused|exempt(?:ed)?|n/a", re.IGNORECASE)  # Canvas's N/A: not assigned to this student


class Mark(NamedTuple):
    student: Student
    mark: Fraction
    was: str = ""  # what it replaced


class Omission(NamedTuple):
    student: Student
    cause: str
    standing: str = ""  # what the cell holds, and keeps
    mark: Fraction | None = None  # a final one, for the instructor to enter


@dataclass
class Filled:
    column: Column
    out_of: Fraction
    entries: dict[int, str] = field(default_factory=dict)  # the cells to write, by the row's number
    marks: list[Mark] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    moves: Moves = field(default_factory=dict)

    def record(self) -> dict[str, Any]:
        return {
            "column": self.column.title,
            "added": self.column.is_new,
            "out_of": json_number(self.out_of),
            "marks": [{"student": m.student.id, "mark": json_number(m.mark), "was": m.was} for m in self.marks],
            "omitted": [{"student": o.student.id, "cause": o.cause, "standing": o.standing} for o in self.omissions],
        }


def fill(results: Results, export: Export, column: Column, out_of: Fraction) -> Filled:
    matches = match(export, (script.student for script in results.scripts))
    if not matches.rows and not matches.doubts:
        raise DrillsError(_nobody(results, export))
    filler = _Filler(export, matches, Filled(column, out_of))
    scale = out_of / results.total
    for script in results.scripts:
        filler.enter(script, round_half_away(script.score * scale, PLACES))
    return filler.finished()


class _Filler:
    def __init__(self, export: Export, matches: Matches, filled: Filled) -> None:
        self._export, self._matches, self._filled = export, matches, filled
        self._decimal_mark = export.decimal_mark(None if filled.column.is_new else filled.column.place)
        strangers = (Student(str(row.number), export.identity.name(row)) for row in matches.strangers)
        self._strangers = Register(strangers)
        if filled.column.is_new:
            self._head_the_column()

    def _head_the_column(self) -> None:
        export, entries = self._export, self._filled.entries
        entries[export.table.header_row] = self._filled.column.title
        if maxima := row_of_maxima(export.table):
            entries[maxima.number] = self._spelt(self._filled.out_of)
        entries |= {row.number: export.system.blank for row in export.students if export.system.blank}

    def enter(self, script: Script, mark: Fraction) -> None:
        student, row = script.student, self._matches.rows.get(script.student.id)
        standing = self._standing(row or self._matches.doubted_rows.get(student.id))
        if cause := _why_not_final(script):
            if row or not script.left:
                self._filled.omissions.append(Omission(student, cause, standing))
        elif row is None:
            self._filled.omissions.append(Omission(student, self._why_no_row(student), standing, mark))
        elif _EXCUSED.fullmatch(standing):
            self._filled.omissions.append(Omission(student, "excused or not assigned", standing, mark))
        elif number_in(standing) == mark:
            self._filled.marks.append(Mark(student, mark))
        else:
            self._filled.marks.append(Mark(student, mark, standing))
            self._filled.entries[row.number] = self._spelt(mark)

    def finished(self) -> Filled:
        for row in self._matches.strangers:
            student = self._export.identity.student(row)
            self._filled.omissions.append(
                Omission(student, "in the gradebook, but not graded here", self._standing(row))
            )
        return self._filled

    def _why_no_row(self, student: Student) -> str:
        if namesakes := self._strangers.names.find(student.name):
            return self._matches.doubts.get(student.id, f"row {min(namesakes)} has the name, but none of the ids")
        return self._matches.doubts.get(student.id, "not in the gradebook")

    def _standing(self, row: Row | None) -> str:
        cell = "" if row is None or self._filled.column.is_new else row[self._filled.column.place]
        return "" if is_empty(cell) else cell

    def _spelt(self, mark: Fraction) -> str:
        return trimmed(mark, PLACES).replace(".", self._decimal_mark)


def _why_not_final(script: Script) -> str:
    if script.absent:
        return "left the roster" if script.left else "absent"
    if script.is_in_doubt or not script.is_marked:
        return "provisional"
    return "pending" if script.pending else ""


def _nobody(results: Results, export: Export) -> str:
    theirs = ", ".join(export.identity.student(export.students[0]).ids.values()) or "none"
    ours = [id for script in results.scripts[:1] for id in (script.student.id, *script.student.ids.values())]
    return (
        f"{export.table.path} has none of the graded students. Its first student's ids are {theirs[:200]}, "
        f"and the paper's are {', '.join(dict.fromkeys(ours))[:200] or 'none'}. Export it with an id that the paper "
        "knows. A system's own number, such as Canvas's ID, counts only beside the student's full name."
    )
