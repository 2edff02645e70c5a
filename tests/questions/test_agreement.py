"""What the check of a solver against its witness lets pass."""

import math
from fractions import Fraction

import pytest
import sympy

from drills.support.values import agree, plain, spelled


@pytest.mark.parametrize(
    ("exact", "near", "far"),
    [
        (0, "1e-7", "1.01e-7"),
        (1000, "1e-4", "1.01e-4"),
        (10**9, "0.4001", "0.4002"),  # a count that is off by one never passes
        (10**15, "100.4", "100.5"),  # until a float cannot hold it
    ],
)
def test_numbers_agree_to_seven_digits_and_counts_to_the_unit(exact, near, far):
    for side in (-1, 1):
        assert [agree(Fraction(exact), exact + side * Fraction(gap)) for gap in (near, far)] == [True, False]


@pytest.mark.parametrize(
    ("one", "other"),
    [([1, 2], [1, 3]), ([1, 2], [1]), ([1], 1), (["a", "b"], "ab"), (True, 1), ([[1, 2]], [1, 2]), (math.nan,) * 2],
)
def test_every_entry_and_the_shape_must_agree(one, other):
    assert not agree(plain(one), plain(other))
    assert not agree(plain(other), plain(one))


def test_a_value_keeps_thirty_decimals_and_a_short_fraction_stays_exact():
    assert plain(sympy.sqrt(2)) == Fraction("1.414213562373095048801688724210")
    assert plain(3 - Fraction(1, 3 * 10**30)) == 3
    assert plain(Fraction(1, 7**30)) == Fraction(1, 7**30)


def test_what_is_no_value_is_refused():
    with pytest.raises(TypeError, match="is not a number"):
        plain({1, 2})


def test_a_disagreement_shows_decimals():
    assert spelled(plain([Fraction(1, 2), 10**13, [Fraction(1, 3)]])) == "(0.5, 10000000000000, (0.333333333333))"
