"""One person's study on a server: their history, and the practice that they are in the middle of."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from drills.app.drilling import Drilling
from drills.app.library import Library
from drills.app.practice import Practice
from drills.app.review import Review
from drills.app.session import Summary
from drills.app.shelf import Shelf
from drills.app.study import Study, Wanted, study_for_practice
from drills.app.watching import Watcher
from drills.papers.narrowing import without
from drills.papers.requests import requested_blueprint, with_heading
from drills.practice.history import History
from drills.practice.misses import Miss
from drills.practice.schema import HISTORY, database_path
from drills.support.database import Database
from drills.support.errors import UsageError, unknown

LONGEST_MOCK = 100  # questions


class Desk:
    """A `Wanted` that comes to it names its blueprint as `blueprints` does."""

    def __init__(self, folder: Path, library: Library) -> None:
        self.library, self.history = library, History(Database(database_path(folder), HISTORY))
        self.shelf = Shelf(folder / "mocks", self.history)
        self.drilling: Drilling | None = None

    def rest(self) -> None:
        """Between requests, so that a class does not hold a file open for each student."""
        self.history.database.close()

    def blueprints(self) -> dict[str, str]:
        """With those that the student has planned for at the terminal."""
        return {Path(name).stem: name for name in self._exams()} | self.library.blueprints()

    def exams(self) -> dict[str, date]:
        """The nearest first."""
        return {Path(name).stem: day for name, day in self._exams().items()}

    def study(self, wanted: Wanted) -> Study:
        return self._study(self.history, self._resolved(wanted))

    def practise(self, wanted: Wanted, watcher: Watcher) -> None:
        practice = Practice(study_for_practice(self.history, self._resolved(wanted), None, watcher, self._study))
        self.stop()
        self.drilling = Drilling(practice, practice.next_turn())

    def go_on(self) -> bool:
        """To the next question, if the session has one."""
        now = self.drilling
        if not (now and isinstance(now.session, Practice) and now.session.has_more):
            return False
        now.finish()
        self.drilling = Drilling(now.session, now.session.next_turn(), now.number + 1)
        return True

    def stop(self) -> Summary | None:
        drilling, self.drilling = self.drilling, None
        if drilling is None:
            return None
        try:
            drilling.finish()
        finally:
            drilling.session.close()
        return drilling.session.summary()

    def misses(self, *, reviewed_too: bool = False) -> list[int]:
        return self.study(Wanted()).misses(reviewed_too=reviewed_too)

    def miss(self, attempt: int) -> Miss | None:
        return self.history.misses.read(attempt) if attempt in self.misses(reviewed_too=True) else None

    def retry(self, miss: Miss) -> None:
        review = Review(self.study(Wanted()))
        if (turn := review.retry(miss)) is None:
            raise UsageError("no other question like it can be made here.")
        self.stop()
        self.drilling = Drilling(review, turn)

    def make_mock(self, wanted: Wanted, count: int | None, minutes: int | None) -> str:
        """Its name on the shelf. It is timed: as told, or as its blueprint says, or as its questions need."""
        if count is not None and count > LONGEST_MOCK:
            raise UsageError(f"that mock has {count:,} questions; the limit is {LONGEST_MOCK}.")
        self.shelf.require_room()
        name, course = self._resolved(wanted).blueprint, self.history.course
        catalogue = self.library.catalogue(name)
        plan = requested_blueprint(catalogue, name, wanted.topics, wanted.templates, wanted.types, count)
        plan = without(plan, catalogue, course.hidden_skills().difference(wanted.templates), course.hidden_facts())
        title = None if name else f"Mock: {', '.join(wanted.topics) or 'every topic'}"[:200]
        paper = self.library.mock(with_heading(plan, {"duration": minutes, "title": title}), name)
        return self.shelf.add(paper.changed(blueprint=with_heading(paper.blueprint, {"duration": paper.duration})))

    def _exams(self) -> dict[str, date]:
        return self.history.course.exams(self.history.clock().date())

    def _resolved(self, wanted: Wanted) -> Wanted:
        known = self.blueprints() if wanted.blueprint else {}
        if wanted.blueprint and wanted.blueprint not in known:
            raise UsageError(unknown("blueprint", wanted.blueprint, known))
        return replace(wanted, blueprint=known.get(wanted.blueprint or ""), folders=self.library.folders)

    def _study(self, history: History, wanted: Wanted) -> Study:
        return Study(history, wanted, self.library.catalogue(wanted.blueprint))
