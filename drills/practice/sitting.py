"""An attempt at a paper that survives interruption: every change is committed as it is made."""

import hashlib
import time
from collections.abc import Callable, Sequence

from drills.answers.judgement import Judgement
from drills.model.marking import Graded, grade, judge
from drills.model.question import PART_LABELS, Part
from drills.papers.paper import Box, Paper, Variant
from drills.practice.history import History
from drills.support.database import Database
from drills.support.errors import DrillsError

_SAVE_TIME_EVERY = 3  # seconds


class Sitting:
    """Its clock runs only while it is open. Positions count the paper's boxes from 1."""

    def __init__(
        self,
        history: History,
        paper: Paper,
        variant: Variant,
        *,
        restart: bool,
        minutes: int | None = None,
        timer: Callable[[], float] = time.monotonic,
    ) -> None:
        self.paper, self.variant, self._minutes = paper, variant, minutes
        self._history, self._database, self._timer = history, history.database, timer
        name = name_of(variant)
        with self._database.transaction():
            if restart:
                self._database.execute("UPDATE sittings SET open = 0 WHERE paper = ?", name)
            rows = self._database.execute("SELECT id, position, seconds FROM sittings WHERE paper = ? AND open", name)
            self.resumed = bool(rows)
            if not rows:
                rows = [(self._database.insert("INSERT INTO sittings VALUES (NULL, ?, 1, 1, 0, 0)", name), 1, 0)]
        self.id: int = rows[0][0]
        self.position: int = rows[0][1]
        self._saved_seconds: float = rows[0][2]
        self._started: float = timer() - self._saved_seconds

    @property
    def seconds(self) -> float:
        return self._timer() - self._started

    @property
    def seconds_left(self) -> float | None:
        return None if self._minutes is None else max(60 * self._minutes - self.seconds, 0)

    @property
    def part(self) -> Part:
        """At the present position."""
        return self.variant.boxes[self.paper.boxes[self.position - 1]]

    def has_expired(self) -> bool:
        self.tick()
        return self.seconds_left == 0

    def answers(self) -> list[str]:
        typed = dict(self._database.execute("SELECT number, typed FROM sitting_answers WHERE sitting = ?", self.id))
        return [typed.get(number, "") for number in range(1, len(self.paper.boxes) + 1)]

    def reading_of(self, typed: str) -> Judgement:
        """Of an answer at the present position."""
        number, label = self.paper.boxes[self.position - 1]
        earlier = self.variant.by_question(self.answers())[number - 1][: PART_LABELS.find(label)]
        return judge(self.variant.questions[number - 1], [*earlier, typed])[-1]

    def flagged(self) -> set[int]:
        rows = self._database.execute("SELECT number FROM sitting_answers WHERE sitting = ? AND flagged", self.id)
        return {number for (number,) in rows}

    def answer(self, typed: str) -> None:
        self._change(self.position, "typed = ?", self.part.kept(typed))

    def toggle_flag(self) -> None:
        self._change(self.position, "flagged = NOT flagged")

    def put(self, position: int, typed: str, *, flagged: bool) -> None:
        self._change(position, "typed = ?, flagged = ?", typed, flagged)

    def move_to(self, position: int) -> None:
        self.position = position
        self.save()

    def tick(self) -> None:
        """Called while waiting for a key, so that even a killed process keeps its time."""
        if self.seconds - self._saved_seconds >= _SAVE_TIME_EVERY:
            self.save()

    def save(self) -> None:
        self._saved_seconds = self.seconds
        self._database.execute(
            "UPDATE sittings SET position = ?, seconds = max(seconds, ?) WHERE id = ? AND open",
            *(self.position, self._saved_seconds, self.id),
        )

    def pause(self) -> None:
        self.save()
        self._require_open()

    def submit(self) -> list[Graded]:
        """Enters the history once, even if two terminals submit."""
        with self._database.transaction():
            results = grade_all(self.paper, self.variant, self.answers())
            if self.is_open():
                self._database.execute("UPDATE sittings SET open = 0, submitted = 1 WHERE id = ?", self.id)
                record_all(self._history, results)
        return results

    def is_open(self) -> bool:
        return bool(self._database.execute("SELECT open FROM sittings WHERE id = ?", self.id)[0][0])

    def _require_open(self) -> None:
        if not self.is_open():
            raise DrillsError("this attempt was submitted or restarted in another terminal or in a browser.")

    def _change(self, position: int, assignment: str, *values: object) -> None:
        with self._database.transaction():
            self._require_open()
            _set(self._database, (self.id, position), assignment, *values)


def store_self_mark(history: History, sitting: int, paper: Paper, number: int, graded: Graded) -> None:
    """The written answer to that question, now with the student's own ticks. Only the first marking counts."""
    place = sitting, paper.boxes.index(Box(number)) + 1
    is_marked = "SELECT 1 FROM sitting_answers WHERE sitting = ? AND number = ? AND award != ''"
    with history.database.transaction():
        if not graded.pending and not history.database.execute(is_marked, *place):
            history.self_mark(graded)
            _set(history.database, place, "award = ?", graded.parts[0].award)


def _set(database: Database, place: tuple[int, int], assignment: str, *values: object) -> None:
    database.execute("INSERT OR IGNORE INTO sitting_answers (sitting, number) VALUES (?, ?)", *place)
    database.execute(f"UPDATE sitting_answers SET {assignment} WHERE sitting = ? AND number = ?", *values, *place)


def is_begun(database: Database, variant: Variant) -> bool:
    """And not yet handed in."""
    return bool(database.execute("SELECT 1 FROM sittings WHERE paper = ? AND open", name_of(variant)))


def name_of(variant: Variant) -> str:
    """By what was asked, so that a sitting is found after the file is moved, and never for other questions."""
    asked = [
        (q.stem + part.prompt, part.options, *(f.file_name for f in q.figures))
        for q in variant.questions
        for part in q.parts
    ]
    return hashlib.sha256(repr(asked).encode()).hexdigest()


def grade_all(paper: Paper, variant: Variant, answers: Sequence[str]) -> list[Graded]:
    pairs = zip(variant.questions, variant.by_question(answers), strict=True)
    return [grade(question, typed, paper.marking) for question, typed in pairs]


def record_all(history: History, results: list[Graded]) -> None:
    with history.database.transaction():
        for graded in results:
            history.record(graded, "paper")
