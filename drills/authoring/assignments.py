"""Reads `NAME=VALUE` words as a shell leaves them, which is in pieces wherever a space was typed."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from drills.support.errors import UsageError

LONGEST_GIVENS = 20_000  # characters, in all


def read_assignments(assignments: Iterable[str]) -> dict[str, str]:
    words, givens = [*assignments], dict[str, str]()
    if (length := sum(map(len, words))) > LONGEST_GIVENS:
        raise UsageError(f"the givens have {length:,} characters; the limit is {LONGEST_GIVENS:,}.")
    for assignment in _without_parting_commas([*_rejoined(words)]):
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals or not name:
            raise UsageError(f"write each given as NAME=VALUE, in quotes if it has spaces, not {assignment[:40]!r}.")
        if name in givens:
            raise UsageError(f"{name!r} is given twice.")
        givens[name] = value
    return givens


def _rejoined(words: list[str]) -> Iterator[str]:
    so_far, depth = "", 0
    for place, (word, following) in enumerate(pairwise([*words, ""])):
        if place and not _continues(so_far, word, following, is_open=depth > 0):
            yield so_far[1:]
            so_far, depth = "", 0
        so_far += f" {word}"
        depth += sum(map(word.count, "[(")) - sum(map(word.count, "])"))
    yield from [so_far[1:]] if words else ()


def _continues(so_far: str, word: str, following: str, *, is_open: bool) -> bool:
    """Whether the word can only be more of this given."""
    if "=" not in so_far:
        return word.startswith("=")
    if so_far.endswith(" ="):
        return True
    if "=" in word or following.startswith("="):
        return False
    return is_open or so_far.endswith((*"=,;+-",)) or word in (*",;+-",)


def _without_parting_commas(assignments: list[str]) -> list[str]:
    """A text may end in a comma of its own, so one after a word goes only where commas part all the givens."""
    all_parted = len(assignments) > 1 and all(each.endswith(",") for each in assignments[:-1])
    comma = r"(?<=[^=\s]) ?,$" if all_parted else r"(?<=[\d\])]),$"
    return [re.sub(comma, "", each) for each in assignments]
