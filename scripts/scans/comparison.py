"""A sheet of answers beside the truth."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .intentions import CLEAN, ID, WRITTEN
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
    """One paper's readings and its silent misreads. An answer that is in no row of its student counts as reviewed."""
    scripts: dict[str, list[Truth]] = defaultdict(list)
    for each in truths:
        scripts[each.student].append(each)
    by_student = {row["student"]: row for row in rows}
    readings = [each for student, script in scripts.items() for each in _read(script, by_student.get(student, {}))]
    return readings, [line for row in rows for line in _misreads(row, scripts)]


def unread(readings: list[Reading]) -> list[str]:
    """A page with only handwriting and doubtful marks is all reviewed even when it is read, so it cannot be judged."""
    pages: dict[str, list[Reading]] = defaultdict(list)
    for each in readings:
        pages[_where(each.truth)].append(each)
    return [
        where + "".join(f", id {each.truth.kind}" for each in page if each.truth.heading == ID)
        for where, page in pages.items()
        if all(each.is_reviewed for each in page)
        and any(t.kind == CLEAN and t.meant != WRITTEN and t.heading != ID for t, _ in page)
    ]


def _read(script: list[Truth], row: Row) -> list[Reading]:
    """A page's id was accepted if any answer on that page was."""
    answers = [Reading(each, row.get(each.heading, "?")) for each in script if each.heading != ID]
    accepted = {each.truth.sheet_page for each in answers if not each.is_reviewed}
    ids = [Reading(each, each.meant if each.sheet_page in accepted else "?") for each in script if each.heading == ID]
    return answers + ids


def _misreads(row: Row, scripts: dict[str, list[Truth]]) -> Iterable[str]:
    student, variant = row["student"], row["variant"]
    if student in scripts:
        script = scripts[student]
        if variant != script[0].variant and variant[:1] not in ("", "?"):
            yield f"{_where(script[0])}: variant {script[0].variant}, read {variant}"
        yield from (str(each) for each in _read(script, row) if each.is_misread)
        return
    # Once a person has settled its id, this row's other cells are trusted, so it is held to the likeliest script.
    candidates = [script for script in scripts.values() if script[0].variant == variant] or list(scripts.values())
    wrong, script = min((([each for each in _read(s, row) if each.is_misread], s) for s in candidates), key=_fewest)
    if student[:1] not in ("", "?"):
        yield f"{_where(script[0])}: probably these answers stand under {student}, which is nobody's id"
    yield from (f"{each}, in a row matched by its answers" for each in wrong)


def _fewest(match: tuple[list[Reading], list[Truth]]) -> int:
    return len(match[0])


def _where(each: Truth) -> str:
    return f"{each.file} p{each.page} [{each.student}, {each.pen}, {each.habit}, {each.device}, {each.dpi} dpi]"
