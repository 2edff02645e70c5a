"""Versions in the marks file and the report, and the roster's further columns."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from openpyxl import load_workbook

from drills import grade_class
from drills.classroom.analysis import analyse
from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.classroom.versions import compare_versions, compared
from drills.papers.students import Student
from tests.classroom.helpers import class_paper, perfect_rows, save_csv, save_xlsx
from tests.support import run

RELEASED = ["student", "name", "variant", "Q1", "Q2", "Q3", "Q4", "Q5", "total", "out of", "status"]


def marks(answers):
    run(f"grade p.json {answers} -o m.csv")
    return list(csv.reader(Path("m.csv").read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("titles", "cells", "section"),
    [
        (["Section"], ["S1"], "S1"),
        (["section_name"], ["01"], "01"),
        (["Sections"], ["S1 and\nS2"], "S1 and S2"),
        (["Group", "Section"], ["Team 1", "S1"], "S1"),
        (["Section", "Groups"], ["", "G2"], "G2"),
        (["Group (123)"], ["7.00"], ""),
    ],
)
def test_a_roster_s_section(titles, cells, section):
    name = save_csv([["student", *titles], ["007", *cells]])
    assert [student.section for student in read_roster(Source(Path(name))).students] == [section]


def test_the_marks_file_keeps_the_roster_s_ids_and_sections_after_the_released_columns():
    paper = class_paper((Student("31", ids={"Reg No": "0071", "student": "x"}, section="S1"), Student("32")))
    name = save_csv(perfect_rows(paper))
    assert [row[11:] for row in marks(name)] == [["Reg No", "roster student", "section"], ["0071", "x", "S1"], [""] * 3]
    run(f"grade p.json {name} -o m.xlsx")
    assert [*load_workbook("m.xlsx").active.values][1][11:] == ("0071", "x", "S1")


def test_a_paper_for_each_student_has_no_versions_even_if_one_wrote_down_another_s():
    rows = perfect_rows(class_paper())
    rows[2][1] = rows[1][1]
    assert marks(save_csv(rows))[0] == RELEASED
    assert not compare_versions(grade_class("p.json", "a.csv"))


def sat(missed, each=8):
    """Three unnamed versions. Everyone on B misses the given questions, and every other student one more."""
    header, *keys = perfect_rows(class_paper(3))
    rows = [[f"s{n}", *keys[n % 3][1:]] for n in range(3 * each)]
    for n, row in enumerate(rows):
        for number in [*(missed if row[1] == "B" else ()), *[5] * (n % 2)]:
            row[1 + number] = ""
    return [header, *rows]


@pytest.mark.parametrize(
    ("missed", "warning"),
    [
        ([], ""),
        ([2], "Version B did markedly worse than the others: 7.0 of 10 on average, against 9.0. Most to blame is Q2"),
        ([1, 2, 3], "Version B did markedly worse than the others: 3.0 of 10 on average, against 9.0.\n"),
    ],
)
def test_a_version_that_did_worse_is_flagged(missed, warning):
    said = run(f"grade p.json {save_xlsx(sat(missed))} --report r.html").stderr
    page = Path("r.html").read_text()
    assert warning in said and said.count("markedly") == bool(warning)
    assert warning.strip() in page and '<table id="versions">' in page


def test_a_dropped_question_is_held_against_no_version():
    Path("p-regrade.toml").write_text("[[drop]]\nquestion = 2\n")
    assert "markedly" not in run(f"grade p.json {save_csv(sat([2]))}").stderr


def test_two_students_are_too_few():
    versions = compare_versions(grade_class(class_paper(3), save_csv(sat([1, 2], each=2))))
    assert {version.flag for version in versions} == {"too few to judge"}


def test_versions_dealt_to_a_roster():
    paper = class_paper(3)
    dealt = [
        paper.variants[n % 2].model_copy(update={"id": id, "student": f"s{n}", "version": "AB"[n % 2]})
        for n, id in enumerate("ABCDE")
    ]
    paper = type(paper)(**{name: getattr(paper, name) for name in type(paper).model_fields} | {"variants": dealt})
    Path("p.json").write_bytes(paper.to_bytes())
    assert [row[2] for row in marks(save_csv(perfect_rows(paper)))] == ["variant", *"ABABA"]
    assert [(v.id, v.students) for v in compare_versions(grade_class("p.json", "a.csv"))] == [("A", 3), ("B", 2)]


def simulated(rng, sizes, *, ease=0.7, handicap=0.0, broken=False):
    """Ten questions of one mark, by the Rasch model. The first version may be harder, or have a key that none match."""
    difficulty, marks = rng.normal(-ease, 0.8, 10), {}
    for place, size in enumerate(sizes):
        odds = rng.normal(-handicap * (place == 0), 1, (size, 1)) - difficulty
        right = rng.random(odds.shape) < 1 / (1 + np.exp(-odds))
        right[:, 0] &= not (broken and place == 0)
        marks["ABCDEFGH"[place]] = right.astype(float).tolist()
    return compared(marks, dict.fromkeys(range(1, 11), 1.0))


@pytest.mark.parametrize(("sizes", "ease"), [((10,) * 4, 0.7), ((3, 30), 2.5)])
def test_fair_versions_are_seldom_flagged(sizes, ease):
    rng = np.random.default_rng(1)
    assert sum(any(v.warning for v in simulated(rng, sizes, ease=ease)) for _ in range(200)) <= 14


def test_a_harder_version_and_a_broken_question_are_mostly_found():
    rng = np.random.default_rng(1)
    assert sum(simulated(rng, (30,) * 4, handicap=1)[0].worse for _ in range(30)) >= 24
    blames = [simulated(rng, (30,) * 4, broken=True)[0].blame for _ in range(30)]
    assert sum(blame is not None and blame.number == 1 for blame in blames) >= 24


def test_a_mistake_is_named_by_the_student_s_own_template():
    rows = perfect_rows(paper := class_paper())
    for row, variant in zip(rows[1:], paper.variants, strict=True):
        row[2] = next(mistake.key for mistake in variant.questions[0].mistakes if mistake.id == "no-biases")
    results = grade_class(paper, save_csv(rows))
    own = results.scripts[1].answers[0]
    other = own.question.model_copy(update={"template": "another", "topic": "elsewhere"})
    results.scripts[1].answers[0] = replace(own, question=other)
    analysis = analyse(results)
    assert {m.template: m.students for m in analysis.mistakes if m.id == "no-biases"} == {"mlp-params": 2, "another": 1}
    assert analysis.items[0].other_templates == ["another"] and analysis.topics["elsewhere"] == 0
