"""A SQLite file of ours: its upgrades, its transactions, and errors that name it."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from drills.support.errors import DrillsError
from drills.support.files import explained

AMONG = "IN (SELECT value FROM json_each(?))"
_WAIT_SECONDS = 30


def listed(ids: Iterable[str]) -> str:
    """The value for an `AMONG`."""
    return json.dumps([*ids])


@dataclass(frozen=True)
class Schema:
    holds: str  # such as "your history"
    application_id: int
    steps: Sequence[Sequence[str]]  # from each version to the next; a new file takes them all
    elsewhere: str = ""  # how to keep it in another place


class Database:
    """Threads take turns at its one connection, which opens again if it is used after `close`."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self.path, self._schema, self._turn = path, schema, threading.RLock()
        self._open: sqlite3.Connection | None = None
        with explained("use", path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        if self._version() < len(schema.steps):
            self._upgrade()

    def execute(self, statement: str, *values: Any) -> list[Any]:
        with self._turn, self._explained():
            return self._connection().execute(statement, values).fetchall()

    def insert(self, statement: str, *values: Any) -> int:
        """The new row's id."""
        with self._turn, self._explained():
            return self._connection().execute(statement, values).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock first, so that what is read inside is still true when it commits."""
        with self._turn:
            if self._open and self._open.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._connection().rollback()

    def close(self) -> None:
        with self._turn:
            if self._open:
                self._open.close()
            self._open = None

    def damaged(self, cause: object) -> DrillsError:
        return DrillsError(
            f"{self._schema.holds} in {self.path} is damaged ({cause}). It was left as it is. "
            "Restore a backup, or move the file away to start afresh."
        )

    def _connection(self) -> sqlite3.Connection:
        if self._open is None:
            self._open = sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
            self._open.text_factory = lambda text: text.decode(errors="replace")
        return self._open

    def _upgrade(self) -> None:
        with self.transaction():
            for statement in chain(*self._schema.steps[self._version() :]):  # another process may have got there first
                self.execute(statement)
            self.execute(f"PRAGMA application_id = {self._schema.application_id}")
            self.execute(f"PRAGMA user_version = {len(self._schema.steps)}")

    def _version(self) -> int:
        """0 for an empty file. Anything else that we cannot use is an error."""
        ((application, version, tables),) = self.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if version > len(self._schema.steps):
            raise DrillsError(f"{self._schema.holds} in {self.path} is from a newer drills. Upgrade drills to open it.")
        if application == self._schema.application_id and version > 0:
            return int(version)
        # SQLite takes a file of one byte for an empty database.
        if tables or application or version or 0 < self.path.stat().st_size < 512:
            raise self.damaged("it is not a drills database")
        return 0

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise self.damaged(error) from error
            cause = f"cannot use {self._schema.holds} in {self.path}: {error}."
            raise DrillsError(f"{cause} {self._schema.elsewhere}".strip()) from error
