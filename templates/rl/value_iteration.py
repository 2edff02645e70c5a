"""A few sweeps of value iteration on a small Markov decision process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Self

from drills import Claim, Count, Decimal, Exact, Matrix, Mistake, Probability, Quantities, Rng, Row, Template, require
from solvers.exact.reals import mean, total
from solvers.exact.value_iteration import Process, Values, process

_MOST_LABELS = 30
_MOST_SWEEPS = 20

_ACTION_VALUES = r"""<% macro action_values(k, s) %> <% for a, outcomes in this.process.outcomes[s].items() %>
    $Q(s_<<s>>, a_<<a>>) = <% for next, chance, reward in outcomes %> << "" if loop.first else "+" >>
    <% if chance != 1 %> <<chance>> \times ( <% endif %> <<reward>> + <<gamma>> \times
    << history[k][next - 1] | approx >> <% if chance != 1 %> ) <% endif %> <% endfor %>
    << this.process.action_value(s, a, history[k]) | equals >>$, <% endfor %>
    so $V_<< k + 1 >>(s_<<s>>) << history[k + 1][s - 1] | equals >>$. <% endmacro %>"""


class ValueIteration(Template):
    """A state's value after a few sweeps of value iteration."""

    id = "value-iteration"
    topic = "rl"
    answer = Decimal()
    difficulty = 3
    marks = 4
    minutes = 7
    setup = r"""
        A Markov decision process has discount $\gamma = <<gamma>>$ and these transitions. A reward is received on
        the transition, and is not discounted in that step.
        << table(["State", "Action", "Next state", "Probability", "Reward"], this.rows) >>
        <% for end in this.terminals %> State $s_<<end>>$ is terminal, with value 0. <% endfor %>
        Value iteration starts from
        <% if this.start | select | list %> <% for s in this.process.outcomes %>
        $V_0(s_<<s>>) = << this.start[s - 1] >>$<< "." if loop.last else " and" if loop.revindex == 2 else "," >>
        <% endfor %> <% else %> $V_0 = 0$ in every state. <% endif %>
        Its sweeps are synchronous: $V_{k+1}$ is computed from $V_k$ alone.
    """
    ask = "What is $V_<<sweeps>>(s_<<state>>)$?"
    steps = (
        r"""Each sweep gives a state the largest of its action values,
        $$Q(s, a) = \sum_{s'} P(s' \mid s, a) \, (r + \gamma V_k(s')).$$""",
        _ACTION_VALUES
        + """<% for k in range(sweeps) %> <% for s in this.process.outcomes
        if k < sweeps - 1 or s == state %> Sweep << k + 1 >>: << action_values(k, s) >> << next_step >>
        <% endfor %> <% endfor %>""",
    )

    transitions: Matrix[Exact]  # rows of state, action, next state, probability and reward
    gamma: Probability
    sweeps: Count = 1
    state: Count = 1
    values: Row[Exact] | None = None

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        transitions = [row for state in (1, 2) for row in _draw_actions(rng, state)]
        require(any(row[2] == 3 for row in transitions), "the terminal state is never reached")
        values = [*rng.sample(range(1, 7), 2), 0] if rng.chance(0.3) else None
        gamma = rng.choice((0.5, 0.5, 0.8, 0.9))
        drawn = cls.model_validate(
            {"transitions": transitions, "gamma": gamma, "sweeps": 2, "state": rng.integer(1, 2), "values": values}
        )
        _, first, second = (sweep[drawn.state - 1] for sweep in drawn.process.sweeps(drawn.start, 2))
        require(first != second and abs(second) >= 0.1, "the second sweep changes nothing, or gives nearly 0")
        return drawn

    def check(self) -> None:
        require(len(self.transitions[0]) == 5, "a transition is [state,action,next state,probability,reward]")
        labelled = all(label in range(1, _MOST_LABELS + 1) for row in self.transitions for label in row[:3])
        require(labelled, f"states and actions are whole numbers from 1 to the limit of {_MOST_LABELS}")
        require(self.sweeps <= _MOST_SWEEPS, f"sweeps is beyond the limit of {_MOST_SWEEPS}")
        require(all(row[3] >= 0 for row in self.transitions), "a probability is negative")
        outcomes = self.process.outcomes
        for state, actions in outcomes.items():
            for action, listed in actions.items():
                certain = total(outcome.probability for outcome in listed) == 1
                require(certain, f"the probabilities for state {state} and action {action} must sum to 1")
        require(self.state in outcomes, f"state {self.state} has no transitions")
        require(len(self.start) == self.size, f"values needs one entry for each of the {self.size} states")
        ended = not any(self.start[state - 1] for state in self.terminals)
        require(ended, "a state with no transitions is terminal, so its value must be 0")

    @property
    def process(self) -> Process:
        return process(self.transitions, self.gamma)

    @property
    def size(self) -> int:
        return int(max(max(row[0], row[2]) for row in self.transitions))

    @property
    def start(self) -> Values:
        return self.values or (Fraction(),) * self.size

    @property
    def terminals(self) -> list[int]:
        return sorted(set(range(1, self.size + 1)).difference(self.process.outcomes))

    @property
    def rows(self) -> list[list[str | Fraction]]:
        return [[f"$s_{{{s}}}$", f"$a_{{{a}}}$", f"$s_{{{to}}}$", *rest] for s, a, to, *rest in self.transitions]

    def solve(self) -> Quantities:
        history = self.process.sweeps(self.start, self.sweeps)
        return {"history": history, "unchanged": self.start[self.state - 1], **self._named(history)}

    def witness(self) -> Quantities:
        from solvers.witness.planning import iterate

        return self._named(iterate(self.transitions, self.gamma, self.start, self.sweeps))

    def _named(self, history: Sequence[Sequence[Fraction | float]]) -> Quantities:
        each = {f"v_{k}_{s}": value for k, values in enumerate(history) for s, value in enumerate(values, 1)}
        return {"answer": history[-1][self.state - 1], **each}

    def slips(self, sweeps: int, state: int) -> Iterator[Mistake]:
        mdp, start = self.process, self.start
        undiscounted = replace(mdp, gamma=Fraction(1))
        for id, message, history in (
            ("one-short", "You stopped one sweep early.", mdp.sweeps(start, sweeps - 1)),
            ("one-more", "You made one sweep too many.", mdp.sweeps(start, sweeps + 1)),
            ("averaged", "You averaged over the actions, as for a random policy.", mdp.sweeps(start, sweeps, mean)),
            ("in-place", "You used new values within the same sweep.", mdp.sweeps(start, sweeps, in_place=True)),
            ("no-discount", "You left out the discount.", undiscounted.sweeps(start, sweeps)),
        ):
            yield Mistake(id, message, history[-1][state - 1])

    def mistakes(self) -> Iterator[Mistake]:
        return self.slips(self.sweeps, self.state)

    def claims(self) -> Iterator[Claim]:
        yield Claim("answer", "$V_<<sweeps>>(s_<<state>>)$ is << value >>.")
        for k, s in product(range(1, min(self.sweeps, 2) + 1), list(self.process.outcomes)[:2]):
            if (k, s) != (self.sweeps, self.state):
                yield Claim(
                    f"v_{k}_{s}",
                    f"$V_{k}(s_{{{s}}})$ is << value >>.",
                    why=f"{_ACTION_VALUES} << action_values({k - 1}, {s}) >>",
                    wrong=[slip.value for slip in self.slips(k, s)],
                )


def _draw_actions(rng: Rng, state: int) -> list[list[int | Fraction]]:
    """One action with a sure outcome, and one gamble."""
    sure, gamble = rng.shuffled((1, 2))
    chance = rng.choice([Fraction(tenths, 10) for tenths in (2, 4, 5, 5, 6, 8)])
    places, rewards = sorted(rng.sample((1, 2, 3), 2)), rng.shuffled((rng.integer(-4, 1), rng.integer(4, 10)))
    rows: list[list[int | Fraction]] = [
        [state, sure, rng.choice((1, 2, 3 - state, 3)), 1, rng.integer(-1, 5)],
        [state, gamble, places[0], chance, rewards[0]],
        [state, gamble, places[1], 1 - chance, rewards[1]],
    ]
    return sorted(rows)
