"""Which question gains most marks on the day of the exam, for the minutes that it takes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from drills.authoring.skills import Task
from drills.papers.syllabus import Syllabus, summed
from drills.practice.coach import Coach
from drills.practice.knowledge import (
    MOST_WEIGHED,
    Exposure,
    Knowledge,
    Numbers,
    Outlook,
    Tasks,
    fading,
    freshness,
    knowing,
)
from drills.support.rng import Rng

FIRST_PASS = 10  # questions at most
_READING = 1.0  # minutes over the solution of a miss
_READY = 0.6  # the chance of knowing a form at which its easier ones are passed over
_PATIENCE = 2  # tries at a skill that open its next level, even if none was right


class Planner(Coach):
    """Each form is weighed as one, and then put as the exam would put it."""

    _slack = 0.1

    def __init__(self, tasks: Sequence[Task], syllabus: Syllabus, rng: Rng, past: Sequence[Exposure], exam: datetime):
        super().__init__(tasks, syllabus, rng)
        self._exposures, self._exam, self._stakes = list(past), exam, syllabus.stakes
        self._knowledge: Knowledge | None = None
        marks: dict[tuple[str, str], dict[Task, float]] = defaultdict(dict)
        for task in (task for own in self._tasks.values() for task in own):
            marks[task.id, task.form.id][task] = syllabus.marks.get(task, 0)
        self._forms = [max(types, key=types.__getitem__) for types in marks.values()]  # each as its usual type
        self._marks = np.array([sum(types.values()) for types in marks.values()])
        self._minutes = np.array([task.minutes for task in self._forms])
        self._coded = Tasks(self._forms)
        self._taught = self._coded.taught_by(self._coded)

    def note(self, task: Task, credit: float, *, missed: bool) -> None:
        super().note(task, credit, missed=missed)
        for place in self._awaiting(task):
            self._exposures[place] = replace(self._exposures[place], credit=credit)

    def skip(self, task: Task) -> None:
        super().skip(task)
        for place in self._awaiting(task):
            del self._exposures[place]

    def take_back(self) -> None:
        if self._asked and self._exposures and self._exposures[-1].credit is None:
            self._exposures.pop()
        super().take_back()

    @property
    def knowledge(self) -> Knowledge:
        """Fitted again only when there is something new."""
        latest = self._exposures[-MOST_WEIGHED:]
        if self._knowledge is None or self._knowledge.exposures != latest:
            self._knowledge = Knowledge(latest)
        return self._knowledge

    def priorities(self, now: datetime) -> list[str]:
        """The skills, from the one that gains most for its minutes."""
        worth, _ = self._weighed(now)
        return list(dict.fromkeys(self._forms[place].id for place in np.argsort(-worth, kind="stable")))

    def _awaiting(self, task: Task) -> list[int]:
        """The place of the question in hand, after which one more may have been chosen."""
        latest = range(len(self._exposures))[-2:]
        return [p for p in latest if self._exposures[p].task is task and self._exposures[p].credit is None][:1]

    def _weighed(self, now: datetime) -> tuple[Numbers, Outlook]:
        knowledge = self.knowledge
        today = knowledge.outlook(self._coded, now)
        return self._gains(knowledge, now) / (self._minutes + _READING * (1 - today.credit)), today

    def _best(self, ready: list[str], now: datetime) -> Task:
        worth, today = self._weighed(now)
        fitting = self._of_the_kind_due(ready)
        ids, reach = set(self._opening(fitting) or fitting), self._levels_reached()
        is_known = knowing(today.log_odds, today.variance) >= _READY

        def rank(place: int) -> tuple[bool, float]:
            form = self._forms[place]
            return bool(is_known[place]) or form.form.difficulty <= reach[form.id], worth[place]

        places = (place for place, form in enumerate(self._forms) if form.id in ids and self._types_of(form))
        task = self._as_the_exam_asks(self._types_of(self._forms[max(places, key=rank)]))
        self._exposures.append(Exposure(task, now))
        return task

    def _gains(self, knowledge: Knowledge, now: datetime) -> Numbers:
        """The marks that one more question of each form would add on the day."""
        outlook = knowledge.outlook(self._coded, max(self._exam, now))
        kept = freshness(knowledge.rest(self._coded, now)) * fading((self._exam - now).total_seconds() / 86_400)
        return np.asarray((outlook.credit_after((self._taught * kept).T) - outlook.credit) @ self._marks)

    def _opening(self, ids: list[str]) -> list[str]:
        """The first pass takes a concept and a calculation from each topic, the weightiest first."""
        if len(self._exposures) >= FIRST_PASS:
            return []
        met = {self._area(each.task.id) for each in self._exposures if each.task.id in self._profiles}
        stakes = summed((self._area(id), self._stakes.get(id, 0)) for id in ids if self._area(id) not in met)
        area = max(stakes, key=stakes.__getitem__, default=None)
        return [id for id in ids if self._area(id) == area]

    def _area(self, id: str) -> tuple[str, str]:
        return self._profiles[id].topic, self._profiles[id].kind

    def _levels_reached(self) -> dict[str, int]:
        """For each skill, its easiest level, or the one above the highest that the student has cleared."""
        tries, cleared = Counter[tuple[str, int]](), Counter[str]()
        for each in self._exposures:
            id, level = each.task.id, each.task.form.difficulty
            tries[id, level] += 1
            if each.credit == 1 or tries[id, level] >= _PATIENCE:
                cleared[id] = max(cleared[id], level)
        return {
            id: min((task.form.difficulty for task in tasks if task.form.difficulty > cleared[id]), default=cleared[id])
            for id, tasks in self._tasks.items()
        }

    def _types_of(self, form: Task) -> list[Task]:
        return [task for task in self._tasks[form.id] if task.form.id == form.form.id]
