"""Frequent itemsets, level by level."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Annotated, Literal, Self

from drills import (
    Array,
    Ask,
    Count,
    Form,
    Lesson,
    Mistake,
    Probability,
    Quantities,
    Rng,
    Step,
    Whole,
    Working,
    also,
    require,
)
from templates.classical.baskets import BASKETS, Baskets, draw_transactions
from templates.common.kinds import NO_MSQ

Itemset = frozenset[str]
_MOST_ITEMS, _MOST_FREQUENT = 12, 300


class FrequentItemsets(Baskets):
    """Apriori: frequent, closed and maximal itemsets, candidates, and the number of strong rules."""

    id, topic = "frequent-itemsets", "classical"
    answer = Whole(0)
    difficulty, marks, minutes = 2, 2, 6
    setup = f"""{BASKETS} An itemset is frequent if it is not empty and is in
        << "more than" if strict else "at least" >>
        <% if min_count %> <<min_count>> <% else %> the fraction <<min_support>> <% endif %> of the transactions.
        <% if min_confidence is not none %> A rule is strong if its two sides together are frequent, neither is empty,
        and its confidence is << "more than" if strict else "at least" >> <<min_confidence>>. <% endif %>"""
    asks = {
        "levels": Ask(
            kind=Array(Whole(0)),
            question="How many frequent itemsets are there of each size, from 1 to <<this.reach>>?",
            marks=2,
        ),
        "count": Ask("the number of frequent itemsets"),
        "closed": Ask("the number of closed frequent itemsets"),
        "maximal": Ask("the number of maximal frequent itemsets"),
        "itemsets": Ask(
            kind=Array(Whole(1)),
            question="""<% if transactions %> Number the items << this.items | listed >> from 1. <% endif %>
                What are the frequent itemsets of size <<size>>? Give a row for each, in rising order
                within and between rows.""",
            why="They are among those listed.",
        ),
        "of_size": Ask("the number of frequent itemsets of size <<size>>", why="They are among those listed."),
        "candidates": Ask(
            "the number of candidates of size <<size>> that Apriori keeps after pruning",
            why="A candidate is kept if every subset with one item fewer is frequent.",
        ),
        "rules": Ask("the number of strong rules", why="Try each way to part each frequent itemset in two."),
    }
    forms = (
        Form("closed", {"find": "closed"}, difficulty=3, marks=3, minutes=9, parts=("count", "closed"), types=NO_MSQ),
        Form("count", parts=("levels", "count"), types=NO_MSQ),
    )
    lesson = Lesson(
        """Adding an item to a set can never raise its count. So Apriori works upwards by size, and counts a candidate
        only if all its subsets are frequent. The closed itemsets are enough to recover every frequent set's count,
        while the maximal ones tell only which sets are frequent.""",
        formula=r"""
            - Frequent: its support reaches the threshold.
            - Closed: no larger itemset that contains it has the same count.
            - Maximal: no larger itemset that contains it is frequent.
            - A rule $X \to Y$ has the confidence $\mathrm{count}(X \cup Y) / \mathrm{count}(X)$.
        """,
        conventions=[
            """The threshold is a fraction (`min_support`) or a number of transactions (`min_count`). Reaching it is
            enough, unless `strict=true`.""",
            "The empty set is not counted. Some books count it as frequent.",
        ],
        names=["market basket analysis", "downward closure", "minimum support", "pattern mining"],
        source="Agrawal and Srikant (1994), Fast Algorithms for Mining Association Rules",
    )

    min_support: Annotated[Probability | None, also("min_sup")] = None
    """The least support of a frequent itemset, as a fraction of the transactions."""
    min_count: Annotated[Count | None, also("min_support_count")] = None
    """In place of min_support: the least number of transactions."""
    min_confidence: Annotated[Probability | None, also("min_conf")] = None
    """The least confidence of a strong rule, for `--ask rules`."""
    strict: bool = False
    """Whether support and confidence must exceed their thresholds, and not just reach them."""
    size: Count | None = None
    """The number of items in an itemset, for `--ask itemsets`, `of_size` or `candidates`."""
    find: Literal["count", "closed", "maximal"] = "count"
    """Which frequent itemsets are counted: all, the closed ones or the maximal ones."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        transactions = draw_transactions(rng, "pqrst", rng.integer(5, 7))
        return cls.model_validate({"transactions": transactions, "min_count": rng.integer(2, 3), **form.givens})

    def vet(self) -> None:
        q = self.solve()
        require(6 <= q.count <= 17 and q.maximal < q.closed < q.count, "too few or too many itemsets are frequent")

    def check(self) -> None:
        self.check_baskets()
        require(len(self.items) <= _MOST_ITEMS, f"the limit is {_MOST_ITEMS} different items")
        require(bool(self.min_support) != bool(self.min_count), "give either min_support, above 0, or min_count")
        require((self.size or 1) <= len(self.items), f"size is more than the {len(self.items)} items")

    @property
    def sought(self) -> str:
        return self.find

    @property
    def reach(self) -> int:
        return max(map(len, self.baskets))

    def passes(self, value: Fraction | int, threshold: Fraction | int) -> bool:
        return value > threshold if self.strict else value >= threshold

    def candidates(self, frequent: dict[Itemset, int], size: int) -> list[Itemset]:
        every = map(frozenset, combinations(self.items, size))
        return [each for each in every if size == 1 or all(each - {item} in frequent for item in each)]

    def frequent(self) -> dict[Itemset, int]:
        found: dict[Itemset, int] = {}
        least = self.min_count or (self.min_support or 0) * len(self.baskets)
        for size in range(1, self.reach + 1):
            counts = {each: self.holding(each) for each in self.candidates(found, size)}
            found |= {each: count for each, count in counts.items() if self.passes(count, least)}
        require(len(found) <= _MOST_FREQUENT, f"the limit is {_MOST_FREQUENT} frequent itemsets")
        return found

    def solve(self) -> Working:
        q, found = self.working(), self.frequent()
        q.levels = [sum(len(each) == size for each in found) for size in range(1, self.reach + 1)]
        q.count = sum(q.levels)
        above = {each: [count for other, count in found.items() if each < other] for each in found}
        q.absorbed = [self.written(each) for each in found if found[each] in above[each]]
        q.tops = [self.written(each) for each in found if not above[each]]
        q.closed, q.maximal = q.count - len(q.absorbed), len(q.tops)
        if self.size:
            rows = [sorted(self.items.index(item) + 1 for item in each) for each in found if len(each) == self.size]
            q.itemsets, q.of_size, q.candidates = rows or None, len(rows), len(self.candidates(found, self.size))
        if self.min_confidence is not None:
            confidences = (Fraction(found[whole], found[left]) for whole in found for left in found if left < whole)
            q.rules = sum(self.passes(each, self.min_confidence) for each in confidences)
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Work upwards by size. An itemset can be frequent only if all its subsets are."
        if rows := [[self.written(each), count] for each, count in self.frequent().items()]:
            yield Step('These are frequent: << table(["Itemset", "Count"], rows) >>', rows=rows)
        yield Step("By size, their counts are $<<levels>>$.", "levels")
        yield Step("That is <<count>> in all.", "count")
        text = """One is closed unless a larger itemset that contains it has the same count. That rules out
            <% for each in absorbed %> (<<each>>), <% else %> none, <% endfor %> and leaves <<closed>>."""
        yield Step(text, "closed")
        text = """One is maximal if no larger frequent itemset contains it: << tops | join("; ") or "none" >>.
            That is <<maximal>>."""
        yield Step(text, "maximal")

    def witness(self) -> Quantities:
        from solvers.witness.market_baskets import itemset_census

        return itemset_census(self)

    def mistakes(self) -> Iterator[Mistake]:
        q = self.solve()
        yield Mistake("threshold", "You misjudged those exactly at the threshold.", self.varied(strict=not self.strict))
        yield Mistake("no-singles", "You left out the itemsets of one item.", {"count": q.count - q.levels[0]})
        yield Mistake("pairs-only", "You stopped at pairs.", {"count": sum(q.levels[:2])})
        yield Mistake("empty", "You counted the empty set.", {"count": q.count + 1})
        yield Mistake("confused", "You confused closed with maximal.", {"closed": q.maximal, "maximal": q.closed})
        yield Mistake("all", "You counted every frequent itemset.", {"closed": q.count, "maximal": q.count})
