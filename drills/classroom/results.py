"""A class's marked scripts, and what needs a second look."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from drills.model.marking import Graded, Marked, pending, score, stated_score
from drills.papers.paper import Box, Paper, Variant
from drills.papers.students import Register, Student
from drills.support.numbers import counted


@dataclass(frozen=True)
class Problem:
    """`question` is its number, and `part` its label, where the problem concerns one answer alone."""

    student: str
    cause: str
    row: int | None = None
    column: str = ""
    question: int | None = None
    part: str = ""
    is_an_absence: bool = False

    def __str__(self) -> str:
        place = [f"row {self.row}" if self.row else "", self.column and f"column {self.column}", self.student]
        return f"{', '.join(filter(None, place))}: {self.cause}.".removeprefix(": ")


@dataclass
class Script:
    """One student's answers. Without a variant there are none."""

    student: Student
    variant: Variant | None
    answers: list[Graded] = field(default_factory=list)
    absent: bool = False
    problems: list[Problem] = field(default_factory=list)
    sheet_in_doubt: bool = False
    overridden: bool = False  # the instructor has set one of its marks
    row: int | None = None  # in the sheet

    @property
    def parts(self) -> list[Marked]:
        """One for each of the paper's boxes."""
        return [marked for graded in self.answers for marked in graded.parts]

    @property
    def score(self) -> Fraction:
        return score(self.answers)

    @property
    def pending(self) -> Fraction:
        return pending(self.answers)

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.problems) or (self.sheet_in_doubt and not self.left)

    @property
    def letter(self) -> str:
        """Of its variant, as printed."""
        return self.variant.source if self.variant else ""

    @property
    def provisional(self) -> bool:
        return self.is_in_doubt or bool(self.pending)

    @property
    def is_marked(self) -> bool:
        return bool(self.answers) and not self.absent

    @property
    def left(self) -> bool:
        return self.absent and self.variant is not None and self.variant.left

    @property
    def attempted(self) -> bool:
        return self.overridden or any(map(_shows_an_attempt, self.parts))

    @property
    def surely_sat(self) -> bool:
        """Nothing puts in doubt that this student answered this paper."""
        return self.is_marked and self.attempted and not self.sheet_in_doubt and all(p.question for p in self.problems)


def _shows_an_attempt(marked: Marked) -> bool:
    """A row of zeros is how some enter an absentee."""
    return (
        marked.judgement.read_as not in ("", "0")
        or marked.verdict == "correct"
        or (marked.verdict == "wrong" and not marked.judgement.read_as)  # by a ruling
        or bool(marked.pending and " " in marked.typed)
    )


@dataclass
class Results:
    paper: Paper
    sheet: Path  # of the answers
    scripts: list[Script]
    stray_problems: list[Problem] = field(default_factory=list)  # that belong to no script
    dropped: frozenset[Box] = frozenset()
    doubts: list[Problem] = field(default_factory=list)  # about the whole sheet
    has_code: bool = False  # the sheet says which paper it answers
    notes: list[str] = field(default_factory=list)  # how the sheet was read

    def doubt_all(self, cause: str) -> None:
        self.doubts.append(Problem("", f"no total is final: {cause}"))
        for script in self.scripts:
            script.sheet_in_doubt = True

    def script_of(self, student: str) -> Script:
        """By any id or the whole name, among those that have a variant."""
        return self._by_id[self._register.find(student, by_part_of_name=False).id]

    @cached_property
    def _by_id(self) -> dict[str, Script]:
        return {script.student.id: script for script in self.scripts if script.answers}

    @cached_property
    def _register(self) -> Register:
        return Register(script.student for script in self._by_id.values())

    @cached_property
    def by_version(self) -> dict[str, list[Script]]:
        """By the letter on their papers, which all who were dealt one version share."""
        scripts = defaultdict(list)
        for script in self.scripts:
            scripts[script.letter].append(script)
        return dict(scripts)

    def outcome(self, script: Script) -> str:
        return stated_score(script.answers, self.total) + " (provisional)" * script.is_in_doubt

    @property
    def total(self) -> Fraction:
        parts = self.paper.variants[0].boxes.items()
        return sum((part.marks for box, part in parts if box not in self.dropped), Fraction())

    @property
    def problems(self) -> list[Problem]:
        found = [*self.stray_problems, *(problem for script in self.scripts for problem in script.problems)]
        return sorted(found, key=lambda problem: (problem.row is None, problem.row or 0)) + self._unmarked + self.doubts

    @property
    def pending_questions(self) -> Counter[int]:
        """By number, how many scripts await a marker."""
        waiting = (script for script in self.scripts if script.pending)
        return Counter(n for script in waiting for n, graded in enumerate(script.answers, 1) if graded.pending)

    @property
    def _unmarked(self) -> list[Problem]:
        how = "put the marks, or the ticks such as A,C, in its column"
        return [
            Problem("", f"Q{number} is pending for {counted(count, 'student')}; {how}", question=number)
            for number, count in sorted(self.pending_questions.items())
        ]
