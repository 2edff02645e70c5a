"""One or several lettered options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from drills.answers.decorations import Wording
from drills.answers.judgement import Judgement
from drills.answers.key import Key
from drills.answers.kind import Kind
from drills.answers.spelling import UnreadableError, normalised, quoted
from drills.support.values import Value


@dataclass(frozen=True)
class Choice(Kind[str]):
    """One of several texts, so never typed. The options are the mistakes' values and then `among`."""

    name = "choice"
    among: Sequence[str] = ()

    def settle(self, value: Value) -> str | None:
        return value if isinstance(value, str) else None

    def key(self, value: str) -> str:
        return value

    def shown(self, value: str) -> str:
        return value

    def spares(self) -> Sequence[str]:
        return self.among

    @staticmethod
    def pattern(key: Key) -> str:
        letter = f"[{key.letters}]"
        return letter if key.type == "mcq" else rf"(?!.*(\w).*\1){letter}(,{letter})*"

    @staticmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        return read_letters(normalised(typed), key.letters, several=key.type == "msq")

    @staticmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        read = Choice.read(key, typed, wording)
        ticked, right = set(read.split(",")), set(key.key.split(","))
        if ticked == right:
            return Judgement("correct", read)
        share = Fraction(max(len(ticked & right) - len(ticked - right), 0), len(right))
        return Judgement("wrong", read, mistakes=tuple(m for m in key.mistakes if m.key in ticked), share=share)


@lru_cache(maxsize=1024)
def read_letters(text: str, offered: str, *, several: bool) -> str:
    """The letters in order, as in a key: `A,C`."""
    letters = re.sub(r"\b(and|options?)\b|[\s,;&+.()\[\]{}]", "", text).upper()
    wanted = f"type {'the letters' if several else 'one letter'} from {offered[0]} to {offered[-1]}"
    if not letters or not set(letters) <= set(offered):
        script = "" if letters.isascii() else ", in the Latin alphabet"
        raise UnreadableError(f"{quoted(text)} is not an option's letter; {wanted}{script}")
    if re.search(r"\.\.+ ?[a-z]", text):
        raise UnreadableError(f"a range is not read; {wanted}")
    if len(set(letters)) < len(letters):
        raise UnreadableError(f"a letter comes twice; {wanted}")
    if len(letters) > 1 and not several:
        raise UnreadableError(f"only one option is right; {wanted}")
    return ",".join(sorted(letters))
