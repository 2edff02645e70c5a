"""The marking schemes: from a judgement to marks."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from drills.answers.judgement import Judgement, Verdict, judge
from drills.model.question import Question
from drills.support.errors import UsageError, unknown
from drills.support.numbers import counted, json_number, trimmed

Marking = Literal["plain", "gate", "partial"]

RULES: dict[Marking, str] = {
    "plain": "There is no negative marking. An MSQ earns its marks only if exactly the right options are chosen.",
    "gate": "A wrong MCQ answer loses one third of its marks; there is no other negative marking. "
    "An MSQ earns its marks only if exactly the right options are chosen.",
    "partial": "There is no negative marking. An MSQ earns a share of its marks: right choices minus wrong "
    "choices, divided by the number of right options, and never below zero.",
}


@dataclass(frozen=True)
class Graded:
    question: Question
    typed: str
    judgement: Judgement
    marks: Fraction
    note: str = ""  # why the marks were changed after grading

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def mistake(self) -> str | None:
        return self.judgement.diagnosis

    @property
    def outcome(self) -> str:
        return f"{trimmed(self.marks, 2)} of {counted(self.question.marks, 'mark')}"

    def record(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "verdict": self.judgement.verdict,
            "marks": json_number(self.marks),
            "mistake": self.judgement.diagnosis,
            "problem": self.judgement.problem or None,
            "note": self.note or None,
        }


def grade(question: Question, typed: str, marking: Marking = "plain") -> Graded:
    """Marks `typed` as a student's answer to `question`."""
    if marking not in RULES:
        raise UsageError(unknown("marking", marking, RULES))
    judgement = judge(question, typed)
    share = Fraction(judgement.verdict == "correct")
    if marking == "partial" and judgement.share:
        judgement, share = replace(judgement, verdict="partial"), judgement.share
    elif marking == "gate" and question.type == "mcq" and judgement.verdict == "wrong":
        share = Fraction(-1, 3)
    return Graded(question, typed, judgement, share * question.marks)


def score(results: Iterable[Graded]) -> Fraction:
    return sum((graded.marks for graded in results), Fraction())


def by_topic(results: Iterable[Graded]) -> dict[str, tuple[Fraction, Fraction]]:
    """Marks earned and marks available."""
    topics: dict[str, tuple[Fraction, Fraction]] = {}
    for graded in results:
        earned, available = topics.get(graded.question.topic, (Fraction(), Fraction()))
        topics[graded.question.topic] = earned + graded.marks, available + graded.question.marks
    return dict(sorted(topics.items()))
