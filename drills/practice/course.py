"""What a student has said of their own course: when its exams are, and what it does not teach."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date

from drills.support.database import AMONG, Database, listed


@dataclass(frozen=True)
class Hidden:
    name: str  # the id of a skill, or of a statement
    skill: str
    text: str

    @property
    def is_skill(self) -> bool:
        return self.name == self.skill


class Course:
    def __init__(self, database: Database) -> None:
        self._database = database

    def exams(self, today: date) -> dict[str, date]:
        """Those to come, by blueprint, the nearest first."""
        rows = self._database.execute("SELECT * FROM exams WHERE day >= ? ORDER BY day, rowid DESC", today.isoformat())
        try:
            return {blueprint: date.fromisoformat(day) for blueprint, day in rows}
        except ValueError as error:
            raise self._database.damaged("the date of an exam cannot be read") from error

    def set_exam(self, blueprint: str, day: date | None) -> None:
        if day:
            self._database.execute("REPLACE INTO exams VALUES (?, ?)", blueprint, day.isoformat())
        else:
            self._database.execute("DELETE FROM exams WHERE blueprint = ?", blueprint)

    def hidden(self, *, latest: bool = False) -> list[Hidden]:
        """`latest`: only what was hidden last, in one go."""
        query = "SELECT name, skill, text FROM hidden WHERE NOT ? OR batch = (SELECT max(batch) FROM hidden)"
        return [Hidden(*row) for row in self._database.execute(f"{query} ORDER BY rowid", latest)]

    def hidden_skills(self) -> set[str]:
        return {each.name for each in self.hidden() if each.is_skill}

    def hidden_facts(self) -> set[str]:
        return {each.name for each in self.hidden() if not each.is_skill}

    def hide(self, things: Iterable[Hidden]) -> None:
        with self._database.transaction():
            ((batch,),) = self._database.execute("SELECT coalesce(max(batch), 0) + 1 FROM hidden")
            for each in things:  # what was hidden already stays out of this batch's undo
                self._database.execute("INSERT OR IGNORE INTO hidden VALUES (?, ?, ?, ?)", *astuple(each), batch)

    def restore(self, things: Iterable[Hidden]) -> None:
        self._database.execute(f"DELETE FROM hidden WHERE name {AMONG}", listed(each.name for each in things))
