"""Reads one page of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2

from drills.classroom.provenance import foreign
from drills.export.bubbles.blocks import WIDTH
from drills.export.bubbles.pages import Page
from drills.export.bubbles.stamp import QUESTIONS, Stamp
from drills.papers.paper import Paper
from drills.scanning.readings import ID_HEADING, ScannedPage
from drills.scanning.vision import locating
from drills.scanning.vision.aligning import patch_of
from drills.scanning.vision.files import Leaf
from drills.scanning.vision.ink import Ink
from drills.scanning.vision.marks import readings_of
from drills.scanning.vision.pixels import MARGIN, Image, pixels
from drills.scanning.vision.tone import Tone, tone_of
from drills.support.confined import TooHeavyError
from drills.support.errors import DrillsError

_WIDEST_MARK, _AROUND_A_CROP = 8, MARGIN  # mm
_NARROWEST_PAGE = 100  # pixels


@dataclass(frozen=True)
class Sighting:
    """With no page and no fault, it is a blank back or a page of questions."""

    stamp: Stamp | None = None
    fault: str = ""
    page: ScannedPage | None = None
    crops: dict[str, bytes] = field(default_factory=dict)  # by file name
    tone: Tone = Tone.GREY


def read_leaf(leaf: Leaf, paper: Paper, pages: Sequence[Page]) -> Sighting:
    cv2.setNumThreads(1)  # pages are spread over the cores already
    try:
        image, two_tone = leaf.image()
    except TooHeavyError:  # each further page could take as long
        raise
    except DrillsError:
        return Sighting(fault="the picture is damaged")
    if min(image.shape) < _NARROWEST_PAGE:
        return Sighting(fault="it is too small or too narrow to be a page")
    stamps = locating.stamps_in(image)
    answering = [stamp for stamp in stamps if stamp.page != QUESTIONS]
    if len(answering) != 1:
        is_plain = not answering and (stamps or locating.is_blank(image))
        cause = (
            "it shows several answer pages; take one at a time" if answering else "no answer sheet's code can be read"
        )
        return Sighting(fault="" if is_plain else cause)
    (stamp,) = answering
    if fault := _foreign(stamp, paper, len(pages)):
        return Sighting(stamp, fault)
    frame = locating.frame_in(image, stamps[stamp])
    if frame is None:
        return Sighting(stamp, "its corner marks cannot be found; scan the whole page, flat")
    return _sighting(leaf, stamp, pages[stamp.page - 1], image, frame, two_tone=two_tone)


def _foreign(stamp: Stamp, paper: Paper, pages: int) -> str:
    variant = next((variant for variant in paper.variants if variant.id == stamp.variant), None)
    if cause := foreign(paper, stamp.code, variant):
        return cause
    return "" if variant and stamp.page <= pages else f"this copy of the paper has no such variant as {stamp.variant}"


def _sighting(leaf: Leaf, stamp: Stamp, page: Page, image: Image, frame: Image, *, two_tone: bool) -> Sighting:
    grey, unstreaked = (locating.flattened(each, frame) for each in (image, locating.without_streaks(image)))
    darkness, cleaned = (locating.darkness_of(each, pixels(_WIDEST_MARK)) for each in (grey, unstreaked))
    tone = tone_of(darkness, has_greys=not two_tone)
    inks = [Ink(placed.block, patch_of(placed, page, darkness, cleaned)) for placed in page.blocks]
    headings = [block.box.heading if block.box else ID_HEADING for block, *_ in page.blocks]
    readings = dict(zip(headings, readings_of(inks, tone), strict=True))
    crops = {}
    for heading, (block, x, y) in zip(headings, page.blocks, strict=True):
        if heading == ID_HEADING:  # with the name, and for every page, since two students may give one id
            crops[heading] = _crop(grey, 0, 0, WIDTH, page.head, 0.5)
        elif readings[heading].doubt:
            crops[heading] = _crop(grey, x, y, block.width, block.height)
    student = readings.pop(ID_HEADING, None)
    scanned = ScannedPage(
        id=leaf.id,
        source=str(leaf),
        variant=stamp.variant,
        number=stamp.page,
        keyed=stamp.keyed,
        student=student,
        readings=readings,
    )
    return Sighting(stamp, "", scanned, {scanned.crop_name(name): crop for name, crop in crops.items()}, tone)


def _crop(grey: Image, x: float, y: float, width: float, height: float, scale: float = 1) -> bytes:
    top, left = (pixels(edge + MARGIN - _AROUND_A_CROP) for edge in (y, x))
    crop = grey[top : top + pixels(height + 2 * _AROUND_A_CROP), left : left + pixels(width + 2 * _AROUND_A_CROP)]
    crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
