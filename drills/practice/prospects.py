"""How one exam looks from today: the predicted score, and the day's work."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from drills.authoring.skills import Task
from drills.papers.syllabus import Syllabus, summed
from drills.practice.forecast import Forecast, forecast
from drills.practice.knowledge import Exposure, Knowledge, Tasks
from drills.practice.planning import FIRST_PASS, Planner
from drills.support.rng import Rng

_SHOWN = 5
_ROUNDS = 3  # of what is not yet known
_LEAST, _MOST, _STEP = 15, 90, 5  # minutes a day


@dataclass(frozen=True)
class Stake:
    skill: str
    marks: float  # on one paper, on average
    share: float  # of them, that the student can expect


@dataclass(frozen=True)
class Prospects:
    forecast: Forecast | None
    answers_needed: int  # before there is a forecast
    minutes: int | None  # to practise today, if the exam has a date
    minutes_done: int  # as an exam would allow for the questions answered today
    gains: list[Stake]


def prospects(
    tasks: Sequence[Task], syllabus: Syllabus, past: Sequence[Exposure], now: datetime, exam: datetime | None
) -> Prospects:
    when = max(exam or now, now)
    planner = Planner(tasks, syllabus, Rng("prospects"), past, when)
    knowledge, ids = planner.knowledge, planner.priorities(now)
    earlier = [each for each in past if each.at.astimezone(now.tzinfo).date() < now.date()]
    this_morning = Knowledge(earlier) if exam and len(earlier) < len(past) else knowledge
    earned = _earned(knowledge, syllabus, when)
    return Prospects(
        forecast=forecast(knowledge, syllabus, when) if len(past) >= FIRST_PASS else None,
        answers_needed=max(FIRST_PASS - len(past), 0),
        minutes=_minutes(this_morning, syllabus, now, when) if exam else None,
        minutes_done=round(sum(each.task.minutes for each in past[len(earlier) :])),
        gains=[Stake(id, syllabus.stakes[id], earned[id] / syllabus.stakes[id]) for id in ids[:_SHOWN]],
    )


def _minutes(this_morning: Knowledge, syllabus: Syllabus, now: datetime, exam: datetime) -> int:
    """From earlier days' answers alone, so that the target stays put while the student works towards it."""
    unknown = 1 - sum(_earned(this_morning, syllabus, exam).values()) / syllabus.total
    minutes = _ROUNDS * syllabus.minutes * unknown / max((exam.date() - now.date()).days, 1)
    return min(max(_STEP * round(minutes / _STEP), _LEAST), _MOST)


def _earned(knowledge: Knowledge, syllabus: Syllabus, when: datetime) -> dict[str, float]:
    credits = knowledge.outlook(Tasks([*syllabus.marks]), when).credit.tolist()
    return summed((task.id, marks * p) for (task, marks), p in zip(syllabus.marks.items(), credits, strict=True))
