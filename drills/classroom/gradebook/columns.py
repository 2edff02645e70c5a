"""Which column the marks go into, and what they are out of there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from fractions import Fraction

from drills.classroom import headings
from drills.classroom.gradebook.reading import Export
from drills.classroom.gradebook.systems import Canvas, Item, number_in, row_of_maxima
from drills.support.errors import UsageError
from drills.support.numbers import trimmed
from drills.support.spreadsheets import without_controls

_LONGEST = 200
_ALIKE = 0.8
_ABOUT_A_STUDENT = re.compile(
    "institution|department|suspended|lastdownloadedfromthiscourse|endoflineindicator|lastaccess|availability"
    "|childcourseid|integrationid|rootaccount|notes"
)
_NO_MARK = re.compile(r"[-–—]?|needs (?:grading|marking)|in progress", re.IGNORECASE)
_STATE = re.compile(r"ex|excused|exempt(?:ed)?|n/a|ab|abs|absent|(?:needs \w+|in progress) ?\(.*\)", re.IGNORECASE)
_NOT_POINTS = re.compile(r".*%|[a-f][+-]?|(?:in)?complete|pass|fail", re.IGNORECASE)
_SERIAL = re.compile(r"\d+|[a-z]|[ivx]{2,4}")  # what tells `Quiz 2` from `Quiz 1`


@dataclass(frozen=True)
class Column:
    place: int
    title: str
    item: Item
    is_new: bool = False


def is_empty(cell: str) -> bool:
    return bool(_NO_MARK.fullmatch(cell))


def column_for(export: Export, name: str, *, new: bool) -> Column:
    """`new`: a name that is only like another's is meant."""
    name = " ".join(without_controls(name).split())
    if not 0 < len(name) <= _LONGEST:
        raise UsageError(f"the --column needs a name, of at most {_LONGEST} characters.")
    columns = [_column(export, place) for place, title in enumerate(export.table.titles) if title]
    found = [column for column in columns if _key(column.title) == _key(name)]
    found = found or [column for column in columns if _key(name) in map(_key, column.item.names)]
    if not found:
        return _added(export, name, [] if new else columns)
    if export.system.has_views:
        found = [column for column in found if not column.item.refusal] or found[:1]
    if len(found) > 1:
        remedy = "Give the whole heading" if len({c.title for c in found}) > 1 else "Rename one of them"
        raise UsageError(f"{export.table.path}: {name!r} can be {_either(found)}. {remedy}.")
    if refusal := found[0].item.refusal or _refusal_by_cells(export, found[0].place):
        raise UsageError(f"{export.table.path}: {found[0].title!r} cannot take the marks, as it {refusal}.")
    return found[0]


def maximum_for(export: Export, column: Column, total: Fraction, *, scale: bool) -> Fraction:
    """What the marks are to be out of. They are never scaled, nor put under another maximum, unasked."""
    stated, where = column.item.maximum, f"{export.table.path}: {column.title!r}"
    paper = trimmed(total, 2)
    if scale and not stated:
        raise UsageError(f"{where} states no maximum to scale to. Give it with --out-of.")
    if stated is not None and trimmed(stated, 2) != paper and not scale:
        ways = "Add --scale to scale the marks" if stated else "Set its maximum and export it again"
        raise UsageError(
            f"{where} is out of {trimmed(stated, 2)}, but the paper is out of {paper}. "
            f"{ways}, or add --out-of {paper} to write them as they are."
        )
    highest = max(number_in(row[column.place]) or 0 for row in export.students)
    if stated is None and not column.is_new and highest > total + Fraction(1, 100):
        raise UsageError(
            f"{where} holds a mark of {trimmed(Fraction(highest), 2)}, but the paper is out of {paper}. "
            "Give the column's maximum with --out-of."
        )
    return stated if stated and scale else total


def _column(export: Export, place: int) -> Column:
    table, title = export.table, export.table.titles[place]
    maxima = row_of_maxima(table)
    stated = maxima[place] if maxima else ""
    own = export.items[place]
    item = own or export.system.plain_item(title)
    if own is None and _is_about_the_student(export, place):
        item = replace(item, refusal="says who the student is, or belongs to the export itself")
    elif stated.startswith("(") and not item.refusal:  # Canvas translates `(read only)`
        item = replace(item, refusal="is read-only")
    elif own is None and not stated and _is_a_canvas_note(export, place):
        item = replace(item, refusal="is a column of notes, and no assignment")
    maximum = number_in(stated)
    return Column(place, title, item if maximum is None else replace(item, maximum=maximum))


def _is_about_the_student(export: Export, place: int) -> bool:
    title = export.table.titles[place]
    known = place in export.identity.ids or headings.says_who(title) or headings.section_rank(title) is not None
    return known or bool(_ABOUT_A_STUDENT.fullmatch(export.table.header[place]))


def _is_a_canvas_note(export: Export, place: int) -> bool:
    """Its custom columns stand before the assignments."""
    later = export.items[place:]
    return isinstance(export.system, Canvas) and any(item and not item.refusal for item in later)


def _refusal_by_cells(export: Export, place: int) -> str:
    """Not every heading tells that its column holds letters or percentages. A few remarks among marks are no bar."""
    filled = [cell for row in export.students if not is_empty(cell := row[place]) and not _STATE.fullmatch(cell)]
    other = [cell for cell in filled if number_in(cell) is None]
    grades = [cell for cell in other if _NOT_POINTS.fullmatch(cell)]
    if 2 * len(grades) > len(filled) or 2 * len(other) > len(export.students):
        return f"holds entries such as {(grades or other)[0][:30]!r}, and not points"
    return ""


def _added(export: Export, name: str, columns: Sequence[Column]) -> Column:
    system, path = export.system, export.table.path
    title = system.heading(name)
    item = system.item(title) or system.plain_item(title)
    if alike := [column for column in columns if _may_mean(item.names[-1], column)]:
        usable = [column for column in alike if not column.item.refusal]
        raise UsageError(
            f"{path} has no column {name!r}. Did you mean {_either(usable or alike)}? If not, add --new-column."
        )
    if item.refusal or headings.says_who(title):
        raise UsageError(f"{path} has no column {name!r}, and one of that name would not be read as marks.")
    if system.item(title) and re.search(r"\(\d+\)$|\|\d+$", title):
        raise UsageError(f"{path} has no column {name!r}, and {system.name} would take that number for a column's id.")
    return Column(system.place(export.table), title, item, is_new=True)


def _may_mean(name: str, column: Column) -> bool:
    """A misspelling, or the name with a word more or less; but not the next of a series."""
    typed, other = _words(name), _words(column.item.names[-1])
    serials = [[word for word in words if _SERIAL.fullmatch(word)] for words in (typed, other)]
    if serials[0] and serials[0] != serials[1] and "".join(typed) != "".join(other):
        return False
    within = bool(typed and other) and ({*typed} <= {*other} or {*other} <= {*typed}) and not column.item.refusal
    return within or SequenceMatcher(None, "".join(typed), "".join(other)).ratio() >= _ALIKE


def _words(name: str) -> list[str]:
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\W\d_]+", name.casefold())]


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _either(columns: Sequence[Column]) -> str:
    return " or ".join(repr(column.title) for column in columns[:6])
