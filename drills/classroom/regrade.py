"""Decisions made after the exam. They stay in a file beside the paper, so that grading can be repeated."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StrictInt, model_validator

from drills.answers.judgement import Judgement, judge
from drills.answers.spelling import quoted
from drills.classroom.results import Results, Script
from drills.model.marking import Graded
from drills.model.question import Question
from drills.papers.students import Register
from drills.support.errors import DrillsError, UsageError, unknown
from drills.support.numbers import counted
from drills.support.schema import Line, Model, SignedMarks
from drills.support.toml import load_toml

Written = Annotated[Line, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]


class Decision(Model):
    question: Annotated[StrictInt, Field(ge=1)]
    note: Line = ""


class Accept(Decision):
    answer: Written | None = None
    mistake: Line | None = None  # accepts, in every variant, the value that this named mistake gives
    variant: Line | None = None

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if (self.answer is None) == (self.mistake is None):
            raise ValueError("give either `answer` or `mistake`")
        return self


class Override(Decision):
    student: Written
    marks: SignedMarks


class Regrade(Model):
    """Applied in this order, so a later kind wins."""

    accept: tuple[Accept, ...] = ()
    full_marks: tuple[Decision, ...] = ()
    override: tuple[Override, ...] = ()
    drop: tuple[Decision, ...] = ()


def apply_regrade(results: Results, path: Path) -> int:
    """Returns how many decisions the file holds."""
    regrade = load_toml(path, Regrade)
    count = len(results.paper.variants[0].questions)
    for kind, decisions in regrade:
        for number, decision in enumerate(decisions, 1):
            with _located(f"{path}: {kind} {number}"):
                if decision.question > count:
                    raise UsageError(f"there is no question {decision.question}; the paper has {count}.")
                _APPLY[kind](results, decision)
    return sum(len(decisions) for _, decisions in regrade)


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise DrillsError(f"{place}: {error}") from error


def _settle(script: Script, decision: Decision, marks: Fraction, what: str, judgement: Judgement | None = None) -> None:
    graded = script.answers[decision.question - 1]
    note = f"{what}: {decision.note}" if decision.note else what
    script.answers[decision.question - 1] = replace(
        graded, marks=marks, note=note, judgement=judgement or graded.judgement
    )
    script.problems = [problem for problem in script.problems if problem.question != decision.question]


def _marked(results: Results, decision: Decision) -> list[tuple[Script, Graded]]:
    return [(script, script.answers[decision.question - 1]) for script in results.scripts if script.is_marked]


def _accept(results: Results, decision: Accept) -> None:
    variants = results.paper.chosen([decision.variant] if decision.variant else [])
    if decision.answer is not None and len(variants) > 1:
        raise UsageError("the variants have other numbers and options, so name the `variant`, or accept a `mistake`.")
    questions = {variant.id: variant.questions[decision.question - 1] for variant in variants}
    known = {mistake.id for question in questions.values() for mistake in question.mistakes}
    if decision.mistake is not None and decision.mistake not in known:
        raise UsageError(unknown("mistake", decision.mistake, known))
    rivals = {id: [_with_key(q, key) for key in _further_keys(q, decision)] for id, q in questions.items()}
    for script, graded in _marked(results, decision):
        others = rivals.get(script.variant.id, []) if script.variant and graded.judgement.verdict != "correct" else []
        if any(judge(rival, graded.typed).verdict == "correct" for rival in others):
            accepted = Judgement("correct", graded.judgement.read_as)
            _settle(script, decision, graded.question.marks, "Accepted on review", accepted)


def _further_keys(question: Question, decision: Accept) -> list[str]:
    if decision.answer is None:
        letters = [mistake.key for mistake in question.mistakes if mistake.id == decision.mistake]
        # In an MSQ the mistake is one more tick beside the right ones.
        return [",".join(sorted({key, *question.key.split(",")})) if question.type == "msq" else key for key in letters]
    judgement = judge(question, decision.answer)
    if not judgement.read_as or " " in judgement.read_as:
        raise UsageError(f"cannot read the answer {quoted(decision.answer)}: {judgement.problem or 'it has no value'}.")
    return [judgement.read_as]


def _with_key(question: Question, key: str) -> Question:
    return question.model_copy(update={"key": key, "mistakes": ()})


def _full_marks(results: Results, decision: Decision) -> None:
    for script, graded in _marked(results, decision):
        _settle(script, decision, graded.question.marks, "Everyone gets these marks")


def _override(results: Results, decision: Override) -> None:
    scripts = {script.student.id: script for script in results.scripts if script.answers}
    id = Register(script.student for script in scripts.values()).find(decision.student, by_part_of_name=False).id
    worth = scripts[id].answers[decision.question - 1].question.marks
    if abs(decision.marks) > worth:
        raise UsageError(f"question {decision.question} is worth only {counted(worth, 'mark')}.")
    scripts[id].absent, scripts[id].overridden = False, True
    _settle(scripts[id], decision, decision.marks, "Set by the instructor")


def _drop(results: Results, decision: Decision) -> None:
    results.dropped |= {decision.question}
    for script, _ in _marked(results, decision):
        _settle(script, decision, Fraction(), "Dropped from the paper")


_APPLY: dict[str, Callable[..., None]] = {
    "accept": _accept,
    "full_marks": _full_marks,
    "override": _override,
    "drop": _drop,
}
