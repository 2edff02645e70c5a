"""What one student is studying: the skills in scope, less what they have hidden, and the exam if it has a date."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from functools import cached_property
from pathlib import Path

from drills.app.scope import scope
from drills.app.watching import LOGGED, Watcher
from drills.authoring.skills import Task, tasks_of
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import load_catalogue
from drills.papers.narrowing import ALL_HIDDEN, without
from drills.papers.syllabus import Syllabus, syllabus_of
from drills.practice.dates import read_day
from drills.practice.history import History
from drills.practice.scheduling import weak_skills
from drills.support.errors import DrillsError, UsageError

_EXAM_HOUR = time(9)


@dataclass(frozen=True)
class Wanted:
    """Everything narrows the blueprint, or without one the whole catalogue."""

    blueprint: str | None = None
    topics: Sequence[str] = ()
    templates: Sequence[str] = ()
    types: Sequence[str] = ()
    difficulties: Sequence[int] = ()
    weak: bool = False
    folders: Sequence[str | Path] = ()

    @property
    def is_anything(self) -> bool:
        return not any((self.blueprint, self.topics, self.templates, self.types, self.difficulties, self.weak))


class Study:
    def __init__(self, history: History, wanted: Wanted, catalogue: Catalogue | None = None) -> None:
        self.history, self.wanted = history, wanted
        self.catalogue = catalogue or load_catalogue(wanted.folders, wanted.blueprint)
        self._hidden = history.course.hidden_skills().difference(wanted.templates)  # what is named is asked
        limits = wanted.topics, wanted.templates, wanted.types, wanted.difficulties
        named = scope(self.catalogue, wanted.blueprint, *limits)
        self.skills = [skill for skill in named if skill.profile.id not in self._hidden]
        if not self.skills:
            raise UsageError(ALL_HIDDEN)
        if wanted.weak:
            weak = weak_skills(self.skills, history.memories(), history.clock())
            if not weak:
                raise DrillsError("your history shows no weak skill here yet. `drills practice` will find them.")
            self.skills = [self.catalogue.skill(id) for id in weak]  # the weakest first

    @property
    def ids(self) -> list[str]:
        return [skill.profile.id for skill in self.skills]

    @cached_property
    def syllabus(self) -> Syllabus | None:
        if not self.wanted.blueprint:
            return None
        blueprint = self.catalogue.blueprint(self.wanted.blueprint)
        return syllabus_of(without(blueprint, self.catalogue, self._hidden, frozenset()), self.catalogue)

    @property
    def tasks(self) -> list[Task]:
        """Those that prepare for the blueprint, unless the student has asked for others."""
        types, difficulties = self.wanted.types, self.wanted.difficulties
        tasks = [task for skill in self.skills for task in tasks_of(skill, types, difficulties)]
        return self.syllabus.leading_up(tasks) if self.syllabus and not types and not difficulties else tasks

    @property
    def exam_day(self) -> date | None:
        return self.history.course.exams(self.history.clock().date()).get(self._exam_name)

    @property
    def exam(self) -> datetime | None:
        day = self.exam_day
        return datetime.combine(day, _EXAM_HOUR, self.history.clock().tzinfo) if day else None

    def set_exam(self, typed: str) -> None:
        """`none` forgets it."""
        if not self.wanted.blueprint:
            raise UsageError("--exam needs the exam's blueprint, as in `drills practice gan-quiz --exam friday`.")
        day = None if typed.strip().lower() == "none" else read_day(typed, self.history.clock().date())
        self.history.course.set_exam(self._exam_name, day)

    def misses(self, *, reviewed_too: bool = False) -> list[int]:
        """The latest first. With nothing asked for, also those of papers whose templates are not here."""
        misses, hidden = self.history.misses, self.history.course.hidden()
        strangers = self.history.memories().keys() - self.catalogue.skills.keys() if self.wanted.is_anything else ()
        facts, groups = {each.name for each in hidden}, {each.skill for each in hidden if not each.is_skill}
        suspects = misses.among(groups.intersection(self.ids), reviewed_too=reviewed_too)
        untaught = {attempt for attempt in suspects if misses.read(attempt).facts & facts}
        return [
            each for each in misses.among([*self.ids, *strangers], reviewed_too=reviewed_too) if each not in untaught
        ]

    def command(self, name: str, *options: str) -> str:
        """About the same blueprint, to copy into a shell."""
        folders = (word for folder in self.wanted.folders for word in ("--from", str(folder)))
        return shlex.join(["drills", name, *filter(None, [self.wanted.blueprint]), *options, *folders])

    @property
    def _exam_name(self) -> str:
        name = self.wanted.blueprint or ""
        return name if not name or name in self.catalogue.blueprints else str(Path(name).resolve())


def study_for_practice(
    history: History,
    wanted: Wanted,
    exam: str | None = None,
    watcher: Watcher = LOGGED,
    build: Callable[[History, Wanted], Study] = Study,
) -> Study:
    """With nothing asked for, it is for the nearest exam."""
    for blueprint in history.course.exams(history.clock().date()) if wanted.is_anything and exam is None else ():
        try:
            return build(history, replace(wanted, blueprint=blueprint))
        except DrillsError as error:
            watcher.note(f"This practice is not planned for {blueprint}: {error}")
    study = build(history, wanted)
    if exam is not None:
        study.set_exam(exam)
    return study
