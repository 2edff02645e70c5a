from fractions import Fraction

import pytest

from drills.support.numbers import exactly, fixed


@pytest.mark.parametrize(
    ("value", "places", "text"),
    [("2.5", 0, "3"), ("0.125", 2, "0.13"), ("2.675", 2, "2.68"), ("-2.675", 2, "-2.68"), ("-0.001", 2, "0.00")],
)
def test_halves_round_away_from_zero(value, places, text):
    assert fixed(Fraction(value), places) == text


@pytest.mark.parametrize("text", ["0.1", "-0.0625", "1/3", "12"])
def test_exact_values_print_exactly(text):
    assert exactly(Fraction(text)) == text
