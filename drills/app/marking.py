"""An instructor's marking on a server: doubtful cells, written answers and appeals."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from drills.app.dossier import Dossier
from drills.classroom.answers import grade_sheet
from drills.classroom.decisions import with_decision, without_decision
from drills.classroom.editing import OpenSheet, seal_of
from drills.classroom.regrade import apply_regrade
from drills.classroom.results import Problem, Script
from drills.classroom.sheet import TO_REVIEW, read_sheet
from drills.classroom.tables import LARGEST_TABLE_MB, Row, Source
from drills.classroom.written import is_an_entry
from drills.model.marking import Graded, Marked, award, grade
from drills.papers.paper import Box
from drills.scanning.bundles import MISSING
from drills.scanning.readings import ID_HEADING
from drills.scanning.store import Store
from drills.support.errors import UsageError
from drills.support.files import read_bytes
from drills.support.numbers import counted, json_number, lettered
from drills.support.writing import locked, write_files

_STALE = "the answers have changed since this page was loaded. Load it again."
_MOST_UNDONE = 20


@dataclass(frozen=True)
class Cell:
    """One place in the sheet that a person is to look at."""

    row: Row
    column: int | None
    heading: str
    cause: str = ""
    script: Script | None = None  # None for a row that was not graded
    box: Box | None = None  # None where the doubt is whose the row is

    @property
    def seal(self) -> str:
        return f"{seal_of(self.row)}-{self.column}"

    @property
    def text(self) -> str:
        """Empty where the scanner left it to a person."""
        return "" if self.is_unseen else self.row[self.column]

    @property
    def words(self) -> str:
        """Of a written answer, unless a marker's entry stands in their place."""
        return "" if is_an_entry(self.marked.part, self.text) and not self.marked.pending else self.text

    @property
    def is_unseen(self) -> bool:
        return self.row[self.column].startswith(TO_REVIEW)

    @property
    def graded(self) -> Graded:
        assert self.script and self.box
        return self.script.answers[self.box.number - 1]

    @property
    def marked(self) -> Marked:
        assert self.box
        return next(marked for marked in self.graded.parts if marked.part.label == self.box.label)

    @property
    def may_be_called_wrong(self) -> bool:
        """Not unread, where it may follow from an earlier slip, or a later part from it. An option may cost marks."""
        place = self.graded.parts.index(self.marked)
        is_astray = any(each.verdict != "correct" for each in self.graded.parts[:place])
        carrying = self.graded.parts[place + (not is_astray) :]
        may_carry = self.is_unseen and any(each.part.follows or each.part.rule for each in carrying)
        return not may_carry and not self.marked.part.options


@dataclass(frozen=True)
class Crop:
    image: bytes | None
    source: str
    read_as: str


class Marking:
    """The sheet as it stands now. Each change names the seal of the cell that its page showed."""

    def __init__(self, dossier: Dossier) -> None:
        self._dossier, self.paper, self.results = dossier, dossier.paper, dossier.results()
        self._sheet = read_sheet(self.paper, Source(dossier.answers))
        self._rows = {row.number: row for row in self._sheet.table.rows}
        self._store = Store(self.paper, dossier.answers)

    def doubts(self) -> list[Cell]:
        """Whose the rows are comes first, and then a question at a time. A missing page may yet be scanned."""
        cells = {cell.seal: cell for problem in reversed(self.results.problems) if (cell := self._doubt(problem))}
        return sorted(cells.values(), key=lambda c: (c.row[c.column] == MISSING, c.box or Box(0), c.row.number))

    def remarks(self) -> list[Problem]:
        """The problems that no cell here settles."""
        return [p for p in self.results.problems if p.question is None and not self._doubt(p)]

    def written_boxes(self) -> list[Box]:
        return [box for box, part in self.paper.variants[0].boxes.items() if part.rubric]

    def written(self, box: Box) -> list[Cell]:
        """In an order that says nothing of whose each is."""
        cells = [self.cell(script, box) for script in self.results.scripts if script.is_marked and script.row]
        return sorted(cells, key=lambda cell: self._lot(cell, box))

    def cell(self, script: Script, box: Box, cause: str = "") -> Cell:
        assert script.row
        column = self._sheet.answers[self.paper.boxes.index(box)]
        return Cell(self._rows[script.row], column, box.heading, cause, script, box)

    def crops(self, cell: Cell) -> list[Crop]:
        known, heading = self._store.scanned_pages(), cell.box.heading if cell.box else ID_HEADING
        pages = [known[id] for id in cell.row[self._sheet.table.column("scannedpages")].split() if id in known]
        readings = [(page, page.readings.get(heading) if cell.box else page.student) for page in pages]
        return [Crop(self._store.crop(page, heading), page.source, read.text) for page, read in readings if read]

    def correct(self, seal: str, typed: str | None) -> None:
        """Types this in a doubtful cell's place. None empties it."""
        cell, text = _sealed(self.doubts(), seal), typed or ""
        assert cell.column is not None
        if typed == "":
            raise UsageError("give what the student answered, or say that it is blank.")
        if cell.box:
            self._require_markable(cell, text)
        with self._changing_the_sheet(cell) as sheet:
            sheet.set(cell.row.number, cell.column, text)
        if not cell.box and self.crops(cell):
            self._store.add([], {}, [])  # joins that student's rows

    def rule(self, seal: str, *, right: bool) -> None:
        """What a student typed stays in the sheet, so the ruling on it is a decision."""
        cell = _sealed([cell for cell in self.doubts() if cell.box], seal)
        assert cell.script and cell.box
        if right and cell.is_unseen:
            self.correct(seal, cell.marked.part.key)
        elif right or cell.may_be_called_wrong:
            marks = json_number(cell.marked.part.marks * right)
            self.decide("override", cell.box, {"student": cell.script.student.id, "marks": marks})
        else:
            raise UsageError("type what the student answered, since other marks depend on it.")

    def mark(self, box: Box, seal: str, entry: str) -> None:
        """`entry` is marks or ticks."""
        cell = _sealed(self.written(box), seal)
        if cell.marked.note:
            raise UsageError(f"an appeal has settled this answer ({cell.marked.note}). Withdraw that first.")
        if (marked := award(grade(cell.graded.question, ""), entry).parts[0]).pending:
            raise UsageError(f"{marked.judgement.problem or 'tick the points that it covers, or give marks'}.")
        with self._changing_the_sheet(cell) as sheet:
            sheet.set_mark(cell.row.number, box, entry)

    def decide(self, kind: str, box: Box, fields: Mapping[str, object]) -> str:
        """Adds it to the regrade file, once it has been tried on the class. Says what it has changed."""
        path, place = self._dossier.regrade, {"question": box.number} | ({"part": box.label} if box.label else {})
        with self._undoable(path):
            content, regrade = with_decision(path, kind, place | dict(fields))
            apply_regrade(after := grade_sheet(self.paper, Source(self._dossier.answers)), path, regrade)
            _rewrite(path, content)
        moved = sum(old.score != new.score for old, new in zip(self.results.scripts, after.scripts, strict=False))
        return f"Decided. It changes the total of {counted(moved, 'student')}."

    def _doubt(self, problem: Problem) -> Cell | None:
        script = next((script for script in self.results.scripts if problem.row and script.row == problem.row), None)
        if script and problem.question:
            box = Box(problem.question, problem.part)
            return None if box in self.written_boxes() else self.cell(script, box, problem.cause)
        columns = {lettered(column): column for column in range(len(self._sheet.table.titles))}
        if problem.row not in self._rows or problem.column not in columns or (script and script.absent):
            return None
        column = columns[problem.column]
        return Cell(self._rows[problem.row], column, self._sheet.table.titles[column], problem.cause, script)

    def _lot(self, cell: Cell, box: Box) -> bytes:
        return hashlib.sha256(f"{self.paper.seed} {box} {cell.script and cell.script.student.id}".encode()).digest()

    def _require_markable(self, cell: Cell, text: str) -> None:
        place = cell.graded.parts.index(cell.marked)
        answers = [*(each.typed for each in cell.graded.parts[:place]), text]
        if (judgement := grade(cell.graded.question, answers).parts[place].judgement).verdict == "unreadable":
            raise UsageError(f"{judgement.refusal} that: {judgement.problem}.")

    @contextmanager
    def _changing_the_sheet(self, cell: Cell) -> Iterator[OpenSheet]:
        path = self._dossier.answers
        with self._undoable(path):
            now = read_sheet(self.paper, Source(path))
            if cell.row not in now.table.rows:
                raise UsageError(_STALE)
            yield (sheet := OpenSheet(self.paper, now))
            sheet.save()

    @contextmanager
    def _undoable(self, path: Path) -> Iterator[None]:
        with locked(path):
            before = _content(path)
            yield
            history = self._dossier.history
            history[:] = [*history[1 - _MOST_UNDONE :], (path, before, _content(path) or b"")]


def withdraw(dossier: Dossier, seal: str) -> None:
    """A decision, even one that stops the class from being graded."""
    with locked(dossier.regrade):
        _rewrite(dossier.regrade, without_decision(dossier.regrade, seal))


def undo(dossier: Dossier) -> None:
    """The latest correction, mark or decision, unless its file has changed in some other way since."""
    if not dossier.history:
        raise UsageError("there is nothing to undo.")
    path, before, after = dossier.history.pop()
    with locked(path):
        if _content(path) != after:
            dossier.history.clear()
            raise UsageError(f"{path.name} has changed since, so that cannot be undone.")
        _rewrite(path, before or b"")


def _sealed(cells: list[Cell], seal: str) -> Cell:
    for cell in cells:
        if cell.seal == seal:
            return cell
    raise UsageError(_STALE)


def _content(path: Path) -> bytes | None:
    return read_bytes(path, LARGEST_TABLE_MB) if path.exists() else None


def _rewrite(path: Path, content: bytes) -> None:
    write_files({path: content}, force=False, private=[path], updated=[path])
