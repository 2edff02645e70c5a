"""Who is in a served class, and the token of each one's link."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from drills.papers.enrolment import recognised
from drills.papers.students import Register, Student
from drills.support.database import Database
from drills.support.errors import UsageError

INSTRUCTOR = 0


def new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Member:
    number: int  # for life, whatever becomes of the roster
    student: Student
    token: str | None = field(repr=False)  # None once the link is revoked

    @property
    def is_instructor(self) -> bool:
        return self.number == INSTRUCTOR


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database
        database.execute("INSERT OR IGNORE INTO members VALUES (?, '', '', '{}', ?, 1)", INSTRUCTOR, new_token())

    def everyone(self) -> list[Member]:
        """The instructor first."""
        return self._read("enrolled")

    def students(self) -> list[Member]:
        return self.everyone()[1:]

    def ever(self) -> list[Member]:
        """The students, with those who have left."""
        return self._read(f"number <> {INSTRUCTOR}")

    def enrol(self, roster: Sequence[Student]) -> tuple[list[Student], list[Student]]:
        """Who joined and who left. One who leaves loses the link, and finds their history again on coming back."""
        before, stored = self.students(), {m.student.id: m for m in self.ever()}
        known = recognised(Register(member.student for member in stored.values()), roster, "class") if stored else {}
        numbers = {student.id: stored[id].number for id, student in known.items()}
        with self._database.transaction():
            self._database.execute("UPDATE members SET enrolled = 0 WHERE number <> ?", INSTRUCTOR)
            for student in roster:
                self._store(numbers.get(student.id), student)
        joined = [student for student in roster if student.id not in numbers]
        return joined, [member.student for member in before if member.number not in numbers.values()]

    def revoke(self, number: int) -> None:
        if number == INSTRUCTOR:
            raise UsageError("your own link can be replaced, but not revoked.")
        self._database.execute("UPDATE members SET token = NULL WHERE number = ?", number)

    def renew(self, number: int) -> None:
        self._database.execute("UPDATE members SET token = ? WHERE number = ?", new_token(), number)

    def _store(self, number: int | None, student: Student) -> None:
        self._database.execute(
            "INSERT INTO members VALUES (?, ?, ?, ?, ?, 1) ON CONFLICT (number) DO UPDATE "
            "SET student = excluded.student, name = excluded.name, ids = excluded.ids, enrolled = 1",
            *(number, student.id, student.name, json.dumps(dict(student.ids)), new_token()),
        )

    def _read(self, condition: str) -> list[Member]:
        rows = self._database.execute(f"SELECT * FROM members WHERE {condition} ORDER BY number")
        return [Member(number, Student(id, name, json.loads(ids)), token) for number, id, name, ids, token, _ in rows]
