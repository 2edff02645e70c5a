"""The questions that a student got wrong, kept whole so that they can be looked at again."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from drills.model.marking import Graded, award, grade_reached
from drills.model.question import Question
from drills.support.database import AMONG, Database, listed


@dataclass(frozen=True)
class Miss:
    attempt: int
    at: datetime
    skill: str
    form: str
    type: str
    typed: str
    key: str
    givens: str
    mistakes: tuple[str, ...]  # their messages
    graded: Graded | None  # None from a history that did not keep its questions

    @property
    def facts(self) -> set[str]:
        """Of the options that were misjudged, or of a written question."""
        if self.graded is None or not (facts := self.graded.question.facts):
            return set()
        (marked,) = self.graded.parts
        letters = {*marked.judgement.read_as.split(",")} ^ {*marked.part.key.split(",")}
        misjudged = {fact for letter, fact in zip(marked.part.letters, facts, strict=False) if letter in letters}
        return misjudged or set(facts)


class Misses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep(self, attempt: int, question: Question, graded: Graded) -> None:
        answers = {
            "typed": [marked.part.kept(marked.typed) for marked in graded.parts],
            "marking": "partial" if any(marked.verdict == "partial" for marked in graded.parts) else "plain",
            "award": graded.parts[0].award,
        }
        self._database.execute(
            "REPLACE INTO misses VALUES (?, ?, 0, ?, ?)",
            *(attempt, question.template, question.model_dump_json(), json.dumps(answers)),
        )

    def among(self, skills: Iterable[str], *, reviewed_too: bool = False) -> list[int]:
        """Their attempts, the latest first."""
        query = f"SELECT attempt FROM misses WHERE reviewed IN (0, ?) AND skill {AMONG} ORDER BY 1 DESC"
        return [attempt for (attempt,) in self._database.execute(query, reviewed_too, listed(skills))]

    def mark_reviewed(self, attempt: int) -> None:
        self._database.execute("UPDATE misses SET reviewed = 1 WHERE attempt = ?", attempt)

    def read(self, attempt: int) -> Miss:
        ((at, skill, form, type, typed, key, givens, mistakes, question, answers),) = self._database.execute(
            "SELECT at, attempts.skill, form, type, typed, key, givens, mistakes, question, answers "
            "FROM misses JOIN attempts ON id = attempt WHERE id = ?",
            attempt,
        )
        query = f"SELECT message FROM mistakes WHERE skill = ? AND mistake {AMONG}"
        messages = tuple(message for (message,) in self._database.execute(query, skill, listed(mistakes.split())))
        try:
            graded = _graded(question, answers) if question else None
            return Miss(attempt, datetime.fromisoformat(at), skill, form, type, typed, key, givens, messages, graded)
        except (ValueError, KeyError, TypeError) as error:
            raise self._database.damaged("a missed question cannot be read") from error


def _graded(question: str, answers: str) -> Graded:
    given = json.loads(answers)
    graded = grade_reached(Question.model_validate(json.loads(question)), given["typed"], given["marking"])
    return award(graded, given["award"]) if given["award"] else graded
