"""`drills scan`."""

from collections import Counter
from pathlib import Path

from drills.scanning.readings import Doubt
from drills.scanning.store import Scanned
from drills.support.numbers import counted
from drills.terminal.screen import say, say_moves, typed


def show_scanned(scanned: Scanned, paper: Path, output: Path) -> None:
    for problem in scanned.problems:
        say(problem)
    for query in scanned.queries:
        if query.cause != Doubt.HANDWRITTEN:
            say(f"To review: {query}")
    for heading, count in Counter(each.heading for each in scanned.queries if each.cause == Doubt.HANDWRITTEN).items():
        say(f"To review: {heading} is handwritten, in {counted(count, 'script')}.")
    say_moves(scanned.moves)
    say(f"Added {counted(scanned.pages, 'page')} to {output}, which has {counted(scanned.rows, 'row')}.")
    if scanned.queries:
        say(f"Review:  {scanned.review} has a picture for each of {counted(len(scanned.queries), 'cell')}.")
    say(f"Grade:   drills grade {typed(paper)} {typed(output)} -o marks.xlsx")
