"""Linear equations, and the hard-margin SVM."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from solvers.exact.proximity import Members, Point
from solvers.exact.reals import Rational, dot


def solve_system(matrix: Sequence[Sequence[Rational]], target: Sequence[Rational]) -> Point | None:
    """By Gauss-Jordan elimination. None where the matrix is singular."""
    rows = [[*map(Fraction, row), Fraction(entry)] for row, entry in zip(matrix, target, strict=True)]
    for column in range(len(rows)):
        found = next((place for place in range(column, len(rows)) if rows[place][column]), None)
        if found is None:
            return None
        pivot = [entry / rows[found][column] for entry in rows[found]]
        rows[found] = rows[column]
        rows = [[entry - row[column] * unit for entry, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return tuple(row[-1] for row in rows)


@dataclass(frozen=True)
class Separation:
    w: Point
    b: Fraction
    support: Members
    multipliers: Point

    def margins(self, x: Sequence[Point], y: Sequence[int]) -> list[Fraction]:
        return [label * (dot(self.w, point) + self.b) for point, label in zip(x, y, strict=True)]


def _through(x: Sequence[Point], y: Sequence[int], support: Members) -> Separation | None:
    """The widest margin with these points on its edges, whatever the other points."""
    rows: list[list[Rational]] = [[*(y[j] * dot(x[i], x[j]) for j in support), 1] for i in support]
    labels = [y[place] for place in support]
    solution = solve_system([*rows, [*labels, 0]], [*labels, 0])
    if solution is None:
        return None
    multipliers, b = solution[:-1], solution[-1]
    pulls = [multiplier * label for multiplier, label in zip(multipliers, labels, strict=True)]
    w = tuple(dot(pulls, column) for column in zip(*(x[place] for place in support), strict=True))
    return Separation(w, b, support, multipliers)


@lru_cache(maxsize=16)
def hard_margin(x: tuple[Point, ...], y: tuple[int, ...]) -> Separation | None:
    """The smallest set of points that meets the Karush-Kuhn-Tucker conditions. None where no plane separates."""
    for size in range(2, len(x[0]) + 2):
        for support in combinations(range(len(x)), size):
            found = _through(x, y, support) if len({y[place] for place in support}) == 2 else None
            if found and min(found.multipliers) > 0 and min(found.margins(x, y)) >= 1:
                return found
    return None
