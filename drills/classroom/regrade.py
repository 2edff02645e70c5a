"""Decisions made after the exam. They stay in a file beside the paper, so that grading can be repeated."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from drills.answers import kinds
from drills.answers.judgement import Judgement
from drills.answers.spelling import quoted
from drills.answers.tolerance import Tolerance, takes_in_zero, too_wide, with_tolerance
from drills.classroom.results import Results, Script
from drills.model.marking import Graded, Marked, judge, verdict_for
from drills.model.question import Part, Question
from drills.papers.blueprint import MOST_QUESTIONS
from drills.papers.paper import Paper
from drills.papers.students import id_key
from drills.support.errors import DrillsError, UsageError, unknown
from drills.support.numbers import counted
from drills.support.schema import Line, Marks, Model, SignedMarks
from drills.support.toml import load_toml

_MOST_ALIKE = 50  # decisions on one question, each of which goes through the class again


def _is_a_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


Written = Annotated[Line, BeforeValidator(lambda value: str(value) if _is_a_number(value) else value)]


def _without_a_label(value: object) -> object:
    if isinstance(value, str) and (found := re.fullmatch(r"(?i)q?(\d{1,4}) ?\(?([a-e])\)?", value)):
        raise ValueError(f'write question = {found[1]}, and part = "{found[2]}" on a line of its own')
    return value


class Decision(Model):
    question: Annotated[StrictInt, Field(ge=1, le=MOST_QUESTIONS), BeforeValidator(_without_a_label)]
    part: Annotated[Line, BeforeValidator(lambda value: str(value).strip("() ").lower())] = ""  # every part, if empty
    note: Line = ""

    def covers(self, number: int | None, label: str) -> bool:
        return number == self.question and self.part in ("", label)


class Accept(Decision):
    answer: Written | None = None
    mistake: Line | None = None  # accepts, in every variant, the value that this named mistake gives
    tolerance: Tolerance | None = None
    variant: Line | None = None
    marks: Marks | None = None  # fewer than the part's own

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if [self.answer, self.mistake, self.tolerance].count(None) != 2:
            raise ValueError("give either `answer`, `mistake` or `tolerance`")
        return self


class Override(Decision):
    student: Written
    marks: SignedMarks


class Regrade(Model):
    """Applied in this order, so a later kind wins."""

    accept: tuple[Accept, ...] = Field(default=(), fail_fast=True)
    full_marks: tuple[Decision, ...] = Field(default=(), fail_fast=True)
    override: tuple[Override, ...] = Field(default=(), fail_fast=True)
    drop: tuple[Decision, ...] = Field(default=(), fail_fast=True)

    @model_validator(mode="after")
    def _few_on_a_question(self) -> Self:
        places = Counter((each.question, each.variant and id_key(each.variant)) for each in self.accept)
        places.update((each.question, None) for each in (*self.full_marks, *self.drop))
        for (number, _), count in places.items():
            if count > _MOST_ALIKE:
                raise ValueError(f"question {number} has {count:,} decisions; the limit is {_MOST_ALIKE}")
        return self


def apply_regrade(results: Results, path: Path, regrade: Regrade | None = None) -> int:
    """Returns how many decisions the file holds. `regrade` tries others in their place."""
    regrade = regrade or load_toml(path, Regrade)
    for number, override in enumerate(regrade.override, 1):  # whoever is given a mark also gets what everyone gets
        with _located(f"{path}: override {number}"):
            results.script_of(override.student).absent = False
    for kind, decisions in regrade:
        for number, decision in enumerate(decisions, 1):
            with _located(f"{path}: {kind} {number}"):
                _require_its_place(results.paper, decision)
                _APPLY[kind](results, decision)
    return sum(len(decisions) for _, decisions in regrade)


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise DrillsError(f"{place}: {error}") from error


def _require_its_place(paper: Paper, decision: Decision) -> None:
    if decision.question > len(paper.items):
        raise UsageError(f"there is no question {decision.question}; the paper has {len(paper.items)}.")
    labels = [box.label for box in paper.boxes if box.number == decision.question and box.label]
    if decision.part and decision.part not in labels:
        has = f"its parts are {', '.join(labels)}" if labels else "it has one answer"
        raise UsageError(f"question {decision.question} has no part {quoted(decision.part)}; {has}.")


def _covered(script: Script, decision: Decision) -> list[Marked]:
    parts = script.answers[decision.question - 1].parts
    return [marked for marked in parts if decision.covers(decision.question, marked.part.label)]


def _settle(script: Script, decision: Decision, settled: Marked, what: str) -> None:
    graded, label = script.answers[decision.question - 1], settled.part.label
    if settled.part.rubric:  # it is no longer pending, and a marker's ticks no longer explain its marks
        judgement = Judgement(verdict_for(settled.marks, settled.part), settled.judgement.read_as)
        settled = replace(settled, judgement=judgement)
    noted = replace(settled, note=f"{what}: {decision.note}" if decision.note else what)
    parts = tuple(noted if marked.part.label == label else marked for marked in graded.parts)
    script.answers[decision.question - 1] = replace(graded, parts=parts)
    script.problems = [p for p in script.problems if (p.question, p.part) != (decision.question, label)]


def _marked(scripts: Iterable[Script], decision: Decision) -> list[tuple[Script, Marked]]:
    return [(script, marked) for script in scripts if script.is_marked for marked in _covered(script, decision)]


def _accept(results: Results, decision: Accept) -> None:
    variants = results.paper.chosen([decision.variant] if decision.variant else [])
    questions = {variant.source: variant.questions[decision.question - 1] for variant in variants}
    if decision.answer is not None and len(questions) > 1:
        raise UsageError("the variants have other numbers and options, so name the `variant`, or accept a `mistake`.")
    _require_acceptable(list(questions.values()), decision)
    for script, marked in _marked((s for id in questions for s in results.by_version.get(id, ())), decision):
        marks = decision.marks or marked.part.marks
        may_gain = marked.marks < marks
        judgement = _judged_anew(script.answers[decision.question - 1], marked, decision) if may_gain else None
        if judgement and marks < marked.part.marks:
            judgement = replace(marked.judgement, verdict="partial", problem="")
        if judgement:
            _settle(script, decision, replace(marked, marks=marks, judgement=judgement), "Accepted on review")


def _require_acceptable(questions: Sequence[Question], decision: Accept) -> None:
    parts = [
        part for question in questions for part in question.parts if decision.covers(decision.question, part.label)
    ]
    if parts[0].rubric:
        raise UsageError(f"question {decision.question} is a written one, so change its marks in the sheet.")
    if parts[0].label and not decision.part and (decision.answer is not None or decision.marks):
        raise UsageError(f'question {decision.question} has parts, so name one, as in part = "a".')
    if decision.marks and decision.marks > parts[0].marks:
        raise UsageError(
            f"question {decision.question}{decision.part} is worth only {counted(parts[0].marks, 'mark')}."
        )
    known = {mistake.id for part in parts for mistake in part.mistakes}
    if decision.mistake is not None and decision.mistake not in known:
        raise UsageError(unknown("mistake", decision.mistake, known))
    if decision.tolerance is not None and not any(part.low for part in parts):
        raise UsageError(f"question {decision.question}{decision.part} has no decimal answer to set a tolerance for.")
    wider = [with_tolerance(part, decision.tolerance) for part in parts] if decision.tolerance else []
    if decision.tolerance and 2 * sum(map(takes_in_zero, wider)) > len(questions):
        raise too_wide(decision.tolerance)
    _rivals(questions[0], parts[0], decision)  # an unreadable answer is refused even if nobody sat


def _judged_anew(graded: Graded, marked: Marked, decision: Accept) -> Judgement | None:
    """The judgement that the decision would credit it with, if any."""
    question, place = graded.question, graded.parts.index(marked)
    for rival in _rivals(question, marked.part, decision):
        parts = (*question.parts[:place], rival)
        judgement = judge(question.model_copy(update={"parts": parts}), [each.typed for each in graded.parts])[-1]
        if judgement.verdict in ("correct", "carried"):
            return judgement
    return None


def _rivals(question: Question, part: Part, decision: Accept) -> list[Part]:
    if decision.tolerance is not None:
        return [with_tolerance(part, decision.tolerance)]
    return [
        part.rival(key).model_copy(update={"follows": (), "rule": ""})
        for key in _further_keys(question, part, decision)
    ]


def _further_keys(question: Question, part: Part, decision: Accept) -> list[str]:
    if decision.answer is None:
        keys = [mistake.key for mistake in part.mistakes if mistake.id == decision.mistake]
        # In an MSQ the mistake is one more tick beside the right ones.
        return [",".join(sorted({key, *part.key.split(",")})) if part.type == "msq" else key for key in keys]
    judgement = kinds.judge(part, decision.answer, question.wording(part))
    if not judgement.read_as or " " in judgement.read_as:
        raise UsageError(f"cannot read the answer {quoted(decision.answer)}: {judgement.problem or 'it has no value'}.")
    return [judgement.read_as]


def _full_marks(results: Results, decision: Decision) -> None:
    for script, marked in _marked(results.scripts, decision):
        _settle(script, decision, replace(marked, marks=marked.part.marks), "Everyone gets these marks")


def _override(results: Results, decision: Override) -> None:
    """For a whole question, its parts keep what they earned as far as they can; the last ones take the change."""
    script = results.script_of(decision.student)
    parts = _covered(script, decision)
    worth = sum((marked.part.marks for marked in parts), Fraction())
    if abs(decision.marks) > worth:
        raise UsageError(f"question {decision.question}{decision.part} is worth only {counted(worth, 'mark')}.")
    script.overridden = True
    change = decision.marks - sum(marked.marks for marked in parts)
    for marked in reversed(parts):
        fewest = -marked.part.marks if decision.marks < 0 else min(marked.marks, Fraction())
        marks = max(min(marked.marks + change, marked.part.marks), fewest)
        _settle(script, decision, replace(marked, marks=marks), "Set by the instructor")
        change -= marks - marked.marks


def _drop(results: Results, decision: Decision) -> None:
    results.dropped |= {box for box in results.paper.boxes if decision.covers(*box)}
    for script, marked in _marked(results.scripts, decision):
        _settle(script, decision, replace(marked, marks=Fraction()), "Dropped from the paper")


_APPLY: dict[str, Callable[..., None]] = {
    "accept": _accept,
    "full_marks": _full_marks,
    "override": _override,
    "drop": _drop,
}
