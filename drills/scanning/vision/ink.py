"""Measures what a student added to a block. It decides nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from drills.export.bubbles.blocks import Block, Bubble, Rectangle
from drills.scanning.vision.aligning import RIM, Patch
from drills.scanning.vision.pixels import SCALE, Image, disc, pixels, square
from drills.scanning.vision.shapes import Stroke, lines_through, stroke_of

_BLEED = 0.4  # mm, by which a copier or a lens spreads what is printed
_FAINTEST_RING, _LEAST_LIKENESS = 0.12, 0.3
_SPECK = 0.9  # mm across, at most
_AROUND = 2.6  # radii, within which ink belongs to a mark


@dataclass(frozen=True)
class Mark:
    depth: float  # how dark its darkest tenth is, from 0 to 1
    cover: float  # the share of the bubble that is at least half as dark as that
    reach: float  # in radii, from the middle of the ink to its far end
    spill: float  # the share of a band around the bubble that is inked
    stroke: Stroke | None  # None for a fill
    lines: int  # whose ends stick out of a fill on both sides


class Ink:
    def __init__(self, block: Block, patch: Patch) -> None:
        self.block, self.likeness, self._around = block, patch.likeness, patch.around
        self._free = cv2.dilate((patch.printed > 0.15).astype(np.uint8), disc(_BLEED)) == 0
        smooth = cv2.GaussianBlur(patch.darkness.astype(np.float32), (0, 0), 0.8)
        self._all = np.maximum(smooth - np.median(smooth[self._free]), 0)
        self._dark = self._all * ~_dust(self._all * self._free)
        self._y, self._x = (np.indices(self._dark.shape) + 0.5) / SCALE - RIM

    @cached_property
    def depths(self) -> dict[Bubble, float]:
        return {bubble: self._depth(bubble) for bubble in self.block.bubbles}

    def _depth(self, bubble: Bubble) -> float:
        """Without a dark speck that other dirt has kept from standing alone."""
        window, distance = self._near(bubble, 1)
        inside = self._dark[window] * (distance < bubble.radius - _BLEED)
        darker = np.argwhere(inside > inside.max() / 3)
        is_a_speck = inside.max() > 0.2 and np.ptp(darker, axis=0).max() < pixels(_SPECK)
        return 0 if is_a_speck else _darkest(self._inside(bubble))

    @property
    def is_clear(self) -> bool:
        """Glare, or anything else that hides a printed ring, could hide a mark."""
        rings = [*map(self._ring, self.block.bubbles)] or [1]
        return self.likeness > _LEAST_LIKENESS and min(rings) > max(_FAINTEST_RING, 0.4 * float(np.median(rings)))

    def _ring(self, bubble: Bubble) -> float:
        window, distance = self._near(bubble, 1.3)
        return _darkest(self._all[window][abs(distance - bubble.radius) < 0.3], 0.3)

    def mark(self, bubble: Bubble, others: Sequence[Bubble]) -> Mark:
        """Ink that is nearer to one of `others` is theirs."""
        depth, (window, distance) = self.depths[bubble], self._near(bubble, _AROUND)
        below_the_cells = self._y[window] > max((c.y + c.height for c in self.block.cells), default=0)
        own = self._free[window] & below_the_cells & (distance < _AROUND * bubble.radius)
        for other in others:
            own &= distance <= self._distance(other, window)
        inked = own & (self._dark[window] > max(depth / 3.5, 0.1))
        points = np.argwhere(inked) / SCALE / bubble.radius
        reach = np.sort(np.linalg.norm(points - points.mean(axis=0), axis=1))[-4] if len(points) > 4 else 0
        band = own & (distance > bubble.radius) & (distance < 1.7 * bubble.radius)
        cover = float(np.mean(self._inside(bubble) > depth / 2))
        return Mark(depth, cover, float(reach), float(inked[band].mean()), *self._shape(bubble, own))

    def _shape(self, bubble: Bubble, own: Image) -> tuple[Stroke | None, int]:
        window, distance = self._near(bubble, _AROUND)
        inked = (self._all[window] > self.depths[bubble] / 2) & (distance < 1.9 * bubble.radius)
        body = cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_OPEN, disc(0.7))
        inside = inked & (distance < bubble.radius - _BLEED)
        if body[inside].sum() < 0.4 * inside.sum():
            return stroke_of(self._dark[window], inside, own & (distance < 1.9 * bubble.radius)), 0
        beyond = (distance > bubble.radius + 0.3) & (own | (distance < bubble.radius + 0.65))
        return None, lines_through(inked & beyond & (cv2.dilate(body, disc(0.25)) == 0))

    def strokes(self, level: float, within: Rectangle) -> float:
        """In mm², the largest patch of ink that is darker than `level`."""
        window = self._window(within)
        return _largest_patch((self._dark[window] > level) & self._free[window])

    def strays(self, level: float, marks: Sequence[Bubble]) -> float:
        """The same, of ink that is in no cell and is none of these marks'."""
        inked = (self._dark > level) & self._free
        for mark in marks:
            window, distance = self._near(mark, _AROUND)
            inked[window] &= distance > _AROUND * mark.radius
        for cell in self.block.cells:
            inked[self._window(cell._replace(y=cell.y - 1, height=cell.height + 2))] = False
        return _largest_patch(inked[self._window(Rectangle(0, 0, self.block.width, self.block.height))])

    def remarks(self, level: float) -> float:
        """The same, of ink on the bare paper around the block."""
        return _largest_patch(cv2.GaussianBlur(self._around.astype(np.float32), (0, 0), 0.8) > level)

    def bridges(self, level: float) -> int:
        """How many of the lines between its cells a stroke runs across."""
        count = 0
        for cell in self.block.cells[1:]:
            sides = (Rectangle(cell.x + offset, cell.y + 0.7, 0.75, cell.height - 1.4) for offset in (-1.3, 0.55))
            left, right = (cv2.dilate(self._dark[self._window(side)], np.ones((5, 1))).min(axis=1) for side in sides)
            count += bool((np.minimum(left, right) > level).any())
        return count

    def dot(self, level: float, within: Rectangle) -> float:
        """As `strokes`, with the specks."""
        window = self._window(within)
        return _largest_patch((self._all[window] > level) & self._free[window])

    def height(self, level: float, within: Rectangle) -> float:
        """In mm, of the rows that have ink."""
        window = self._window(within)
        return float(((self._dark[window] > level) & self._free[window]).any(axis=1).sum()) / SCALE

    def _inside(self, bubble: Bubble) -> Image:
        window, distance = self._near(bubble, 1)
        return np.extract(distance < bubble.radius - _BLEED - 0.15, self._dark[window])

    def _near(self, bubble: Bubble, radii: float) -> tuple[tuple[slice, slice], Image]:
        reach = radii * bubble.radius
        window = self._window(Rectangle(bubble.x - reach, bubble.y - reach, 2 * reach, 2 * reach))
        return window, self._distance(bubble, window)

    def _distance(self, bubble: Bubble, window: tuple[slice, slice]) -> Image:
        return np.asarray(np.hypot(self._x[window] - bubble.x, self._y[window] - bubble.y))

    @staticmethod
    def _window(area: Rectangle) -> tuple[slice, slice]:
        spans = ((area.y, area.height), (area.x, area.width))
        rows, columns = (slice(max(pixels(start + RIM), 0), pixels(start + size + RIM)) for start, size in spans)
        return rows, columns


def _largest_patch(inked: Image) -> float:
    """A stroke that crosses a printed line is still one."""
    count, labels = cv2.connectedComponents(cv2.dilate(inked.astype(np.uint8), square(1.2)))
    return float(np.bincount(labels[inked], minlength=count + 1)[1:].max()) / SCALE**2


def _dust(darkness: Image) -> Image:
    """Specks that stand alone. Those of a faint mark, which a copier has broken up, stand together."""
    grown = cv2.dilate((darkness > 0.07).astype(np.uint8), disc(0.4))
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(grown)
    across = sizes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1)
    return np.isin(labels, np.flatnonzero(across <= pixels(_SPECK + 0.8)))


def _darkest(values: Image, share: float = 0.1) -> float:
    return float(np.sort(values)[-max(int(share * values.size), 1) :].mean())
