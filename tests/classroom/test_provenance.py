"""A class is graded against the paper that it sat, and only those who sat it see its keys."""

import csv
import secrets
from pathlib import Path

import pytest

from drills.papers.paper import load_paper
from drills.papers.students import Student
from drills.support import home
from tests.classroom.helpers import class_paper, perfect_rows, save_csv
from tests.support import pdf_pages, run, run_json


def twins(options):
    save_csv([["id"], *zip("1234")], "r.csv")
    for name in ("p", "other"):
        run(f"paper {options} --roster r.csv --seed {name} -o {name}.json")
    return load_paper("p.json"), load_paper("other.json")


def with_codes(rows, *codes, heading="paper code"):
    return save_csv([[*row, code] for row, code in zip(rows, [heading, *codes], strict=True)])


def provisional(name="a.csv"):
    return [entry["provisional"] for entry in run_json(f"grade p.json {name}")["students"]]


@pytest.mark.parametrize(
    "options",
    [
        "--template kl --type nat -n 2",
        "--template kl --template pca-components --type nat -n 2",
        "--template kl --type msq -n 5",
    ],
)
def test_another_paper_s_scripts_are_never_final(options):
    own, other = twins(options)
    assert provisional(save_csv(perfect_rows(own))) == [False] * 4
    assert provisional(save_csv(perfect_rows(other))) == [True] * 4
    said = run("grade p.json a.csv --feedback back").stderr
    assert f"may have sat another paper; check that the scripts have the code {own.code}" in said
    assert not list(Path("back").iterdir())


@pytest.mark.parametrize("heading", ["paper code", "Code", "Which paper did you sit?"])
def test_another_paper_s_code_is_refused(heading):
    own, other = twins("-n 1")
    name = with_codes(perfect_rows(other), *[other.code] * 4, heading=heading)
    said = run(f"grade p.json {name} -o m.csv", status=1).stderr
    assert (own.code in said, other.code in said, Path("m.csv").exists()) == (True, True, False)


def test_one_row_with_another_code_is_not_graded():
    own, other = twins("-n 1")
    name = with_codes(perfect_rows(own), own.code.lower(), other.code, "", f"Paper {own.code}")
    assert provisional(name) == [False, True, False, False]
    assert run_json("grade p.json a.csv")["students"][1]["answers"] == []


def test_a_make_up_sitting_of_three_is_checked_too():
    _, other = twins("--template kl --type nat -n 1")
    assert provisional(save_csv(perfect_rows(other)[:4])) == [True] * 4


def test_a_course_s_code_is_a_further_column():
    assert provisional(with_codes(perfect_rows(class_paper()), *["ML101"] * 3, heading="code")) == [False] * 3


def test_the_code_settles_a_class_that_did_badly_and_named_mistakes_count_as_a_fit():
    own, other = twins("--template kl --type nat -n 2")
    assert provisional(with_codes(perfect_rows(other), *[own.code] * 4)) == [False] * 4
    rows = [[v.student, *(q.mistakes[0].key for q in v.questions)] for v in own.variants]
    assert provisional(save_csv([["id", "Q1", "Q2"], *rows])) == [False] * 4


@pytest.mark.parametrize("part", ["", "--key", "--solutions"])
def test_every_page_has_the_code(part):
    code = class_paper().code
    run(f"export p.json -o p.pdf {part}")
    run(f"export p.json -o p.md {part}")
    assert all(f"Paper {code}" in page for page in pdf_pages("p.pdf"))
    assert code in Path("p.md").read_text()


@pytest.mark.parametrize("takers", [2, (Student("1"), Student("2"))])
def test_a_csv_export_is_the_blank_sheet_and_grades_once_filled(takers):
    paper = class_paper(takers)
    run("export p.json -o a.csv")
    rows = list(csv.reader(Path("a.csv").read_text().splitlines()))
    assert {tuple(row[3:]) for row in rows[1:]} == {("", "", "", "", "", paper.code)}
    for row, (student, variant, *keys) in zip(rows[1:], perfect_rows(paper)[1:], strict=False):
        row[:8] = [student, "", variant, *keys]
    assert "Graded 2 students. All final." in run(f"grade p.json {save_csv(rows)}").stderr


@pytest.mark.parametrize(
    "cells", ["absent,,,,", "-,-,-,-,-", "Absent,Absent,Absent,Absent,Absent", "AB,AB,AB,AB,AB", ",,(abs),–,", "a,,,,"]
)
def test_an_absent_student_gets_no_mark_and_no_keys(cells):
    rows = perfect_rows(class_paper())
    rows[2][2:] = cells.split(",")
    run(f"grade p.json {save_csv(rows)} -o m.csv --feedback back")
    assert sorted(path.name for path in Path("back").iterdir()) == ["007.pdf", "s3.pdf"]
    assert ",B,,,,,,,10,absent" in Path("m.csv").read_text("utf-8-sig")


@pytest.mark.parametrize(
    "row", ["s2,B,in hospital,,,,", "s2,B,0,0,,,", "s2,B,absent,0,0,0,0", "s2,C,1,1,a,a,1", "s9,B,1,1,a,a,1"]
)
def test_no_keys_go_to_one_who_may_not_have_sat_that_paper(row):
    rows = perfect_rows(class_paper())
    rows[2] = row.split(",")
    Path("p-regrade.toml").write_text("[[full_marks]]\nquestion = 1")
    assert "No feedback" in run(f"grade p.json {save_csv(rows)} --feedback back").stderr
    assert sorted(path.name for path in Path("back").iterdir()) == ["007.pdf", "s3.pdf"]


def test_older_feedback_leaves_the_folder_and_other_files_stay():
    rows = perfect_rows(class_paper())
    run(f"grade p.json {save_csv(rows)} --feedback back")
    run("export p.json -o back/sheet.pdf")
    Path("back/scan.pdf").write_text("mine")
    assert "replaced-1-back" in run(f"grade p.json {save_csv(rows[:3])} --feedback back").stderr
    assert sorted(path.name for path in Path("back").iterdir()) == ["007.pdf", "s2.pdf", "scan.pdf", "sheet.pdf"]
    assert [path.name for path in Path("replaced-1-back").iterdir()] == ["s3.pdf"]


def test_a_name_with_no_font_costs_nobody_their_marks_or_feedback():
    paper = class_paper((Student("1", "Plain"), Student("2", "\U00010fb0")))
    said = run(f"grade p.json {save_csv(perfect_rows(paper))} -o m.csv --feedback back").stderr
    assert "only the id: 2." in said
    assert "10 of 10" in pdf_pages("back/2.pdf")[0]
    assert Path("m.csv").read_text("utf-8-sig").count("final") == 2


def test_feedback_that_cannot_be_made_does_not_withhold_the_marks():
    paper = class_paper()
    Path("p.json").write_bytes(paper.model_copy(update={"title": "\U00010fb0"}).to_bytes())
    said = run(f"grade p.json {save_csv(perfect_rows(paper))} -o m.csv --feedback back", status=1).stderr
    assert (said.count("no installed font"), Path("m.csv").exists()) == (1, True)


def test_an_escape_code_in_a_sheet_reaches_no_file_and_no_screen():
    rows = perfect_rows(class_paper())
    rows[0][0], rows[1][0], rows[2][2] = "student\x1b", "x\x1b[2J\x9b", "\x1b[2J"
    shown = run(f"grade p.json {save_csv(rows)} -o m.csv --report r.html").output + run("grade p.json a.csv").output
    for text in (shown, Path("m.csv").read_text("utf-8-sig"), Path("r.html").read_text("utf-8")):
        assert "x[2J" in text
        assert not {"\x1b", "\x9b"} & set(text)


def test_a_near_miss_is_listed_and_a_decision_settles_it():
    rows = perfect_rows(class_paper())
    rows[1][3] = short = f"{float(rows[1][3]) * 100:.1f}"
    assert f"007: cannot mark '{short}': it looks like a per cent" in run(f"grade p.json {save_csv(rows)}").stderr
    Path("p-regrade.toml").write_text(f"[[accept]]\nquestion = 2\nvariant = 'A'\nanswer = '{short}'")
    assert [(entry["score"], entry["provisional"]) for entry in run_json("grade p.json a.csv")["students"]] == [
        (10, False)
    ] * 3


def test_a_seed_gives_a_class_s_papers_only_to_whoever_made_them(monkeypatch):
    def keys(folder, takers="--roster r.csv"):
        monkeypatch.setenv("DRILLS_HOME", folder)
        run(f"paper --template kl --type nat -n 3 --seed 1 {takers} -o p.json --force")
        return [question.key for question in load_paper("p.json").variants[0].questions]

    monkeypatch.setattr(home, "secrets", secrets)
    save_csv([["id"], ["1"]], "r.csv")
    own = keys("own")
    assert keys("own", "") == keys("stranger", "") != own != keys("stranger")
    assert keys("own") == own
    assert Path("own/secret").read_text() not in Path("p.json").read_text()
