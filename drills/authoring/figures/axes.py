"""A plot's ranges, its grid, and the way from its coordinates to the page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, groupby, pairwise
from typing import Any

from drills.authoring.figures.canvas import LINE_HEIGHT, Canvas, Frame, Place, width_of, worded

_FINEST_CELL, _COARSEST_CELL = 0.27, 0.75  # cm
_ROOM = 10.0, 6.5
_USUAL_CELLS = 12


def exact(value: Any) -> Fraction:
    return Fraction(str(value)) if isinstance(value, float) else Fraction(value)


def round_step(span: Fraction) -> Fraction:
    """1, 2 or 5 times a power of ten."""
    power = Fraction(10) ** math.floor(math.log10((span or 1) / _USUAL_CELLS))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * _USUAL_CELLS >= span)


@dataclass(frozen=True)
class Axis:
    title: str
    low: Fraction
    high: Fraction
    step: Fraction

    @classmethod
    def over(cls, title: Any, ends: Sequence[Any], step: Any) -> "Axis":
        """From one line of the grid to another."""
        low, high = map(exact, ends)
        stride = exact(step) if step else round_step(high - low)
        first = low // stride
        return cls(worded(title), first * stride, max(math.ceil(high / stride), first + 1) * stride, stride)

    @property
    def cells(self) -> int:
        return int((self.high - self.low) / self.step)

    def holds(self, value: Any) -> bool:
        return self.low <= exact(value) <= self.high and exact(value) % self.step == 0

    def ticks(self, every: int = 1) -> list[Fraction]:
        first = math.ceil(self.low / self.step / every) * every
        return [line * self.step for line in range(first, int(self.high / self.step) + 1, every)]

    def __str__(self) -> str:
        return f"{self.title + ' ' if self.title else ''}from {worded(self.low)} to {worded(self.high)}"


class Axes:
    """With no `y`, a number line. `to_scale` draws equal steps equally long, so that angles and distances are true."""

    def __init__(self, x: Axis, y: Axis | None, *, downwards: bool = False, to_scale: bool = True) -> None:
        self.x, self.y, self._downwards = x, y, downwards
        widths = [min(room / axis.cells, _COARSEST_CELL * 1.6) for axis, room in zip((x, y or x), _ROOM, strict=True)]
        is_square = to_scale and y and y.step == x.step
        self._cell = [min(*widths, _COARSEST_CELL)] * 2 if is_square else [widths[0], min(widths[1], 0.6)]
        self.frame = Frame(0, 0, x.cells * self._cell[0], y.cells * self._cell[1] if y else 0)

    @property
    def is_legible(self) -> bool:
        return min(self._cell if self.y else self._cell[:1]) >= _FINEST_CELL

    def holds(self, point: Sequence[Any]) -> bool:
        return self.x.holds(point[0]) and (self.y is None or self.y.holds(point[1]))

    def place(self, point: Sequence[Any]) -> Place:
        across = (float(point[0]) - self.x.low) / self.x.step * self._cell[0]
        up = (float(point[1]) - self.y.low) / self.y.step * self._cell[1] if self.y else 0
        return across, self.frame.top - up if self._downwards else up

    def draw_on(self, canvas: Canvas, *, leaves: Sequence[str] = ()) -> None:
        """`leaves` name the inner lines across, in place of their numbers."""
        _, _, right, top = self.frame
        across = [self.place((x, 0))[0] for x in self.x.ticks(_every(self._cell[0], _FINEST_CELL))]
        if self.y is None:
            canvas.stroke([(-0.2, 0), (right + 0.2, 0)], *([(x, -0.08), (x, 0.08)] for x in across), weight=0.5)
        else:
            self._draw_grid(canvas, self.y, () if leaves else across)
        numbers = [worded(x) for x in (self.x.low, self.x.high, self.x.low + self.x.step)]
        ticks = self.x.ticks(_every(self._cell[0], max(map(width_of, numbers)) + 0.14))
        level, side = (top + 0.3, 1) if self._downwards else (-0.32, -1)
        for x, text in enumerate(leaves, 1) if leaves else ((x, worded(x)) for x in ticks):
            canvas.label([(self.place((x, 0))[0], level)], text)
        canvas.write((right / 2, level + side * LINE_HEIGHT * 1.1), self.x.title)

    def _draw_grid(self, canvas: Canvas, axis: Axis, across: Sequence[float]) -> None:
        _, _, right, top = self.frame
        levels = [self.place((0, y))[1] for y in axis.ticks(_every(self._cell[1], _FINEST_CELL))]
        canvas.stroke(
            *([(x, 0), (x, top)] for x in across), *([(0, y), (right, y)] for y in levels), weight=0.3, ink=35
        )
        x, y = self.place((0, 0))
        zero = [[(x, 0), (x, top)]] * (0 < x < right) + [[(0, y), (right, y)]] * (0 < y < top)
        canvas.stroke(*zero, weight=0.5, ink=70)
        canvas.rectangle(self.frame, weight=0.5)
        ticks = {worded(y): self.place((0, y))[1] for y in axis.ticks(_every(self._cell[1], 0.38))}
        for text, level in ticks.items():
            canvas.label([(-0.2, level)], text, "right")
        if width_of(axis.title) < 0.8:
            canvas.write((-0.45 - max(map(width_of, ticks)), top / 2), axis.title, "right")
        else:
            canvas.write((-0.2, -0.35 if self._downwards else top + 0.4), axis.title, "left")

    def clipped(self, run: Sequence[Place]) -> list[list[Place]]:
        """The stretches of a line that lie within the frame."""
        runs: list[list[Place]] = []
        for start, end in pairwise(run):
            if segment := self._clipped_segment([start, end]):
                if runs and runs[-1][-1] == segment[0]:
                    runs[-1].append(segment[1])
                else:
                    runs.append(segment)
        return runs

    def clipped_region(self, corners: list[Place]) -> list[Place]:
        for edge in self._edges():
            sides = pairwise([*corners, *corners[:1]])
            ends = (place for side in sides for place in _inside(list(side), *edge))
            corners = [place for place, _ in groupby(ends)]  # one side's end is the next one's start
        return corners

    def _clipped_segment(self, segment: list[Place]) -> list[Place]:
        for edge in self._edges():
            segment = segment and _inside(segment, *edge)
        return segment

    def _edges(self) -> Iterator[tuple[int, float, int]]:
        """A coordinate, its limit, and the side of that which is within."""
        left, bottom, right, top = self.frame
        yield from ((0, left - 1e-6, 1), (0, right + 1e-6, -1), (1, bottom - 1e-6, 1), (1, top + 1e-6, -1))


def _inside(segment: list[Place], coordinate: int, limit: float, side: int) -> list[Place]:
    start, end = segment
    before, after = ((place[coordinate] - limit) * side for place in segment)
    if (before < 0) == (after < 0):
        return [] if before < 0 else segment
    share = before / (before - after)
    crossing = start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
    return [crossing, end] if before < 0 else [start, crossing]


def _every(cell: float, room: float) -> int:
    """How many cells make this much room, as a round number."""
    round_numbers: Iterator[int] = (factor * 10**power for power in count() for factor in (1, 2, 5))
    return next(number for number in round_numbers if number * cell >= room)
