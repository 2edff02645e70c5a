"""A paper while it is being edited: a list of questions for each version."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from drills.authoring.skills import nearest_task, time_needed
from drills.model.question import Question
from drills.papers.catalogue import Catalogue
from drills.papers.code import code_for
from drills.papers.item import Item, Rewording
from drills.papers.paper import Paper, Variant
from drills.papers.requests import with_heading
from drills.support.errors import UsageError
from drills.support.rng import Rng


class Draft:
    """`chosen` are the versions to change. Students who were dealt one version keep sharing it."""

    def __init__(self, paper: Paper, chosen: Sequence[Variant], catalogue: Callable[[], Catalogue]) -> None:
        self.paper, self._catalogue = paper, catalogue
        self.items = list(paper.items)
        self.questions = {version.id: list(version.questions) for version in paper.versions}
        self.chosen = list(dict.fromkeys(variant.source for variant in chosen))
        self.notes: list[str] = []

    @cached_property
    def catalogue(self) -> Catalogue:
        return self._catalogue()

    @property
    def is_for_all(self) -> bool:
        return len(self.chosen) == len(self.questions)

    def require_all(self, what: str) -> None:
        if not self.is_for_all:
            raise UsageError(
                f"a question is {what} in all variants or none, since they share one answer sheet and one total."
            )

    def typical(self, index: int) -> Question:
        usual = (id for id in self.questions if id not in self.items[index].apart)
        return self.questions[next(usual, next(iter(self.questions)))][index]

    def item_for(self, index: int, version: str) -> Item:
        """With its own rewordings. One that was given another template alone takes none of this one's givens."""
        item = self.items[index]
        is_alike = self.questions[version][index].template == self.typical(index).template
        own = (each for each in item.rewordings if version in each.only or (is_alike and not each.only))
        item = item if is_alike else Item(id=item.id, excluded=item.excluded)
        return item.model_copy(update={"rewordings": tuple(each.model_copy(update={"only": ()}) for each in own)})

    def note_in_item(self, index: int, **changes: Any) -> None:
        """So that late students get what everyone has, and not what one variant has."""
        item = self.items[index]
        apart = {"apart": tuple(dict.fromkeys([*item.apart, *self.chosen]))}
        self.items[index] = item.model_copy(update=changes if self.is_for_all else apart)

    def note_rewording(self, index: int, rewording: Rewording) -> None:
        item, only = self.items[index], () if self.is_for_all else tuple(self.chosen)
        self.items[index] = item.model_copy(
            update={"rewordings": (*item.rewordings, rewording.model_copy(update={"only": only}))}
        )
        self.note_in_item(index)

    def ruled_out(self, index: int, version: str) -> set[str]:
        others = (question for place, question in enumerate(self.questions[version]) if place != index)
        return {mark for question in others for mark in question.rules_out}

    def rng(self, index: int, version: str) -> Rng:
        return Rng(self.paper.seed, "edit", self.paper.code, version, self.items[index].id)

    def finished(self, heading: Mapping[str, object]) -> Paper:
        """Under a new code. `heading` has a new title and the like."""
        old = self.paper
        blueprint = with_heading(old.blueprint, heading)
        variants = [v.model_copy(update={"questions": tuple(self.questions[v.source])}) for v in old.variants]
        if tuple(variants) == old.variants and tuple(self.items) == old.items and blueprint == old.blueprint:
            raise UsageError("that edit would change nothing.")
        kept = [new.id for new, was in zip(variants, old.variants, strict=True) if _as_printed(new) == _as_printed(was)]
        earlier = {code: [id for id in ids if id in kept] for code, ids in old.earlier.items()} | {old.code: kept}
        printed = {name: getattr(blueprint, name) for name in heading} | {
            "duration": blueprint.duration or self._time()
        }
        fields = {"variants": variants, "items": self.items, "blueprint": blueprint, "earlier": earlier}
        return old.changed(**printed, **fields, code=code_for(secrets.token_hex()))

    def _time(self) -> int | None:
        """The estimate follows the questions, where all their skills are here to give it."""
        now = [(q.template, q.form, q.type) for q in map(self.typical, range(len(self.items)))]
        before = [(q.template, q.form, q.type) for q in map(self.paper.typical, range(len(self.paper.items)))]
        if sorted(now) == sorted(before) or any(id not in self.catalogue.skills for id, *_ in now):
            return self.paper.duration
        return time_needed(nearest_task(self.catalogue.skill(id), form, type) for id, form, type in now)


def _as_printed(variant: Variant) -> list[object]:
    """Without the keys, so that one that is mended after the exam applies to its scripts."""
    return [(q.printed, [(part.options, part.marks) for part in q.parts]) for q in variant.questions]
