"""The sizes in which a page is measured, once it is upright and flat."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]  # rows of greys; as darkness, 0 is paper and 1 is black

SCALE = 8  # pixels in a mm
MARGIN = 6  # mm around the frame


def pixels(mm: float) -> int:
    return round(mm * SCALE)


def disc(radius_mm: float) -> Image:
    side = 2 * pixels(radius_mm) + 1
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


def square(side_mm: float) -> Image:
    return np.ones((pixels(side_mm) | 1,) * 2, np.uint8)
