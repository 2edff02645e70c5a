"""A copier and a phone."""

from random import Random

import augraphy
import cv2
import numpy as np
from PIL import Image

from .optics import Pixels, sensed, shaded, white

DEVICES = {"grey copier": 2, "colour copier": 2, "black-and-white copier": 2, "phone": 4}  # with their weights


def captured(rng: Random, page: Pixels, device: str, dpi: int) -> Image.Image:
    pixels = _photographed(rng, page, dpi) if device == "phone" else _copied(rng, page, dpi)
    image = Image.fromarray(np.rot90(pixels, rng.choice([0, 0, 1, 2, 3])))
    if device == "black-and-white copier":
        threshold = float(np.median(pixels[::8, ::8])) * rng.uniform(0.72, 0.82)
        return Image.fromarray(np.asarray(image.convert("L")) > threshold)
    return image.convert("L") if device == "grey copier" else image


def _copied(rng: Random, page: Pixels, dpi: int) -> Pixels:
    (height, width), scale = page.shape[:2], dpi / 25.4
    skew = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-2, 2), rng.uniform(0.97, 1.01))
    skew[:, 2] += np.array([rng.uniform(-3, 3) * scale, rng.uniform(-3, 3) * scale])
    page = cv2.warpAffine(page, skew, (width, height), borderValue=[rng.choice([250, 235, 60])] * 3)
    if rng.random() < 0.3:
        rollers = augraphy.DirtyRollers(line_width_range=(2, 6))(white() - 55)
        page = shaded(page, 255 - 0.3 * (rollers.max() - rollers))
    for _ in range(rng.randint(0, 80)):
        place = (rng.randrange(width), rng.randrange(height))
        cv2.circle(page, place, round(rng.triangular(0, 0.3, 0) * scale), [rng.randint(30, 160)] * 3, -1, cv2.LINE_AA)
    for _ in range(rng.choice([0, 0, 0, 1, 3])):  # dirt on the feeder's glass
        x = rng.randrange(width)
        streak = page[:, x : x + round(rng.uniform(0.1, 0.35) * scale)]
        streak[:] = streak * rng.uniform(0.45, 0.9)
    page = augraphy.Gamma(gamma_range=(0.8, 1.2))(page)
    return sensed(rng, page, rng.uniform(0.4, 0.8), rng.uniform(1, 4))


def _photographed(rng: Random, page: Pixels, dpi: int) -> Pixels:
    view, size = _view(rng, page.shape[1], page.shape[0])
    desk = augraphy.NoiseTexturize(sigma_range=(4, 10))(white() - 40)
    colour = rng.choice([(0.7, 0.5, 0.3), (0.25, 0.25, 0.28), (0.9, 0.8, 0.6), (1.0, 1.0, 1.0)])
    photo = cv2.resize((desk * np.array(colour)).astype(np.uint8), size)
    cv2.remap(page, *_sources(rng, view, size, page, dpi), cv2.INTER_LINEAR, photo, cv2.BORDER_TRANSPARENT)
    return sensed(rng, shaded(photo, _light(rng)), rng.uniform(0.06, 0.15) * dpi / 25.4, rng.uniform(2, 7))


def _view(rng: Random, width: int, height: int) -> tuple[Pixels, tuple[int, int]]:
    """A pinhole camera's map from the photograph to the page, and the photograph's size."""
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    axis, tilt = rng.uniform(0, 2 * np.pi), np.radians(rng.uniform(0, 25))
    roll = np.radians(rng.uniform(-45, 45) if rng.random() < 0.25 else rng.uniform(-8, 8))
    turn = cv2.Rodrigues(np.array([0, 0, roll]))[0] @ cv2.Rodrigues(tilt * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    space = (corners - corners.mean(0)) @ turn[:, :2].T
    seen = space[:, :2] / (1 + space[:, 2:] / (height * rng.uniform(1.1, 1.6)))
    seen += width * np.array([rng.uniform(0.02, 0.12), rng.uniform(0.02, 0.12)]) - seen.min(0)
    across, down = seen.max(0) + width * rng.uniform(0.02, 0.12)
    return cv2.getPerspectiveTransform(seen.astype(np.float32), corners), (int(across), int(down))


def _sources(rng: Random, view: Pixels, size: tuple[int, int], page: Pixels, dpi: int) -> tuple[Pixels, Pixels]:
    """Where on the curled page each pixel comes from, worked out on a coarse grid."""
    grid = np.dstack(np.meshgrid(*((np.arange(200) + 0.5) * side / 200 for side in size))).astype(np.float32)
    x, y = cv2.split(cv2.perspectiveTransform(grid, view))
    across, down, scale = x / page.shape[1], y / page.shape[0], dpi / 25.4
    y = y + rng.uniform(-1.5, 1.5) * scale * np.sin(np.pi * across) * (1 - down * rng.uniform(0, 2))
    x = x + rng.uniform(-1.5, 1.5) * scale * np.sin(np.pi * down) * (1 - across * rng.uniform(0, 2))
    return cv2.resize(x, size), cv2.resize(y, size)


def _light(rng: Random) -> Pixels:
    light = augraphy.LightingGradient(transparency=rng.uniform(0.6, 0.85))(white())
    if rng.random() < 0.7:
        shadow = augraphy.ShadowCast(
            shadow_vertices_range=(2, 8), shadow_opacity_range=(0.2, 0.5), shadow_iterations_range=(1, 1),
            shadow_blur_kernel_range=(5, 41),
        )  # fmt: skip
        light = shadow(light)
    tint = rng.choice([(1, 1, 1), (1, 0.94, 0.82), (0.92, 0.96, 1)])
    return np.asarray(light / light.max() * rng.uniform(205, 255) * np.array(tint))
