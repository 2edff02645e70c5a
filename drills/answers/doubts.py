"""Answers that miss the key as they are read, but may well mean it. A person decides them, so none is a silent 0."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from drills.answers.key import Key
from drills.answers.numerals import Expectation
from drills.answers.reading import read_number
from drills.answers.spelling import UnreadableError
from drills.support.numbers import counted

_LONE_NUMBER = re.compile(r"[=≈~]? ?[-+]? ?\d*(?:[.,·](?P<decimals>\d*))?(?:e(?P<power>[-+]?\d+))? ?(?P<cent>%?)\.?")
_LONGEST_NUMBER = 40  # characters; a longer text is working, which is slow to read again
_SIZES = re.compile(r"[(\[]?\d+(?:(?: ?[x*] ?|,)\d+)+[)\]]?")


def doubt(wanted: Key, text: str, value: Fraction, expected: Expectation, *, named: bool) -> str:
    """What the student should put right, or nothing if the answer is simply wrong. `named`: a mistake gives it."""
    key, places = Fraction(wanted.key), _places_typed(text) if wanted.answer == "decimal" else None
    if places is not None and places < wanted.places and _is_shortened(value, places, key):
        return f"it has too few decimals; give {counted(wanted.places, 'decimal place')}"
    if named:
        return ""
    if _SIZES.fullmatch(text) and wanted.answer == "whole" and wanted.key in re.findall(r"\d+", text):
        return "it can be a list of sizes or one number; give the one number asked for"
    for spelling, cause in _other_spellings(text, wanted) if len(text) <= _LONGEST_NUMBER else ():
        with suppress(UnreadableError):
            if spelling != text and wanted.accepts([read_number(spelling, expected)]):
                return cause
    if places is not None and "%" not in text and 0 < key <= 1 < value:
        near = wanted.accepts([value / 100]) or _is_shortened(value / 100, places + 2, key)
        return "it looks like a per cent; give a fraction, or add %" if near else ""
    return ""


def _other_spellings(text: str, wanted: Key) -> Iterator[tuple[str, str]]:
    yield text.replace("%", ""), "the % makes it a hundred times smaller; leave it out if that is not meant"
    yield re.sub(r"(?<=\d) ?e\^\(?([-+]?\d+)\)?$", r"e\1", text), "e^ can be a power of e or of ten; use exp or 10^"
    yield re.sub(r"^(-?\d+)/(\d+)$", r"\1.\2", text), "the slash can divide or be a decimal mark; type a point"
    if wanted.answer == "whole":
        yield text.replace(",", ""), "the comma can group digits or be a decimal mark; leave it out"


def _places_typed(text: str) -> int | None:
    """None for arithmetic, which is not rounded."""
    found = _LONE_NUMBER.fullmatch(text)
    return len(found["decimals"] or "") - int(found["power"] or 0) + 2 * bool(found["cent"]) if found else None


def _is_shortened(value: Fraction, places: int, key: Fraction) -> bool:
    """Rounded to `places` decimals; or, if it is still within 5%, cut off there or rounded to a whole number."""
    step, close = Fraction(10) ** -places, abs(value - key) <= abs(key) / 20
    rounded = abs(value - key) <= step / 2 and (places > 0 or close)
    cut = close and 0 <= abs(key) - abs(value) < step
    return bool(value) and (rounded or cut)
