"""A class on a server: its members and its exams."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from drills.app.as_sat import carry_marking, grades, move_apart
from drills.app.links import Links
from drills.app.saving import answers_path
from drills.app.watching import Note
from drills.classroom.results import Results, Script
from drills.classroom.roster import Roster
from drills.hosting import seating
from drills.hosting.cohort import Cohort, cohort
from drills.hosting.collecting import collect
from drills.hosting.exam import Exam, Seat
from drills.hosting.members import Member, Members
from drills.papers.paper import current_paper
from drills.papers.students import id_key
from drills.practice.history import History
from drills.practice.schema import HISTORY, database_path
from drills.support.database import Database
from drills.support.errors import DrillsError
from drills.support.numbers import counted
from drills.support.writing import locked


class Hall:
    def __init__(self, database: Database, link_to: Callable[[str], str]) -> None:
        self._database, self._folder, self.members = database, database.path.parent, Members(database)
        self.links = Links(self.members, self._folder, link_to)

    def enrol(self, roster: Roster, note: Note) -> None:
        is_new = not self.members.students()
        joined, left = self.members.enrol(roster.students)
        changes = [f"Joined: {student}." for student in joined if not is_new]
        for line in (*roster.notes, *changes, *(f"Left: {student}, whose link no longer works." for student in left)):
            note(line)
        self.links.write()

    def folder_of(self, member: Member) -> Path:
        return self._folder / "students" / str(member.number)

    def cohort(self) -> Cohort:
        return cohort(self._histories())

    def exams(self) -> list[Exam]:
        """The latest first."""
        return [Exam(self._database, id) for (id,) in self._database.execute("SELECT id FROM exams ORDER BY id DESC")]

    def exam(self, id: int) -> Exam | None:
        found = self._database.execute("SELECT 1 FROM exams WHERE id = ?", id)
        return Exam(self._database, id) if found else None

    def exam_on(self, path: Path) -> Exam | None:
        id = seating.exam_of(self._database, path, current_paper(path))
        return self.exam(id) if id else None

    def has_an_open_exam(self) -> bool:
        return bool(self._database.execute("SELECT 1 FROM exams WHERE stage = 'open'"))

    def offer(self, path: Path) -> Exam:
        """Once it has been opened, a copy of its paper changes nothing, and a renamed one takes the marking along."""
        if (exam := self.exam_on(path)) and exam.stage != "waiting" and exam.path != path:
            if grades(exam.path, exam):
                path = exam.path
            else:
                carry_marking(exam, path, decided_on=exam.path)
        return Exam(self._database, seating.offer(self._database, path, self.members.students()))

    def cautions(self, exam: Exam) -> list[str]:
        return [*seating.cautions(exam, self.members.students())]

    def follow_papers(self, note: Note) -> None:
        """After commands may have changed their files. An exam takes up edits only until it is first opened."""
        for exam in self.exams():
            if exam.stage == "waiting":
                with suppress(DrillsError):  # it is sat from its copy
                    if current_paper(exam.path).code != exam.code:
                        self.offer(exam.path)
            elif not grades(exam.path, exam):
                with locked(exam.path):
                    exam.keep_at(path := move_apart(exam))
                note(f"{exam.path} is no longer the paper that was sat. That one, with its answers, is now {path}.")

    def take_up_exams(self, paper: Path | None, note: Note) -> None:
        """At a start: offers `paper`, and seats the roster's newcomers at the other exams."""
        named = self.offer(paper) if paper else None
        self.follow_papers(note)
        for exam in self.exams():
            with suppress(DrillsError):  # opening that one says why
                if exam.path != paper and exam.stage in ("waiting", "open") and grades(exam.path, exam):
                    self.offer(exam.path)
        for caution in self.cautions(named) if named else ():
            note(f"Note: {caution}")

    def open(self, exam: Exam, minutes: int) -> None:
        if grades(exam.path, exam):
            self.offer(exam.path)
        exam.allow(minutes)
        exam.move_to("open")

    def close(self, exam: Exam) -> str:
        exam.move_to("closed")
        return self.collect(exam, again=False)

    def collect(self, exam: Exam, *, again: bool) -> str:
        """Says where the answers went. `again` also puts back the rows that have left the sheet."""
        try:
            sat = self._collect(exam, again=again)
        except DrillsError as error:
            return f"The answers are safe, but not collected: {error} Then collect them again."
        return (
            f"The answers of {counted(sat, 'student')} are in {answers_path(exam.path)}." if sat else "Nobody sat it."
        )

    def release(self, exam: Exam) -> None:
        if exam.stage == "closed":
            self._collect(exam, again=False)  # in case the server stopped before it had
        exam.move_to("released")

    def attendance(self, exam: Exam) -> list[tuple[Member, Seat]]:
        """With any who started it and have since left the roster."""
        seats, enrolled = {seat.member: seat for seat in exam.seats()}, {m.number for m in self.members.students()}
        pairs = ((member, seats.get(member.number) or exam.seat(member.number)) for member in self.members.ever())
        return [(member, seat) for member, seat in pairs if member.number in enrolled or seat.seconds_left is not None]

    def _collect(self, exam: Exam, *, again: bool) -> int:
        names = {member.number: member.student.name for member in self.members.ever()}
        return collect(exam, answers_path(exam.path), names, again=again)

    def _histories(self) -> Iterator[History]:
        for path in filter(Path.exists, (database_path(self.folder_of(each)) for each in self.members.students())):
            with closing(Database(path, HISTORY)) as database:
                yield History(database)


def released_script(exam: Exam, member: int, results: Callable[[], Results]) -> tuple[Script, str] | None:
    """With its score. Like feedback, it is only for one who surely sat the paper, since it holds the keys."""
    if exam.stage != "released" or not (seat := exam.seat(member)).variant:
        return None
    try:
        graded = results()
    except DrillsError:  # the instructor's own pages say why, in words that may quote a key
        return None
    own = [script for script in graded.scripts if id_key(script.student.id) == id_key(seat.student)]
    is_this_paper = exam.code in (graded.paper.code, *graded.paper.earlier)
    return (own[0], graded.outcome(own[0])) if own and own[0].surely_sat and is_this_paper else None
