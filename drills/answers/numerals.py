"""Reads one written number, whatever its decimal mark and digit groups."""

import re
from dataclasses import dataclass
from fractions import Fraction

from drills.answers.spelling import UnreadableError, quoted

NUMERAL = r"(?:\d+(?:[.,']\d+| \d{2,3}(?!\d))*(?:\.(?!\d))?|[.,]\d+)(?:e[-+]?\d+)?"
LARGEST_EXPONENT = 300


@dataclass(frozen=True)
class Expectation:
    """What the question asks for, which settles what a comma or a point means."""

    whole: bool
    thousands: bool = False  # the key is 1,000 or more
    log_base: str = "e"


def read_numeral(text: str, expected: Expectation, *, alone: bool, scaled: bool) -> Fraction:
    """`alone`: nothing else is in the answer but a sign. `scaled`: a power of ten follows."""
    mantissa, _, exponent = text.partition("e")
    if abs(int(exponent or 0)) > LARGEST_EXPONENT:
        raise UnreadableError(f"the exponent is beyond the limit of {LARGEST_EXPONENT}")
    if (scaled or exponent) and re.fullmatch(r"\d[.,]\d+", mantissa):
        plain = mantissa.replace(",", ".")
    else:
        plain = _plain(mantissa.removesuffix("."), expected, alone)
    return Fraction(plain) * Fraction(10) ** int(exponent or 0)


def _plain(text: str, expected: Expectation, alone: bool) -> str:
    if re.fullmatch(r"\d*[.,]\d+", text):
        return _with_one_mark(text, expected, alone)
    if text.isdigit():
        return text
    for group, decimal in ((",", "."), (".", ","), (" ", ".,"), ("'", ".,")):
        if found := re.fullmatch(rf"({_grouped(group)})(?:[{decimal}](\d+))?", text):
            return f"{found[1].replace(group, '')}.{found[2] or 0}"
    raise UnreadableError(f"{quoted(text)} is not one number")


def _with_one_mark(text: str, expected: Expectation, alone: bool) -> str:
    mark = "," if "," in text else "."
    as_decimal, as_whole = text.replace(mark, "."), text.replace(mark, "")
    if not re.fullmatch(_grouped(mark), text):
        return as_decimal
    if expected.whole and mark == ",":
        return as_whole
    if expected.whole or (mark == "," and (expected.thousands or not alone)):
        way_out = "leave the point out of a whole number" if expected.whole else "type one of those"
        raise UnreadableError(f"{text} can mean {as_whole} or the decimal {as_decimal}; {way_out}")
    return as_decimal


def _grouped(mark: str) -> str:
    """Groups of three, or the Indian 4,80,000."""
    m = re.escape(mark)
    return rf"(?:[1-9]\d{{0,2}}(?:{m}\d{{3}})+|[1-9]\d?(?:{m}\d\d)+{m}\d{{3}})"
