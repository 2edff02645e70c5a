"""Ink and graphite on a printed page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from drills.export.bubbles.blocks import WIDTH
from drills.export.bubbles.pages import HEIGHT

from .strokes import Stroke

_FINER = 3  # strokes are drawn this much larger, for smooth edges


class Pen(NamedTuple):
    colour: tuple[int, int, int]
    width: float  # mm
    grain: float
    erasable: bool


PENS = {
    "black ballpoint": Pen((35, 33, 40), 0.35, 0.12, True),
    "blue ballpoint": Pen((35, 55, 160), 0.35, 0.12, True),
    "gel": Pen((15, 15, 28), 0.5, 0.03, False),
    "felt tip": Pen((22, 24, 35), 0.9, 0.04, False),
    "HB pencil": Pen((78, 78, 84), 0.55, 0.22, True),
    "hard pencil": Pen((122, 122, 128), 0.4, 0.25, True),
}


@dataclass
class Sheet:
    """An RGB image of a whole page, which is drawn on in place. Strokes are in mm from the frame's corner."""

    image: Image.Image
    dpi: float
    noise: np.random.Generator

    def draw(self, strokes: Sequence[Stroke], pen: Pen, pressure: float = 1, smear: float = 0) -> None:
        """`smear` is how far an eraser has spread the mark, in mm."""
        scale = self.dpi / 25.4
        corner = (complex(*self.image.size) - complex(WIDTH, HEIGHT) * scale) / 2
        paths, margin = [corner + stroke * scale for stroke in strokes], (pen.width + 3 * smear) * scale + 2
        points = np.concatenate(paths)
        left, top = int(points.real.min() - margin), int(points.imag.min() - margin)
        box = (left, top, int(points.real.max() + margin), int(points.imag.max() + margin))
        under = self.image.crop(box)
        trace = self._trace([path - complex(left, top) for path in paths], under.size, pen.width * scale)
        cover = np.asarray(trace.filter(ImageFilter.GaussianBlur(smear * scale))) / 255
        cover = np.clip(cover * self.noise.normal(1, pen.grain, cover.shape), 0, 1.1) * pressure
        ink = np.clip(255 - cover[..., None] * (255 - np.array(pen.colour)), 0, 255).astype(np.uint8)
        self.image.paste(ImageChops.multiply(under, Image.fromarray(ink)), box)

    def _trace(self, paths: Sequence[Stroke], size: tuple[int, int], width: float) -> Image.Image:
        trace = Image.new("L", (size[0] * _FINER, size[1] * _FINER))
        canvas, radius = ImageDraw.Draw(trace), width * _FINER / 2
        for path in paths:
            weights = 232 + 23 * np.sin(self.noise.uniform(0, 6.3) + np.linspace(0, 7, len(path)))
            for (start, end), weight in zip(pairwise(path * _FINER), weights, strict=False):
                canvas.line([start.real, start.imag, end.real, end.imag], int(weight), round(2 * radius))
                canvas.circle((end.real, end.imag), radius - 0.5, int(weight))
        return trace.reduce(_FINER)
