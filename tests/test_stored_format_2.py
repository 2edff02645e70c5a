"""A paper of format 2, a history of schema 2 and a class of schema 1. Never rewrite them: write a migration."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import get_args

import pytest

from drills import load_paper
from drills.answers.key import KindName
from drills.hosting.collecting import collect
from drills.hosting.exam import Exam
from drills.hosting.members import Members
from drills.hosting.store import open_class
from drills.papers.blueprint_file import read_blueprint
from drills.practice.history import open_history
from drills.practice.schema import database_path
from tests.support import pdf_pages, run, run_json

STORED = Path(__file__).parent / "fixtures" / "format-2"
CLASS = Path("roster-class")
# For each answer box. s1 carries an error through questions 4 and 6, and loses a third of a mark in question 2.
MARKS = {"s1": [1.5, -1 / 3, 2, 0, 1, 1, 0, 1, 0, 1, 1, 1], "s2": [0, 1, 0, 1, 1, 0, 1, 0, 1, 1, 0, 1.5]}
REGRADED = {"s1": [1.5, -1 / 3, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1], "s2": [0.5, 1, 0, 1, 1, 1, 1, 1, 1, 1, 0.5, 1.5]}


@pytest.fixture(autouse=True)
def stored_files():
    copies = {
        "progress.sqlite3": [database_path()],
        "class.sqlite3": [CLASS / "class.sqlite3"],
        "paper.json": [Path("paper.json"), CLASS / "papers" / "1.json"],
    }
    for name, places in copies.items():
        for place in places:
            place.parent.mkdir(exist_ok=True)
            shutil.copy(STORED / name, place)


def marks(sheet):
    students = run_json(f"grade paper.json '{sheet}'")["students"]
    return {s["student"]: [p["marks"] for a in s["answers"] for p in a.get("parts", [a])] for s in students}


def holds(loaded, stored):
    if isinstance(stored, dict):
        return all(holds(loaded[name], value) for name, value in stored.items() if name != "format")
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


def test_every_field_of_the_paper_is_read():
    paper = load_paper("paper.json")
    assert holds(json.loads(paper.to_bytes()), json.loads(Path("paper.json").read_bytes()))
    assert {part.answer for part in paper.variants[0].boxes.values()} == {*get_args(KindName)}
    assert (paper.code, paper.earlier) == ("HWQ94FC", {"DGB33XM": (), "RHG43RX": ("A",)})


def test_the_blueprint_reads_as_the_paper_has_it():
    assert read_blueprint(STORED / "blueprint.toml") == load_paper("paper.json").blueprint


def test_the_class_and_its_decisions_give_the_marks_that_they_gave():
    assert marks(STORED / "answers.csv") == MARKS
    shutil.copy(STORED / "paper-regrade.toml", ".")
    assert marks(STORED / "answers.csv") == REGRADED


def test_the_paper_is_printed_with_its_edit_and_its_figures():
    run("export paper.json --solutions --student s2 -o solutions.pdf")
    printed = " ".join(pdf_pages("solutions.pdf"))
    assert all(text in printed for text in ("λ & more", "Étudiant Deux", "Give the derivative", "0.213 to 0.215"))
    first, second = ([figure for q in v.questions for figure in q.figures] for v in load_paper("paper.json").variants)
    assert second[0].strokes and second[1].image == first[1].image != ""


def tables(path):
    with closing(sqlite3.connect(path)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_every_cell_of_both_databases_survives_opening():
    before = {path: tables(path) for path in (database_path(), CLASS / "class.sqlite3")}
    with open_history(), open_class(CLASS):
        pass
    for path, stored in before.items():
        after = tables(path)
        assert all(stored.values())
        assert {name: [row[: len(rows[0])] for row in after[name]] for name, rows in stored.items()} == stored


def test_the_history_keeps_its_totals_its_date_its_misses_and_its_mock():
    with open_history() as history:
        assert history.days(since=date.min) == {"2027-01-02": (7, pytest.approx(13 / 3))}
        assert [each.credit for each in history.outcomes(["kl", "iou", "pooled"])] == pytest.approx([1, 0, 2 / 3])
    progress = run_json("progress")
    assert (progress["attempts"], progress["exams"]) == (9, {"gan-quiz": "2027-06-01"})
    assert "flow-basics" in run("hide").stdout
    assert "Dice coefficient" in " ".join(run("review --template iou", "q\n").stdout.split())
    assert "It is the ReLU." in run("show paper.json --student s1").stdout


def test_the_served_class_keeps_its_links_and_its_answers_give_the_same_marks():
    with open_class(CLASS) as database:
        members, exam = Members(database).students(), Exam(database, 1)
        assert [(member.student.id, bool(member.token)) for member in members] == [("s1", True), ("s2", False)]
        assert [(seat.variant, seat.extra, seat.submitted) for seat in exam.seats()] == [
            ("A", 5, False),
            ("B", 0, True),
        ]
        assert collect(exam, Path("online.csv"), {}, again=False) == 2
    assert marks("online.csv") == {id: [*own[:-1], 0] for id, own in MARKS.items()}  # the written answers are pending
