"""A blueprint's file, with the files that it names and the questions that it holds."""

import re
from pathlib import Path
from typing import Any

from drills.authoring.fixed.reading import fixed_skills
from drills.authoring.fixed.skill import FixedSkill
from drills.papers.blueprint import Blueprint
from drills.render.figures.pictures import read_picture
from drills.support.errors import DrillsError
from drills.support.files import read_text
from drills.support.toml import LARGEST_TOML_MB, read_toml, validated

_FILE_NAME = re.compile(r"[^\n$]{1,200}\.(md|markdown|txt|tex|pdf|docx?|png|jpe?g)", re.IGNORECASE)


def read_blueprint(file: Path) -> Blueprint:
    """One that has questions and no sections asks them all, in order."""
    fields = read_toml(file)
    own = [skill.profile for skill in questions_in(fields, file)]
    fields.pop("question", None)
    if own and not fields.keys() & {"section", "sections"}:
        fields["section"] = [{"slot": [{"template": profile.id} for profile in own]}]
    if isinstance(logo := fields.get("logo"), str):
        fields["logo"] = read_picture(file.parent / logo.replace("\\", "/"), "Logo")
    if isinstance(sheet := fields.get("formula_sheet"), str) and _FILE_NAME.fullmatch(sheet):
        fields["formula_sheet"] = _formula_sheet(file.parent / sheet.replace("\\", "/"))
    blueprint = validated(fields, Blueprint, file)
    slots = [slot for section in blueprint.section for slot in section.slot]
    ids, topics = {id for slot in slots for id in slot.template}, {topic for slot in slots for topic in slot.topic}
    for profile in own:
        if profile.id not in ids and profile.topic not in topics:
            raise DrillsError(f'{file}: no slot asks the question. Add one with template = "{profile.id}".')
    return blueprint


def questions_in(fields: dict[str, Any], file: Path) -> list[FixedSkill]:
    found = {name: tables for name, tables in fields.items() if name in ("question", "questions")}
    return list(fixed_skills(found, file)) if found else []


def _formula_sheet(file: Path) -> str:
    if file.suffix.lower() not in (".md", ".markdown", ".txt"):
        raise DrillsError(f"a formula sheet is Markdown, in the blueprint or in a .md file, unlike {file}.")
    return "\n".join(read_text(file, LARGEST_TOML_MB).splitlines())
