"""Classical item analysis. A figure that the data leave undefined is None."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from drills.classroom.results import Results
from drills.model.marking import Graded
from drills.model.question import Question


@dataclass(frozen=True)
class Item:
    number: int
    question: Question  # the first variant's
    dropped: bool
    facility: float  # the mean share of the marks earned
    discrimination: float | None  # correlation with the score on the other questions
    blank: int


@dataclass(frozen=True)
class Misconception:
    template: str
    id: str
    message: str
    students: int
    questions: list[int]


@dataclass(frozen=True)
class Analysis:
    scores: list[float]
    total: float
    alpha: float | None
    items: list[Item]
    topics: dict[str, float]
    mistakes: list[Misconception]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.scores) if len(self.scores) > 1 else None

    @property
    def standard_error(self) -> float | None:
        """Of one student's score."""
        if self.alpha is None or self.deviation is None or self.alpha < 0:
            return None
        return self.deviation * math.sqrt(max(1 - self.alpha, 0))


def analyse(results: Results) -> Analysis:
    """Over the students who sat the paper, of whom there must be one."""
    scripts = [script for script in results.scripts if script.is_marked]
    scores = [float(script.score) for script in scripts]
    columns = dict(enumerate(zip(*(script.answers for script in scripts), strict=True), 1))
    items = [_item(number, column, results, scores) for number, column in columns.items()]
    kept = [[float(graded.marks) for graded in columns[item.number]] for item in items if not item.dropped]
    return Analysis(scores, float(results.total), _alpha(kept, scores), items, _topics(items), _mistakes(columns))


def _item(number: int, column: Sequence[Graded], results: Results, scores: Sequence[float]) -> Item:
    question = results.paper.variants[0].questions[number - 1]
    marks = [float(graded.marks) for graded in column]
    rest = [round(score - own, 9) for score, own in zip(scores, marks, strict=True)]
    return Item(
        number=number,
        question=question,
        dropped=number in results.dropped,
        facility=statistics.fmean(marks) / float(question.marks),
        discrimination=statistics.correlation(marks, rest) if len({*marks}) > 1 and len({*rest}) > 1 else None,
        blank=sum(graded.judgement.verdict == "blank" for graded in column),
    )


def _alpha(columns: Sequence[Sequence[float]], scores: Sequence[float]) -> float | None:
    """Cronbach's."""
    if len(columns) < 2 or len({*scores}) < 2:
        return None
    return (
        len(columns) / (len(columns) - 1) * (1 - sum(map(statistics.variance, columns)) / statistics.variance(scores))
    )


def _topics(items: Sequence[Item]) -> dict[str, float]:
    """The share of each topic's marks that the class earned, weakest first."""
    by_topic: dict[str, list[Item]] = {}
    for item in items:
        if not item.dropped:
            by_topic.setdefault(item.question.topic, []).append(item)
    shares = {
        topic: statistics.fmean([item.facility for item in members], [float(item.question.marks) for item in members])
        for topic, members in by_topic.items()
    }
    return dict(sorted(shares.items(), key=lambda pair: pair[1]))


def _mistakes(columns: dict[int, tuple[Graded, ...]]) -> list[Misconception]:
    """A student counts once for a mistake, on however many questions it was made."""
    students: dict[tuple[str, str], set[int]] = {}
    questions: dict[tuple[str, str], set[int]] = {}
    messages: dict[tuple[str, str], Counter[str]] = {}
    for number, column in columns.items():
        for student, graded in enumerate(column):
            for mistake in graded.judgement.mistakes:
                name = graded.question.template, mistake.id
                students.setdefault(name, set()).add(student)
                questions.setdefault(name, set()).add(number)
                messages.setdefault(name, Counter())[mistake.message] += 1
    found = (
        Misconception(*name, messages[name].most_common(1)[0][0], len(who), sorted(questions[name]))
        for name, who in students.items()
    )
    return sorted(found, key=lambda mistake: -mistake.students)
