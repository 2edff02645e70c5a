"""A written answer is pending until a person marks it, and is never a silent 0."""

import csv
import datetime
import json
import zipfile
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drills import award, grade
from tests.classroom.helpers import save_csv, save_xlsx
from tests.support import needs_tex, pdf_pages, pdflatex, run, run_json
from tests.writing import essay_paper

KEYED = ("memorised", "Names overfitting")


def graded(*cells, header=("Q2",), save=save_csv):
    key = essay_paper().variants[0].questions[0].key
    sheet = save([["student", "Q1", *header], ["s1", key, *cells]])
    result = run_json(f"grade p.json {sheet}")
    return result["students"][0], [problem["cause"] for problem in result["problems"]]


@pytest.mark.parametrize(
    ("entry", "verdict", "marks"),
    [
        *((entry, "correct", 3) for entry in ("3", "3.0", "A,B,C", "abc", "all", "3/3", "3 marks")),
        *((entry, "partial", 2.5) for entry in ("2.5", "2,5", "2½", "A, C", "c a", "a and c", "2.5 out of 3")),
        *((entry, "wrong", 0) for entry in ("0", "none", "not attempted")),
        ("B", "partial", 0.5),
    ],
)
def test_a_marker_gives_marks_or_ticks(entry, verdict, marks):
    student, problems = graded(entry)
    assert (student["answers"][1]["verdict"], student["score"], student["pending"]) == (verdict, 1 + marks, 0)
    assert not student["provisional"] and not problems


@pytest.mark.parametrize("cell", ["", "-", "It overfits, so add 2 more layers of dropout.", "bad", "x" * 20_000])
def test_a_blank_or_the_student_s_own_words_are_pending(cell):
    student, problems = graded(cell)
    assert (student["answers"][1]["verdict"], student["score"], student["pending"]) == ("pending", 1, 3)
    assert student["provisional"] and [cause[:27] for cause in problems] == ["Q2 is pending for 1 student"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("4", "worth 3"),
        ("-1", "worth 3"),
        ("2/5", "worth 3"),
        ("1,3", "marks or two points"),
        ("A,D", "from A to C"),
        ("2?", "neither"),
    ],
)
def test_a_doubtful_entry_stays_pending_and_is_listed(entry, cause):
    student, problems = graded(entry)
    assert student["pending"] == 3 and cause in problems[0]


def test_marks_that_became_a_date_are_listed():
    student, problems = graded(datetime.date(2027, 2, 3), save=save_xlsx)
    assert student["pending"] == 3 and "date" in problems[0]


def test_a_student_cannot_give_their_own_marks_through_a_form():
    student, problems = graded("3", "2027/01/05 10:00", header=("Q2", "Timestamp"))
    assert student["pending"] == 3 and "`Q2 marks`" in problems[0]
    assert graded("3", "10:00", "A", header=("Q2", "Timestamp", "Q2 marks"))[0]["score"] == 2
    assert graded("3", "", header=("Q2", "Q2 (marks)"))[0]["pending"] == 3


def test_its_column_may_be_missing_or_be_the_marker_s_alone():
    assert graded(header=())[0]["pending"] == 3
    assert graded("2", header=("Marks for Q2",))[0]["score"] == 3


def test_the_marks_file_the_report_and_the_feedback_say_pending():
    paper = essay_paper("--variants 3")
    assert len({variant.questions[1].stem for variant in paper.variants}) == 1
    rows = [[f"s{v.id}", v.id, v.questions[0].key, cell] for v, cell in zip(paper.variants, ("A", ""), strict=False)]
    save_csv([["student", "variant", "Q1", "Q2"], *rows, ["sC", "C", "", ""]])
    run("grade p.json a.csv -o m.csv --report r.html --feedback f")
    marks = [(row["Q2"], row["status"]) for row in csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())]
    assert marks == [("1", "final"), ("pending", "pending"), ("", "absent (provisional)")]
    assert "1 pending" in Path("r.html").read_text()
    assert "1 of 4, with 3 marks pending" in " ".join(pdf_pages("f/sB.pdf"))


@pytest.mark.parametrize(
    ("decision", "score"),
    [
        ('[[override]]\nquestion = 2\nstudent = "s1"\nmarks = 2', 3),
        ("[[full_marks]]\nquestion = 2", 4),
        ("[[drop]]\nquestion = 2", 1),
    ],
)
def test_a_decision_settles_it(decision, score):
    graded("")
    Path("p-regrade.toml").write_text(decision)
    (student,) = run_json("grade p.json a.csv")["students"]
    assert (student["score"], student["pending"], student["provisional"]) == (score, 0, False)


def test_a_slot_s_marks_are_shared_among_the_points():
    question = essay_paper(marks=", marks = 6").variants[0].questions[1]
    assert [point.marks for point in question.parts[0].rubric] == [2, 1, 3]
    assert grade(question, "6").verdict == "pending"
    assert award(grade(question, "It overfits."), "A,B").marks == Fraction(3)


def test_a_piped_take_reports_its_marks_as_pending_and_keeps_the_words():
    key, words = essay_paper().variants[0].questions[0].key, "It overfits. " * 100
    result = run_json("take p.json", input=f"{key}\n{words}\n")
    assert (result["score"], result["total"], result["pending"]) == (1, 4, 3)
    assert "Score: 0 of 4, with 3 marks pending" in run("take p.json", input="").stdout
    run("progress --csv h.csv")
    assert f"written,pending,0,{words.strip()}" in Path("h.csv").read_text()
    assert run_json("progress")["weak"] == []


def test_the_stored_key_is_null():
    essay_paper()
    stored = json.loads(Path("p.json").read_text())["variants"][0]["questions"][1]
    assert (stored["type"], stored["key"], len(stored["rubric"])) == ("written", None, 3)


@pytest.mark.parametrize("suffix", ["pdf", "md", pytest.param("tex", marks=needs_tex)])
def test_only_the_key_and_the_solutions_hold_the_rubric(suffix):
    def text(option):
        run(f"export p.json -o out.{suffix} --force {option}")
        read = {"pdf": pdf_pages, "tex": pdflatex, "md": lambda name: [Path(name).read_text()]}[suffix]
        return " ".join(read(f"out.{suffix}"))

    essay_paper()
    sheet, key, solutions = map(text, ("", "--key", "--solutions"))
    assert [[words in each for words in KEYED] for each in (sheet, key, solutions)] == [[0, 0], [0, 1], [1, 1]]
    assert "Training error is 1%" in sheet


def test_it_is_an_essay_in_moodle_and_canvas():
    essay_paper()
    assert "these are essays: Q2" in run("export p.json -o m.xml").stderr
    essay = ElementTree.parse("m.xml").find("question[@type='essay']")
    assert all(words in essay.findtext("graderinfo/text") for words in KEYED)
    assert "&lt;change&gt;" in essay.findtext("questiontext/text") and "memorised" not in essay.findtext(
        "questiontext/text"
    )
    run("export p.json -o c.zip")
    with zipfile.ZipFile("c.zip") as archive:
        quiz = ElementTree.fromstring(archive.read(archive.namelist()[2]))
    assert "essay_question" in [entry.text for entry in quiz.findall(".//{*}fieldentry")]


def test_an_essay_that_looks_like_a_header_is_not_taken_for_one():
    key = essay_paper().variants[0].questions[0].key
    essay = ";".join(["x", "student", "name", "id", *(f"Q{number}" for number in range(1, 9))])
    Path("form.csv").write_text(f"Timestamp,student,Q1,Q2\ntoday,007,{key},Noise\ntoday,008,{key},{essay}\n")
    assert [(each["student"], each["score"]) for each in run_json("grade p.json form.csv")["students"]] == [
        ("007", 1),
        ("008", 1),
    ]
