"""Regrades, rulings and statuses on a problem in parts of 1, 1 and 2 marks, whose keys are 0.2, 4 and 0.693."""

import csv
from pathlib import Path

import pytest

from tests.classroom.helpers import save_csv
from tests.problems import boost
from tests.support import paper_of, run

RIGHT = "0.2 4 0.693"


def marked(answers, regrade="", status=0):
    """The marks of the parts, the total, what it is out of, and the status. `_` is an empty cell."""
    Path("p.json").write_bytes(paper_of([boost()]).to_bytes())
    Path("p-regrade.toml").write_text(regrade)
    cells = [cell.replace("_", " ").strip() for cell in answers.split()]
    save_csv([["student", "Q1a", "Q1b", "Q1c", "Q1a ruling"], ["s1", *cells, ""][:5], ["s2", *RIGHT.split(), ""]])
    result = run("grade p.json a.csv -o m.csv", status=status)
    if status:
        return result.stderr
    row = list(csv.reader(Path("m.csv").read_text(encoding="utf-8-sig").splitlines()))[1]
    return " ".join(cell or "_" for cell in row[3:])


def decision(kind, **fields):
    return "\n".join([f"[[{kind}]]", *(f"{name} = {value!r}" for name, value in {"question": 1, **fields}.items()), ""])


def override(marks, **fields):
    return decision("override", student="s1", marks=marks, **fields)


@pytest.mark.parametrize(
    ("answers", "regrade", "expected"),
    [
        (RIGHT, override(0.5), "0.5 0 0 0.5 4 final"),
        (RIGHT, override(0), "0 0 0 0 4 final"),
        (RIGHT, override(-1), "1 0 -2 -1 4 final"),
        (RIGHT, override(-4), "-1 -1 -2 -4 4 final"),
        ("0.9 9 9", override(2.5), "0 0.5 2 2.5 4 final"),
        ("0.9 9 9", override(4), "1 1 2 4 4 final"),
        (RIGHT, override(-1, part="c") + override(0), "1 0 -1 0 4 final"),
        (RIGHT, override(1, part="c") + decision("drop", part="c"), "1 1 _ 2 2 final"),
        ("0.9 9 9", decision("full_marks") + override(0, part="b"), "1 0 2 3 4 final"),
        ("0.9 4 9", decision("accept", part="a", answer=0.9, marks=1), "1 1 0 2 4 final"),
        ("0.9 4 9", decision("accept", part="a", answer=0.9, marks=0.5), "0.5 1 0 1.5 4 final"),
        ("0.25 3 9", decision("accept", part="b", answer=3, marks=0.5), "0 1 0 1 4 final"),  # it never lowers a mark
        ("0.25 3.02 9", decision("accept", part="b", tolerance=0.05), "0 1 0 1 4 final"),  # what is carried gains too
        ("0.25 3.5 9", decision("accept", part="b", answer=5), "0 0 0 0 4 final"),
        ("about 4 some", decision("full_marks", part="a"), "1 1 0 2 4 provisional"),
        ("about 4 0.693", decision("full_marks", part="a"), "1 1 2 4 4 final"),
        ("_ _ _", decision("full_marks"), "_ _ _ _ 4 absent (provisional)"),
        ("_ _ _", decision("full_marks", part="a") + override(2, part="c"), "1 0 2 3 4 provisional"),
    ],
)
def test_decisions_change_the_marks_that_they_name(answers, regrade, expected):
    assert marked(answers, regrade) == expected


@pytest.mark.parametrize(
    ("regrade", "said"),
    [
        (override(-4.5), "override 1: question 1 is worth only 4 marks"),
        (override(1) + override(2.5, part="c"), "override 2: question 1c is worth only 2 marks"),
        (decision("accept", mistake="no-half", marks=1), "has parts, so name one"),
        (decision("accept", part="a", mistake="no-half"), "unknown mistake"),
        (decision("accept", part="a"), "give either"),
        (decision("drop", question=2), "there is no question 2; the paper has 1"),
        (decision("drop", question="1b"), 'write question = 1, and part = "b"'),
        (decision("drop") * 51, "question 1 has 51 decisions; the limit is 50"),
    ],
)
def test_a_decision_that_cannot_hold_is_refused_with_its_place(regrade, said):
    assert said in " ".join(marked(RIGHT, regrade, status=1).split())


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("about 4 _ Right", "1 1 0 2 4 final"),
        ("about 4 _ wrong:_about", "0 1 0 1 4 final"),
        ("about 4 _ blank", "0 1 0 1 4 final"),
        ("about 4 _ right:_nearly", "0 1 0 1 4 provisional"),
        ("about 4 _ maybe", "0 1 0 1 4 provisional"),
        ("0.2 4 _ wrong", "1 1 0 2 4 final"),
    ],
)
def test_a_ruling_counts_only_for_the_unreadable_answer_that_it_quotes(answers, expected):
    assert marked(answers) == expected
