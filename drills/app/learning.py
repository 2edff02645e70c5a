"""Something to learn from: a skill's card, or the revision sheet of a topic or a blueprint."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from drills.app.hiding import hidden_names
from drills.app.scope import scope
from drills.app.watching import LOGGED, Watcher
from drills.authoring.cards import Card, card_of
from drills.authoring.fixed.skill import FixedSkill
from drills.authoring.skills import Skill
from drills.export.contents import PageSize
from drills.papers.blueprint import Blueprint
from drills.papers.candidates import excluded_facts
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import load_catalogue
from drills.papers.plan import openings_of
from drills.support.errors import UsageError, unknown
from drills.support.writing import refuse_existing, write_files


@dataclass(frozen=True)
class Material:
    title: str
    cards: tuple[Card, ...]
    is_sheet: bool = False  # or else it is one skill's whole card
    path: Path | None = None  # of the PDF, if one was written
    fixed: int = 0  # how many fixed questions were left off
    hidden: int = 0  # and how many skills, as hidden


def learn(
    name: str,
    output: str | Path | None = None,
    *,
    folders: Sequence[Path] = (),
    hidden_skills: Set[str] = frozenset(),
    hidden_facts: Set[str] = frozenset(),
    page_size: PageSize = "a4",
    force: bool = False,
    watcher: Watcher = LOGGED,
) -> Material:
    """A sheet is always written, and a card only to an `output`. What is hidden stays off sheets, not off a card."""
    catalogue = load_catalogue(folders, name)
    _require_known(name, catalogue)
    if _means_a_card(name, catalogue, has_output=bool(output)):
        path = _free(Path(output), force) if output else None
        material = Material(name, (whole_card(catalogue.skills[name]),))
    else:
        path = _free(Path(output or f"{Path(name).stem}-revision.pdf"), force)
        material = _sheet(name, catalogue, hidden_skills, hidden_facts, watcher)
    if path:
        write_files({path: _printed(material, page_size)}, force=force)
    return replace(material, path=path)


def learn_unhidden(name: str, output: Path | None, watcher: Watcher, **how: Any) -> Material:
    """Less what this user has hidden."""
    skills, facts = hidden_names(watcher)
    return learn(name, output, hidden_skills=skills, hidden_facts=facts, watcher=watcher, **how)


def _is_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def _means_a_card(name: str, catalogue: Catalogue, *, has_output: bool) -> bool:
    """A user's skill may have the name of its topic. A file is then the sheet, so that both can be had."""
    is_wider = name in catalogue.topics or name in catalogue.blueprints
    return name in catalogue.skills and not (is_wider and has_output)


def _require_known(name: str, catalogue: Catalogue) -> None:
    if not name:
        refusal = UsageError("name a skill, a topic or a blueprint. `drills list` shows them all.")
        refusal.add_note("  drills learn kl        shows that skill's card")
        refusal.add_note("  drills learn cnn       writes a topic's revision sheet")
        refusal.add_note("  drills learn gan-quiz  writes an exam's")
        raise refusal
    if name in catalogue.names or _is_file(name):
        return
    nearest = get_close_matches(name[:100].lower(), catalogue.names, n=1, cutoff=0.8)
    if nearest and nearest[0] not in catalogue.skills:
        refusal = UsageError(unknown("skill, topic or blueprint", name, catalogue.names))
        refusal.add_note("`drills list WORDS` finds skills.")
        raise refusal
    catalogue.skill(name)  # which refuses it with the skills that its words find


def _free(path: Path, force: bool) -> Path:
    """Checked before the slow work, and again by the writing."""
    if path.suffix.lower() != ".pdf":
        raise UsageError(f"a card or a revision sheet is a PDF, so end the name {path} with .pdf.")
    if not force:
        refuse_existing(path)
    return path


def whole_card(skill: Skill) -> Card:
    if isinstance(skill, FixedSkill):
        raise UsageError(f"'{skill.profile.id}' is a fixed question, which has no card: it would give the key away.")
    return card_of(skill)


def _sheet(name: str, catalogue: Catalogue, hidden_skills: Set[str], facts: Set[str], watcher: Watcher) -> Material:
    if name in catalogue.topics:
        title, skills = name, scope(catalogue, None, [name], ())
    else:
        blueprint = catalogue.blueprint(name)
        title, skills = blueprint.title, scope(catalogue, name, (), ())
        facts = {*facts, *_excluded(blueprint, catalogue)}
    # A fixed question may be on the exam itself, and even its summary quotes it.
    taught = [skill for skill in skills if not isinstance(skill, FixedSkill)]
    shown = [skill for skill in taught if skill.profile.id not in hidden_skills]
    cards = (card_of(skill, facts, worked=False) for skill in watcher.track(shown, "Gathering the cards", len(shown)))
    filled = tuple(card for card in cards if card.teaches)
    if not filled:
        raise UsageError(f"{name} has nothing to revise from: a sheet leaves off fixed questions and what is hidden.")
    return Material(title, filled, is_sheet=True, fixed=len(skills) - len(taught), hidden=len(taught) - len(shown))


def _excluded(blueprint: Blueprint, catalogue: Catalogue) -> set[str]:
    """By any slot, since a course that disowns a statement once would not have it revised."""
    return {fact for each in openings_of(blueprint, catalogue) for fact in excluded_facts(each.slot, each.candidates)}


def _printed(material: Material, page_size: PageSize) -> bytes:
    from drills.export.revision import card_pdf, sheet_pdf

    if material.is_sheet:
        return sheet_pdf(material.title, material.cards, page_size)
    return card_pdf(material.cards[0], page_size)
