"""A stored key: what it must look like, its range, the keys that a regrade makes of it, and its limits."""

from fractions import Fraction

import pytest
from pydantic import TypeAdapter, ValidationError

from drills.answers.decorations import Wording
from drills.answers.key import Key
from drills.answers.kinds import judge
from drills.answers.rubric import read_award
from drills.answers.spelling import UnreadableError, in_lines, on_one_line
from drills.answers.tolerance import Tolerance, takes_in_zero, with_tolerance
from drills.model.question import Part

DECIMAL = {"type": "nat", "answer": "decimal", "key": "0.50", "low": "0.49", "high": "0.52", "places": 2}
VECTOR = DECIMAL | {"answer": "array", "key": "[1,2]", "low": "[0.99,1.98]", "high": "[1.01,2.02]"}
WHOLE = {"type": "nat", "answer": "whole", "key": "5"}
MSQ = {"type": "msq", "answer": "choice", "key": "A,C", "options": ("p", "q", "r", "s")}
FORMULA = {"type": "formula", "answer": "formula", "key": "x", "variables": ("x",), "points": ("1", "2")}


def part(fields, *slips, **changes):
    mistakes = [{"id": f"slip-{place}", "message": "A slip.", "key": key} for place, key in enumerate(slips)]
    return Part(**fields | changes, marks=1, solution=(), mistakes=mistakes)


def written(points):
    return Key(type="written", answer="rubric", key="", rubric=[{"text": "A point.", "marks": 1}] * points)


def judged(key, typed):
    return judge(key, typed, Wording())


@pytest.mark.parametrize(
    ("fields", "changes", "said"),
    [
        (WHOLE, {"type": "formula"}, "do not fit the type"),
        (WHOLE, {"options": ("p", "q")}, "do not fit the type"),
        (DECIMAL, {"low": None}, "not within its range"),
        (DECIMAL, {"high": None}, "not within its range"),
        (DECIMAL, {"low": "0.51"}, "not within its range"),
        (DECIMAL, {"key": "inf", "low": "inf", "high": "inf"}, "not within its range"),
        (VECTOR, {"high": "[1.01,1.99]"}, "not within its range"),
        (VECTOR, {"high": "[1.01]"}, "not within its range"),
        (FORMULA, {"points": ("1", "2 3")}, "a value for each variable"),
        (DECIMAL, {"places": 29}, "28"),
        (WHOLE, {"key": "1" * 2001}, "2000"),
    ],
)
def test_a_damaged_key_is_refused(fields, changes, said):
    with pytest.raises(ValidationError, match=said):
        part(fields, **changes)


@pytest.mark.parametrize("end", ["low", "high"])
def test_a_range_may_end_at_its_key(end):
    assert judged(part(DECIMAL, **{end: "0.50"}), "0.5").verdict == "correct"


@pytest.mark.parametrize(
    ("key", "spaced", "accepted"),
    [
        (part(DECIMAL), "0.50", "0.49 to 0.52"),
        (part(VECTOR), "[1, 2]", "in turn ± 0.01, 0.02"),
        (part(VECTOR, low="[0.98,1.98]"), "[1, 2]", "each entry ± 0.02"),
        (part(VECTOR, key="[1]", low="[0.99]", high="[1.01]"), "[1]", "each entry ± 0.01"),
        (part(VECTOR, low=None, high=None), "[1, 2]", ""),
        (part(MSQ), "A,C", ""),
    ],
)
def test_how_a_key_and_its_range_are_printed(key, spaced, accepted):
    assert (key.spaced_key, key.accepted) == (spaced, accepted)


def test_every_entry_must_lie_in_the_range_of_the_key_or_of_a_mistake():
    key = part(VECTOR, "[5,6]")
    assert [key.accepts([Fraction(1), Fraction(second)]) for second in (1, 2, 3)] == [False, True, False]
    assert [bool(judged(key, f"5 {second}").mistakes) for second in (5, 6.02, 7)] == [False, True, False]


@pytest.mark.parametrize(
    ("fields", "other", "ends"),
    [
        (DECIMAL, "0.70", ("0.68", "0.72")),
        (VECTOR, "[3,4]", ("[2.99,3.98]", "[3.01,4.02]")),
        (DECIMAL, "inf", (None, None)),
        (WHOLE, "6", (None, None)),
    ],
)
def test_another_key_is_allowed_as_much_rounding(fields, other, ends):
    rival = part(fields).rival(other)
    assert (rival.key, rival.low, rival.high) == (other, *ends)


def test_a_wider_range_drops_only_the_mistakes_that_it_takes_in():
    wider = part(DECIMAL, "0.55", "0.70").within([Fraction(1, 10)])
    assert (wider.low, wider.high, [mistake.key for mistake in wider.mistakes]) == ("0.40", "0.60", ["0.70"])


def test_only_a_formula_or_prose_may_hold_any_letter():
    assert [part(fields).is_free_text for fields in (FORMULA, WHOLE, MSQ)] == [True, False, False]


@pytest.mark.parametrize(("typed", "said"), [("e", "type the letters from A to D"), ("a,c,a", "a letter comes twice")])
def test_letters_that_are_not_read_say_why(typed, said):
    assert said in judged(part(MSQ), typed).problem


@pytest.mark.parametrize(("points", "entry", "marks"), [(4, "1,5", "1.5"), (5, "0,5", "0.5"), (5, "2,0", "2")])
def test_a_marker_s_comma_is_a_decimal_mark_where_it_cannot_part_two_points(points, entry, marks):
    assert read_award(written(points), entry) == (Fraction(marks), "")


@pytest.mark.parametrize(("points", "entry"), [(5, "1,5"), (2, "1,3")])
def test_a_marker_s_comma_is_refused_where_it_may_part_two_points(points, entry):
    with pytest.raises(UnreadableError, match="can be marks or two points"):
        read_award(written(points), entry)


def test_a_tolerance_in_per_cent_is_a_share_of_each_entry():
    wider = with_tolerance(part(VECTOR), "10%")
    assert (wider.low, wider.high) == ("[0.90,1.80]", "[1.10,2.20]")


def test_a_tolerance_takes_in_zero_though_one_entry_is_zero_already():
    key = part(VECTOR, key="[0,2]", low="[-0.01,1.99]")
    assert [takes_in_zero(with_tolerance(key, tolerance)) for tolerance in ("1", "2")] == [False, True]


@pytest.mark.parametrize("tolerance", ["-1", "wide", "2%%", True])
def test_a_tolerance_is_a_distance_or_a_share(tolerance):
    with pytest.raises(ValidationError, match="must be a distance"):
        TypeAdapter(Tolerance).validate_python(tolerance)


@pytest.mark.parametrize(("length", "verdict"), [(500, "correct"), (501, "unreadable"), (900, "unreadable")])
def test_an_answer_past_the_limit_is_still_past_it_once_stored(length, verdict):
    key = part(WHOLE)
    assert judged(key, key.kept("5".ljust(length))).verdict == verdict


@pytest.mark.parametrize(("length", "verdict"), [(10_000, "pending"), (10_001, "unreadable")])
def test_a_written_answer_has_its_own_limit(length, verdict):
    assert judged(written(1), "a" * length).verdict == verdict


def test_a_long_word_is_quoted_in_part():
    assert f"'{'q' * 20}…' is not a number" in judged(part(WHOLE), "q" * 30).problem


def test_the_lines_of_an_answer_survive_a_cell_of_a_sheet():
    cell = on_one_line("one\r\ntwo\nthree\n")
    assert (cell, in_lines(cell)) == ("one¶two¶three", "one\ntwo\nthree")


def test_a_tolerance_is_at_least_one_in_the_last_place():
    assert with_tolerance(part(DECIMAL), "0").accepted == "0.49 to 0.51"
