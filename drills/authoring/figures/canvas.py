"""The surface beneath every kind of figure. It finds its own size, and notes what would make it hard to read."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from drills.authoring.wording import fill
from drills.render.figures.figure import HIGHEST, MOST_MARKS, WIDEST, Anchor, Dash, Disc, Figure, Label, Stroke
from drills.render.plain import to_plain

Place = tuple[float, float]

LINE_HEIGHT = 0.4
BOLD = 1.1  # points
_LETTER_WIDTH, _LETTER_HEIGHT, _MARGIN = 0.165, 0.28, 0.12
_HEAD_LENGTH, _HEAD_WIDTH = 0.2, 0.07
_MOST_CORNERS, _LONGEST_TWIN = 8000, 20_000  # what a stored figure has room for


class Frame(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def meets(self, other: "Frame") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def meets_line(self, start: Place, end: Place) -> bool:
        (left, right), (bottom, top) = (sorted(pair) for pair in zip(start, end, strict=True))
        corners = product((self.left, self.right), (self.bottom, self.top))
        sides = {(x - start[0]) * (end[1] - start[1]) > (y - start[1]) * (end[0] - start[0]) for x, y in corners}
        return self.meets(Frame(left, bottom, right, top)) and len(sides) > 1


def worded(value: Any) -> str:
    """Markdown as it is; a number or a `Phrase` as it would print in the question."""
    return value if isinstance(value, str) else fill("<<value>>", {"value": value})


@lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    """Roughly. Maths is set with less space than the terminal gives it."""
    plain = to_plain.inline(text)
    return _LETTER_WIDTH * (len(plain) - 0.45 * plain.count(" ") - plain.count("_"))


def frame_of(place: Place, text: str, anchor: Anchor = "centre") -> Frame:
    width = width_of(text)
    left = place[0] - width * {"left": 0, "centre": 0.5, "right": 1}[anchor]
    return Frame(left, place[1] - _LETTER_HEIGHT / 2, left + width, place[1] + _LETTER_HEIGHT / 2)


class Canvas:
    def __init__(self) -> None:
        self.flaws: list[str] = []
        self._strokes: list[tuple[Sequence[Sequence[Place]], dict[str, Any]]] = []
        self._discs: list[tuple[Place, float, int | None]] = []
        self._labels: list[tuple[Place, dict[str, Any]]] = []
        self._taken: list[Frame] = []
        self._is_overfull = False

    def admits(self, count: int, limit: int, things: str) -> bool:
        """Past a limit there is no figure, so nothing more need be drawn."""
        if count > limit:
            self.flaws.append(f"the figure has {count:,} {things}; the limit is {limit:,}")
            self._is_overfull = True
        return not self._is_overfull

    def stroke(
        self, *runs: Sequence[Place], weight: float = 0.7, dash: Dash = "solid", ink: int = 100, fill: int | None = None
    ) -> None:
        if drawn := [run for run in runs if len(run) > 1]:
            self._strokes.append((drawn, {"weight": weight, "dash": dash, "ink": ink, "fill": fill}))

    def rectangle(self, frame: Frame, fill: int | None = None, weight: float = 0.7, dash: Dash = "solid") -> None:
        left, bottom, right, top = frame
        corners = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
        self.stroke(corners, fill=fill, weight=weight, dash=dash)

    def arrow(self, run: Sequence[Place], dash: Dash = "solid", weight: float = 0.7) -> None:
        """With its head at the last place."""
        x, y = run[-1]
        before = next((place for place in reversed(run) if math.dist(place, (x, y)) >= _HEAD_LENGTH), run[0])
        length = math.dist(before, (x, y)) or 1
        dx, dy = (x - before[0]) / length, (y - before[1]) / length
        base = x - _HEAD_LENGTH * dx, y - _HEAD_LENGTH * dy
        self.stroke(
            [*(place for place in run if math.dist(place, (x, y)) > _HEAD_LENGTH), base], dash=dash, weight=weight
        )
        barbs = [(base[0] - side * dy, base[1] + side * dx) for side in (_HEAD_WIDTH, -_HEAD_WIDTH)]
        self.stroke([(x, y), *barbs], fill=100, weight=0.3)

    def disc(self, centre: Place, radius: float, fill: int | None = 0) -> None:
        self._discs.append((centre, radius, fill))

    def reserve(self, frame: Frame) -> None:
        """No label may cover it."""
        self._taken.append(frame)

    def is_free(self, frame: Frame) -> bool:
        return not any(map(frame.meets, self._taken))

    def crosses(self, frame: Frame) -> bool:
        """Whether a bold line passes through it."""
        bold = (run for runs, style in self._strokes if style["weight"] >= BOLD for run in runs)
        return any(frame.meets_line(*piece) for run in bold for piece in pairwise(run))

    def write(self, place: Place, text: str, anchor: Anchor = "centre", *, backed: bool = False) -> None:
        """Wherever it is told to."""
        if text:
            self._labels.append((place, {"text": text, "anchor": anchor, "backed": backed}))

    def label(self, places: Iterable[Place], text: str, anchor: Anchor = "centre", *, backed: bool = False) -> None:
        """At the first of these places that is free."""
        frames = {place: frame_of(place, text, anchor) for place in places}
        place = next((place for place, frame in frames.items() if self.is_free(frame)), None)
        if place is None:
            self.flaws.append("a label of the figure covers something")
            place = next(iter(frames))
        self.reserve(frames[place])
        self.write(place, text, anchor, backed=backed)

    def figure(self, description: str) -> Figure | None:
        """None if it cannot fit a page."""
        left, bottom, right, top = self._extent()
        if right - left > WIDEST or top - bottom > HIGHEST:
            self.flaws.append(f"the figure is beyond the limit of {WIDEST} by {HIGHEST} cm")
            return None
        if not self._is_within_limits(description):
            return None

        def at(place: Place) -> dict[str, Any]:
            return {"x": round(place[0] - left, 2), "y": round(place[1] - bottom, 2)}

        def path(runs: Sequence[Sequence[Place]]) -> str:
            return ";".join(" ".join(f"{x - left:.2f},{y - bottom:.2f}" for x, y in run) for run in runs)

        return Figure(
            description=description,
            width=round(right - left, 2),
            height=round(top - bottom, 2),
            strokes=tuple(Stroke(path=path(runs), **style) for runs, style in self._strokes),
            discs=tuple(Disc(**at(centre), radius=round(r, 3), fill=fill) for centre, r, fill in self._discs),
            labels=tuple(Label(**at(place), **style) for place, style in self._labels),
        )

    def _is_within_limits(self, description: str) -> bool:
        corners = max((sum(map(len, runs)) for runs, _ in self._strokes), default=0)
        return (
            self.admits(max(len(self._strokes), len(self._discs), len(self._labels)), MOST_MARKS, "marks of one kind")
            and self.admits(corners, _MOST_CORNERS, "corners in one line")
            and self.admits(len(description), _LONGEST_TWIN, "characters in its text twin")
        )

    def _extent(self) -> Frame:
        frames = [frame_of(place, style["text"], style["anchor"]) for place, style in self._labels]
        frames += [Frame(x - r, y - r, x + r, y + r) for (x, y), r, _ in self._discs]
        frames += [Frame(x, y, x, y) for runs, _ in self._strokes for run in runs for x, y in run]
        lefts, bottoms, rights, tops = zip(*frames or [Frame(0, 0, 0, 0)], strict=True)
        return Frame(min(lefts) - 2 * _MARGIN, min(bottoms) - _MARGIN, max(rights) + 2 * _MARGIN, max(tops) + _MARGIN)


class Drawing(ABC):
    """`about` opens the text twin."""

    def __init__(self, about: Any) -> None:
        self._about = worded(about).rstrip(".")

    @abstractmethod
    def draw_on(self, canvas: Canvas) -> None: ...

    @abstractmethod
    def content(self) -> str:
        """In Markdown, all that is drawn and nothing more."""

    def description(self, *, in_full: bool) -> str:
        return f"{self._about}.\n\n{self.content()}".strip() if in_full else f"{self._about}."


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
