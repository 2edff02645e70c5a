"""The skills and blueprints that a server offers. A request can only pick among them, and so never names a file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from drills.app.givens_form import Given, GivensForm
from drills.app.learning import whole_card
from drills.app.solving import Solution, Solver
from drills.authoring.cards import Card
from drills.authoring.drawing import TemplateSkill
from drills.papers.blueprint import Blueprint
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import load_catalogue
from drills.papers.generate import fresh_seed, generate
from drills.papers.paper import Paper
from drills.practice.supply import in_turn
from drills.support.apart import apart
from drills.support.errors import DrillsError, UsageError
from drills.support.shadowing import HOME
from drills.support.toml import read_toml

SECONDS_TO_SOLVE, SECONDS_FOR_A_MOCK = 20, 120


@dataclass(frozen=True)
class Blank:
    """What `solve` asks for."""

    givens: list[Given]
    examples: dict[str, dict[str, str]]  # by outline
    asks: list[str]


@dataclass(frozen=True)
class Library:
    """For a class, it has of the instructor's own only the templates. All else has fixed keys, and may be the exam."""

    folders: tuple[Path, ...] = ()
    home: Path | None = None  # where the instructor works; None for a class

    def catalogue(self, blueprint: str | None = None) -> Catalogue:
        """A blueprint's file may hold questions, and may have been changed."""
        if blueprint and self.home and blueprint not in self.catalogue().blueprints:
            return load_catalogue(self.folders, blueprint)
        return _catalogue(self.folders, for_a_class=self.home is None)

    def blueprints(self) -> dict[str, str]:
        """By name, each as a command would name it."""
        return {file.stem: str(file) for file in self._own_blueprints()} | {n: n for n in self.catalogue().blueprints}

    def card(self, id: str) -> Card:
        return in_turn(partial(whole_card, self.catalogue().skill(id)))

    def blank(self, id: str) -> Blank:
        return in_turn(partial(_blank, self, id))

    def solve(self, id: str, givens: dict[str, str], decimals: int | None, ask: str) -> Solution:
        self.catalogue().template_skill(id)
        if decimals is not None and not 0 <= decimals <= 10:
            raise UsageError("give from 0 to 10 decimals.")
        return apart(partial(self._solved, id, givens, decimals, ask), SECONDS_TO_SOLVE)

    def mock(self, plan: Blueprint, blueprint: str | None) -> Paper:
        return apart(partial(self._drawn, plan, blueprint, fresh_seed()), SECONDS_FOR_A_MOCK)

    def _solved(self, id: str, givens: dict[str, str], decimals: int | None, ask: str) -> Solution:
        try:
            return Solver(id, decimals, ask, self.folders).solve(givens)
        except UsageError as refusal:  # its notes are commands, which name the server's folders
            raise UsageError(str(refusal)) from refusal

    def _drawn(self, plan: Blueprint, blueprint: str | None, seed: str) -> Paper:
        return generate(plan, self.catalogue(blueprint), seed)

    def _own_blueprints(self) -> Iterator[Path]:
        for file in sorted(self.home.glob("*.toml")) if self.home else ():
            with suppress(DrillsError):
                if read_toml(file).keys() & {"section", "sections", "question", "questions"}:
                    yield file


@cache
def _catalogue(folders: tuple[Path, ...], *, for_a_class: bool) -> Catalogue:
    if not for_a_class:
        return load_catalogue(folders)
    whole = _catalogue(folders, for_a_class=False)
    built_in = {name: file for name, file in whole.blueprints.items() if file.is_relative_to(HOME / "bank")}
    public = (s for s in whole.skills.values() if isinstance(s, TemplateSkill) or s.file.is_relative_to(HOME / "bank"))
    return Catalogue(public, built_in)


@cache
def _blank(library: Library, id: str) -> Blank:
    form = GivensForm(library.catalogue().template_skill(id))
    return Blank([*form.givens.values()], {form.outline(way): way for way in form.ways}, [*form.template.asks])
