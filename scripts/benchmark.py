"""Times whole `drills` processes, and reports medians as ratios to F, the time of `import torch`.

It ends with a class against `drills serve`.

Usage: python -m scripts.benchmark [--runs N] [--scale]
"""

import csv
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import click
import pexpect

from drills import grade, load_paper, make_question
from drills.papers.discovery import load_catalogue
from drills.practice.history import COLUMNS, open_history
from drills.practice.schema import database_path

from .load.clients import DRILLS
from .load.printing import served_paper

ROOT = Path(__file__).resolve().parent.parent
CORE = """mlp-params conv-params conv-output tconv-output cnn-shape cnn-params kl jsd w1 fid-1d optimal-discriminator
    gan-value q-learning sarsa expected-sarsa naive-bayes coin-mle coin-posterior-mean coin-map"""
CORE_PAPER = "paper --force -o p.json " + " ".join(f"--template {id}" for id in CORE.split())
# A form of each of eight topics that comes in parts, with a figure to read.
DRAWN = """cnn-shape/downsampling mlp-forward/two-hidden-layers kmeans-step/in-the-plane roc-auc/from-the-curve
    bayes-net/diagnosis gan-value/partial-overlap value-iteration/one-state graph-search/uniform-cost"""

Job = Callable[[int], float]  # from the run's number, which seeds it, to seconds


def timed(*commands: str) -> Job:
    def job(run: int) -> float:
        return sum(spawn([DRILLS, *command.format(run=run).split()]) for command in commands)

    return job


def spawn(arguments: list[str], watch: Callable[[subprocess.Popen[bytes]], None] = lambda process: None) -> float:
    """Seconds."""
    start = time.perf_counter()
    process = subprocess.Popen(
        arguments, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    watch(process)
    if process.wait():
        raise click.ClickException(f"{' '.join(arguments)} failed.")
    return time.perf_counter() - start


def with_peak_memory(command: str) -> tuple[float, float]:
    """Seconds, and the MB of the process and its workers together. Linux's Pss counts a shared page once."""
    samples = [0]

    def watch(process: subprocess.Popen[bytes]) -> None:
        while process.poll() is None:
            with suppress(OSError):  # a worker has just ended
                workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                usage = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *workers))
                samples.append(sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", usage))))
            time.sleep(0.2)

    return spawn([DRILLS, *command.split()], watch), max(samples) / 1024


def first_prompt(command: str) -> Job:
    def job(run: int) -> float:
        start = time.perf_counter()
        with closing(pexpect.spawn(DRILLS, command.format(run=run).split(), dimensions=(24, 80))) as child:
            child.expect("Answer")
            return time.perf_counter() - start

    return job


def later_question(run: int) -> float:
    """The slowest of ten, each asked for after a second's reading."""
    with closing(pexpect.spawn(DRILLS, ["practice", "--seed", str(run)], dimensions=(24, 80))) as child:
        child.delaybeforesend = None
        child.expect("Answer")
        time.sleep(2)
        waits = []
        for _ in range(10):
            time.sleep(1)
            start = time.perf_counter()
            child.send("\r")
            child.expect(r"(?s)Question \d+.*Answer")
            waits.append(time.perf_counter() - start)
        return max(waits)


def prepare_problems() -> None:
    pairs = (each.split("/") for each in DRAWN.split())
    slots = (f'{{ template = "{id}", form = "{form}", type = "multi" }}' for id, form in pairs)
    Path("problems.toml").write_text(f"[[section]]\nslot = [{', '.join(slots)}]\n")


def prepare_class() -> None:
    spawn([DRILLS, *f"{CORE_PAPER} -n 30 --variants 1000 --seed 1 -o class.json".split()])
    with Path("answers.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["student", "variant", *(f"Q{number}" for number in range(1, 31))])
        for number, variant in enumerate(load_paper(Path("class.json")).variants):
            answers = (
                q.mistakes[0].key if q.mistakes and (number + k) % 3 == 0 else q.key
                for k, q in enumerate(variant.questions)
            )
            table.writerow([number, variant.id, *answers])


def fill_history(attempts: int) -> None:
    """Real attempts at 100 skills, then copies of them."""
    database_path().unlink(missing_ok=True)
    question, columns = make_question("kl"), ", ".join(COLUMNS)
    with open_history() as history:
        for id in list(load_catalogue().skills)[:100]:
            history.record(grade(question.model_copy(update={"template": id}), question.key), "practice")
    with closing(sqlite3.connect(database_path())) as connection, connection:
        for _ in range(attempts // 100 - 1):
            connection.execute(f"INSERT INTO attempts ({columns}) SELECT {columns} FROM attempts LIMIT 100")


JOBS: list[tuple[str, float, Job]] = [
    ("`drills --help`", 0.15, timed("--help")),
    ("`drills list`", 0.3, timed("list")),
    ("first question of `take`", 0.35, first_prompt("take one.json --restart")),
    ("first question of `practice`", 0.75, first_prompt("practice --seed {run}")),
    ("10 questions, sheet and solutions as PDF", 1.25, timed("paper --force -o p.json --pdf --seed {run}")),
    (
        "100 variants of 10 core questions, then Moodle XML",
        2.75,
        timed(f"{CORE_PAPER} -n 10 --variants 100 --seed {{run}}", "export p.json -o p.xml --force"),
    ),
    (
        "120 variants of 8 core questions, with both PDFs",
        5,
        timed(f"{CORE_PAPER} -n 8 --variants 120 --pdf --seed {{run}}"),
    ),
    (
        "120 variants of 8 problems with parts and figures, with both PDFs",
        9,
        timed("paper problems.toml --force -o p.json --variants 120 --pdf --seed {run}"),
    ),
    ("grading 1,000 students on 30 questions", 2, timed("grade class.json answers.csv -o marks.csv --force")),
]


def median(job: Job, runs: int) -> float:
    return statistics.median(map(job, range(runs)))


def report_jobs(runs: int) -> None:
    spawn([DRILLS, "paper", "-o", "one.json"])
    prepare_problems()
    prepare_class()
    with served_paper() as served:
        report_ratios([*JOBS, ("10 questions with both PDFs, from a running `serve`", 0.3, served)], runs)
    print(f"\nA later practice question: at most {1000 * median(later_question, min(runs, 3)):.0f} ms.")


def report_ratios(jobs: list[tuple[str, float, Job]], runs: int) -> None:
    floors: list[float] = []
    times: dict[str, list[float]] = {name: [] for name, _, _ in jobs}
    for run in range(runs):  # in turns, so that a machine's changing load falls on F and on the jobs alike
        for name, _, job in jobs:
            floors.append(spawn([sys.executable, "-c", "import torch"]))
            times[name].append(job(run))
    floor = statistics.median(floors)
    print(f"F = {floor:.2f} s, on {os.cpu_count()} cores; medians of {runs} runs.\n")
    print("| Job | Seconds | Ratio to F | Target |\n| --- | --- | --- | --- |")
    for name, target, _ in jobs:
        seconds = statistics.median(times[name])
        print(f"| {name} | {seconds:.2f} | {seconds / floor:.2f} | {target} |", flush=True)


def report_scale(runs: int) -> None:
    for students in (120, 1200):
        seconds, memory = with_peak_memory(f"{CORE_PAPER} -n 8 --variants {students} --pdf --seed 1")
        print(f"{students:,} students with both PDFs: {seconds:.1f} s, {memory:.0f} MB.", flush=True)
    for attempts in (100, 100_000):
        fill_history(attempts)
        start, progress = median(first_prompt("practice --seed {run}"), runs), median(timed("progress"), runs)
        print(f"{attempts:,} stored attempts: `practice` starts in {start:.2f} s, `progress` takes {progress:.2f} s.")


@click.command(help=__doc__)
@click.option("--runs", default=5, show_default=True, type=click.IntRange(min=1))
@click.option("--scale", is_flag=True, help="Also compare a small class and history with large ones (Linux).")
def main(runs: int, scale: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(DRILLS_HOME=folder, DRILLS_PATH="", TERM="xterm")
        report_jobs(runs)
        if scale:
            report_scale(runs)
        load = [sys.executable, "-m", "scripts.load.measure", "--seconds", str(6 * runs)]
        sys.stdout.flush()
        subprocess.run(load, cwd=ROOT, check=True)


if __name__ == "__main__":
    main()
