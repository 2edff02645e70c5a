"""A class's marks as a table and as JSON."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from drills.classroom.results import Results, Script
from drills.papers.students import Student
from drills.support.errors import UsageError
from drills.support.numbers import json_number
from drills.support.spreadsheets import Cell, csv_bytes, xlsx_bytes


def marks_file(results: Results, path: Path) -> bytes:
    headings = [box.heading for box in results.paper.boxes]
    total = results.total
    header: list[Cell] = ["student", "name", "variant", *headings, "total", "out of", "status"]
    rows = [header, *(_marks_row(script, results, total) for script in results.scripts)]
    for title, cells in _further_columns(results):  # last, since scripts read the others by their places
        for row, cell in zip(rows, [f"roster {title}" if title.lower() in header else title, *cells], strict=True):
            row.append(cell)
    if path.suffix.lower() == ".csv":
        return csv_bytes(rows)
    if path.suffix.lower() != ".xlsx":
        raise UsageError(f"marks are written as .csv or .xlsx, unlike {path}.")
    answers = [[script.student.id, *(marked.typed for marked in script.parts)] for script in results.scripts]
    problems: list[list[Cell]] = [[p.row, p.column, p.student, p.cause] for p in results.problems]
    return xlsx_bytes(
        {
            "Marks": rows,
            "Answers": [["student", *headings], *answers],
            "To review": [["row", "column", "student", "problem"], *problems],
        }
    )


def _further_columns(results: Results) -> Iterator[tuple[str, list[str]]]:
    """The roster's other ids and the section, each only where there is one."""
    roster = results.paper.register.students
    students = [roster.get(script.student.id, Student("")) for script in results.scripts]
    for title in dict.fromkeys(title for student in students for title in student.ids):
        yield title, [student.ids.get(title, "") for student in students]
    if any(student.section for student in students):
        yield "section", [student.section for student in students]


def status(script: Script) -> str:
    if script.left and not script.provisional:
        return "left"
    if script.absent or script.is_in_doubt:
        return "absent (provisional)" if script.absent else "provisional"
    return "pending" if script.pending else "final"


def _marks_row(script: Script, results: Results, out_of: Fraction) -> list[Cell]:
    """What was not marked stays empty, so that no average takes it for a zero."""
    boxes = results.paper.boxes
    given: list[Cell] = ["pending" if marked.pending else marked.marks for marked in script.parts]
    earned = given if script.is_marked else [None] * len(boxes)
    marks = [None if box in results.dropped else marks for box, marks in zip(boxes, earned, strict=True)]
    total = script.score if script.is_marked else None
    return [script.student.id, script.student.name, script.letter, *marks, total, out_of, status(script)]


def marks_record(results: Results) -> dict[str, Any]:
    return {
        "total": json_number(results.total),
        "students": [
            {
                "student": script.student.id,
                "name": script.student.name,
                "variant": script.letter or None,
                "score": json_number(script.score),
                "pending": json_number(script.pending),
                "provisional": script.provisional,
                "absent": script.absent,
                "answers": [graded.record() for graded in script.answers],
            }
            for script in results.scripts
        ],
        "problems": [vars(problem) for problem in results.problems],
    }
