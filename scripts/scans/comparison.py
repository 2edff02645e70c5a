"""A sheet of answers beside the truth."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from drills.scanning.bundles import MISSING
from drills.scanning.sheet import PAGES_HEADING
from drills.scanning.vision.files import leaves_of

from .intentions import ID
from .truth import Truth

Row = dict[str, str]

_leaves_of = cache(leaves_of)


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


def compared(folder: Path, truths: list[Truth], rows: list[Row]) -> tuple[list[Reading], list[str]]:
    """One paper's readings and its silent misreads, each from the row that lists its page."""
    by_page = {id: row for row in rows for id in row[PAGES_HEADING].split()}
    readings, misreads = [], []
    for each in truths:
        row = by_page.get(_leaves_of(folder / each.file)[each.page - 1].id, {})
        cells = row | {ID: row.get("student") or "?"}
        readings.append(Reading(each, cells.get(each.heading, MISSING)))
        if row and (row["variant"] != each.variant or row["student"] not in ("", each.student)):
            misreads.append(f"{_where(each)}: given to {row['student']}, variant {row['variant']}")
    return readings, [*dict.fromkeys(misreads), *(str(each) for each in readings if each.is_misread)]


def unread(readings: list[Reading]) -> list[str]:
    return sorted({_where(each.truth) for each in readings if each.cell == MISSING})


def _where(each: Truth) -> str:
    return f"{each.file} p{each.page} [{each.student}, {each.pen}, {each.habit}, {each.device}, {each.dpi} dpi]"
