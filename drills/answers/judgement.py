"""Compares an answer with a question's key, and names the mistake behind a wrong one."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from drills.answers import reading
from drills.answers.decorations import asks_for_a_side, bare_value
from drills.answers.doubts import doubt
from drills.answers.numerals import Expectation
from drills.answers.spelling import UnreadableError, normalised
from drills.model.question import INFINITIES, KnownMistake, Question
from drills.support.numbers import trimmed

Verdict = Literal["correct", "partial", "wrong", "blank", "unreadable"]

_SQUARE = re.compile(r"[(\[]?(\d+) ?(?:[x*,]|by) ?\1[)\]]?\.?")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    read_as: str = ""
    problem: str = ""  # why it is unreadable; with `read_as`, why that reading cannot be marked
    mistakes: tuple[KnownMistake, ...] = ()
    share: Fraction = Fraction()  # of an MSQ that is not wholly right: (right - wrong ticks) / right options

    @property
    def refusal(self) -> str:
        return "cannot mark" if self.read_as else "cannot read"

    @property
    def diagnosis(self) -> str | None:
        """Mistakes that lead to one and the same answer are named as alternatives."""
        by_key: dict[str, list[str]] = {}
        for mistake in self.mistakes:
            by_key.setdefault(mistake.key, []).append(mistake.message)
        return " ".join(" Or: ".join(messages) for messages in by_key.values()) or None


def judge(question: Question, typed: str) -> Judgement:
    try:
        text = normalised(typed)
        if not text.strip("- "):
            return Judgement("blank")
        if question.answer == "choice":
            return _judge_letters(question, text)
        text = bare_value(question, text)
        if question.answer == "shape":
            return _judge_shape(question, text)
        if question.answer == "whole" and (square := _SQUARE.fullmatch(text)) and asks_for_a_side(question):
            return _judge_square(question, square[1], starred="*" in typed)
        return _judge_number(question, text)
    except UnreadableError as problem:
        return Judgement("unreadable", problem=str(problem))


def _judge_letters(question: Question, text: str) -> Judgement:
    read = reading.read_letters(text, question.letters, several=question.type == "msq")
    ticked, right = set(read.split(",")), set(question.key.split(","))
    if ticked == right:
        return Judgement("correct", read)
    share = Fraction(max(len(ticked & right) - len(ticked - right), 0), len(right))
    return Judgement("wrong", read, mistakes=tuple(m for m in question.mistakes if m.key in ticked), share=share)


def _judge_shape(question: Question, text: str) -> Judgement:
    read = reading.read_shape(text, axes=question.key.count("x") + 1)
    if read == question.key:
        return Judgement("correct", read)
    return Judgement("wrong", read, mistakes=tuple(m for m in question.mistakes if m.key == read))


def _judge_number(question: Question, text: str) -> Judgement:
    key = None if question.key in INFINITIES else Fraction(question.key)
    if key is None and (infinity := reading.read_infinity(text)):
        return Judgement("correct" if infinity == question.key else "wrong", infinity)
    expected = Expectation(question.answer == "whole", key is not None and abs(key) >= 1000, question.log_base)
    value = reading.read_number(text, expected)
    read = trimmed(value, question.places + 4) if abs(value) < 10**30 else "a number beyond 10^30"
    if key is not None and abs(value - key) <= question.margin:
        return Judgement("correct", read)
    finite = (mistake for mistake in question.mistakes if mistake.key not in INFINITIES)
    mistakes = tuple(m for m in finite if abs(value - Fraction(m.key)) <= question.margin)
    named = any(value == Fraction(mistake.key) for mistake in mistakes)
    if key is not None and (problem := doubt(question, text, value, expected, named=named)):
        return Judgement("unreadable", read, problem)
    return Judgement("wrong", read, mistakes=mistakes)


def _judge_square(question: Question, side: str, *, starred: bool) -> Judgement:
    """`5x5` for a side is the square of side 5, though `5*5` may be working."""
    judgement = _judge_number(question, side)
    if judgement.verdict == "correct" or str(int(side) ** 2) != question.key:
        return judgement
    if starred:
        return Judgement("correct", question.key)
    raise UnreadableError("it can be a square or a product; give the side alone")
