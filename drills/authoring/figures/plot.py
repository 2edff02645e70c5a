"""Points, lines, curves, boxes and regions on a grid."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from drills.authoring.figures.axes import Axes, Axis, exact, round_step
from drills.authoring.figures.canvas import (
    BOLD,
    LINE_HEIGHT,
    Canvas,
    Drawing,
    Frame,
    Place,
    bullets,
    frame_of,
    width_of,
    worded,
)
from drills.authoring.figures.markers import MARKER_NAMES, Marker, draw_marker, frame_around
from drills.render.figures.figure import Dash

Point = Sequence[Any]

MOST_POINTS = 1000
_SAMPLES = 90
_FAR = 100  # cm; a line is drawn this far, and then clipped
_SHADE = 18
_UNDER, _LINES, _POINTS, _NAMES = range(4)


@dataclass(frozen=True)
class _Element:
    layer: int
    draw: Callable[[Canvas], None]
    says: str = ""
    read_at: Sequence[Point] = ()  # what a student must read off the grid


class Plot(Drawing):
    """`x` and `y` are ranges; with no `y` it is a number line. `step` is the grid's, for both axes or for each.

    Whatever is given a `name` enters the legend. `downwards` puts y as in an image.
    """

    def __init__(
        self,
        about: Any,
        x: Point,
        y: Point | None,
        step: Any = None,
        *,
        titles: Sequence[Any] = ("$x_1$", "$x_2$"),
        downwards: bool = False,
    ) -> None:
        super().__init__(about)
        steps = step if isinstance(step, tuple | list) else (step, step)
        vertical = Axis.over(titles[1], y, steps[1]) if y else None
        self._axes = Axes(Axis.over(titles[0], x, steps[0]), vertical, downwards=downwards)
        self._elements: list[_Element] = []
        self._legend: list[tuple[str, Callable[[Canvas, Place], None]]] = []
        self._downwards = downwards

    @classmethod
    def around(cls, about: Any, points: Iterable[Point], step: Any = None, **options: Any) -> Self:
        """To one scale, with a cell to spare round these points."""
        ranges = [(min(values), max(values)) for values in zip(*(map(exact, point) for point in points), strict=True)]
        step = exact(step or round_step(max(high - low for low, high in ranges)))
        x, y, *_ = [*((low - step, high + step) for low, high in ranges), None]
        assert x
        return cls(about, x, y, step, **options)

    def points(
        self, points: Iterable[Point], name: Any = "", marker: Marker = "dot", labels: Iterable[Any] = ()
    ) -> None:
        listed, names = list(points), [*map(worded, labels)]
        places = [self._axes.place(point) for point in listed]

        def draw(canvas: Canvas) -> None:
            for place in places:
                if marker != "halo" and not canvas.is_free(frame_around(place)):
                    canvas.flaws.append("two points of the figure coincide")
                canvas.reserve(frame_around(place))
                draw_marker(canvas, marker, place)

        told = (
            f"{label} {_spelt(point)}".strip() for point, label in zip(listed, names or [""] * len(listed), strict=True)
        )
        self._elements.append(_Element(_POINTS, draw, _said(name, MARKER_NAMES[marker], ", ".join(told)), listed))
        self._elements += [self._beside(place, text) for place, text in zip(places, names, strict=False)]
        self._enter(name, lambda canvas, at: draw_marker(canvas, marker, at))

    def path(self, points: Iterable[Point], name: Any = "", dash: Dash = "solid") -> None:
        """Straight from each point to the next."""
        listed = list(points)
        says = f"straight pieces joining {', '.join(map(_spelt, listed))}"
        self._stroke([*map(self._axes.place, listed)], name, dash, says, listed)

    def line(self, one: Point, other: Point, name: Any = "", dash: Dash = "solid") -> None:
        """Through both points, and on to the edges."""
        (x, y), there = self._axes.place(one), self._axes.place(other)
        scale = _FAR / math.dist((x, y), there)
        ends = [(x + side * (there[0] - x), y + side * (there[1] - y)) for side in (-scale, scale)]
        self._stroke(ends, name, dash, f"a line through {_spelt(one)} and {_spelt(other)}", [one, other])

    def curve(self, function: Callable[[float], Any], name: Any = "", dash: Dash = "solid", says: Any = "") -> None:
        """Nothing can be read off it exactly, so `says` must tell the twin what it shows."""
        low, high = float(self._axes.x.low), float(self._axes.x.high)
        inputs = (low + (high - low) * place / _SAMPLES for place in range(_SAMPLES + 1))
        self._stroke([self._axes.place((x, function(x))) for x in inputs], name, dash, worded(says))

    def circle(self, centre: Point, radius: Any, name: Any = "", dash: Dash = "dashed") -> None:
        turns = (math.tau * place / _SAMPLES for place in range(_SAMPLES + 1))
        rim = [(centre[0] + float(radius) * math.cos(a), centre[1] + float(radius) * math.sin(a)) for a in turns]
        says = f"a circle of radius {worded(radius)} about {_spelt(centre)}"
        self._stroke([*map(self._axes.place, rim)], name, dash, says, [centre, (centre[0] + radius, centre[1])])

    def box(self, corner: Point, opposite: Point, name: Any = "", dash: Dash = "solid") -> None:
        corners = [corner, (opposite[0], corner[1]), opposite, (corner[0], opposite[1]), corner]
        says = f"a box with opposite corners {_spelt(corner)} and {_spelt(opposite)}"
        self._stroke([*map(self._axes.place, corners)], name, dash, says, corners)

    def arrow(self, start: Point, end: Point, label: Any = "") -> None:
        run, says = [*map(self._axes.place, (start, end))], f"from {_spelt(start)} to {_spelt(end)}"
        says = _said(label, "an arrow", says)
        self._elements.append(_Element(_LINES, lambda canvas: canvas.arrow(run, weight=BOLD), says, [start, end]))
        self._elements += [self._beside(run[1], worded(label))] * bool(label)

    def region(self, corners: Iterable[Point], name: Any = "") -> None:
        listed = list(corners)
        outline = self._axes.clipped_region([*map(self._axes.place, listed)])
        says = _said(name, "shaded", f"the region with corners {', '.join(map(_spelt, listed))}")
        self._elements.append(
            _Element(_UNDER, lambda canvas: canvas.stroke(outline, weight=0, fill=_SHADE), says, listed)
        )
        self._enter(name, lambda canvas, at: canvas.rectangle(frame_around(at, 1.5), _SHADE, 0))

    def bars(self, tops: Iterable[Point], name: Any = "", *, side: int = 0) -> None:
        """Up to each point. For two sets at the same places, `side` is -1 for the one and 1 for the other."""
        listed, shade = list(tops), 0 if side > 0 else 55
        floor, shift = self._axes.place((0, 0))[1], 0.11 * side
        frames = [Frame(x + shift - 0.11, floor, x + shift + 0.11, y) for x, y in map(self._axes.place, listed)]

        def draw(canvas: Canvas) -> None:
            for frame in frames:
                canvas.rectangle(frame, shade)

        says = ", ".join(f"{worded(height)} at {worded(x)}" for x, height in listed)
        self._elements.append(_Element(_LINES, draw, _said(name, "dark bars" if shade else "light bars", says), listed))
        self._enter(name, lambda canvas, at: canvas.rectangle(frame_around(at, 1.2), shade))

    def text(self, point: Point, text: Any) -> None:
        place, words = self._axes.place(point), worded(text)
        says = f"“{words}” stands at {_spelt(point)}"
        self._elements.append(_Element(_NAMES, lambda canvas: canvas.label([place], words, backed=True), says))

    def draw_on(self, canvas: Canvas) -> None:
        count = sum(len(element.read_at) or 1 for element in self._elements)
        if not canvas.admits(count, MOST_POINTS, "points and labels"):
            return
        if not self._axes.is_legible:
            canvas.flaws.append("the figure's grid is too fine to read")
        if not all(self._axes.holds(point) for element in self._elements for point in element.read_at):
            canvas.flaws.append("something that must be read from the figure is off its grid")
        grid = _Element(_LINES, self._axes.draw_on)
        for element in sorted([grid, *self._elements], key=lambda element: element.layer):
            element.draw(canvas)
        for row, (name, draw_sample) in enumerate(self._legend):
            x, y = self._axes.frame.right + 0.85, self._axes.frame.top - 0.15 - 1.15 * LINE_HEIGHT * row
            draw_sample(canvas, (x, y))
            canvas.write((x + 0.45, y), name, "left")

    def content(self) -> str:
        x, y = self._axes.x, self._axes.y
        axes = f"Across: {x}. {'Down' if self._downwards else 'Up'}: {y}." if y else f"A number line: {x}."
        return bullets([axes, *(f"{element.says}." for element in self._elements if element.says)])

    def _stroke(self, run: Sequence[Place], name: Any, dash: Dash, says: str, read_at: Sequence[Point] = ()) -> None:
        runs, weight = self._axes.clipped(run), 1.5 if dash == "dotted" else BOLD

        def draw(canvas: Canvas) -> None:
            canvas.flaws += ["a curve of the figure says nothing for its text twin"] * (not says)
            canvas.stroke(*runs, weight=weight, dash=dash)

        self._elements.append(_Element(_LINES, draw, _said(name, dash, says), read_at))
        self._enter(
            name, lambda c, at: c.stroke([(at[0] - 0.3, at[1]), (at[0] + 0.3, at[1])], weight=weight, dash=dash)
        )

    def _beside(self, place: Place, text: str) -> _Element:
        (x, y), reach = place, width_of(text) / 2 + 0.16
        corners = [(x + across * reach, y + up * 0.27) for up in (1, -1) for across in (1, -1)]
        places = corners if self._axes.y else [(x, y + 0.35), (x, y + 0.7)]

        def draw(canvas: Canvas) -> None:
            canvas.label(sorted(places, key=lambda at: canvas.crosses(frame_of(at, text))), text, backed=True)

        return _Element(_NAMES, draw)

    def _enter(self, name: Any, draw_sample: Callable[[Canvas, Place], None]) -> None:
        if name:
            self._legend.append((worded(name), draw_sample))


def _spelt(point: Point) -> str:
    return f"({', '.join(map(worded, point))})" if len(point) > 1 else f"at {worded(point[0])}"


def _said(name: Any, look: str, what: str) -> str:
    return f"{worded(name)} ({look}): {what}" if name else f"{look.capitalize()}: {what}"
