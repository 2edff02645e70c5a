"""The place of one answer on the sheet. Lengths are in mm from the block's top left corner, y downwards.

A block's size hangs only on what the question prints, so it says nothing of the key and is the same for everyone.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from drills.answers.kinds import KINDS
from drills.model.question import Part
from drills.papers.paper import Box

BlockKind = Literal["mcq", "msq", "number", "id", "box", "written"]

WIDTH, GAP = 186, 3
NUMBER_LENGTH, ID_LENGTH = 10, 12  # characters, besides a sign
DIGITS = "0123456789"
LINE = 8  # of handwriting

_THIRD, _HALF = (WIDTH - 2 * GAP) / 3, (WIDTH - GAP) / 2
_TITLE, _CELL = 5, 6.5
_COLUMN, _ROW, _RADIUS = 5.3, 4.4, 1.7
_OPTION, _OPTION_ROW, _OPTION_RADIUS, _OPTIONS_IN_A_ROW = 9.4, 8, 2.1, 5
_MOST_LINES = 14


class Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Bubble(NamedTuple):
    text: str
    x: float
    y: float
    radius: float


class Caption(NamedTuple):
    text: str
    x: float  # of its centre
    y: float
    points: float


@dataclass(frozen=True)
class Block:
    """Captions stand beside the bubbles and never in them, so that any ink in one is the student's."""

    kind: BlockKind
    box: Box | None  # None for the student's id
    hint: str
    width: float
    height: float
    columns: tuple[tuple[Bubble, ...], ...] = ()  # a question's options are one column
    cells: tuple[Rectangle, ...] = ()  # for handwriting: over each column of a grid, or the whole of a box
    captions: tuple[Caption, ...] = ()

    @property
    def title(self) -> str:
        return self.box.heading if self.box else "Student ID"

    @property
    def bubbles(self) -> list[Bubble]:
        return [bubble for column in self.columns for bubble in column]

    def marks_for(self, answer: str) -> list[Bubble] | None:
        """The bubbles that say this answer, or None if it has to be written."""
        if self.kind in ("mcq", "msq"):
            return [bubble for bubble in self.bubbles if bubble.text in answer]
        pairs = zip(self.columns, self.spelt(answer), strict=False)
        marks = [bubble for column, character in pairs for bubble in column if bubble.text == character]
        return marks if len(marks) == len(answer) else None

    def spelt(self, answer: str) -> str:
        """A character for each column."""
        return " " * (self.kind == "number" and not answer.startswith("-")) + answer


def block_for(box: Box, part: Part) -> Block:
    if part.options:
        return _options(box, part)
    if part.answer in ("whole", "decimal"):
        return _grid("number", box, "a number", ["-", *["." + DIGITS] * NUMBER_LENGTH])
    if part.rubric:
        return _box("written", box, "in writing", WIDTH, min(2 + 2 * math.ceil(part.marks), _MOST_LINES))
    rows = KINDS[part.answer].cells(part)
    width = _HALF if len(rows[0]) <= 4 else WIDTH
    return _box("box", box, "write it in the box", width, min(max(len(rows), 2), _MOST_LINES))


def id_block() -> Block:
    return _grid("id", None, "on every page", [DIGITS] * ID_LENGTH)


def _options(box: Box, part: Part) -> Block:
    places = (divmod(place, _OPTIONS_IN_A_ROW) for place in range(len(part.options)))
    bubbles = tuple(
        Bubble(letter, 18 + column * _OPTION, 5.5 + row * _OPTION_ROW, _OPTION_RADIUS)
        for letter, (row, column) in zip(part.letters, places, strict=True)
    )
    captions = tuple(Caption(bubble.text, bubble.x - 3.8, bubble.y, 7.5) for bubble in bubbles)
    kind: BlockKind = "msq" if part.type == "msq" else "mcq"
    hint = "one or more" if kind == "msq" else "one"
    return Block(kind, box, hint, _THIRD, bubbles[-1].y + 5.5, (bubbles,), captions=captions)


def _grid(kind: BlockKind, box: Box | None, hint: str, alphabets: list[str]) -> Block:
    margin, top = (_THIRD - _COLUMN * (NUMBER_LENGTH + 1)) / 2, _TITLE + _CELL + 1
    lefts = [margin + place * _COLUMN for place in range(len(alphabets))]
    columns = tuple(
        tuple(Bubble(text, left + _COLUMN / 2, top + (row + 0.5) * _ROW, _RADIUS) for row, text in enumerate(alphabet))
        for left, alphabet in zip(lefts, alphabets, strict=True)
    )
    # Between every two columns, so that each bubble has its digit beside it.
    captions = [
        Caption("•" if bubble.text == "." else bubble.text, bubble.x + _COLUMN / 2, bubble.y, 6)
        for column in columns[len(columns) % 2 :: 2]
        for bubble in column
    ]
    captions += [Caption("minus", b.x, b.y + 3.2, 5) for b in columns[0] if b.text == "-"]
    cells = tuple(Rectangle(left, _TITLE, _COLUMN, _CELL) for left in lefts)
    width, height = lefts[-1] + _COLUMN + margin, columns[-1][-1].y + _ROW / 2 + 1
    return Block(kind, box, hint, width, height, columns, cells, tuple(captions))


def _box(kind: BlockKind, box: Box, hint: str, width: float, lines: int) -> Block:
    return Block(kind, box, hint, width, _TITLE + lines * LINE, cells=(Rectangle(0, _TITLE, width, lines * LINE),))
