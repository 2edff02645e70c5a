"""Whatever is read as a formula can be shown to its student, and read again for follow-through."""

from fractions import Fraction

import pytest

from drills.answers.algebra import read_typed, read_written
from drills.answers.notation import as_latex, as_typed
from drills.answers.spelling import UnreadableError
from drills.answers.tree import value_of
from drills.render.plain import to_plain


@pytest.mark.parametrize("around", ["@//x", "exp(1+2(@))", "1/(1+@)", "-(@)", "ln(x/(@))", "x^(1/(@))", "(@)^x"])
def test_the_deepest_formula_that_is_read_can_be_printed_and_stored(around):
    text = "x"
    with pytest.raises(UnreadableError, match="limit"):
        for _ in range(40):
            tree = read_typed(text, ["x"])
            text = around.replace("@", text)
    assert as_typed(read_written(as_typed(tree))) == as_typed(tree)
    assert "x" in to_plain(f"${as_latex(tree)}$")


def test_a_first_power_that_is_divided_can_be_read_again():
    stored = as_typed(read_typed("(x^1)/2", ["x"]))
    assert value_of(read_written(stored), {"x": Fraction(9)}).value == Fraction(9, 2)
