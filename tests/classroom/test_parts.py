"""A class that sat a problem in parts, whose keys are 0.2, 4 and 0.693, and then a vector's."""

import csv
from pathlib import Path

import pytest

from tests.classroom.helpers import save_csv
from tests.problems import boost, layer
from tests.support import paper_of, pdf_pages, run, run_json

HEADER = ["student", "Q1a", "Q1b", "Q1c", "Q2a", "Q2b", "Q2c", "Q2d"]
ROWS = [
    ["right", "0.2", "4", "0.693", "5, -3, 2", "7", "3", ""],
    ["carried", "0.25", "3", "0.549", "6 -2 3", "9", "4", ""],
    ["no-half", "0.2", "4.05", "1.386", "5, -3", "7", "3", ""],
]


@pytest.fixture(autouse=True)
def sat(own_folder):
    Path("p.json").write_bytes(paper_of([boost(), layer()]).to_bytes())
    save_csv([HEADER, *ROWS])


def marks(regrade=""):
    Path("p-regrade.toml").write_text(regrade)
    run("grade p.json a.csv -o m.csv --force")
    rows = list(csv.DictReader(Path("m.csv").read_text(encoding="utf-8-sig").splitlines()))
    return {row["student"]: [row[name] for name in (*HEADER[1:4], "out of")] for row in rows}


def test_each_part_has_a_column_a_verdict_and_marks():
    run("export p.json -o blank.csv")
    assert Path("blank.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(",")[3:-1] == HEADER[1:]
    result = run_json("grade p.json a.csv")
    first = result["students"][1]["answers"][0]
    assert (first["verdict"], first["marks"]) == ("partial", 3)
    assert [(part["verdict"], part["marks"]) for part in first["parts"]] == [
        ("wrong", 0),
        ("carried", 1),
        ("carried", 2),
    ]
    assert [(p["student"], p["column"], p["question"], p["part"]) for p in result["problems"]] == [
        ("no-half", "E (Q2a)", 2, "a")
    ]
    assert marks()["carried"] == ["0", "1", "2", "8"]


@pytest.mark.parametrize(
    "spelling",
    [
        *("Q{n}{p}", "q{n} {p}", "Q{n}({p})", "Q{n} ({p})", "Q{n}.{p}", "Q{n}_{p}", "{n}{p}", "{n}({p})"),
        *("{n} {p})", "Q{n}{P}", "Question {n} part {p}", "Q{n}{p} (2 marks)"),
        *("Q{n}{p}. A unit computes", "{n}{p}) What is it?", "Response {n}{p}"),
    ],
)
def test_headings_of_parts(spelling):
    expected = run_json("grade p.json a.csv")["students"]
    header = [spelling.format(n=name[1], p=name[2], P=name[2].upper()) for name in HEADER[1:]]
    save_csv([["student", *header[::-1], "Q1"], *([row[0], *row[:0:-1], "9"] for row in ROWS)])
    assert run_json("grade p.json a.csv")["students"] == expected


def test_a_question_s_own_text_is_not_taken_for_a_part():
    save_csv([["student", "Q1. A point weighs", *HEADER[2:]], *ROWS])
    assert "no column Q1a" in run("grade p.json a.csv", status=1).stderr


def test_another_paper_s_answers_are_suspected_though_their_parts_follow():
    save_csv([HEADER, *([f"s{n}", 1 / n, n - 1, f"ln({n - 1})/2", "", "", "", ""] for n in (4, 8, 10))])
    assert "may have sat another paper" in run("grade p.json a.csv").stderr


def test_nothing_is_carried_from_a_date():
    save_csv([HEADER, ["dated", "1/4/2027", "8107", "", "", "", "", ""]])
    parts = run_json("grade p.json a.csv")["students"][0]["answers"][0]["parts"]
    assert [part["verdict"] for part in parts] == ["unreadable", "wrong", "blank"]


@pytest.mark.parametrize(
    ("regrade", "student", "expected"),
    [
        ('[[accept]]\nquestion = 1\npart = "c"\nmistake = "no-half"\nmarks = 0.5', "no-half", ["1", "0", "0.5", "8"]),
        ('[[accept]]\nquestion = 1\npart = "c"\nmistake = "no-half"\nmarks = 0.5', "right", ["1", "1", "2", "8"]),
        ('[[accept]]\nquestion = 1\nmistake = "no-half"', "no-half", ["1", "0", "2", "8"]),
        ("[[accept]]\nquestion = 1\ntolerance = 0.05", "no-half", ["1", "1", "0", "8"]),
        ('[[accept]]\nquestion = 1\npart = "(B)"\ntolerance = "1%"', "no-half", ["1", "0", "0", "8"]),
        ('[[accept]]\nquestion = 1\npart = "a"\nanswer = "1/4"', "carried", ["1", "1", "2", "8"]),
        ('[[full_marks]]\nquestion = 1\npart = "b"', "no-half", ["1", "1", "0", "8"]),
        ('[[override]]\nquestion = 1\nstudent = "right"\nmarks = 2.5', "right", ["1", "1", "0.5", "8"]),
        ('[[override]]\nquestion = 1\nstudent = "carried"\nmarks = 3.5', "carried", ["0.5", "1", "2", "8"]),
        ('[[drop]]\nquestion = 1\npart = "c"', "right", ["1", "1", "", "6"]),
        ("[[drop]]\nquestion = 1", "right", ["", "", "", "4"]),
    ],
)
def test_decisions(regrade, student, expected):
    assert marks(regrade)[student] == expected


@pytest.mark.parametrize(
    ("decision", "said"),
    [
        ('part = "d"\nanswer = 1', "its parts are a, b, c"),
        ("tolerance = 2", "would accept 0"),
        ("answer = 1", "has parts, so name one"),
        ('part = "a"\nmistake = "first-only"\nmarks = 2', "worth only 1 mark"),
        ('mistake = "no-half"\ntolerance = 1', "either"),
    ],
)
def test_a_decision_that_cannot_apply_is_refused(decision, said):
    Path("p-regrade.toml").write_text(f"[[accept]]\nquestion = 1\n{decision}")
    assert said in run("grade p.json a.csv", status=1).stderr


def test_feedback_the_report_and_show_say_what_was_carried():
    run("grade p.json a.csv --report r.html --feedback f")
    assert "carried, 2 of 2 marks" in " ".join(pdf_pages("f/carried.pdf"))
    assert "It follows correctly from your answer to (a)." in " ".join(pdf_pages("f/carried.pdf"))
    assert all(text in Path("r.html").read_text() for text in ("<td>1c</td>", "Carried", "Q1c: boost"))
    assert "(b) Carried: you answered 3" in run("show p.json a.csv --student carried -q 1").stdout


def test_a_pipe_gives_a_line_to_each_part():
    result = run_json("take p.json", "0.25\n3\n\n[5,-3,2]\n")
    assert [[part["verdict"] for part in answer["parts"]] for answer in result["answers"]] == [
        ["wrong", "carried", "blank"],
        ["correct", "blank", "blank", "blank"],
    ]
    assert (result["score"], result["total"], run_json("progress")["attempts"]) == (2, 8, 2)
