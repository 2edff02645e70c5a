"""The sheet that a scan adds to, as bundles and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from drills.classroom import provenance
from drills.classroom.sheet import read_sheet
from drills.classroom.tables import Row, Source, Table
from drills.papers.code import CODE_HEADING
from drills.papers.paper import Paper
from drills.scanning.bundles import Bundle
from drills.scanning.readings import ID_HEADING, ScannedPage
from drills.support.errors import DrillsError
from drills.support.numbers import lettered

PAGES_HEADING = "scanned pages"


@dataclass
class ScanSheet:
    paper: Paper
    bundles: list[Bundle]
    further: Sequence[str] = ()  # headings that the instructor added

    @property
    def header(self) -> list[str]:
        answers = (box.heading for box in self.paper.boxes)
        return [ID_HEADING, "name", "variant", *answers, CODE_HEADING, *self.further, PAGES_HEADING]

    def rows(self) -> list[list[str]]:
        return [self.header, *map(self._row, self.bundles)]

    def _row(self, bundle: Bundle) -> list[str]:
        owner = [bundle.student, bundle.typed.get("name", ""), bundle.variant]
        answers = (bundle.cell(box.heading) for box in self.paper.boxes)
        further = (bundle.typed.get(heading, "") for heading in self.further)
        return [*owner, *answers, self.paper.code, *further, " ".join(page.id for page in bundle.pages)]


def read_scan_sheet(paper: Paper, path: Path, known: Mapping[str, ScannedPage]) -> ScanSheet:
    """A cell that is not as its pages were read has been corrected."""
    sheet = read_sheet(paper, Source(path))
    table = sheet.table
    student, listed = table.column(ID_HEADING), table.column("scannedpages")
    if student is None:
        raise DrillsError(
            f"{path} has no column `student`, so scans cannot be added to it. Head its ids so, or start another."
        )
    provenance.require_own_code(paper, table, table.rows, sheet.code)
    answers = dict(zip((box.heading for box in paper.boxes), sheet.answers, strict=True))
    ours = {student, listed, sheet.variant, sheet.code, table.column("name"), *answers.values()}
    further = _further_columns(table, ours)
    bundles = []
    for row in sheet.used_rows:
        bundle = Bundle(row[student], row[sheet.variant], [known[id] for id in row[listed].split() if id in known])
        _require_usable(paper, table, row, bundle, provenance.code_in(row, sheet.code))
        bundle.typed = {title: row[c] for title, c in (further | {"name": table.column("name")}).items() if row[c]}
        is_forgotten = row[listed] and not bundle.pages  # so its blanks were read, and are not still to come
        cells = {title: row[column] for title, column in answers.items() if column is not None}
        bundle.typed |= {title: cell for title, cell in cells.items() if is_forgotten or cell != bundle.scanned(title)}
        bundles.append(bundle)
    return ScanSheet(paper, bundles, list(further))


def _further_columns(table: Table, ours: set[int | None]) -> dict[str, int | None]:
    """Under headings that are all different."""
    found: dict[str, int | None] = {}
    for column, title in enumerate(table.titles):
        if column not in ours and (title or column in table.filled):
            is_unique = title and table.titles.count(title) == 1
            found[title if is_unique else f"{title} column {lettered(column)}".strip()] = column
    return found


def _require_usable(paper: Paper, table: Table, row: Row, bundle: Bundle, code: str) -> None:
    """The row is written again, in other columns and under this paper's code."""
    owners = (paper.by_student[id] for id in paper.register.with_id(bundle.student))
    variant = next(owners, None) or next((v for v in paper.variants if v.id == bundle.variant.upper()), None)
    misaligned = "its cells do not match the headings; put quotes around any that holds a comma" * row.misaligned
    if cause := misaligned or provenance.foreign(paper, code, variant):
        raise DrillsError(f"{table.path}, row {row.number}: {cause}.")
