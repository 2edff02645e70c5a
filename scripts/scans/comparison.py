"""A sheet of answers beside the truth."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from drills.scanning.bundles import MISSING

from .intentions import ID
from .truth import Truth

Row = dict[str, str]


class Reading(NamedTuple):
    truth: Truth
    cell: str

    @property
    def is_reviewed(self) -> bool:
        return self.cell.startswith("?")

    @property
    def is_misread(self) -> bool:
        return not self.is_reviewed and self.cell != self.truth.meant

    def __str__(self) -> str:
        each = self.truth
        return f"{_where(each)} {each.heading}: meant {each.meant!r}, read {self.cell!r} ({each.kind})"


def compared(truths: list[Truth], rows: list[Row]) -> tuple[list[Reading], list[str]]:
    """One paper's readings and its silent misreads. A page that was not read counts as reviewed."""
    pages: dict[tuple[str, int], list[Truth]] = defaultdict(list)
    for each in truths:
        pages[each.student, each.sheet_page].append(each)
    by_student, nameless = {row["student"]: row for row in rows}, [row for row in rows if not row["student"]]
    readings, misreads = [], [*_strangers(rows, {each.student for each in truths})]
    for (student, _), page in pages.items():
        row = by_student.get(student, {})
        if not _holds(row, page):  # once a person has typed its id, a row's cells are trusted like any others
            fitting = [each for each in nameless if _holds(each, page) and each["variant"] == page[0].variant]
            row = min(fitting, key=lambda each: sum(r.is_misread for r in _read(page, each)), default={})
        if row and row["variant"] != page[0].variant:
            misreads.append(f"{_where(page[0])}: variant {page[0].variant}, read {row['variant']}")
        readings += _read(page, row)
    return readings, misreads + [str(each) for each in readings if each.is_misread]


def unread(readings: list[Reading]) -> list[str]:
    return sorted({_where(each.truth) for each in readings if each.cell == MISSING})


def _holds(row: Row, page: list[Truth]) -> bool:
    return all(row.get(each.heading, MISSING) != MISSING for each in page if each.heading != ID)


def _read(page: list[Truth], row: Row) -> list[Reading]:
    cells = row | {ID: row.get("student") or "?"}
    return [Reading(each, cells.get(each.heading, MISSING)) for each in page]


def _strangers(rows: list[Row], students: set[str]) -> Iterable[str]:
    return (
        f"a row has the id {row['student']}, which is nobody's" for row in rows if row["student"] not in {"", *students}
    )


def _where(each: Truth) -> str:
    return f"{each.file} p{each.page} [{each.student}, {each.pen}, {each.habit}, {each.device}, {each.dpi} dpi]"
