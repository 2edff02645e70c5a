"""Rows that are no student's, and students who did not sit."""

import re
from collections.abc import Collection, Iterator

from drills.classroom import headings
from drills.classroom.results import Script
from drills.classroom.tables import Row, Table
from drills.model.marking import Marked
from drills.papers.students import name_words

_NO_STUDENT = re.compile(
    r"(?:(?:grand |sub ?)?totals?|(?:overall |class |group )?(?:average|mean|median)|count|(?:no\.?|number) of \w+)"
    r"(?: \w+)?(?:\W+\d*)?|points possible|(?:max(?:imum)?|full) (?:marks|points|score)|answer key(?: \w+)?"
    r"|student, test|zz(?:demo|student).*|\S+_previewuser|```\w*|endhissheet|key|date|points"
    r"|(?:checked|prepared|marked|verified) by\b.*",
    re.IGNORECASE,
)
_ALSO_NAMES = re.compile(r"key|date|points|mean\b.*|count\b.*", re.IGNORECASE)
_NOT_SITTING = re.compile(r"instructor|(?:non-editing )?teacher|ta|teaching assistant|dropped|withdrawn", re.IGNORECASE)
_ABSENT = re.compile(
    r"\W*(?:absent\b.*|abs|absence|no[ -]?show|did not (?:sit|attend|appear)|dns|excused|sick"
    r"|(?:on|medical|sick) leave\b.*|deferred|make-?up)\W*",
    re.IGNORECASE,
)
_UNFINISHED = ("in progress", "overdue", "never submitted")  # the states of a Moodle attempt
_ABSENT_OR_LETTERS = ("a", "ab")


def is_no_student(table: Table, row: Row) -> bool:
    """A total, a gradebook's own row, or its test student."""
    who = [cell for title, cell in zip(table.titles, row.cells, strict=False) if cell and headings.says_who(title)]
    first = next(filter(None, row.cells))
    if "sisuserid" in table.header and not row[table.header.index("sisuserid")]:
        names = (cell for title, cell in zip(table.titles, row.cells, strict=False) if headings.is_name(title))
        if name_words(" ".join(names) or first) == ["student", "test"]:
            return True
    labels = [cell for cell in (first, *who) if len(cell) < 80 and _NO_STUDENT.fullmatch(cell)]
    return any(len(who) < 2 or not _ALSO_NAMES.fullmatch(label) for label in labels)


def is_not_sitting(table: Table, row: Row) -> bool:
    """A roster's teacher, or a student who dropped the course."""
    cells = zip(table.header, row.cells, strict=False)
    return any(name in ("role", "roles", "status") and _NOT_SITTING.fullmatch(cell) for name, cell in cells)


def is_absent(answers: list[Marked]) -> bool:
    """`A` and `AB` are options, and mean absent only in a row of nothing else where they also stand for a number."""
    if all(marked.pending and not marked.typed for marked in answers):
        return False  # a paper of written questions alone, not yet marked
    filled = (marked for marked in answers if marked.verdict != "blank" and (marked.typed or not marked.pending))
    written = []
    for marked in (marked for marked in filled if not _ABSENT.fullmatch(marked.typed[:80])):
        if marked.typed.lower() not in _ABSENT_OR_LETTERS:
            return False
        written.append(marked)
    repeated = len({marked.typed.lower() for marked in written}) == 1
    return not written or (repeated and any(marked.verdict == "unreadable" for marked in written))


def contradictions(script: Script, row: Row, answers: Collection[int | None]) -> Iterator[tuple[int, str]]:
    """Cells that say that a student with answers has not sat. A remark such as `make-up` may be about one who has."""
    for column, cell in enumerate(row.cells):
        plain = cell[:80].casefold()
        if _ABSENT.fullmatch(plain) and (column in answers or plain == "absent" or not script.attempted):
            yield column, "the row says absent, but has answers; clear one or the other"
            return
        if plain in _UNFINISHED:
            yield column, f"the attempt is marked {cell!r}; clear that cell once it is over"
