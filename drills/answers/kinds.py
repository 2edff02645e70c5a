"""From a stored key to its kind."""

import re

from drills.answers.array import Array
from drills.answers.choice import Choice
from drills.answers.decorations import Wording
from drills.answers.judgement import Judgement
from drills.answers.key import Key, KindName
from drills.answers.kind import Answer
from drills.answers.number import Decimal, Whole
from drills.answers.shape import Shape
from drills.answers.spelling import UnreadableError, normalised

KINDS: dict[KindName, Answer] = {kind.name: kind for kind in (Whole(), Decimal(), Shape(), Choice(), Array())}


def judge(key: Key, typed: str, wording: Wording) -> Judgement:
    try:
        return KINDS[key.answer].judge(key, typed, wording) if normalised(typed).strip("- ") else Judgement("blank")
    except UnreadableError as problem:
        return Judgement("unreadable", problem=str(problem))


def require_well_formed(key: Key) -> None:
    if (key.type == "nat") != (key.answer != "choice") or (key.type == "nat") == bool(key.options):
        raise ValueError(f"its options and its kind of answer do not fit the type {key.type}")
    pattern = re.compile(KINDS[key.answer].pattern(key), re.ASCII)
    for text in (key.key, key.low, key.high, *(mistake.key for mistake in key.mistakes)):
        if text is not None and not pattern.fullmatch(text):
            raise ValueError(f"{text!r} cannot be a key of this question")
    if (key.low or key.high) and not (key.low and key.high and _holds_its_key(key)):
        raise ValueError(f"the key {key.key} is not within its range, {key.low} to {key.high}")


def _holds_its_key(key: Key) -> bool:
    return len(key.lows) == len(key.highs) and key.accepts(key.values)
