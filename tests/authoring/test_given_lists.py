"""Lists parted by spaces, and per cents."""

import pytest
from pydantic import TypeAdapter, ValidationError

from drills import Distribution, Exact, Matrix, Probability, Row
from drills.authoring.assignments import read_assignments
from drills.support.errors import UsageError


def read(kind, text):
    return TypeAdapter(kind).validate_python(text)


@pytest.mark.parametrize(
    ("kind", "typed", "meant"),
    [
        (Probability, "1%", "0.01"),
        (Probability | None, "12.5 %", "1/8"),
        (Distribution, "0.2 0.8", "0.2,0.8"),
        (Distribution, "20% 80%", "0.2,0.8"),
        (Distribution, "0 1/3 2/3", "0,1/3,2/3"),
        (Row[Exact], "[1 -2  .5]", "1,-2,0.5"),
        (Matrix[Exact], "1 2; 3 4", "1,2;3,4"),
        (Matrix[Exact], "[[1 2]\n [3 4]]", "1,2;3,4"),
        (Matrix[Exact], "(1, 2) (3, 4)", "1,2;3,4"),
        (Matrix[Exact], "1 2 3", "1,2,3"),
    ],
)
def test_what_has_one_reading_is_read(kind, typed, meant):
    assert read(kind, typed) == read(kind, meant)


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        (Exact, "95%", "can mean 0.95 or 95"),
        (Probability, "101%", "from 0 to 1"),
        (Row[Exact], "10 000", "one number or two"),
        (Row[Exact], "1 1/2", "one number or two"),
        (Row[Exact], "1 - 2", "is not a number"),
        (Row[Row[Exact]], "0,2 0,8", "both commas and spaces"),
        (Matrix[Exact], "1 2\n3 4", "is not a number"),
        (Row[Exact], "1 " * 201, "201 entries; the limit is 200"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(kind, typed, cause):
    with pytest.raises(ValidationError, match=cause):
        read(kind, typed)


def test_a_text_of_numerals_stays_one_entry():
    assert read(Row[str], "1 2 3, 4 5") == ("1 2 3", "4 5")


def test_givens_have_a_limit_in_all():
    with pytest.raises(UsageError, match="the limit is 20,000"):
        read_assignments(["x=" + "1," * 10_000])
