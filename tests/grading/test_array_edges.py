"""Arrays at the edges: their sizes, layouts and printing, and what is carried from them."""

from fractions import Fraction

import pytest

from drills import Array, Decimal, Whole
from drills.answers.decorations import Wording
from drills.answers.key import Key
from drills.answers.kinds import judge
from drills.support.values import plain

UNWORDED = Wording()


def exact(key, **fields):
    return Key(type="nat", answer="array", key=key, **fields)


@pytest.mark.parametrize(
    ("key", "typed"),
    [
        ("[[1],[2]]", "1, 2"),
        ("[[1],[2]]", "1 + 0; 4 /2"),
        ("[-1,2]", "1 -2; 2"),
        ("[1,2]", "w_1 = 1, w2 = 2"),
        ("[1,2]", "w1' = 1, w2 = 2"),
        ("[3,7]", "((1)+(2), (3)+(4))"),
        ("[5]", "5"),
    ],
)
def test_layouts_that_are_read(key, typed):
    assert judge(exact(key), typed, UNWORDED).verdict == "correct"


@pytest.mark.parametrize(
    ("key", "typed", "said"),
    [
        ("[1,2]", "1/2", "it has 1 number, but the question asks for 2 numbers; write it like [1, 2]"),
        ("[1,2]", "1/2 + 0", "it has 1 number,"),
        ("[1,2]", "1; 2; 3", "it has 3 numbers,"),
        ("[1,2,3]", "1,,3", "but the question asks for 3 numbers"),
        ("[1,2,3]", "1;;3", "but the question asks for 3 numbers"),
        ("[[1,2,3],[4,5,6]]", "1 4; 2 5; 3 6", "it has a 3 × 2 matrix, but the question asks for a 2 × 3 matrix"),
        ("[1,2,3]", "a=1, b=2, d=3", "it names its entries"),
        ("[1,2]", "a=1, b2=2", "it names its entries"),
        ("[1,2]", "a=1, =2", "it names its entries"),
        ("[1,2]", "1 -2 -3", "it has 3 numbers"),
        ("[1,2]", "1,100 200", "parted in two ways"),
    ],
)
def test_layouts_that_are_not_read_say_why(key, typed, said):
    assert said in judge(exact(key), typed, UNWORDED).problem


@pytest.mark.parametrize(
    ("value", "shown", "instruction"),
    [
        ([1, 2, 3], "$(1, 2, 3)$", "Give the 3 numbers in order."),
        ([[1, 2], [3, 4]], r"$\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$", "Give the 2 × 2 matrix row by row."),
    ],
)
def test_an_array_is_printed_and_asked_for_by_its_size(value, shown, instruction):
    kind = Array(Whole())
    assert (kind.shown(plain(value)), kind.typed_instruction(plain(value))) == (shown, instruction)


def test_an_array_is_shown_while_it_is_typed():
    assert Array.read(exact("[[1,2],[3,4]]"), "answer = 5 6 / 7 2^3", UNWORDED) == "[5, 6; 7, 8]"


@pytest.mark.parametrize(
    "value", [[[1, 2], [3]], [[1, 2], 3], [[1, [2]], [3, 4]], [[1, 0.5]], [[1, 0.5], [0.5, 1]], []]
)
def test_what_is_not_a_grid_of_its_cells_is_no_key(value):
    assert Array(Whole()).settle(plain(value)) is None


def test_every_entry_must_be_within_bounds():
    kind = Array(Decimal(0, 1))
    for check in (kind.possible, kind.is_within_bounds):
        assert [check(plain(value)) for value in ([0, 1], [0.5, 2])] == [True, False]


@pytest.mark.parametrize(
    ("value", "is_alike"),
    [([[1, 2], [3, 4.001]], True), ([[1, 2], [3, 4.002]], False), ([1, 2, 3, 4], False), ([[1], [2]], False)],
)
def test_a_mistake_is_taken_for_the_key_only_at_the_same_size(value, is_alike):
    assert Array().accepts(plain([[1, 2], [3, 4]]), plain(value)) is is_alike


@pytest.mark.parametrize(
    ("key", "nature", "typed", "is_carried"),
    [
        ("[2,3,4]", "", "-1 0 1", False),
        ("[1,0,0]", "", "0 1 -1", True),
        ("[2,3,4]", "", "0 1 2", True),
        ("[2,3]", "", "5 5", True),
        ("[2,2,2]", "", "5 5 5", True),
        ("[[2,1],[1,3]]", "covariance", "0 2; 2 5", True),
        ("[[0.2,0.8],[0.3,0.7]]", "distribution", "0.4 0.6; 0.1 0.86", True),
        ("[[0.2,0.8],[0.3,0.7]]", "distribution", "0.4 0.6; 0.1 0.83", False),
    ],
)
def test_what_is_carried_from_an_array(key, nature, typed, is_carried):
    values = tuple(map(Fraction, typed.replace(";", "").split()))
    assert Array.can_be_carried(exact(key, nature=nature), values) is is_carried
