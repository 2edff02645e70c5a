"""Written answers in a class's sheet, which hold their marks only once a marker has put them there."""

from contextlib import suppress
from dataclasses import replace

from drills.answers.judgement import Judgement
from drills.answers.rubric import read_award
from drills.answers.spelling import LONGEST_WRITTEN, UnreadableError
from drills.classroom.cells import DateText
from drills.classroom.sheet import TO_REVIEW, Sheet
from drills.classroom.tables import Row
from drills.model.marking import Graded, award, grade
from drills.model.question import Part, Question
from drills.papers.paper import Box


def marked_by_hand(question: Question, box: Box, cell: str, sheet: Sheet, row: Row) -> Graded:
    """`cell` holds the marker's entry, unless the sheet has a column for that or its students filled it in."""
    graded = grade(question, cell[:LONGEST_WRITTEN])
    entry = row[sheet.marks[box]] if box in sheet.marks else cell
    if entry.startswith(TO_REVIEW):
        return grade(question, "")
    if isinstance(entry, DateText):
        return _doubted(graded, "the spreadsheet turned it into a date; give the marks alone")
    marked = award(graded, entry)
    if box in sheet.marks or not sheet.is_from_a_form or marked == graded:
        return marked
    return _doubted(
        graded, f"a student typed this into a form; give the marks in a column headed `{box.heading} marks`"
    )


def is_an_entry(part: Part, cell: str) -> bool:
    """Whether it reads as a marker's marks or ticks."""
    with suppress(UnreadableError):
        return read_award(part, cell) is not None
    return False


def _doubted(graded: Graded, problem: str) -> Graded:
    return replace(graded, parts=(replace(graded.parts[0], judgement=Judgement("pending", problem=problem)),))
