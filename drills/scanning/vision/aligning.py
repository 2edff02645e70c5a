"""Lays each block of a scan exactly over the printed one, since a page is never quite flat."""

import io
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

import cv2
import numpy as np
import PIL.Image

from drills.export.bubbles.pages import FOOT, Page, Placed
from drills.export.pdf import blank_page
from drills.scanning.vision.pixels import MARGIN, SCALE, Image, pixels

RIM = 1.5  # mm that are kept around a block
_FURTHEST = 4  # mm from its place; less than half the way to the next block
_TILE, _FURTHEST_TILE = 15, 1.5  # mm; less than half the way to the next bubble
_STRIP = 2.5  # mm
_LEAST_LIKENESS = 0.3


@dataclass(frozen=True)
class Patch:
    """A block with its rim."""

    darkness: Image
    printed: Image
    likeness: float
    around: Image  # the darkness of the bare paper near it, where a student may have written a correction


@lru_cache(maxsize=32)
def printed_page(page: Page) -> Image:
    """As darkness."""
    return 1 - np.array(PIL.Image.open(io.BytesIO(blank_page(page, MARGIN, SCALE))).convert("L"), np.float32) / 255


def patch_of(placed: Placed, page: Page, darkness: Image, cleaned: Image) -> Patch:
    """Cleaning may take away a printed line, so it serves only to measure ink."""
    left, top = (pixels(edge + MARGIN - RIM) for edge in (placed.x, placed.y))
    size = pixels(placed.block.width + 2 * RIM), pixels(placed.block.height + 2 * RIM)
    printed = printed_page(page)[top : top + size[1], left : left + size[0]]
    lines, corner = _lines(printed), np.array([left, top], float)
    shift = _best_place(darkness, lines, corner, _FURTHEST)[0] - corner
    to_page = _refined(darkness, lines, corner + shift)
    around, flags = _around(placed, page, cleaned, to_page), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    darkness, cleaned = (cv2.warpAffine(image, to_page, size, flags=flags) for image in (darkness, cleaned))
    if placed.block.columns:
        darkness, cleaned = _unfolded(darkness, cleaned, lines)
    if placed.block.columns and placed.block.cells:
        darkness, cleaned = (image.T.copy() for image in _unfolded(darkness.T.copy(), cleaned.T.copy(), lines.T.copy()))
    return Patch(
        cleaned, printed, float(cv2.matchTemplate(_lines(darkness), lines, cv2.TM_CCOEFF_NORMED)[0, 0]), around
    )


def _around(placed: Placed, page: Page, darkness: Image, to_page: Image) -> Image:
    reach = pixels(MARGIN - RIM)
    left, top = pixels(placed.x), pixels(placed.y)
    size = pixels(placed.block.width + 2 * MARGIN), pixels(placed.block.height + 2 * MARGIN)
    wider = np.column_stack([to_page[:, :2], to_page @ (-reach, -reach, 1)])
    window = cv2.warpAffine(darkness, wider, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return np.where(np.pad(_bare_paper(page), (0, 1))[top : top + size[1], left : left + size[0]], window, 0)


@lru_cache(maxsize=32)
def _bare_paper(page: Page) -> Image:
    """Between the head and the foot. Handwriting may run some way out of its own box."""
    bare = np.zeros(printed_page(page).shape, bool)
    bare[pixels(MARGIN + page.head - 1.5) : pixels(MARGIN + FOOT)] = True
    for block, x, y in page.blocks:
        rim = 1.1 if block.columns else MARGIN
        rows = slice(pixels(MARGIN + y - rim), pixels(MARGIN + y + block.height + rim))
        bare[rows, pixels(MARGIN + x - rim) : pixels(MARGIN + x + block.width + rim)] = False
    return bare


def _lines(darkness: Image) -> Image:
    """Thin lines alone, so that a filled bubble does not outweigh them."""
    return cv2.GaussianBlur(cv2.morphologyEx(darkness, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8)), (0, 0), 1)


def _best_place(darkness: Image, lines: Image, corner: Image, reach_mm: float) -> tuple[Image, float]:
    """For the top left corner of `lines`, and how alike they are there."""
    reach = pixels(reach_mm)
    size = lines.shape[1] + 2 * reach, lines.shape[0] + 2 * reach
    start = np.round(corner) - reach
    window = cv2.getRectSubPix(darkness, size, tuple(start + (np.array(size) - 1) / 2))
    _, likeness, _, place = cv2.minMaxLoc(cv2.matchTemplate(_lines(window), lines, cv2.TM_CCOEFF_NORMED))
    return start + place, likeness


def _refined(darkness: Image, lines: Image, corner: Image) -> Image:
    """The affine map on which most tiles agree; along one row of tiles, only a slant."""
    counts = [max(round(side / pixels(_TILE)), 1) for side in lines.shape]
    rows, columns = (
        np.linspace(0, side, count + 1).astype(int) for side, count in zip(lines.shape, counts, strict=True)
    )
    pairs = []
    for (top, bottom), (left, right) in product(pairwise(rows), pairwise(columns)):
        tile, start = lines[top:bottom, left:right], np.array([left, top])
        middle = np.array(tile.shape[::-1]) / 2
        if _has_both_directions(tile):
            place, likeness = _best_place(darkness, tile, corner + start, _FURTHEST_TILE)
            pairs += [(middle + start, middle + place)] * (likeness >= _LEAST_LIKENESS)
    plain = np.array([[1, 0, corner[0]], [0, 1, corner[1]]])
    if len(pairs) < 3:
        return plain
    estimate = cv2.estimateAffine2D if len({own[1] for own, _ in pairs}) > 1 else cv2.estimateAffinePartial2D
    own, scanned = np.array(pairs).transpose(1, 0, 2).copy()
    found = estimate(own, scanned, ransacReprojThreshold=3)[0]
    return plain if found is None or not np.abs(found[:, :2] - np.eye(2)).max() < 0.08 else found


def _unfolded(darkness: Image, cleaned: Image, lines: Image) -> tuple[Image, Image]:
    """A fold down a block shifts a column or two, so each narrow strip is slid into its place."""
    reach, width = pixels(_FURTHEST_TILE), pixels(_STRIP)
    padded, starts = np.pad(_lines(darkness), ((reach, reach), (0, 0))), range(0, lines.shape[1] - width, width // 2)
    fits = [cv2.matchTemplate(padded[:, x : x + width], lines[:, x : x + width], cv2.TM_CCOEFF_NORMED) for x in starts]
    shifts = [(fit.argmax() - reach) * (fit.max() > max(fit[reach, 0] + 0.1, _LEAST_LIKENESS)) for fit in fits]
    columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in lines.shape[::-1]))
    rows += np.interp(columns[0], np.add(starts, width / 2), shifts)
    return cv2.remap(darkness, columns, rows, cv2.INTER_LINEAR), cv2.remap(cleaned, columns, rows, cv2.INTER_LINEAR)


def _has_both_directions(tile: Image) -> bool:
    """A tile of straight lines would match anywhere along them."""
    return bool(min(np.abs(np.diff(tile, axis=axis)).mean() for axis in (0, 1)) > 0.002)
