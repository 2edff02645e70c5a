"""A figure in Typst's own drawing commands, since its packages need a network."""

from drills.render.figures.figure import Disc, Figure, Label, Stroke
from drills.render.typst import to_typst

_ROOM = 8  # cm to either side of a label's anchor, within which it is aligned
_ANCHORS = {"centre": ("center", _ROOM), "left": ("left", 0), "right": ("right", 2 * _ROOM)}


def typst_figure(figure: Figure) -> str:
    """A picture is read from its `file_name`."""
    if figure.image:
        return f'#image("{figure.file_name}", width: {figure.width}cm)'
    marks = [
        *(_stroke(stroke, figure.height) for stroke in figure.strokes),
        *(_disc(disc, figure.height) for disc in figure.discs),
        *(_label(label, figure.height) for label in figure.labels),
    ]
    body = "\n".join(["set text(9pt)", "set place(top + left)", *marks])
    return f"#box(width: {figure.width}cm, height: {figure.height}cm, {{\n{body}\n}})"


def _grey(share: int | None) -> str:
    return "none" if share is None else f"luma({100 - share}%)"


def _stroke(stroke: Stroke, height: float) -> str:
    moves = []
    for run in stroke.runs:
        moves += [
            f"curve.{'line' if n else 'move'}(({x}cm, {height - float(y):.3f}cm))" for n, (x, y) in enumerate(run)
        ]
        moves += ['curve.close(mode: "straight")'] * (stroke.fill is not None)
    pen = f'(paint: {_grey(stroke.ink)}, thickness: {stroke.weight}pt, dash: "{stroke.dash}", join: "round")'
    return f"place(curve(stroke: {pen if stroke.weight else 'none'}, fill: {_grey(stroke.fill)}, {', '.join(moves)}))"


def _disc(disc: Disc, height: float) -> str:
    corner = f"dx: {disc.x - disc.radius:.3f}cm, dy: {height - disc.y - disc.radius:.3f}cm"
    return f"place({corner}, circle(radius: {disc.radius}cm, stroke: 0.7pt, fill: {_grey(disc.fill)}))"


def _label(label: Label, height: float) -> str:
    side, before = _ANCHORS[label.anchor]
    text = f"{'box(fill: white, outset: (x: 2.5pt, y: 1.5pt))' * label.backed}[{to_typst.inline(label.text)}]"
    room = f"box(width: {2 * _ROOM}cm, height: 2cm, align({side} + horizon, {text}))"
    return f"place(dx: {label.x - before:.3f}cm, dy: {height - label.y - 1:.3f}cm, {room})"
