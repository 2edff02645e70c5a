"""What the printer and the journey do to a sheet before it is scanned."""

import random
from typing import Any

import augraphy
import cv2
import numpy as np

from .optics import Pixels, shaded, white


def worn(rng: random.Random, page: Pixels, back: Pixels, dpi: int) -> Pixels:
    random.seed(rng.random())  # augraphy draws from the global generators
    np.random.seed(rng.getrandbits(32))
    cv2.setRNGSeed(rng.getrandbits(31))
    effects = [
        (0.3, augraphy.InkBleed(intensity_range=(0.2, 0.5), kernel_size=(3, 3), severity=(0.2, 0.3))),
        (0.5, augraphy.InkMottling(ink_mottling_alpha_range=(0.1, 0.25))),
        (0.3, augraphy.LowInkRandomLines(count_range=(3, 10))),
        (0.4, augraphy.BrightnessTexturize(texturize_range=(0.93, 0.99), deviation=0.03)),
        (0.15, _fold(rng)),
    ]
    if rng.random() < 0.5:
        page = _shown_through(page, back, rng.uniform(0.03, 0.12))
    for chance, effect in effects:
        page = effect(page) if rng.random() < chance else page
    paper = augraphy.NoiseTexturize(sigma_range=(2, 4), turbulence_range=(2, 4))(white() - 10)
    page = shaded(page, paper * np.array([1, rng.uniform(0.985, 1), rng.uniform(0.94, 1)]))
    return _stapled(rng, page, dpi / 25.4) if rng.random() < 0.3 else page


def _fold(rng: random.Random) -> Any:
    angle = rng.choice([0, 90, 90])
    return augraphy.Folding(
        fold_count=1, fold_noise=0.005, fold_angle_range=(angle, angle), gradient_width=(0.03, 0.08),
        gradient_height=(0.001, 0.003), backdrop_color=(255, 255, 255),
    )  # fmt: skip


def _shown_through(page: Pixels, back: Pixels, strength: float) -> Pixels:
    ghost = cv2.GaussianBlur(cv2.resize(back, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA), (0, 0), 0.9)
    return shaded(page, cv2.convertScaleAbs(cv2.flip(ghost, 1), alpha=strength, beta=255 * (1 - strength)))


def _stapled(rng: random.Random, page: Pixels, scale: float) -> Pixels:
    x, y = rng.uniform(5, 14), rng.uniform(13, 23)
    start, end = (int(x * scale), int(y * scale)), (int((x + 9) * scale), int((y - rng.uniform(0, 9)) * scale))
    return cv2.line(page, start, end, (60, 60, 65), round(0.6 * scale), cv2.LINE_AA)
