"""Points on the line that hold mass."""

from fractions import Fraction

from drills import Rng

Places = tuple[Fraction, ...]

# The working of W1, from a quantity `line` that holds the stretches.
AREAS = """$W_1$ is the area between the cumulative distributions. Gap times width, from each point to the next, gives
    $<< dot(line.gaps, line.widths) or 0 >> << line.area | equals >>$."""


def places_or_default(given: Places | None, count: int) -> Places:
    return given or tuple(map(Fraction, range(count)))


def draw_places(rng: Rng, count: int) -> Places:
    return tuple(map(Fraction, sorted(rng.sample(range(8), count))))
