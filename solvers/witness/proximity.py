"""Neighbours by top-k, centroids by least squares, and linkages by the Lance-Williams recurrence."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from solvers.witness.numerics import Vector, tensor


def distances(one: Tensor, other: Tensor, metric: str = "euclidean") -> Tensor:
    return torch.cdist(one, other, 1 if metric == "manhattan" else 2, "donot_use_mm_for_euclid_dist")


class Neighbours:
    def __init__(self, x: Sequence[Vector], y: Sequence[int], query: Vector, metric: str) -> None:
        self.gaps = distances(tensor([query]), tensor(x), metric)[0]
        self.labels = torch.tensor(y)

    def share(self, label: int, k: int, weighted: bool) -> Tensor:
        gaps, places = self.gaps.topk(k, largest=False)
        votes = (-gaps.log() if weighted else torch.zeros_like(gaps)).softmax(0)
        return votes[self.labels[places] == label].sum()

    def smallest_k(self, label: int) -> int:
        lead = torch.where(self.labels[self.gaps.argsort()] == label, 1, -1).cumsum(0)
        return int((lead > 0).nonzero()[0]) + 1

    def survey(self, label: int, k: int) -> dict[str, Tensor]:
        return {
            "radius": self.gaps.kthvalue(k).values,
            "closest": self.gaps.argmin() + 1,
            "to_class": self.gaps[self.labels == label].min(),
        }


def kmeans(x: Sequence[Vector], centroids: Sequence[Vector], iterations: int) -> dict[str, Tensor]:
    points, start = tensor(x), tensor(centroids)
    centres = start
    for _ in range(iterations):
        members = functional.one_hot(distances(points, centres).argmin(1), len(start)).double()
        centres = torch.linalg.lstsq(members, points, driver="gelsd").solution
    return {
        "centres": centres,
        "sizes": members.sum(0),
        "shifts": (centres - start).norm(dim=1),
        "cost": functional.mse_loss(members @ centres, points, reduction="sum"),
    }


def agglomerate(table: Tensor, start: Sequence[Sequence[int]], linkage: str, count: int) -> list[dict[str, Any]]:
    """The first `count` merges. A merged cluster's row comes from the two rows it replaces, never from its points."""
    table = table.clone()
    members = {place: [place] for place in range(len(table))}

    def join(kept: int, gone: int) -> None:
        rows, sizes = table[[kept, gone]], tensor([len(members[kept]), len(members[gone])])
        spread = {"single": -0.5, "complete": 0.5, "average": 0}[linkage] * (rows[0] - rows[1]).abs()
        table[kept] = table[:, kept] = (sizes / sizes.sum() @ rows if linkage == "average" else rows.mean(0)) + spread
        members[kept] = members[kept] + members.pop(gone)

    for first, *others in start:
        for other in others:
            join(first, other)
    found = []
    for _ in range(count):
        heights = table.tolist()
        height, kept, gone = min((heights[one][other], one, other) for one, other in combinations(members, 2))
        found.append({"height": height, "left": members[kept], "right": members[gone]})
        join(kept, gone)
    return found
