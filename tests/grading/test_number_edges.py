"""Numbers at the edges: arithmetic, near misses, labels and units, and the calculator."""

from fractions import Fraction

import pytest

from drills import Decimal, Whole
from drills.answers.calculator import Calculator
from drills.answers.decorations import Wording
from drills.answers.key import Key, KnownMistake
from drills.answers.kinds import KINDS, judge
from drills.answers.spelling import UnreadableError
from drills.support.rng import Rng

UNWORDED = Wording()


def decimal(key):
    """To three places, with the narrowest range."""
    low, high = (f"{float(key) + step:.3f}" for step in (-0.001, 0.001))
    return Key(type="nat", answer="decimal", key=key, low=low, high=high, places=3)


def whole(key):
    return Key(type="nat", answer="whole", key=str(key))


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        *[("0^2", 0), ("0^1", 0), ("0^0.5", 0), ("sqrt(0)", 0), ("(-2)^3", -8), ("4^0.5", 2)],
        *[("3^200 + 1 - 3^200", 1), ("2^1000 + 1 - 2^1000", 1), ("(1/3)^200 * 3^200", 1), ("sqrt(2)^200/2^100", 1)],
        *[("floor(1.0001^10000)", 2), ("floor(1.000001^1000000)", 2), ("ceil(1000 * 0.9999^10000)", 368)],
        *[("3 * (ln(8)/ln(2)/3)", 3), ("floor(2*ln(e))", 2), ("2e^0", 2), ("(" * 30 + "7" + ")" * 30, 7)],
    ],
)
def test_arithmetic_is_exact(typed, key):
    assert judge(whole(key), typed, UNWORDED).verdict == "correct"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("0^0", "0 to that power"),
        ("0^-1", "0 to that power"),
        ("ln(0)", "not positive"),
        ("1.000001^1000001", "too large"),
        ("1e300*1e300*1e300*1e300*1e300", "too large"),
        ("x5", "'x' is not a number"),
        ("1+" * 9 + "(" * 31 + "5" + ")" * 31, "limit of 30"),
        ("2*x5", "'x' is not a number"),
        ("2x*5", "'*' does not belong"),
        ("5+*2", "'*' does not belong"),
        ("2*3)", "')' does not belong"),
    ],
)
def test_arithmetic_without_a_value_says_why(typed, said):
    assert said in judge(whole(5), typed, UNWORDED).problem


@pytest.mark.parametrize(
    ("key", "typed", "said"),
    [
        ("0.437", "0.43", "too few decimals"),  # cut off
        ("-0.437", "-0.43", "too few decimals"),
        ("0.437", "4.4e-1", "too few decimals"),
        ("0.437", "44%", "too few decimals"),
        ("0.437", "43.7", "a per cent"),
        ("0.437", "44", "a per cent"),
        ("0.437", "43", "a per cent"),
        ("0.437", "43.8", "a per cent"),
        ("0.015", "1.5", "a per cent"),
        ("1", "100", "a per cent"),
        ("0.437", "0.42", ""),
        ("0.437", "0.45", ""),
        ("0.440", "0.43", ""),
        ("0.437", "40%", ""),
        ("0.437", "42%", ""),
        ("0.437", "4.2e-1", ""),
        ("0.437", "4.0e-1", ""),
        ("0.437", "40", ""),
        ("0.437", "-0.43", ""),
        ("0.010", "1", ""),
        ("1.500", "150", ""),
        ("0.190", "0.1", ""),
        ("10.520", "10", "too few decimals"),  # 4.9% below
        ("10.530", "10", ""),
    ],
)
def test_a_near_miss_is_asked_again_and_anything_further_is_wrong(key, typed, said):
    judgement = judge(decimal(key), typed, UNWORDED)
    assert judgement.verdict == ("unreadable" if said else "wrong")
    assert said in judgement.problem


@pytest.mark.parametrize(
    ("asked", "typed", "is_read"),
    [
        ("What is the mean squared error?", "mean error = 5", True),
        ("What is the mean squared error?", "mean gradient = 5", False),
        ("What is the mean squared error?", "MSE = 5", True),
        ("What is the mean squared error?", "SE = 5", True),
        ("What is the mean squared error?", "m = 5", True),
        ("What is the mean squared error?", "w = 5", False),
        ("What is the mean squared error?", "answer:- 5", False),
        ("What is the mean squared error?", "answer:- (5)", True),
        ("What is the mean? Round the variance.", "variance = 5", False),
        ("Give the mean.", "mean = 5", True),
        ("What is the mean squared error now?", "MSE = 5", True),
        ("What is the standard error now?", "SE = 5", True),
        ("What is the mean?", "means = 5", True),
        ("What is the sum?", "sums = 5", True),
        ("What is the distance?", "dis = 5", True),
        (r"What is $\lambda$?", "λ = 5", True),
        ("How many bits per dimension?", "5 bpd", True),
        ("How many bits per dimension?", "5 bits per token", False),
        ("How many nats per token?", "5 nats per token", True),
        ("How many nats per token?", "5 nats per pixel", False),
        ("How many parameters, of a million allowed?", "5 million parameters", False),
    ],
)
def test_a_label_or_a_unit_is_read_only_if_the_question_uses_it(asked, typed, is_read):
    assert judge(whole(5), typed, Wording(asked)).verdict == ("correct" if is_read else "unreadable")


@pytest.mark.parametrize(
    ("key", "typed", "shown"),
    [
        (decimal("0.437"), "answer = 2/3", "0.6666667"),
        (whole(5), "answer = 1,024", "1024"),
        (whole(5), "7x7", "7 × 7"),
        (whole(5), "10^30 - 1", "9" * 30),
        (whole(5), "10^29 + 1/20", "1" + "0" * 29 + ".05"),
        (whole(5), "10^30", "a number beyond 10^30"),
    ],
)
def test_a_number_is_shown_while_it_is_typed(key, typed, shown):
    assert KINDS[key.answer].read(key, typed, Wording("What is the side?")) == shown


def test_what_is_shown_while_typing_does_not_tell_the_size_of_the_key():
    with pytest.raises(UnreadableError, match="can mean 1386"):
        Decimal.read(decimal("1.386"), "1,386", UNWORDED)


@pytest.mark.parametrize(
    ("key", "typed", "verdict"),
    [
        (decimal("138.600"), "138,600", "correct"),
        (decimal("1386.000"), "1,386", "unreadable"),
        (decimal("-1386.000"), "-1,386", "unreadable"),
        (decimal("1386.000"), "1.386", "wrong"),
        (decimal("1386.000"), "1,386e3", "correct"),
        (decimal("1386.000"), "1,386 x 10^3", "correct"),
        (whole(1386), "1.386e3", "correct"),
        (whole(5), "5e300/1e300", "correct"),
        (whole(5), "5e301/1e301", "unreadable"),
        (decimal("0.010"), "0.01 (1/70)", "unreadable"),  # the same to two decimals
        (decimal("0.010"), "0.01 (1/60)", "wrong"),
        (whole(105), "105 (200/2)", "unreadable"),  # within 5%
        (whole(105), "106 (200/2)", "wrong"),
    ],
)
def test_what_has_two_readings_is_not_guessed(key, typed, verdict):
    assert judge(key, typed, UNWORDED).verdict == verdict


def test_only_a_mistake_s_own_value_outweighs_a_doubt():
    slip = KnownMistake(id="slip", message="A slip.", key="43.701")
    key = decimal("0.437").model_copy(update={"mistakes": (slip,)})
    assert [judge(key, typed, UNWORDED).verdict for typed in ("43.701", "43.7")] == ["wrong", "unreadable"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("=2/3", "0.66666667"),
        ("=1/2", "0.5"),
        ("=1.024", "1.024"),
        ("=10^20 - 1", "9" * 20),
        ("=10^20", "1.0000000e+20"),
    ],
)
def test_the_calculator_gives_eight_digits_or_a_whole_number_in_full(typed, shown):
    assert Calculator().work(typed) == f"{typed[1:]} = {shown}"


@pytest.mark.parametrize(
    ("kind", "least", "most"),
    [
        (Decimal(), None, None),
        (Decimal(-1, 1), "-1", "1"),
        (Decimal(-2, 2), None, None),
        (Decimal(0, 1), "0", "1"),
        (Decimal(high=0), None, "0"),
        (Decimal(low=2), "0", None),
        (Whole(low=0), "0", None),
        (Whole(low=1), "1", None),
    ],
)
def test_only_a_bound_that_any_student_would_see_is_stored(kind, least, most):
    assert (kind.stored(None).get("least"), kind.stored(None).get("most")) == (least, most)


def test_the_ends_are_possible_and_a_key_may_be_rounded_half_a_unit_past_them():
    assert [Whole(1, 3).possible(Fraction(value)) for value in range(5)] == [False, True, True, True, False]
    kind = Decimal(Fraction("0.1235"), Fraction("0.8765"))
    keys = map(Fraction, ("0.122", "0.123", "0.877", "0.878"))
    assert [kind.is_within_bounds(key) for key in keys] == [False, True, True, False]


def test_a_slip_that_is_not_whole_keeps_two_decimals():
    assert Whole().key(Whole().settle_slip(Fraction(20, 3))) == "6.67"
    assert (Whole().settle(Fraction(20, 3)), Whole().possible(Fraction(20, 3))) == (None, False)


@pytest.mark.parametrize(
    ("slip", "key", "typed"),
    [(17, "16.667", "17.000"), (44, "0.437", "44.000"), (102, "100.5", "102"), (2, "1.5", "2"), (0, "0.5", "0")],
)
def test_a_whole_slip_keeps_its_zeros_only_where_it_could_pass_for_the_key(slip, key, typed):
    assert Decimal().slip_key(Fraction(slip), Fraction(key)) == typed


def test_values_are_alike_within_one_unit_and_options_are_five_apart():
    kind, key = Decimal(), Fraction(1, 2)
    others = [key + Fraction(units, 1000) for units in (1, 2, 4, 5)]
    assert [kind.accepts(key, other) for other in others] == [True, False, False, False]
    assert [kind.apart(key, other) for other in others] == [False, False, False, True]


def test_options_share_the_fewest_decimals_that_write_them_all():
    assert Decimal().listed([Fraction(1, 2), Fraction(1, 4)]) == ["$0.50$", "$0.25$"]


@pytest.mark.parametrize(
    ("kind", "key", "grain"),
    [
        (Whole(), "37", "1"),
        (Whole(), "700", "100"),
        (Whole(), "448", "64"),
        (Decimal(), "0.7", "0.1"),
        (Decimal(), "0.437", "0.001"),
    ],
)
def test_made_up_options_are_as_round_as_the_key_and_lie_on_both_sides_of_it(kind, key, grain):
    key, rng = Fraction(key), Rng("fillers")
    steps = {(kind.filler(rng, key, key, []) - key) / Fraction(grain) for _ in range(40)}
    assert {step.denominator for step in steps} == {1}
    assert any(step % 2 for step in steps)
    assert min(steps) < 0 < max(steps) < key / Fraction(grain)
    assert 0 not in steps


def test_a_judged_answer_is_echoed_as_its_value():
    assert judge(decimal("0.437"), "3/4", UNWORDED).read_as == "0.75"
