"""Puts pages together into students' rows, under whatever a person has typed in them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from drills.classroom.sheet import TO_REVIEW
from drills.papers.paper import Paper
from drills.papers.students import id_key, loose_key
from drills.scanning.readings import Doubt, Reading, ScannedPage

MISSING = f"{TO_REVIEW} {Doubt.MISSING}"
UNSEEN = {f"{TO_REVIEW} {doubt}" for doubt in Doubt}


@dataclass
class Bundle:
    """One row of the sheet."""

    student: str
    variant: str
    pages: list[ScannedPage] = field(default_factory=list)
    typed: dict[str, str] = field(default_factory=dict)  # by heading: corrections, and cells of other columns

    def reading(self, heading: str) -> Reading:
        """Over every scan of its page."""
        readings = [page.readings[heading] for page in self.pages if heading in page.readings]
        firm = {reading.text for reading in readings if not reading.doubt}
        if len(firm) > 1 or not readings:
            return Reading(doubt=Doubt.CONFLICT if readings else Doubt.MISSING)
        return min(readings, key=lambda each: each.doubt.is_the_scan_s * 2 if each.doubt else 1)

    def scanned(self, heading: str) -> str:
        """The cell, but for any correction."""
        reading = self.reading(heading) if self.pages else Reading()
        return f"{TO_REVIEW} {reading.doubt}" if reading.doubt else reading.text

    def cell(self, heading: str) -> str:
        typed = self.typed.get(heading)
        return self.scanned(heading) if typed is None or (typed == MISSING and self.pages) else typed

    @property
    def is_of_one_hand(self) -> bool:
        headings = {heading for page in self.pages for heading in page.readings}
        return all(self.reading(heading).doubt != Doubt.CONFLICT for heading in headings)


def bundle_of(page: ScannedPage, paper: Paper) -> Bundle:
    variant = paper.chosen([page.variant])[0]
    student = page.student.text if page.student else variant.student or ""
    return Bundle(student, variant.source, [page], {"name": variant.name} if variant.name else {})


def with_odd_ids_doubted(fresh: Sequence[ScannedPage], done: Iterable[ScannedPage]) -> list[ScannedPage]:
    """An id that lacks a digit may be a classmate's."""
    lengths = Counter(len(page.student.text) for page in (*fresh, *done) if page.student and page.student.text)
    usual, count = lengths.most_common(1)[0] if lengths else (0, 0)
    if count < 0.8 * lengths.total():
        return list(fresh)
    doubted = {"student": Reading(doubt=Doubt.ODD_LENGTH)}
    return [p.model_copy(update=doubted) if p.student and len(p.student.text) not in (0, usual) else p for p in fresh]


def gathered(old: Sequence[Bundle], fresh: Sequence[Bundle], paper: Paper) -> list[Bundle]:
    """Those of one student become one. Where that could mix two students' work, `grade` meets them as repeats."""
    groups: dict[object, list[Bundle]] = {}
    for bundle in (*old, *fresh):
        groups.setdefault(_owner(bundle, paper) or id(bundle), []).append(bundle)
    rows, stood = [], {*map(id, old)}
    for group in groups.values():
        joined = None if _were_kept_apart([each for each in group if id(each) in stood]) else _joined(group)
        rows += [joined] if joined and (paper.by_student or joined.is_of_one_hand) else group
    places = {id: place for place, id in enumerate(paper.by_student)}
    return sorted(rows, key=lambda row: (places.get(row.student, len(places)), not row.student, row.student))


def _were_kept_apart(rows: Sequence[Bundle]) -> bool:
    """Two rows of the sheet with the same page are two students' until a person has given one of them another id."""
    numbers = [number for row in rows for number in {page.number for page in row.pages}]
    return len({*numbers}) < len(numbers)


def _owner(bundle: Bundle, paper: Paper) -> tuple[str, str] | None:
    found = paper.register.with_id(bundle.student)
    if len(found) == 1:
        return min(found), id_key(bundle.variant or paper.by_student[min(found)].source)
    return (loose_key(bundle.student), id_key(bundle.variant)) if bundle.student else None


def _joined(group: Sequence[Bundle]) -> Bundle | None:
    """None if different things were typed for one answer."""
    typed: dict[str, str] = {}
    for heading, text in (pair for bundle in group for pair in bundle.typed.items()):
        if typed.setdefault(heading, text) != text and heading != "name":
            return None
    variant = next((bundle.variant for bundle in group if bundle.variant), "")
    return Bundle(group[0].student, variant, [page for bundle in group for page in bundle.pages], typed)
