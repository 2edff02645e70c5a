"""`drills solve`."""

from fractions import Fraction
from typing import Any

from rich.text import Text

from drills.answers.judgement import Judgement
from drills.model.marking import judge
from drills.model.question import Question
from drills.support.numbers import json_number
from drills.support.values import Value
from drills.terminal import views
from drills.terminal.screen import console, print_json

_FROM_THE_QUESTION = (
    "template",
    "form",
    "stem",
    "options",
    "answer",
    "key",
    "low",
    "high",
    "solution",
    "mistakes",
    "check",
)


def show_solution(question: Question, value: Value, answer: str | None, *, as_json: bool) -> None:
    (part,) = question.parts
    judgement = None if answer is None else judge(question, [answer])[0]
    if as_json:
        print_json(_record(question, value, judgement))
        return
    screen = console()
    screen.print(views.question_view(question, question.template), "", views.steps_view(part), "")
    screen.print(Text("The answer is infinite.") if isinstance(value, float) else views.key_line(question, part))
    if question.check == "witness":
        screen.print("An independent witness reached the same value.", style="dim")
    if judgement:
        screen.print("", views.verdict_view(judgement))


def _record(question: Question, value: Value, judgement: Judgement | None) -> dict[str, Any]:
    as_text = value if isinstance(value, str) else question.key
    stored = question.model_dump(mode="json")
    record = {
        **{name: stored.get(name) for name in _FROM_THE_QUESTION},
        "value": json_number(value) if isinstance(value, Fraction) else as_text,
        "accepted": [question.low, question.high] if question.low else None,
    }
    if judgement:
        record |= {
            "verdict": judgement.verdict,
            "mistake": judgement.diagnosis,
            "problem": judgement.problem or None,
            "detail": judgement.detail or None,
        }
    return record
