"""The colours of balls drawn from an urn."""

from collections.abc import Iterator
from fractions import Fraction
from math import factorial, prod
from typing import Annotated, Literal, Self

from drills import (
    Ask,
    Count,
    Form,
    Lesson,
    Mistake,
    Natural,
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
from templates.common.kinds import UNCERTAIN, between
from templates.common.routes import route
from templates.common.sources_chance_and_control import DATA140

COLOURS = ("red", "blue", "green", "white", "black")
_CHANGE = {"without": -1, "with": 0, "polya": 1}  # in the number of balls of the colour just drawn


def coloured(counts: tuple[int, ...]) -> list[str]:
    return [f"{count} {colour}" for count, colour in zip(counts, COLOURS, strict=False) if count]


class UrnDraws(Template):
    """The probability of some colours in draws from an urn, with or without replacement."""

    id, topic = "urn-draws", "probability"
    answer = UNCERTAIN
    difficulty, marks, minutes = 2, 2, 3
    setup = """An urn holds << this.coloured(balls) | listed >> << "ball" if balls[-1] == 1 else "balls" >>. From it,
        << wanted | sum | counted("ball is", "balls are") >> drawn at random, one at a time,
        <% if replacement == "polya" %> and each is put back with one more of its colour.
        <% else %> <<replacement>> replacement. <% endif %>"""
    asks = {
        "one_order": Ask(
            "the probability of drawing << this.coloured(wanted) | join(', then ') >>",
            between(0, 1, places=4),
            why=r"One order has the probability $<< this.quotients | join(' \\times ') >> << one_order | equals >>$.",
        ),
        "orders": Ask(
            "the number of different orders of << this.coloured(wanted) | listed >>",
            Whole(1),
            why=r"""The number of orders is
            $<< wanted | sum >>! / (<< wanted | select | join("! \\, ") >>!) = <<orders>>$.""",
        ),
        "answer": Ask(
            "the probability of drawing << this.coloured(wanted) | listed >> in any order",
            why=r"Together they have $<<orders>> \times << one_order | approx >> << answer | equals >>$.",
        ),
        "same_colour": Ask(
            "the probability that all the balls drawn have one colour",
            why="Adding the chance for each colour gives $<< same_colour | approx >>$.",
        ),
        "some_red": Ask(
            "the probability of at least one red ball",
            why="It is 1 minus the chance of no red ball, which gives $<< some_red | approx >>$.",
        ),
    }
    forms = (
        Form("polya", {"replacement": "polya"}),
        Form("without", {"replacement": "without"}),
        Form("with", difficulty=1, marks=1),
    )
    lesson = Lesson(
        """Multiply the chances draw by draw, updating the urn as you go. Another order of the same colours only
        rearranges the numerators, so it has the same probability. Work out one order, then, and multiply by the number
        of orders.""",
        formula=r"""For $n$ draws with $k_i$ of colour $i$, multiply the probability of one order by
        $n! / (k_1! \, k_2! \cdots)$. At each draw, the chance is the colour's count over the total. Both then fall by 1
        without replacement, stay with replacement, and rise by 1 in Pólya's urn.""",
        names=["hypergeometric", "multinomial", "Polya urn", "balls in a bag", "marbles"],
        source=f"{DATA140}, Random Counts",
    )

    balls: Annotated[Row[Count], at_most(1000, entries=5), also("urn")]
    """How many balls there are of each colour. The first colour is red."""
    wanted: Annotated[Row[Natural], also("drawn")]
    """How many of each colour are to be drawn."""
    replacement: Literal["without", "with", "polya"] = "without"
    """`polya` puts each ball back with another of its colour."""

    @classmethod
    def draw(cls, rng: Rng, form: Form) -> Self:
        wanted = rng.shuffled(rng.choice(((2, 1, 0), (2, 1, 1), (1, 1, 1), (2, 2, 0))))
        return cls.model_validate({"balls": rng.sample(range(2, 8), 3), "wanted": wanted, "replacement": form.id})

    def check(self) -> None:
        require(len(self.balls) == len(self.wanted) > 1, "give both counts for each of two colours or more")
        require(2 <= sum(self.wanted) <= 13, "the limits are 2 and 13 draws")
        require(self.replacement != "without" or sum(self.wanted) <= sum(self.balls), "there are more draws than balls")

    def coloured(self, counts: tuple[int, ...]) -> list[str]:
        return coloured(counts)

    @property
    def quotients(self) -> list[str]:
        """Not reduced, so that the urn's contents can be followed."""
        chances = enumerate(self.in_turn([*zip(self.balls, self.wanted, strict=True)]))
        sizes = ((chance, sum(self.balls) + _CHANGE[self.replacement] * drawn) for drawn, chance in chances)
        return [rf"\frac{{{chance * size}}}{{{size}}}" for chance, size in sizes]

    def in_turn(self, runs: list[tuple[int, int]]) -> list[Fraction]:
        """The chance at each draw, for runs of a kind of ball: how many the urn starts with, and how many are drawn."""
        change = _CHANGE[self.replacement]
        tops = [max(held + change * drawn, 0) for held, length in runs for drawn in range(length)]
        return [Fraction(top, sum(self.balls) + change * drawn) for drawn, top in enumerate(tops)]

    def solve(self) -> Working:
        q, draws = self.working(), sum(self.wanted)
        q.chances = self.in_turn([*zip(self.balls, self.wanted, strict=True)])
        q.one_order, q.orders = prod(q.chances), factorial(draws) // prod(map(factorial, self.wanted))
        q.answer = q.orders * q.one_order
        q.same_colour = sum(prod(self.in_turn([(held, draws)])) for held in self.balls)
        q.some_red = 1 - prod(self.in_turn([(sum(self.balls[1:]), draws)]))
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Every order of the same colours has the same probability, so work out one and count the orders."
        yield from route(self, q, "one_order", "orders", "answer")

    def witness(self) -> Quantities:
        from solvers.witness.listed_draws import drawn_from_an_urn

        return drawn_from_an_urn(self.balls, self.wanted, self.replacement)

    def mistakes(self) -> Iterator[Mistake]:
        yield Mistake("one-order", "You counted only one order.", self.varied(orders=1))
        yield Mistake(
            "all-orders",
            "You counted swaps of balls of one colour as new orders.",
            self.varied(orders=factorial(sum(self.wanted))),
        )
        if self.replacement != "with":
            yield Mistake("unchanged-urn", "You kept the urn the same for every draw.", self.varied(replacement="with"))
        else:
            yield Mistake("not-replaced", "You did not put the balls back.", self.varied(replacement="without"))
