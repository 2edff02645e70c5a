"""The close look that some draws get: grading, rendering, and what the stem leaves out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pydantic import ValidationError

from drills.answers.judgement import judge
from drills.authoring.blame import fault
from drills.authoring.givens import UnsuitableError, as_text
from drills.authoring.solved import Solved
from drills.authoring.template import Template
from drills.model.question import Question
from drills.render.latex import to_latex
from drills.render.plain import to_plain
from drills.render.typst import to_typst
from drills.support.errors import RenderError
from drills.support.rng import Rng


@dataclass(frozen=True)
class Finding:
    text: str
    clues: tuple[str, ...] = ()  # what to look for in the source, to name the line


def inspect(solved: Solved, questions: Sequence[Question], rng: Rng) -> None:
    findings = chain(*map(question_faults, questions), _hidden_givens(solved, type(solved.template), rng))
    for finding in findings:
        raise fault(solved.template, finding.text, *finding.clues)


def question_faults(question: Question) -> Iterator[Finding]:
    if judge(question, question.key).verdict != "correct":
        yield Finding(f"the key {question.key} is not graded as correct.")
    for mistake in question.mistakes:
        judgement = judge(question, mistake.key)
        if judgement.verdict != "wrong" or mistake not in judgement.mistakes:
            yield Finding(f"the mistake '{mistake.id}' is not diagnosed from {mistake.key}.", (mistake.id,))
    parts = {
        "setup =": [question.stem],
        "def claims": question.options,
        "steps =": question.solution,
        "def mistakes": [mistake.message for mistake in question.mistakes],
    }
    for member, texts in parts.items():
        for problem in filter(None, map(_printing_problem, texts)):
            yield Finding(problem, (*re.findall(r'"(\\\w+)"', problem), member))
            return
    if len({to_plain(option) for option in question.options}) < len(question.options):
        yield Finding("two options print alike.")


def _printing_problem(text: str) -> str | None:
    try:
        to_typst(text)
        to_latex(text)
        printed = to_plain(re.sub(r"(?s)```.*?```|`.*?`|\\\$", "", text))
    except RenderError as error:
        return str(error)
    if re.search(r"\| *:?-{3}", printed):
        return f"a table's rows must each begin a line, in {text[:60]!r}."
    stray = "\\" in printed or "$" in printed
    return f"LaTeX stands outside maths, or a $ is not closed, in {text[:60]!r}." if stray else None


def _hidden_givens(solved: Solved, template: type[Template], rng: Rng) -> Iterator[Finding]:
    """A given that moves the answer must move the printed question."""
    printed = _printed(solved)
    for name, value in _other_values(solved.template, template, rng):
        try:
            changed = Solved(template(**dict(iter(solved.template)) | {name: value}))
        except (ValidationError, UnsuitableError):
            continue
        if changed.value != solved.value and _printed(changed) == printed:
            change = f"{name}={as_text(value)} changes only the answer"
            yield Finding(f"the given '{name}' is missing from the stem: {change}.", ("setup =",))


def _other_values(drawn: Template, template: type[Template], rng: Rng) -> Iterator[tuple[str, Any]]:
    for name, value in drawn:
        if isinstance(value, bool):
            yield name, not value
    for _ in range(3):
        try:
            other = template.draw(rng)
        except (ValidationError, UnsuitableError):
            continue
        yield from ((name, value) for name, value in other if value != getattr(drawn, name))


def _printed(solved: Solved) -> list[str]:
    return [
        solved.fill(solved.template.setup),
        solved.fill(solved.template.ask),
        solved.kind.typed_instruction(),
    ]
