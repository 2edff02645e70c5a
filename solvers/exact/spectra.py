"""Eigenvalues of products of covariance matrices, and singular values."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from solvers.exact.reals import dot, sqrt, total

Vector = tuple[Fraction, ...]
Rows = tuple[Vector, ...]


def transposed(rows: Rows) -> Rows:
    return tuple(zip(*rows, strict=True))


def applied(rows: Rows, vector: Sequence[Fraction]) -> Vector:
    return tuple(dot(row, vector) for row in rows)


def product(left: Rows, right: Rows) -> Rows:
    return tuple(applied(transposed(right), row) for row in left)


def difference(left: Sequence[Fraction], right: Sequence[Fraction]) -> Vector:
    return tuple(a - b for a, b in zip(left, right, strict=True))


def length(vector: Sequence[Fraction]) -> Fraction:
    return sqrt(dot(vector, vector))


def diagonal(rows: Rows) -> Vector:
    return tuple(row[place] for place, row in enumerate(rows))


def trace(rows: Rows) -> Fraction:
    return total(diagonal(rows))


def is_diagonal(rows: Rows) -> bool:
    return not any(entry for i, row in enumerate(rows) for j, entry in enumerate(row) if i != j)


def determinant_2x2(rows: Rows) -> Fraction:
    (a, b), (c, d) = rows
    return a * d - b * c


def pivots(symmetric: Rows) -> Vector | None:
    """The positive pivots of elimination, largest first. None unless the matrix is positive semi-definite."""
    found, rest = [], symmetric
    while any(map(any, rest)):
        pivot = max(diagonal(rest))
        if pivot <= 0:
            return None
        line = rest[diagonal(rest).index(pivot)]
        rest = tuple(
            difference(row, [lead * entry / pivot for entry in line]) for row, lead in zip(rest, line, strict=True)
        )
        found.append(pivot)
    return tuple(found)


def eigenvalues(rows: Rows) -> Vector:
    """Of a matrix whose eigenvalues are known to be real and not negative."""
    if is_diagonal(rows):
        return diagonal(rows)
    if len(rows) == 2:
        half, determinant = trace(rows) / 2, determinant_2x2(rows)
        larger = half + sqrt(half**2 - determinant)
        # The quotient is exactly 0 for a singular matrix, and loses no digits of a small eigenvalue.
        return larger, determinant / larger if larger else larger
    return _characteristic_roots(rows)


@lru_cache(maxsize=64)
def _characteristic_roots(rows: Rows) -> Vector:
    import sympy

    roots = sympy.Matrix(rows).charpoly().real_roots(radicals=False)
    return tuple(Fraction(str(root if root.is_Rational else root.evalf(60))) for root in reversed(roots))


def gram(rows: Rows) -> Rows:
    """The smaller of W'W and WW', which share their non-zero eigenvalues."""
    tall = rows if len(rows) >= len(rows[0]) else transposed(rows)
    return product(transposed(tall), tall)


def spectral_norm(rows: Rows) -> Fraction:
    return sqrt(max(eigenvalues(gram(rows))))
