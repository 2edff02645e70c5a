"""From an uploaded sheet to the one that a server keeps."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from drills.app.classes import grade_class
from drills.app.saving import answers_path
from drills.app.watching import SILENT, Watcher
from drills.classroom.editing import OpenSheet, as_csv
from drills.classroom.sheet import SAT, Sheet, read_sheet
from drills.classroom.tables import Source
from drills.model.marking import Marked
from drills.papers.paper import Box, Paper, current_paper
from drills.support.errors import DrillsError, UsageError
from drills.support.numbers import counted
from drills.support.writing import write_files


class _Cell(NamedTuple):
    student: str
    row: int
    box: Box
    text: str
    marked: Marked
    ruling: str


def take_sheet(path: Path, upload: Source, watcher: Watcher, *, holds_marks: bool) -> None:
    """It takes no other's place until it has been graded. Unless it `holds_marks`, written answers are students'."""
    paper, draft, target = current_paper(path), Path(".draft") / upload.path.name, answers_path(path)
    grade_class(path, upload.path, id_column=upload.id_column, encoding=upload.encoding, watcher=watcher)
    write_files({draft: as_csv(paper, upload)}, force=True)
    sheet = OpenSheet.of(paper, draft)
    for box in (box for box, part in paper.variants[0].boxes.items() if part.rubric and not holds_marks):
        sheet.keep_marks_apart(box)
    sheet.save()
    if target.exists():
        _carry_marks(paper, target, draft, watcher)
    for old, new in write_files({target: draft.read_bytes()}, force=True, private=[target]).items():
        watcher.note(f"The answers that were in {old.name} are now in {new.name}.")


def _carry_marks(paper: Paper, old: Path, new: Path, watcher: Watcher) -> None:
    """And rulings, where the same student has given the same answer."""
    try:
        before = [*_cells(paper, old)]
    except DrillsError:  # the new sheet may be the cure for one that cannot be graded
        return
    after, sheet = [*_cells(paper, new)], OpenSheet.of(paper, new)
    _refuse_to_drop({cell.student for cell in before}, {cell.student for cell in after}, read_sheet(paper, Source(old)))
    given = {(cell.student, cell.box, cell.text): cell for cell in before if cell.marked.award or cell.ruling}
    open_cells = (cell for cell in after if cell.text and cell.marked.verdict in ("pending", "unreadable"))
    pairs = [(cell, was) for cell in open_cells if (was := given.get((cell.student, cell.box, cell.text)))]
    for cell, was in pairs:
        (sheet.set_mark if was.marked.award else sheet.set_ruling)(cell.row, cell.box, was.marked.award or was.ruling)
    sheet.save()
    kept = counted(len(pairs), "answer")
    watcher.note(f"Kept your marks and rulings on {kept} that had not changed, but no correction that you had typed.")


def _refuse_to_drop(before: set[str], after: set[str], old: Sheet) -> None:
    """A few may have been ids that are now put right, unless they came from scans or were sat online."""
    lacking = sorted(before - after)
    if 2 * len(lacking) > len(before) or (lacking and {SAT, "scannedpages"} & {*old.table.header}):
        some = ", ".join(lacking[:5]) + " and more" * (len(lacking) > 5)
        raise UsageError(f"the sheet lacks {some}, whose answers are here. Add a student, or start again first.")


def _cells(paper: Paper, path: Path) -> Iterator[_Cell]:
    sheet = read_sheet(paper, Source(path))
    rows = {row.number: row for row in sheet.table.rows}
    for script in (script for script in grade_class(paper, path, watcher=SILENT).scripts if script.is_marked):
        row = rows[script.row or 0]
        for box, column, marked in zip(paper.boxes, sheet.answers, script.parts, strict=True):
            yield _Cell(script.student.id, row.number, box, row[column], marked, row[sheet.rulings.get(box)])
