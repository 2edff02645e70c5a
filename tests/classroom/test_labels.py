"""How variants, questions and marks are named to a marker."""

from fractions import Fraction

import pytest

from drills.support.numbers import counted, in_runs, lettered


def test_variants_are_lettered_as_a_spreadsheet_s_columns():
    assert [*map(lettered, (0, 25, 26, 27, 51, 52, 701, 702))] == ["A", "Z", "AA", "AB", "AZ", "BA", "ZZ", "AAA"]


@pytest.mark.parametrize(("numbers", "text"), [([8, 1, 2, 3, 7], "1 to 3, 7, 8"), ([2, 4, 6], "2, 4, 6"), ([], "")])
def test_three_numbers_or_more_make_a_run(numbers, text):
    assert in_runs(numbers) == text


def test_marks_are_counted_to_two_places():
    assert counted(Fraction(2, 3), "mark") == "0.67 marks"
