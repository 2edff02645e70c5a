"""Whether the name in a gradebook's row is that of a student."""

import re
from difflib import get_close_matches
from enum import Enum, auto

from drills.papers.students import Register, Student, name_words

_ALIKE = 0.8
_MOST_WORDS, _LONGEST_WORD = 8, 24  # in which a slip is looked for, since that is slow


class Likeness(Enum):
    SAME = auto()  # but for order, accents, a word left out, an initial or a slip
    UNKNOWN = auto()  # one of them has no name
    PARTLY = auto()  # as with a nickname, or with a sibling
    OTHER = auto()


def likeness(name: str, student: Student, register: Register) -> Likeness:
    shorter, longer = sorted((_words(name), _words(student.name)), key=len)
    if not shorter:
        return Likeness.UNKNOWN
    if shorter == longer:
        return Likeness.SAME
    if register.names.find(name):  # a classmate's, to the letter
        return Likeness.OTHER
    joined = "".join(shorter)
    if len(joined) == len("".join(longer)) and all(word in joined for word in longer):  # `Xiaoming` and `Xiao Ming`
        return Likeness.SAME
    shared = _shared(shorter, longer)
    return Likeness.SAME if shared == len(shorter) else Likeness.PARTLY if shared else Likeness.OTHER


def is_in_full(name: str, student: Student) -> bool:
    """Sure enough to vouch for an id that may fit by chance."""
    return bool(_words(name)) and _words(name) == _words(student.name)


def _words(name: str) -> list[str]:
    return name_words(re.sub(r"[-‐()]", " ", re.sub("['’]", "", name)))


def _shared(shorter: list[str], longer: list[str]) -> int:
    """Each word is used once, and whole words are paired first."""
    rest, shared, is_short = list(longer), 0, len(longer) <= _MOST_WORDS
    for word in sorted(shorter, key=lambda word: word not in longer):
        partners = [word] if word in rest else [other for other in rest if is_short and _is_like(word, other)]
        if partners:
            rest.remove(partners[0])
            shared += 1
    return shared


def _is_like(word: str, other: str) -> bool:
    if not (word + other).isalpha():
        return False
    if word.startswith(other) or other.startswith(word):
        return True
    return len(word) <= _LONGEST_WORD and bool(get_close_matches(other, [word], cutoff=_ALIKE))
