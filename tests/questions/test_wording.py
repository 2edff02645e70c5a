from fractions import Fraction

import jinja2
import pytest

from drills.authoring.wording import Step, fill, fill_steps
from solvers.exact.reals import log

VALUES = {"n": -3, "third": Fraction(1, 3), "big": 203530, "row": (12000, -2), "ln2": log(2), "tiny": Fraction(1, 7000)}


@pytest.mark.parametrize(
    ("source", "filled"),
    [
        (r"$2 \times <<n>> - <<n>>$", r"$2 \times (-3) - (-3)$"),
        ("$<<n>>^2 = <<n>>$", "$(-3)^2 = -3$"),
        ("$<<third>>^2$", r"$\left(\frac{1}{3}\right)^2$"),
        ("$x^<<big>> y^{{a}}$", "$x^{203{,}530} y^{{a}}$"),
        ("<<n>> and <<third>> and <<big>>", r"$-3$ and $\frac{1}{3}$ and 203,530"),
        ("`f(<<big>>, <<n>>)`", "`f(203530, -3)`"),
        ("$(<<row>>)$", "$(12000, -2)$"),
        ('$<< row | join(" + ") >>$', "$12{,}000 + (-2)$"),
        ("$x << ln2 | equals >>, y << (third * 3) | equals >>$", r"$x \approx 0.69315, y = 1$"),
        ("$<< tiny | approx >>$", "$0.00014286$"),
        ("$<< [[1, n]] | matrix >>$", r"$\begin{bmatrix} 1 & -3 \end{bmatrix}$"),
        ("<< row | listed >>; << [1] | listed >>", "12,000 and $-2$; 1"),
        ("<< 1 | counted('batch', 'batches') >>, << 2 | counted('batch', 'batches') >>", "1 batch, 2 batches"),
        ("$<< dot([2, n], [n, 4]) >>$", r"$2 \times (-3) + (-3) \times 4$"),
        ("$<< linear([-1, 0, 2, n], ['x', 'y', 'z', '']) >>$", "$- x + 2 z - 3$"),
        ("one\n  two\n\n  - a\n  - b", "one two\n\n- a\n- b"),
        ("```\nif a:\n    b\n```", "```\nif a:\n    b\n```"),
    ],
)
def test_filling(source, filled):
    assert fill(source, VALUES) == filled


def test_steps_show_two_more_decimals_than_the_key():
    assert fill_steps([Step("<<ln2>> << next_step >> b"), Step("")], VALUES, places=6) == ["0.69314718", "b"]


@pytest.mark.parametrize("source", ["<<nope>>", "<< nope | approx >>", "<< [nope] | join >>"])
def test_an_undefined_name_is_an_error(source):
    with pytest.raises(jinja2.UndefinedError):
        fill(source, VALUES)
