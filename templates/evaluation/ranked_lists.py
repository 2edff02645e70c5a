"""How good a ranked list of results is."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from drills import (
    Array,
    Ask,
    Claim,
    Count,
    Decimal,
    Form,
    Lesson,
    Mistake,
    Phrase,
    Quantities,
    Rng,
    Step,
    Working,
    also,
    at_most,
    require,
)
from solvers.exact.ranked_lists import average_precision, discounted_gain, first_hit
from solvers.exact.reals import mean, ratio, total
from templates.evaluation.judged_results import JudgedResults

_GAIN = Decimal(low=0)
_DIVISORS = {
    "relevant": "the total number of relevant items",
    "retrieved": "the number of relevant items ranked",
    "capped": "the number of relevant items or of ranks, whichever is less",
}
_MEAN = "the << 'mean ' if this.lists | length > 1 else '' >>"
_CUT = "<< ' at ' ~ k if k else '' >>"


class RankingMetrics(JudgedResults):
    """Precision and recall at k, MRR, average precision, DCG and NDCG of ranked results."""

    id, topic = "ranking-metrics", "evaluation"
    answer = Decimal(0, 1)
    difficulty, marks, minutes = 2, 2, 4
    setup = r"""
        A search engine's results have these relevance grades, from rank 1 down. A grade above 0 is relevant.
        << this.lines | bullets >>
        <% if missed %> The relevant items that it missed have the grades << missed | listed >>.
        <% elif not relevant %> No other item is relevant. <% endif %>
        <% if k %> Every measure has its cut-off at rank <<k>>. The ideal list is made from all the relevant items.
        <% endif %>
        <% if k or divisor != "relevant" %> Average precision divides by << this.divided_by >>. <% endif %>
        <% if find == "ndcg" or this.is_graded or gain != "linear" or discount != "standard" %> In DCG, grade $g$ at
        rank $i$ adds $<< "g" if gain == "linear" else "(2^g - 1)" >> /
        << "\\log_2(i + 1)" if discount == "standard" else "\\max(1, \\log_2 i)" >>$. <% endif %>
    """
    asks = {
        "precision": Ask(
            f"{_MEAN}precision{_CUT}", why="The relevant results come to $<<hits>>$, in $<<depths>>$ ranks."
        ),
        "recall": Ask(f"{_MEAN}recall{_CUT}", why="The relevant results come to $<<hits>>$, out of $<<wanted>>$."),
        "reciprocal_ranks": Ask(kind=Array(answer), question="What is the reciprocal rank of each query?"),
        "mrr": Ask(
            f"{_MEAN}reciprocal rank", why="Each query scores 1 over its first relevant rank: $<<reciprocal_ranks>>$."
        ),
        "average_precisions": Ask(kind=Array(answer), question="What is the average precision of each query?", marks=2),
        "map": Ask(f"{_MEAN}average precision{_CUT} (without interpolation)"),
        "dcg": Ask(f"{_MEAN}DCG{_CUT}", _GAIN),
        "idcg": Ask(f"{_MEAN}ideal DCG{_CUT}", _GAIN),
        "ndcg": Ask(f"{_MEAN}NDCG{_CUT}"),
    }
    forms = (
        Form("ndcg", {"find": "ndcg"}, parts=("dcg", "idcg", "ndcg")),
        Form("mrr", {"find": "mrr"}, difficulty=1, marks=1, minutes=2, parts=(), types=("nat", "mcq")),
        Form("map", parts=("average_precisions", "map"), types=("nat", "mcq", "multi")),
    )
    lesson = Lesson(
        """People read results from the top, so these measures reward putting relevant items early. Reciprocal rank
        looks only at the first hit, and average precision at every hit. DCG also allows grades of relevance, and
        dividing by the best possible DCG makes queries comparable.""",
        formula=r"""
            - At $k$: precision is the hits over $k$, and recall the hits over all relevant items.
            - Reciprocal rank: 1 over the rank of the first hit.
            - Average precision: add the precisions at the hits, and divide by the number of relevant items.
            - $\mathrm{DCG} = \sum_i g_i / \log_2(i + 1)$, for the grade $g_i$ at rank $i$. NDCG divides by the DCG of
              the ideal order.
            - MRR and MAP are means over the queries.
        """,
        conventions=[
            "The gain is the grade, as in scikit-learn. Much work on search uses $2^g - 1$ (`gain=exponential`).",
            r"The original DCG divides by $\log_2 i$ from rank 2 on (`discount=original`).",
            """Average precision divides by all the relevant items. Others divide by those returned
            (`divisor=retrieved`), or by at most $k$ (`divisor=capped`).""",
        ],
        names=["MAP", "mean reciprocal rank", "discounted cumulative gain", "information retrieval", "recommender"],
        source="Manning, Raghavan and Schütze (2008), Introduction to Information Retrieval",
    )

    k: Annotated[Count | None, at_most(1000), also("cutoff", "top_k")] = None
    """The cut-off; by default the whole list."""
    gain: Literal["linear", "exponential"] = "linear"
    """A grade g gains g, or 2^g - 1."""
    discount: Literal["standard", "original"] = "standard"
    """Rank i is divided by log2(i + 1), or by log2(i) from rank 2 on."""
    divisor: Literal["relevant", "retrieved", "capped"] = "relevant"
    """Average precision divides by all relevant items, by those within the cut-off, or by min(k, relevant)."""
    find: Literal["map", "mrr", "ndcg"] = "map"
    """What is asked."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        givens: dict[str, Any] = {"gain": rng.choice(("linear", "exponential")), "k": rng.integer(3, 4)}
        rows = [rng.shuffled((rng.integer(2, 3), *(rng.integer(0, 3) for _ in range(3)), 0))]
        if form.id != "ndcg":
            hits = [
                rng.integer(2, 3) if form.id == "map" else rng.integer(1, 2)
                for _ in range(2 if form.id == "map" else 4)
            ]
            rows = [rng.shuffled([1] * count + [0] * (6 - count)) for count in hits]
            givens = {"relevant": [count + rng.integer(0, 2) for count in hits]} if form.id == "map" else {}
        return cls.model_validate({"relevance": rows, **givens, **form.givens})

    def vet(self) -> None:
        require(0.1 < self.solve()[self.find] < 0.98, "the ranking is nearly perfect, or useless")

    def check(self) -> None:
        super().check()
        whole = all(grade % 1 == 0 for row in self.lists for grade in row)
        require(whole or self.gain == "linear", "exponential gain needs whole grades")

    @property
    def sought(self) -> str:
        return self.find

    @property
    def divided_by(self) -> str:
        return _DIVISORS[self.divisor]

    @property
    def gains_text(self) -> str:
        ranked = [(rank, grade) for rank, grade in enumerate(self.lists[0][: self.k], 1) if grade]
        if len(self.lists) > 1 or not 0 < len(ranked) <= 6:
            return "The discounted gains come to $<< dcg | approx >>$."
        terms = (
            rf"<< {'' if self.gain == 'linear' else '-1 + 2 ** '}this.lists[0][{rank - 1}] >> / "
            rf"\log_2 {rank + 1 if self.discount == 'standard' else max(rank, 2)}"
            for rank, _ in ranked
        )
        return f"The DCG is ${' + '.join(terms)} << dcg | equals >>$."

    def solve(self) -> Working:
        q, tops, pools = self.working(), [row[: self.k] for row in self.lists], self.pools
        q.hits, q.wanted = [sum(map(bool, row)) for row in tops], [*map(len, pools)]
        q.depths = [self.k or len(row) for row in tops]
        q.precision, q.recall = (
            mean(ratio(a, b) or 0 for a, b in zip(q.hits, n, strict=True)) for n in (q.depths, q.wanted)
        )
        q.r_precision = mean(
            ratio(sum(map(bool, row[:n])), n) or 0 for row, n in zip(tops, map(len, pools), strict=True)
        )
        q.firsts = [*map(first_hit, tops)]
        q.reciprocal_ranks = [ratio(1, rank) or Fraction() for rank in q.firsts]
        q.mrr = mean(q.reciprocal_ranks)
        q.divisors = {"relevant": q.wanted, "retrieved": q.hits, "capped": [*map(min, q.wanted, q.depths)]}[
            self.divisor
        ]
        q.average_precisions = [*map(average_precision, tops, q.divisors)]
        q.map, q.ideals = mean(q.average_precisions), [row[: self.k] for row in pools]
        gains, bests = ([discounted_gain(row, self.gain, self.discount) for row in rows] for rows in (tops, q.ideals))
        q.cg, q.dcg, q.idcg = mean(map(total, tops)), mean(gains), mean(bests)
        q.ndcgs = [ratio(a, b) or Fraction() for a, b in zip(gains, bests, strict=True)]
        q.ndcg = q.dcg / q.idcg if len(tops) == 1 else mean(q.ndcgs)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        if self.find == "mrr":
            yield Step(
                "A query scores 1 over the rank of its first relevant result: $<<reciprocal_ranks>>$.",
                "reciprocal_ranks",
            )
            yield "The mean is $<< mrr | approx >>$."
        elif self.find == "map":
            yield "Add the precisions at the ranks of relevant results, and divide by << this.divided_by >>."
            for n, row in enumerate(self.lists):
                ranks = [rank for rank, grade in enumerate(row[: self.k], 1) if grade]
                if ranks:
                    text = "Query <<n>> has $(<<terms>>) / <<by>> << score | equals >>$."
                    terms = Phrase(" + ".join(f"{hits}/{rank}" for hits, rank in enumerate(ranks, 1)))
                    yield Step(text, n=n + 1, terms=terms, by=q.divisors[n], score=q.average_precisions[n])
            yield Step("So the average precisions are $<<average_precisions>>$.", "average_precisions")
            yield "The mean is $<< map | approx >>$."
        else:
            yield Step(self.gains_text, "dcg")
            text = """The ideal list takes the best grades<% if ideals | length == 1 %>, $<< ideals[0] >>$,<% endif %>
                and comes to $<< idcg | approx >>$."""
            yield Step(text, "idcg")
            yield "By query the ratios are $<<ndcgs>>$. " * (len(q.ndcgs) > 1) + "The NDCG is $<< ndcg | approx >>$."

    def witness(self) -> Quantities:
        from solvers.witness.result_lists import evaluate

        return evaluate(self)

    def claims(self) -> Iterator[Claim]:
        if len(self.lists) == 1:  # a false value that is not 1 over a rank would need no working
            wrong = tuple(Fraction(1, rank) for rank in range(1, 5) if rank != self.solve().firsts[0])
            yield Claim("mrr", "The reciprocal rank is << value >>.", self.asks["mrr"].why, wrong=wrong)

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        yield Mistake("retrieved", "You divided by the relevant results returned.", self.varied(divisors=q.hits))
        yield Mistake("all-ranks", "You divided by the number of ranks.", self.varied(divisors=q.depths))
        yield Mistake("precision", "You gave the precision of the whole list.", {"map": q.precision})
        yield Mistake("mean-rank", "You inverted the mean rank.", {"mrr": ratio(1, mean(q.firsts))})
        every = mean(total(Fraction(bool(g), at) for at, g in enumerate(row[: self.k], 1)) for row in self.lists)
        yield Mistake("every-hit", "You counted every relevant result, not just the first.", {"mrr": every})
        lasts = [max((at for at, g in enumerate(row[: self.k], 1) if g), default=0) for row in self.lists]
        yield Mistake("last-hit", "You took the last relevant result, not the first.", self.varied(firsts=lasts))
        other = self.varied(gain="linear" if self.gain == "exponential" else "exponential")
        yield Mistake(
            "gain", "You used the other gain.", other if all(g % 1 == 0 for row in self.lists for g in row) else None
        )
        cut = self.varied(ideals=[sorted(row[: self.k], reverse=True) for row in self.lists])
        yield Mistake("ideal-of-top", "You made the ideal list from the results above the cut-off alone.", cut)
        yield Mistake("uncut", "You did not stop at the cut-off.", self.varied(k=None), ("dcg", "idcg", "ndcg", "map"))
