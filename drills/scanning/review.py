"""What a person has to look at after a scan."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from html import escape

from drills.classroom.sheet import TO_REVIEW
from drills.export.layout import layout
from drills.render.html import to_html
from drills.scanning.bundles import MISSING
from drills.scanning.readings import ID_HEADING, ScannedPage
from drills.scanning.sheet import ScanSheet
from drills.support.numbers import in_runs, lettered


@dataclass(frozen=True)
class Query:
    """One cell of the sheet."""

    cell: str  # such as D7
    heading: str
    student: str
    cause: str
    pages: Sequence[ScannedPage]

    def __str__(self) -> str:
        return f"cell {self.cell}, {self.student or 'no id'}, {self.heading}: {self.cause} ({self.pages[0].source})."


def queries(sheet: ScanSheet) -> Iterator[Query]:
    """A question at a time. A missing page is named once, and not for each of its cells."""
    header, *rows = sheet.rows()
    repeated = Counter(bundle.student for bundle in sheet.bundles)
    for column, heading in enumerate(header):
        for number, (bundle, row) in enumerate(zip(sheet.bundles, rows, strict=True), 2):
            pages = [
                page for page in bundle.pages if heading in page.readings or (heading == ID_HEADING and page.student)
            ]
            if heading != ID_HEADING:
                cause = row[column].removeprefix(TO_REVIEW).strip() * row[column].startswith(TO_REVIEW)
            elif bundle.student:
                cause = "another row has this id" * (repeated[bundle.student] > 1)
            else:
                cause = next((page.student.doubt for page in pages if page.student), None) or "no id"
            if cause and pages:
                yield Query(f"{lettered(column)}{number}", heading, bundle.student, cause, pages)


def gaps(sheet: ScanSheet, page_numbers: dict[str, int]) -> Iterator[str]:
    """Missing and repeated pages. `page_numbers` are by heading."""
    for bundle in (bundle for bundle in sheet.bundles if bundle.pages and bundle.student):
        missing = {n for heading, n in page_numbers.items() if bundle.cell(heading) == MISSING}
        if missing:
            yield f"Missing: page {in_runs(missing)} of {bundle.student}."
        for number, count in sorted(Counter(page.number for page in bundle.pages).items()):
            sources = " and ".join(page.source for page in bundle.pages if page.number == number)
            yield from [f"Repeated: page {number} of {bundle.student} is in {sources}."] * (count > 1)
    sat = (bundle.student for bundle in sheet.bundles if bundle.pages or bundle.typed.keys() & page_numbers.keys())
    seen = {id for student in sat for id in sheet.paper.register.with_id(student)}
    if absent := [id for id, variant in sheet.paper.by_student.items() if id not in seen and not variant.left]:
        yield f"Missing: every page of {', '.join(absent)}."


def review_page(sheet: ScanSheet, name: str, found: Sequence[Query], notes: Sequence[str], crops: Set[str]) -> bytes:
    first = sheet.paper.variants[0]
    written = {box.heading: first.questions[box.number - 1] for box, part in first.boxes.items() if part.rubric}
    page = layout("review.html", escape, markup=to_html)
    return page.render(paper=sheet.paper, name=name, queries=found, notes=notes, crops=crops, written=written).encode()
