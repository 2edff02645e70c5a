"""A problem in parts, or an array, as one text with a blank for each number."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from drills.answers.key import Key
from drills.answers.kinds import KINDS
from drills.export.lms.common import TYPING_NOTES, is_textual
from drills.model.question import Part, Question
from drills.render.html import to_mathjax
from drills.support.numbers import counted


@dataclass(frozen=True)
class Blank:
    name: str
    key: Key
    marks: Fraction


def needs_blanks(question: Question) -> bool:
    return len(blanks_of(question)) > 1 or question.answer == "array"


def blanks_of(question: Question) -> list[Blank]:
    return [blank for part in question.parts for row in _rows(part) for blank in row]


def text_with_blanks(question: Question, write: Callable[[Blank], str], note: str) -> str:
    """HTML. `note` says how numbers are to be typed."""
    return to_mathjax(question.stem) + "".join(_asked(part, write) for part in question.parts) + to_mathjax(note)


def _rows(part: Part) -> list[list[Blank]]:
    rows = KINDS[part.answer].cells(part)
    marks, name = part.marks / (len(rows) * len(rows[0])), f"answer_{part.label}".rstrip("_")
    return [[Blank(f"{name}_{r}_{c}", key, marks) for c, key in enumerate(row, 1)] for r, row in enumerate(rows, 1)]


def _asked(part: Part, write: Callable[[Blank], str]) -> str:
    note = TYPING_NOTES["text"] if is_textual(part) else ""
    prompt = f"**({part.label})** {part.prompt} {note} ({counted(part.marks, 'mark')})" if part.label else ""
    options = "".join(to_mathjax(f"({letter}) {text}") for letter, text in zip(part.letters, part.options, strict=True))
    rows = "".join("<tr>" + "".join(f"<td>{write(blank)}</td>" for blank in row) + "</tr>" for row in _rows(part))
    return f"{to_mathjax(prompt)}{options}<table>{rows}</table>"
