"""What the server remembers of each person between requests, and how much of it each may take."""

import secrets
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from anyio import Lock
from starlette.exceptions import HTTPException

from drills.answers.calculator import Calculator
from drills.app.downloads import File
from drills.web.routes import Lane

BURST, EACH_SECOND = 200, 20  # requests
_MOST_WAITING, _MOST_NOTES, _MOST_FILES = 8, 40, 3


def _too_many() -> HTTPException:
    return HTTPException(429, "That is too many requests. Wait a moment, and try again.", {"Retry-After": "1"})


class Allowance:
    """A token bucket."""

    def __init__(self) -> None:
        self._left, self._then = float(BURST), time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left, self._then = min(self._left + EACH_SECOND * (now - self._then), BURST), now
        if self._left < 1:
            raise _too_many()
        self._left -= 1


@dataclass(frozen=True)
class Notice:
    text: str
    download: str = ""  # a file's address


@dataclass
class Visitor:
    allowance: Allowance = field(default_factory=Allowance)
    calculator: Calculator = field(default_factory=Calculator)
    notices: deque[Notice] = field(default_factory=lambda: deque(maxlen=_MOST_NOTES))  # for the next page
    files: dict[str, File] = field(default_factory=dict)
    _turns: defaultdict[Lane, Lock] = field(default_factory=lambda: defaultdict(Lock))
    _queued: Counter[Lane] = field(default_factory=Counter)

    @contextmanager
    def place(self, lane: Lane) -> Iterator[Lock]:
        """In a lane's queue. Requests take its lock in turn, so that nobody holds more than one of its threads."""
        if self._queued[lane] > _MOST_WAITING:
            raise _too_many()
        self._queued[lane] += 1
        try:
            yield self._turns[lane]
        finally:
            self._queued[lane] -= 1

    def keep(self, file: File) -> None:
        name = secrets.token_hex(8)
        self.files = dict([*self.files.items(), (name, file)][-_MOST_FILES:])
        self.notices.append(Notice(file.name, f"/downloads/{name}"))
