"""Finds templates, bank files and blueprints: the built-in ones, and those in folders that a user names."""

import importlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from drills.authoring.concepts.bank import BankFile, Group
from drills.authoring.concepts.skill import ConceptSkill
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Deferred, Profile, Skill
from drills.authoring.template import Template
from drills.papers.blueprint_file import questions_in
from drills.papers.catalogue import Catalogue
from drills.papers.index import Index, index_of
from drills.support.errors import TemplateError, UsageError
from drills.support.shadowing import HOME
from drills.support.toml import load_toml, read_toml, validated
from drills.support.user_code import import_file

T = TypeVar("T")


def load_catalogue(folders: Iterable[str | Path] = (), blueprint: str | Path | None = None) -> Catalogue:
    """The built-in questions, with those in `folders`, in DRILLS_PATH and in the blueprint's own file."""
    named = [*filter(None, os.environ.get("DRILLS_PATH", "").split(os.pathsep)), *folders]
    files = list(dict.fromkeys(file for place in named for file in files_in(Path(place))))
    skills = [skill for file, profiles in _indexed().items() for skill in _built_in_skills(file, profiles)]
    modules = [import_file(file) for file in files if file.suffix.lower() == ".py"]
    skills += [TemplateSkill(template) for module in modules for template in _templates_in(module)]
    blueprints = {file.stem: file for file in files_in(HOME / "bank" / "blueprints")}
    for file in (file for file in files if file.suffix.lower() == ".toml"):
        skills += _read_data(file, blueprints)
    if blueprint and (own := Path(blueprint)).suffix.lower() == ".toml" and own.resolve() not in files:
        skills += questions_in(read_toml(own), own)
    return Catalogue(skills, blueprints)


def built_in_index() -> str:
    return index_of({file: [skill.profile for skill in _built_in_skills(file, None)] for file in _built_in_files()})


@cache
def _indexed() -> dict[Path, list[Profile] | None]:
    """Once, since a server loads a catalogue for every job."""
    index = Index()
    return {file: index.profiles_in(file) for file in _built_in_files()}


def _built_in_files() -> list[Path]:
    return [*files_in(HOME / "templates"), *files_in(HOME / "bank" / "concepts")]


def _built_in_skills(file: Path, profiles: Sequence[Profile] | None) -> list[Skill]:
    """With their profiles known, the file is not loaded until a question is wanted."""
    if file.suffix == ".toml":
        if profiles is None:
            return [ConceptSkill(group, file) for group in _groups_in(file).values()]
        return [ConceptSkill(Deferred(p, partial(_one_of, _groups_in, file, p.id)), file) for p in profiles]
    if profiles is None:
        return [*map(TemplateSkill, _built_in_templates(file).values())]
    return [TemplateSkill(Deferred(p, partial(_one_of, _built_in_templates, file, p.id))) for p in profiles]


def _one_of(load: Callable[[Path], Mapping[str, T]], file: Path, id: str) -> T:
    return load(file)[id]


def _groups_in(file: Path) -> dict[str, Group]:
    return {group.id: group for group in load_toml(file, BankFile).group}


def _built_in_templates(file: Path) -> dict[str, type[Template]]:
    module = importlib.import_module(".".join(file.relative_to(HOME).with_suffix("").parts))
    return {template.id: template for template in _templates_in(module)}


def files_in(place: Path) -> list[Path]:
    """A named file, or what a folder and its subfolders hold, except hidden files, tests and environments."""
    place = place.expanduser()
    if place.is_file() and place.suffix.lower() in (".py", ".toml"):
        return [place.resolve()]
    if not place.is_dir():
        raise UsageError(f"{place} is not a folder of questions, nor a .py or .toml file.")
    found = []
    for folder, subfolders, names in os.walk(place.resolve()):
        subfolders[:] = [n for n in subfolders if _is_content(n) and not Path(folder, n, "pyvenv.cfg").exists()]
        found += [Path(folder, name) for name in names if name.lower().endswith((".py", ".toml")) and _is_content(name)]
    return sorted(found, key=lambda file: file.parts)


def _is_content(name: str) -> bool:
    return not name.startswith((".", "_", "test_")) and name not in ("tests", "conftest.py", "setup.py")


def _templates_in(module: ModuleType) -> Iterator[type[Template]]:
    """A class without an id of its own is a shared base."""
    classes = (value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Template))
    for template in dict.fromkeys(classes):
        if sys.modules[template.__module__] is module and ("id" in vars(template) or "id" in template.model_fields):
            yield template


def _read_data(file: Path, blueprints: dict[str, Path]) -> list[Skill]:
    """Returns a file's groups or fixed questions, and notes a blueprint. Other TOML files are not ours."""
    fields = read_toml(file)
    if fields.keys() & {"group", "groups"}:
        return [ConceptSkill(group, file) for group in validated(fields, BankFile, file).group]
    if fields.keys() & {"section", "sections"} and blueprints.setdefault(file.stem, file) != file:
        raise TemplateError(f"the blueprint name '{file.stem}' is used twice: {blueprints[file.stem]} and {file}.")
    return [*questions_in(fields, file)]
