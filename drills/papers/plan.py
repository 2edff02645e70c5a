"""Settles each question's template, form, type and marks, which every variant then shares."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from drills.authoring.fixed.skill import FixedSkill
from drills.authoring.skills import ExhaustedError, Offer, Request, Skill
from drills.model.question import QuestionType
from drills.papers.blueprint import MOST_QUESTIONS, Blueprint, Slot
from drills.papers.candidates import Candidates, candidates_for, excluded_facts, types_for
from drills.papers.catalogue import Catalogue
from drills.papers.item import Item
from drills.support.errors import UsageError
from drills.support.rng import Rng

TYPE_SHARES: dict[QuestionType, int] = {"nat": 2, "formula": 1, "mcq": 2, "msq": 1, "written": 1, "multi": 2}
_NOT_WHAT_IT_ASKS = {"count", "marks", "tolerance", "exclude_template", "exclude_statement"}

Choice = tuple[str, str, str]  # the ids of an item, a skill and a form


@dataclass(frozen=True)
class Place:
    """One question to come."""

    item: Item
    where: str  # for messages
    skill: Skill
    form: str
    type: QuestionType
    marks: Fraction
    section: str
    catch_all: bool | None = None
    has_alternative: bool = False  # its slot could ask something else here

    @property
    def choice(self) -> Choice:
        return self.item.id, self.skill.profile.id, self.form


@dataclass(frozen=True)
class Opening:
    where: str
    section: str
    slot: Slot
    candidates: Candidates


def plan(blueprint: Blueprint, catalogue: Catalogue, seed: str, barred: Set[Choice] = frozenset()) -> list[Place]:
    """Slots are filled in an order of their own, the narrowest first, so that where they stand changes nothing."""
    if sum(slot.count for section in blueprint.section for slot in section.slot) > MOST_QUESTIONS:
        raise UsageError(f"a paper is limited to {MOST_QUESTIONS} questions.")
    openings = list(openings_of(blueprint, catalogue))
    ids, spread = _ids(blueprint), _Spread(seed, barred)
    filled: dict[str, list[Place]] = {}
    for opening in sorted(openings, key=lambda opening: (len(opening.candidates), ids[opening.where])):
        with located(blueprint, opening.where):
            filled[opening.where] = list(spread.fill(opening, ids[opening.where]))
    return [place for opening in openings for place in filled[opening.where]]


def skills_of(blueprint: Blueprint, catalogue: Catalogue) -> list[Skill]:
    """Every skill that a paper from this blueprint may ask."""
    return list(dict.fromkeys(skill for opening in openings_of(blueprint, catalogue) for skill in opening.candidates))


def slot_of(item: Item, blueprint: Blueprint) -> Slot | None:
    ids = _ids(blueprint)
    return next((slot for where, _, slot in _slots(blueprint) if item.id.startswith(f"{ids[where]}-")), None)


@contextmanager
def located(blueprint: Blueprint, where: str) -> Iterator[None]:
    """Says which slot a refusal is about, unless there is only one."""
    try:
        yield
    except UsageError as error:
        if [len(section.slot) for section in blueprint.section] == [1] and not blueprint.section[0].title:
            raise
        raise type(error)(f"{where}: {error}") from error


def openings_of(blueprint: Blueprint, catalogue: Catalogue) -> Iterator[Opening]:
    for where, section, slot in _slots(blueprint):
        with located(blueprint, where):
            candidates = candidates_for(slot, catalogue)
        yield Opening(where, section, slot, candidates)


def _slots(blueprint: Blueprint) -> Iterator[tuple[str, str, Slot]]:
    """Each after its place, for messages, and its section's title."""
    for section_number, section in enumerate(blueprint.section, 1):
        for slot_number, slot in enumerate(section.slot, 1):
            yield f"section {section_number}, slot {slot_number}", section.title, slot


def _ids(blueprint: Blueprint) -> dict[str, str]:
    """A slot is known by what it asks for. Only twins are told apart by the rest."""
    ids, seen = {}, Counter[str]()
    for where, _, slot in sorted(_slots(blueprint), key=lambda each: (each[1], each[2].marks or 0, each[2].count)):
        asked = slot.model_dump_json(exclude=_NOT_WHAT_IT_ASKS, exclude_defaults=True)
        ids[where] = hashlib.sha256(f"{asked}{seen[asked]}".encode()).hexdigest()[:8]
        seen[asked] += 1
    return ids


class _Spread:
    """Uses every template before any comes again, and keeps each slot's topics, forms and types in balance."""

    def __init__(self, seed: str, barred: Set[Choice]) -> None:
        self._seed, self._barred = seed, barred
        self._form_uses: Counter[tuple[str, str]] = Counter()
        self._skill_uses: Counter[str] = Counter()
        self._uses_in_slot: Counter[tuple[str, ...]] = Counter()

    def fill(self, opening: Opening, id: str) -> Iterator[Place]:
        slot = opening.slot
        self._uses_in_slot.clear()
        excluded = excluded_facts(slot, opening.candidates)
        for number in range(1, slot.count + 1):
            item = Item(id=f"{id}-{number}", givens=slot.givens, tolerance=slot.tolerance, excluded=excluded)
            open_to_it = self._open_to(item, opening.candidates)
            skill = self._skill(item, open_to_it)
            form, type = self._task(item, skill, open_to_it[skill], dict.fromkeys(types_for(slot, skill)))
            profile = skill.profile
            self._skill_uses[profile.id] += 1
            self._form_uses[profile.id, form.id] += 1
            self._uses_in_slot.update([("topic", profile.topic), ("type", type)])
            marks = slot.marks or form.marks_as(type)
            has_alternative = sum(map(len, open_to_it.values())) > 1
            if isinstance(skill, FixedSkill):
                item = item.model_copy(update={"question": skill.original})
            yield Place(
                item, opening.where, skill, form.id, type, marks, opening.section, slot.catch_all, has_alternative
            )

    def _open_to(self, item: Item, candidates: Candidates) -> Candidates:
        def is_open(id: str, form: Offer) -> bool:
            return self._form_uses[id, form.id] < form.capacity and (item.id, id, form.id) not in self._barred

        left = {
            skill: [form for form in forms if is_open(skill.profile.id, form)] for skill, forms in candidates.items()
        }
        if not any(left.values()):
            raise ExhaustedError("what was chosen has no further question to give. Ask for fewer, or from more skills.")
        return {skill: forms for skill, forms in left.items() if forms}

    def _skill(self, item: Item, skills: Iterable[Skill]) -> Skill:
        """Lots are slow to draw, so only those that tie for the best rank get one."""
        ranks = {skill: self._skill_rank(skill) for skill in skills}
        best = min(ranks.values())
        return min((skill for skill in ranks if ranks[skill] == best), key=lambda s: self._lot(item, s.profile.id))

    def _skill_rank(self, skill: Skill) -> tuple[float, ...]:
        uses = self._skill_uses[skill.profile.id]
        strain = uses / skill.capacity if uses and uses >= skill.capacity else 0
        return strain, uses, self._uses_in_slot["topic", skill.profile.topic]

    def _task(
        self, item: Item, skill: Skill, forms: Sequence[Offer], types: Iterable[QuestionType]
    ) -> tuple[Offer, QuestionType]:
        def rank(task: tuple[Offer, QuestionType]) -> tuple[float, ...]:
            form, type = task
            by_type = self._uses_in_slot["type", type] / TYPE_SHARES[type], self._lot(item, type) ** TYPE_SHARES[type]
            return *by_type, self._form_uses[skill.profile.id, form.id], self._lot(item, form.id)

        tasks = sorted(((form, type) for form, type in product(forms, types) if type in form.types), key=rank)
        return _first_that_takes(item, skill, tasks) if item.givens else tasks[0]

    def _lot(self, item: Item, entrant: str) -> float:
        return Rng(self._seed, "plan", item.id, entrant).random()


def _first_that_takes(
    item: Item, skill: Skill, tasks: Sequence[tuple[Offer, QuestionType]]
) -> tuple[Offer, QuestionType]:
    """Only a trial shows which forms go with pinned givens."""
    refusals = []
    for form, type in tasks:
        try:
            if skill.question(Rng("trial"), Request(type, form.id, item.givens)).form == form.id:
                return form, type
        except UsageError as refusal:
            refusals.append(refusal)
    telling = [refusal for refusal in refusals if "not of the form" not in str(refusal)]
    raise telling[0] if telling else UsageError(f"{skill.profile.id}: these givens are of another form.")
