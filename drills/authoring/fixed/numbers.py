"""An author's number, shape or array, with the range that goes with how it is written."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from drills.answers.array import Array
from drills.answers.grids import readings
from drills.answers.key import NUMBER, Key
from drills.answers.kind import Answer
from drills.answers.number import Decimal, Whole
from drills.answers.numerals import Expectation
from drills.answers.reading import read_number
from drills.answers.spelling import normalised
from drills.answers.tolerance import takes_in_zero, too_wide, with_tolerance
from drills.authoring.fixed.format import Asking
from drills.render.prose import evenly_spaced

_USUAL_PLACES, _MOST_PLACES = 3, 18
_PRECISE = 100  # units of the last decimal: three digits
_COUNTS = ("zero", "one", "two", "three", "four", "five", "six")
_STATED_PLACES = re.compile(
    rf"\b(\d|{'|'.join(_COUNTS)}) (?:decimals?|d\.?p|places|(?P<figures>significant|sig|s\.?f))\b", re.IGNORECASE
)
_SAYS_HOW = re.compile(r"nearest (?:whole|integer)|whole number|an integer", re.IGNORECASE)


def number_fields(asking: Asking) -> tuple[dict[str, Any], str]:
    """And its instruction, unless the author's text has one."""
    text = normalised(asking.key)
    if re.fullmatch(r"\d+( ?x ?\d+)+", text):
        return {"type": "nat", "answer": "shape", "key": "x".join(str(int(size)) for size in text.split("x"))}, ""
    if re.search(r"\d,\d", text) and not text.startswith(("[", "(")):
        raise ValueError("the comma in its key can part digits, decimals or entries. Write 1234, 0.5 or [1, 2]")
    if "%" in text:
        raise ValueError("its key has a %. Write 75 if the question asks for a per cent, or else 0.75")
    rows = _rows(text)
    values = [[read_number(cell, Expectation(whole=False)) for cell in row] for row in rows]
    cell = _cell_kind(asking, _flat(rows), _flat(values))
    kind: Answer = Array(cell) if len(_flat(rows)) > 1 else cell
    settled = kind.settle(_shaped(values))
    fields = {"type": "nat", "key": kind.key(settled), **kind.stored(settled)}
    is_told = kind is cell and any(each.search(evenly_spaced(asking.text)) for each in (_STATED_PLACES, _SAYS_HOW))
    return fields | (_range(fields, asking) if cell.unit else {}), "" if is_told else kind.typed_instruction(settled)


def _rows(text: str) -> list[list[str]]:
    if not (text.startswith(("[", "(")) and re.search("[,;]", text)):
        return [[text]]
    rows = next(readings(re.sub(", ?", ", ", text)), [[text]])
    if any("," in cell for cell in _flat(rows)):
        raise ValueError("its key's rows differ in length or lack a bracket")
    return rows


def _flat(rows: Sequence[Sequence[Any]]) -> list[Any]:
    return [cell for row in rows for cell in row]


def _shaped(rows: list[list[Fraction]]) -> Any:
    cells = _flat(rows)
    return tuple(map(tuple, rows)) if min(len(rows), len(rows[0])) > 1 else tuple(cells) if cells[1:] else cells[0]


def _cell_kind(asking: Asking, cells: Sequence[str], values: Sequence[Fraction]) -> Whole | Decimal:
    """Unless it is told otherwise, it asks for no more decimals than the key has, since that may be rounded."""
    places = _places_asked(asking, max(map(abs, values)))
    if None not in (places, asking.decimals) and places != asking.decimals:
        raise ValueError(f"its text asks for {places} decimals, but `decimals` is {asking.decimals}")
    if (places := asking.decimals if places is None else places) is not None:
        return Decimal(places=places)
    written = max(map(_places_of, cells, values))
    if asking.tolerance:
        return Decimal(places=max(written, _USUAL_PLACES))
    return Decimal(places=written) if written else Whole()


def _places_asked(asking: Asking, size: Fraction) -> int | None:
    """By the text, as decimals or as significant figures."""
    found = _STATED_PLACES.search(evenly_spaced(asking.text))
    if found is None:
        return None
    count = int(found[1]) if found[1].isdigit() else _COUNTS.index(found[1].lower())
    places = count - 1 - math.floor(math.log10(size or 1)) if found["figures"] else count
    if places < 0 and not asking.tolerance:
        raise ValueError(f"rounded to {count} figures, an answer can miss its key. Give a `tolerance`")
    return min(max(places, 0), _MOST_PLACES)


def _places_of(cell: str, value: Fraction) -> int:
    """Arithmetic is exact, and gets three places, or three digits if it is small."""
    if re.fullmatch(NUMBER, cell):
        return len(cell.partition(".")[2])
    enough = (places for places in range(_USUAL_PLACES, _MOST_PLACES) if abs(value) * 10**places >= _PRECISE / 10)
    return 0 if value.denominator == 1 else next(enough, _MOST_PLACES)


def _range(fields: dict[str, Any], asking: Asking) -> dict[str, str | None]:
    """One in the last decimal either way; for a key of one or two digits, only what rounds to it."""
    key = Key(**fields, low=fields["key"], high=fields["key"])
    is_precise = max(map(abs, key.values)) >= _PRECISE * key.unit
    key = key.within([key.unit if is_precise else key.unit / 2] * len(key.values))
    if asking.tolerance and takes_in_zero(key := with_tolerance(key, asking.tolerance)):
        raise ValueError(str(too_wide(asking.tolerance)))
    return {"low": key.low, "high": key.high}
