"""The folder beside a roster in which a served class is kept."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from drills.support.database import Database, Schema
from drills.support.errors import DrillsError
from drills.support.files import explained

# Times are seconds since the epoch, so that they outlast the server. A member without a token has no link.
_FIRST = (
    """CREATE TABLE members (
        number INTEGER PRIMARY KEY, student TEXT NOT NULL, name TEXT NOT NULL, ids TEXT NOT NULL,
        token TEXT, enrolled INTEGER NOT NULL)""",
    """CREATE TABLE exams (
        id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, code TEXT NOT NULL, title TEXT NOT NULL,
        minutes INTEGER NOT NULL, stage TEXT NOT NULL)""",
    """CREATE TABLE seats (
        exam INTEGER NOT NULL, member INTEGER NOT NULL, variant TEXT, student TEXT NOT NULL,
        extra INTEGER NOT NULL DEFAULT 0, started REAL, submitted REAL, collected INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (exam, member))""",
    """CREATE TABLE responses (
        exam INTEGER NOT NULL, member INTEGER NOT NULL, position INTEGER NOT NULL, typed TEXT NOT NULL,
        flagged INTEGER NOT NULL, stamp INTEGER NOT NULL, collected TEXT, PRIMARY KEY (exam, member, position))""",
)
_CLASS = Schema("the class", int.from_bytes(b"DRLC"), (_FIRST,))


def class_folder(roster: Path) -> Path:
    return roster.resolve().with_name(f"{roster.stem}-class")


@contextmanager
def open_class(folder: Path) -> Iterator[Database]:
    """For one server at a time. A commit is on the disk when it returns."""
    with explained("use", folder):
        folder.mkdir(mode=0o700, exist_ok=True)
        try:
            lock = FileLock(folder / "serving.lock", blocking=False, thread_local=False).acquire()
        except Timeout as error:
            raise DrillsError(f"another `drills serve` has the class in {folder}. Stop that one first.") from error
    with lock, closing(Database(folder / "class.sqlite3", _CLASS)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        yield database
