"""The files that an instructor downloads, each made by the code of the command that writes it."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from drills.app.classes import grade_class, save_feedback, save_marks
from drills.app.dossier import Dossier
from drills.app.exports import export_paper
from drills.app.gradebook import Request, fill_gradebook
from drills.app.saving import answers_path
from drills.app.uploads import Upload, run_job
from drills.app.watching import SILENT, Note, Watcher
from drills.classroom.cells import is_workbook
from drills.classroom.results import Results
from drills.classroom.tables import LARGEST_TABLE_MB
from drills.export.contents import AnswerSheet, PageSize, Version
from drills.papers.paper import load_paper
from drills.support.errors import UsageError
from drills.support.files import read_bytes

_GRADEBOOK_ENDINGS = (".xls", ".txt", ".tsv")  # that a text file keeps


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True)
class Printing:
    title: str
    ending: str  # of the file's name, after the paper's
    part: Version = "sheet"
    answer_sheet: AnswerSheet | None = None
    has_keys: bool = False


PRINTINGS = {
    "sheet": Printing("Question paper", ".pdf"),
    "bound": Printing("Paper with answer sheets to scan", "-with-answer-sheets.pdf", answer_sheet="bound"),
    "bubbles": Printing("Answer sheets to scan", "-answer-sheets.pdf", answer_sheet="alone"),
    "blank": Printing("Spreadsheet to type answers into", "-blank.xlsx"),
    "tex": Printing("LaTeX source", ".tex"),
    "solutions": Printing("Solutions", "-solutions.pdf", "solutions", has_keys=True),
    "key": Printing("Compact key", "-key.pdf", "key", has_keys=True),
    "moodle": Printing("Moodle questions", "-moodle.xml", has_keys=True),
    "canvas": Printing("Canvas quiz", "-canvas.zip", has_keys=True),
}


def printed(dossier: Dossier, printing: Printing, page_size: PageSize, students: list[str], note: Note) -> File:
    options = {"page_size": page_size, "students": students, "answer_sheet": printing.answer_sheet}
    return run_job(partial(_printed, dossier.path, printing, options), note)


def marks(dossier: Dossier, ending: str, note: Note) -> File:
    return run_job(partial(_marks, dossier.path, ending), note)


def feedback(dossier: Dossier, note: Note) -> File:
    """A PDF for each student, zipped."""
    return run_job(partial(_feedback, dossier.path), note)


def gradebook(dossier: Dossier, export: Upload, request: Callable[[Path], Request], note: Note) -> File:
    return run_job(partial(_gradebook, dossier.path, request), note, [export])


def _printed(path: Path, printing: Printing, options: dict[str, Any], files: list[Path], watcher: Watcher) -> File:
    file = Path(path.stem + printing.ending)
    done = export_paper(load_paper(path), file, printing.part, **options)
    for difference in done.differences:
        watcher.note(difference)
    return _read(file)


def _marks(path: Path, ending: str, files: list[Path], watcher: Watcher) -> File:
    save_marks(_graded(path), file := Path(f"{path.stem}-marks{ending}"))
    return _read(file)


def _feedback(path: Path, files: list[Path], watcher: Watcher) -> File:
    delivery, content = save_feedback(_graded(path), folder := Path("feedback")), io.BytesIO()
    if delivery.withheld:
        watcher.note(f"No feedback until it is sure who sat which paper: {', '.join(delivery.withheld)}.")
    if not delivery.written:
        raise UsageError("nobody has surely sat this paper yet, and feedback holds its keys.")
    with zipfile.ZipFile(content, "w") as archive:
        for pdf in sorted(folder.glob("*.pdf")):
            archive.write(pdf, pdf.name)
    return File(f"{path.stem}-feedback.zip", content.getvalue())


def _gradebook(path: Path, request: Callable[[Path], Request], files: list[Path], watcher: Watcher) -> File:
    (export,) = files
    is_text = not is_workbook(read_bytes(export, LARGEST_TABLE_MB))
    file = Path(f"{export.stem}-filled{export.suffix if is_text and export.suffix in _GRADEBOOK_ENDINGS else '.csv'}")
    fill_gradebook(_graded(path), request(export), file, force=True, watcher=watcher)
    return _read(file)


def _graded(path: Path) -> Results:
    return grade_class(path, answers_path(path), watcher=SILENT)


def _read(file: Path) -> File:
    return File(file.name, file.read_bytes())
