"""Whatever is done to a file, it is read or refused with a message, and a gradebook keeps its other cells."""

import csv
import io
import random
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from drills import load_paper
from drills.app.gradebook import Request, fill_gradebook
from drills.app.watching import SILENT
from drills.classroom import headings
from drills.classroom.answers import grade_sheet
from drills.classroom.gradebook.reading import read_export
from drills.classroom.marks import marks_file
from drills.classroom.regrade import apply_regrade
from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.papers.enrolment import owner_fields
from drills.papers.paper import Variant
from drills.support.errors import DrillsError

STORED = Path(__file__).parent.parent / "fixtures" / "format-2"
EXPORTS = [
    'Student,ID,SIS User ID,Section,Mid (12),Final Score\nPoints Possible,,,,14,\n"Student, First",4,s1,A,3,2\n',
    "First name,Surname,ID number,Quiz: Mid (Real),Last downloaded from this course\nFirst,Student,s1,-,1\n",
    "OrgDefinedId,Mid Points Grade <Numeric MaxPoints:14>,End-of-Line Indicator\n#s1,,#\n#s2,1.5,#\n",
    "Username\tMid [Total Pts: 14 Score] |7\ns1\t\ns2\t2\n",
    "student;name;Mid /14\ns1;First Student;2,5\ns2;;\n",
]
SCRAPS = [*",;\t\"\n\r'=#?-.()[]/0 ²①٣ß\x00\x1b\xa0\u0301\u200b\u2028\ufeff", "\r\n", '""', ",,", "\n\n", "x" * 300]
SCRAPS += ["Q1", "Q4a", "Q8 marks", "Q1 ruling", "right", "student", "name", "ID", "variant", "sat", "online", "s1"]
SCRAPS += ["s2", "absent", "Total", "Start time", "1e999", "nan", "inf", "-1", "2.5", "3/4/2026", "B"]


@cache
def paper():
    return load_paper(STORED / "paper.json")


def mangled(text, rng):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        other = rng.randrange(len(text) + 1)
        scrap = rng.choice([rng.choice(SCRAPS), rng.choice(SCRAPS), text[other : other + rng.randint(1, 60)], ""])
        text = text[:start] + scrap + text[start + rng.choice([0, 0, 1, 3, 8, 40]) :]
    return text


def saved(text, rng, name="file.csv"):
    Path(name).write_bytes(mangled(text, rng).encode(rng.choice(["utf-8"] * 6 + ["utf-16", "cp1252"]), "replace"))
    return Path(name)


def stored(name):
    return (STORED / name).read_text(encoding="utf-8")


def a_heading(rng):
    title = mangled(rng.choice(["Q3(a) ruling", "3. Answer to Q2", "Question 1 [Score]", "Marks for Q3"]), rng)
    for box in filter(None, [(headings.question_of(title) or [None])[0], headings.ruled_box(title)]):
        assert headings.question_of(box.heading)[0] == box
    assert not (headings.question_of(title) and headings.says_who(title))


def a_roster(rng):
    students = read_roster(Source(saved(stored("roster.csv"), rng))).students
    assert len({student.id for student in students}) == len(students)
    for student in students:
        Variant(id="A", questions=paper().variants[0].questions, **owner_fields(student, student.id))


def an_answer_sheet(rng):
    results = grade_sheet(paper(), Source(saved(stored("answers.csv"), rng)))
    assert {"s1", "s2"} <= {script.student.id for script in results.scripts}
    assert marks_file(results, Path("marks.csv")).count(b"\r\n") == len(results.scripts) + 1


def a_regrade_file(rng):
    results = grade_sheet(paper(), Source(STORED / "answers.csv"))
    text = stored("paper-regrade.toml").splitlines()
    for place in rng.sample(range(len(text)), 2):
        value = rng.choice([*range(-1, 9), 1e-30, "nan", '"b"', '"2%"', '"s1"', '"[1,2]"', "[]", '"ascent"', '""'])
        name = rng.choice([text[place].partition(" ")[0], "part", "marks", "answer", "variant"])
        text[place] = rng.choice([text[place], mangled(text[place], rng), f"{name} = {value}", f"{name} = {value}"])
    Path("regrade.toml").write_text("\n".join(text), encoding="utf-8")
    apply_regrade(results, Path("regrade.toml"))
    assert all(abs(marked.marks) <= marked.part.marks for script in results.scripts for marked in script.parts)


@cache
def graded():
    return grade_sheet(paper(), Source(STORED / "answers.csv"))


def a_gradebook(rng):
    export, filled = saved(rng.choice(EXPORTS), rng), Path("filled.csv")
    filled.unlink(missing_ok=True)
    request = Request(export, rng.choice(["Mid", "Other"]), new_column=True)
    column = fill_gradebook(graded(), request, filled, force=False, watcher=SILENT).column
    before, after = (_cells(path, read_export(export, None).table.delimiter) for path in (export, filled))
    for old, new in zip(before, after, strict=True):
        kept = old if column.is_new else old[: column.place] + old[column.place + 1 :]
        assert [*filter(None, kept)] in (
            [*filter(None, new[: column.place] + new[column.place + 1 :])],
            [*filter(None, new)],
        )


def _cells(path, delimiter):
    content = path.read_bytes()
    text = content.decode("utf-16") if content.startswith(b"\xff\xfe") else content.decode("latin-1")
    return [*csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)]


@pytest.mark.parametrize("read", [a_heading, a_roster, an_answer_sheet, a_regrade_file, a_gradebook])
def test_a_mangled_file_is_read_or_refused(read):
    accepted = 0
    for seed in range(25):
        with suppress(DrillsError):
            read(random.Random(seed))
            accepted += 1
    assert accepted
