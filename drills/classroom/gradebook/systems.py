"""How each system heads its columns of marks, and what its import needs of a new one."""

import re
from dataclasses import dataclass
from fractions import Fraction

from drills.classroom.tables import Row, Table

_NUMBER = re.compile(r"(-?\d{1,9})(?:[.,](\d{1,20}))?")
_THOUSANDS = re.compile(r"(?<=\d)[,. \xa0\u202f](?=\d{3}[.,]\d)")
_MAXIMA = re.compile(r"points possible|(?:max(?:imum)?\.?|full) (?:marks?|points|score)|out of", re.IGNORECASE)
_LONGEST_HEADING, _LONGEST_NOTE = 400, 40  # characters that are read
_A_TOTAL = "is a total, which the gradebook works out"
_NOTED_MAXIMUM = re.compile(r"(?i)\W*+(?:(?:out of|max\w*?)\W*+)?(\d[\d.,]*) ?(?:marks|points|pts)?[)\]]?")
_CANVAS_TOTAL = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade)")


@dataclass(frozen=True)
class Item:
    """What a heading says of its column."""

    names: tuple[str, ...]  # that a user may call it by, the shortest last
    maximum: Fraction | None = None
    refusal: str = ""  # why it cannot take marks


def number_in(cell: str) -> Fraction | None:
    """With a decimal point or comma."""
    found = _NUMBER.fullmatch(_THOUSANDS.sub("", cell[:40]))
    return Fraction(f"{found[1]}.{found[2] or 0}") if found else None


def _maximum(text: str) -> Fraction | None:
    """A heading pads no number with decimals, so there `1,000` is a thousand."""
    return number_in(re.sub(r",(?=\d{3}$)", "", text))


def row_of_maxima(table: Table) -> Row | None:
    return next((row for row in table.rows[:3] if _MAXIMA.fullmatch(next(filter(None, row.cells)))), None)


class System:
    """A gradebook of no known make, such as the instructor's own."""

    name = ""
    has_views = False  # one item may be exported in several columns, such as its points and its percentage
    blank = ""  # no mark, in a new column
    last = ""  # the heading of a column that must stay last

    def item(self, title: str) -> Item | None:
        """If the heading has the system's own form."""
        return self._item(title[:_LONGEST_HEADING])

    def _item(self, title: str) -> Item | None:
        return None

    def plain_item(self, title: str) -> Item:
        """For any other heading, such as `Midterm (20 marks)` or `Midterm /20`."""
        title = title[:_LONGEST_HEADING]
        name = re.sub(r"(?<=\S) ?(?:[(\[][^(\[]*[)\]]|/ ?[\d.,]+)$", "", title)
        note = title.removeprefix(name)
        maximum = _NOTED_MAXIMUM.fullmatch(note) if len(note) <= _LONGEST_NOTE else None
        if re.search(r"(?i)%|percent|letter", note) or title.endswith("%"):
            return Item((name,), refusal="holds percentages or letters")
        total = re.fullmatch(r"(?i)(?:grand |course |weighted )?total|average", name)
        return Item((name, name.split(": ", 1)[-1]), maximum and _maximum(maximum[1]), _A_TOTAL if total else "")

    def heading(self, name: str) -> str:
        return name

    def place(self, table: Table) -> int:
        """Of a new column."""
        end = max(place for place, title in enumerate(table.titles, 1) if title)
        return table.header.index(self.last) if self.last and self.last in table.header else end

    def once_added(self, out_of: str) -> str:
        return ""

    def on_import(self, key: str) -> str:
        """`key` heads an id that every student has."""
        return ""


class Canvas(System):
    name = "Canvas"

    def _item(self, title: str) -> Item | None:
        found = re.fullmatch(r"(.+) \(\d+\)", title)
        if _CANVAS_TOTAL.search(title):
            refusal = "has the words of a total in its name, so Canvas does not import it" if found else _A_TOTAL
            return Item((found[1] if found else title,), refusal=refusal)
        return found and Item((found[1],))

    def place(self, table: Table) -> int:
        """After the last assignment."""
        totals = (place for place, title in enumerate(table.titles) if _CANVAS_TOTAL.search(title))
        return next(totals, super().place(table))

    def once_added(self, out_of: str) -> str:
        return f"On import, have Canvas make it a new assignment of {out_of} points."


class Moodle(System):
    name, has_views, blank, last = "Moodle", True, "-", "lastdownloadedfromthiscourse"

    def _item(self, title: str) -> Item | None:
        found = re.fullmatch(r"(.+) \((Real|Percentage|Letter|Feedback)\)", title)
        if found is None:
            return None
        name, view = found.groups()
        refusal = _A_TOTAL if name.endswith(" total") and ": " not in name else ""
        refusal = refusal or ("" if view == "Real" else f"holds the {view.lower()}; export the grades as Real")
        return Item((name, name.split(": ", 1)[-1]), refusal=refusal)

    def once_added(self, out_of: str) -> str:
        return f"Make a grade item with a maximum of {out_of} for it in Moodle, before the import."

    def on_import(self, key: str) -> str:
        return f"On import, identify users by {key}, and map only this column to a grade item."


class Brightspace(System):
    name, has_views, last = "Brightspace", True, "endoflineindicator"

    def _item(self, title: str) -> Item | None:
        if re.search(r"(?:Subtotal|(?:Calculated|Adjusted) Final Grade) (?:Numerator|Denominator|Scheme)", title):
            return Item((re.sub(r" (?:Numerator|Denominator|Scheme).*", "", title),), refusal=_A_TOTAL)
        found = re.fullmatch(r"(.+) ((?:Points|Weighted|Text) Grade|(?:Scheme|Grade) Symbol)(?: <(\w*+)(.*)>)?", title)
        if found is None:
            return None
        name, view, kind, details = found.groups("")
        maximum = re.search(r"MaxPoints:([\d.,]+)", details)
        refusal = "" if kind in ("", "Numeric") else f"is a {kind} item, and not a numeric one"
        refusal = refusal if view == "Points Grade" else f"holds the {view.lower()}; export the Points grade"
        return Item((f"{name} {view}", name), maximum and _maximum(maximum[1]), refusal)

    def heading(self, name: str) -> str:
        return name if self.item(name) else f"{name} Points Grade"

    def once_added(self, out_of: str) -> str:
        return f"On import, have Brightspace create it as a numeric item of {out_of} points."


class Blackboard(System):
    name = "Blackboard"

    def _item(self, title: str) -> Item | None:
        found = re.fullmatch(r"(.+) \[Total Pts: (up to )?([\d.,]+) ?([^\]]*)\](?: ?\|\d+)?", title)
        if found is None:
            return None
        name, calculated, maximum, shown = found.groups("")
        refusal = "" if shown in ("", "Score") else f"is shown as {shown}; set its primary display to Score"
        return Item((name,), _maximum(maximum), _A_TOTAL if calculated else refusal)

    def once_added(self, out_of: str) -> str:
        return f"Blackboard will make it a text column of 0 points; then edit it to a score of {out_of} points."


def system_of(table: Table) -> System:
    header = {*table.header}
    if "id" in header and ({"sisloginid", "sisuserid"} & header or ("section" in header and row_of_maxima(table))):
        return Canvas()
    for system in (Brightspace(), Blackboard(), Moodle()):
        if (system.last and system.last in header) or any(map(system.item, table.titles)):
            return system
    if {"username", "lastaccess"} <= header or {"username", "availability"} <= header:
        return Blackboard()
    if "orgdefinedid" in header:
        return Brightspace()
    return Moodle() if {"idnumber", "emailaddress"} <= header else System()
