"""A classifier's measures as conditional frequencies among examples written out one by one."""

from collections.abc import Sequence

import torch
from torch import Tensor


def tabulated(counts: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """The row and the column of each example, counted from 1."""
    cells = torch.repeat_interleave(torch.tensor(counts).flatten())
    return cells // len(counts) + 1, cells % len(counts) + 1


def flagged(*counts: int | None) -> tuple[Tensor, Tensor]:
    """Each example's actual and predicted label, from the true and false positives and the false and true negatives."""
    labels = torch.tensor([[1, 1], [0, 1], [1, 0], [0, 0]]).repeat_interleave(torch.tensor(counts), dim=0)
    return labels[:, 0], labels[:, 1]


def of_one_class(actual: Tensor, predicted: Tensor, label: int) -> dict[str, Tensor]:
    alarms = predicted[actual != label] == label
    counts = {"false_positives": alarms.sum(), "true_negatives": (~alarms).sum()}
    return counts | _defined(_measures(actual, predicted, label))


def macro(actual: Tensor, predicted: Tensor, classes: int) -> dict[str, Tensor]:
    each = [_measures(actual, predicted, label) for label in range(1, classes + 1)]
    by_class = {name: torch.stack([one[name] for one in each]) for name in each[0]}
    means = {name: scores.mean() for name, scores in by_class.items()}
    return _defined(means | {"precisions": by_class["precision"], "recalls": by_class["recall"]})


def _defined(found: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: value for name, value in found.items() if not value.isnan().any()}


def _measures(actual: Tensor, predicted: Tensor, label: int) -> dict[str, Tensor]:
    positive, called = actual == label, predicted == label
    right = (positive == called).double()
    return {
        "precision": right[called].mean(),
        "recall": right[positive].mean(),
        "specificity": right[~positive].mean(),
        "f1": torch.cat([right[called], right[positive]]).mean(),  # the Dice overlap of the two sets
        "accuracy": (actual == predicted).double().mean(),
    }
