"""The bank's file format."""

import hashlib
import inspect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from typing import Annotated, Self, TypeVar

from pydantic import AfterValidator, Field, StrictBool, model_validator

from drills.render.prose import evenly_spaced
from drills.support.errors import UsageError
from drills.support.schema import Difficulty, Id, Line, Marks, Model, Text, refuse_lost_backslash

T = TypeVar("T")

STATEMENTS_FORM, SCENARIO, TRUE_OR_FALSE = "statements", "scenario", "true-or-false"
_MOST_LISTED = 8


def _unindented(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return inspect.cleandoc(text)


_Many = Annotated[tuple[T, ...], Field(max_length=200)]
Passage = Annotated[Text, AfterValidator(refuse_lost_backslash), AfterValidator(_unindented)]
Sentence = Annotated[Passage, AfterValidator(evenly_spaced)]


def name_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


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
        text, twin = (self.true, self.false) if true else (self.false, self.true)
        name = name_of(f"{context}{self.true or self.false}")
        # Two such options do not contradict each other, and their one reason speaks of both.
        beside = f"Compare “{twin.rstrip('.')}”, which is {'wrong' if true else 'right'}. " if context and twin else ""
        return Statement(name, text, true, beside + self.reason, self.states) if text else None


class Why(Model):
    """A question with a stem of its own, whose options are its facts."""

    stem: Sentence
    option: Annotated[tuple[Fact, ...], Field(min_length=4, max_length=50)]


class Scenario(Model):
    """A situation to diagnose or mend. Its stem may hold paragraphs, tables and code."""

    stem: Passage
    option: Annotated[tuple[Fact, ...], Field(min_length=4, max_length=50)]
    difficulty: Difficulty = 3


class TrueOrFalse(Model):
    """A statement to judge, with a reason to pick: two options say true and two false."""

    statement: Sentence
    holds: StrictBool
    because: Sentence
    not_because: Annotated[tuple[Sentence, ...], Field(min_length=1, max_length=20)]  # for the right verdict
    opposite: Annotated[tuple[Sentence, ...], Field(min_length=2, max_length=20)]  # for the wrong verdict
    explanation: Sentence
    difficulty: Difficulty = 2
    states: tuple[Line, ...] = ()

    def option(self, reason: str) -> Statement:
        text = f"{self.holds != (reason in self.opposite)}, because {reason}"
        is_right = reason == self.because
        return Statement(name_of(self.statement + reason), text, is_right, self.explanation * is_right, self.states)


class Point(Model):
    marks: Marks = Fraction(1)
    text: Sentence


class Written(Model):
    """A question that a person marks, by the points of its rubric."""

    id: Id
    question: Passage
    answer: Passage
    rubric: Annotated[tuple[Point, ...], Field(min_length=1, max_length=8)]
    difficulty: Difficulty = 2
    states: tuple[Line, ...] = ()


class Group(Model):
    """One skill: facts that can stand together under "Which statement about ... is true?"."""

    id: Id
    topic: Id
    about: Annotated[Line, Field(min_length=1)]
    source: Sentence
    difficulty: Difficulty = 1
    fact: _Many[Fact] = ()
    why: _Many[Why] = ()
    scenario: _Many[Scenario] = ()
    true_or_false: _Many[TrueOrFalse] = ()
    written: _Many[Written] = ()

    @model_validator(mode="after")
    def _makes_a_question(self) -> Self:
        if len(self.fact) < 4 and not (self.why or self.scenario or self.true_or_false or self.written):
            raise ValueError("a group needs at least four facts, or a question of another kind")
        for facts in self._sets_of_facts:
            _refuse_repeats("statement", [text for fact in facts for text in (fact.true, fact.false) if text])
        for each in self.true_or_false:
            _refuse_repeats("reason", [each.because, *each.not_because, *each.opposite])
        _refuse_repeats("id", [STATEMENTS_FORM, SCENARIO, TRUE_OR_FALSE, *(each.id for each in self.written)])
        return self

    @property
    def stemmed(self) -> list[Why | Scenario]:
        return [*self.why, *self.scenario]

    @property
    def _sets_of_facts(self) -> list[Sequence[Fact]]:
        return [self.fact, *(each.option for each in self.stemmed)]

    def statements(self) -> Iterator[Statement]:
        """All that a student may have to judge."""
        for facts in self._sets_of_facts:
            yield from filter(None, (fact.statement(true) for fact in facts for true in (True, False)))
        for each in self.true_or_false:
            name = name_of(each.statement)
            yield Statement(name, each.statement, each.holds, each.explanation)
            reasons = (each.because, *each.not_because, *each.opposite)
            yield from (Statement(name, reason, reason == each.because, "") for reason in reasons)

    def truths(self) -> Iterator[Statement]:
        """What there is to learn, each standing alone. A fact that has only its misconception is denied."""
        for fact in self.fact:
            if statement := fact.statement(bool(fact.true)):
                yield statement if statement.true else replace(statement, text=f"Not so: {statement.text}")

    def texts_by_fact(self) -> Iterator[tuple[str, str]]:
        """Each text that a question can print, after the id by which a paper knows its fact."""
        for stem, facts in [("", self.fact), *((each.stem, each.option) for each in self.stemmed)]:
            found = filter(None, (fact.statement(true, stem) for fact in facts for true in (True, False)))
            yield from ((statement.fact, statement.text) for statement in found)
        for each in self.true_or_false:
            yield each.option(each.because).fact, each.statement
            options = map(each.option, (each.because, *each.not_because, *each.opposite))
            yield from ((option.fact, option.text) for option in options)
        yield from ((name_of(each.question), each.question) for each in self.written)


class BankFile(Model):
    group: Annotated[tuple[Group, ...], Field(min_length=1, max_length=1000)]


def fact_named(typed: str, texts: Iterable[tuple[str, str]], where: str) -> str:
    """By its id, or by words that only its statements have."""
    words, id = " ".join(typed.casefold().split()), typed.strip().lower().partition("-")[0]
    pairs = [(fact, evenly_spaced(text)) for fact, text in texts]
    found = {fact: text for fact, text in pairs if fact == id or (words and words in text.casefold())}
    if len(found) == 1:
        return next(iter(found))
    count = f"{len(found)} statements" if found else "no statement"
    refusal = UsageError(f"{typed[:60]!r} is the id or the words of {count} {where}.")
    for fact, text in islice(found.items(), _MOST_LISTED):
        refusal.add_note(f"  {fact}  {text}")
    raise refusal


def _refuse_repeats(what: str, texts: Sequence[str]) -> None:
    if repeated := next((text for text in texts if texts.count(text) > 1), None):
        raise ValueError(f"the {what} {repeated[:60]!r} comes twice")
