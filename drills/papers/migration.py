"""Brings a stored paper up to the present format. What is malformed passes through, for validation to name."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

from drills.answers.key import INFINITIES, MOST_PLACES
from drills.render.markdown import markdown_text
from drills.support.numbers import fixed

_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def migrate(paper: Any) -> None:
    if isinstance(paper, dict) and paper.get("format") == 1:
        _from_format_1(paper)


def _from_format_1(paper: dict[str, Any]) -> None:
    paper |= {"format": 2, "items": []}
    with suppress(*_MALFORMED):  # they were plain text, a rule to a line
        paper["instructions"] = "\n\n".join(markdown_text(line.strip()) for line in paper["instructions"].splitlines())
    with suppress(*_MALFORMED):
        paper["items"] = [{"id": f"q{number}"} for number, _ in enumerate(paper["variants"][0]["questions"], 1)]
        for question in (question for variant in paper["variants"] for question in variant["questions"]):
            _add_what_was_implied(question)


def _add_what_was_implied(question: dict[str, Any]) -> None:
    """A decimal was accepted within one unit, and a solution ended with a ruling on each statement."""
    stated = question.get("statements") or (question.get("options", ()) if question["type"] == "msq" else ())
    question["rulings"] = len(stated)
    key, places = question["key"], question.get("places", 0)
    if question["answer"] == "decimal" and key not in INFINITIES and "e" not in key.lower() and places <= MOST_PLACES:
        unit, digits = Fraction(1, 10**places), max(places, len(key.partition(".")[2]))
        question |= {"low": fixed(Fraction(key) - unit, digits), "high": fixed(Fraction(key) + unit, digits)}
