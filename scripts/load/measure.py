"""An exam with a `kill -9` in the middle, and then practice beside a heavy `solve`: python -m scripts.load.measure"""

import csv
import os
import sqlite3
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from random import Random

import click

from drills import load_paper
from drills.papers.paper import Variant

from .clients import DRILLS, DROPPED, FOLDER, Browser, Server, field_in, instructor, links

STUDENTS, PRACTISING = 300, 40
BLUEPRINT = "gan-quiz"
HEAVY = {"given-input": "3,256,256", "given-layers": "conv:128:3:1:1,conv:256:3:1:1,conv:256:3:1:1,gap,dense:10"}
_ARRIVAL, _RETRY = 15, 2  # seconds


class Examinee:
    """Answers every two to four seconds, and sends again whatever was not acknowledged."""

    def __init__(self, link: str, variant: Variant, stop: threading.Event) -> None:
        self._link, self._parts, self._stop, self._rng = link, [*variant.boxes.values()], stop, Random(variant.id)
        self.acknowledged: dict[int, tuple[int, str]] = {}  # by position: the stamp and the text
        self.waits: list[tuple[float, float]] = []  # when each was sent, and how long it took
        self.opening = 0.0

    def sit(self) -> None:
        time.sleep(self._rng.uniform(0, _ARRIVAL))
        browser, stamp = Browser(self._link), 0
        self.opening = browser.follow("/exams/1/start")[1]
        while not self._stop.wait(self._rng.uniform(2, 4)):
            stamp += 1
            position, part = self._rng.choice([*enumerate(self._parts, 1)])
            typed = self._rng.choice([part.key, *(mistake.key for mistake in part.mistakes)]) or f"Essay {stamp}."
            while not self._save(browser, position, typed, stamp):
                time.sleep(_RETRY)

    def _save(self, browser: Browser, position: int, typed: str, stamp: int) -> bool:
        with suppress(*DROPPED):
            start = time.perf_counter()
            state = browser.post("/exams/1/sync", position=position, typed=typed, flagged="false", stamp=stamp)
            assert state["responses"][str(position)]["stamp"] == stamp
            self.waits.append((start, time.perf_counter() - start))
            self.acknowledged = self.acknowledged | {position: (stamp, typed)}
            return True
        return False


def report_serving(seconds: int) -> None:
    Path("roster.csv").write_text("\n".join(["student", *(f"s{number:04}" for number in range(STUDENTS))]))
    made = [DRILLS, *f"paper {BLUEPRINT} --roster roster.csv --quiet --force -o exam.json".split()]
    subprocess.run(made, check=True, capture_output=True)
    server = Server("exam.json", "--roster", "roster.csv")
    try:
        _exam(server, seconds)
        server.kill()
        server.start()
        _practice(seconds)
    finally:
        server.kill()


def _exam(server: Server, seconds: int) -> None:
    paper, stop = load_paper("exam.json"), threading.Event()
    examinees = {id: Examinee(link, paper.by_student[id], stop) for id, link in links().items()}
    instructor().post("/class/exams/1/open", minutes=60)
    with ThreadPoolExecutor(STUDENTS) as pool:
        sittings = [pool.submit(each.sit) for each in examinees.values()]
        time.sleep(_ARRIVAL + seconds)
        server.kill()
        killed, lost = time.perf_counter(), _lost_from_the_store(examinees)
        server.start()
        back = time.perf_counter()
        time.sleep(seconds)
        stop.set()
        for sitting in sittings:
            sitting.result()
    instructor().post("/class/exams/1/close")
    waits = [wait for each in examinees.values() for wait in each.waits]
    openings = [each.opening for each in examinees.values()]
    print(f"{STUDENTS} students open their papers within {_ARRIVAL} s: {_spread(openings)}.")
    print(f"Storing an answer: {_spread([took for sent, took in waits if sent < killed])}.")
    print(f"After `kill -9` and {back - killed:.1f} s to start again: {_spread([t for s, t in waits if s > back])}.")
    missing = _lost_from_the_sheet(examinees, [box.heading for box in paper.boxes])
    print(f"Of {len(waits):,} acknowledged, lost at the kill: {lost}; wrong in the sheet: {missing}.", flush=True)
    if lost or missing:
        raise RuntimeError("answers were lost")


def _lost_from_the_store(examinees: dict[str, Examinee]) -> int:
    query = "SELECT student, position, stamp FROM responses JOIN members ON number = member"
    with closing(sqlite3.connect(FOLDER / "class.sqlite3")) as store:
        stamps = {(id, position): stamp for id, position, stamp in store.execute(query)}
    acknowledged = ((id, *pair) for id, each in examinees.items() for pair in each.acknowledged.items())
    return sum(stamps.get((id, position), 0) < stamp for id, position, (stamp, _) in acknowledged)


def _lost_from_the_sheet(examinees: dict[str, Examinee], headings: Sequence[str]) -> int:
    with Path("exam-answers.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    acknowledged = ((id, *pair) for id, each in examinees.items() for pair in each.acknowledged.items())
    return sum(rows[id][headings[position - 1]].removeprefix("'") != typed for id, position, (_, typed) in acknowledged)


def _practice(seconds: int) -> None:
    solver, *others = [*links().values()][: PRACTISING + 1]
    time.sleep(10)  # for torch to load
    print(f"A next practice question, alone: {_spread(_practise(others[0], seconds, reading=1))}.")
    with ThreadPoolExecutor(PRACTISING + 1) as pool:
        solving = pool.submit(_keep_solving, solver, seconds)
        waits = [wait for own in pool.map(lambda link: _practise(link, seconds, reading=8), others) for wait in own]
    beside = f"beside a `solve` of {statistics.median(solving.result()):.1f} s that is sent again and again"
    print(f"The same for {PRACTISING} students, one every 8 s each, {beside}: {_spread(waits)}.")


def _practise(link: str, seconds: int, reading: float) -> list[float]:
    """Each question is skipped, which takes the same steps to the next as `Next question` does."""
    end, waits = time.monotonic() + seconds, []
    time.sleep(Random(link).uniform(0, reading))
    browser = Browser(link)
    page, _ = browser.follow("/practice/start")
    while time.monotonic() < end:
        time.sleep(reading)
        page, took = browser.follow("/practice/next", step=field_in(page, "step"))
        waits.append(took)
    return waits


def _keep_solving(link: str, seconds: int) -> list[float]:
    browser, end, waits = Browser(link), time.monotonic() + seconds, []
    while (start := time.monotonic()) < end:
        browser.post("/skills/cnn-params/solve", **HEAVY)
        waits.append(time.monotonic() - start)
    return waits


def _spread(waits: Sequence[float]) -> str:
    ordered = sorted(1000 * wait for wait in waits)
    median, high = statistics.median(ordered), ordered[int(0.95 * len(ordered))]
    return f"median {median:.0f} ms, 95th percentile {high:.0f} ms, slowest {ordered[-1]:.0f} ms, of {len(ordered):,}"


@click.command(help=__doc__)
@click.option("--seconds", default=30, show_default=True, type=click.IntRange(min=1), help="Of each stretch.")
def main(seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(DRILLS_HOME=folder, DRILLS_PATH="")
        report_serving(seconds)


if __name__ == "__main__":
    main()
