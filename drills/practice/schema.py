"""The history's file and its tables."""

from pathlib import Path

from drills.support.database import Schema
from drills.support.home import data_folder

# `attempts` is the record. `skills`, `days` and `mistakes` are running totals of it, kept in the same
# transaction, so that nothing at start-up has to read a long history.
_FIRST = (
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
)

_SECOND = (
    "ALTER TABLE attempts ADD COLUMN form TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE attempts ADD COLUMN credit REAL",  # NULL where nothing was marked
    """UPDATE attempts SET credit = (CASE verdict WHEN 'correct' THEN 1 WHEN 'partial' THEN 0.5 WHEN 'wrong' THEN 0 END)
        * (CASE hints WHEN 0 THEN 1 ELSE 0.5 END)""",
    """CREATE TABLE misses (
        attempt INTEGER PRIMARY KEY, skill TEXT NOT NULL, reviewed INTEGER NOT NULL DEFAULT 0,
        question TEXT, answers TEXT)""",
    "INSERT INTO misses (attempt, skill) SELECT id, skill FROM attempts WHERE verdict IN ('wrong', 'partial')",
    "CREATE INDEX misses_left ON misses (reviewed, skill)",
    "ALTER TABLE sittings ADD COLUMN submitted INTEGER NOT NULL DEFAULT 0",
    # A restart closes a sitting too, but always opens a later one.
    "UPDATE sittings SET submitted = 1 WHERE NOT open AND id IN (SELECT max(id) FROM sittings GROUP BY paper)",
    "ALTER TABLE sitting_answers ADD COLUMN award TEXT NOT NULL DEFAULT ''",
    "CREATE TABLE exams (blueprint TEXT PRIMARY KEY, day TEXT NOT NULL)",
    "CREATE TABLE hidden (name TEXT PRIMARY KEY, skill TEXT NOT NULL, text TEXT NOT NULL, batch INTEGER NOT NULL)",
)

HISTORY = Schema("your history", int.from_bytes(b"DRLS"), (_FIRST, _SECOND), "DRILLS_HOME names another folder for it.")


def database_path(folder: Path | None = None) -> Path:
    return (folder or data_folder()) / "progress.sqlite3"
