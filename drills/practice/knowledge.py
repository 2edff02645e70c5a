"""How likely a student is to answer each form, on any day, from their answers so far.

The log-odds of knowing a form are a Gaussian process over the student, the topic, the skill and the form, so that every
answer says something of all the rest. They fall with difficulty, and rise with practice, which fades.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from drills.authoring.skills import Task

Numbers = NDArray[np.floating[Any]]

MOST_WEIGHED = 400  # of the latest answers, since the work grows with their cube

_DAY = 86_400
# The prior, in log-odds: what is expected, and then the standard deviation of each thing that may depart from it.
_UNPRACTISED, _BY_DIFFICULTY, _BY_PRACTICE = -0.4, -0.45, 1.2
_STUDENT, _DRIFT, _KIND, _TOPIC, _SKILL, _FORM, _SLOPE, _PACE = 0.9, 0.25, 0.35, 0.45, 0.8, 0.4, 0.15, 0.4
_DRIFT_DAYS = 7
_CARRIED_OVER = 0.85  # of a skill's own part, from one attempt to the next, since the student learns between them

_OTHER_FORM, _ONE_OF_MANY_FACTS = 0.55, 0.45  # of what a question teaches about its own form
_FADING_DAYS, _FADING_POWER = 0.5, 0.35
_CRAMMED, _RESTED_DAYS = 0.6, 0.25  # a repeat teaches this share, rising to all of it after a rest

_GUESS = {"mcq": 0.25, "msq": 0.07}
_OFFSET = {"msq": -0.5}
_CEILING = 0.96  # anyone slips
_ITERATIONS = 6


@dataclass(frozen=True)
class Exposure:
    """A question that was worked. Without `credit` it taught, but showed nothing."""

    task: Task
    at: datetime
    credit: float | None = None


class Tasks:
    """As arrays. Names are hashed, since they are only ever compared."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        def column(values: Any) -> Numbers:
            return np.array(list(values))

        self.kind = column(hash((t.skill.profile.kind, t.type == "written")) for t in tasks)
        self.topic, self.skill = column(hash(t.skill.profile.topic) for t in tasks), column(hash(t.id) for t in tasks)
        self.form = column(hash((t.id, t.form.id)) for t in tasks)
        self.difficulty = column(t.form.difficulty - 2.5 for t in tasks)
        self.guess, self.offset = (column(by.get(t.type, 0.0) for t in tasks) for by in (_GUESS, _OFFSET))
        self.depth = column(_ONE_OF_MANY_FACTS if t.is_one_of_many_facts else 1.0 for t in tasks)

    def taught_by(self, others: "Tasks") -> Numbers:
        """How much of what each of the others teaches carries over to each of these."""
        same_form = np.equal.outer(self.form, others.form)
        return np.asarray(np.equal.outer(self.skill, others.skill) * np.where(same_form, 1, _OTHER_FORM) * others.depth)

    def credit(self, log_odds: Numbers, variance: Numbers | float = 0.0) -> Numbers:
        return self.guess + (_CEILING - self.guess) * knowing(log_odds + self.offset, variance)

    def slope(self, log_odds: Numbers, variance: Numbers | float = 0.0) -> Numbers:
        """Of the credit."""
        known = knowing(log_odds + self.offset, variance)
        return (_CEILING - self.guess) * known * (1 - known) / _flattening(variance)


def knowing(log_odds: Numbers, variance: Numbers | float) -> Numbers:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds / _flattening(variance), -12, 12))))


def _flattening(variance: Numbers | float) -> Numbers:
    """MacKay's approximation to the mean of a sigmoid under a Gaussian."""
    return np.asarray(np.sqrt(1 + np.pi * variance / 8))


def fading(days: Numbers | float) -> Numbers:
    return np.asarray((1 + np.maximum(days, 0) / _FADING_DAYS) ** -_FADING_POWER)


def freshness(days_of_rest: Numbers) -> Numbers:
    return 1 - (1 - _CRAMMED) * np.exp(-np.maximum(days_of_rest, 0) / _RESTED_DAYS)


@dataclass(frozen=True)
class _Points:
    """Tasks, each at some moment of the student's course."""

    tasks: Tasks
    day: Numbers
    tries: Numbers  # at its skill, before
    practice: Numbers  # what is left of them

    @property
    def prior(self) -> Numbers:
        return _UNPRACTISED + _BY_DIFFICULTY * self.tasks.difficulty + _BY_PRACTICE * np.log1p(self.practice)

    @property
    def variance(self) -> Numbers:
        fixed = sum(sd**2 for sd in (_STUDENT, _DRIFT, _KIND, _TOPIC, _SKILL, _FORM))
        return fixed + (_SLOPE * self.tasks.difficulty) ** 2 + (_PACE * np.log1p(self.practice)) ** 2

    def covariance(self, other: Self) -> Numbers:
        own, theirs = self.tasks, other.tasks
        drift = np.exp(-abs(np.subtract.outer(self.day, other.day)) / _DRIFT_DAYS)
        total: Numbers = _STUDENT**2 + _DRIFT**2 * drift
        total += _KIND**2 * np.equal.outer(own.kind, theirs.kind) + _TOPIC**2 * np.equal.outer(own.topic, theirs.topic)
        total += _SLOPE**2 * np.outer(own.difficulty, theirs.difficulty)
        total += _PACE**2 * np.outer(np.log1p(self.practice), np.log1p(other.practice))
        rows, columns = np.nonzero(np.equal.outer(own.skill, theirs.skill))
        shared = _SKILL**2 + _FORM**2 * (own.form[rows] == theirs.form[columns])
        total[rows, columns] += shared * _CARRIED_OVER ** abs(self.tries[rows] - other.tries[columns])
        return total


@dataclass(frozen=True)
class Outlook:
    """For some tasks, on one day."""

    tasks: Tasks
    log_odds: Numbers
    variance: Numbers
    practice: Numbers

    @property
    def credit(self) -> Numbers:
        return self.tasks.credit(self.log_odds, self.variance)

    def credit_after(self, more_practice: Numbers) -> Numbers:
        rise = _BY_PRACTICE * (np.log1p(self.practice + more_practice) - np.log1p(self.practice))
        return self.tasks.credit(self.log_odds + rise, self.variance)


class Knowledge:
    """`exposures` are in the order of time."""

    def __init__(self, exposures: Sequence[Exposure]) -> None:
        self.exposures = exposures
        self._tasks = tasks = Tasks([each.task for each in exposures])
        self._days = np.array([each.at.timestamp() / _DAY for each in exposures])
        since = np.subtract.outer(self._days, self._days)
        earlier = np.tril(np.equal.outer(tasks.skill, tasks.skill), -1)
        self._freshness = freshness(np.where(earlier, since, np.inf).min(axis=1, initial=np.inf))
        practice = (earlier * tasks.taught_by(tasks) * fading(since)) @ self._freshness
        self._past = _Points(tasks, self._days, earlier.sum(axis=1), practice)
        self._weights, self._precision = self._fit(np.array([each.credit for each in exposures], dtype=float))

    def outlook(self, tasks: Tasks, when: datetime) -> Outlook:
        points = self._points(tasks, when)
        cross = points.covariance(self._past)
        variance = points.variance - ((cross @ self._precision) * cross).sum(axis=1)
        return Outlook(tasks, points.prior + cross @ self._weights, variance, points.practice)

    def variance_of_sum(self, tasks: Tasks, when: datetime, factors: Numbers) -> float:
        """Of their log-odds, each times its factor."""
        points = self._points(tasks, when)
        cross = factors @ points.covariance(self._past)
        return float(factors @ points.covariance(points) @ factors - cross @ self._precision @ cross)

    def rest(self, tasks: Tasks, now: datetime) -> Numbers:
        """Days since each one's skill was last practised."""
        same = np.equal.outer(tasks.skill, self._tasks.skill)
        return np.asarray(np.where(same, now.timestamp() / _DAY - self._days, np.inf).min(axis=1, initial=np.inf))

    def _points(self, tasks: Tasks, when: datetime) -> _Points:
        day, taught = when.timestamp() / _DAY, tasks.taught_by(self._tasks)
        practice = taught @ (self._freshness * fading(day - self._days))
        return _Points(tasks, np.full(len(practice), day), (taught > 0).sum(axis=1), practice)

    def _fit(self, credits: Numbers) -> tuple[Numbers, Numbers]:
        """Laplace's approximation, by Fisher scoring."""
        kernel, prior = self._past.covariance(self._past), self._past.prior
        log_odds, is_seen = prior, ~np.isnan(credits)
        for _ in range(_ITERATIONS):
            expected, slope = self._tasks.credit(log_odds), self._tasks.slope(log_odds)
            spread = np.sqrt(expected * (1 - expected))
            root = is_seen * slope / spread  # of each answer's information
            system = np.eye(len(root)) + root[:, None] * kernel * root
            target = root * (log_odds - prior) + np.where(is_seen, credits - expected, 0) / spread
            weights = root * np.linalg.solve(system, target)
            log_odds = prior + kernel @ weights
        return weights, root[:, None] * np.linalg.inv(system) * root
