"""The steps that the copier and the phone share."""

from random import Random
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # RGB, 8 bits


def shaded(image: Pixels, light: Pixels) -> Pixels:
    """`light` may be small: slow effects with no fine detail are worked out on a small white page."""
    light = light if light.ndim == 3 else np.dstack([light] * 3)
    return cv2.multiply(image, cv2.resize(light.astype(np.uint8), image.shape[1::-1]), scale=1 / 255)


def white(width: int = 300, height: int = 400) -> Pixels:
    return np.full((height, width, 3), 255, np.uint8)


def sensed(rng: Random, image: Pixels, blur: float, noise: float) -> Pixels:
    """Both are standard deviations: in pixels, and in grey levels."""
    grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(image.shape[:2], np.float32) * noise
    return cv2.add(cv2.GaussianBlur(image, (0, 0), blur), cv2.merge([grain.astype(np.int16)] * 3), dtype=cv2.CV_8U)
