"""`drills list`."""

import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from drills.app.finding import find
from drills.authoring.drawing import TemplateSkill
from drills.authoring.meanings import signature
from drills.authoring.skills import Profile, Skill
from drills.papers.catalogue import Catalogue
from drills.papers.finding import Hit
from drills.support.numbers import json_number
from drills.terminal.screen import console, print_json, say

_HEADINGS = ("Topic and id", "Types", "Asks")
_HIT_HEADINGS = ("Id", "Topic", "Asks")
_ON_SOLVE = "`drills solve ID` asks for the givens."
_NARROWEST = 20


def show_list(catalogue: Catalogue, words: str, topics: Sequence[str], *, as_json: bool) -> None:
    if words:
        _show_hits(catalogue, words, find(catalogue, words, topics), as_json=as_json)
    else:
        _show_catalogue(catalogue, topics, as_json=as_json)


def _show_catalogue(catalogue: Catalogue, topics: Sequence[str], *, as_json: bool) -> None:
    skills = catalogue.select(topics)
    if as_json:
        print_json([_record(skill) for skill in skills])
        return
    screen = console()
    columns = [[f"  {s.profile.id}" for s in skills], [" ".join(s.profile.types) for s in skills]]
    widths = [max(map(len, [heading, *column])) for heading, column in zip(_HEADINGS, columns, strict=False)]
    screen.out(_row(_HEADINGS, widths, screen.width), style="bold")
    for topic, members in groupby(skills, key=lambda skill: skill.profile.topic):
        screen.out(topic, style="bold")
        cells = ((f"  {s.profile.id}", " ".join(s.profile.types), s.profile.summary) for s in members)
        screen.out("\n".join(_row(row, widths, screen.width) for row in cells))
    if not topics:
        screen.out("\nBlueprints", style="bold")
        width = max(map(len, catalogue.blueprints)) + 2
        for name in catalogue.blueprints:
            screen.out(_row((f"  {name}", catalogue.blueprint(name).summary), [width], screen.width))
    say("\nTry `drills paper BLUEPRINT` or `--topic TOPIC`. `drills list WORDS` searches.")
    say(_ON_SOLVE)


def _show_hits(catalogue: Catalogue, text: str, hits: Sequence[Hit], *, as_json: bool) -> None:
    if not hits:
        say(f"Nothing matches {text[:80]!r}. Try other words, or `drills list` for all that there is.")
    elif hits[0].lacks:
        say(f"Nothing has all of {text[:80]!r}. These are the nearest.")
    if as_json:
        print_json([_hit_record(catalogue, hit) for hit in hits])
    elif hits:
        rows = [_hit_cells(hit) for hit in hits]
        screen, widths = console(), [max(map(len, column)) for column in zip(_HIT_HEADINGS, *rows, strict=True)][:-1]
        screen.out(_row(_HIT_HEADINGS, widths, screen.width), style="bold")
        screen.out("\n".join(_row(row, widths, screen.width) for row in rows))
        say(f"\n{_ON_SOLVE}\n`drills practice --template ID` drills it.")


def _hit_cells(hit: Hit) -> tuple[str, str, str]:
    entry = hit.entry
    names = f" Also: {'; '.join(hit.names)}." if hit.names else ""
    lacks = f" (Without: {', '.join(hit.lacks)}.)" if hit.lacks else ""
    return entry.id, entry.topic or "(blueprint)", entry.summary + names + lacks


def _hit_record(catalogue: Catalogue, hit: Hit) -> dict[str, Any]:
    entry = hit.entry
    blueprint = {"id": entry.id, "kind": "blueprint", "summary": entry.summary}
    return (_indexed(catalogue.skill(entry.id).profile) if entry.topic else blueprint) | {"lacks": hit.lacks}


def _row(cells: Sequence[str], widths: Sequence[int], room: int) -> str:
    """The last cell wraps. Rich's tables would take longer over the catalogue than the rest of the command does."""
    start = "".join(cell.ljust(width + 2) for cell, width in zip(cells, widths, strict=False))
    lines = textwrap.wrap(cells[-1], max(room - len(start), _NARROWEST))
    return (start + ("\n" + " " * len(start)).join(lines)).rstrip()


def _record(skill: Skill) -> dict[str, Any]:
    record = _indexed(skill.profile)
    if isinstance(skill, TemplateSkill):
        record |= {"givens": signature(skill.template), "asks": list(skill.template.asks)}
    return record


def _indexed(profile: Profile) -> dict[str, Any]:
    forms = [
        {"id": f.id, "difficulty": f.difficulty, "backwards": f.backwards, "types": f.types, "parts": list(f.parts)}
        for f in profile.forms
    ]
    return vars(profile) | {"types": profile.types, "marks": json_number(profile.marks), "forms": forms}
