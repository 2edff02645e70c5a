"""What a student does to a page, and what they meant by it. It needs only Pillow and numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from drills.export.bubbles.blocks import DIGITS, LINE, Block, Bubble, Rectangle
from drills.export.bubbles.pages import Page
from drills.papers.paper import Variant

from . import strokes
from .intentions import CLEAN, ID, WRITTEN, doubt_for, meant_for
from .pens import PENS, Sheet


class Answer(NamedTuple):
    heading: str
    block: str
    meant: str
    kind: str


@dataclass(frozen=True)
class Hand:
    pen: str
    habit: str
    sloppiness: float = 0.15  # how far off centre a mark may be along each axis, in radii
    writes: bool = True  # a number in the cells, besides bubbling it
    right_aligns: bool = False

    @classmethod
    def pick(cls, rng: Random) -> Self:
        pen, habit = rng.choice(list(PENS)), rng.choices(strokes.HABITS, [3, 2, 1.5, 1.75, 1.75])[0]
        return cls(pen, habit, rng.uniform(0.08, 0.28), rng.random() < 0.85, rng.random() < 0.15)


def fill_in(
    image: Image.Image, dpi: float, page: Page, variant: Variant, student: str, hand: Hand, rng: Random,
    doubtful: float = 1 / 7,
) -> list[Answer]:  # fmt: skip
    """Draws on the RGB image. `doubtful` is the share of attempted bubbled answers; ids get a quarter of it."""
    sheet, answers = Sheet(image, dpi, np.random.default_rng(rng.getrandbits(32))), []
    for block, x, y in page.blocks:
        meant = meant_for(rng, block, variant.boxes[block.box]) if block.box else student
        is_doubtful = meant and block.columns and rng.random() < (doubtful if block.box else doubtful / 4)
        kind = doubt_for(rng, block, PENS[hand.pen].erasable) if is_doubtful else CLEAN
        meant = Writer(sheet, hand, rng, block, complex(x, y)).answer(meant, kind)
        answers.append(Answer(block.box.heading if block.box else ID, block.kind, meant, kind))
    return answers


@dataclass(frozen=True)
class Writer:
    """A hand at work on one block."""

    sheet: Sheet
    hand: Hand
    rng: Random
    block: Block
    corner: complex

    def answer(self, text: str, kind: str = CLEAN) -> str:
        """Returns what is meant in the end, which is less than `text` if a mark is withdrawn."""
        if text == WRITTEN:
            self._scrawl(self.block.cells[0])
        elif self.block.kind in ("mcq", "msq"):
            return self._options(text, kind)
        elif text:
            return self._number(text, kind)
        return text

    def _options(self, text: str, kind: str) -> str:
        marks = [bubble for bubble in self.block.bubbles if bubble.text in text]
        if kind.endswith("no new mark"):
            self._mark(marks.pop(self.rng.randrange(len(marks))), kind)
        elif kind.endswith("new mark") or kind == "doubled":
            self._mark(self.rng.choice([bubble for bubble in self.block.bubbles if bubble not in marks]), kind)
        self._mark_all(marks, kind)
        return ",".join(bubble.text for bubble in marks)

    def _number(self, text: str, kind: str) -> str:
        spelt = dict(enumerate(self.block.spelt(text)))
        shift = (len(self.block.columns) - len(spelt)) * self.hand.right_aligns
        characters = {place + shift * (each != "-"): each for place, each in spelt.items() if each != " "}
        marks = {at: b for at, each in characters.items() for b in self.block.columns[at] if b.text == each}
        withdrawn = kind.endswith("no new mark")
        if self.hand.writes or kind.endswith("not bubbled"):
            for place, character in characters.items():
                self._write(self.block.cells[place], character, kind if withdrawn else CLEAN)
        if withdrawn:
            for bubble in marks.values():
                self._mark(bubble, kind)
            return ""
        if kind.endswith("new mark") or kind == "doubled":
            place = self.rng.choice([place for place, each in characters.items() if each in DIGITS])
            self._mark(self.rng.choice([b for b in self.block.columns[place] if b != marks[place]]), kind)
        if kind == "column not bubbled":
            del marks[self.rng.choice(list(marks))]
        self._mark_all([] if kind == "not bubbled" else list(marks.values()), kind)
        return text

    def _mark_all(self, marks: list[Bubble], kind: str) -> None:
        """Faintness or circling befalls all the marks of an answer, or just one."""
        odd = marks if kind in ("faint", "circled") else []
        odd = self.rng.choice([odd, [self.rng.choice(odd)]]) if odd else []
        for bubble in marks:
            self._mark(bubble, kind if bubble in odd else CLEAN)

    def _mark(self, bubble: Bubble, kind: str) -> None:
        nib = PENS[self.hand.pen].width / bubble.radius
        paths = strokes.ring(self.rng) if kind == "circled" else strokes.mark(self.rng, self.hand.habit, nib)
        centre = complex(bubble.x, bubble.y) + strokes.jitter(self.rng, self.hand.sloppiness) * bubble.radius
        self._draw(paths, centre, bubble.radius, kind)

    def _write(self, cell: Rectangle, character: str, kind: str) -> None:
        centre = complex(cell.x + cell.width / 2, cell.y + cell.height / 2) + strokes.jitter(self.rng, 0.6)
        self._draw(strokes.glyph(self.rng, character), centre, self.rng.uniform(1.8, 2.6), kind)

    def _scrawl(self, cell: Rectangle) -> None:
        """From one short word to a boxful."""
        for line in range(self.rng.randint(1, int(cell.height // LINE))):
            x, end = self.rng.uniform(2, 12), self.rng.uniform(13, cell.width - 16)
            while x < end:
                letters, y = self.rng.randint(2, 8), cell.y + (line + self.rng.uniform(0.6, 0.8)) * LINE
                self._draw([strokes.word(self.rng, letters)], complex(cell.x + x, y), 1, CLEAN)
                x += 2 * letters + 3

    def _draw(self, paths: Sequence[strokes.Stroke], centre: complex, size: float, kind: str) -> None:
        pen, rng = PENS[self.hand.pen], self.rng
        placed, darkness = [self.corner + centre + path * size for path in paths], 1 - sum(pen.colour) / 765
        if kind == "faint":
            self.sheet.draw(placed, pen._replace(grain=0.35), rng.uniform(0.18, 0.3) / darkness)
        elif kind.startswith("erased"):
            self.sheet.draw(placed, pen, rng.uniform(0.06, 0.16) / darkness, smear=0.08)
            self.sheet.draw(placed, pen._replace(width=1.2), rng.uniform(0.06, 0.16) / darkness, rng.uniform(0.3, 0.7))
        else:
            self.sheet.draw(placed, pen, rng.uniform(0.88, 1))
        if kind.startswith("crossed out"):
            over = strokes.cancellation(rng, self.hand.habit)
            self.sheet.draw([self.corner + centre + path * size for path in over], pen)
