"""A formula with matrices, fitted to a width by breaking it where that does its sense the least harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from drills.render.boxes import Box, beside

MATRIX = "\0"  # holds a matrix's place in text: XML cannot contain it, so no author's maths does

_RELATIONS = frozenset("=≈≠≡∼≃≅∝<>≤≥≪≫∈←→↦⇒⇔⟶⟹⟺≔") | {":="}
_OPERATORS = frozenset("+−±×⋅∗⊙⊗∘")
_OPENING, _CLOSING = "([{⌊⌈⟨", ")]}⌋⌉⟩"

# Factors get a space between them. Signs, brackets and punctuation touch their matrix, and so never leave it.
_FACTORS_MEET = re.compile(
    rf"(?<=[^ {re.escape(_OPENING)}|‖/+−±“‘\"])(?={MATRIX})"  # 2 M
    rf"|(?<={MATRIX})(?=[\w(\[√∂∇∑∏])"  # M x
    rf"|(?<=[)\]ᵀ¹²])(?=[(\[]+−?{MATRIX})"  # (M + M) (M + M)
)


class _Break(IntEnum):
    """From the best place to the worst."""

    BETWEEN_STATEMENTS = 0
    BEFORE_RELATION = 1
    BEFORE_OPERATOR = 2
    AFTER_MATRIX = 3
    AT_ANY_SPACE = 4


@dataclass(frozen=True)
class _Word:
    box: Box
    gap: str  # before it
    break_cost: tuple[int, _Break]  # of starting a line with it: the brackets still open count first


@dataclass(frozen=True)
class Equation:
    text: str  # with `MATRIX` for each of the matrices
    matrices: tuple[Box, ...]


@dataclass(frozen=True)
class Formula:
    equations: tuple[Equation, ...]

    @property
    def is_tall(self) -> bool:
        return any(matrix.height > 1 for equation in self.equations for matrix in equation.matrices)

    @property
    def least_width(self) -> int:
        return max(word.box.width for equation in self.equations for word in _words(equation))

    def punctuated(self, opening: str, closing: str) -> "Formula":
        equations = list(self.equations)
        equations[0] = replace(equations[0], text=opening + equations[0].text)
        equations[-1] = replace(equations[-1], text=equations[-1].text + closing)
        return Formula(tuple(equations))

    def lines(self, width: int) -> list[str]:
        """No wider than `width`, if that is at least `least_width`."""
        rows = [_joined(row) for equation in self.equations for row in _rows(_words(equation), width)]
        spacer = [""] if self.is_tall else []  # or one matrix would run into the one below
        return [line.rstrip() for row in rows for line in (*spacer, *row.lines)][len(spacer) :]


def _words(equation: Equation) -> list[_Word]:
    matrices = iter(equation.matrices)
    words, previous, depth = [], "", 0
    for gap, text in re.findall("( *)([^ ]+)", _FACTORS_MEET.sub(" ", equation.text)):
        box = beside(*(next(matrices) if part == MATRIX else part for part in re.split(f"({MATRIX})", text)))
        words.append(_Word(box, gap, (depth, _break_between(previous, gap, text))))
        depth = max(depth + sum((char in _OPENING) - (char in _CLOSING) for char in text), 0)
        previous = text
    return words


def _break_between(left: str, gap: str, right: str) -> _Break:
    if len(gap) > 1 or left.endswith((",", ";")):
        return _Break.BETWEEN_STATEMENTS
    if right in _RELATIONS:
        return _Break.BEFORE_RELATION
    if right in _OPERATORS:
        return _Break.BEFORE_OPERATOR
    return _Break.AFTER_MATRIX if MATRIX in left else _Break.AT_ANY_SPACE


def _rows(words: list[_Word], width: int) -> list[list[_Word]]:
    """Breaks at the cheapest places, and at dearer ones only within a part that is still too wide."""
    if len(words) == 1 or _width(words) <= width:
        return [words]
    cheapest = min(word.break_cost for word in words[1:])
    parts = [_rows(part, width) for part in _split(words, cheapest)]
    rows = [row for part in parts for row in part]
    # A statement that takes several rows shares none of them with its neighbours.
    return rows if cheapest[1] == _Break.BETWEEN_STATEMENTS and len(rows) > len(parts) else _filled(rows, width)


def _split(words: list[_Word], cost: tuple[int, _Break]) -> Iterator[list[_Word]]:
    start = 0
    for place, word in enumerate(words[1:], 1):
        if word.break_cost == cost:
            yield words[start:place]
            start = place
    yield words[start:]


def _filled(parts: list[list[_Word]], width: int) -> list[list[_Word]]:
    rows = parts[:1]
    for part in parts[1:]:
        if _width(rows[-1] + part) <= width:
            rows[-1] = rows[-1] + part
        else:
            rows.append(part)
    return rows


def _width(words: list[_Word]) -> int:
    return sum(len(word.gap) + word.box.width for word in words) - len(words[0].gap)


def _joined(words: list[_Word]) -> Box:
    return beside(words[0].box, *(beside(word.gap, word.box) for word in words[1:]))
