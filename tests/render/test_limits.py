"""Maths and text that would stall a parser, overflow a stack or lose words."""

import io

import pytest
from rich.console import Console

from drills.render.latex import to_latex
from drills.render.plain import to_plain
from drills.render.prose import as_markdown, line_by_line
from drills.render.terminal import to_terminal
from drills.support.errors import RenderError


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", r"\hat)"),
        ("(", r"\frac x)"),
        ("(", r"\sqrt\mathbf)"),
        ("(", r"\left.\right)"),
        ("(", r"\displaystyle)"),
        ("(", r"\sqrt[)]x"),
        (r"\lang ", ""),
        (r"\lmoustache ", ""),
        (r"\bigl|", ""),
        (r"\mathbf[", ""),
        (r"\ket\hat ", ""),
    ],
)
def test_brackets_that_only_seem_closed_are_counted_as_open(opening, closing):
    with pytest.raises(RenderError, match="limit of 12 brackets"):
        to_latex(f"${opening * 13}x{closing * 13}$")


@pytest.mark.parametrize(
    "term", [r"(\hat y)", r"(\frac12)", r"(\sum\limits_i \alpha)", r"\big(x\big)", r"\sqrt[3]{(x)}", r"\lVert x\rVert"]
)
def test_ordinary_brackets_may_come_any_number_of_times(term):
    assert to_plain(f"${' = '.join([term] * 70)}$").count("=") == 69


@pytest.mark.parametrize(("opening", "closing"), ["{}", "()", (r"\sqrt ", ""), (r"\displaystyle ", "")])
def test_deep_maths_is_refused_before_it_is_parsed(opening, closing):
    with pytest.raises(RenderError, match="limit of 60"):
        to_latex(f"${opening * 61}x{closing * 61}$")


def test_a_matrix_counts_the_entries_that_its_short_rows_lack():
    with pytest.raises(RenderError, match="6,561 entries; the limit is 5,000"):
        to_plain(r"$\begin{bmatrix}" + "&" * 80 + r"\\" * 80 + r"1\end{bmatrix}$")


def nested_list(depth):
    return "".join(f"{'  ' * level}- item{level}\n" for level in range(depth))


def test_a_deep_list_keeps_every_item():
    assert "item19" in to_plain(nested_list(20))
    console = Console(width=100, file=io.StringIO())
    console.print(to_terminal(nested_list(20)))
    assert "item19" in console.file.getvalue()


@pytest.mark.parametrize("text", [nested_list(21), nested_list(40), "*" * 1000 + "a" + "*" * 1000])
def test_text_that_nests_too_deep_is_refused(text):
    with pytest.raises(RenderError, match="limit of 20"):
        to_plain(text)


def test_a_table_counts_the_cells_that_its_short_rows_lack():
    with pytest.raises(RenderError, match="the limit is 5,000"):
        to_plain("|a" * 71 + "\n" + "|-" * 71 + "\n" + "|b\n" * 70)


def test_displayed_maths_may_space_its_rows():
    assert as_markdown(r"\[a = 1 \\[2pt] b\]") == r"$$a = 1 \\[2pt] b$$"


def test_maths_that_is_never_closed_stays_as_typed():
    assert line_by_line(r"\[=" * 6000) == r"\[=" * 6000
