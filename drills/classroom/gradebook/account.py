"""What an instructor is told of a filled gradebook: everyone who got no mark, and every mark that was replaced."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from drills.classroom.gradebook.filling import PLACES, Filled, Omission
from drills.classroom.gradebook.reading import Export
from drills.classroom.gradebook.systems import Moodle
from drills.classroom.identity import id_in
from drills.support.numbers import counted, trimmed


def account(filled: Filled, export: Export, total: Fraction, path: Path) -> Iterator[str]:
    system = export.system
    scaled = f", scaled from {_shown(total)}" if filled.out_of != total else ""
    yield from export.table.notes
    yield (
        f"Wrote the {system.name + ' ' if system.name else ''}gradebook to {path}: "
        f"{counted(len(filled.marks), 'mark')} in {filled.column.title!r}, out of {_shown(filled.out_of)}{scaled}."
    )
    yield from _of_the_column(filled, export)
    yield from _of_the_import(export, path)
    yield from _of_the_marks(filled, export)
    by_cause: dict[str, list[Omission]] = {}
    for omission in filled.omissions:
        by_cause.setdefault(omission.cause, []).append(omission)
    for cause, omissions in by_cause.items():
        yield f"No mark ({cause}): {'; '.join(map(_omitted, omissions))}."


def _of_the_column(filled: Filled, export: Export) -> Iterator[str]:
    column, out_of = filled.column, _shown(filled.out_of)
    if column.is_new:
        yield f"{export.table.path} had no such column, so it was added. {export.system.once_added(out_of)}".strip()
    elif column.item.maximum is None:
        yield f"The export does not state the column's maximum. Check that it is {out_of}, or give it with --out-of."
    elif _shown(column.item.maximum) != out_of:
        yield f"The column's own maximum is {_shown(column.item.maximum)}."


def _of_the_import(export: Export, path: Path) -> Iterator[str]:
    table, suffix = export.table, path.suffix.lower()
    complete = (c for c in export.identity.ids if all(id_in(row, c) for row in export.students))
    if advice := export.system.on_import(next((repr(table.titles[c]) for c in complete), "an id that they all have")):
        yield advice
    if suffix == ".xlsx" and export.system.name:
        yield f"For {export.system.name}'s import, end the name in .csv."
    if suffix == ".csv" and table.delimiter == "\t":
        yield f"{path} has tabs between its cells, as the export has."


def _of_the_marks(filled: Filled, export: Export) -> Iterator[str]:
    if changed := [f"{m.student} from {m.was[:30]} to {_shown(m.mark)}" for m in filled.marks if m.was]:
        yield f"Changed {counted(len(changed), 'standing mark')}: {'; '.join(changed)}."
    elif not filled.column.is_new:
        yield "Changed no standing mark."
    if negative := [f"{m.student} has {_shown(m.mark)}" for m in filled.marks if m.mark < 0]:
        raised = " Moodle raises a mark to its item's minimum." * isinstance(export.system, Moodle)
        yield f"Below zero, and written so: {'; '.join(negative)}.{raised}"


def _omitted(omission: Omission) -> str:
    earned = "" if omission.mark is None else f", who earned {_shown(omission.mark)}"
    kept = f", whose cell keeps its {omission.standing[:30]}" if omission.standing else ""
    return f"{omission.student}{earned}{kept}"


def _shown(mark: Fraction) -> str:
    return trimmed(mark, PLACES)
