"""Fitting a Markov chain to observed sequences."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, Self

from drills import (
    Array,
    Ask,
    Form,
    Lesson,
    Mistake,
    NonNegative,
    Quantities,
    Rng,
    Row,
    Step,
    Template,
    Whole,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.reals import ratio, shares
from templates.common.kinds import UNCERTAIN
from templates.common.names import Name
from templates.common.routes import route
from templates.common.sources_chance_and_control import CS228
from templates.graphical_models.outcomes import ONE_ROW_WILL_DO


class ChainEstimate(Template):
    """A transition probability estimated from observed sequences of states."""

    id, topic = "markov-estimate", "graphical-models"
    answer = UNCERTAIN
    setup = """A first-order Markov chain on the states << this.names | listed >> is fitted to
        << "this sequence" if sequences | length == 1 else "these separate sequences" >>. << this.lines | bullets >>
        <% if alpha %> Before normalising, $<<alpha>>$ is added to the count of every possible move.
        <% else %> The fit is by maximum likelihood. <% endif %> There is no end state."""
    asks = {
        "moves": Ask(
            "the number of observed moves from <<source>> to <<target>>",
            Whole(0),
            why="The data have << moves | counted('move') >> from <<source>> to <<target>>.",
        ),
        "departures": Ask(
            "the number of observed moves from <<source>> to any state, itself included",
            Whole(0),
            why="In all, the data have << departures | counted('move') >> from <<source>>.",
        ),
        "answer": Ask(
            "the estimated probability of moving from <<source>> to <<target>>",
            why=r"""The estimate is <% if alpha %> $(<<moves>> + <<alpha>>) / (<<departures>> +
                << this.names | length >> \times <<alpha>>) <% else %> $<<moves>> / <<departures>> <% endif %>
                << answer | equals >>$.""",
        ),
        "matrix": Ask(
            "the estimated transition matrix, with a row for the moves from each state, in the order above",
            Array(UNCERTAIN, "distribution"),
            why="Each row of counts, normalised, gives $<< matrix | matrix >>$.",
        ),
    }
    parts = ("moves", "departures", "answer")
    forms = (Form("counts", when=lambda t: not t.alpha), Form("smoothed", minutes=3))
    interchangeable = ("source", "target")
    lesson = Lesson(
        """Each row of a transition matrix is a distribution of its own, so it is estimated from the moves out of that
        state alone. Count neighbouring pairs, and never join one sequence to the next. Adding a little to every count
        keeps an unseen move from being impossible.""",
        formula=r"""$\hat{P}(j \mid i) = (n_{ij} + \alpha) / (\sum_k n_{ik} + K \alpha)$, where $n_{ij}$ counts the
        moves from $i$ to $j$ and there are $K$ states. Maximum likelihood has $\alpha = 0$.""",
        conventions=[
            """Here there is no end state, so the last state of a sequence is left out of the divisor. Language models
            often count a move to an end marker."""
        ],
        names=["transition counts", "Markov chain MLE", "Laplace smoothing", "bigram counts"],
        source=f"{CS228}, Learning in directed models",
    )

    sequences: Annotated[Row[Row[Name]], ONE_ROW_WILL_DO, at_most(entries=20), also("sequence", "data")]
    """The sequences, with semicolons between them: 'R,S,S;S,R'."""
    source: Annotated[Name, also("from", "i")]
    """The state that is left."""
    target: Annotated[Name, also("to", "j")]
    """The state that is entered."""
    alpha: Annotated[NonNegative, also("smoothing", "pseudo_count")] = Fraction()
    """The pseudo-count added to every move."""
    states: Row[Name] | None = None
    """All the states in order, if some are never seen."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        sequences = tuple(tuple(rng.choice("RST") for _ in range(length)) for length in (10, 8))
        alpha = Fraction(rng.integer(1, 2) if form.id == "smoothed" else 0)
        return cls(sequences=sequences, source=rng.choice("RST"), target=rng.choice("RST"), alpha=alpha)

    def check(self) -> None:
        named = {self.source, self.target}.union(*self.sequences)
        require(named <= {*self.names}, f"the states are {', '.join(self.names)}")
        require(len({*self.names}) == len(self.names) <= 20, "the states must differ, and the limit is 20")
        require(max(map(len, self.sequences)) > 1, "no sequence has a move")
        require(self.alpha or any(self.source in each[:-1] for each in self.sequences), "the source is never left")

    def vet(self) -> None:
        q = self.solve()
        require(0 < q.moves < q.departures != 2 * q.moves, "the share of the moves is 0, a half or 1")

    @property
    def names(self) -> list[str]:
        return [*self.states] if self.states else sorted(set[str]().union(*self.sequences))

    @property
    def lines(self) -> list[str]:
        return [", ".join(each) for each in self.sequences]

    def solve(self) -> Working:
        q, names = self.working(), self.names
        pairs = [pair for each in self.sequences for pair in pairwise(each)]
        q.moves, q.departures = pairs.count((self.source, self.target)), sum(a == self.source for a, _ in pairs)
        q.answer = (q.moves + self.alpha) / (q.departures + len(names) * self.alpha)
        counts = [[pairs.count((a, b)) + self.alpha for b in names] for a in names]
        q.matrix = [*map(shares, counts)] if all(map(any, counts)) else None
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Count neighbouring pairs within each sequence. The last state of a sequence makes no move."
        yield from route(self, q, "moves", "departures", "answer")

    def witness(self) -> Quantities:
        from solvers.witness.chain_powers import fitted

        return fitted(self.sequences, self.states, self.source, self.target, self.alpha)

    def mistakes(self) -> Iterator[Mistake]:
        q, visits = self.solve(), sum(each.count(self.source) for each in self.sequences)
        yield Mistake(
            "visits", "You counted a visit at the end of a sequence as a move.", self.varied(departures=visits)
        )
        yield Mistake(
            "reversed",
            "You counted the moves in the other direction.",
            self.varied(source=self.target, target=self.source),
        )
        moves = sum(len(each) - 1 for each in self.sequences)
        yield Mistake("all-moves", "You divided by the moves from every state.", self.varied(departures=moves))
        if self.alpha:
            once = ratio(q.moves + self.alpha, q.departures + self.alpha)
            yield Mistake("added-once", "You added the pseudo-count to the total only once.", once)
