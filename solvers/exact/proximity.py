"""Distances, centroids and nearest neighbours."""

from collections.abc import Sequence
from fractions import Fraction

from solvers.exact.reals import mean, sqrt, total

Point = tuple[Fraction, ...]
Members = tuple[int, ...]

_CLOSEST = Fraction(1, 10**9)


def tied(one: Fraction, other: Fraction) -> bool:
    """Equal, or too nearly so for float64 to be sure which is larger."""
    return abs(one - other) < _CLOSEST


def squared_distance(one: Point, other: Point) -> Fraction:
    return total((a - b) ** 2 for a, b in zip(one, other, strict=True))


def distance(one: Point, other: Point, metric: str = "euclidean") -> Fraction:
    if metric == "manhattan":
        return total(abs(a - b) for a, b in zip(one, other, strict=True))
    return sqrt(squared_distance(one, other))


def centroid(points: Sequence[Point]) -> Point:
    return tuple(map(mean, zip(*points, strict=True)))


def nearest(distances: Sequence[Fraction], count: int = 1) -> Members | None:
    """The places of the smallest, in order, or None where the last of them ties with the next."""
    order = sorted(range(len(distances)), key=distances.__getitem__)
    if count < len(order) and tied(distances[order[count - 1]], distances[order[count]]):
        return None
    return tuple(order[:count])


def assign(x: Sequence[Point], centroids: Sequence[Point], metric: str = "euclidean") -> list[Members] | None:
    """Each centroid's points, or None where a point has no single nearest centroid."""
    owners = [nearest([distance(point, centre, metric) for centre in centroids]) for point in x]
    if None in owners:
        return None
    return [tuple(place for place, owner in enumerate(owners) if owner == (own,)) for own in range(len(centroids))]
