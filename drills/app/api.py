"""Making, saving and exporting from Python. Every function raises `DrillsError` with the cause."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from drills.app import saving
from drills.authoring import chosen_givens as solving
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Request
from drills.authoring.template import Template
from drills.model.question import Question, QuestionType
from drills.papers.discovery import load_catalogue
from drills.papers.generate import generate
from drills.papers.paper import Paper
from drills.papers.requests import requested_blueprint, with_heading
from drills.support.errors import UsageError
from drills.support.rng import Rng


def make_question(
    template: str | type[Template],
    type: QuestionType | None = None,
    *,
    seed: int | str | None = None,
    givens: Mapping[str, Any] | None = None,
    folders: Iterable[str | Path] = (),
) -> Question:
    """A checked question from a template's id or class: with random givens, or with `givens`."""
    skill = load_catalogue(folders).skill(template) if isinstance(template, str) else TemplateSkill(template)
    type = type or skill.profile.types[0]
    if type not in skill.profile.types:
        raise UsageError(f"{skill.profile.id} comes as {' and '.join(skill.profile.types)}, not as {type}.")
    rng = Rng(secrets.token_hex(16) if seed is None else str(seed))
    if givens is None:
        return skill.question(rng, Request(type))
    if not isinstance(skill, TemplateSkill):
        raise UsageError(f"{skill.profile.id} is a group of concept statements, and takes no givens.")
    return solving.solve(skill.template, givens, None, type, rng)[0]


def make_paper(
    blueprint: str | Path | None = None,
    *,
    topics: Sequence[str] = (),
    templates: Sequence[str] = (),
    types: Sequence[QuestionType] = (),
    count: int | None = None,
    variants: int = 1,
    seed: int | str | None = None,
    folders: Iterable[str | Path] = (),
    **heading: Any,
) -> Paper:
    """What `drills paper` makes. `heading` takes title, course, date, duration, instructions and marking."""
    catalogue = load_catalogue(folders)
    plan = requested_blueprint(catalogue, str(blueprint) if blueprint else None, topics, templates, types, count)
    return generate(with_heading(plan, heading), catalogue, None if seed is None else str(seed), variants)


def save_paper(paper: Paper, path: str | Path, *, force: bool = False) -> None:
    """As JSON, with its keys. A different file of that name is set aside, and only with `force`."""
    saving.save_new(paper, Path(path), {}, force=force)


def export_paper(
    paper: Paper,
    path: str | Path,
    part: Literal["sheet", "key", "solutions"] = "sheet",
    *,
    page_size: Literal["a4", "letter"] = "a4",
    force: bool = False,
) -> None:
    """In the format that the name's ending gives, as `drills export` does."""
    from drills.export.contents import Document
    from drills.export.formats import exported, write_exports

    document = Document(paper, part, page_size)
    write_exports(document, {Path(path): exported(document, Path(path))}, force=force)
