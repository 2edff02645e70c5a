"""Makes a paper a class's exam, and gives each student a variant of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from drills.hosting.exam import Exam
from drills.hosting.members import Member
from drills.papers.enrolment import recognised
from drills.papers.paper import Paper, current_paper
from drills.support.database import Database
from drills.support.errors import UsageError
from drills.support.numbers import counted
from drills.support.writing import differs, update_private

_USUAL_MINUTES = 60

Seating = dict[int, tuple[str | None, str]]  # for each member, the variant and the id that the paper knows them by


def offer(database: Database, path: Path, members: Sequence[Member]) -> int:
    """The exam's id. Until it is first opened, it follows the paper's edits; after that, it only seats newcomers."""
    paper = current_paper(path)
    with database.transaction():
        id = exam_of(database, path, paper) or database.insert(
            "INSERT INTO exams VALUES (NULL, '', '', '', 0, 'waiting')"
        )
        (exam := Exam(database, id)).keep_at(path)
        if exam.stage == "waiting":
            exam.allow(paper.duration or _USUAL_MINUTES)
        if exam.stage == "waiting" or _has_only_grown(exam.paper, paper):
            _seat(exam, paper, members)
            database.execute("UPDATE exams SET code = ?, title = ? WHERE id = ?", paper.code, paper.title, id)
            content = paper.to_bytes()
            if not exam.copy.exists() or differs(exam.copy, content):
                update_private(exam.copy, content)
        else:
            _seat(exam, exam.paper, members)
    return id


def exam_of(database: Database, path: Path, paper: Paper) -> int | None:
    """By its code wherever the file has moved to, or by its file across edits that leave its questions."""
    for id, stored, code, stage in database.execute("SELECT id, path, code, stage FROM exams ORDER BY id DESC"):
        if code == paper.code or (stored == str(path) and (stage == "waiting" or paper.earlier.get(code))):
            return int(id)
    return None


def cautions(exam: Exam, members: Sequence[Member]) -> Iterator[str]:
    seats, paper = {seat.member: seat.variant for seat in exam.seats()}, exam.paper
    if lacking := [member.student.id for member in members if not seats.get(member.number)]:
        yield f"The paper has no variant for {', '.join(lacking)}. Add the roster to it, and they get one."
    if exam.stage == "waiting" and not paper.by_student and len(paper.variants) < len(members):
        shared = f"{counted(len(members), 'student')} share {counted(len(paper.variants), 'variant')}"
        yield f"{shared}. Add the roster to the paper, and each gets their own."
    if paper.is_guessable:
        yield "The paper has a seed that a student could guess, and so make its keys. Make it again with no seed."


def _has_only_grown(sat: Paper, paper: Paper) -> bool:
    questions = {variant.id: variant.questions for variant in paper.variants}
    return paper.code == sat.code and all(questions.get(each.id) == each.questions for each in sat.variants)


def _seat(exam: Exam, paper: Paper, members: Sequence[Member]) -> None:
    """Nobody who has started is moved."""
    started = {seat.member: seat.variant for seat in exam.seats() if seat.seconds_left is not None}
    seating = _by_the_roster(paper, members) if paper.by_student else _dealt(paper, members, started)
    for member in (member for member in members if member.number not in started):
        variant, student = seating.get(member.number, (None, member.student.id))
        exam.database.execute(
            "INSERT INTO seats (exam, member, variant, student) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (exam, member) DO UPDATE SET variant = excluded.variant, student = excluded.student",
            *(exam.id, member.number, variant, student),
        )


def _by_the_roster(paper: Paper, members: Sequence[Member]) -> Seating:
    numbers = {member.student.id: member.number for member in members}
    known = recognised(paper.register, [member.student for member in members])
    if not known:
        raise UsageError("the paper was made for another roster: it has nobody of this class.")
    return {numbers[student.id]: (paper.by_student[id].id, id) for id, student in known.items()}


def _dealt(paper: Paper, members: Sequence[Member], started: dict[int, str | None]) -> Seating:
    """Each gets the variant that fewest have."""
    holders, seating = Counter(started.values()), Seating()
    for member in (member for member in members if member.number not in started):
        variant = min((variant.id for variant in paper.variants), key=holders.__getitem__)
        holders[variant] += 1
        seating[member.number] = variant, member.student.id
    return seating
