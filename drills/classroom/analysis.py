"""Classical item analysis. A figure that the data leave undefined is None."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from drills.classroom.results import Results, Script
from drills.model.marking import Marked
from drills.model.question import Part, Question
from drills.papers.paper import Box


@dataclass(frozen=True)
class Item:
    """A question, or one part of it."""

    box: Box
    question: Question  # the first variant's
    part: Part
    dropped: bool
    facility: float  # the mean share of the marks earned
    discrimination: float | None  # correlation with the score on the other questions
    blank: int
    carried: int
    pending: int  # written answers that no figure counts yet
    other_templates: Sequence[str] = ()  # of the students whose question is not from the first variant's


@dataclass(frozen=True)
class Misconception:
    template: str
    id: str
    message: str
    students: int
    boxes: list[Box]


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


class _Answer(NamedTuple):
    student: int
    box: Box
    question: Question  # the student's own, whose template need not be the first variant's
    marked: Marked


def analyse(results: Results) -> Analysis:
    """Over the students who sat the paper, of whom there must be one."""
    scripts = [script for script in results.scripts if script.is_marked]
    scores = [float(script.score) for script in scripts]
    columns = dict(zip(results.paper.boxes, zip(*(script.parts for script in scripts), strict=True), strict=True))
    # The parts of a question lean on each other, so it counts as one wherever independence is assumed.
    kept = sorted({box.number for box in columns.keys() - results.dropped})
    totals = [[float(script.answers[number - 1].marks) for script in scripts] for number in kept]
    items = [_item(box, column, results, scripts) for box, column in columns.items()]
    alpha = None if any(item.pending for item in items) else _alpha(totals, scores)
    answers = [
        _Answer(student, box, script.answers[box.number - 1].question, marked)
        for box, column in columns.items()
        for student, (script, marked) in enumerate(zip(scripts, column, strict=True))
    ]
    return Analysis(scores, float(results.total), alpha, items, _topics(items, answers), _mistakes(answers))


def _item(box: Box, column: Sequence[Marked], results: Results, scripts: Sequence[Script]) -> Item:
    first = results.paper.variants[0]
    settled = [(marked, script) for marked, script in zip(column, scripts, strict=True) if not marked.pending]
    marks = [float(marked.marks) for marked, _ in settled]
    rest = [float(script.score - script.answers[box.number - 1].marks) for _, script in settled]
    verdicts = Counter(marked.verdict for marked in column)
    templates = {script.answers[box.number - 1].question.template for script in scripts}
    return Item(
        box=box,
        question=first.questions[box.number - 1],
        part=first.boxes[box],
        dropped=box in results.dropped,
        facility=statistics.fmean(marks or [0]) / float(first.boxes[box].marks),
        discrimination=statistics.correlation(marks, rest) if len({*marks}) > 1 and len({*rest}) > 1 else None,
        blank=verdicts["blank"],
        carried=verdicts["carried"],
        pending=verdicts["pending"],
        other_templates=sorted(templates - {first.questions[box.number - 1].template}),
    )


def _alpha(columns: Sequence[Sequence[float]], scores: Sequence[float]) -> float | None:
    """Cronbach's."""
    if len(columns) < 2 or len({*scores}) < 2:
        return None
    return (
        len(columns) / (len(columns) - 1) * (1 - sum(map(statistics.variance, columns)) / statistics.variance(scores))
    )


def _topics(items: Sequence[Item], answers: Sequence[_Answer]) -> dict[str, float]:
    """The share of each topic's marks that the class earned, weakest first."""
    settled = {item.box for item in items if not (item.dropped or item.pending)}
    by_topic: dict[str, list[Marked]] = {}
    for answer in answers:
        if answer.box in settled:
            by_topic.setdefault(answer.question.topic, []).append(answer.marked)
    shares = {
        topic: math.fsum(marked.marks for marked in members) / math.fsum(marked.part.marks for marked in members)
        for topic, members in by_topic.items()
    }
    return dict(sorted(shares.items(), key=lambda pair: pair[1]))


def _mistakes(answers: Sequence[_Answer]) -> list[Misconception]:
    """A student counts once for a mistake, on however many questions it was made."""
    students: dict[tuple[str, str], set[int]] = {}
    boxes: dict[tuple[str, str], set[Box]] = {}
    messages: dict[tuple[str, str], Counter[str]] = {}
    for student, box, question, marked in answers:
        for mistake in marked.judgement.mistakes:
            name = question.template, mistake.id
            students.setdefault(name, set()).add(student)
            boxes.setdefault(name, set()).add(box)
            messages.setdefault(name, Counter())[mistake.message] += 1
    found = (
        Misconception(*name, messages[name].most_common(1)[0][0], len(who), sorted(boxes[name]))
        for name, who in students.items()
    )
    return sorted(found, key=lambda mistake: -mistake.students)
