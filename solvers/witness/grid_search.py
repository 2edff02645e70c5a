"""A grid search that is really run, on a model that counts how often it is trained."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

Candidate = tuple[int, ...]


def _splits(rows: range, folds: int) -> Iterator[tuple[range, range]]:
    """Training and held-out rows, until each row has been held out. One fold is a single validation set."""
    size = len(rows) // max(folds, 2)
    waiting = rows if folds > 1 else rows[:size]
    while waiting:
        held_out, waiting = waiting[:size], waiting[size:]
        # The rows lie on a ring, so the rest are one stretch and need no copying.
        yield range(held_out.stop, held_out.start + len(rows)), held_out


def _search(fit: Callable[[Candidate, range], float], sizes: Sequence[int], rows: range, folds: int) -> Candidate:
    def error(candidate: Candidate) -> float:
        return sum(abs(fit(candidate, training) - held_out[0]) for training, held_out in _splits(rows, folds))

    return min(product(*map(range, sizes)), key=error)


def run(sizes: Sequence[int], folds: int, refit: bool, outer: int) -> tuple[list[int], int]:
    """The fits made in each search, and how many different candidates were trained."""
    fits: list[int] = []
    tried: set[Candidate] = set()

    def fit(candidate: Candidate, rows: range) -> float:
        fits[-1] += 1
        tried.add(candidate)
        return (rows[0] + rows[-1]) / (2 + sum(candidate))  # the rows' mean, shrunk

    data = range(2 * outer * folds)
    for rows in [training for training, _ in _splits(data, outer)] if outer > 1 else [data]:
        fits.append(0)
        best = _search(fit, sizes, rows, folds)
        if refit:
            fit(best, rows)
    return fits, len(tried)
