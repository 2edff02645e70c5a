"""What every kind of answer does. Each is one module, which rounds, prints, imitates, reads and judges it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, ClassVar, Generic, TypeVar

from drills.answers.decorations import Wording
from drills.answers.judgement import Judgement
from drills.answers.key import Key, KindName
from drills.answers.spelling import normalised
from drills.support.rng import Rng
from drills.support.values import Value, plain

V = TypeVar("V")


class Kind(ABC, Generic[V]):
    """An instance is what a template declares; the static methods work from a stored `Key` alone.

    Every method but `settle` takes settled values.
    """

    name: ClassVar[KindName]

    @property
    def decimals(self) -> int:
        return 0

    @property
    def unit(self) -> Fraction:
        """Of the last decimal; 0 for a kind that is matched exactly."""
        return Fraction()

    def plain(self, value: Any) -> Value:
        """From whatever a solver returns."""
        return plain(value)

    @abstractmethod
    def settle(self, value: Value) -> V | None:
        """The value as it will be printed, or None if it is not of this kind."""

    def settle_slip(self, value: Value) -> V | None:
        """What a student would write for a wrong value, which need not be a possible one."""
        return self.settle(value)

    @abstractmethod
    def key(self, value: V) -> str:
        """As a student would type it."""

    def slip_key(self, value: V, key: V | None) -> str:
        """A mistake's value, typed so that it cannot be taken for the key."""
        return self.key(value)

    @abstractmethod
    def shown(self, value: V) -> str:
        """As Markdown."""

    def listed(self, values: Sequence[V]) -> list[str]:
        """As the options of one question."""
        return [self.shown(value) for value in values]

    def stored(self, key: V | None) -> dict[str, Any]:
        """The fields of a `Key` that say how it is judged."""
        return {"answer": self.name}

    def to_places(self, places: int) -> "Kind[V]":
        return self

    def possible(self, value: V) -> bool:
        return True

    def is_within_bounds(self, key: V) -> bool:
        """Rounding may have carried a key just past one."""
        return self.possible(key)

    def accepts(self, key: V, value: V) -> bool:
        """Within the narrowest range that a key has."""
        return key == value

    def apart(self, one: V, other: V) -> bool:
        """Whether the two can stand in one list of options."""
        return one != other

    def size(self, value: V) -> Any:
        """What options are ranked by."""
        return value

    def filler(self, rng: Rng, anchor: V, key: V, wrong: Sequence[V]) -> V | None:
        """A made-up value near `anchor`, about as far from it as the mistakes are from the key."""
        return None

    def spares(self) -> Sequence[V]:
        """Wrong options that no mistake gives."""
        return ()

    def typed_instruction(self, key: V | None) -> str:
        return ""

    def options_instruction(self) -> str:
        return ""

    @staticmethod
    @abstractmethod
    def pattern(key: Key) -> str:
        """What the key, and a mistake's, must look like."""

    @staticmethod
    def require_sound(key: Key) -> None:
        """Raises `ValueError` for any other fault of a stored key."""

    @staticmethod
    def is_blank(typed: str) -> bool:
        return not normalised(typed).strip("- ")

    @staticmethod
    @abstractmethod
    def judge(key: Key, typed: str, wording: Wording) -> Judgement:
        """Of an answer that is not blank. Raises `UnreadableError` with the cause."""

    @staticmethod
    @abstractmethod
    def read(key: Key, typed: str, wording: Wording) -> str:
        """As Markdown, by what the question prints alone, and so the same for any key. It raises as `judge` does."""

    @staticmethod
    def is_possible(key: Key, values: Sequence[Fraction]) -> bool:
        """As far as any student could see."""
        return all(Fraction(key.least or value) <= value <= Fraction(key.most or value) for value in values)

    @staticmethod
    def is_trivial(key: Key, values: Sequence[Fraction]) -> bool:
        """Whether this wrong answer would leave nothing to work out in a later part."""
        return not any(values)

    @classmethod
    def can_be_carried(cls, key: Key, values: Sequence[Fraction]) -> bool:
        return cls.is_possible(key, values) and not cls.is_trivial(key, values)

    @staticmethod
    def cells(key: Key) -> list[list[Key]]:
        """In rows, a key for each blank that a form needs."""
        return [[key]]

    @staticmethod
    def spellings(key: str) -> list[str]:
        """For a platform that can only compare texts; none where it can compare numbers."""
        return []


Answer = Kind[Any]
