"""A written answer. Only a person can mark it, by ticking the points of its rubric or by giving marks."""

import re
from fractions import Fraction

from drills.answers.choice import read_letters
from drills.answers.decorations import Wording
from drills.answers.judgement import Judgement
from drills.answers.key import LETTERS, Key
from drills.answers.kind import Kind
from drills.answers.spelling import LONGEST_WRITTEN, UnreadableError, normalised, quoted
from drills.support.numbers import counted, trimmed
from drills.support.values import Value

_LONGEST_ENTRY = 40
_MARKS = re.compile(
    r"(?P<given>-?\d*[.,]?\d+|\((?:\d+\+)?\d/[1-9]\))(?: ?(?:/|of|out of) ?(?P<whole>[\d.]+))?(?: marks?)?"
)
_TICKS = re.compile(r"a?b?c?d?e?f?g?h?|\(?[a-h]\)?(?:(?:[ ,;+&]| and )+\(?[a-h]\)?)*")
_NOTHING = ("none", "nil", "zero", "blank", "no answer", "not answered", "not attempted", "unanswered")


class Rubric(Kind[str]):
    name = "rubric"

    def settle(self, value: Value) -> None:
        return None

    def key(self, value: str) -> str:
        return ""

    def shown(self, value: str) -> str:
        return value

    @staticmethod
    def pattern(key: Key) -> str:
        return ""

    @staticmethod
    def require_sound(key: Key) -> None:
        if not key.rubric:
            raise ValueError("a written question needs a rubric")

    @staticmethod
    def is_blank(typed: str) -> bool:
        """The answer may be on paper."""
        return False

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        if len(typed) > LONGEST_WRITTEN:
            raise UnreadableError(f"it is longer than the limit of {LONGEST_WRITTEN:,} characters")
        return ""

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        return Judgement("pending", Rubric.read(key, typed, wording))


def read_award(key: Key, entry: str) -> tuple[Fraction, str] | None:
    """The marks that a marker's entry gives, and the points ticked. None for a blank, or for prose."""
    text, letters = normalised(entry).rstrip(".") if len(entry) <= _LONGEST_ENTRY else "", LETTERS[: len(key.rubric)]
    text = letters.lower() if text in ("all", "full") else "0" if text in _NOTHING else text
    if found := _MARKS.fullmatch(text):
        return _marks(key, found["given"], found["whole"]), ""
    if text and _TICKS.fullmatch(text):
        ticks = read_letters(text, letters, several=True)
        return sum((key.rubric[letters.index(letter)].marks for letter in ticks.split(",")), Fraction()), ticks
    if text and not re.search(r"[^\W\d_]{2}", text) and text.strip("- "):
        raise UnreadableError(f"{quoted(entry)} is neither marks nor ticks; write it like 1.5 or A,C")
    return None


def _marks(key: Key, given: str, whole: str | None) -> Fraction:
    worth = sum((point.marks for point in key.rubric), Fraction())
    first, comma, second = given.partition(",")
    if comma and (second not in ("0", "5", "25", "50", "75") or (first != "0" and 0 < int(second) <= len(key.rubric))):
        raise UnreadableError(f"{given} can be marks or two points; write marks like 1.5, and ticks like A,C")
    marks = sum(map(Fraction, given.replace(",", ".").strip("()").split("+")), Fraction())
    if not 0 <= marks <= worth or (whole and whole.removesuffix(".0") != trimmed(worth, 2)):
        raise UnreadableError(f"the question is worth {counted(worth, 'mark')}")
    return marks
