"""Rosters as offices and gradebooks write them, and as they change during a course."""

from pathlib import Path

import pytest
from openpyxl import Workbook

from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.papers.paper import load_paper
from drills.papers.students import Student
from tests.classroom.helpers import perfect_rows, save_csv
from tests.support import ROOT, run, run_json

WORKBOOKS = ROOT / "tests" / "fixtures" / "workbooks"


def read(name, **options):
    return read_roster(Source(Path(name), **options)).students


def made(roster, options="-o p.json"):
    Path("r.csv").write_text(roster, encoding="utf-8")
    return run(f"paper --template coin-mle --type nat -n 1 --roster r.csv {options}").stderr


def extended(roster, status=0):
    Path("r.csv").write_text(roster, encoding="utf-8")
    return run("paper --extend p.json --roster r.csv", status=status).stderr


def enrolled():
    return [(variant.student, variant.name, variant.left) for variant in load_paper("p.json").variants]


@pytest.mark.parametrize(
    "text",
    [
        "student,name\n007,Ärla Öst\n",
        "\ufeffClass list;\n\n Student ID ;NAME;Group\n007;Ärla  Öst;2\n;;\n",
        "First name,Surname,ID number,Email address\nÄrla,Öst,007,a@example.org\n",
        'Student,ID,Section\nPoints Possible,,\nÄrla Öst,="007",1\n',
        "Roll No.\tName\r\n'007\tÄrla Öst\r\n",
    ],
)
def test_rosters_as_they_are_saved(text):
    Path("r.csv").write_text(text, encoding="utf-8", newline="")
    assert read("r.csv") == [Student("007", "Ärla Öst")]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"id,name\n1,A\n1,B\n", "row 3: the id '1' is also in row 2"),
        (b"id,name\n,A\n", "row 2: there is no student id"),
        (b"id,name\n1,Ost, Arla\n", "quotes"),
        (b"id,name\n1.2E+11,A\n", "format the column as text"),
        (b"1,A\n2,B\n", "no header row"),
        (b"id,name\n", "no student"),
        (b"id,name\n1,A\n,B\n", "row 3: there is no student id"),
        (b"id,name,ID\n1,A,2\n", "two columns"),
        (b"id,name\n1,\x81\x8d\n", "--encoding"),
    ],
)
def test_a_faulty_roster_is_named(content, said):
    Path("r.csv").write_bytes(content)
    assert said in run("paper --roster r.csv", status=1).stderr


LAYOUTS = {
    "SIS User ID": """Student,ID,SIS User ID,SIS Login ID,Section,Homework (77)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Un, Pupil",901,K11,pun,Mon,
"Deux, Pupil",902,K22,pdeux,Mon,
"Student, Test",999,,c0ffee,Mon,
""",
    "SIS Login ID": "Student,ID,SIS User ID,SIS Login ID\nPupil Un,901,,K11\nPupil Deux,902,,K22\nTest Student,9,,ab\n",
    "OrgDefinedId": "Username,OrgDefinedId,Surname,First Name,End-of-Line Indicator\n#a,#K11,U,P,#\n#b,#K22,D,P,#\n",
    "SID": "Name,Email,SID\nSid,a@example.org,K11\nB,b@example.org,K22\n",
    "Username": "Last Name,First Name,Username,Student ID\nUn,P,K11,\nDeux,P,K22,\nX,P,tutor_previewuser,\n",
    "Reg. No.": "Name,Spring list,\nSl No,Reg. No.,Name of the student\n1,K11,A\n2,K22,B\n3,,\n,Total: 2,\n",
    "Roll number": "ID,Start time,Email,Name,Roll number\n1,x,anonymous,,K11\n2,x,anonymous,,K22\n",
    "Enrolment Number": "ID,Enrolment Number\n1,K11\n2,K22\nPrinted by the office,\n",
    "Tunnus": "No.,Name,Tunnus,Phone\n1,A,K11,5550001\n2,B,K22,5550002\n",
    "Email Address": "Last Name,First Name,Email Address,Quiz\nDate,,,1-Jan\nPoints,,,10\nU,P,K11,1\nD,P,K22,2\n",
    "Student No": "Student No,Role\nK11,Student\nT1,Instructor\nK22,Student\nT2,TA\nendHISsheet,\n",
    "student": "```csv\nstudent,id\nK11,1\nK22,2\n```\n",
}


@pytest.mark.parametrize("column", LAYOUTS)
def test_the_id_is_the_one_that_students_know_and_its_column_is_named(column):
    assert f"({column})." in made(LAYOUTS[column]).partition("known by")[2].partition("Answers")[0]
    assert [id for id, *_ in enrolled()] == ["K11", "K22"]


def test_a_student_without_the_usual_id_is_known_by_the_next():
    said = made("ID number,Email address\n1,a@example.org\n2,b@example.org\n,c@example.org\n")
    assert [id for id, *_ in enrolled()] == ["1", "2", "c@example.org"]
    assert "Row 4 has nothing there" in said


def test_students_whose_names_are_also_labels_are_students():
    made("Surname,First name,ID\nKey,Pupil,1\nMean,Max,2\nStudent,Test,3\n")
    assert len(enrolled()) == 3


@pytest.mark.parametrize("choice", ["ID", "id", "B"])
def test_the_id_column_can_be_named(choice):
    made(LAYOUTS["SIS User ID"], f"-o p.json --id-column {choice}")
    assert [id for id, *_ in enrolled()] == ["901", "902"]


def test_a_named_column_needs_no_known_heading_but_must_exist():
    made("List\n学号,姓名\n1,x\n2,y\n", "-o p.json --id-column 学号")
    assert [id for id, *_ in enrolled()] == ["1", "2"]
    Path("r.csv").write_text("id\n1\n")
    assert "no column 'Roll'" in run("paper --roster r.csv --id-column Roll", status=2).stderr


@pytest.mark.parametrize(
    ("name", "encoding", "delimiter"),
    [("r.csv", "cp1252", ";"), ("r.txt", "utf-16", "\t"), ("r.xls", "utf-16", "\t"), ("r.csv", "utf-8", ",")],
)
def test_excel_s_text_files(name, encoding, delimiter):
    save_csv([["id", "name"], ["007", "Ärla Öst"]], name, encoding, delimiter=delimiter)
    assert read(name) == [Student("007", "Ärla Öst")]
    assert ("Windows-1252: Ärla Öst." in " ".join(read_roster(Source(Path(name))).notes)) == (encoding == "cp1252")


def test_valid_utf_8_is_never_taken_for_a_code_page():
    assert read(save_csv([["id", "name"], [0, "Иe"], [1, "e.ž"], [2, "bش"]]))[0].name == "Иe"


def test_another_code_page_is_echoed_and_can_be_named():
    save_csv([["id", "name"], ["1", "Żółć"]], "r.csv", "cp1250")
    assert "¯ó³æ. If that is misspelt, give the --encoding" in run("paper -n 1 --roster r.csv").stderr
    assert read("r.csv", encoding="cp1250") == [Student("1", "Żółć")]
    assert "unknown encoding" in run("paper --roster r.csv --encoding polish", status=2).stderr


@pytest.mark.parametrize("suffix", ["xls", "ods", "xlsx"])
def test_workbooks_as_libreoffice_saves_them(suffix):
    assert read(WORKBOOKS / f"class.{suffix}") == [Student("007", "Ärla Öst"), Student("12", "Żółć")]
    run(f"paper --template coin-mle --type nat -n 3 --roster {WORKBOOKS}/class.{suffix} -o p.json")
    answers = [entry["answers"] for entry in run_json(f"grade p.json {WORKBOOKS}/class.{suffix}")["students"]]
    assert [[answer["verdict"] for answer in row] for row in answers] == [
        ["wrong", "unreadable", "blank"],  # a number, a date, and a formula that gives empty text
        ["wrong", "unreadable", "blank"],  # a formula's value, an error, and nothing
    ]


def test_a_number_shown_with_leading_zeros_keeps_them():
    book = Workbook()
    book.active["B2"], book.active["B3"] = "id", 7
    book.active["B3"].number_format = "000"
    book.save("r.xlsx")
    assert read("r.xlsx") == [Student("007")]
    book.active["CV200000"] = "stray"
    book.save("r.xlsx")
    assert "row 200,000" in run("paper --roster r.xlsx", status=1).stderr


def test_extending_says_who_left_joined_or_was_renamed_and_which_id_it_took():
    made("id,name\n007,Pupil Un\n008,Pupil Deux\n009,Pupil Trois\n")
    before = load_paper("p.json")
    said = extended("id,name\n007,Pupil Uno\n9,Pupil Trois\n010,Pupil Quatre\n")
    for change in ("Left: 008", "007 was Pupil Un, and is now Pupil Uno", "roster's 9 for 009", "Joined: 010"):
        assert change in said
    after = load_paper("p.json")
    assert [v.questions for v in after.variants[:3]] == [v.questions for v in before.variants]
    assert after.code == before.code
    header, first, left, *others = perfect_rows(after)
    for rows in ([first, *others], [first, [*left[:2], ""], *others]):
        assert "All final" in run(f"grade p.json {save_csv([header, *rows])} -o m.csv --force").stderr
        assert "008,Pupil Deux,B,,,1,left" in Path("m.csv").read_text()
    assert run_json(f"grade p.json {save_csv(perfect_rows(after))}")["students"][1]["score"] == 1
    assert "Back: 008" in extended("id\n007\n008\n009\n010\n")
    assert not any(left for *_, left in enrolled())


@pytest.mark.parametrize("later", ["1,Un\n2,Trois\n", "1,Quatre\n", "1,Deux\n2,Un\n3,Trois\n"])
def test_a_renumbered_class_is_refused(later):
    made("id,name\n1,Un\n2,Deux\n3,Trois\n")
    before = Path("p.json").read_bytes()
    assert "keep each student's id" in extended(f"id,name\n{later}", status=2)
    assert Path("p.json").read_bytes() == before


def test_one_student_may_take_a_wholly_new_name():
    made("id,name\nK11,Un\nK22,Deux\n")
    extended("id,name\nK11,Uno\n")
    assert enrolled() == [("K11", "Uno", False), ("K22", "Deux", True)]


def test_9_is_a_new_student_while_009_is_still_there():
    made("id\n009\n")
    extended("id\n9\n009\n")
    assert enrolled() == [("009", "", False), ("9", "", False)]


def test_a_roster_of_latecomers_alone_makes_nobody_leave():
    made("id\n1\n2\n")
    extended("id\n3\n")
    assert enrolled() == [("1", "", False), ("2", "", False), ("3", "", False)]


def test_a_later_roster_may_lead_with_another_of_the_ids():
    made(LAYOUTS["SIS User ID"], "-o p.json --id-column ID")
    assert "roster's K11 for 901" in extended(LAYOUTS["SIS User ID"].replace("901", "0901"))
    assert len(enrolled()) == 2
    assert "--id-column" in extended("Roll No,Name\nX1,Pupil Un\nX2,Pupil Deux\n", status=2)


def test_a_row_s_number_does_not_pass_a_leaver_s_paper_to_a_newcomer():
    made("ID,Roll No\n1,K11\n2,K22\n")
    extended("ID,Roll No\n1,K11\n2,K33\n")
    assert enrolled() == [("K11", "", False), ("K22", "", True), ("K33", "", False)]


@pytest.mark.parametrize("typed", ["K11", "pun", "901", "'pupil un'", "un"])
def test_show_finds_a_student_by_any_id_or_by_name(typed):
    made(LAYOUTS["SIS User ID"])
    save_csv(perfect_rows(load_paper("p.json")))
    assert all("K11" in run(f"show p.json {sheet} --student {typed}").stdout for sheet in ("", "a.csv"))


@pytest.mark.parametrize(
    ("typed", "offered"), [("K12", []), ("nobody", []), ("deuxx", ["K22"]), ("pupil", ["K11", "K22"])]
)
def test_show_offers_only_students_with_such_a_name(typed, offered):
    made(LAYOUTS["SIS User ID"])
    said = run(f"show p.json --student {typed}", status=2).stderr
    assert [id for id in ("K11", "K22") if id in said] == offered
