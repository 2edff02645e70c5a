"""A session that shows past misses, and asks each again with new numbers."""

import re
from collections.abc import Iterator
from contextlib import suppress

from drills.app.session import Session, Turn
from drills.app.study import Study
from drills.authoring import chosen_givens
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import ExhaustedError, Skill, nearest_task
from drills.model.marking import Graded, grade
from drills.model.question import Question
from drills.practice.misses import Miss
from drills.practice.supply import in_turn
from drills.support.errors import DrillsError


class Review(Session):
    """A miss is done with once its retry is marked without help. If that was wrong, it takes the miss's place."""

    def __init__(self, study: Study, seed: str | None = None, *, reviewed_too: bool = False) -> None:
        super().__init__(study, seed)
        self._attempts = study.misses(reviewed_too=reviewed_too)
        self._retried: Miss | None = None

    def __len__(self) -> int:
        return len(self._attempts)

    def misses(self) -> Iterator[Miss]:
        """The latest first, less those of a skill that is hidden meanwhile."""
        hidden = self._history.course.hidden_skills
        before = hidden()
        return (miss for miss in map(self._history.misses.read, self._attempts) if miss.skill not in hidden() - before)

    def worked_again(self, miss: Miss) -> Question | None:
        """A miss that was stored without its question, if its givens still lead to the key that it had."""
        skill = self.study.catalogue.skills.get(miss.skill)
        return in_turn(lambda: _from_its_givens(skill, miss))

    def retry(self, miss: Miss) -> Turn | None:
        """None if no such question can be made. The miss has then had all the review that there is."""
        self._retried = miss
        if miss.graded:
            self._supply.avoid(miss.graded.question)
        if skill := self.study.catalogue.skills.get(miss.skill):
            task, hidden = nearest_task(skill, miss.form, miss.type), self._history.course.hidden_facts()
            with suppress(ExhaustedError):
                return self._turn(self._supply.order(task, hidden, miss.facts).result())
        self._history.misses.mark_reviewed(miss.attempt)
        return None

    def _note(self, turn: Turn, graded: Graded | None) -> None:
        if self._retried is None or graded is None or graded.verdict in ("pending", "unreadable"):
            return
        is_whole = len(graded.parts) == len(turn.question.parts)
        if graded.verdict != "correct" or (is_whole and not turn.hints.total()):
            self._history.misses.mark_reviewed(self._retried.attempt)


def _from_its_givens(skill: Skill | None, miss: Miss) -> Question | None:
    if not isinstance(skill, TemplateSkill) or miss.type not in ("nat", "mcq"):
        return None
    try:
        givens = dict(each.split("=", 1) for each in re.split(r" (?=\w+=)", miss.givens))
        question, _ = chosen_givens.solve(skill.template, givens)
    except (DrillsError, ValueError):
        return None
    if question.options:  # they would not be the ones that the stored letters name
        return None
    return question if miss.type == "mcq" or grade(question, miss.key).verdict == "correct" else None
