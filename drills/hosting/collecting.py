"""From an exam's stored answers to the sheet that `grade` takes."""

from collections.abc import Mapping
from pathlib import Path

from drills.classroom.editing import OpenSheet
from drills.classroom.sheet import ONLINE, SAT
from drills.hosting.exam import Exam, Seat
from drills.papers.code import CODE_HEADING
from drills.support.writing import locked

_NEWS = """
    SELECT member FROM seats LEFT JOIN responses USING (exam, member)
    WHERE exam = ? AND (NOT seats.collected OR typed <> coalesce(responses.collected, ''))"""


def collect(exam: Exam, path: Path, names: Mapping[int, str], *, again: bool) -> int:
    """How many have sat. Only what is new is entered, so corrections stay; and removed rows, unless `again`."""
    seats = [seat for seat in exam.seats() if seat.seconds_left is not None]
    if not seats:
        return 0
    with locked(path), exam.database.transaction():
        sheet, news = OpenSheet.of(exam.paper, path), {member for (member,) in exam.database.execute(_NEWS, exam.id)}
        for seat in (seat for seat in seats if again or seat.member in news or not path.exists()):
            _enter(exam, seat, sheet, names.get(seat.member, ""))
        sheet.save()
        exam.database.execute("UPDATE responses SET collected = typed WHERE exam = ?", exam.id)
        exam.database.execute("UPDATE seats SET collected = 1 WHERE exam = ? AND started IS NOT NULL", exam.id)
    return len(seats)


def _enter(exam: Exam, seat: Seat, sheet: OpenSheet, name: str) -> None:
    variant = exam.variant_at(seat)
    query = "SELECT position, typed, coalesce(collected, '') FROM responses WHERE exam = ? AND member = ?"
    stored = {position: texts for position, *texts in exam.database.execute(query, exam.id, seat.member)}
    found = sheet.row_with({"student": seat.student, SAT: ONLINE})
    owner = {"student": seat.student, "name": variant.name or name, "variant": variant.source}
    row = found or sheet.add_row(owner | {CODE_HEADING: exam.code, SAT: ONLINE})
    for position, (box, part) in enumerate(variant.boxes.items(), 1):
        typed, collected = stored.get(position, ("", ""))
        if not found or typed != collected:
            if part.rubric:  # in a column of its own, so that nothing that a student types is taken for a mark
                sheet.set_mark_apart(row, box, "" if typed else "0")
            sheet.set_answer(row, box, typed)
