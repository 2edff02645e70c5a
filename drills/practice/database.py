"""The one SQLite file that holds a student's history: where it is, its schema, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from drills.support.errors import DrillsError
from drills.support.files import explained
from drills.support.home import data_folder

SCHEMA_VERSION = 1
APPLICATION_ID = 0x44524C53  # "DRLS"
_WAIT_SECONDS = 30

# `attempts` is the record. `skills`, `days` and `mistakes` are running totals of it, kept in the same
# transaction, so that nothing at start-up has to read a long history.
_SCHEMA = (
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, source TEXT NOT NULL, skill TEXT NOT NULL, topic TEXT NOT NULL,
        type TEXT NOT NULL, verdict TEXT NOT NULL, hints INTEGER NOT NULL, typed TEXT NOT NULL, key TEXT NOT NULL,
        mistakes TEXT NOT NULL, givens TEXT NOT NULL)""",
    """CREATE TABLE skills (
        skill TEXT PRIMARY KEY, attempts INTEGER NOT NULL, accuracy REAL NOT NULL, card TEXT NOT NULL)""",
    "CREATE TABLE days (day TEXT PRIMARY KEY, attempts INTEGER NOT NULL, credit REAL NOT NULL)",
    """CREATE TABLE mistakes (
        skill TEXT NOT NULL, mistake TEXT NOT NULL, message TEXT NOT NULL, count INTEGER NOT NULL,
        PRIMARY KEY (skill, mistake))""",
    """CREATE TABLE sittings (
        id INTEGER PRIMARY KEY, paper TEXT NOT NULL, open INTEGER NOT NULL, position INTEGER NOT NULL,
        seconds REAL NOT NULL)""",
    """CREATE TABLE sitting_answers (
        sitting INTEGER NOT NULL, number INTEGER NOT NULL, typed TEXT NOT NULL DEFAULT '',
        flagged INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (sitting, number))""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)


def database_path() -> Path:
    return data_folder() / "progress.sqlite3"


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with explained("use", path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        self._connection.text_factory = lambda text: text.decode(errors="replace")
        if not self._is_ours():
            with self.transaction():
                for statement in () if self._is_ours() else _SCHEMA:  # another terminal may have got there first
                    self.execute(statement)

    def execute(self, statement: str, *values: Any) -> list[Any]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock first, so that what is read inside is still true when it commits."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._connection.rollback()

    def close(self) -> None:
        self._connection.close()

    def damaged(self, cause: object) -> DrillsError:
        return DrillsError(
            f"your history in {self.path} is damaged ({cause}). It was left as it is. "
            "Restore a backup, or move the file away to start afresh."
        )

    def _is_ours(self) -> bool:
        """False for an empty file. Anything else that we cannot use is an error."""
        ((application, version, tables),) = self.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if version > SCHEMA_VERSION:
            raise DrillsError(f"your history in {self.path} is from a newer drills. Upgrade drills to open it.")
        if (application, version) == (APPLICATION_ID, SCHEMA_VERSION):
            return True
        # SQLite takes a file of one byte for an empty database.
        if tables or application or version or 0 < self.path.stat().st_size < 512:
            raise self.damaged("it is not a drills database")
        return False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise self.damaged(error) from error
            raise DrillsError(
                f"cannot use your history in {self.path}: {error}. DRILLS_HOME names another folder for it."
            ) from error
