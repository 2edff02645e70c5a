"""What became of one typed answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from drills.answers.key import KnownMistake

Verdict = Literal["correct", "carried", "partial", "wrong", "blank", "unreadable", "pending"]


def diagnoses(mistakes: Sequence[KnownMistake]) -> dict[str, str]:
    """By the answer. Mistakes that lead to one and the same are named as alternatives."""
    keys = dict.fromkeys(mistake.key for mistake in mistakes)
    return {key: " Or: ".join(mistake.message for mistake in mistakes if mistake.key == key) for key in keys}


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    read_as: str = ""
    problem: str = ""  # why it is unreadable; with `read_as`, why that reading cannot be marked
    mistakes: tuple[KnownMistake, ...] = ()
    share: Fraction = Fraction()  # of an MSQ that is not wholly right: (right - wrong ticks) / right options
    values: tuple[Fraction, ...] = ()  # the numbers that were read
    detail: str = ""  # which cells are wrong, or which answers were carried forward

    @property
    def refusal(self) -> str:
        return "cannot mark" if self.read_as else "cannot read"

    @property
    def diagnosis(self) -> str | None:
        return " ".join(diagnoses(self.mistakes).values()) or None
