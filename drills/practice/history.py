"""A student's attempts, recorded and summed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime
from typing import NamedTuple

from fsrs import Card

from drills.model.marking import Graded
from drills.model.question import Question
from drills.practice.course import Course
from drills.practice.memory import HINTED_CREDIT, Memory
from drills.practice.misses import Misses
from drills.practice.schema import HISTORY, database_path
from drills.support.database import AMONG, Database, listed
from drills.support.spreadsheets import csv_bytes

Clock = Callable[[], datetime]

COLUMNS = ("at", "source", "skill", "topic", "type", "verdict", "hints", "typed", "key", "mistakes", "givens")
SELF_MARKED = "self-marked"
_BETWEEN_PARTS = " | "
_LATEST = "id > (SELECT max(id) - 5000 FROM attempts)"  # so that a long history is never read whole


class Outcome(NamedTuple):
    """A marked attempt."""

    at: datetime
    skill: str
    form: str
    type: str
    credit: float


def local_time() -> datetime:
    return datetime.now().astimezone()


def credit(graded: Graded, hints: int) -> float:
    share = max(float(graded.marks / graded.question.marks), 0)
    return share * HINTED_CREDIT if hints else share


def _typed(graded: Graded) -> str:
    return _BETWEEN_PARTS.join(marked.part.kept(marked.typed) for marked in graded.parts)


class History:
    def __init__(self, database: Database, clock: Clock = local_time) -> None:
        self.database = database
        self.clock = clock
        self.misses, self.course = Misses(database), Course(database)

    def record(self, graded: Graded, source: str, hints: int = 0, whole: Question | None = None) -> None:
        """Committed on return. A blank says nothing about a skill, and is not kept.

        `whole` is the question, where only its first parts were reached and graded.
        """
        if graded.verdict == "blank" or (graded.pending and not _typed(graded)):
            return
        now = self.clock()
        with self.database.transaction():
            id = self._log(graded, source, hints, now)
            if graded.verdict not in ("unreadable", "pending"):
                self._count(id, graded, credit(graded, hints), whole or graded.question)

    def self_mark(self, graded: Graded) -> None:
        """A written answer was recorded as pending before its rubric was shown. This settles that record."""
        latest = "SELECT max(id) FROM attempts WHERE verdict = 'pending' AND skill = ? AND typed = ?"
        with self.database.transaction():
            ((id,),) = self.database.execute(latest, graded.question.template, _typed(graded))
            if id is None:  # it was written on paper
                id = self._log(graded, SELF_MARKED, 0, self.clock())
            update = "UPDATE attempts SET source = ?, verdict = ? WHERE id = ?"
            self.database.execute(update, SELF_MARKED, graded.verdict, id)
            self._count(id, graded, credit(graded, 0), graded.question)

    def memories(self) -> dict[str, Memory]:
        return {row[0]: self._memory(*row[1:]) for row in self.database.execute("SELECT * FROM skills")}

    def count(self) -> int:
        # Attempts are never deleted, and count(*) would read the whole table.
        return int(self.database.execute("SELECT coalesce(max(id), 0) FROM attempts")[0][0])

    def days(self, since: date) -> dict[str, tuple[int, float]]:
        """Graded attempts and their credit, by ISO date."""
        rows = self.database.execute("SELECT * FROM days WHERE day >= ?", since.isoformat())
        return {day: (attempts, earned) for day, attempts, earned in rows}

    def outcomes(self, skills: Iterable[str]) -> list[Outcome]:
        """Of late, in the order of time."""
        rows = self.database.execute(
            f"SELECT at, skill, form, type, credit FROM attempts WHERE {_LATEST} AND credit >= 0 AND skill {AMONG}",
            listed(skills),
        )
        try:
            return sorted((Outcome(datetime.fromisoformat(at), *rest) for at, *rest in rows), key=lambda each: each.at)
        except (ValueError, TypeError) as error:
            raise self.database.damaged("the time of an attempt cannot be read") from error

    def commonest_mistakes(self, most: int, skills: Iterable[str]) -> list[tuple[str, str, int]]:
        """Skill, message and count."""
        query = (
            f"SELECT skill, message, count FROM mistakes WHERE skill {AMONG} ORDER BY count DESC, rowid DESC LIMIT ?"
        )
        return self.database.execute(query, listed(skills), most)

    def mistakes_made(self) -> dict[tuple[str, str], str]:
        """Each one's message, by its skill and its id."""
        rows = self.database.execute("SELECT skill, mistake, message FROM mistakes")
        return {(skill, id): message for skill, id, message in rows}

    def as_csv(self) -> bytes:
        return csv_bytes([COLUMNS, *self.attempts()])

    def attempts(self) -> list[tuple[str | int, ...]]:
        return self.database.execute(f"SELECT {', '.join(COLUMNS)} FROM attempts ORDER BY id")

    def _memory(self, attempts: int, accuracy: float, card: str) -> Memory:
        try:
            return Memory(int(attempts), float(accuracy), Card.from_json(card))
        except (ValueError, KeyError, TypeError) as error:
            raise self.database.damaged("a skill's schedule cannot be read") from error

    def _log(self, graded: Graded, source: str, hints: int, now: datetime) -> int:
        question = graded.question
        return self.database.insert(
            f"INSERT INTO attempts ({', '.join(COLUMNS)}, form) VALUES ({'?, ' * len(COLUMNS)}?)",
            *(now.isoformat(timespec="seconds"), source, question.template, question.topic, question.type),
            *(graded.verdict, hints, _typed(graded)),
            _BETWEEN_PARTS.join(part.key for part in question.parts),
            " ".join(mistake.id for mistake in graded.mistakes),
            " ".join(f"{name}={value}" for name, value in question.givens.items()),
            question.form,
        )

    def _count(self, attempt: int, graded: Graded, earned: float, whole: Question) -> None:
        self.database.execute("UPDATE attempts SET credit = ? WHERE id = ?", earned, attempt)
        self._add_to_totals(graded, earned, self.clock())
        if graded.verdict != "correct":
            self.misses.keep(attempt, whole, graded)

    def _add_to_totals(self, graded: Graded, earned: float, now: datetime) -> None:
        execute, skill = self.database.execute, graded.question.template
        rows = execute("SELECT attempts, accuracy, card FROM skills WHERE skill = ?", skill)
        memory = self._memory(*rows[0]) if rows else Memory()
        memory = memory.after(earned, now, partial=graded.verdict == "partial")
        execute(
            "REPLACE INTO skills VALUES (?, ?, ?, ?)", skill, memory.attempts, memory.accuracy, memory.card.to_json()
        )
        execute(
            "INSERT INTO days VALUES (?, 1, ?) "
            "ON CONFLICT (day) DO UPDATE SET attempts = attempts + 1, credit = credit + excluded.credit",
            *(now.date().isoformat(), earned),
        )
        for mistake in graded.mistakes:
            execute(
                "INSERT INTO mistakes VALUES (?, ?, ?, 1) "
                "ON CONFLICT (skill, mistake) DO UPDATE SET count = count + 1, message = excluded.message",
                *(skill, mistake.id, mistake.message),
            )


@contextmanager
def open_history(clock: Clock = local_time) -> Iterator[History]:
    with closing(Database(database_path(), HISTORY)) as database:
        yield History(database, clock)
