"""Returns from a linear system, policies from torch's distributions, and value iteration as a network."""

import math
from collections.abc import Sequence
from fractions import Fraction

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

from solvers.witness.numerics import tensor
from solvers.witness.set_layers import linear


def returns(rewards: Sequence[Fraction], gamma: Fraction, forever: Fraction | None) -> list[float]:
    """Solves the Bellman equations of a chain with one state for each time, whose last state may loop."""
    moves = torch.ones(len(rewards), dtype=torch.float64).diag(1)
    moves[-1, -1] = forever is not None
    system = torch.eye(len(moves), dtype=torch.float64) - float(gamma) * moves
    found: list[float] = torch.linalg.solve(system, tensor([*rewards, forever or 0])).tolist()
    return found


def boltzmann(values: Sequence[Fraction], temperature: Fraction) -> Tensor:
    chances: Tensor = Categorical(logits=tensor(values) / float(temperature)).probs
    return chances


def epsilon_greedy(values: Sequence[Fraction], epsilon: Fraction) -> Tensor:
    """Sums the joint distribution of the coin that decides whether to explore, and the action."""
    scores = tensor(values)
    branches = Categorical(torch.stack([scores == scores.max(), torch.ones_like(scores)]).double())
    chances: Tensor = tensor([1 - epsilon, epsilon]) @ branches.probs
    return chances


def iterate(
    transitions: Sequence[Sequence[Fraction]], gamma: Fraction, start: Sequence[Fraction] | None, sweeps: int
) -> Tensor:
    """A sweep is a forward pass: a linear layer gives the action values, and max pooling picks among them.

    Row k holds the values after k sweeps, which begin from 0 unless there is a `start`.
    """
    table = tensor(transitions)
    state, action, following = table[:, :3].long().T - 1
    chance, reward = table[:, 3:].T
    states, actions = int(max(state.max(), following.max())) + 1, int(action.max()) + 1
    unit = state * actions + action
    weight = torch.zeros(states * actions, states, dtype=torch.float64)
    weight.index_put_((unit, following), float(gamma) * chance, accumulate=True)
    # An action that a state lacks can never win, and a terminal state is worth 0.
    bias = torch.zeros(states, actions, dtype=torch.float64).index_fill(0, state, -math.inf).flatten()
    bias = bias.index_fill(0, unit, 0).index_add(0, unit, chance * reward)
    network, history = nn.Sequential(linear(weight, bias), nn.MaxPool1d(actions)), [tensor([start or [0] * states])]
    for _ in range(sweeps):
        history.append(network(history[-1]))
    return torch.cat(history).detach()
