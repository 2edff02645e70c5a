"""One paper on a server, with the files beside it that the commands read."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from drills.app.classes import grade_class
from drills.app.editing import edit_paper
from drills.app.hall import Hall
from drills.app.papers import extend_paper, rostered
from drills.app.saving import (
    Destination,
    answers_path,
    earlier_codes,
    regrade_path,
    restore_earlier,
    save_edited,
    save_extended,
)
from drills.app.scans import scan_scripts
from drills.app.sheets import take_sheet
from drills.app.uploads import Upload, run_job
from drills.app.watching import SILENT, Note, Watcher
from drills.classroom.results import Results
from drills.classroom.tables import Source
from drills.papers.paper import Paper, current_paper
from drills.support.errors import DrillsError, UsageError
from drills.support.files import signature
from drills.support.numbers import counted
from drills.support.writing import locked, set_aside

_IN_PLACE = Destination(None)


class Dossier:
    def __init__(self, path: Path, folders: Sequence[Path], hall: Hall | None) -> None:
        self.path, self.answers, self.regrade = path, answers_path(path), regrade_path(path)
        self.history: list[tuple[Path, bytes, bytes]] = []  # files before and after each mark, to undo it
        self._folders, self._hall, self._turn = folders, hall, threading.Lock()
        self._graded: tuple[object, Results] | None = None

    @property
    def paper(self) -> Paper:
        return current_paper(self.path)

    @property
    def is_sat(self) -> bool:
        """It has answers, or has been opened to the class."""
        exam = self._hall.exam_on(self.path) if self._hall else None
        return self.answers.exists() or (exam is not None and exam.stage != "waiting")

    def results(self) -> Results:
        """As `grade` gives them. They are worked out again only once a file has changed."""
        if not self.answers.exists():
            raise UsageError("this paper has no answers yet.")
        with self._turn:
            state = [*map(signature, (self.path, self.answers, self.regrade))]
            if not self._graded or self._graded[0] != state:
                self._graded = state, grade_class(self.path, self.answers, watcher=SILENT)
            return self._graded[1]

    def unfinished(self) -> int:
        """How many of the marked scripts' totals are not final."""
        with suppress(DrillsError):
            return sum(script.is_marked and script.provisional for script in self.results().scripts)
        return 0

    def edit(self, code: str, question: str | None, changes: dict[str, Any], note: Note) -> None:
        """`code` is that of the paper as it was shown, since its questions' numbers may have changed since."""
        self._require_unsat()
        run_job(partial(_edit, self.path, code, question, changes | {"folders": self._folders}), note)
        self._reseat()

    def add_students(self, roster: Upload | None, options: dict[str, Any], note: Note) -> None:
        """`options` are `variants`, `id_column` and `encoding`."""
        if roster is None and not options.get("variants"):
            raise UsageError("choose a roster, or give a number of variants.")
        if roster and not self.paper.by_student:
            self._require_unsat()
        job = partial(_add_students, self.path, options | {"folders": self._folders})
        run_job(job, note, [roster] if roster else [])
        self._reseat()

    def earlier_codes(self) -> list[str]:
        return [code for code in earlier_codes(self.path) if code != self.paper.code]

    def restore(self, code: str) -> None:
        self._require_unsat()
        if code not in self.earlier_codes():
            raise UsageError("no earlier paper has that code.")
        restore_earlier(self.path, code)
        self._reseat()

    def take_sheet(self, sheet: Upload, *reading: str | None, holds_marks: bool, note: Note) -> None:
        """`reading` is the id column and the encoding."""
        run_job(partial(_take_sheet, self.path, reading, holds_marks), note, [sheet])

    def set_answers_aside(self, note: Note) -> None:
        """With the decisions, which were about them."""
        with locked(self.answers):
            for old, new in set_aside([*filter(Path.exists, (self.answers, self.regrade))]).items():
                note(f"{old.name} is now {new.name}.")

    def take_scans(self, scans: Sequence[Upload], note: Note) -> None:
        run_job(partial(_take_scans, self.path), note, scans)

    def _require_unsat(self) -> None:
        if self.is_sat:
            raise UsageError("students have been given this paper, so its questions stay. Decide an appeal instead.")

    def _reseat(self) -> None:
        if self._hall and self._hall.exam_on(self.path):
            self._hall.offer(self.path)


def _edit(path: Path, code: str, question: str | None, changes: Any, files: list[Path], watcher: Watcher) -> None:
    def edited(old: Paper) -> Paper:
        if old.code != code:
            raise UsageError("the paper has changed since this page was loaded. Load it again.")
        return edit_paper(old, question, watcher=watcher, **changes)

    saved = save_edited(path, edited, _IN_PLACE)
    watcher.note(f"Saved. The paper's code is now {saved.paper.code}, so print it again if you had.")


def _add_students(path: Path, options: dict[str, Any], files: list[Path], watcher: Watcher) -> None:
    options |= {"roster": next(iter(files), None), "watcher": watcher}
    if files and not current_paper(path).by_student:
        paper = save_edited(path, lambda old: rostered(old, **options), _IN_PLACE).paper
    else:
        paper = save_extended(path, lambda old: extend_paper(old, **options), _IN_PLACE).paper
    watcher.note(f"The paper has {counted(len(paper.versions), 'variant')}, and the code {paper.code}.")
    for template, repeats in paper.repeats().items():
        watcher.note(f"{template} ran out of fresh questions, so {repeats} of them repeat another student's.")


def _take_sheet(path: Path, reading: Any, holds_marks: bool, files: list[Path], watcher: Watcher) -> None:
    take_sheet(path, Source(files[0], *reading), watcher, holds_marks=holds_marks)


def _take_scans(path: Path, files: list[Path], watcher: Watcher) -> None:
    scanned = scan_scripts(path, files, answers_path(path), watcher=watcher)
    watcher.note(f"Read {counted(scanned.pages, 'new page')}. The sheet has {counted(scanned.rows, 'row')}.")
    for problem in scanned.problems:
        watcher.note(problem)
