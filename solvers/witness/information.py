"""Entropies and classification losses from torch's own, and a split's gain as mutual information."""

from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor, nn
from torch.nn import functional

from solvers.witness.divergences import entropy, in_base, kl
from solvers.witness.numerics import Vector, tensor


def uncertainty(p: Vector, base: str) -> dict[str, float]:
    """Entropy is how far P falls short of the uniform distribution."""
    masses = tensor(p)
    uniform = torch.ones_like(masses) / len(p)
    chosen = torch.arange(len(p)) == masses.argmax()
    most = entropy(uniform, base)
    return {
        "answer": most - kl(masses, uniform, base),
        "most": most,
        "likeliest": int(masses.argmax()) + 1,
        "surprise": kl(chosen.double(), masses, base),
        "coarse": entropy(torch.stack([masses[chosen].sum(), masses[~chosen].sum()]), base),
        "remaining": -kl(masses, torch.where(chosen, masses, masses[~chosen].sum()), base),
    }


def cross_entropy(p: Vector, q: Vector, base: str) -> float:
    """The loss of a classifier that always predicts Q, on a data set whose labels are weighted by P."""
    weights = tensor(p)
    labels = weights.nonzero()[:, 0]
    predictions = tensor(q).log().expand(len(labels), -1)
    return in_base(functional.nll_loss(predictions, labels, weight=weights), base)


def _disagreement(p: Tensor) -> float:
    """The chance that two draws differ in class."""
    return p.outer(p).fill_diagonal_(0).sum().item()


def _least_error(p: Tensor) -> float:
    """Of every constant prediction."""
    return ((1 - torch.eye(len(p), dtype=p.dtype)) @ p).min().item()


def split(children: Sequence[Sequence[int]], impurity: str = "entropy") -> dict[str, float | list[float]]:
    """By entropy, the gain is the divergence of the table of branch and class from independence."""
    joint = tensor(children) / tensor(children).sum()
    branches, classes = joint.sum(1), joint.sum(0)
    if impurity == "entropy":
        before, *within = (entropy(row / row.sum(), "2") for row in (classes, *joint))
        gain, after = kl(joint, branches.outer(classes), "2"), entropy(joint, "2") - entropy(branches, "2")
    else:
        measure = _disagreement if impurity == "gini" else _least_error
        before, *within = (measure(row / row.sum()) for row in (classes, *joint))
        after = (branches @ tensor(within)).item()
        gain = before - after
    return {
        "answer": gain,
        "before": before,
        "after": after,
        "entropies": within,
        "first": within[0],
        "gini": _disagreement(classes),
        "split_information": entropy(branches, "2"),
    }


def softmax_loss(logits: Vector, label: int, temperature: Fraction, smoothing: Fraction) -> dict[str, Tensor]:
    """`label` counts from 0. The rival is the wrong class with the largest logit."""
    leaves = tensor(logits, requires_grad=True)
    scores = leaves / float(temperature)
    loss = nn.CrossEntropyLoss(label_smoothing=float(smoothing))(scores, torch.tensor(label))
    (gradient,) = torch.autograd.grad(loss, leaves)
    p = scores.softmax(0)
    target = p - gradient * float(temperature)  # as the loss layer built it
    rival = leaves.index_fill(0, torch.tensor(label), -torch.inf).argmax()
    found = {"answer": loss, "p": p, "true_p": p[label], "target": target}
    return found | {"gradient": gradient, "rival_slope": gradient[rival]}
