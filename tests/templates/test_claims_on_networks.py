"""Claims of understanding whose truth turns on the givens, and givens that settle none."""

import pytest

from drills.authoring.assignments import read_assignments
from drills.authoring.solved import Solved
from tests.support import CATALOGUE

TD = "q=1 alpha=0.5 reward=1 gamma=0.9 q_next=2,4,9"
DESCENT = "optimiser-step optimiser=sgd w=3 rate=0.1 loss=1,-4,0"


def claimed(line):
    id, *givens = line.split()
    solved = Solved(CATALOGUE.template(id)(**read_assignments(givens)))
    solved.verify()
    return {claim.quantity: solved.exact(claim.quantity) for claim in solved.own_claims}


@pytest.mark.parametrize(
    ("line", "quantity", "truth"),
    [
        ("conv-macs n=8 c_in=4 c_out=4 k=3", "grows_with_outputs", True),
        ("conv-macs n=8 c_in=4 c_out=4 k=3 separable=true", "grows_with_outputs", False),
        ("pool-output n=9 k=2", "hides_size", True),
        ("pool-output n=9 k=2 stride=1", "hides_size", False),
        ("reconstruction-mse x=1,2 x_hat=2,2", "ignores_repeats", True),
        ("reconstruction-mse x=1,2 x_hat=2,2 reduction=sum", "ignores_repeats", False),
        (DESCENT, "rests", True),
        (f"{DESCENT} decay=0.5", "rests", False),
        ("discounted-return rewards=1,5 gamma=0.5", "swap_gains", True),
        ("discounted-return rewards=5,1 gamma=0.5", "swap_gains", False),
        ("policy-probability values=1,2 action=1", "sharpens", True),
        ("policy-probability values=1,2 action=1 epsilon=0.2", "sharpens", False),
        (f"q-learning {TD}", "feels_worst", False),
        (f"sarsa {TD} action=1", "feels_worst", True),
        (f"sarsa {TD} action=2", "feels_worst", False),
        (f"expected-sarsa {TD} epsilon=0.3", "feels_worst", True),
        (f"expected-sarsa {TD} epsilon=0.3 terminal=true", "feels_worst", False),
        ("softmax-loss logits=1,2 label=1", "vanishes", True),
        ("softmax-loss logits=1,2 label=1 smoothing=0.1", "vanishes", False),
    ],
)
def test_truth_follows_the_givens(line, quantity, truth):
    assert claimed(line)[quantity] is truth


@pytest.mark.parametrize(
    "line",
    [
        "reconstruction-mse x=1,2 x_hat=1,2",
        "discounted-return rewards=1,5 gamma=0",
        "policy-probability values=2,2 action=1",
        "attention-weights q=0,0 k=[[1,0],[0,1]]",
        "entropy p=0.5,0.5",
    ],
)
def test_nothing_is_claimed_where_both_wordings_would_hold_or_neither(line):
    assert claimed(line) == {}
