import pytest
from rich.cells import cell_len
from rich.console import Console

from drills.render.plain import to_plain
from drills.render.terminal import labelled, to_terminal


def matrix(cells, kind="bmatrix"):
    return rf"\begin{{{kind}}} " + cells.replace(",", " & ").replace(";", r" \\ ") + rf" \end{{{kind}}}"


A, COLUMN, ROW = matrix("1,2;3,4"), matrix("5;6;7"), matrix("1,-2")


def printed(content, width=80):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(to_terminal(content) if isinstance(content, str) else content)
    return [line.rstrip() for line in capture.get().splitlines()]


def test_matrices_stand_side_by_side_with_the_rest_on_the_middle_line():
    assert printed(rf"$$W = {A}, \quad b = -{COLUMN}.$$") == [
        "                       ⎡5⎤",
        "    W = ⎡1  2⎤,   b = −⎢6⎥.",
        "        ⎣3  4⎦         ⎣7⎦",
    ]


@pytest.mark.parametrize(
    ("latex", "lines"),
    [
        (matrix("1;2;3", "pmatrix"), ["⎛1⎞", "⎜2⎟", "⎝3⎠"]),
        (matrix("a,b;c,d", "vmatrix"), ["│a  b│", "│c  d│"]),
        (matrix("1;2", "Vmatrix") + "_2", ["║1║", "║2║₂"]),
        (matrix("1,-2.25;10.5,3"), ["⎡ 1    −2.25⎤", "⎣10.5   3   ⎦"]),
        (matrix(r"\frac{1}{2},\hat{x};\hat{y},-10"), ["⎡1/2    x̂⎤", "⎣  y\u0302  −10⎦"]),
        (matrix("1,2;3;"), ["⎡1  2⎤", "⎣3   ⎦"]),
        (rf"2{COLUMN}^\top x", ["  ⎡5⎤ᵀ", "2 ⎢6⎥  x", "  ⎣7⎦"]),
        (rf"\left({A} + I\right)^{{-1}}", ["(⎡1  2⎤ + I)⁻¹", " ⎣3  4⎦"]),
    ],
)
def test_brackets_columns_and_scripts(latex, lines):
    assert printed(f"${latex}$") == lines


def test_inline_maths_leaves_its_sentence_and_takes_its_punctuation():
    assert printed(f"Let **$W = {A}$**, as before (${A}$). Find it.") == [
        "Let",
        "    W = ⎡1  2⎤,",
        "        ⎣3  4⎦",
        "as before",
        "    (⎡1  2⎤).",
        "     ⎣3  4⎦",
        "Find it.",
    ]


def test_matrices_hang_beside_bullets_and_labels():
    assert printed(f"- ${A}$") == ["  • ⎡1  2⎤", "    ⎣3  4⎦"]
    assert printed(labelled([("1.", to_terminal(f"So ${A}$."))])) == ["1. So", "       ⎡1  2⎤.", "       ⎣3  4⎦"]


def test_each_aligned_equation_has_its_own_lines():
    assert printed(rf"$$\begin{{aligned}} y &= {A} x \\ &= z \\ \end{{aligned}}$$") == [
        "    y = ⎡1  2⎤ x",
        "        ⎣3  4⎦",
        "",
        "    = z",
    ]


@pytest.mark.parametrize(
    ("latex", "width", "lines"),
    [
        (rf"W = {A}, \quad V = {A}", 20, ["W = ⎡1  2⎤,", "    ⎣3  4⎦", "", "V = ⎡1  2⎤", "    ⎣3  4⎦"]),
        (f"{A}{A} = {A}", 20, ["⎡1  2⎤ ⎡1  2⎤", "⎣3  4⎦ ⎣3  4⎦", "", "= ⎡1  2⎤", "  ⎣3  4⎦"]),
        (f"{A}{A}", 10, ["⎡1  2⎤", "⎣3  4⎦", "", "⎡1  2⎤", "⎣3  4⎦"]),
        (f"({A})({A})", 10, ["(⎡1  2⎤)", " ⎣3  4⎦", "", "(⎡1  2⎤)", " ⎣3  4⎦"]),
    ],
)
def test_a_wide_formula_breaks_at_its_loosest_joint(latex, width, lines):
    assert printed(f"${latex}$", width) == lines


def test_only_a_matrix_too_wide_by_itself_falls_back_to_one_line():
    wide = f"$${matrix('100,200,300;4,5,6')}$$"
    assert printed(wide, 15) == ["⎡100  200  300⎤", "⎣  4    5    6⎦"]
    assert printed(wide, 14) == ["    [[100,", "200, 300], [4,", "5, 6]]"]


@pytest.mark.parametrize("width", range(14, 60, 3))
def test_no_width_cuts_a_matrix(width):
    lines = printed(labelled([("(A)", to_terminal(rf"So ${A}^\top {A} + 2{A} = {A}$."))]), width)
    assert max(map(cell_len, lines)) <= width
    assert ["".join(lines).count(row) for row in ("⎡1  2⎤", "⎣3  4⎦")] == [4, 4]


def test_a_one_row_matrix_stays_whole_in_its_sentence():
    assert printed(rf"Take $v = {ROW}^\top$ here.") == ["Take v = [1  −2]ᵀ here."]
    assert printed(f"Now take ${ROW}$ here.", 14) == ["Now take", "[1  −2] here."]


def test_a_nested_matrix_keeps_the_one_line_form():
    assert printed(rf"$\frac{{{A}}}{{2}}$") == ["[[1, 2], [3, 4]]/2"]
    assert printed(f"| M |\n|---|\n| ${A}$ |")[-1].strip() == "[[1, 2], [3, 4]]"


def test_plain_text_keeps_the_one_line_form():
    printed(f"$Q = {A}$")
    assert to_plain(f"So $Q = {A}$.") == "So Q = [[1, 2], [3, 4]]."
