"""From a file's `[[question]]` tables to skills."""

import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from drills.answers.kinds import judge
from drills.answers.spelling import UnreadableError
from drills.authoring.figures.finishing import with_pictures
from drills.authoring.fixed.format import Asking, FixedFile, FixedPart, FixedQuestion
from drills.authoring.fixed.keys import answer_fields, unlabelled
from drills.authoring.fixed.skill import FixedSkill
from drills.model.carrying import by_its_rule
from drills.model.question import FIXED, PART_LABELS, Question
from drills.model.weighting import worth
from drills.render.markup import continued
from drills.render.typst import to_typst
from drills.support.errors import DrillsError, TemplateError
from drills.support.schema import describe
from drills.support.toml import validated

_LATEX = re.compile(r"\\[a-zA-Z]+|\n *%.{0,30}")  # a comment may hold the answer


def fixed_skills(fields: dict[str, Any], file: Path) -> Iterator[FixedSkill]:
    for written in validated(fields, FixedFile, file).question:
        try:
            question = _question(written, file.parent)
        except ValidationError as error:
            raise _fault(file, written, describe(error, Question)) from error
        except (ValueError, DrillsError) as error:
            raise _fault(file, written, str(error)) from error
        yield FixedSkill(question, file, written.difficulty)


def _fault(file: Path, written: FixedQuestion, cause: str) -> TemplateError:
    return TemplateError(f"{file}: question '{written.id}': {cause.rstrip('.')}.")


def _question(written: FixedQuestion, folder: Path) -> Question:
    labels = PART_LABELS if written.part else [""]
    parts = [_part(label, asking) for label, asking in zip(labels, written.askings, strict=False)]
    stem = written.text if written.part else parts[0].pop("prompt")
    fields = {"template": written.id, "topic": written.topic, "form": FIXED, "stem": stem, "check": "author"}
    question = with_pictures(Question.model_validate(fields | {"parts": parts}), folder)
    if written.type not in (None, question.type):
        raise ValueError(f"its type is {written.type}, but its key and options make it {question.type}")
    if written.marks and written.marks != question.marks and all(part.marks for part in written.part) and written.part:
        raise ValueError("its marks are not the sum of its parts'")
    _require_printable(question)
    _require_true_rules(question)
    return worth(question, written.marks or question.marks)


def _part(label: str, asking: Asking) -> dict[str, Any]:
    try:
        fields, instruction = answer_fields(asking)
        if label and asking.rubric:
            raise ValueError("a written answer cannot be a part. Make it a question of its own")
        if label and asking.type not in (None, fields["type"]):
            raise ValueError(f"its type is {asking.type}, but its key and options make it {fields['type']}")
    except ValueError as error:
        raise ValueError(f"part ({label}): {error}") if label else error from None
    return fields | {
        "label": label,
        "prompt": continued(unlabelled(asking.text, label), instruction),
        "marks": sum((point.marks for point in asking.rubric), Fraction()) or asking.marks or 1,
        "solution": [asking.solution] if asking.solution else [],
        "in_order": not asking.shuffle,
        "rule": asking.follows if isinstance(asking, FixedPart) else "",
    }


def _require_printable(question: Question) -> None:
    """Bad maths is better met now than at the printer."""
    for part in question.parts:
        for text in (question.stem, part.prompt, *part.options, *part.solution, *(p.text for p in part.rubric)):
            to_typst(text)
            if found := _LATEX.search(re.sub(r"(?s)```.*?```|`.*?`|\\[^a-zA-Z]|\$\$.*?\$\$|\$.*?\$", " ", text)):
                raise ValueError(
                    f"{found[0].strip()!r} would be printed as it is. Put $ round maths, and no LaTeX elsewhere"
                )


def _require_true_rules(question: Question) -> None:
    for place, part in ((place, part) for place, part in enumerate(question.parts) if part.rule):
        keys = {earlier.label: earlier.key for earlier in question.parts[:place]}
        if not any(f"{{{label}}}" in part.rule for label in keys):
            raise ValueError(f"part ({part.label}): `follows` names earlier parts in braces, as in '2*{{a}}'")
        try:
            moved = by_its_rule(part, keys)
        except UnreadableError as problem:
            raise ValueError(f"part ({part.label}): cannot read `follows`: {problem}") from problem
        if moved is None or judge(part, moved.key, question.wording(part)).verdict != "correct":
            found = f"{moved.key}, and not its key" if moved else "no value"
            raise ValueError(f"part ({part.label}): from the earlier keys, `follows` gives {found}")
