import csv
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from drills.model.marking import grade
from drills.papers.paper import load_paper
from drills.practice.history import open_history
from drills.practice.progress import progress
from drills.practice.schema import database_path
from solvers.exact import layers
from tests.support import CATALOGUE, altered, run, run_json, sample


def attempts():
    return run_json("progress")["attempts"]


def sql(statement):
    with closing(sqlite3.connect(database_path())) as connection:
        connection.executescript(statement)


def miss(id="mlp-params", times=1):
    question = sample(id, "nat")
    with open_history() as history:
        for _ in range(times):
            history.record(grade(question, question.mistakes[0].key), "practice")
    return question.mistakes[0].message


def test_piped_practice_reads_a_line_for_each_question():
    shown = run("practice --template kl --type nat", input="9\n\n?\n8\nhuh\n").stdout
    assert [shown.count(word) for word in ("Wrong", "Skipped", "Hint:", "Unreadable")] == [2, 1, 1, 1]
    assert "3 questions answered" in shown
    assert attempts() == 3


def test_practice_stops_after_n_and_keeps_to_a_blueprint():
    run("practice likelihood-basics -n 4", input="a\n" * 9)
    with open_history() as history:
        topics = [attempt[3] for attempt in history.attempts()]
    assert len(topics) == 4
    assert set(topics) <= {"likelihood", "generative-models"}


def test_no_verdict_is_given_on_a_key_that_fails_its_witness(monkeypatch):
    honest = layers.side_after
    monkeypatch.setattr(layers, "side_after", lambda n, k, layer: honest(n, k, layer) + 1)
    result = run("practice --template conv-output -n 1", input="5\n", status=1)
    assert "disagree" in result.stderr
    assert "Key" not in result.stdout
    assert attempts() == 0


def test_progress_names_the_usual_mistake_and_what_to_do():
    assert "No attempts yet" in run("progress").stdout
    message = miss(times=3)
    shown = run("progress").stdout
    assert all(part in shown for part in ("networks", "░", "Trend", f"3× {message}", "Next: `drills practice`"))
    assert max(map(len, shown.splitlines())) <= 80


def test_a_weak_paper_holds_the_weak_skills():
    assert "no weak skill" in run("paper --weak", status=1).stderr
    miss("kl"), miss("w1")
    with open_history() as history:
        history.record(grade(sample("jsd", "nat"), sample("jsd", "nat").key), "practice")
    run("paper --weak -o p.json")
    assert {question.template for question in load_paper(Path("p.json")).variants[0].questions} == {"kl", "w1"}


def test_history_exports_as_csv_with_text_kept_as_text():
    run("practice --template kl --type nat -n 2", input="=SUM(A1)\n-0.5\n")
    run("progress --csv h.csv")
    assert [row["typed"] for row in csv.DictReader(Path("h.csv").read_text().splitlines())] == ["'=SUM(A1)", "-0.5"]


def test_writers_at_once_lose_nothing():
    sample("mlp-params", "nat")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: miss(times=10), range(4)))
    with open_history() as history:
        assert history.count() == history.memories()["mlp-params"].attempts == 40


def test_progress_reads_nothing_that_grows_with_the_history():
    def steps():
        count = Counter()
        with open_history() as history:
            history.database._connection().set_progress_handler(lambda: count.update("x"), 1)
            progress(history, CATALOGUE.select())
        return count["x"]

    miss()
    few = steps()
    columns = "at, source, skill, topic, type, verdict, hints, typed, key, mistakes, givens"
    sql(f"INSERT INTO attempts ({columns}) SELECT {columns} FROM attempts;" * 12)
    assert steps() == few


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.write_bytes(b"not a database at all" * 99), "damaged"),
        (lambda path: path.write_bytes(b"x"), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: sql("PRAGMA user_version = 3"), "newer drills"),
        (lambda path: sql("PRAGMA user_version = 0; PRAGMA application_id = 0"), "not a drills database"),
        (lambda path: sql("UPDATE skills SET card = 'x'"), "damaged"),
    ],
)
@pytest.mark.parametrize("command", ["progress", "practice --template kl"])
def test_a_damaged_or_newer_database_is_named_and_left_alone(damage, said, command):
    miss()
    damage(database_path())
    before = database_path().read_bytes()
    assert said in run(command, input="1\n", status=1).stderr
    assert database_path().read_bytes() == before


@pytest.mark.parametrize("ticked", ["A", "AB"])
def test_a_partly_right_msq_is_no_pass(ticked):
    question = altered(sample("kl", "msq"), key="A,B,C", mistakes=())
    now = datetime(2027, 1, 4, tzinfo=UTC)
    for typed in ("ABC", "ABC", ticked):
        with open_history(lambda now=now: now) as history:
            history.record(grade(question, typed, "partial"), "paper")
            memory = history.memories()["kl"]
        answered, now = now, memory.card.due
    assert memory.is_unsettled
    assert memory.card.due - answered < timedelta(days=1)


def test_a_dash_skips_in_practice():
    shown = run("practice --template kl --type nat -n 1", input="-\n").stdout
    assert ("Skipped" in shown, "Key" in shown, attempts()) == (True, False, 0)
