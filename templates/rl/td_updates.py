"""One update of Q-learning, SARSA or Expected SARSA."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self

from drills import Claim, Count, Decimal, Exact, Mistake, Probability, Quantities, Rng, Row, Template, require
from solvers.exact.reals import mean
from solvers.exact.temporal_difference import epsilon_greedy_value, updated

if TYPE_CHECKING:
    from solvers.witness.temporal_difference import Policy

_TRANSITION = r"""
    An agent learns a table of action values by << this.method >>, with step size $\alpha = <<alpha>>$ and discount
    $\gamma = <<gamma>>$. It takes action $a$ in state $s$, where $Q(s, a) = <<q>>$, receives reward $<<reward>>$
    and reaches a different state $s'$<% if terminal %>, which is terminal and ends the episode. The table happens
    to hold
    <% else %>, which is not terminal. The table holds <% endif %> these values for $s'$:
    << table(["Action $a'$"] + this.actions, [["$Q(s', a')$"] + q_next | list]) >>
"""


def _steps(next_value: str) -> tuple[str, ...]:
    return (
        r"""The update is $Q \leftarrow Q + \alpha (\text{target} - Q)$, where the target is the reward plus
        $\gamma$ times
        the value of what follows.""",
        f"<% if terminal %> Nothing follows a terminal state, so its value is 0. <% else %> {next_value} <% endif %>",
        r"The target is $<<reward>> + <<gamma>> \times << following | approx >> << target | equals >>$.",
        r"$Q(s, a) \leftarrow <<q>> + <<alpha>> \times (<< target | approx >> - <<q>>) << answer | equals >>$.",
    )


class Update(Template):
    topic = "rl"
    answer = Decimal()
    ask = "What is $Q(s, a)$ after this one update?"
    method: ClassVar[str]

    q: Exact
    alpha: Probability
    reward: Exact
    gamma: Probability
    q_next: Row[Exact]
    terminal: bool = False

    @staticmethod
    def draw_transition(rng: Rng, ending: float) -> dict[str, Any]:
        scale = rng.choice((1, 1, 2))
        return {
            "q": Fraction(rng.integer(-4, 12), scale),
            "alpha": rng.choice((0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6)),
            "reward": rng.choice((-5, -2, -1, 0, 1, 2, 3, 4, 5, 10)),
            "gamma": rng.choice((0.5, 0.6, 0.8, 0.9, 0.9, 0.95)),
            "q_next": [Fraction(value, scale) for value in rng.sample(range(-4, 13), rng.integer(2, 4))],
            "terminal": rng.chance(ending),
        }

    @property
    def actions(self) -> list[str]:
        return [f"$a_{{{number}}}$" for number in range(1, len(self.q_next) + 1)]

    def next_value(self) -> Fraction:
        raise NotImplementedError

    def policy(self) -> "Policy":
        raise NotImplementedError

    def after(self, following: Fraction) -> Fraction:
        return updated(self.q, self.alpha, self.reward + self.gamma * following)

    def solve(self) -> Quantities:
        following = Fraction() if self.terminal else self.next_value()
        target, new = self.reward + self.gamma * following, self.after(following)
        return {
            "answer": new,
            "unchanged": self.q,
            "following": following,
            "target": target,
            "error": target - self.q,
            "change": new - self.q,
        }

    def witness(self) -> Quantities:
        from solvers.witness.temporal_difference import td_step

        return td_step(
            self.q, self.q_next, self.reward, self.gamma, self.alpha, None if self.terminal else self.policy()
        )

    def mistakes(self) -> Iterator[Mistake]:
        found = self.solve()
        yield Mistake(
            "no-old-value",
            "You did not subtract the old value inside the bracket.",
            self.q + self.alpha * found["target"],
        )
        yield Mistake("target-only", "You gave the target, as if the step size were 1.", found["target"])
        yield Mistake(
            "swapped-weights",
            r"You weighted the old value by $\alpha$, not the target.",
            updated(found["target"], self.alpha, self.q),
        )
        if self.terminal:
            yield Mistake(
                "past-the-end",
                "You added a next value after a terminal state.",
                self.after(self.next_value()),
            )
        else:
            yield Mistake(
                "no-discount",
                "You left out the discount.",
                updated(self.q, self.alpha, self.reward + self.next_value()),
            )
            yield from self.rival_methods()

    def rival_methods(self) -> Iterator[Mistake]:
        yield Mistake("maximum", "You used the largest next value, as Q-learning does.", self.after(max(self.q_next)))
        yield Mistake(
            "average",
            "You averaged the next values, as for a uniformly random policy.",
            self.after(mean(self.q_next)),
        )

    def claims(self) -> Iterator[Claim]:
        found = self.solve()
        targets = [self.reward + self.gamma * value for value in (*self.q_next, mean(self.q_next))]
        yield Claim("answer", "After this one update, $Q(s, a)$ is << value >>.")
        yield Claim("target", "The target that $Q(s, a)$ moves towards is << value >>.", wrong=targets)
        yield Claim(
            "error",
            "The TD error (target minus old value) is << value >>.",
            why="$<< target | approx >> - <<q>> << error | equals >>$.",
            wrong=[found["target"], found["change"], *(target - self.q for target in targets)],
        )
        yield Claim(
            "change",
            "The update adds << value >> to $Q(s, a)$.",
            why=r"$<<alpha>> \times << error | approx >> << change | equals >>$.",
            wrong=[
                found["error"],
                self.alpha * found["target"],
                *(self.alpha * (target - self.q) for target in targets),
            ],
        )


class QLearning(Update):
    """One Q-learning update."""

    id = "q-learning"
    method = "Q-learning"
    setup = _TRANSITION
    steps = _steps(r"Q-learning uses the largest next value, $\max_{a'} Q(s', a') = <<following>>$.")

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        return cls(**cls.draw_transition(rng, ending=0.12))

    def next_value(self) -> Fraction:
        return max(self.q_next)

    def policy(self) -> "Policy":
        from solvers.witness.temporal_difference import greedy

        return greedy

    def rival_methods(self) -> Iterator[Mistake]:
        return (mistake for mistake in super().rival_methods() if mistake.id != "maximum")


class Sarsa(Update):
    """One SARSA update."""

    id = "sarsa"
    method = "SARSA"
    setup = _TRANSITION + "<% if not terminal %> In $s'$ it goes on to take action $a_<<action>>$. <% endif %>"
    steps = _steps(r"SARSA uses the action that is really taken next: $Q(s', a_<<action>>) = <<following>>$.")

    action: Count

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        transition = cls.draw_transition(rng, ending=0)
        return cls(**transition, action=rng.integer(1, len(transition["q_next"])))

    def check(self) -> None:
        require(self.action <= len(self.q_next), f"action is a place in q_next, from 1 to {len(self.q_next)}")

    def next_value(self) -> Fraction:
        return self.q_next[self.action - 1]

    def policy(self) -> "Policy":
        from solvers.witness.temporal_difference import taking

        return taking(self.action - 1)


class ExpectedSarsa(Update):
    """One Expected SARSA update under an ε-greedy policy."""

    id = "expected-sarsa"
    method = "Expected SARSA"
    difficulty = 2
    marks = 2
    minutes = 3
    setup = (
        _TRANSITION
        + r"""Its policy is $\varepsilon$-greedy: with probability $\varepsilon = <<epsilon>>$ it picks uniformly
        among all
        the actions, the greedy one included, and otherwise it picks the greedy one."""
    )
    steps = _steps(
        r"""Expected SARSA averages over the policy: $1 - \varepsilon$ times the largest value plus $\varepsilon$
        times the mean, or
        $<< 1 - epsilon >> \times << q_next | max >> + <<epsilon>> \times << (q_next | sum) / (q_next | length) >>
        << following | equals >>$."""
    )

    epsilon: Probability

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        return cls(**cls.draw_transition(rng, ending=0), epsilon=Fraction(rng.choice((1, 2, 2, 3, 4, 5, 6)), 10))

    def next_value(self) -> Fraction:
        return epsilon_greedy_value(self.q_next, self.epsilon)

    def policy(self) -> "Policy":
        from solvers.witness.temporal_difference import exploring

        return exploring(self.epsilon)

    def rival_methods(self) -> Iterator[Mistake]:
        yield from super().rival_methods()
        *others, best = sorted(self.q_next)
        if others:
            following = (1 - self.epsilon) * best + self.epsilon * mean(others)
            yield Mistake(
                "greedy-excluded", "You left the greedy action out of the exploration.", self.after(following)
            )
