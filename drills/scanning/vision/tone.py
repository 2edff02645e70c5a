"""What a scan does to light marks, as the grey patch on the page shows."""

from enum import Enum, auto

import cv2
import numpy as np

from drills.export.bubbles.blocks import Block
from drills.export.bubbles.pages import GREY, GREY_PATCH
from drills.scanning.vision.pixels import MARGIN, SCALE, Image, pixels


class Tone(Enum):
    GREY = auto()
    BLEACHED = auto()  # a light mark is lost
    BLACKENED = auto()  # an erased mark looks like any other

    def may_hide_a_fault(self, block: Block, text: str) -> bool:
        """A lost mark leaves a gap in a number, but no sign in an MSQ or a blank."""
        return self is Tone.BLACKENED or (self is Tone.BLEACHED and (block.kind == "msq" or not text))


def tone_of(darkness: Image, *, has_greys: bool) -> Tone:
    x, y, width, height = GREY_PATCH
    rows = slice(pixels(MARGIN + y - 1), pixels(MARGIN + y + height + 1))
    patch = darkness[rows, pixels(MARGIN + x + 2) : pixels(MARGIN + x + width - 2)]
    level = np.percentile(cv2.blur(patch, (SCALE, SCALE)), 70)
    if level < GREY / 2:
        return Tone.BLEACHED
    return Tone.GREY if has_greys and level < 2.5 * GREY else Tone.BLACKENED
