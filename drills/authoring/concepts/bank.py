"""The bank's file format."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, Field, StrictInt, model_validator

from drills.support.schema import Id, Line, Model, Text, refuse_lost_backslash

Sentence = Annotated[
    Text,
    Field(min_length=1),
    AfterValidator(refuse_lost_backslash),
    AfterValidator(lambda text: " ".join(text.split())),
]


@dataclass(frozen=True)
class Statement:
    fact: str  # the same for a statement and its negation
    text: str
    true: bool
    reason: str
    states: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.fact}-{str(self.true).lower()}"


class Fact(Model):
    """A true statement, the misconception that contradicts it, or both. No paper shows both."""

    true: Sentence | None = None
    false: Sentence | None = None
    reason: Sentence
    states: tuple[Line, ...] = ()  # names of facts that a template also reveals or hinges on

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.true or self.false):
            raise ValueError("needs a true statement, a false one, or both")
        return self

    def statement(self, true: bool, context: str = "") -> Statement | None:
        """`context` is the stem that a why-question's options depend on."""
        text = self.true if true else self.false
        name = hashlib.sha256(f"{context}{self.true or self.false}".encode()).hexdigest()[:10]
        return Statement(name, text, true, self.reason, self.states) if text else None


class Why(Model):
    """A question with a stem of its own, whose options are its facts."""

    stem: Sentence
    option: Annotated[tuple[Fact, ...], Field(min_length=4, max_length=50)]


class Group(Model):
    """One skill: facts that can stand together under "Which statement about ... is true?"."""

    id: Id
    topic: Id
    about: Annotated[Line, Field(min_length=1)]
    source: Sentence
    difficulty: Annotated[StrictInt, Field(ge=1, le=3)] = 1
    fact: Annotated[tuple[Fact, ...], Field(max_length=200)] = ()
    why: tuple[Why, ...] = ()

    @model_validator(mode="after")
    def _makes_a_question(self) -> Self:
        if len(self.fact) < 4 and not self.why:
            raise ValueError("a group needs at least four facts, or a why-question")
        for facts in (self.fact, *(why.option for why in self.why)):
            _refuse_repeats(facts)
        return self


class BankFile(Model):
    group: Annotated[tuple[Group, ...], Field(min_length=1)]


def _refuse_repeats(facts: Sequence[Fact]) -> None:
    texts = [text for fact in facts for text in (fact.true, fact.false) if text]
    if repeated := next((text for text in texts if texts.count(text) > 1), None):
        raise ValueError(f"the statement {repeated[:60]!r} comes twice")
