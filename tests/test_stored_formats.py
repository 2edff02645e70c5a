"""Files that a released drills wrote. Every later version must open them whole, so never rewrite them."""

import json
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from drills import load_paper
from drills.export.contents import Document
from drills.practice.database import database_path
from drills.practice.history import open_history
from drills.practice.sitting import Sitting
from drills.render.plain import to_plain
from tests.support import pdf_pages, run, run_json

STORED = Path(__file__).parent / "fixtures" / "format-1"


@pytest.fixture(autouse=True)
def stored_files():
    shutil.copy(STORED / "paper.json", "paper.json")
    database_path().parent.mkdir()
    shutil.copy(STORED / "progress.sqlite3", database_path())


def test_every_field_of_the_paper_is_read():
    def holds(loaded, stored):
        if isinstance(stored, dict):
            return all(holds(loaded[name], value) for name, value in stored.items() if name != "format")
        if isinstance(stored, list):
            return len(loaded) == len(stored) and all(map(holds, loaded, stored))
        return loaded == stored

    assert holds(json.loads(load_paper("paper.json").to_bytes()), json.loads(Path("paper.json").read_bytes()))


def test_the_paper_is_graded_as_it_was():
    result = run_json("take paper.json --student 007", "0.651\n70,490\n(13, 13, 3)\nd\nA\n\n")
    assert [answer["marks"] for answer in result["answers"]] == [1.5, 0, 2, 2, 1, 0]
    assert result["answers"][1]["mistake"] == "You counted biases, but there are none."


def test_the_paper_is_printed_and_extended():
    run("export paper.json --solutions -o solutions.pdf")
    assert all(text in " ".join(pdf_pages("solutions.pdf")) for text in ("λ & more", "Étudiant Deux", "0.649 to 0.651"))
    Path("roster.csv").write_text("student\n007\n008\n009\n")
    run("paper --extend paper.json --roster roster.csv -o longer.json")
    assert load_paper("longer.json").variants[:-1] == load_paper("paper.json").variants


def test_the_history_keeps_its_attempts_schedule_and_totals():
    with open_history() as history:
        assert [attempt[2:9] for attempt in history.attempts()] == [
            ("kl", "divergences", "nat", "correct", 1, "0.650", "0.650"),
            *[("mlp-params", "networks", "nat", "wrong", 0, "70490", "69952")] * 2,
            ("cnn-shape", "cnn", "nat", "correct", 0, "13x13x3", "13x13x3"),
        ]
        assert history.memories()["cnn-shape"].card.due == datetime(2027, 1, 2, 8, tzinfo=UTC)
        assert history.days(since=date.min) == {"2026-12-30": (2, 0.5), "2026-12-31": (2, 1)}
        assert history.commonest_mistakes(5) == [("mlp-params", "You counted biases, but there are none.", 2)]


def test_the_history_takes_further_attempts():
    run("practice --template mlp-params -n 1", "1\n")
    assert run_json("progress")["attempts"] == 5


def test_an_interrupted_attempt_resumes():
    paper = load_paper("paper.json")
    with open_history() as history:
        sitting = Sitting(history, paper, paper.variants[0], restart=False, timer=lambda: 0)
        assert (sitting.answers()[0], sitting.flagged(), sitting.position, sitting.seconds) == ("1/2", {2}, 3, 95)


def test_the_paper_gets_a_code_that_stays_when_it_is_extended():
    code = load_paper("paper.json").code
    Path("roster.csv").write_text("student\n007\n008\n009\n")
    run("paper --extend paper.json --roster roster.csv")
    assert json.loads(Path("paper.json").read_bytes())["code"] == code == "PMC67MQ"


def test_a_class_and_its_decisions_give_the_marks_that_they_gave():
    for name in ("answers.csv", "paper-regrade.toml"):
        shutil.copy(STORED / name, name)
    result = run_json("grade paper.json answers.csv")
    assert result["total"] == 7.5
    assert [[answer["marks"] for answer in student["answers"]] for student in result["students"]] == [
        [1.5, 0, 2, 0, 2, 1],
        [1.5, 0.5, 0, 0, 1, 1],
    ]


@pytest.mark.parametrize(("typed", "marks"), [("0.6489", 0), ("0.649", 1.5), ("0.651", 1.5), ("0.6511", 0)])
def test_its_range_is_still_one_unit(typed, marks):
    assert run_json("take paper.json --student 007", typed)["score"] == marks


@pytest.mark.parametrize(
    ("old", "new"), [('"0.650"', "0.65"), ('"0.650"', '"1e999999999"'), ('"places": 3', '"places": -1')]
)
def test_a_damaged_one_is_named_as_such(old, new):
    Path("paper.json").write_text(Path("paper.json").read_text().replace(old, new))
    assert "is damaged: variants 1, questions 1" in run("take paper.json", status=1).stderr


def test_instructions_that_were_plain_text_print_as_they_did():
    fields = json.loads((Path(__file__).parent / "fixtures" / "format-1" / "paper.json").read_text(encoding="utf-8"))
    lines = [r"Use $\nosuch$ and *stars*, at C:\(x\).", "- no_dash_here", "and `ticks`"]
    Path("old.json").write_text(json.dumps(fields | {"instructions": "\n".join(lines)}))
    assert to_plain(Document(load_paper("old.json")).own_instructions).split("\n\n") == lines
