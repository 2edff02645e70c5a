"""An instructor's changes on a server: corrections, rulings, marks and appeals. Each can be undone."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from drills.answers.spelling import LONGEST_WRITTEN, printable
from drills.app.dossier import Dossier
from drills.app.queries import Cell, Queries
from drills.classroom.answers import grade_sheet
from drills.classroom.decisions import with_decision, without_decision
from drills.classroom.editing import OpenSheet
from drills.classroom.regrade import apply_regrade
from drills.classroom.rulings import Ruling, entry_for
from drills.classroom.sheet import read_sheet
from drills.classroom.tables import LARGEST_TABLE_MB, Row, Source
from drills.model.marking import award, grade, judge
from drills.papers.code import CODE_HEADING
from drills.papers.paper import Box
from drills.support.errors import UsageError
from drills.support.files import read_bytes
from drills.support.numbers import counted
from drills.support.writing import locked, update_private

_STALE = "the answers have changed since this page was loaded. Load it again."
_MOST_UNDONE = 20


class Marking:
    """A change names the seal of what its page showed, and is refused if that is no longer there."""

    def __init__(self, dossier: Dossier) -> None:
        self._dossier, self._queries = dossier, Queries(dossier)

    def correct(self, seal: str, typed: str) -> None:
        """In a doubtful cell's place. One that is read, but only as near the key, then awaits a ruling."""
        cell = _sealed(self._queries.doubts(), seal)
        earlier = [each.typed for each in cell.graded.parts[: cell.place]]
        judgement = judge(cell.graded.question, [*earlier, typed])[-1]
        if not judgement.read_as:
            raise UsageError(f"cannot read that: {judgement.problem or 'give the answer, or say that it is blank'}.")
        with self._changing(cell.row) as sheet:
            sheet.set_answer(cell.row.number, cell.box, typed)

    def rule(self, seal: str, ruling: Ruling) -> None:
        """What a student typed stays. A handwritten answer that is right is entered, so that later parts can follow."""
        cell = _sealed(self._queries.doubts(), seal)
        if ruling == "wrong" and not cell.may_be_called_wrong:
            raise UsageError("type what the student answered, since other marks depend on it.")
        with self._changing(cell.row) as sheet:
            if cell.is_unseen and not cell.is_missing and ruling != "wrong":
                sheet.set_answer(cell.row.number, cell.box, cell.marked.part.key * (ruling == "right"))
            else:
                sheet.set_ruling(cell.row.number, cell.box, entry_for(ruling, cell.content))

    def rewrite(self, number: int, seal: str, cells: Sequence[str] | None) -> None:
        """A whole row. None removes it, and the sheet as it was is then set aside."""
        line = self._queries.line(number)
        if line is None or line.seal != seal or len(cells or line.cells) != len(line.cells):
            raise UsageError(_STALE)
        self._require_rewritable(line.row, cells)
        with self._changing(line.row) as sheet:
            sheet.set_row(number, cells)
            if cells and self._queries.crops(line.row):
                sheet.save()
                self._queries.store.add([], {}, [])  # joins the rows of an id that has been put right

    def mark(self, box: Box, seal: str, entry: str) -> None:
        """`entry` is marks or ticks."""
        cell = _sealed(self._queries.written(box), seal)
        if cell.marked.note:
            raise UsageError(f"an appeal has settled this answer ({cell.marked.note}). Withdraw that first.")
        if (marked := award(grade(cell.graded.question, ""), entry).parts[0]).pending:
            raise UsageError(f"{marked.judgement.problem or 'tick the points that it covers, or give marks'}.")
        with self._changing(cell.row) as sheet:
            if cell.is_missing and not marked.marks:  # which must lapse if the page turns up
                sheet.set_ruling(cell.row.number, box, entry_for("blank", cell.content))
            else:
                sheet.set_mark(cell.row.number, box, entry)

    def decide(self, kind: str, box: Box, fields: Mapping[str, object]) -> str:
        """Adds it to the regrade file, once it has been tried on the class. Says what it has changed."""
        path, place = self._dossier.regrade, {"question": box.number} | ({"part": box.label} if box.label else {})
        with self._undoable(path):
            content, regrade = with_decision(path, kind, place | dict(fields))
            apply_regrade(after := grade_sheet(self._queries.paper, Source(self._dossier.answers)), path, regrade)
            update_private(path, content)
        pairs = zip(self._queries.results.scripts, after.scripts, strict=False)
        return (
            f"Decided. It changes the total of {counted(sum(old.score != new.score for old, new in pairs), 'student')}."
        )

    def _require_rewritable(self, row: Row, cells: Sequence[str] | None) -> None:
        if (longest := max(map(len, cells or [""]))) > LONGEST_WRITTEN + 1:
            raise UsageError(f"a cell has {longest:,} characters; the limit is {LONGEST_WRITTEN:,}.")
        changed = {column for column, text in enumerate(cells or ()) if text != row[column]}
        may_change_hands = cells is None or not changed <= self._queries.sheet.taken
        if may_change_hands and any(s.overridden for s in self._queries.results.scripts if s.row == row.number):
            raise UsageError("an appeal has set marks for this row's student by id. Withdraw it first.")

    @contextmanager
    def _changing(self, row: Row) -> Iterator[OpenSheet]:
        paper, path = self._queries.paper, self._dossier.answers
        with self._undoable(path):
            if row not in (now := read_sheet(paper, Source(path))).table.rows:
                raise UsageError(_STALE)
            yield (sheet := OpenSheet(paper, now))
            sheet.save()

    @contextmanager
    def _undoable(self, path: Path) -> Iterator[None]:
        with locked(path):
            before = _content(path)
            yield
            history = self._dossier.history
            history[:] = [*history[1 - _MOST_UNDONE :], (path, before, _content(path))]


def add_student(dossier: Dossier, id: str) -> int:
    """An empty row for them, and its number."""
    paper = dossier.paper
    student = paper.register.find(id).id if paper.by_student else printable(id, 200)
    with locked(dossier.answers):
        sheet = OpenSheet.of(paper, dossier.answers)
        sheet.add_row({"student": student, CODE_HEADING: paper.code})
        sheet.save()
        return read_sheet(paper, Source(dossier.answers)).table.rows[-1].number


def withdraw(dossier: Dossier, seal: str) -> None:
    """A decision, even one that stops the class from being graded."""
    with locked(dossier.regrade):
        update_private(dossier.regrade, without_decision(dossier.regrade, seal))


def can_undo(dossier: Dossier) -> bool:
    """Not once the file has changed in some other way."""
    return any(_content(path) == after for path, _, after in dossier.history[-1:])


def undo(dossier: Dossier) -> None:
    with locked(dossier.answers):
        if not can_undo(dossier):
            raise UsageError("there is nothing to undo.")
        path, before, _ = dossier.history.pop()
        update_private(path, before)


def _sealed(things: Sequence[object], seal: str) -> Cell:
    for each in things:
        if isinstance(each, Cell) and each.seal == seal:
            return each
    raise UsageError(_STALE)


def _content(path: Path) -> bytes:
    return read_bytes(path, LARGEST_TABLE_MB) if path.exists() else b""
