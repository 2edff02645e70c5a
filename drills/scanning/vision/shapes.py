"""Tells a tick from a cross or a dash, and a fill from one that is struck through."""

from typing import NamedTuple

import cv2
import numpy as np

from drills.scanning.vision.pixels import SCALE, Image

_BARB_MM2, _ARMS_AT_MM, _OTHER_SLANT = 0.06, 1.0, 0.75


class Stroke(NamedTuple):
    """A mark of thin lines."""

    slant: complex  # near 0 where they run every way; near 1, at twice its angle, for a single line
    arms: int  # that leave its middle

    def differs_from(self, other: "Stroke") -> bool:
        is_mixed = (self._is_a_cross and other._is_a_tick) or (self._is_a_tick and other._is_a_cross)
        return is_mixed or abs(self.slant - other.slant) > _OTHER_SLANT

    @property
    def _is_a_cross(self) -> bool:
        """Or a tick with a line through it. A tick alone leans upright."""
        return self.arms >= 4 and self.slant.real < 0.08

    @property
    def _is_a_tick(self) -> bool:
        return self.arms <= 3 and abs(self.slant) > 0.24


def stroke_of(darkness: Image, ink: Image, within: Image) -> Stroke:
    down, across = np.gradient(darkness)
    edges = (across + 1j * down)[within] ** 2  # squared, so that the two edges of a line agree
    row, column = np.argwhere(ink).mean(axis=0)
    circle = column + 1j * row + _ARMS_AT_MM * SCALE * np.exp(2j * np.pi * np.arange(48) / 48)
    met = ink[np.round(circle.imag).astype(int), np.round(circle.real).astype(int)]
    return Stroke(complex(edges.sum() / max(np.abs(edges).sum(), 1e-9)), int((met & ~np.roll(met, 1)).sum()))


def lines_through(barbs: Image) -> int:
    """How many pairs of them stand opposite each other, about the middle of the image."""
    _, _, sizes, centres = cv2.connectedComponentsWithStats(barbs.astype(np.uint8))
    offsets = centres[1:][sizes[1:, cv2.CC_STAT_AREA] >= _BARB_MM2 * SCALE**2] - np.array(barbs.shape[::-1]) / 2
    directions = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    return int((directions @ directions.T < -0.9).any(axis=0).sum()) // 2
