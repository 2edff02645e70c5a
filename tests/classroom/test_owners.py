"""Whose a row is, whichever form collected it. Every script here is perfect, so a mark astray shows in a score."""

from pathlib import Path

import pytest

from drills.papers.students import Student
from tests.classroom.helpers import class_paper, perfect_rows, save_csv, save_xlsx
from tests.support import run, run_json

CLASS = tuple(
    Student(str(n), f"Pupil {name}", {"Email": f"{name}@example.org", "ID": f"440{n}", "Reg No": str(n % 3 + 1)})
    for n, name in enumerate(("un", "deux", "trois"), 1)
)
QUESTIONS = ["Q1", "Q2", "Q3", "Q4", "Q5"]
ALL_RIGHT = dict.fromkeys("123", (10, False))


def sheet(columns, questions=QUESTIONS, takers=CLASS):
    """Rows for the second student, the third and the first, after these columns."""
    variants = class_paper(takers).variants
    keys = [[question.key for question in variants[place].questions] for place in (1, 2, 0)]
    rows = ([*(cells.split(",")[place] for cells in columns.values()), *keys[place]] for place in range(3))
    return save_csv([[*columns, *questions], *rows])


def scores(name, options=""):
    students = run_json(f"grade p.json {name} {options}")["students"]
    return {entry["student"]: (entry["score"], entry["provisional"]) for entry in students}


EMAILS = "deux@example.org,TROIS@example.org,un@example.org"
TIMES = ",".join(["2027-02-15 10:01"] * 3)


@pytest.mark.parametrize(
    ("columns", "taken"),
    [
        ({"ID": "1,2,3", "Start time": TIMES, "Email": "anonymous,anonymous,anonymous", "Roll number": "2,3,1"}, "D"),
        ({"Id": "1,3,4", "Startzeit": TIMES, "Fertig": TIMES, "E-Mail": EMAILS}, "D"),
        ({"ID": "1,2,3", "Start time": TIMES, "Name": "Pupil deux,trois pupil,PUPIL UN"}, "C"),
        ({"Timestamp": TIMES, "Student ID [Score]": "1,2,3", "What is your student ID?": "2,3,1"}, "C"),
        ({"Points - Roll No": "1,2,3", "1. Roll No": "02,3.0,#1"}, "B"),
        ({"ID number": "X2,X3,X1", "Email address": EMAILS}, "B"),
        ({"S.No": "1,2,3", "ID": "4402,4403,4401"}, "B"),
        ({"student": "2,trois@example.org,4401"}, "A"),
        ({"student": "2,,", "email": EMAILS}, "B"),
        ({"Username": "x,y,z", "Full Name": "Pupil deux,Pupil trois,Pupil un"}, "B"),
        ({"student": "2,3,1", "Remarks": "make-up,,absent last week"}, "A"),
        ({"Reg No": "3,1,2"}, "A"),
        ({"Total": "1,2,3", "Who": EMAILS}, "B"),
        ({"student": "2,3,1", "Checked by": "1,2,3"}, "A"),
    ],
)
def test_the_marks_reach_their_students_and_the_column_is_named(columns, taken):
    assert scores(sheet(columns)) == ALL_RIGHT
    assert f"read from column {taken} " in run("grade p.json a.csv").stderr


@pytest.mark.parametrize(
    ("columns", "settled_by"),
    [
        ({"ID": "1,2,3", "Roll number": "2,3,1"}, "'roll number'"),
        ({"ID": "1,2,3", "Your number": "2,3,1"}, "B"),
        ({"Roll No": "3,1,2", "Email": EMAILS}, "Email"),
        ({"Nummer": "2,3,1"}, "Nummer"),
    ],
)
def test_where_two_readings_remain_no_total_is_final_until_one_is_named(columns, settled_by):
    numbered = tuple(Student(s.id, s.name, {"Email": s.ids["Email"]}) for s in CLASS)
    takers = (*numbered, Student("unused", "Pupil quatre"))
    assert {provisional for _, provisional in scores(sheet(columns, takers=takers)).values()} == {True}
    assert "--id-column" in run("grade p.json a.csv --feedback back").stderr
    assert not list(Path("back").iterdir())
    assert scores("a.csv", f"--id-column {settled_by}") == ALL_RIGHT | {"unused": (0, True)}


def test_a_column_that_fits_two_of_the_roster_s_is_not_final():
    assert {provisional for _, provisional in scores(sheet({"Username": "2,3,1"})).values()} == {True}


def test_one_slip_does_not_tip_a_column_over_to_another_of_the_roster_s_ids():
    takers = tuple(Student(id, ids={"ID": other}) for id, other in zip("123", "342", strict=True))
    marks = scores(sheet({"student": "2,3,4"}, takers=takers))
    assert (marks["2"][0], marks["3"], marks["1"][1]) == (10, (10, False), True)


def test_a_counter_is_not_trusted_beside_ids_that_fit_nobody():
    name = sheet({"ID": "1,2,3", "Roll number": "X2,X3,X1"})
    assert {provisional for _, provisional in scores(name).values()} == {True}


def test_a_response_s_number_alone_is_no_id():
    name = sheet({"ID": "1,2,3", "Start time": TIMES})
    assert "--id-column" in run(f"grade p.json {name}", status=1).stderr


@pytest.mark.parametrize(("ids", "cause"), [("2,3,77", "'77' is not one student"), ("2,3,3", "(Email) to 1")])
def test_one_slip_in_an_id_holds_up_only_those_it_touches(ids, cause):
    marks = scores(sheet({"student": ids, "Email": EMAILS}))
    assert (marks["2"], marks["1"][1]) == ((10, False), True)
    assert cause in run("grade p.json a.csv").stderr


@pytest.mark.parametrize("name", ["Trois", "Pupill Trois", "trois, P."])
def test_a_name_more_like_another_student_s_holds_up_the_row(name):
    rows = perfect_rows(class_paper(CLASS))
    save_csv([[*row, written] for row, written in zip(rows, ["name", "Pupil", name, "A nickname"], strict=True)])
    assert scores("a.csv") == ALL_RIGHT | {"2": (10, True)}


def test_a_name_that_two_students_have_is_neither_s():
    takers = (Student("1", "Pupil"), Student("2", "Pupil"), Student("3", "Other"))
    assert scores(sheet({"name": "Pupil,Other,"}, takers=takers))["3"] == (10, False)
    assert "it can be 1 or 2" in run("grade p.json a.csv").stderr


def test_letters_that_spilt_past_the_last_heading_hold_up_the_row():
    run(f"paper --template kl --type msq -n 1 --roster {save_csv([['id'], [1], [2]], 'r.csv')} -o p.json")
    marks = scores(save_xlsx([["id", "Q1"], [1, "A", "D"], [2, "B", "came late"]]))
    assert [provisional for _, provisional in marks.values()] == [True, False]


def test_an_open_attempt_is_not_final():
    name = sheet({"student": "2,3,1", "State": "Finished,In progress,Finished"})
    assert scores(name) == ALL_RIGHT | {"3": (10, True)}


@pytest.mark.parametrize(
    "header",
    [
        [["S.No", "Roll No", "Answers", "", "", "", ""], ["", "", *QUESTIONS]],
        [["S.No", "Roll No", *QUESTIONS], list("1234567")],
        [["Status", "Roll No", *QUESTIONS], ["Type", "Your roll", *"abcde"], ['{"ImportId":"status"}', *"abcdef"]],
    ],
)
def test_headers_of_several_rows(header):
    rows = [[number, row[0], *row[2:]] for number, row in enumerate(perfect_rows(class_paper(CLASS))[:0:-1], 1)]
    assert scores(save_csv([*header, *rows])) == ALL_RIGHT


def test_without_a_roster_a_form_s_own_id_is_passed_over():
    name = sheet({"ID": "1,2,3", "Start time": TIMES, "Roll No": "7,8,9", "variant": "B,C,A"}, takers=3)
    assert scores(name) == dict.fromkeys("789", (10, False))


@pytest.mark.parametrize(
    "questions",
    [
        [f"Response {n}" for n in range(1, 6)],
        [
            "Q1. How many are there?",
            "2. The bias (of the coin)",
            "3) Which is it?",
            "Question 4: tick all",
            "Q5 - Shape",
        ],
        [f"Answers [Q{n}]" for n in range(1, 6)],
        ["2. Answer to Q1", "9002: Q2", "Question 3 Student Response(s)", "Frage 4", "Ans 5"],
        ["1", "2", "3", "4", "5"],
        ["Q1. " + "( " * 40_000, *QUESTIONS[1:]],
    ],
)
def test_answers_as_forms_head_them(questions):
    others = ["Q1. How many are there? [Score]", "Feedback - Q2", "Q3 marks", "Right answer 1", "Q. 1 /2.00"]
    assert scores(sheet({"student": "2,3,1", **dict.fromkeys(others, "9,9,9")}, questions)) == ALL_RIGHT


def test_moodle_s_responses_are_read_and_not_its_questions_or_its_average():
    name = sheet(
        {"Surname": "a,b,c", "ID number": "2,3,1", "Question 1": "x,y,z"}, [f"Response {n}" for n in range(1, 6)]
    )
    Path(name).write_text(Path(name).read_text() + "Overall average,,,-,-,-,-,-\n")
    assert scores(name) == ALL_RIGHT
    assert "All final" in run("grade p.json a.csv").stderr


def test_moodle_s_grades_are_not_taken_for_answers():
    name = sheet({"ID number": "2,3,1"}, [f"Q. {n} /2.00" for n in range(1, 6)])
    assert "no header" in run(f"grade p.json {name}", status=1).stderr
