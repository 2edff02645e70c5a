"""Reviewing templates, statements and blueprints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from drills.audit.report import Report
from drills.audit.review import review
from drills.audit.style import Style, style_of
from drills.authoring.concepts.skill import ConceptSkill
from drills.authoring.skills import Skill
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import files_in, load_catalogue
from drills.papers.generate import generate
from drills.support.errors import DrillsError, UsageError
from drills.support.parallel import in_parallel
from drills.support.tracking import Tracker


@dataclass(frozen=True)
class Checked:
    reports: list[Report]  # for each skill, and for each blueprint that has a fault
    skills: int
    blueprints: int
    style: Style | None  # of the statements together, if there are enough


def check(names: Sequence[str], topics: Sequence[str], folders: Sequence[Path], draws: int, track: Tracker) -> Checked:
    """A name is an id unless it is written as a path or only a folder has it."""
    catalogue = load_catalogue(folders)
    places = [Path(name) for name in names if name not in catalogue.skills and (Path(name).exists() or "/" in name)]
    ids = [name for name in names if Path(name) not in places or name in catalogue.skills]
    files = {file for place in places for file in files_in(place)}
    catalogue = load_catalogue([*folders, *places]) if places else catalogue
    ids += [id for id, skill in catalogue.skills.items() if skill.file in files]
    blueprints = [name for name, file in catalogue.blueprints.items() if file in files or not (names or topics)]
    if names and not ids and not blueprints:
        raise UsageError(f"there is no template, bank file or blueprint in {', '.join(names)}.")
    skills = catalogue.select(topics, ids) if ids or topics or not names else []
    reports = _reviews(skills, draws, track)
    reports += filter(None, (_blueprint_faults(name, catalogue) for name in blueprints))
    style = style_of([each for skill in skills if isinstance(skill, ConceptSkill) for each in skill.group.statements()])
    if style and style.is_telling:
        reports.append(Report("statements", faults=[f"the statements' style gives their truth away. {style}"]))
    return Checked(reports, len(skills), len(blueprints), style)


def _reviews(skills: Sequence[Skill], draws: int, track: Tracker) -> list[Report]:
    if len(skills) == 1:
        return [review(skills[0], draws, track)]
    return list(in_parallel(lambda skill: review(skill, draws), skills, track, "Checking"))


def _blueprint_faults(name: str, catalogue: Catalogue) -> Report | None:
    try:
        generate(catalogue.blueprint(name), catalogue, "check")
    except DrillsError as error:
        return Report(name, faults=[f"blueprint {name}: {error}"])
    return None
