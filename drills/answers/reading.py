"""Typed text to one number. Reading never decides whether it is right."""

import re
from fractions import Fraction

from drills.answers.expression import evaluate
from drills.answers.key import numbers_in
from drills.answers.numerals import Expectation
from drills.answers.spelling import UnreadableError

_PLAIN = re.compile(r"-?\d+(\.\d+)?")
_RAISED_POINT = re.compile(r"[-+]? ?(?P<whole>\d*)·\d+(?: ?%|e[-+]?\d+| ?[*x] ?10\^.*)?")
# Spellings that would pass as arithmetic, though some students mean another thing by them.
_DOUBTFUL = {
    r"log ?\((?![01],)[^()]*,\d+\)": "the comma can be a decimal mark or set off a base; write log(3.2) or log2(3)",
    r"^[-+]?\d+[.,]\d*\(\d+\)$": "the brackets can mark recurring digits or a product; write them out, or put *",
    r"^[-+]?\d+(?:[.,]\d+)? ?[*x] ?10-\d+$": "a power of ten seems to have lost its ^",
    r"^[-+]?\d+/\d+ ?%$": "it is not clear what the % applies to; add brackets",
    r"^[(\[][1-9]\d*,\d\d?[)\]]$": "it can be a pair or a decimal; give one value, without brackets",
}
_TWO_PARTS = re.compile(r"(.{0,60}?[\d)%])(?: |(?<=[.,]\d\d)|(?<=[.,]\d{3}))[(\[](.{1,100})[)\]]")


def read_number(text: str, expected: Expectation) -> Fraction:
    if _PLAIN.fullmatch(text) and not (expected.whole and "." in text):  # most of a class's answers
        return numbers_in(text)[0]
    bare = re.sub(r"^[=≈~] ?|(?<=[\d)%])\.$", "", text)
    if read_infinity(bare):
        raise UnreadableError("a finite number is wanted")
    for spelling, cause in _DOUBTFUL.items():
        if re.search(spelling, bare):
            raise UnreadableError(cause)
    _refuse_restatement(bare, expected)
    return evaluate(bare if expected.whole else _with_raised_point_lowered(bare), expected)


def _with_raised_point_lowered(text: str) -> str:
    """Among other arithmetic a raised dot multiplies. In a lone number it may be the decimal point."""
    found = _RAISED_POINT.fullmatch(text)
    if found and found["whole"].strip("0"):
        raise UnreadableError("the raised dot can be a decimal point or a times sign; type . or *")
    return text.replace("·", ".") if found else text


def _refuse_restatement(text: str, expected: Expectation) -> None:
    """`0.585 (24/41)` gives one value twice, and must not be marked as their product."""
    found = _TWO_PARTS.fullmatch(text)
    try:
        values = [evaluate(part, expected) for part in found.groups()] if found else []
    except UnreadableError:
        return
    if values and abs(values[0] - values[1]) <= max(abs(values[1]) / 20, Fraction(1, 200)):
        raise UnreadableError("it seems to give the same value twice; give it once, or put * in a product")


def read_infinity(text: str) -> str | None:
    found = re.fullmatch(r"\+?(-?) ?inf(inity|inite)?", text)
    return f"{found[1]}inf" if found else None
