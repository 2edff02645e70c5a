from fractions import Fraction

import pytest

from drills.model.marking import grade
from tests.support import altered, sample

THIRD = Fraction(1, 3)


def choice(type, key):
    return altered(sample("kl", type), key=key, marks=Fraction(2), mistakes=())


@pytest.mark.parametrize("typed", ["a,c", "AC", "c a", "a; c", "a and c", "(A), (C)", "A & C", "ＡＣ", "options a, c."])
def test_ways_to_tick(typed):
    assert grade(choice("msq", "A,C"), typed).marks == 2


@pytest.mark.parametrize("typed", ["b", "(B)", "B)", " b. ", "option b"])
def test_ways_to_choose(typed):
    assert grade(choice("mcq", "B"), typed).marks == 2


@pytest.mark.parametrize("typed", ["a,b", "e", "2", "b or c", "bb", "b/c", "and"])
def test_an_unclear_choice_is_unreadable_and_costs_nothing(typed):
    graded = grade(choice("mcq", "B"), typed, "gate")
    assert (graded.verdict, graded.marks) == ("unreadable", 0)


@pytest.mark.parametrize(
    ("marking", "type", "typed", "verdict", "share"),
    [
        ("plain", "mcq", "B", "wrong", 0),
        ("plain", "msq", "AB", "wrong", 0),
        ("gate", "mcq", "B", "wrong", -THIRD),
        ("gate", "mcq", "", "blank", 0),
        ("gate", "msq", "AB", "wrong", 0),
        ("partial", "mcq", "B", "wrong", 0),
        ("partial", "msq", "ABC", "correct", 1),
        ("partial", "msq", "AB", "partial", 2 * THIRD),
        ("partial", "msq", "ABCD", "partial", 2 * THIRD),
        ("partial", "msq", "AD", "wrong", 0),
        ("partial", "msq", "D", "wrong", 0),
    ],
)
def test_schemes(marking, type, typed, verdict, share):
    graded = grade(choice(type, "A" if type == "mcq" else "A,B,C"), typed, marking)
    assert (graded.verdict, graded.marks) == (verdict, 2 * share)


def test_a_dash_is_a_blank_and_costs_nothing():
    graded = grade(choice("mcq", "B"), "-", "gate")
    assert (graded.verdict, graded.marks) == ("blank", 0)


def test_gate_does_not_penalise_a_typed_answer():
    assert grade(sample("kl", "nat"), "99", "gate").marks == 0
