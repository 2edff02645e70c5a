"""A TD update as regression on the returns of all the short episodes that the policy can produce.

In each episode the agent gets the reward, takes one action, and is paid that action's entry in the table. No target is
written down: it is where gradient descent on those returns comes to rest.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product

import torch
from torch import Tensor, nn

from solvers.witness.numerics import tensor
from solvers.witness.planning import returns
from solvers.witness.set_layers import descend, linear

# From a state's action values to each way in which an action can be picked, as its chance and the action.
Policy = Callable[[Tensor], list[tuple[float, int]]]


def taking(action: int) -> Policy:
    return lambda values: [(1, action)]


def exploring(epsilon: Fraction) -> Policy:
    """A coin decides whether the agent obeys a die with one face for each action, or acts greedily."""

    def picks(values: Tensor) -> list[tuple[float, int]]:
        coin, die, best = ((epsilon, True), (1 - epsilon, False)), range(len(values)), int(values.argmax())
        return [(float(chance) / len(die), face if obeys else best) for (chance, obeys), face in product(coin, die)]

    return picks


def td_step(
    q: Fraction, q_next: Sequence[Fraction], reward: Fraction, gamma: Fraction, alpha: Fraction, policy: Policy | None
) -> dict[str, Tensor]:
    """The table is a linear layer over one-hot states. `policy` is None where the episode ends at once."""
    table = linear([[q, value] for value in q_next])
    state, next_state = torch.eye(2, dtype=torch.float64)
    picks = policy(table(next_state)) if policy else []
    episodes = [(chance, [reward, q_next[action]]) for chance, action in picks if chance] or [(1, [reward])]
    chances = tensor([chance for chance, _ in episodes])
    earned = tensor([returns(rewards, gamma, None)[0] for _, rewards in episodes])
    old, weight = table(state)[0], table.weight
    (slope,) = torch.autograd.grad(chances @ (old - earned).square() / 2, weight)

    def after_a_step(size: Fraction) -> Tensor:
        table.weight = nn.Parameter(descend(weight, slope, size))
        entry: Tensor = table(state)[0]
        return entry

    # The loss has curvature 1, so a step of size 1 lands on its minimum.
    new, target = after_a_step(alpha), after_a_step(Fraction(1))
    found = {"answer": new, "change": new - old, "target": target, "error": -slope[0, 0]}
    return found | ({"following": tensor(sum(chance * q_next[action] for chance, action in picks))} if picks else {})
