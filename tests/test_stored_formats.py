"""Files that a released drills wrote. Every later version must open them whole, so never rewrite them."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from drills import load_paper
from drills.export.contents import Document
from drills.practice.history import open_history
from drills.practice.schema import database_path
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
        assert history.commonest_mistakes(5, ["mlp-params"]) == [
            ("mlp-params", "You counted biases, but there are none.", 2)
        ]


def tables(path):
    with closing(sqlite3.connect(path)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for name in names}


def test_every_cell_of_the_history_survives_its_upgrade():
    before = tables(database_path())
    run("progress")
    after = tables(database_path())
    assert all(before.values())
    for name, rows in before.items():
        assert [row[: len(rows[0])] for row in after[name]] == rows


def test_an_upgrade_that_fails_changes_nothing():
    with closing(sqlite3.connect(database_path())) as connection:
        connection.execute("CREATE TABLE hidden (x)")
    before = database_path().read_bytes()
    assert "left as it is" in run("progress", status=1).stderr
    assert database_path().read_bytes() == before


def test_old_attempts_count_towards_a_plan():
    with open_history() as history:
        assert [each.credit for each in history.outcomes(["kl", "mlp-params", "cnn-shape"])] == [0.5, 0, 0, 1]


def test_an_old_miss_is_reviewed_with_its_answer_and_its_working():
    shown = " ".join(run("review -n 1", "q\n").stdout.split())
    assert all(text in shown for text in ("Miss 1 of 1", "70490", "69952", "You counted biases", "Layer 1", "Again"))


@pytest.mark.parametrize(("restarted", "status"), [(False, 0), (True, 2)])
def test_an_old_mock_is_shown_if_it_was_handed_in(restarted, status):
    with closing(sqlite3.connect(database_path())) as connection, connection:
        connection.execute("UPDATE sittings SET open = 0")
        connection.execute("INSERT INTO sittings SELECT NULL, paper, 1, 1, 0 FROM sittings WHERE ?", [restarted])
    assert ("1/2" in run("show paper.json", status=status).stdout) != restarted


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
