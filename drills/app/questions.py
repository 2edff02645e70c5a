"""Single questions: drawn, or worked from a user's givens."""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from drills.app.watching import LOGGED
from drills.authoring import chosen_givens
from drills.authoring.drawing import TemplateSkill
from drills.authoring.given_names import as_remark, readings
from drills.authoring.skills import Request, described
from drills.authoring.template import Template
from drills.model.question import Question, QuestionType
from drills.papers.discovery import load_catalogue
from drills.support.errors import UsageError
from drills.support.rng import Rng


def make_question(
    template: str | type[Template],
    type: QuestionType | None = None,
    *,
    form: str | None = None,
    seed: int | str | None = None,
    givens: Mapping[str, Any] | None = None,
    ask: str | None = None,
    folders: Iterable[str | Path] = (),
) -> Question:
    """A checked question from a template's id or class: with random givens, or with `givens`."""
    skill = load_catalogue(folders).skill(template) if isinstance(template, str) else TemplateSkill(template)
    id, types = skill.profile.id, (skill.profile.form(form) if form else skill.profile).types
    if type and type not in types:
        raise UsageError(f"{id} comes as {' and '.join(types)}, not as {type}.")
    rng = Rng(secrets.token_hex(16) if seed is None else str(seed))
    if givens is None:
        if ask:
            raise UsageError("`ask` needs `givens`.")
        return skill.question(rng, Request(type or types[0], form or ""))
    if not isinstance(skill, TemplateSkill):
        raise UsageError(f"{id} is {described(skill)}, and takes no givens.")
    if form:
        raise UsageError("the givens settle the form, so give one or the other.")
    if read := readings(skill.template, givens):
        LOGGED.note(f"In {id}, {as_remark(read)}")
    return chosen_givens.solve(skill.template, givens, type=type, rng=rng, ask=ask or "")[0]
