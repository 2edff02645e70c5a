"""How a use case tells whoever called it what is going on."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from drills.support.tracking import Tracker, untracked

Note = Callable[[str], None]


@dataclass(frozen=True)
class Watcher:
    """`note` gets what a user should check, such as the column from which ids were read."""

    note: Note = logging.getLogger("drills").warning
    track: Tracker = untracked


LOGGED, SILENT = Watcher(), Watcher(lambda note: None)
