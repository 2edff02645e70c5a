"""How far rounding on the way can move an answer, against its derivatives, and the range that comes of it."""

import math
from fractions import Fraction

import pytest

from drills import Array, Decimal, Exact, Mistake, Template, either, exp, greatest, least, log, make_question, sqrt
from drills.authoring.asked import Asked
from drills.authoring.precision import UnfairError, fair_range, require_a_steady_value
from drills.authoring.rounding import Student
from drills.authoring.solved import Solved
from drills.support.observed import bare

X, Y = 10 / 3, 10 / 7


def template_for(formula, kind=None, slips=(), first=lambda n: n / 3):
    class Worked(Template):
        """Of n = 10, and of x, which is written down."""

        id, topic, answer = "worked", "tests", kind or Decimal()
        setup, ask, steps = "$n = <<n>>$.", "What is it?", "So."
        n: Exact = Fraction(10)

        def solve(self):
            q = self.working()
            q.x = first(self.n)
            q.answer = formula(self.n, q.x)
            return q

        def mistakes(self):
            return [Mistake("slip", "You slipped.", value) for value in slips]

    return Worked


def asked(formula, *more, chosen=False):
    return Asked(Solved(template_for(formula, *more)(), chosen=chosen))


@pytest.mark.parametrize(
    ("formula", "halves"),  # of a unit in the third decimal
    [
        (lambda n, x: n / 7, 0),
        (lambda n, x: 100 * x, 100),
        (lambda n, x: x * (n / 7), X + Y),
        (lambda n, x: x / (n / 7), 1 / Y + X / Y**2),
        (lambda n, x: x**3, 3 * X**2),
        (lambda n, x: n / 3 / ((n + 3) / 3), 1 / (X + 1) ** 2),
        (lambda n, x: (n - 8) ** (3 * x), 4 * 1024 * math.log(2)),
        (lambda n, x: sqrt(x - x) + x, 1),
        (lambda n, x: log(x), 1 / X),
        (lambda n, x: exp(x), math.exp(X)),
        (lambda n, x: sqrt(x), 1 / (2 * math.sqrt(X))),
        (lambda n, x: log(x, 2), (1 / X + 1 + math.log2(X)) / math.log(2)),  # as ln x / ln 2
        (lambda n, x: log(n - 2, 2) * 100, 0),
        (lambda n, x: (n + 3) / 3 + x, 2),
        (lambda n, x: (n + Fraction("0.003")) / 3 - n / 3, 0),  # both lose the same digits
        (lambda n, x: -n / 3 + (n + 3) / 3, 0),
        (lambda n, x: n / 300 * 1000, 100),  # 0.0333 keeps three digits
        (lambda n, x: n / 160 * 1000, 0),
        (lambda n, x: n / 64 * 100, 50),  # everyone takes 0.15625 for 0.156
        (lambda n, x: n / 64 * 100 + x, 52),  # and then rounds both terms
        (lambda n, x: sum((n + k) / 13 for k in range(4, 16)), 6),  # three standard deviations of twelve
        (lambda n, x: sum((n + k) / 32 for k in (0, 20, 40, 60)), 4),  # known errors add up in full
        (lambda n, x: x + n / 200 + n / 7, 2),
        (lambda n, x: x + n / 160 + n / 7, 3),  # 0.0625 gives the running sum a fourth decimal to lose
        (lambda n, x: (x + n / 7) * 10, 30),  # the sum is rounded in its turn
        (lambda n, x: x * 3 * 10, 40),  # 10 is short, but the student's 9.999 may not be
        (lambda n, x: 1 * (0 + (n / 7 * 1 + 0)) / 1, 0),  # nobody writes these steps down
        (lambda n, x: abs(-100 * x), 100),
        (lambda n, x: abs(-100 * x) + 100 * x, 202),
        (lambda n, x: greatest(10 * x, 100 * x), 100),
        (lambda n, x: least(100 * x, 10 * x), 10),
        (lambda n, x: either(100 * n / 3, 100 * x), 100),
        (lambda n, x: math.floor(x) * n, 0),
        (lambda n, x: 100 * float(x), 200 / 3),  # hidden from the engine, so x is really rounded
        (lambda n, x: 300 * float(x), 200),
    ],
)
def test_each_rounding_counts_by_its_slope(formula, halves):
    assert [float(reach) * 2000 for reach in asked(formula).reach] == pytest.approx([halves], abs=1e-4)


@pytest.mark.parametrize(
    ("n", "first", "halves"),
    [("1/3", lambda n: n, 100), ("10", lambda n: n / 3 + n / 7, 300)],
)
def test_a_recurring_given_is_rounded_and_so_is_a_sum_that_is_written_down(n, first, halves):
    template = template_for(lambda n, x: 100 * x, first=first)(n=n)
    assert Asked(Solved(template)).reach == pytest.approx([halves / 2000])


@pytest.mark.parametrize(
    ("formula", "rounds", "route", "found"),
    [
        (lambda n, x: 100 * x + 100 * (n / 7), (), 0, 333.3 + 100 * Y),
        (lambda n, x: 100 * x + 100 * (n / 7), ("/",), 0, 333.3 + 142.9),
        (lambda n, x: 1000 * (n / 300), ("/",), 1, 33.3),
        (lambda n, x: log(x, 2), ("/",), 2, math.log2(3.333)),
        (lambda n, x: log(x, 2), ("/",), 1, 1.204 / 0.693),
        (lambda n, x: either(n, 3 * x), ("/",), 1, 9.999),
    ],
)
def test_a_simulated_student_rounds_what_they_write_down(formula, rounds, route, found):
    assert float(bare(Student(rounds, route).work(template_for(formula)())["answer"])) == pytest.approx(found, 1e-12)


def test_a_sum_that_is_written_down_is_rounded_before_more_is_added():
    template = template_for(lambda n, x: x + n / 11, first=lambda n: n / 3 + n / 7)
    assert Asked(Solved(template())).reach == pytest.approx([math.sqrt(3 * 4) / 2000])


def test_a_given_that_ends_is_copied_in_full():
    assert Asked(Solved(template_for(lambda n, x: 100 * n)(n="0.12345"))).reach == [0]


def test_a_student_keeps_as_many_places_as_are_asked_for():
    assert Asked(Solved(template_for(lambda n, x: 100 * x)()).asking("answer", 5)).reach == pytest.approx([0.0005])


@pytest.mark.parametrize(
    ("formula", "kind", "low", "high"),
    [
        (lambda n, x: 100 * x, None, "333.283", "333.383"),
        (lambda n, x: 5 * x, None, "16.664", "16.670"),  # 16.6667 ± 0.0025 reaches 0.0028 from the key
        (lambda n, x: 25 * x, Decimal(places=2), "83.31", "83.35"),
        (lambda n, x: [n / 7, 100 * x], Array(), "[1.428,333.283]", "[1.430,333.383]"),
    ],
)
def test_a_range_covers_the_reach_from_the_unrounded_value(formula, kind, low, high):
    part = make_question(template_for(formula, kind), givens={"n": 10}).parts[0]
    assert (part.low, part.high) == (low, high)


@pytest.mark.parametrize(
    ("formula", "more", "cause"),
    [
        (lambda n, x: 100 * x - 331, (), "by more than 2%"),
        (lambda n, x: [n / 7, 100 * x - 331], (Array(),), "by more than 2%"),
        (lambda n, x: 100 * x, (None, [Fraction("333.383")]), "to a mistake's value"),
        (lambda n, x: 100 * x, (None, [Fraction("333.283")]), "to a mistake's value"),
    ],
)
def test_an_unfair_range_is_turned_down_if_drawn_and_cut_short_if_chosen(formula, more, cause):
    with pytest.raises(UnfairError, match=cause):
        fair_range(asked(formula, *more))
    chosen = asked(formula, *more, chosen=True)
    high, key = fair_range(chosen)["high"].strip("[]").split(",")[-1], chosen.kind.key(chosen.key).strip("[]")
    assert Fraction("0.04") <= Fraction(high) - Fraction(key.split(",")[-1]) <= Fraction("0.046")


@pytest.mark.parametrize(
    ("formula", "more", "high"),
    [
        (lambda n, x: 100 * x - 330, (), "3.384"),
        (lambda n, x: 100 * x, (None, [Fraction("333.384")]), "333.383"),
        (lambda n, x: [n, 100 * x - 331], (Array(),), "[10.001,2.384]"),  # 2% of the largest entry
        (lambda n, x: [n, 100 * x], (Array(), [[11, Fraction("333.34")]]), "[10.001,333.383]"),
        (lambda n, x: n / 700, (), "0.015"),  # one unit is always fair
    ],
)
def test_a_range_that_stays_clear_is_kept_whole(formula, more, high):
    assert fair_range(asked(formula, *more))["high"] == high


def test_a_drawn_statement_s_value_must_be_one_that_a_student_can_recognise():
    with pytest.raises(UnfairError, match="by more than 2%"):
        require_a_steady_value(asked(lambda n, x: 100 * x - 331))
    require_a_steady_value(asked(lambda n, x: 100 * x - 331, chosen=True))
    require_a_steady_value(asked(lambda n, x: 100 * x - 330))
    require_a_steady_value(asked(lambda n, x: 2 * x - Fraction("6.64")))  # under two units
