"""Whether one version of a paper went worse than the others, by more than the luck of who sat it."""

from collections.abc import Sequence
from dataclasses import dataclass

from drills.classroom.results import Results

_FEWEST_TO_JUDGE = 3  # students on a version
_MOST_COMPARED = 100  # versions, each of which is dealt thousands of times
_MARKED_IN_TOTAL, _MARKED_IN_A_QUESTION = 0.05, 0.25  # shares of the marks; a large class makes any gap significant
_STANDS_OUT = 1.5  # times the next question's gap, to be blamed for a total


@dataclass(frozen=True)
class Means:
    own: float
    others: float

    @property
    def gap(self) -> float:
        return self.others - self.own

    def stated(self, out_of: float) -> str:
        return f"{self.own:.1f} of {out_of:g} on average, against {self.others:.1f}"


@dataclass(frozen=True)
class Blame:
    number: int
    out_of: float
    marks: Means


@dataclass(frozen=True)
class Version:
    id: str
    students: int
    out_of: float
    total: Means
    worse: bool  # in its total
    blame: Blame | None

    @property
    def flag(self) -> str:
        if self.worse:
            return "markedly worse" + (f", most of all on Q{self.blame.number}" if self.blame else "")
        if self.blame:
            return f"markedly worse on Q{self.blame.number}"
        return "too few to judge" if self.students < _FEWEST_TO_JUDGE else ""

    @property
    def warning(self) -> str:
        start = f"Version {self.id} did markedly worse than the others"
        total = f"{start}: {self.total.stated(self.out_of)}." if self.worse else ""
        if self.blame is None:
            return total
        question = f"Q{self.blame.number}: {self.blame.marks.stated(self.blame.out_of)}."
        return f"{total} Most to blame is {question}" if total else f"{start} on {question}"


def _has_shared_versions(results: Results) -> bool:
    """With a roster the paper says so, and a student who wrote down another's variant does not make it so."""
    paper = results.paper
    sat = paper.by_student.values() or [script.variant for script in results.scripts if script.variant]
    return 1 < len({variant.source for variant in sat}) < len(sat)


def compare_versions(results: Results) -> list[Version]:
    """Empty unless several were shared and sat."""
    worth = _settled_questions(results) if _has_shared_versions(results) else {}
    marks: dict[str, list[list[float]]] = {}
    for script in results.scripts if worth else ():
        if script.is_marked and script.variant:
            marks.setdefault(script.variant.source, []).append([float(script.answers[n - 1].marks) for n in worth])
    return compared(marks, worth) if 1 < len(marks) <= _MOST_COMPARED else []


def _settled_questions(results: Results) -> dict[int, float]:
    """Their marks, by number. Written answers may be marked a version at a time, so a pending question is left out."""
    pending = results.pending_questions
    worth: dict[int, float] = {}
    for box, part in results.paper.variants[0].boxes.items():
        if box not in results.dropped and box.number not in pending:
            worth[box.number] = worth.get(box.number, 0) + float(part.marks)
    return worth


def compared(marks: dict[str, list[list[float]]], worth: dict[int, float]) -> list[Version]:
    """`marks` has, for each version, each student's marks for the questions in `worth`."""
    from drills.classroom.shuffling import below_chance

    ids = sorted(marks, key=lambda id: (len(id), id))
    groups = [[[sum(row), *row] for row in marks[id]] for id in ids]
    sums = [[sum(column) for column in zip(*group, strict=True)] for group in groups]
    whole, students = [sum(column) for column in zip(*sums, strict=True)], sum(map(len, groups))
    versions = []
    for id, own, low in zip(ids, sums, below_chance(groups, _FEWEST_TO_JUDGE), strict=True):
        size = len(marks[id])
        means = [Means(part / size, (both - part) / (students - size)) for part, both in zip(own, whole, strict=True)]
        versions.append(_judged(id, size, means, low, worth))
    return versions


def _judged(id: str, students: int, means: Sequence[Means], low: Sequence[bool], worth: dict[int, float]) -> Version:
    """The total comes first in `means` and in `low`, and then the questions."""
    total, out_of = means[0], sum(worth.values())
    worse = low[0] and total.gap >= _MARKED_IN_TOTAL * out_of
    gaps = sorted([0, *(mean.gap for mean in means[1:])])
    least = _STANDS_OUT * gaps[-2] if worse else 0
    blames = [
        Blame(number, marks, mean)
        for (number, marks), mean, is_low in zip(worth.items(), means[1:], low[1:], strict=True)
        if is_low and mean.gap >= max(_MARKED_IN_A_QUESTION * marks, least)
    ]
    return Version(id, students, out_of, total, worse, max(blames, key=lambda blame: blame.marks.gap, default=None))
