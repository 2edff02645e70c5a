"""What the server remembers of each person between requests, and how much of it each may take."""

import secrets
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from anyio import Lock
from starlette.exceptions import HTTPException

from drills.answers.calculator import Calculator
from drills.app.downloads import File
from drills.web.routes import Lane

BURST, EACH_SECOND = 200, 20  # requests
_MOST_WAITING, _MOST_NOTES, _MOST_FILES = 8, 40, 3
_TOO_MANY = "That is too many requests. Wait a moment, and try again."


class Allowance:
    """A token bucket."""

    def __init__(self) -> None:
        self._left, self._then = float(BURST), time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left, self._then = min(self._left + EACH_SECOND * (now - self._then), BURST), now
        if self._left < 1:
            raise HTTPException(429, _TOO_MANY, {"Retry-After": "1"})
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

    @asynccontextmanager
    async def turn(self, lane: Lane) -> AsyncIterator[None]:
        """One request at a time in each lane, so that nobody holds more than one of its threads."""
        if self._turns[lane].statistics().tasks_waiting >= _MOST_WAITING:
            raise HTTPException(429, _TOO_MANY, {"Retry-After": "1"})
        async with self._turns[lane]:
            yield

    def keep(self, file: File) -> None:
        name = secrets.token_hex(8)
        self.files = dict([*self.files.items(), (name, file)][-_MOST_FILES:])
        self.notices.append(Notice(file.name, f"/downloads/{name}"))
