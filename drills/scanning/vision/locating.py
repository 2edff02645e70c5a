"""Finds an answer page in a picture, and sets it upright, flat and evenly lit."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
import zxingcpp

from drills.export.bubbles.blocks import WIDTH
from drills.export.bubbles.pages import CORNERS, HEIGHT, MARK, STAMP
from drills.export.bubbles.stamp import Stamp
from drills.scanning.vision.pixels import MARGIN, SCALE, Image, pixels

_STAMP_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (STAMP.width, STAMP.height) + (STAMP.x, STAMP.y)
_QR = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
_SEARCH_SCALE = 4  # pixels in a mm, near the stamp
_CANDIDATES = 5  # for each corner
_LOOSEST_FIT = 3.0  # mm, between where the corner marks put the stamp and where it is
_INK_OF_A_BLANK_PAGE = 0.0006  # a share of its middle: dust, and no more than a few words


def stamps_in(image: Image) -> dict[Stamp, Image]:
    """With the corners of each. A worn code often yields to smoothing, or to evener light."""
    for view, scale in _views(image):
        symbols = zxingcpp.read_barcodes(view, formats=_QR, try_invert=False)
        found = {stamp: _corners_of(s.position) / scale for s in symbols if (stamp := Stamp.read(s.text))}
        if found:
            return found
    return {}


def _views(image: Image) -> Iterator[tuple[Image, float]]:
    yield image, 1
    if is_blank(image):
        return
    even = (255 * (1 - darkness_of(image, max(image.shape) / 25))).astype(np.uint8)
    for side, blur in ((2200, 1.0), (3000, 0.6), (1700, 0.6), (2600, 1.8)):
        scale = side / max(image.shape)
        view = cv2.GaussianBlur(_resized(even, scale), (0, 0), blur)
        yield view, scale
        yield cv2.threshold(view, 0, 255, cv2.THRESH_OTSU)[1], scale


def _corners_of(position: zxingcpp.Position) -> Image:
    corners = (position.top_left, position.top_right, position.bottom_right, position.bottom_left)
    return np.array([(corner.x, corner.y) for corner in corners], float)


def _resized(image: Image, scale: float) -> Image:
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def is_blank(image: Image) -> bool:
    """As the back of a sheet is."""
    small = darkness_of(_resized(image, 900 / max(image.shape)), 40)
    rows, columns = (size // 16 for size in small.shape)
    return bool(np.mean(small[rows:-rows, columns:-columns] > 0.25) < _INK_OF_A_BLANK_PAGE)


def darkness_of(image: Image, widest_mark: float) -> Image:
    """Against the paper around each pixel, which takes out shadows. What is far darker than paper stays dark."""
    step = max(int(widest_mark / 24), 1)
    small = cv2.medianBlur(cv2.resize(image, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA), 3)
    side = int(widest_mark / step) | 1
    padded = np.pad(small, side, mode="edge")  # or the corner of a shadow at the border would pass for ink
    paper = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))[side:-side, side:-side]
    paper = np.maximum(paper, max(0.3 * float(np.median(paper)), 1)).astype(np.float32)
    return np.clip(1 - image / cv2.resize(paper, image.shape[::-1]), 0, 1)


def frame_in(image: Image, stamp: Image) -> Image | None:
    """The map from mm to pixels. None unless three corner marks agree with the stamp's corners."""
    shrink = _SEARCH_SCALE * STAMP.width / np.linalg.norm(stamp[2] - stamp[0]) * 2**0.5
    if not 0.02 < shrink < 3:
        return None
    marks = _square_marks(darkness_of(_resized(image, shrink), 16 * _SEARCH_SCALE)) / shrink
    fits = (_best_fit(marks, corners) for corners in (stamp, stamp[[0, 3, 2, 1]]))  # a front camera mirrors it
    return next((fit for fit in fits if fit is not None), None)


def flattened(image: Image, to_image: Image) -> Image:
    """The frame and its margin."""
    corners = cv2.perspectiveTransform(np.array([CORNERS], float), to_image)[0]
    if (
        excess := float(np.linalg.norm(corners[3] - corners[0])) / np.hypot(WIDTH, HEIGHT) / SCALE
    ) > 1.3:  # or thin strokes would fall between the samples
        image = cv2.GaussianBlur(image, (0, 0), excess / 2.5)
    to_mm = np.array([[1 / SCALE, 0, 0.5 / SCALE - MARGIN], [0, 1 / SCALE, 0.5 / SCALE - MARGIN], [0, 0, 1]])
    size = pixels(WIDTH + 2 * MARGIN), pixels(HEIGHT + 2 * MARGIN)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(image, to_image @ to_mm, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def without_streaks(image: Image) -> Image:
    """Dirt on a feeder's glass draws a line down the whole page, which no student does."""
    image, widest = image.copy(), max(max(image.shape) // 400, 1)
    for view in (image, image.T):
        profile = np.percentile(view[::8], 75, axis=0).astype(np.uint8)[None]
        streaks = (
            cv2.dilate((profile < 0.96 * cv2.medianBlur(profile, 2 * widest + 1)).astype(np.uint8), np.ones((1, 3)))[0]
            > 0
        )
        clean = np.flatnonzero(~streaks)
        after = np.clip(np.searchsorted(clean, np.flatnonzero(streaks)), 1, len(clean) - 1)
        view[:, streaks] = np.maximum(view[:, clean[after - 1]], view[:, clean[after]])
    return image


def _square_marks(darkness: Image) -> Image:
    """Their centres. Opening takes away text and lines, even where they touch a mark."""
    solid = cv2.morphologyEx((darkness > 0.45).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    solid = cv2.morphologyEx(solid, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    centres = []
    for contour in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, sides, _ = cv2.minAreaRect(contour)
        is_its_size = min(sides) > 0.5 * MARK * _SEARCH_SCALE and max(sides) < min(
            1.8 * min(sides), 2.5 * MARK * _SEARCH_SCALE
        )
        if is_its_size and cv2.contourArea(contour) > 0.8 * sides[0] * sides[1]:
            centres.append(centre)
    return np.add(centres, 0.5).reshape(-1, 2)


def _best_fit(marks: Image, stamp: Image) -> Image | None:
    """The stamp is too small to place the far corners, but it tells good guesses from bad."""
    rough = cv2.estimateAffine2D(_STAMP_CORNERS, stamp, method=cv2.LMEDS)[0]
    guesses = np.array(CORNERS) @ rough[:, :2].T + rough[:, 2]
    nearest = [marks[np.argsort(np.linalg.norm(marks - guess, axis=1))[:_CANDIDATES]] for guess in guesses]
    for corners in ([range(4)], [[c for c in range(4) if c != lost] for lost in range(4)]):
        choices = ((kept, np.array(choice)) for kept in corners for choice in product(*(nearest[c] for c in kept)))
        fits = [_fit(np.array(CORNERS)[list(kept)], choice, stamp) for kept, choice in choices]
        error, best = min(fits, key=lambda fit: fit[0], default=(np.inf, None))
        if error < _LOOSEST_FIT:
            return best
    return None


def _fit(corners: Image, marks: Image, stamp: Image) -> tuple[float, Image | None]:
    """With a corner torn off or under a staple, the stamp stands in for it."""
    if len(np.unique(marks, axis=0)) < len(marks):
        return np.inf, None
    pairs = (corners, marks) if len(corners) == 4 else (np.vstack([corners, _STAMP_CORNERS]), np.vstack([marks, stamp]))
    to_image = cv2.findHomography(*pairs)[0]
    if to_image is None or abs(np.linalg.det(to_image)) < 1e-6:
        return np.inf, None
    found = cv2.perspectiveTransform(np.vstack([marks, stamp])[None], np.linalg.inv(to_image))[0]
    return float(np.linalg.norm(found - np.vstack([corners, _STAMP_CORNERS]), axis=1).max()), to_image
