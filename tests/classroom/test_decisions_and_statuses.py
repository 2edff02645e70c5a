"""Regrades, rulings and statuses on a problem in parts of 1, 1 and 2 marks, whose keys are 0.2, 4 and 0.693."""

import csv
from pathlib import Path

import pytest

from drills import DrillsError, grade_class, make_question
from drills.classroom.marks import status
from drills.model.question import Part, Question
from drills.papers.paper import Variant
from tests.classroom.helpers import save_csv
from tests.problems import Boost, boost, layer
from tests.support import paper_of, run

RIGHT = "0.2 4 0.693"


def marked(answers, regrade="", exit_code=0):
    """The marks of the parts, the total, what it is out of, and the status. `_` is an empty cell."""
    Path("p.json").write_bytes(paper_of([boost()]).to_bytes())
    Path("p-regrade.toml").write_text(regrade)
    cells = [cell.replace("_", " ").strip() for cell in answers.split()]
    save_csv([["student", "Q1a", "Q1b", "Q1c", "Q1a ruling"], ["s1", *cells, ""][:5], ["s2", *RIGHT.split(), ""]])
    result = run("grade p.json a.csv -o m.csv", status=exit_code)
    if exit_code:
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
        (RIGHT, override(0.5) + override(0), "0 0 0 0 4 final"),
        (RIGHT, decision("drop", part="c") * 50, "1 1 _ 2 2 final"),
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
        ("[[override]]\nquestion = 1\nstudent = true\nmarks = 1", "override 1, student"),
        (decision("drop", question=2), "there is no question 2; the paper has 1"),
        (decision("drop", question="1b"), 'write question = 1, and part = "b"'),
        (decision("drop") * 51, "question 1 has 51 decisions; the limit is 50"),
    ],
)
def test_a_decision_that_cannot_hold_is_refused_with_its_place(regrade, said):
    assert said in " ".join(marked(RIGHT, regrade, exit_code=1).split())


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


def results(rows, regrade="", questions=(), **last):
    """Each of the questions is one student's paper. `last` changes the last student's variant."""
    variants = [
        Variant(id=id, student=f"s{id}", name=f"Student {id * 3}", questions=[question])
        for id, question in zip("ABC", questions or [boost()] * 2, strict=False)
    ]
    variants[-1] = variants[-1].model_copy(update=last)
    paper = paper_of(variants[0].questions).model_copy(update={"variants": variants})
    Path("r.toml").write_text(regrade)
    header = ["student", *(box.heading for box in paper.boxes), "Q1a ruling"]
    sheet = save_csv([header, *([*row.split(), *[""] * 9][: len(header)] for row in rows)])
    return grade_class(paper, sheet, regrade="r.toml")


@pytest.mark.parametrize(
    ("row", "regrade", "verdict", "note"),
    [
        ("sA 0.05 4 1", decision("accept", part="a", mistake="first-only"), "correct", "Accepted on review"),
        ("sA 0.05 4 1", decision("accept", part="a", mistake="first-only", marks=0.5), "partial", "Accepted on review"),
        ("sA 0.2 4 1", decision("accept", tolerance=0.01), "correct", None),
        ("sA about 4 1 wrong", "", "wrong", None),
    ],
)
def test_a_decision_shows_in_the_verdict_and_the_note(row, regrade, verdict, note):
    record = results([row], regrade).scripts[0].parts[0].record()
    assert (record["verdict"], record["note"]) == (verdict, note)


def with_an_essay():
    rubric = [{"text": "A point.", "marks": 3}]
    essay = Part(type="written", answer="rubric", key="", marks=3, rubric=rubric, solution=["So."])
    error = make_question(Boost, givens={"weights": [0.05, 0.15]}, ask="error")
    return paper_of([error, Question(template="t", topic="t", stem="Why?", parts=[essay])])


def test_a_written_answer_s_verdict_follows_its_override():
    Path("r.toml").write_text(override(2, question=2))
    graded = grade_class(with_an_essay(), save_csv([["student", "Q1", "Q2"], ["s1", "1", ""]]), regrade="r.toml")
    assert graded.scripts[0].answers[1].verdict == "partial"


@pytest.mark.parametrize(("cell", "attempted"), [("It has memorised.", True), ("", False)])
def test_prose_that_awaits_a_marker_shows_an_attempt(cell, attempted):
    graded = grade_class(with_an_essay(), save_csv([["student", "Q1", "Q2"], ["s1", "0", cell]]))
    assert graded.scripts[0].attempted == attempted


def test_an_override_shows_an_attempt_and_needs_a_whole_name():
    assert results([], decision("override", student="Student BBB", marks=1)).script_of("sB").attempted
    with pytest.raises(DrillsError, match="unknown student 'BBB'"):
        results([], decision("override", student="BBB", marks=1))


def test_one_answer_is_not_accepted_for_two_variants():
    with pytest.raises(DrillsError, match="name the `variant`"):
        results([], decision("accept", part="a", answer=0.3))


def test_a_tolerance_is_refused_only_if_it_takes_in_zero_for_most_variants():
    small, large = boost(), make_question(Boost, "multi", givens={"weights": [0.15, 0.25]})
    wide = decision("accept", part="a", tolerance=0.25)
    assert results(["sB 0.6"], wide, [small, large]).script_of("sB").score == 1
    with pytest.raises(DrillsError, match="would accept 0"):
        results([], wide, [small, small, large])


def test_a_tolerance_passes_over_the_exact_parts():
    assert results(["sA 5,-3,2 7.4 4"], decision("accept", tolerance=0.5), [layer()]).scripts[0].score == 2


@pytest.mark.parametrize(("left", "expected"), [(True, "left"), (False, "absent (provisional)")])
def test_a_student_who_has_left_holds_up_nothing(left, expected):
    assert [*map(status, results([f"sA {RIGHT}"], left=left).scripts)] == ["final", expected]


def test_problems_are_listed_by_row_then_absences_then_doubts_about_all():
    graded = results(["sC about 4", "sB about 4"], questions=[boost()] * 3)
    graded.doubt_all("it is odd")
    assert [problem.student for problem in graded.problems] == ["sC", "sB", "sA", ""]
    assert str(graded.problems[-1]) == "no total is final: it is odd."
