import io
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from drills.export.pdf import compile_typst
from drills.render import mathml
from drills.render.latex import to_latex
from drills.render.markdown import to_markdown
from drills.render.markup import _parsed
from drills.render.plain import to_plain
from drills.render.plain_maths import plain_maths
from drills.render.typst import to_typst
from drills.render.typst_maths import typst_maths
from drills.support.errors import RenderError
from tests.support import CASES, needs_tex, pdf_pages, pdflatex, run

FORMULAS = (CASES / "formulas.txt").read_text(encoding="utf-8").splitlines()
IN_THE_TERMINAL = (CASES / "formulas-terminal.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(("latex", "text"), list(zip(FORMULAS, IN_THE_TERMINAL, strict=True)))
def test_terminal_text(latex, text):
    assert plain_maths(latex) == text


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{a}{bc}", "a/(bc)"),
        (r"\frac{a}{b}c", "(a/b)c"),
        (r"\frac{a}{\frac{b}{c}}", "a/(b/c)"),
        (r"\left(\frac{1}{2}\right)^2", "(1/2)²"),
        (r"x^{ab}", "x^(ab)"),
        (r"x^a b", "x^a b"),
        (r"{x^a}^b", "(x^a)^b"),
        (r"\sqrt{ab}", "√(ab)"),
        (r"\sqrt{a}b", "√a b"),
        (r"|-3| - 2", "|−3| − 2"),
        (r"10{,}000^2", "10,000²"),
        (r"\text{5\% off}", "5% off"),
    ],
)
def test_grouping_survives_in_the_terminal(latex, text):
    assert plain_maths(latex) == text


def letters_and_digits(text):
    return Counter(char for char in unicodedata.normalize("NFKD", text) if char.isalnum() and char != "ˆ")


def test_the_pdf_holds_every_letter_and_digit_of_each_formula():
    source = "\n#pagebreak()\n".join(to_typst(f"${latex}$ $${latex}$$") for latex in FORMULAS)
    for latex, page in zip(FORMULAS, pdf_pages(compile_typst(source)), strict=True):
        assert letters_and_digits(page) >= letters_and_digits(mathml.text_of(mathml.parse(latex, True)) * 2), latex


@needs_tex
def test_pdflatex_sets_every_formula():
    run("paper -n 1 --template kl")
    run("export paper-1.json -o sheet.tex")
    preamble = Path("sheet.tex").read_text().partition("\\begin{document}")[0]
    body = "\n".join(to_latex(f"$${latex}$$") for latex in FORMULAS)
    assert r"\mathbb{1}" not in body  # pdflatex prints another symbol for it
    Path("all.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n")
    assert "reconstruction" in " ".join(pdflatex("all.tex"))


@pytest.mark.parametrize("writer", [to_typst, to_latex, to_plain, to_markdown])
@pytest.mark.parametrize(
    "latex", [r"\input{x}", r"\frac{a}", r"\text{^^5cinput}", r"\def\a{b}\a", "a % b", r"\write18{ls}", "{" * 300]
)
def test_maths_that_is_broken_or_active_is_refused(writer, latex):
    with pytest.raises(RenderError):
        writer(f"${latex}$")


@pytest.mark.parametrize("writer", [to_typst, to_latex, to_plain, to_markdown])
@pytest.mark.parametrize("latex", ["[" * 13, "{(}" * 13, r"\lfloor " * 13, "⟨" * 13, "(" * 13 + r"\big)" * 13])
def test_open_brackets_that_would_stall_the_parser_are_refused(writer, latex):
    with pytest.raises(RenderError, match="limit of 12 brackets"):
        writer(f"${latex}$")


def test_closed_brackets_do_not_count_toward_that_limit():
    assert plain_maths(r"(0, 1] \lfloor x^{(i)} \rfloor " * 20).count("⌊") == 20


@pytest.mark.parametrize("end", [r"\,", r"\boxed{2}", r"\phantom{-}", r"\sqrt{\operatorname{}}"])
def test_a_matrix_keeps_its_rows_whatever_ends_one(end):
    def height(cell):
        matrix = to_typst(rf"$$\begin{{matrix}} 1 {cell} \\ 3 {cell} \\ 5 \end{{matrix}}$$")
        pdf = compile_typst(f"#set page(height: auto, margin: 0pt)\n{matrix}")
        return PdfReader(io.BytesIO(pdf)).pages[0].mediabox.height

    assert height(end) >= height("") - 1


def test_text_inside_maths_is_not_run_by_typst():
    assert pdf_pages(compile_typst(to_typst(r'$\text{"\#panic()"}$ #panic() <a> @b')))[0].count("panic") == 2


@given(
    st.lists(st.sampled_from([*"a1 .-*_`|#>[]\\$\n", "$x$", "$$", "$ y_1 * 2 $", "1. ", "  "]), max_size=12).map(
        "".join
    )
)
def test_the_short_cut_for_a_sentence_gives_what_the_parser_would(text):
    def written(blocks):
        try:
            return blocks()
        except RenderError:
            return None

    for markdown in (text, f"So {text}"):
        assert written(lambda m=markdown: to_typst.blocks(m)) == written(
            lambda m=markdown: to_typst._blocks(_parsed(m))
        )


def test_a_product_in_a_denominator_is_bracketed_and_a_function_s_value_is_not():
    assert to_plain(r"$\frac{1}{p(1 - p)} + \frac{1}{P(x)}$") == "1/(p(1 − p)) + 1/P(x)"


def test_a_function_s_name_stays_one_upright_word_in_an_aligned_block():
    assert 'op("log")' in typst_maths(r"\begin{aligned} a &= \log p \end{aligned}", True)
