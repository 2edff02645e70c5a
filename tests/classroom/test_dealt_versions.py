"""Students who were dealt one version are treated alike, under the letter on their papers."""

from pathlib import Path

import pytest

from drills import grade, load_paper
from drills.model.marking import award
from tests.support import run, run_json, sample


@pytest.mark.parametrize(("versions", "named", "scores"), [(2, 'variant = "B"', [0, 1, 0, 1, 0]), (1, "", [1] * 5)])
def test_an_accepted_answer_reaches_everyone_who_sat_the_version(versions, named, scores):
    ids = [f"s{number}" for number in range(5)]
    Path("r.csv").write_text("\n".join(["student", *ids]))
    run(f"paper --template mlp-params --type nat -n 1 --roster r.csv --variants {versions} -o p.json")
    Path("a.csv").write_text("\n".join(["student,Q1", *(f"{id},1" for id in ids)]))
    Path("p-regrade.toml").write_text(f'[[accept]]\nquestion = 1\nanswer = "1"\n{named}')
    students, worth = run_json("grade p.json a.csv")["students"], load_paper("p.json").variants[0].total
    assert [student["score"] / worth for student in students] == scores
    assert "".join(student["variant"] for student in students) == ("ABABA" if versions == 2 else "AAAAA")


@pytest.mark.parametrize(("typed", "title"), [("a", "Marker's entry"), ("It reuses old moves.", "Your answer")])
def test_feedback_does_not_take_the_marker_s_ticks_for_the_student_s_words(typed, title):
    assert award(grade(sample("deep-rl", "written"), typed), "a").parts[0].typed_as == title
