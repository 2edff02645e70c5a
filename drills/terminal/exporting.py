"""`drills export`."""

from pathlib import Path
from typing import Any

from drills.app.exports import export_paper
from drills.export.contents import Version
from drills.papers.paper import load_paper
from drills.support.errors import UsageError
from drills.terminal.screen import WATCHER, say, say_moves


def export(path: Path, output: Path, *, key: bool, solutions: bool, **how: Any) -> None:
    if key and solutions:
        raise UsageError("choose --key or --solutions, not both.")
    part: Version = "key" if key else "solutions" if solutions else "sheet"
    exported = export_paper(load_paper(path), output, part, watcher=WATCHER, **how)
    say_moves(exported.moves)
    first, *others = exported.paths
    holds = exported.holds + "," * ("," in exported.holds)
    say(f"Wrote the {holds} to {first}{f' and {len(others)} more' if others else ''}.")
    for difference in exported.differences:
        say(f"Note: {difference}")
