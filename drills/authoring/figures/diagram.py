"""Nodes and the edges between them: networks, block diagrams, graphical models."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, product, repeat
from typing import Any, Literal, Self

from drills.authoring.figures.canvas import LINE_HEIGHT, Canvas, Drawing, Frame, Place, bullets, width_of, worded

Outline = Literal["circle", "box", "plain"]

MOST_NODES, MOST_EDGES, MOST_LABELLED = 200, 1000, 100
_CLEAR = 0.4  # cm between a label and another edge
_SHADE = 25
_PIECES = 24
_ALONG = (0.5, 0.3, 0.7, 0.2, 0.8, 0.4, 0.6)  # where on an edge its label may stand


@dataclass(frozen=True)
class Node:
    lines: Sequence[str]
    centre: Place
    outline: Outline
    shaded: bool = False

    @cached_property
    def reach(self) -> Place:
        """Half its width and half its height."""
        across, up = max(map(width_of, self.lines)) / 2, len(self.lines) * LINE_HEIGHT / 2
        if self.outline == "circle":
            return (max(math.hypot(across, up - LINE_HEIGHT / 2) + 0.14, up + 0.17),) * 2
        return across + 0.18, up + (0.12 if self.outline == "box" else 0.05)

    @cached_property
    def frame(self) -> Frame:
        (x, y), (across, up) = self.centre, self.reach
        return Frame(x - across, y - up, x + across, y + up)

    def covers(self, place: Place) -> bool:
        if self.outline == "circle":
            return math.dist(place, self.centre) < self.reach[0]
        frame = self.frame
        return frame.left < place[0] < frame.right and frame.bottom < place[1] < frame.top

    def draw_on(self, canvas: Canvas) -> None:
        if not canvas.is_free(self.frame):
            canvas.flaws.append("two nodes of the figure overlap")
        canvas.reserve(self.frame)
        if self.outline == "circle":
            canvas.disc(self.centre, self.reach[0], _SHADE * self.shaded)
        elif self.outline == "box":
            canvas.rectangle(self.frame, _SHADE * self.shaded)
        for number, line in enumerate(self.lines):
            canvas.write((self.centre[0], self.centre[1] + ((len(self.lines) - 1) / 2 - number) * LINE_HEIGHT), line)

    def __str__(self) -> str:
        return ", ".join(self.lines)


@dataclass(frozen=True)
class Edge:
    start: Node
    end: Node
    label: str = ""
    directed: bool = True
    bend: float = 0
    dashed: bool = False

    def course(self) -> list[Place]:
        """From the rim of one node to the rim of the other."""
        first, last = (self._rim(node, share) for node, share in ((self.start, 0), (self.end, 1)))
        return [self._at(first + (last - first) * piece / _PIECES) for piece in range(_PIECES + 1)]

    def _at(self, share: float) -> Place:
        (x, y), (to_x, to_y) = self.start.centre, self.end.centre
        if self.start is self.end:
            radius, side = (self.start.reach[1] + 0.6) / 2, -1 if self.bend < 0 else 1
            angle = math.tau * share
            return x - 0.8 * radius * math.sin(angle), y + side * radius * (1 - math.cos(angle))
        aside = 4 * share * (1 - share) * self.bend / math.dist((x, y), (to_x, to_y))
        return x + share * (to_x - x) - aside * (to_y - y), y + share * (to_y - y) + aside * (to_x - x)

    def _rim(self, node: Node, inside: float) -> float:
        outside = next((share for share in _ALONG if not node.covers(self._at(share))), 0.5)
        for _ in range(10):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if node.covers(self._at(middle)) else (inside, middle)
        return outside

    def __str__(self) -> str:
        notes = ", ".join(filter(None, [self.label, "dashed" * self.dashed]))
        return f"{self.start} {'→' if self.directed else '–'} {self.end}" + f" ({notes})" * bool(notes)


class Diagram(Drawing):
    """Places are in cm, y upwards. No two nodes may read alike, or the twin could not tell them apart."""

    def __init__(self, about: Any) -> None:
        super().__init__(about)
        self._nodes: dict[Any, Node] = {}
        self._edges: list[Edge] = []

    @classmethod
    def layered(
        cls, about: Any, layers: Sequence[Sequence[str]], labels: Mapping[tuple[str, str], Any] | None = None
    ) -> Self:
        """Columns of circles, each joined to all of the next; or, with `labels`, only where it names the pair."""
        diagram, gap = cls(about), min(13 / (len(layers) - 1), 3.8 if labels else 2.4)
        for column, names in enumerate(layers):
            for row, name in enumerate(names):
                diagram.node(name, (column * gap, ((len(names) - 1) / 2 - row) * (1.7 if labels else 1.1)))
        pairs = (pair for before, after in pairwise(layers) for pair in product(before, after))
        for (start, end), label in (labels or dict.fromkeys(pairs, "")).items():
            diagram.edge(start, end, label)
        return diagram

    def node(
        self, name: Any, at: Place, text: Any = None, outline: Outline = "circle", *, shaded: bool = False
    ) -> None:
        """`text` is its name by default, and may be a list of lines."""
        self._nodes[name] = Node(lines_of(name if text is None else text), at, outline, shaded)

    def edge(
        self, start: Any, end: Any, label: Any = "", *, directed: bool = True, bend: float = 0, dashed: bool = False
    ) -> None:
        """`bend` bows it to the left, in cm. From a node to itself it loops above, or with a negative bend below."""
        self._edges.append(Edge(self._nodes[start], self._nodes[end], worded(label), directed, bend, dashed))

    def draw_on(self, canvas: Canvas) -> None:
        if len({*map(str, self._nodes.values())}) < len(self._nodes):
            canvas.flaws.append("two nodes of the figure read alike")
        draw_graph(canvas, list(self._nodes.values()), self._edges)

    def content(self) -> str:
        nodes = "; ".join(f"{node}{' (shaded)' * node.shaded}" for node in self._nodes.values())
        leaving = ([edge for edge in self._edges if edge.start is node] for node in self._nodes.values())
        return bullets([f"Nodes: {nodes}.", *("; ".join(map(str, edges)) + "." for edges in leaving if edges)])


def lines_of(text: Any) -> list[str]:
    return [*map(worded, text)] if isinstance(text, list) else [worded(text)]


def draw_graph(canvas: Canvas, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
    if not (canvas.admits(len(nodes), MOST_NODES, "nodes") and canvas.admits(len(edges), MOST_EDGES, "edges")):
        return
    if not canvas.admits(sum(bool(edge.label) for edge in edges), MOST_LABELLED, "labelled edges"):
        return
    for node in nodes:
        node.draw_on(canvas)
    courses = [edge.course() for edge in edges]
    frames = [*map(_surroundings, courses)]
    for edge, course, frame in zip(edges, courses, frames, strict=True):
        if any(node.covers(place) for node in nodes if node.frame.meets(frame) for place in course[1:-1]):
            canvas.flaws.append("an edge of the figure passes through a node")
        run = course if edge.bend or edge.start is edge.end else [course[0], course[-1]]
        (canvas.arrow if edge.directed else canvas.stroke)(run, dash="dashed" if edge.dashed else "solid")
        if edge.label:
            near = (
                other for other, its in zip(courses, frames, strict=True) if other is not course and its.meets(frame)
            )
            canvas.label(_places_on(course, [*chain.from_iterable(near)]), edge.label, backed=True)


def _surroundings(course: Sequence[Place]) -> Frame:
    xs, ys = zip(*course, strict=True)
    return Frame(min(xs) - _CLEAR, min(ys) - _CLEAR, max(xs) + _CLEAR, max(ys) + _CLEAR)


def _places_on(course: Sequence[Place], others: Sequence[Place]) -> list[Place]:
    """Those clear of other edges first, since a label at a crossing could belong to either."""

    def crowding(place: Place) -> float:
        return -min([_CLEAR, *map(math.dist, repeat(place), others)])

    return sorted((course[round(share * _PIECES)] for share in _ALONG), key=crowding)
