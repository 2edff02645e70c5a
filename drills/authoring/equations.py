"""Makes a line of maths with rounded numbers bear checking on a calculator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from drills.answers.algebra import read_typed
from drills.answers.spelling import UnreadableError
from drills.answers.tree import value_of
from drills.authoring.marks import MARKED, ROUNDED, has_rounded, marked_as_rounded, maths_with_numbers, shown
from drills.support.numbers import fixed

MOST_FURTHER_DIGITS = 6

_SIGN = r"(?<!:)=|\\approx\b"
_TOKEN = re.compile(
    rf"(?P<sign>(?:\\\\ ?)?(?:& ?)?(?P<relation>{_SIGN}))"
    r"|(?P<opens>[(\[{]|\\\{|\\begin\b)|(?P<closes>[)\]}]|\\\}|\\end\b)"
    r"|(?P<parts>[,;<>&]|\.?$|\\\\|\\text(?=\{ )|\\(?:q?quad|[lgn]eq?|to|sim|propto|implies|[A-Za-z]+arrow)\b)"
    r"|\\."
)
_DECIMAL = re.compile(r"-?\d+(?:\.(\d+))?")
_SYMBOL = re.compile(r"(?<![\\a-z])[a-df-zA-Z]\b")


@dataclass(frozen=True)
class _Link:
    left: slice
    sign: slice
    right: slice


def checkable(maths: str) -> str:
    r"""`=` becomes `\approx` beside a rounded number, and operands get the digits that their result needs."""
    if not has_rounded(maths):
        return maths
    edits: dict[tuple[int, int], str] = {}
    for link in _links(maths):
        left, right = maths[link.left], maths[link.right]
        if maths[link.sign] == "=" and has_rounded(left + right):
            edits[link.sign.start, link.sign.stop] = r"\approx" + " " * (not right.startswith(" "))
        if digits := _further_digits(left, right):
            operands = ROUNDED.finditer(maths, link.left.start, link.left.stop)
            edits |= {operand.span(): _lengthened(operand, digits) for operand in operands}
    for (start, stop), text in sorted(edits.items(), reverse=True):
        maths = maths[:start] + text + maths[stop:]
    return maths


def _links(maths: str) -> Iterator[_Link]:
    """Each sign with its two sides, which end at the brackets around it."""
    start = 0
    before: tuple[slice, slice] | None = None  # the side and the sign that precede the side being read
    outer: list[tuple[int, tuple[slice, slice] | None]] = []
    for token in _TOKEN.finditer(maths):
        if token.lastgroup == "opens":
            outer.append((start, before))
            start, before = token.end(), None
        elif token.lastgroup:
            side = slice(start, token.start())
            if before:
                yield _Link(*before, side)
            start, before = token.end(), (side, slice(*token.span("relation"))) if token["sign"] else None
            if token["closes"] and outer:
                start, before = outer.pop()


def _further_digits(working: str, result: str) -> int:
    """The fewest that lead to the printed result. None are added to what is not plain arithmetic."""
    number = MARKED.fullmatch(result.strip())
    decimal = number and _DECIMAL.fullmatch(shown(number[1]))
    if not decimal or not has_rounded(working) or _SYMBOL.search(working):
        return 0
    places, tries = len(decimal[1] or ""), range(MOST_FURTHER_DIGITS + 1)
    try:
        return next((digits for digits in tries if fixed(_worked_out(working, digits), places) == decimal[0]), 0)
    except UnreadableError:
        return 0


def _worked_out(working: str, digits: int) -> Fraction:
    longer = ROUNDED.sub(lambda operand: _lengthened(operand, digits), working) if digits else working
    return value_of(read_typed(maths_with_numbers(longer).replace("{,}", ""), ()), {}).settled()


def _lengthened(operand: re.Match[str], digits: int) -> str:
    number, finer = operand.groups()
    if "e" in number:
        return operand[0]
    return marked_as_rounded(fixed(Fraction(finer), len(number.partition(".")[2]) + digits), finer)
