"""A gradebook comes back with the marks in one column, and otherwise byte for byte."""

import codecs
import csv
import io
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import drills
from drills.classroom.gradebook.editing import _records
from drills.papers.students import Student
from tests.classroom.helpers import class_paper, perfect_rows, save_csv, save_xlsx
from tests.support import ROOT, run, run_json

CLASS = tuple(
    Student(id, f"Pupil {word}", {"Email": f"{word.lower()}@example.org", "Username": f"p{word.lower()}"})
    for id, word in (("007", "Zéro"), ("008", "Huit"), ("009", "Neuf"))
)
# The first student earns 10 of 10, the second 8, and the third is absent.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Quiz 1 (11),Midterm (12),Exams Current Score,Final Score
,,,,,,,Manual Posting,,
    Points Possible,,,,,,5.00,10.00,(read only),(read only)
"Huit, Pupil",7,008,phuit,S1,"two
lines, ""quoted"" ",4.50,{1},90.00,90.00
"Neuf, Pupil",8,009,pneuf,S1,=1+1,EX,{2},,
"Zéro, Pupil",9,007,pzéro,S2, spaced ,3.00,{0},60.00,60.00
"Student, Test",99,,9f1c0a,S1,,,,,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,"Email address","Quiz: Midterm (Real)","Quiz: Midterm (Percentage)",\
"Course total (Real)","Last downloaded from this course"
Pupil,Huit,,,huit@example.org,{1},-,4.50,1800000000
Pupil,Neuf,,,neuf@example.org,{2},-,-,1800000000
Pupil,Zéro,007,,zéro@example.org,{0},-,3.00,1800000000
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Midterm Points Grade <Numeric MaxPoints:10 Weight:5>,Midterm Scheme Symbol,\
Exams Subtotal Numerator,End-of-Line Indicator
#008,#phuit,{1},,0,#
#009,#pneuf,{2},,0,#
#007,#pzéro,{0},,0,#
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Total [Total Pts: up to 1,010 Score] |1"\t\
"Midterm [Total Pts: 10 Score] |2"\t"Essay [Total Pts: 10 Letter] |3"
"Huit"\t"Pupil"\t"phuit"\t""\t"2027-01-01 10:00:00"\t"4.50"\t"{1}"\t""
"Neuf"\t"Pupil"\t"pneuf"\t""\t""\t""\t"{2}"\t""
"Zéro"\t"Pupil"\t"pzéro"\t""\t""\t"3.00"\t"{0}"\t""
"""
SYSTEMS = {"Canvas": CANVAS, "Moodle": MOODLE, "Brightspace": BRIGHTSPACE, "Blackboard": BLACKBOARD}


def sit(takers=CLASS, marking="plain"):
    rows = perfect_rows(class_paper(takers, marking))[:3]
    rows[2][2] = ""
    save_csv(rows)
    return rows


@pytest.fixture(autouse=True)
def rows(own_folder):
    return sit()


def fill(export, options="--column Midterm", status=0):
    """What is said."""
    Path("g.csv").write_bytes(export.format("", "", "").encode())
    said = run(f"grade p.json a.csv --gradebook g.csv {options} -o out.csv", status=status).stderr
    assert Path("out.csv").exists() == (status == 0)
    return " ".join(said.split())


def written():
    return Path("out.csv").read_bytes().decode()


def last_cells():
    return [row[-1] for row in csv.reader(io.StringIO(written()))][1:]


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_s_export_gets_the_marks_and_nothing_else(system):
    none = "-" * (system == "Moodle")
    said = fill(SYSTEMS[system].format(none, none, none))
    assert written() == SYSTEMS[system].format(10, 8, none)
    assert f"Wrote the {system} gradebook to out.csv: 2 marks" in said
    assert "No mark (absent): 009 (Pupil Neuf)." in said and "not graded here" not in said
    assert stat.S_IMODE(Path("out.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_the_encoding_and_line_ends_stay(mark, codec, end):
    def saved(*marks):
        return mark + BLACKBOARD.format(*marks).rstrip("\n").replace("\n", end).encode(codec)

    Path("g.xls").write_bytes(saved("", "", ""))
    run("grade p.json a.csv --gradebook g.xls --column midterm -o out.xls")
    assert Path("out.xls").read_bytes() == saved(10, 8, "")


def test_an_encoding_given_for_the_answers_leaves_a_unicode_export_alone():
    fill(CANVAS, "--column Midterm --encoding cp1250")
    assert written() == CANVAS.format(10, 8, "")


@given(st.text('ab ,"\r\n'))
def test_records_are_split_as_the_csv_module_splits_them(text):
    records = list(_records(text, ","))
    assert "".join(",".join(fields) + end for fields, end in records) == text
    expected = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    assert all(len(fields) == max(len(row), 1) for (fields, _), row in zip(records, expected, strict=False))


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        ("Student ID;Quiz;Midterm /4\n007;1,50;\n008;;{}\n", "3,2"),
        ("Student ID;Quiz;Midterm /4\n007;1.50;\n008;;{}\n", "3.2"),
        ('Student ID,Quiz,Midterm /4\n007,"1,500",\n008,,{}\n', "3.2"),
        ('Student ID,Quiz,Midterm /4\n007,"1,50",\n008,,{}\n', '"3,2"'),
    ],
)
def test_decimals_are_written_as_the_file_writes_them(export, expected):
    fill(export, "--column Midterm --scale")
    assert written().endswith(f"{expected}\n")


def test_a_workbook_keeps_its_cells_or_becomes_the_csv_that_is_imported():
    grid = [
        ["First name", "ID number", "Midterm (Real)", "Lab (Real)"],
        [" Pupil", "008", "-", 4.5],
        ["Pupil", "009", "-", "-"],
    ]
    command = f"grade p.json a.csv --gradebook {save_xlsx(grid, 'g.xlsx')} --column Midterm"
    run(f"{command} -o out.xlsx")
    run(f"{command} -o out.csv")
    grid[1][2] = 8
    assert [list(row) for row in load_workbook("out.xlsx").active.values] == grid
    assert written().splitlines()[1:] == [" Pupil,008,8,4.5", "Pupil,009,-,-"]


def test_no_formula_is_overwritten():
    save_xlsx([["Student ID", "Midterm"], ["007", "=1+1"], ["008", 1]], "g.xlsx")
    assert "formula in B2" in run("grade p.json a.csv --gradebook g.xlsx --column Midterm -o o.xlsx", status=1).stderr


def test_an_ods_becomes_a_csv():
    sit((Student("007"), Student("12")))
    command = f"grade p.json a.csv --gradebook {ROOT}/tests/fixtures/workbooks/class.ods --column Midterm"
    assert "in .csv" in run(f"{command} -o out.ods", status=2).stderr
    run(f"{command} -o out.csv")
    assert last_cells()[-2:] == ["10", "8"]


@pytest.mark.parametrize(
    ("system", "place", "cells"),
    [
        ("Canvas", 8, ["Quiz 2", "", "10", "8", "", "10", ""]),
        ("Moodle", 8, ["Quiz 2", "8", "-", "10"]),
        ("Brightspace", 5, ["Quiz 2 Points Grade", "8", "", "10"]),
        ("Blackboard", 8, ["Quiz 2", "8", "", "10"]),
    ],
)
def test_a_new_column_has_the_form_and_place_that_the_import_needs(system, place, cells):
    def grid(text):
        return list(csv.reader(io.StringIO(text), delimiter="\t" if system == "Blackboard" else ","))

    assert "so it was added" in fill(SYSTEMS[system], "--column 'Quiz 2'")
    after = grid(written())
    assert [row.pop(place) for row in after] == cells
    assert after == grid(SYSTEMS[system].format("", "", ""))
    once = written()
    assert "was added" not in fill(once, "--column 'Quiz 2'") and written() == once


@pytest.mark.parametrize(
    ("export", "name", "cause"),
    [
        (CANVAS, "SIS User ID", "who the student is"),
        (CANVAS, "Student", "who the student is"),
        (CANVAS, "Section", "who the student is"),
        (CANVAS, "Final Score", "is a total"),
        (CANVAS, "Lab Final Grade", "would not be read as marks"),
        (CANVAS, "Lab (2027)", "for a column's id"),
        (CANVAS.replace("Notes", "Seat"), "Seat", "column of notes"),
        (CANVAS.replace("Exams Current Score", "Note actuelle"), "Note actuelle", "read-only"),
        (CANVAS.replace("Quiz 1 (11)", "Midterm (11)"), "Midterm", "'Midterm (11)' or 'Midterm (12)'"),
        (CANVAS.format("B+", "A", ""), "Midterm", "such as 'A'"),
        (CANVAS, "Midtrem", "Did you mean 'Midterm (12)'"),
        (CANVAS, "Midterm exam", "Did you mean 'Midterm (12)'"),
        (CANVAS, "Quiz", "Did you mean 'Quiz 1 (11)'"),
        (CANVAS, "quiz01", "Did you mean 'Quiz 1 (11)'"),
        (CANVAS, " ", "needs a name"),
        (MOODLE, "Quiz: Midterm (Percentage)", "holds the percentage"),
        (MOODLE, "Course total", "is a total"),
        (MOODLE.replace("Course total", "Assignment: Midterm"), "Midterm", "can be"),
        (MOODLE.format("85.00", "-", "-"), "Midterm", "holds a mark of 85"),
        (BRIGHTSPACE, "Exams Subtotal", "is a total"),
        (BRIGHTSPACE.replace("Numeric", "PassFail"), "Midterm", "not a numeric one"),
        (BRIGHTSPACE, "End-of-Line Indicator", "the export itself"),
        (BLACKBOARD, "Total", "is a total"),
        (BLACKBOARD, "Essay", "shown as Letter"),
    ],
    ids=lambda value: value[:20],
)
def test_a_column_that_cannot_take_marks_is_refused_with_the_cause(export, name, cause):
    assert cause in fill(export, f"--column '{name}'", status=2)


def test_a_name_like_another_is_added_on_request():
    fill(CANVAS, "--column 'Midterm resit' --new-column")
    assert "Midterm (12),Midterm resit," in written()


@pytest.mark.parametrize("system", ["Canvas", "Brightspace", "Blackboard"])
def test_another_maximum_is_refused_or_scaled_to(system):
    export = SYSTEMS[system].replace("10.00", "25.00").replace("Points:10", "Points:25").replace("s: 10 S", "s: 25 S")
    assert "is out of 25, but the paper is out of 10" in fill(export, status=2)
    assert "out of 25, scaled from 10" in fill(export, "--column Midterm --scale")
    assert written() == export.format(25, 20, "")
    assert "own maximum is 25" in fill(export, "--column Midterm --out-of 10 --force")
    assert written() == export.format(10, 8, "")


def test_moodle_states_no_maximum():
    assert "Give it with --out-of" in fill(MOODLE, "--column Midterm --scale", status=2)
    assert "identify users by 'Email address'" in fill(MOODLE, "--column Midterm --out-of 12.5")
    assert written() == MOODLE.format(12.5, 10, "")


@pytest.mark.parametrize("standing", ["6.50", "EX", "make-up"])
def test_what_stands_in_an_absent_student_s_cell_is_kept_and_named(standing):
    said = fill(CANVAS.format("10.00", "7.00", standing))
    assert written() == CANVAS.format("10.00", 8, standing)
    assert f"009 (Pupil Neuf), whose cell keeps its {standing}." in said
    assert "Changed 1 standing mark: 008 (Pupil Huit) from 7.00 to 8." in said


def test_an_excused_student_stays_excused():
    assert "008 (Pupil Huit), who earned 8, whose cell keeps its EX" in fill(CANVAS.format("", "EX", ""))
    assert written() == CANVAS.format(10, "EX", "")


def test_a_provisional_total_is_not_written(rows):
    rows[2][2] = "dunno"
    save_csv(rows)
    assert "No mark (provisional): 008" in fill(CANVAS)
    assert written() == CANVAS.format(10, "", "")


def test_a_pending_total_is_not_written():
    save_csv([["student"], ["007"], ["008"]], "r.csv")
    run("paper --type written -n 1 --roster r.csv -o p.json --force")
    save_csv([["student", "Q1"], ["007", "1"], ["008", ""]])
    assert "No mark (pending): 008" in fill("Student ID,Midterm\n007,\n008,\n")
    assert last_cells() == ["1", ""]


def test_a_negative_total_is_written_as_a_number():
    rows = sit(marking="gate")
    rows[2][2:] = ["", "", "B" if rows[2][4] == "A" else "A", "", ""]
    save_csv(rows)
    assert "Below zero" in fill(CANVAS)
    assert written() == CANVAS.format(10, "-0.67", "")


MATCHES = {
    "zeros lost": ("Student ID,Midterm\n8,\n7,", ["8", "10"], ""),
    "one lacking on each side": ("Student ID,Midterm\n007,\n010,3", ["10", "3"], "(not in the gradebook): 008"),
    "a stranger": ("Student ID,Midterm\n007,\n010,3", ["10", "3"], "not graded here): 010, whose cell keeps its 3"),
    "two rows": ("Student ID,Midterm\n007,\n008,\n8,", ["10", "", ""], "rows 3 and 4 have this student's id"),
    "ids of two students": ("Student ID,Username,Midterm\n007,phuit,\n009,pneuf,", ["", ""], "also point to 008"),
    "another official id": ("Student ID,Username,Midterm\n007,,\n555,phuit,", ["10", ""], "has another id, 555"),
    "a new address": ("Student ID,Email,Midterm\n007,zéro@example.org,\n008,x@example.org,", ["10", "8"], ""),
    "names swapped": ("Student ID,Name,Midterm\n007,Pupil Huit,\n008,Pupil Zéro,", ["", ""], "but the name Pupil Huit"),
    "a stranger's name": (
        "Student ID,Name,Midterm\n007,P. Zero,\n008,Pupil Dix,",
        ["10", ""],
        "but the name Pupil Dix",
    ),
    "a nickname and two ids": ("Student ID,Username,Name,Midterm\n008,phuit,Kid Huit,", ["8"], ""),
    "a name alone": ("Student ID,Name,Midterm\n007,,\nX1,Pupil Huit,", ["10", ""], "row 3 has the name, but none"),
    "an internal id": ("ID,SIS User ID,Midterm\n7,008,\n8,,", ["8", ""], ""),
    "an internal id and the name": ("Student,ID,SIS Login ID,Midterm\nPupil Huit,8,,\nPupil Dix,7,,", ["8", ""], ""),
    "a short row": ("Student ID,Lab,Midterm\n007\n008,1,", ["10", "8"], ""),
    "a long row": ("Student ID,Lab,Midterm\n007,,\n008,1,5,", ["10", ""], "more cells than the header"),
}


@pytest.mark.parametrize("case", MATCHES)
def test_a_row_gets_a_mark_only_if_it_is_surely_the_student_s(case):
    export, marks, said = MATCHES[case]
    assert said in fill(export)
    assert last_cells() == marks


@pytest.mark.parametrize(
    "export",
    [
        "Student,ID,SIS Login ID,Section,Midterm (1)\nSome One,1,x,S,\nSome Two,2,y,S,",
        "ID,Midterm\n1,\n2,",
        "User ID,Midterm\n2,\n1,",
        "ID number,Midterm\n2,\n71,\n72,",
    ],
)
def test_roll_numbers_are_not_taken_for_another_numbering(export):
    sit((Student("1"), Student("2"), Student("30")))
    assert "has none of the graded students" in fill(export, status=1)


def test_of_two_numberings_the_one_with_the_column_s_heading_is_used():
    sit((Student("21", ids={"Reg No": "22"}), Student("22", ids={"Reg No": "21"})))
    assert "also point to" in fill("Student ID,Midterm\n21,\n22,")
    assert last_cells() == ["", ""]
    fill("Reg No,Midterm\n21,\n22,", "--column Midterm --force")
    assert last_cells() == ["8", "10"]


def test_the_roster_s_internal_id_is_not_taken_for_an_official_one():
    sit((Student("x1", ids={"ID": "44110"}), Student("x2", ids={"ID": "44120"})))
    assert "has none of the graded students" in fill("ID number,Midterm\n44120,\n44110,", status=1)


@pytest.mark.parametrize(("heading", "ids"), [("student", ["phuit", "pneuf"]), ("name", ["Pupil Huit", "Pupil Neuf"])])
def test_a_paper_without_a_roster_has_the_ids_of_the_answers(heading, ids):
    rows = sit(2)
    save_csv([[id, *row[1:]] for id, row in zip([heading, *ids], rows, strict=True)])
    assert "not graded here): 007" in fill(CANVAS)
    assert written() == CANVAS.format("", 10, 8)


def test_neither_the_export_nor_the_answers_are_lost():
    fill(CANVAS)
    command = "grade p.json a.csv --gradebook g.csv --column Midterm -o"
    assert "holds the students' answers" in run(f"{command} a.csv --force", status=1).stderr
    assert "already exists" in run(f"{command} g.csv", status=1).stderr
    assert "end its name in .csv" in run(f"{command} out.xlsx", status=2).stderr
    run(f"{command} g.csv --force")
    assert Path("replaced-1-g.csv").read_bytes().decode() == CANVAS.format("", "", "")
    assert Path("g.csv").read_bytes().decode() == written()


@pytest.mark.parametrize(
    "options",
    ["--gradebook g.csv -o o.csv", "--gradebook g.csv --column M", "--column M", "--scale"]
    + [f"--gradebook g.csv --column M -o o.csv --out-of {bad}" for bad in ("0", "nan", "inf")],
)
def test_wrong_usage(options):
    run(f"grade p.json a.csv {options}", status=2)


def test_the_report_the_json_and_the_api_go_with_it():
    fill(CANVAS)
    record = run_json("grade p.json a.csv --gradebook g.csv --column Midterm -o out.csv --report r.html")["gradebook"]
    assert [(entry["student"], entry["mark"]) for entry in record["marks"]] == [("007", 10), ("008", 8)]
    assert record["omitted"] == [{"student": "009", "cause": "absent", "standing": ""}] and Path("r.html").exists()
    drills.save_gradebook(drills.grade_class("p.json", "a.csv"), "g.csv", "Midterm", "api.csv")
    assert Path("api.csv").read_bytes().decode() == written()
