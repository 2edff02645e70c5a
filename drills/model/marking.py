"""From typed answers to marks: each part against its key, then from the student's own earlier answers."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import repeat
from typing import Any, Literal

from drills.answers import kinds
from drills.answers.decorations import Wording
from drills.answers.judgement import Judgement, Verdict
from drills.answers.key import KnownMistake
from drills.answers.rubric import read_award
from drills.answers.spelling import UnreadableError
from drills.model.carrying import Followed, Trail, is_a_named_mistake
from drills.model.question import Part, Question, QuestionType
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
_NO_MARKS = Fraction()


@dataclass(frozen=True, slots=True)
class Marked:
    """One answer to one part."""

    part: Part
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
    def pending(self) -> Fraction:
        """The marks that await a marker."""
        return self.part.marks if self.verdict == "pending" else _NO_MARKS

    @property
    def award(self) -> str:
        """What its marker entered, if it has had one."""
        return self.judgement.read_as if self.part.rubric and not self.pending else ""

    @property
    def typed_as(self) -> str:
        """Whose words `typed` is. On paper, a written answer's cell holds its marker's."""
        with suppress(UnreadableError):
            if self.award and read_award(self.part, self.typed) is not None:
                return "Marker's entry"
        return "Your answer"

    @property
    def outcome(self) -> str:
        return _outcome(None if self.pending else self.marks, self.part.marks)

    @property
    def remark(self) -> str:
        """What a student should be told beside the verdict, as a sentence."""
        text = self.note or self.judgement.problem or self.judgement.detail
        return text and f"{text[0].upper()}{text[1:].rstrip('.')}."

    def record(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "verdict": self.verdict,
            "marks": json_number(self.marks),
            "mistake": self.mistake,
            "problem": self.judgement.problem or None,
            "detail": self.judgement.detail or None,
            "note": self.note or None,
        }


@dataclass(frozen=True, slots=True)
class Graded:
    question: Question
    parts: tuple[Marked, ...]

    @property
    def marks(self) -> Fraction:
        return sum((part.marks for part in self.parts[1:]), self.parts[0].marks)

    @property
    def verdict(self) -> Verdict:
        verdicts = {part.verdict for part in self.parts}
        if len(verdicts) == 1:
            return verdicts.pop()
        if verdicts & {"correct", "carried", "partial"}:
            return "partial"
        return "wrong" if "wrong" in verdicts else "unreadable"

    @property
    def mistakes(self) -> list[KnownMistake]:
        """Each once, however many parts it spoils."""
        return list({m.id: m for part in self.parts for m in part.judgement.mistakes}.values())

    @property
    def mistake(self) -> str | None:
        return " ".join(dict.fromkeys(part.mistake for part in self.parts if part.mistake)) or None

    @property
    def pending(self) -> Fraction:
        return pending([self])

    @property
    def outcome(self) -> str:
        return _outcome(None if self.pending else self.marks, self.question.marks)

    def record(self) -> dict[str, Any]:
        """For JSON."""
        if len(self.parts) == 1:
            return self.parts[0].record()
        parts = [{"label": marked.part.label, **marked.record()} for marked in self.parts]
        return {"verdict": self.verdict, "marks": json_number(self.marks), "mistake": self.mistake, "parts": parts}


def _outcome(earned: Fraction | None, available: Fraction) -> str:
    marks = counted(available, "mark")
    return f"{marks} pending" if earned is None else f"{trimmed(earned, 2)} of {marks}"


def grade(question: Question, typed: str | Sequence[str], marking: Marking = "plain") -> Graded:
    """Marks `typed` as a student's answer to `question`: for several parts, a text or a line for each."""
    if marking not in RULES:
        raise UsageError(unknown("marking", marking, RULES))
    answers = _for_each_part(question, typed)
    return Graded(question, tuple(map(_marked, question.parts, answers, judge(question, answers), repeat(marking))))


def grade_reached(question: Question, answers: Sequence[str], marking: Marking = "plain") -> Graded:
    """Only as many parts as there are answers, since the rest were never shown."""
    return grade(question.model_copy(update={"parts": question.parts[: len(answers)]}), answers, marking)


def award(graded: Graded, entry: str) -> Graded:
    """A written answer with a marker's marks, such as `1.5`, or ticks, such as `A,C`. Else it stays pending."""
    marked = graded.parts[0]
    if not marked.part.rubric:
        raise UsageError("only a written answer is marked by its rubric.")
    try:
        found = read_award(marked.part, entry)
    except UnreadableError as problem:
        return replace(graded, parts=(replace(marked, judgement=Judgement("pending", problem=str(problem))),))
    if found is None:
        return graded
    marks, ticks = found
    judgement = Judgement(
        verdict_for(marks, marked.part), ticks or trimmed(marks, 2), detail=ticks and f"covers {ticks}"
    )
    return replace(graded, parts=(replace(marked, judgement=judgement, marks=marks),))


def verdict_for(marks: Fraction, part: Part) -> Verdict:
    return "correct" if marks == part.marks else "partial" if marks > 0 else "wrong"


def judge(question: Question, answers: Sequence[str]) -> list[Judgement]:
    """The first parts, as far as there are answers."""
    if len(question.parts) == 1:
        return [kinds.judge(question.parts[0], typed, question.wording(question.parts[0])) for typed in answers[:1]]
    trail, judgements = Trail(), []
    for part, typed in zip(question.parts, answers, strict=False):
        wording = question.wording(part)
        direct = kinds.judge(part, typed, wording)
        routes = trail.follow(part) if direct.verdict != "correct" else []
        outcomes = [(_by_a_route(direct, typed, wording, part, route), route) for route in routes]
        judgement, route = min(outcomes, key=lambda outcome: _rank(outcome[0]), default=(direct, None))
        trail.add(part, judgement, route)
        judgements.append(judgement)
    return judgements


def _by_a_route(direct: Judgement, typed: str, wording: Wording, part: Part, route: Followed) -> Judgement:
    """What becomes of an answer that has missed its key."""
    followed = kinds.judge(route.part, typed, wording) if direct.read_as else direct
    is_right, sources = followed.verdict == "correct", " and ".join(f"({label})" for label in route.errors)
    if not route.errors:  # the student went on from their own rounding of a right answer
        return followed if is_right and not route.barred and not is_a_named_mistake(part, direct) else direct
    if route.barred:
        why = f"it follows from your answer to {sources}, but impossible or trivial values are not carried forward"
        return replace(direct, detail=why) if is_right else direct
    if is_right:
        return replace(followed, verdict="carried", detail=f"it follows correctly from your answer to {sources}")
    return followed if followed.verdict == "unreadable" and not direct.mistakes else direct


def _rank(judgement: Judgement) -> int:
    return {"correct": 0, "carried": 1, "unreadable": 2}.get(judgement.verdict, 3)


def _for_each_part(question: Question, typed: str | Sequence[str]) -> list[str]:
    count = len(question.parts)
    if isinstance(typed, str):
        answers = typed.rstrip().splitlines() if count > 1 else [typed]
    elif isinstance(typed, Sequence) and all(map(isinstance, typed, repeat(str))):
        answers = [*typed]
    else:
        raise UsageError("an answer is text, as a student would type it; for several parts, a list of texts.")
    if len(answers) > count:
        raise UsageError(f"there are {len(answers)} answers, but the question has {counted(count, 'part')}.")
    return answers + [""] * (count - len(answers))


def _marked(part: Part, typed: str, judgement: Judgement, marking: Marking) -> Marked:
    if judgement.verdict in ("correct", "carried"):
        return Marked(part, typed, judgement, part.marks)
    if marking == "partial" and judgement.share:
        return Marked(part, typed, replace(judgement, verdict="partial"), judgement.share * part.marks)
    lost = penalty(marking, part.type) if judgement.verdict == "wrong" else _NO_MARKS
    return Marked(part, typed, judgement, -lost * part.marks if lost else _NO_MARKS)


def penalty(marking: Marking, type: QuestionType) -> Fraction:
    """The share of its marks that a wrong answer loses."""
    return Fraction(1, 3) if (marking, type) == ("gate", "mcq") else _NO_MARKS


def score(results: Iterable[Graded]) -> Fraction:
    """In whole numbers, which are many times quicker than fractions."""
    ratios = [marked.marks.as_integer_ratio() for graded in results for marked in graded.parts]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return Fraction(sum(numerator * common // denominator for numerator, denominator in ratios), common)


def pending(results: Iterable[Graded]) -> Fraction:
    waiting = [m.part.marks for graded in results for m in graded.parts if m.judgement.verdict == "pending"]
    return sum(waiting, _NO_MARKS)


def stated_score(results: Sequence[Graded], total: Fraction) -> str:
    waiting = f", with {counted(pending(results), 'mark')} pending" if pending(results) else ""
    return f"{trimmed(score(results), 2)} of {trimmed(total, 2)}{waiting}"


def by_topic(results: Iterable[Graded]) -> dict[str, tuple[Fraction, Fraction]]:
    """Marks earned and marks available, less those that are pending."""
    topics: dict[str, tuple[Fraction, Fraction]] = {}
    for graded in (graded for graded in results if not graded.pending):
        earned, available = topics.get(graded.question.topic, (Fraction(), Fraction()))
        topics[graded.question.topic] = earned + graded.marks, available + graded.question.marks
    return dict(sorted(topics.items()))
