import csv
import datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.classroom.helpers import class_paper, perfect_rows, save_csv, save_xlsx
from tests.support import pdf_pages, run, run_json


@pytest.fixture
def rows():
    return perfect_rows(class_paper())


def graded(name):
    return run_json(f"grade p.json {name}")


def scores(name):
    return {entry["student"]: (entry["score"], entry["provisional"]) for entry in graded(name)["students"]}


def as_numbers(row):
    return [float(cell) if cell.replace(".", "").isdigit() else cell for cell in row]


SAVED = {
    "clean": save_csv,
    "semicolons": lambda rows: save_csv([[c.replace(".", ",") for c in row] for row in rows], delimiter=";"),
    "tabs and a mark": lambda rows: save_csv(rows, encoding="utf-8-sig", delimiter="\t"),
    "headers": lambda rows: save_csv(
        [[" Student ID", "VARIANT ", "q1", "Q 2", "Q03", "Question 4", "Q5 (2 marks)"], *rows[1:]]
    ),
    "title and gaps": lambda rows: save_csv([["Quiz 1, student answers"], [], rows[0], [], *rows[1:], [""] * 7]),
    "extra columns": lambda rows: save_csv([["note", *row, "Q1 comment"] for row in rows]),
    "any order": lambda rows: save_csv([row[::-1] for row in [rows[0], *rows[:0:-1]]]),
    "no variant": lambda rows: save_csv([[row[0], *row[2:]] for row in rows]),
    "lower case": lambda rows: save_csv([[cell.lower() for cell in row] for row in rows]),
    "grouped": lambda rows: save_csv([rows[0], *([*row[:2], f"{int(row[2]):,}", *row[3:]] for row in rows[1:])]),
    "xlsx as text": save_xlsx,
    "xlsx as numbers": lambda rows: save_xlsx([["Quiz"], [], *map(as_numbers, rows)]),
    "xlsx formulas": lambda rows: save_xlsx([rows[0], *([*row[:2], f"={row[2]}+0", *row[3:]] for row in rows[1:])]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_as_people_save_it(way, rows):
    assert scores(SAVED[way](rows)) == dict.fromkeys(["007", "s2", "s3"], (10, False))


@pytest.mark.parametrize("cell", [datetime.date(2027, 3, 4), "3/4/2027", "2027-03-04", "04-Mar", "Mar-04", "dunno"])
def test_a_date_or_an_unreadable_cell_is_listed_and_the_rest_is_graded(cell, rows):
    rows[2][3] = cell
    name = save_csv(rows) if isinstance(cell, str) else save_xlsx(rows)
    assert scores(name) == {"007": (10, False), "s2": (8, True), "s3": (10, False)}
    said = run(f"grade p.json {name}").stderr
    assert "row 3, column D (Q2), s2" in said
    assert ("date" in said) == (cell != "dunno")


def test_unknown_repeated_and_absent_students_are_listed(rows):
    name = save_csv([rows[0], rows[1], rows[2], rows[2], ["s9", *rows[1][1:]], ["", *rows[1][1:]]])
    assert scores(name) == {"007": (10, False), "s2": (10, True), "s3": (0, True), "s9": (10, True)}
    said = run(f"grade p.json {name} -o marks.csv").stderr
    assert all(
        part in said
        for part in ("row 4, column A, s2: repeated", "row 5, column A, s9: unknown", "s3: absent", "row 6")
    )
    absent = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))[2]
    assert (absent["total"], absent["status"]) == ("", "absent (provisional)")


def test_an_unquoted_comma_makes_its_row_provisional(rows):
    lines = [",".join(f'"{cell}"' for cell in row) for row in rows]
    lines[2] = lines[2].replace(f'"{rows[2][2]}"', "49,794")
    Path("a.csv").write_text("\n".join(lines))
    assert [provisional for _, provisional in scores("a.csv").values()] == [False, True, False]


def test_a_variant_other_than_the_roster_s_is_graded_as_written_and_listed(rows):
    rows[1][1:] = rows[2][1:]
    assert scores(save_csv(rows))["007"] == (10, True)


def test_a_row_with_another_student_s_name_is_listed(rows):
    for row, name in zip(rows, ["name", "a nickname", "öst, ärla", ""], strict=True):
        row.append(name)
    assert scores(save_csv(rows)) == {"007": (10, False), "s2": (10, True), "s3": (10, False)}
    assert graded("a.csv")["problems"][0]["cause"] == "the roster gives this row's name to 007"


def test_without_a_roster_the_variant_is_needed():
    rows = perfect_rows(class_paper(3))
    rows[1][1], rows[2][1] = "", "Z"
    assert scores(save_csv(rows)) == {"idA": (0, True), "idB": (0, True), "idC": (10, False)}
    assert "`variant` column" in run(f"grade p.json {save_csv([[r[0], *r[2:]] for r in rows])}", status=1).stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda row: row[:-1], "no column Q5"),
        (lambda row: [*row, row[2]], "two columns"),
        (lambda row: row[1:], "no header"),
    ],
)
def test_a_sheet_that_cannot_be_graded(change, said, rows):
    assert said in run(f"grade p.json {save_csv(map(change, rows))}", status=1).stderr


def test_a_broken_workbook_gets_one_line(rows):
    Path("a.xlsx").write_bytes(Path(save_xlsx(rows)).read_bytes()[:500])
    assert "not a readable .xlsx" in run("grade p.json a.xlsx", status=1).stderr


def test_text_stays_text_and_marks_stay_numbers(rows):
    rows[1][2] = "=1+<script>"
    run(f"grade p.json {save_csv(rows)} -o m.xlsx --report r.html")
    run("grade p.json a.csv -o m.csv")
    book = load_workbook("m.xlsx")
    assert [cell.value for cell in book["Marks"][3]][:4] == ["s2", "=SUM(A1)", "B", 2]
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    assert "s2,'=SUM(A1),B,2," in Path("m.csv").read_text("utf-8-sig")
    assert "<script" not in Path("r.html").read_text()


def test_the_answers_are_never_overwritten(rows):
    assert "another file" in run(f"grade p.json {save_csv(rows)} -o a.csv --force", status=1).stderr


@pytest.mark.parametrize(
    ("decision", "total", "expected"),
    [
        ("", 10, [8, 8, 8]),
        ("[[drop]]\nquestion = 1", 8, [8, 8, 8]),
        ("[[drop]]\nquestion = 2", 8, [6, 6, 6]),
        ("[[full_marks]]\nquestion = 1", 10, [10, 10, 10]),
        ("[[accept]]\nquestion = 1\nvariant = 'b'\nanswer = '2*21'", 10, [8, 10, 8]),
        ("[[accept]]\nquestion = 1\nmistake = 'MISTAKE'", 10, [10, 8, 8]),
        ("[[override]]\nquestion = 1\nstudent = 7\nmarks = 1.5", 10, [9.5, 8, 8]),
    ],
)
def test_regrading(decision, total, expected, rows):
    mistake = class_paper().variants[0].questions[0].mistakes[0]
    rows[1][2], rows[2][2], rows[3][2] = mistake.key, "42", "42"
    Path("p-regrade.toml").write_text(decision.replace("MISTAKE", mistake.id))
    result = graded(save_csv(rows))
    assert (result["total"], [entry["score"] for entry in result["students"]]) == (total, expected)


def test_a_decision_settles_an_unreadable_answer(rows):
    rows[1][2] = "about twelve"
    Path("p-regrade.toml").write_text("[[override]]\nquestion = 1\nstudent = '007'\nmarks = 0")
    assert scores(save_csv(rows))["007"] == (8, False)


@pytest.mark.parametrize(
    ("decision", "said"),
    [
        ("[[drop]]\nquestion = 6", "drop 1: there is no question 6"),
        ("[[dorp]]\nquestion = 1", "nearest is 'drop'"),
        ("[[accept]]\nquestion = 1\nanswer = 5", "name the `variant`"),
        ("[[accept]]\nquestion = 3\nvariant = 'A'\nanswer = 'Z'", "cannot read"),
        ("[[override]]\nquestion = 1\nstudent = 's4'\nmarks = 1", "unknown student"),
        ("[[override]]\nquestion = 1\nstudent = 's2'\nmarks = 3", "worth only 2 marks"),
    ],
)
def test_a_faulty_decision_stops_the_grading(decision, said, rows):
    Path("p-regrade.toml").write_text(decision)
    assert said in run(f"grade p.json {save_csv(rows)}", status=1).stderr


def test_show_and_feedback_explain_one_student_s_marks(rows):
    question = class_paper().variants[0].questions[1]
    mistake = question.mistakes[0]
    rows[1][3], rows[2][2] = mistake.key, "😀"
    shown = " ".join(run(f"show p.json {save_csv(rows[:3])} --student 7 -q 2").stdout.split())
    run("grade p.json a.csv --feedback back")
    assert sorted(file.name for file in Path("back").iterdir()) == ["007.pdf", "s2.pdf"]  # none for the absent
    for text in (shown, " ".join(pdf_pages("back/007.pdf"))):
        assert all(
            part in text for part in (mistake.key.rstrip("0"), question.parts[0].accepted, mistake.message, "8 of 10")
        )
    assert question.parts[0].accepted in run("show p.json --student 007").stdout
