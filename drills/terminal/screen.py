"""Results go to stdout; progress and messages to stderr."""

import json
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console

from drills.app.watching import Watcher

T = TypeVar("T")

WIDEST = 100
_MOST_MOVES_SHOWN = 10


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit without a word


def console(*, stderr: bool = False) -> Console:
    width = min(shutil.get_terminal_size().columns, WIDEST)
    return _Console(stderr=stderr, width=width, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    """Unwrapped, so that a command or a path in it can be copied. What it quotes cannot drive the terminal."""
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda char: repr(char[0])[1:-1], message), file=sys.stderr)


def say_moves(moves: Mapping[Path, Path]) -> None:
    for old, new in islice(moves.items(), _MOST_MOVES_SHOWN):
        say(f"Moved the old {old} to {new}.")
    if len(moves) > _MOST_MOVES_SHOWN:
        say(f"Moved {len(moves) - _MOST_MOVES_SHOWN} more in the same way.")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def typed(path: Path | str) -> str:
    """`path` as it would be typed in a command."""
    return shlex.quote(str(path))


def tracked(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """With a progress bar, where stderr is a terminal."""
    screen = console(stderr=True)
    if total < 2 or not screen.is_terminal:
        return iter(items)
    from rich.progress import track

    return iter(track(items, description, total, console=screen, transient=True))


WATCHER = Watcher(say, tracked)
