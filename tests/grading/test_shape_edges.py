"""Shapes at the edges: what is a size, what is carried, and the options that are made up."""

from fractions import Fraction

import pytest

from drills import Shape
from drills.answers.decorations import Wording
from drills.answers.key import Key
from drills.answers.kinds import judge
from drills.support.rng import Rng
from drills.support.values import plain

KEY = Key(type="nat", answer="shape", key="3x8x8")


@pytest.mark.parametrize("typed", ["3x08x8", "3x8.0x8", "3x8e0x8", "3x-8x8", "3 x 8,5 x 8"])
def test_each_size_is_a_plain_whole_number(typed):
    assert "is not a shape" in judge(KEY, typed, Wording()).problem


def test_a_shape_is_shown_while_it_is_typed():
    assert [Shape.read(KEY, typed, Wording()) for typed in ("answer = (4, 5)", "1,128")] == ["4 × 5", "1 × 128"]


@pytest.mark.parametrize("value", [(3, 0), (3, 2.5), (), 3])
def test_what_is_not_a_list_of_sizes_is_no_key(value):
    assert Shape().settle(plain(value)) is None


@pytest.mark.parametrize(("sizes", "is_possible"), [((1, 1, 2), True), ((0, 8, 8), False)])
def test_a_size_of_one_is_possible_and_carried_but_none_is_not(sizes, is_possible):
    assert Shape().possible(sizes) is Shape.can_be_carried(KEY, [*map(Fraction, sizes)]) is is_possible


def test_only_several_axes_need_an_order_and_other_spellings():
    assert [Shape(axes).options_instruction() for axes in (("a",), ("a", "b"))] == ["", "Shapes are written as a × b."]
    assert Shape.spellings("12") == []
    assert {"3 × 8", "(3, 8)", "[3,8]"} <= {*Shape.spellings("3x8")}


def test_a_made_up_shape_moves_only_the_axes_that_a_mistake_moves_and_as_it_does():
    key, rng = (16, 30, 30, 9), Rng("fillers")
    wrong = [(16, 31, 31, 8), (30, 30, 16, 9), (16, 30)]  # a reordering and another length are no guide
    made = {Shape().filler(rng, key, key, wrong) for _ in range(60)}
    assert made == {(16, 30 + step, 30 + step, 9 - step) for step in (-2, -1, 1, 2)}


def test_with_no_such_mistake_a_made_up_shape_is_near_the_key():
    rng = Rng("fillers")
    assert {Shape().filler(rng, (9,), (9,), []) for _ in range(60)} == {(size,) for size in range(7, 12)}
