"""A permutation test of groups' marks. It assumes no bell curve, which small groups and easy papers are far from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Together under one class in 20.
_CHANCE_OF_A_TOTAL, _CHANCE_OF_A_QUESTION = 0.035, 0.01
_BATCHES, _DEALS = 20, 200  # in batches, to bound memory
_TIE = 1e-9

Marks = Sequence[Sequence[float]]  # for each student the total, and then each question's


def below_chance(groups: Sequence[Marks], fewest: int) -> list[list[bool]]:
    """For each group and column, whether its mean is lower than dealing the groups again would make it.

    It is held against the lowest of any group, and a question against the lowest of any question, which allows for
    having looked at them all. A group of under `fewest` students is not judged.
    """
    marks = np.array([row for group in groups for row in sorted(map(tuple, group))])  # whatever the sheet's order
    standard = (marks - marks.mean(axis=0)) / np.maximum(marks.std(axis=0), _TIE**0.5)
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    judged = [place for place, group in enumerate(groups) if len(group) >= fewest]
    low = np.zeros((len(groups), marks.shape[1]), dtype=bool)
    if judged:
        seen = np.array([_standing(labels[None], group, standard)[0] for group in judged])
        low[judged] = seen < _bounds(labels, judged, standard) - _TIE
    return [[bool(each) for each in row] for row in low]


def _bounds(labels: NDArray[np.int_], judged: Sequence[int], standard: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each column, the standing that chance seldom falls under."""
    rng = np.random.default_rng(0)  # the same class always gets the same verdict
    batches = (rng.permuted(np.tile(labels, (_DEALS, 1)), axis=1) for _ in range(_BATCHES))
    lowest = np.vstack([np.min([_standing(deals, group, standard) for group in judged], axis=0) for deals in batches])
    total = np.quantile(lowest[:, 0], _CHANCE_OF_A_TOTAL, method="lower")
    question = np.quantile(lowest[:, 1:].min(axis=1), _CHANCE_OF_A_QUESTION, method="lower")
    return np.array([total, *[question] * (standard.shape[1] - 1)])


def _standing(deals: NDArray[np.int_], group: int, standard: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each deal and column, the group's mean in standard errors, so that small and large groups compare."""
    members = (deals == group).astype(float)
    size = members[0].sum()
    return np.asarray(members @ standard / np.sqrt(size * (1 - size / len(standard))))
