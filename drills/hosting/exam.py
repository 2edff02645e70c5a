"""An exam on the server's clock: its stages, its seats, and the answers as they come."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from drills.model.posed import Response
from drills.papers.paper import Paper, Variant, current_paper
from drills.support.database import Database
from drills.support.errors import UsageError

Stage = Literal["waiting", "open", "closed", "released"]
Attendance = Literal["no paper", "not started", "sitting", "out of time", "handed in"]

LONGEST = 10_000  # minutes
_GRACE = 5  # seconds, for an answer that was on its way at the bell
_STEPS: dict[Stage, tuple[Stage, ...]] = {"open": ("waiting", "closed"), "closed": ("open",), "released": ("closed",)}
_SEATS = """
    SELECT member, variant, student, extra, started + 60 * (minutes + extra), submitted IS NOT NULL,
        (SELECT count(*) FROM responses r WHERE r.exam = seats.exam AND r.member = seats.member AND typed <> '')
    FROM seats JOIN exams ON id = exam WHERE exam = ?"""


@dataclass(frozen=True)
class Seat:
    member: int
    variant: str | None  # None for a student whom the paper lacks
    student: str  # their id, as the paper has it
    extra: int  # minutes
    seconds_left: float | None  # None before they start, and below 0 after their time
    submitted: bool
    answered: int

    @property
    def attendance(self) -> Attendance:
        if self.seconds_left is None:
            return "not started" if self.variant else "no paper"
        return "handed in" if self.submitted else "sitting" if self.seconds_left > 0 else "out of time"


class Exam:
    """It is sat from a copy of the paper, so that no edit changes a question under a student."""

    def __init__(self, database: Database, id: int, clock: Callable[[], float] = time.time) -> None:
        self.database, self.id, self._clock = database, id, clock
        self.copy = database.path.with_name("papers") / f"{id}.json"
        ((path, code, title, minutes, stage),) = database.execute(
            "SELECT path, code, title, minutes, stage FROM exams WHERE id = ?", id
        )
        self.path, self.code, self.title, self.minutes = Path(path), str(code), str(title), int(minutes)
        self.stage: Stage = stage

    @property
    def paper(self) -> Paper:
        return current_paper(self.copy)

    def variant_at(self, seat: Seat) -> Variant:
        return next(variant for variant in self.paper.variants if variant.id == seat.variant)

    def seats(self) -> list[Seat]:
        return [self._seat(*row) for row in self.database.execute(f"{_SEATS} ORDER BY member", self.id)]

    def seat(self, member: int) -> Seat:
        rows = self.database.execute(f"{_SEATS} AND member = ?", self.id, member)
        return self._seat(*rows[0]) if rows else Seat(member, None, "", 0, None, False, 0)

    def move_to(self, stage: Stage) -> None:
        """Once its solutions are out, it cannot open again."""
        with self.database.transaction():
            if (now := self._stage()) != stage and now not in _STEPS[stage]:
                raise UsageError(f"an exam that is {now} cannot be {'opened' if stage == 'open' else stage}.")
            self.database.execute("UPDATE exams SET stage = ? WHERE id = ?", stage, self.id)
        self.stage = stage

    def keep_at(self, path: Path) -> None:
        """Where its paper's file is, beside which its answers are collected."""
        self.database.execute("UPDATE exams SET path = ? WHERE id = ?", str(path), self.id)

    def cancel(self) -> None:
        with self.database.transaction():
            if self._stage() != "waiting":
                raise UsageError("an exam that has been opened is kept.")
            self.database.execute("DELETE FROM seats WHERE exam = ?", self.id)
            self.database.execute("DELETE FROM exams WHERE id = ?", self.id)

    def allow(self, minutes: int) -> None:
        """To everyone, from their own start."""
        _require_minutes(minutes, least=1)
        self.database.execute("UPDATE exams SET minutes = ? WHERE id = ?", minutes, self.id)
        self.minutes = minutes

    def allow_extra(self, member: int, minutes: int) -> None:
        _require_minutes(minutes, least=0)
        self._update_seat(member, "extra = ?", minutes)

    def readmit(self, member: int) -> None:
        """One who handed in too soon. Their clock has not stopped."""
        self._update_seat(member, "submitted = NULL")

    def start(self, member: int) -> None:
        with self.database.transaction():
            if self._stage() != "open" or not self.seat(member).variant:
                raise UsageError("this exam is not open to you.")
            self._update_seat(member, "started = coalesce(started, ?)", self._clock())

    def submit(self, member: int) -> None:
        self._update_seat(member, "submitted = coalesce(submitted, ?)", self._clock(), where="started IS NOT NULL")

    def responses(self, member: int) -> dict[int, Response]:
        """By position, from 1."""
        query = "SELECT position, typed, flagged, stamp FROM responses WHERE exam = ? AND member = ?"
        rows = self.database.execute(query, self.id, member)
        return {position: Response(typed, bool(flagged), stamp) for position, typed, flagged, stamp in rows}

    def store(self, member: int, changes: Mapping[int, Response]) -> None:
        """On the disk when it returns, unless the student's time is over, or a later answer is there already."""
        with self.database.transaction():
            seat = self.seat(member)
            if self._stage() != "open" or seat.submitted or seat.seconds_left is None or seat.seconds_left < -_GRACE:
                return
            for position, response in changes.items():
                self.database.execute(
                    "INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (exam, member, position) "
                    "DO UPDATE SET typed = excluded.typed, flagged = excluded.flagged, stamp = excluded.stamp "
                    "WHERE excluded.stamp >= stamp",
                    *(self.id, member, position, response.typed, response.flagged, response.stamp),
                )

    def _stage(self) -> str:
        return str(self.database.execute("SELECT stage FROM exams WHERE id = ?", self.id)[0][0])

    def _seat(
        self, member: int, variant: str | None, student: str, extra: int, end: float | None, done: int, answered: int
    ) -> Seat:
        return Seat(member, variant, student, extra, None if end is None else end - self._clock(), bool(done), answered)

    def _update_seat(self, member: int, change: str, *values: float, where: str = "1") -> None:
        statement = f"UPDATE seats SET {change} WHERE exam = ? AND member = ? AND {where}"
        self.database.execute(statement, *values, self.id, member)


def _require_minutes(minutes: int, least: int) -> None:
    if not least <= minutes <= LONGEST:
        raise UsageError(f"give from {least} to {LONGEST:,} minutes.")
