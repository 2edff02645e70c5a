"""Runs `drills scan` on simulated scans and compares it with the truth: python -m scripts.scans.measure FOLDER

It exits with 1 if anything was misread silently.
"""

import csv
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from . import truth
from .comparison import Reading, Row, compared, unread
from .intentions import CLEAN, ID, WRITTEN


def scanned(folder: Path, paper: str) -> list[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        sheet, scans = Path(temporary, "answers.csv"), sorted(map(str, (folder / paper).iterdir()))
        command = ["drills", "scan", str(folder / f"{paper}.json"), *scans, "-o", str(sheet)]
        run = subprocess.run(command, capture_output=True, text=True)
        if not sheet.exists():
            raise click.ClickException(f"drills scan wrote no sheet for {paper}.json:\n{run.stdout}{run.stderr}")
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, restval=""))


def share(readings: list[Reading]) -> str:
    sent = sum(each.is_reviewed for each in readings)
    return f"{sent} of {len(readings)} ({sent / max(len(readings), 1):.2%})"


def reviews(title: str, readings: list[Reading]) -> Iterable[str]:
    yield f"\n{title} sent to review: {share(readings)}"
    for field in ("paper", "block", "pen", "habit", "device"):
        for value in sorted({getattr(each.truth, field) for each in readings}):
            yield f"  {field:7}{value:24}{share([each for each in readings if getattr(each.truth, field) == value])}"


def guesses(readings: list[Reading]) -> Iterable[str]:
    doubtful = [each for each in readings if each.truth.kind != CLEAN]
    passed = [each for each in doubtful if each.cell == each.truth.meant]
    yield f"\nDoubtful, read as meant, but not sent to review: {len(passed)} of {len(doubtful)}"
    for kind, count in sorted(Counter(each.truth.kind for each in doubtful).items()):
        devices = Counter(each.truth.device for each in passed if each.truth.kind == kind)
        yield f"  {kind:26}{devices.total()} of {count}  " + ", ".join(f"{key} {n}" for key, n in devices.items())


def report(readings: list[Reading], misreads: list[str]) -> Iterable[str]:
    yield f"Silent misreads: {len(misreads)}"
    yield from (f"  {line}" for line in misreads)
    yield from guesses(readings)
    clean = [each for each in readings if each.truth.kind == CLEAN and each.truth.heading != ID]
    yield from reviews("Clean bubbled answers", [each for each in clean if each.truth.meant not in ("", WRITTEN)])
    yield from reviews(
        "Blank answers", [each for each in clean if not each.truth.meant and each.truth.block != "written"]
    )
    yield from reviews("Clean ids", [each for each in readings if (each.truth.kind, each.truth.heading) == (CLEAN, ID)])
    pages = unread(readings)
    yield f"\nPages not read: {len(pages)}"
    yield from (f"  {line}" for line in pages)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    truths, start, before = truth.load(folder), time.perf_counter(), sum(os.times()[2:4])
    sheets = {paper: scanned(folder, paper) for paper in truth.PAPERS}
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - before
    results = [
        compared(folder, [each for each in truths if each.paper == paper], rows) for paper, rows in sheets.items()
    ]
    misreads = [line for _, lines in results for line in lines]
    click.echo("\n".join(report([each for readings, _ in results for each in readings], misreads)))
    pages = len({(each.file, each.page) for each in truths})
    click.echo(f"\n{pages} pages: {wall / pages:.2f} s of wall time and {cpu / pages:.2f} s of CPU a page")
    raise SystemExit(bool(misreads))


if __name__ == "__main__":
    main()
