"""The paths that a pen takes. A point is a complex number, y downwards; a bubble is the unit circle."""

from random import Random

import numpy as np
from numpy.typing import NDArray

Stroke = NDArray[np.complex128]

HABITS = ("scribble", "spiral", "part fill", "tick", "cross")

# Each pair of digits is a point, across from 0 to 4 and down from 0 to 8.
_GLYPHS = {
    "0": "20 01 05 18 38 44 41 20", "1": "12 20 24 28", "2": "02 10 30 42 25 08 28 48",
    "3": "01 20 42 24 14 45 47 28 07", "4": "20 13 05 25 45,32 35 38", "5": "40 10 10 04 23 45 47 28 07",
    "6": "30 12 05 18 38 45 24 06", "7": "00 20 40 40 24 18", "8": "41 20 01 24 46 28 06 24 41",
    "9": "41 20 02 14 43 40 44 38", ".": "27 37 38 28 27", "-": "04 24 44",
}  # fmt: skip


def jitter(rng: Random, spread: float) -> complex:
    return complex(rng.uniform(-spread, spread), rng.uniform(-spread, spread))


def through(rng: Random, points: list[complex], wobble: float) -> Stroke:
    """Near the points, with rounded corners."""
    path = np.array([point + jitter(rng, wobble) for point in points], np.complex128)
    for cut in (0.2, 0.25):
        steps = np.diff(path)
        inner = np.column_stack([path[:-1] + cut * steps, path[1:] - cut * steps]).ravel()
        path = np.concatenate([path[:1], inner, path[-1:]])
    return path


def mark(rng: Random, habit: str, nib: float) -> list[Stroke]:
    """`nib` is the pen's width, in radii."""
    if habit == "tick":
        tail = complex(0.8, -1) * rng.uniform(0.8, 1.7)
        return [through(rng, [-0.75 - 0.1j, -0.2 + 0.6j, -0.2 + 0.6j, 0.3 - 0.25j, tail], 0.13)]
    if habit == "cross":
        return cross(rng, rng.uniform(0.6, 1))
    if habit == "spiral":
        turns, along = rng.uniform(0.9, 1.5) / nib + 1, np.linspace(0, 1, 160)
        wander = 0.07 * np.sin(along * rng.uniform(10, 30))
        return [(1 - along) * rng.uniform(0.8, 1.05) * np.exp(2j * np.pi * (turns * along + rng.random())) + wander]
    if habit == "part fill":
        if rng.random() < 0.5:
            return [zigzag(rng, nib * 0.8, rng.uniform(0, 0.4))]
        return [zigzag(rng, nib) * rng.uniform(0.55, 0.75)]
    return [zigzag(rng, nib * rng.uniform(0.6, 1.1)) * rng.uniform(0.9, 1.12)]


def zigzag(rng: Random, step: float, stop: float = 0.95) -> Stroke:
    places = enumerate(np.arange(-0.92, stop, step * 0.7))
    points = [complex(x, (-1) ** turn * 1.3 * (1 - x * x) ** 0.5) for turn, x in places]
    return through(rng, points, 0.09) * complex(np.exp(1j * rng.uniform(0.2, 1.1)))


def cross(rng: Random, reach: float) -> list[Stroke]:
    return [through(rng, [-end * reach, 0, end * reach], 0.14) for end in (1 + 1j, -1 + 1j)]


def cancellation(rng: Random, habit: str) -> list[Stroke]:
    """A tick or a cross is scribbled over; a fill may be struck through instead."""
    if habit in ("tick", "cross") or rng.random() < 0.2:
        return [zigzag(rng, rng.uniform(0.2, 0.35)) * rng.uniform(1.4, 1.9)]
    return cross(rng, rng.uniform(1.2, 1.7))[: rng.choice([1, 2, 2])]


def ring(rng: Random) -> list[Stroke]:
    start, radius = rng.uniform(0, 6.3), rng.uniform(1.3, 1.7)
    return [through(rng, [radius * np.exp(1j * (start + 0.6 * step)) for step in range(rng.randint(11, 14))], 0.1)]


def glyph(rng: Random, character: str) -> list[Stroke]:
    """Two units high, about the origin."""
    paths = ([complex(int(x) - 2, int(y) - 4) / 4 for x, y, *_ in map(list, path.split())]
             for path in _GLYPHS[character].split(","))  # fmt: skip
    return [through(rng, path, 0.1) * complex(1, rng.uniform(-0.05, 0.25)) for path in paths]


def word(rng: Random, letters: int) -> Stroke:
    """Joined-up loops, two units to a letter."""
    points: list[complex] = []
    for place in range(letters):
        height = rng.choice([2, 2, 2, 4, -2.5])
        points += [2 * place + point for point in (0j, 1.4 - height * 1j, 0.4 - height * 1j, 1 + 0j)]
    return through(rng, points, 0.35)
