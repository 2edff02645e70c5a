"""From the ink on a page to answers. Whatever is not plainly one clean answer is a doubt."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple

import numpy as np

from drills.export.bubbles.blocks import Bubble, Rectangle
from drills.scanning.readings import Doubt, Reading
from drills.scanning.vision.ink import Ink, Mark

_FIRM = 0.26  # as dark as a hard pencil is on a phone
_LIGHTEST = 0.62  # of the student's usual mark
_TRACES = {False: (2.4, 0.07, 0.12), True: (3.4, 0.11, 0.16)}  # times the page's noise, within bounds; a grid has more
_STRAY_MM2, _WRITTEN_MM2 = 2.5, 0.7
_FORMS = {"number": r"(-?) *((?:\d+\.?|\.\d)\d*) *", "id": r"() *(\d+) *"}


def readings_of(inks: Sequence[Ink], *, two_tone: bool) -> list[Reading]:
    """For the blocks of one page, since each mark is judged beside the student's others."""
    marks = [_firm_marks(ink) for ink in inks]
    empties = [depth for ink in inks for depth in ink.depths.values() if depth < _FIRM]
    noise, usual = float(np.percentile(empties or [0], 80)), _usual(m for each in marks for m in each.values())
    readings = []
    for ink, own in zip(inks, marks, strict=True):
        elsewhere = _usual(mark for each in marks if each is not own for mark in each.values())
        reading = _bubbled(ink, own, noise, usual, elsewhere) if ink.block.columns else _boxed(ink)
        # Such a scan keeps or loses a light mark whole, and leaves no trace of one that it lost.
        readings.append(Reading(doubt=Doubt.BLEACHED) if two_tone and reading == Reading() else reading)
    return readings


def _firm_marks(ink: Ink) -> dict[Bubble, Mark]:
    firm = [bubble for bubble, depth in ink.depths.items() if depth >= _FIRM]
    return {bubble: ink.mark(bubble, [other for other in firm if other != bubble]) for bubble in firm}


def _usual(marks: Iterable[Mark]) -> Mark | None:
    figures = [astuple(mark) for mark in marks]
    return Mark(*np.median(figures, axis=0)) if len(figures) > 1 else None


def _boxed(ink: Ink) -> Reading:
    """A written answer needs its marks from a person, even if it is empty."""
    if (
        ink.block.kind == "written"
        or ink.strokes(0.12, Rectangle(0, 0, ink.block.width, ink.block.height)) > _WRITTEN_MM2
    ):
        return Reading(doubt=Doubt.HANDWRITTEN)
    return Reading(doubt=None if ink.is_clear else Doubt.UNCLEAR)


def _bubbled(ink: Ink, marks: dict[Bubble, Mark], noise: float, usual: Mark | None, elsewhere: Mark | None) -> Reading:
    block = ink.block
    chosen = [[bubble.text for bubble in column if bubble in marks] for column in block.columns]
    factor, least, most = _TRACES[bool(block.cells)]
    traces = [depth for depth in ink.depths.values() if depth > np.clip(factor * noise, least, most)]
    darkest = usual.depth if usual else max(traces, default=0.5)
    doubts = {
        Doubt.UNCLEAR: not ink.is_clear,
        Doubt.CROSSED_OUT: any(_is_crossed_out(mark, elsewhere) for mark in marks.values()),
        Doubt.FAINT: any(depth < max(_FIRM, _LIGHTEST * darkest) for depth in traces),
        Doubt.DOUBLED: block.kind != "msq" and any(len(texts) > 1 for texts in chosen),
        Doubt.UNLIKE: any(_is_of_another_kind(mark, usual) for mark in marks.values()),
        Doubt.STRAY: ink.strays(max(darkest / 3.5, 0.13), list(marks)) > _STRAY_MM2,
    }
    if doubt := next((doubt for doubt, holds in doubts.items() if holds), None):
        return Reading(doubt=doubt)
    return (
        _number(ink, "".join(texts[0] if texts else " " for texts in chosen))
        if block.cells
        else Reading(text=",".join(chosen[0]))
    )


def _is_crossed_out(mark: Mark, elsewhere: Mark | None) -> bool:
    """A well-inked bubble whose ink runs far out of it. A thick cross looks so too, but then all the others do."""
    if mark.reach < 1.5 or (mark.cover < 0.55 and mark.spill < 0.13):
        return False
    is_a_stroke = mark.cover < 0.86 and mark.spill < 0.3
    is_a_habit = (
        elsewhere and elsewhere.cover < 0.86 and abs(mark.cover - elsewhere.cover) < 0.12 and elsewhere.spill > 0.02
    )
    return not (is_a_stroke and is_a_habit)


def _is_of_another_kind(mark: Mark, usual: Mark | None) -> bool:
    """One who ticks may fill a bubble to cancel it, and one who fills may cross off the options that they rule out."""
    return bool(usual and min(mark.cover, usual.cover) < 0.6 and abs(mark.cover - usual.cover) > 0.4)


def _number(ink: Ink, characters: str) -> Reading:
    """A written character with no bubble under it may be a digit, a point or a minus that was left out."""
    unmarked = (cell for cell, character in zip(ink.block.cells, characters, strict=True) if character == " ")
    inner = (Rectangle(cell.x + 1.3, cell.y + 0.6, cell.width - 2.6, cell.height - 1.2) for cell in unmarked)
    found = re.fullmatch(_FORMS[ink.block.kind], characters)
    is_blank = not characters.strip() and ink.block.kind != "id"
    if not (found or is_blank) or any(ink.strokes(0.13, cell) > _WRITTEN_MM2 / 2 for cell in inner):
        return Reading(doubt=Doubt.INCOMPLETE)
    return Reading(text=found[1] + found[2] if found else "")
