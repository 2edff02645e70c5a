"""What a class's sheet leaves to a person: doubtful rows and cells, and written answers."""

import hashlib
from dataclasses import dataclass
from itertools import zip_longest

from drills.app.dossier import Dossier
from drills.classroom.editing import seal_of
from drills.classroom.results import Problem, Script
from drills.classroom.sheet import TO_REVIEW, read_sheet
from drills.classroom.tables import Row, Source
from drills.classroom.written import is_an_entry
from drills.model.marking import Graded, Marked
from drills.papers.paper import Box
from drills.scanning.bundles import MISSING, UNSEEN
from drills.scanning.readings import ID_HEADING
from drills.scanning.store import Store


@dataclass(frozen=True)
class Line:
    """A row of the sheet, with the doubts about it as a whole."""

    row: Row
    cells: list[tuple[str, str]]  # each heading and text
    causes: list[str]
    namesakes: list[int]  # other rows of the same student

    @property
    def seal(self) -> str:
        return seal_of(self.row)


@dataclass(frozen=True)
class Cell:
    """One student's answer to one box."""

    row: Row
    column: int | None
    script: Script
    box: Box

    @property
    def seal(self) -> str:
        return f"{seal_of(self.row)}-{self.box}"

    @property
    def content(self) -> str:
        return self.row[self.column]

    @property
    def is_unseen(self) -> bool:
        """The scanner has left it to a person."""
        return self.content in UNSEEN

    @property
    def is_missing(self) -> bool:
        return self.content == MISSING

    @property
    def cause(self) -> str:
        return self.content.removeprefix(TO_REVIEW).strip() if self.is_unseen else self.marked.judgement.problem

    @property
    def graded(self) -> Graded:
        return self.script.answers[self.box.number - 1]

    @property
    def marked(self) -> Marked:
        return self.graded.parts[self.place]

    @property
    def place(self) -> int:
        """Among its question's parts."""
        return [each.part.label for each in self.graded.parts].index(self.box.label)

    @property
    def may_be_called_wrong(self) -> bool:
        """Not unread, where it may follow from an earlier slip, or a later part from it. An option may cost marks."""
        is_astray = any(each.verdict != "correct" for each in self.graded.parts[: self.place])
        carrying = self.graded.parts[self.place + (not is_astray) :]
        may_carry = self.is_unseen and any(each.part.follows or each.part.rule for each in carrying)
        return not may_carry and not self.marked.part.options


@dataclass(frozen=True)
class Crop:
    image: bytes | None
    source: str
    read_as: str


class Queries:
    """Of the sheet as it stands now."""

    def __init__(self, dossier: Dossier) -> None:
        self.paper, self.results = dossier.paper, dossier.results()
        self.sheet, self.store = read_sheet(self.paper, Source(dossier.answers)), Store(self.paper, dossier.answers)
        self._rows = {row.number: row for row in self.sheet.table.rows}
        self._problems = self.results.problems

    def doubts(self) -> list[Line | Cell]:
        """Whole rows first, and then a question at a time. A missing page comes last, since it may yet be scanned."""
        numbers = dict.fromkeys(problem.row for problem in self._problems if self._is_of_a_row(problem))
        scripts, written = {script.row: script for script in self.results.scripts}, self.written_boxes()
        places = ((p.row, Box(p.question, p.part)) for p in self._problems if p.question and p.row)
        cells = [self._cell(scripts[row], box) for row, box in places if box not in written]
        lines = [line for number in numbers if number and (line := self.line(number))]
        return [*lines, *sorted(cells, key=lambda cell: (cell.is_missing, cell.box, cell.row.number))]

    def remarks(self) -> list[Problem]:
        """The problems that are in no queue."""
        return [problem for problem in self._problems if not problem.question and not self._is_of_a_row(problem)]

    def line(self, number: int) -> Line | None:
        if (row := self._rows.get(number)) is None:
            return None
        titles, own = self.sheet.table.titles, [p for p in self._problems if p.row == number and not p.question]
        cells = [*zip_longest(titles, row.cells, fillvalue="")]
        students = {problem.student for problem in own if problem.student}
        others = [s.row for s in self.results.scripts if s.student.id in students and s.row and s.row != number]
        return Line(row, cells, [problem.cause for problem in own], others)

    def written_boxes(self) -> list[Box]:
        return [box for box, part in self.paper.variants[0].boxes.items() if part.rubric]

    def written(self, box: Box) -> list[Cell]:
        """In an order that says nothing of whose each is."""

        def lot(cell: Cell) -> bytes:
            return hashlib.sha256(f"{self.paper.seed} {box} {cell.script.student.id}".encode()).digest()

        return sorted((self._cell(each, box) for each in self.results.scripts if each.is_marked and each.row), key=lot)

    def words_in(self, cell: Cell) -> str:
        """Of a written answer, unless a marker's entry stands in their place."""
        is_theirs = cell.box in self.sheet.marks or self.sheet.is_from_a_form
        return "" if cell.is_unseen or (not is_theirs and is_an_entry(cell.marked.part, cell.content)) else cell.content

    def crops(self, row: Row, box: Box | None = None) -> list[Crop]:
        """Of an answer, or else of the name and the id."""
        known, heading = self.store.scanned_pages(), box.heading if box else ID_HEADING
        pages = [known[id] for id in row[self.sheet.table.column("scannedpages")].split() if id in known]
        readings = [(page, page.readings.get(heading) if box else page.student) for page in pages]
        return [Crop(self.store.crop(page, heading), page.source, read.text) for page, read in readings if read]

    def _cell(self, script: Script, box: Box) -> Cell:
        assert script.row
        return Cell(self._rows[script.row], self.sheet.answers[self.paper.boxes.index(box)], script, box)

    def _is_of_a_row(self, problem: Problem) -> bool:
        return problem.row in self._rows and not problem.question and not problem.is_an_absence
