"""From an uploaded sheet to the one that a server keeps."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from drills.app.classes import grade_class
from drills.app.saving import answers_path
from drills.app.watching import SILENT, Watcher
from drills.classroom.editing import OpenSheet, as_csv
from drills.classroom.results import Results
from drills.classroom.tables import Source
from drills.model.marking import Marked
from drills.papers.paper import Box, load_paper
from drills.support.errors import DrillsError
from drills.support.numbers import counted
from drills.support.writing import write_files


def take_sheet(path: Path, upload: Source, watcher: Watcher, *, holds_marks: bool) -> None:
    """It takes no other's place until it has been graded. Unless it `holds_marks`, written answers are students'."""
    paper, draft, target = load_paper(path), Path("draft") / upload.path.name, answers_path(path)
    grade_class(path, upload.path, id_column=upload.id_column, encoding=upload.encoding, watcher=watcher)
    write_files({draft: as_csv(paper, upload)}, force=True)
    sheet = OpenSheet.of(paper, draft)
    for box in (box for box, part in paper.variants[0].boxes.items() if part.rubric and not holds_marks):
        sheet.keep_marks_apart(box)
    sheet.save()
    if target.exists():
        _carry_marks(path, target, draft, watcher)
    for old, new in write_files({target: draft.read_bytes()}, force=True, private=[target]).items():
        watcher.note(f"The answers that were in {old.name} are now in {new.name}.")


def _carry_marks(path: Path, old: Path, new: Path, watcher: Watcher) -> None:
    """Where the same student has written the same words."""
    given = {}
    with suppress(DrillsError):  # the new sheet may be the cure for one that cannot be graded
        earlier = _written(grade_class(load_paper(path), old, watcher=SILENT))
        given = {(id, box, marked.typed): marked.award for id, _, box, marked in earlier if marked.award}
    sheet, carried = OpenSheet.of(load_paper(path), new), 0
    for id, row, box, marked in _written(grade_class(load_paper(path), new, watcher=SILENT)):
        if marked.pending and marked.typed and (award := given.get((id, box, marked.typed))):
            sheet.set_mark(row, box, award)
            carried += 1
    sheet.save()
    if carried:
        watcher.note(f"Kept your marks of {counted(carried, 'written answer')} that had not changed.")


def _written(results: Results) -> Iterator[tuple[str, int, Box, Marked]]:
    for script in (script for script in results.scripts if script.is_marked):
        for box, marked in zip(results.paper.boxes, script.parts, strict=True):
            if marked.part.rubric and script.row:
                yield script.student.id, script.row, box, marked
