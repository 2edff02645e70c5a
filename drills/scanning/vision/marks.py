"""From the ink on a page to answers. Whatever is not plainly one clean answer is a doubt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from drills.export.bubbles.blocks import Bubble, Rectangle
from drills.scanning.readings import Doubt, Reading
from drills.scanning.vision.ink import Ink, Mark
from drills.scanning.vision.shapes import Stroke
from drills.scanning.vision.tone import Tone

_FIRM, _FIRM_STROKE = 0.26, 0.21  # as dark as a hard pencil comes out, and its thin line
_LIGHTEST = 0.62  # of the student's usual mark
_TRACE, _TRACE_IN_A_GRID = (2.4, 0.085, 0.12), (3.4, 0.11, 0.16)  # times the page's noise, within these bounds
_STRAY_MM2, _WRITTEN_MM2 = (0.9, 2.5), 0.7  # strays in a blank block, and beside an answer
_WELL_LINED_UP = 0.8
_FORMS = {"number": r"(-?) *((?:\d+\.?|\.\d)\d*) *", "id": r"() *(\d+) *"}


@dataclass(frozen=True)
class _Habit:
    """How a student usually marks."""

    depth: float
    cover: float
    spills: bool  # as the ends of thick ticks and crosses do
    barbs: bool  # as the turns of a scribble do
    stroke: Stroke | None

    @classmethod
    def of(cls, marks: Sequence[Mark]) -> Self | None:
        figures = np.array([(mark.depth, mark.cover, mark.spill) for mark in marks])
        if len(figures) < 2:
            return None
        depth, cover, _ = np.median(figures, axis=0)
        strokes = [mark.stroke for mark in marks if mark.stroke]
        middle = min(strokes, key=lambda one: sum(map(one.differs_from, strokes)), default=None)
        stroke = middle if 2 * len(strokes) > len(marks) else None
        barbs = sum(mark.lines > 0 for mark in marks) > 0.6 * len(marks)
        return cls(depth, cover, bool(np.percentile(figures[:, 2], 85) > 0.06), barbs, stroke)


@dataclass(frozen=True)
class _Setting:
    """What the rest of the page says about one block."""

    noise: float  # how dark an empty bubble gets
    habit: _Habit | None
    elsewhere: _Habit | None  # in the other blocks, since a whole number may be crossed out
    tone: Tone


def readings_of(inks: Sequence[Ink], tone: Tone) -> list[Reading]:
    """For the blocks of one page, since each mark is judged beside the student's others."""
    marks = [_firm_marks(ink) for ink in inks]
    noise = float(np.percentile([depth for ink in inks for depth in ink.depths.values() if depth < _FIRM] or [0], 80))
    habit, readings = _Habit.of([mark for each in marks for mark in each.values()]), []
    for ink, own in zip(inks, marks, strict=True):
        elsewhere = _Habit.of([mark for each in marks if each is not own for mark in each.values()])
        reading = _bubbled(ink, own, _Setting(noise, habit, elsewhere, tone)) if ink.block.columns else _boxed(ink)
        is_unsure = not reading.doubt and tone.may_hide_a_fault(ink.block, reading.text)
        readings.append(Reading(doubt=Doubt.NO_GREYS) if is_unsure else reading)
    if (habit is None or habit.depth < 0.33) and Reading(doubt=Doubt.FAINT) in readings:  # others may be fainter yet
        return [Reading(doubt=Doubt.FAINT) if reading == Reading() else reading for reading in readings]
    return readings


def _firm_marks(ink: Ink) -> dict[Bubble, Mark]:
    firm = [bubble for bubble, depth in ink.depths.items() if depth >= _FIRM_STROKE]
    return {bubble: ink.mark(bubble, [other for other in firm if other != bubble]) for bubble in firm}


def _boxed(ink: Ink) -> Reading:
    """A written answer needs its marks from a person, even if it is empty."""
    whole = Rectangle(0, 0, ink.block.width, ink.block.height)
    if ink.block.kind == "written" or ink.strokes(0.12, whole) > _WRITTEN_MM2:
        return Reading(doubt=Doubt.HANDWRITTEN)
    return Reading(doubt=None if ink.is_clear else Doubt.UNCLEAR)


def _bubbled(ink: Ink, marks: dict[Bubble, Mark], page: _Setting) -> Reading:
    chosen = [[bubble.text for bubble in column if bubble in marks] for column in ink.block.columns]
    if doubt := _doubt(ink, marks, page) or (ink.block.kind != "msq" and max(map(len, chosen)) > 1 and Doubt.DOUBLED):
        return Reading(doubt=doubt if ink.likeness > _WELL_LINED_UP else Doubt.UNCLEAR)
    if ink.block.cells:
        return _number(ink, "".join("".join(each) or " " for each in chosen))
    return Reading(text=",".join(*chosen))


def _doubt(ink: Ink, marks: dict[Bubble, Mark], page: _Setting) -> Doubt | None:
    is_grid = bool(ink.block.cells)
    factor, least, most = _TRACE_IN_A_GRID if is_grid else _TRACE
    traces = [depth for depth in ink.depths.values() if depth > np.clip(factor * page.noise, least, most)]
    usual = page.habit.depth if page.habit else 1 if page.tone is not Tone.GREY else max(traces, default=0.5)
    level = max(min(usual, 0.8) / 3.5, 0.13)
    firm = _FIRM_STROKE if page.elsewhere and page.elsewhere.stroke else _FIRM
    is_struck = ink.bridges(level) >= np.clip(len(marks) - 1, 1, 2) and bool(marks)
    doubts = {
        Doubt.UNCLEAR: not ink.is_clear,
        Doubt.CROSSED_OUT: is_struck or any(_is_crossed_out(mark, page.elsewhere, is_grid) for mark in marks.values()),
        Doubt.FAINT: any(depth < max(firm, _LIGHTEST * usual) for depth in traces),
        Doubt.UNLIKE: not is_grid and _are_unlike([*marks.values()], page),
        Doubt.STRAY: ink.strays(level, list(marks)) > _STRAY_MM2[bool(marks)] or ink.remarks(0.25) > _STRAY_MM2[1],
    }
    return next((doubt for doubt, holds in doubts.items() if holds), None)


def _is_crossed_out(mark: Mark, elsewhere: _Habit | None, is_small: bool) -> bool:
    """A well-inked bubble whose ink runs out of it."""
    is_struck = mark.reach > 1.65 and (mark.stroke is None or mark.cover > 0.55 or mark.spill > 0.13)
    least_cover, least_spill = (0.7, 0.21) if is_small else (0.45, 0.125)
    is_scribbled = mark.reach > 1.45 and mark.cover > least_cover and mark.spill > least_spill
    is_barbed = _is_neatly_struck(mark, is_small) and not (elsewhere and elsewhere.barbs)
    return (is_struck or is_scribbled or is_barbed) and not (elsewhere and _is_a_usual_stroke(mark, elsewhere))


def _is_neatly_struck(mark: Mark, is_small: bool) -> bool:
    """In a small bubble, one line's ends are too like those of a scribble."""
    most_spill = 0.135 if mark.lines > 1 else 0.035
    return mark.lines >= (2 if is_small else 1) and mark.cover > 0.9 and mark.spill < most_spill


def _is_a_usual_stroke(mark: Mark, habit: _Habit) -> bool:
    """A thick tick or cross runs out of its bubble too, but then the student's others do."""
    is_alike = habit.spills and habit.cover < 0.95 and abs(mark.cover - habit.cover) < 0.16
    return is_alike and mark.cover < 0.97 and mark.spill < 0.33 and mark.reach < 1.85


def _are_unlike(marks: Sequence[Mark], page: _Setting) -> bool:
    """One who ticks may fill a bubble to cancel it, or cross what is false. One who fills may overwrite in ink."""
    strokes = [mark.stroke for mark in marks if mark.stroke]
    strokes += [page.elsewhere.stroke] if page.elsewhere and page.elsewhere.stroke else []
    if any(one.differs_from(other) for one, other in combinations(strokes, 2)):
        return True
    return any(_is_of_another_kind(mark, page.habit) for mark in marks if page.habit)


def _is_of_another_kind(mark: Mark, habit: _Habit) -> bool:
    is_fuller = habit.cover < 0.55 and mark.cover > habit.cover + 0.35
    is_emptier = habit.cover > 0.9 and mark.cover < habit.cover - 0.4
    return is_fuller or is_emptier or mark.depth > 1.5 * habit.depth


def _number(ink: Ink, characters: str) -> Reading:
    found = re.fullmatch(_FORMS[ink.block.kind], characters)
    is_blank = not characters.strip() and ink.block.kind != "id"
    if not (found or is_blank) or _writing_differs(ink, characters):
        return Reading(doubt=Doubt.INCOMPLETE)
    return Reading(text=found[1] + found[2] if found else "")


def _writing_differs(ink: Ink, characters: str) -> bool:
    """A character with no bubble under it, a point before the first digit, or a digit over the minus."""
    cells = [Rectangle(cell.x + 1.3, cell.y + 0.6, cell.width - 2.6, cell.height - 1.2) for cell in ink.block.cells]
    unmarked = (cell for cell, character in zip(cells, characters, strict=True) if character == " ")
    gap = re.search(r" \d", characters) if ink.block.kind == "number" and "." not in characters else None
    return (
        any(ink.strokes(0.13, cell) > _WRITTEN_MM2 / 2 for cell in unmarked)
        or bool(gap and ink.dot(0.12, cells[gap.start()]) > 0.06)
        or (characters[0] == "-" and ink.height(0.15, cells[0]) > 2.4)
    )
