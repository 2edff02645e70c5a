"""What voting, averaging and resampling do in an ensemble."""

import math
from collections.abc import Iterator
from fractions import Fraction
from math import comb
from typing import Annotated, Final, Self

from drills import (
    Ask,
    Count,
    Decimal,
    Exact,
    Form,
    Lesson,
    Mistake,
    Positive,
    Probability,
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
from solvers.exact.reals import Vector, exp, log, mean, total
from templates.classical.sample_givens import require_one_of
from templates.common.sources_classical import user_guide

Chances = Annotated[Row[Probability], at_most(entries=25)]

_VOTE = """An ensemble of << this.chances | length >> binary classifiers decides by majority vote.
    <% if this.chances | length is even %> A fair coin settles a tie. <% endif %> They err independently, and are
    << "right" if accuracy else "wrong" >> with <% if (accuracy or error)[1:] %> the probabilities
    << (accuracy or error) | listed >>. <% else %> probability << accuracy or error >> each. <% endif %>"""
_AVERAGE = r"""An ensemble averages the predictions of << n or "several" >> models. Each prediction has variance
    $<<variance>>$, and any two have correlation $<<rho>>$."""
_BOOTSTRAP = """Bagging trains a model on << draws or examples >> draws, made uniformly and with replacement from
    <<examples>> training examples."""
_SINGLE: Final = ("nat", "mcq")


class EnsembleVote(Template):
    """The accuracy of a majority vote, the variance of an average of correlated models, or the out-of-bag share."""

    id, topic = "ensemble-vote", "classical"
    answer = Decimal(0, 1)
    difficulty, marks, minutes = 2, 2, 3
    setup = f"<% if examples %> {_BOOTSTRAP} <% elif variance %> {_AVERAGE} <% else %> {_VOTE} <% endif %>"
    asks = {
        "right": Ask("the probability that the vote is right"),
        "wrong": Ask("the probability that the vote is wrong"),
        "unanimous": Ask("the probability that all are right", why="Multiply their probabilities of being right."),
        "averaged": Ask("the variance of the average", Decimal(low=0)),
        "needed": Ask("the least number of models whose average has a variance of at most $<<wanted>>$", Whole(1)),
        "out_of_bag": Ask("the probability that a given example is never drawn"),
        "in_bag": Ask("the probability that a given example is drawn", why="It is $1 - << out_of_bag | approx >>$."),
        "distinct": Ask("the expected number of different examples drawn", Decimal(low=0)),
    }
    parts = ()
    forms = (
        Form("bootstrap", when=lambda t: t.examples, parts=("out_of_bag", "distinct"), types=(*_SINGLE, "multi")),
        Form("models-needed", when=lambda t: t.wanted, difficulty=3, marks=3, types=_SINGLE, backwards=True),
        Form("average", when=lambda t: t.variance, types=_SINGLE),
        Form("vote", minutes=4, types=_SINGLE),
    )
    lesson = Lesson(
        """Combining models helps as far as their errors differ. Independent voters that beat chance equally are right
        more often together, and averaging removes the part of the variance that the models do not share. Bagging makes
        models differ by training each on a resample.""",
        formula=r"""
            - Of $n$ voters, each right with probability $p$, exactly $k$ are right with probability
              $\binom{n}{k} p^k (1 - p)^{n - k}$. Add over $k > n / 2$, with half of any tie.
            - An average of $n$ models, with variance $\sigma^2$ and correlation $\rho$, has variance
              $\rho \sigma^2 + (1 - \rho) \sigma^2 / n$.
            - $m$ draws from $N$ examples miss a given one with probability $(1 - 1 / N)^m$.
        """,
        conventions=[
            r"The out-of-bag share is exact here. Many notes quote its limit for a large set, $1 / e \approx 0.368$.",
        ],
        names=["bagging", "bootstrap", "random forest", "OOB", "Condorcet jury theorem"],
        source=user_guide("Ensemble Methods"),
    )

    n: Annotated[Count | None, at_most(10_000), also("n_estimators", "models")] = None
    """The number of models."""
    accuracy: Chances | None = None
    """For a vote, the probability of being right: one for all `n` classifiers, or one for each."""
    error: Annotated[Chances | None, also("epsilon", "error_rate")] = None
    """The probability of being wrong, in place of `accuracy`."""
    variance: Annotated[Positive | None, also("sigma2", "var")] = None
    """For an average, the variance of one model's prediction."""
    rho: Annotated[Exact, at_most(1), also("correlation")] = Fraction()
    """The correlation between two models' predictions."""
    wanted: Positive | None = None
    """In place of `n`, the variance that the average must not exceed."""
    examples: Annotated[Count | None, at_most(10_000), also("N")] = None
    """For a bootstrap sample, the size of the training set."""
    draws: Annotated[Count, at_most(10_000)] | None = None
    """The size of the bootstrap sample, if it differs."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        if form.id == "bootstrap":
            examples = rng.integer(4, 20)
            return cls(examples=examples, draws=rng.integer(examples // 2 + 1, examples))
        if form.id == "vote":
            n = rng.choice((3, 3, 5))
            return cls(n=n, accuracy=tuple(rng.decimal(0.55, 0.9, 0.05) for _ in range(3 if n == 3 else 1)))
        variance, rho = Fraction(rng.integer(2, 12)), rng.decimal(0.1, 0.6, 0.1)
        if form.id == "average":
            return cls(variance=variance, rho=rho, n=rng.choice((4, 5, 8, 10, 20, 25)))
        return cls(variance=variance, rho=rho, wanted=variance * rho + rng.decimal(0.1, 0.5, 0.05))

    def check(self) -> None:
        require_one_of(accuracy=self.accuracy, error=self.error, variance=self.variance, examples=self.examples)
        require_one_of(n=self.n, wanted=self.wanted)
        require(self.variance or not (self.wanted or self.rho), "rho and wanted go with variance")
        require(self.examples or not self.draws, "draws goes with examples")
        if self.variance and self.wanted:
            require(self.rho >= 0, "wanted needs a correlation of 0 or more")
            reached = self.variance * (self.rho + (1 - self.rho) / 1000) <= self.wanted
            require(reached, "no ensemble, up to the limit of 1,000 models, has so low a variance")
        elif self.variance:
            require(self.n and 1 + (self.n - 1) * self.rho >= 0, "give n, with a correlation of at least -1 / (n - 1)")
        elif not self.examples:
            listed = len(self.accuracy or self.error or ())
            require(listed, "give accuracy or error, variance, or examples")
            require(self.n if listed == 1 else self.n in (None, listed), "give n with one probability, or one for each")
            require((self.n or 0) <= 201, "a vote is limited to 201 classifiers")

    @property
    def sought(self) -> str:
        if self.variance:
            return "needed" if self.wanted else "averaged"
        return "distinct" if self.examples else "right" if self.accuracy else "wrong"

    @property
    def chances(self) -> Vector:
        each = list(self.accuracy or (1 - error for error in self.error or ()))
        return each * (self.n or 1) if len(each) == 1 else each

    def tally(self) -> Vector:
        """The probability that exactly k are right, from k = 0."""
        chances, n = self.chances, len(self.chances)
        if len({*chances}) == 1:
            return [comb(n, k) * chances[0] ** k * (1 - chances[0]) ** (n - k) for k in range(n + 1)]
        masses = [Fraction(1)] + [Fraction()] * n
        for p in chances:
            masses = [mass * (1 - p) + (masses[k - 1] * p if k else 0) for k, mass in enumerate(masses)]
        return masses

    def solve(self) -> Working:
        q = self.working()
        if self.examples:
            q.out_of_bag = (
                exp((self.draws or self.examples) * log(1 - Fraction(1, self.examples)))
                if self.examples > 1
                else Fraction()
            )
            q.in_bag = 1 - q.out_of_bag
            q.distinct = self.examples * q.in_bag
        elif self.variance:
            q.floor, q.private = self.rho * self.variance, (1 - self.rho) * self.variance
            q.averaged = q.floor + q.private / self.n if self.n else None
            if self.wanted:
                q.needed = math.ceil(q.private / (self.wanted - q.floor)) if self.wanted < self.variance else 1
        else:
            masses, n = self.tally(), len(self.chances)
            q.winning, q.unanimous = masses[n // 2 + 1 :], masses[-1]
            q.right = total(q.winning) + (0 if n % 2 else masses[n // 2] / 2)
            q.wrong = 1 - q.right
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        if self.examples:
            yield "Each draw misses a given example with probability $1 - 1 / <<examples>>$, independently."
            yield Step(
                """So it is missed in << (draws or examples) | counted("draw") >> with probability
                $<< out_of_bag | approx >>$.""",
                "out_of_bag",
            )
            yield r"Adding over the examples gives $<<examples>> \times << in_bag | approx >> << distinct | equals >>$."
        elif self.variance:
            yield r"""Of the $n^2$ covariances, $n$ are $\sigma^2$ and the rest are $\rho \sigma^2$. So the average has
                variance $\rho \sigma^2 + (1 - \rho) \sigma^2 / n = <<floor>> + <<private>> / n$."""
            yield (
                """That is at most $<<wanted>>$ when $<<private>> / n \\le << wanted - floor >>$. The least such $n$ is
                <<needed>>."""
                if self.wanted
                else "That is $<< averaged | approx >>$."
            )
        else:
            yield """More than half must be right. From the narrowest majority up, the probabilities are
                << winning | map("approx") | listed >>."""
            text = """Their sum<% if this.chances | length is even %>, with half the probability of a tie,<% endif %> is
                $<< right | approx >>$. The vote is wrong with probability $<< wrong | approx >>$."""
            yield Step(text, ("right", "wrong"))

    def witness(self) -> Quantities:
        from solvers.witness.error_sources import averaging, bootstrap, vote

        return bootstrap(self) if self.examples else averaging(self) if self.variance else vote(self)

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        if self.examples:
            yield Mistake("missed", "You counted the examples that are left out.", self.varied(in_bag=q.out_of_bag))
            limit = self.varied(out_of_bag=exp(Fraction(-(self.draws or self.examples), self.examples)))
            yield Mistake("limit", "You used the limit for a large training set.", limit)
        elif self.variance:
            yield Mistake("independent", "You took the models to be independent.", self.varied(rho=Fraction()))
            yield Mistake("whole", r"You left out the factor $1 - \rho$.", self.varied(private=self.variance))
        else:
            yield Mistake("narrowest", "You counted only the narrowest majority.", self.varied(winning=q.winning[:1]))
            yield Mistake("unanimous", "You required all of them to be right.", self.varied(winning=q.winning[-1:]))
            yield Mistake("mean", "You gave a single classifier's mean.", self.varied(right=mean(self.chances)))
