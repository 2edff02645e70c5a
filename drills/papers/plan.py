"""Settles each question's template, type and marks, which every variant then shares."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction

from drills.authoring.skills import Profile, Skill
from drills.model.question import QuestionType
from drills.papers.blueprint import MOST_QUESTIONS, Blueprint, Slot
from drills.papers.catalogue import Catalogue
from drills.support.errors import UsageError
from drills.support.rng import Rng

_TYPE_SHARES: dict[QuestionType, int] = {"nat": 2, "mcq": 2, "msq": 1}


@dataclass(frozen=True)
class Place:
    """One question to come. Its slot and repetition seed its stream, so other slots can change without moving it."""

    slot: str
    repetition: int
    skill: Skill
    type: QuestionType
    marks: Fraction
    section: str
    catch_all: bool | None


def plan(blueprint: Blueprint, catalogue: Catalogue, seed: str) -> list[Place]:
    if sum(slot.count for section in blueprint.section for slot in section.slot) > MOST_QUESTIONS:
        raise UsageError(f"a paper is limited to {MOST_QUESTIONS} questions.")
    spread = _Spread(seed)
    slots = list(_slots(blueprint, catalogue))
    for _, _, slot, candidates in slots:
        spread.reserve(candidates, slot.count)
    places = []
    for name, title, slot, candidates in slots:
        for repetition in range(slot.count):
            skill, type = spread.pick(f"{name}.{repetition}", candidates, slot.type)
            marks = slot.marks or skill.profile.marks_as(type)
            places.append(Place(name, repetition, skill, type, marks, title, slot.catch_all))
    return places


def skills_of(blueprint: Blueprint, catalogue: Catalogue) -> list[Skill]:
    """Every skill that a paper from this blueprint may ask."""
    return list(dict.fromkeys(skill for *_, candidates in _slots(blueprint, catalogue) for skill in candidates))


@contextmanager
def located(blueprint: Blueprint, slot: str) -> Iterator[None]:
    """Says which slot a refusal is about, unless there is only one."""
    try:
        yield
    except UsageError as error:
        if [len(section.slot) for section in blueprint.section] == [1] and not blueprint.section[0].title:
            raise
        raise UsageError(f"{slot}: {error}") from error


def _slots(blueprint: Blueprint, catalogue: Catalogue) -> Iterator[tuple[str, str, Slot, list[Skill]]]:
    for section_number, section in enumerate(blueprint.section, 1):
        for slot_number, slot in enumerate(section.slot, 1):
            name = f"section {section_number}, slot {slot_number}"
            with located(blueprint, name):
                candidates = _candidates(slot, catalogue)
            yield name, section.title, slot, candidates


def _candidates(slot: Slot, catalogue: Catalogue) -> list[Skill]:
    skills = catalogue.select(slot.topic, slot.template)
    kind = slot.kind or ("concept" if slot.catch_all else None)
    if slot.catch_all and (kind, slot.type) != ("concept", ("mcq",)):
        raise UsageError('catch_all is for concept MCQs, so give the slot type = "mcq" and no other kind.')
    demands: list[tuple[str, Sequence[object], Callable[[Profile], Sequence[object]]]] = [
        ("kind", [kind] if kind else [], lambda profile: [profile.kind]),
        ("type", slot.type, lambda profile: profile.types),
        ("difficulty", slot.difficulty, lambda profile: [profile.difficulty]),
    ]
    for name, wanted, offered in demands:
        unfit = [skill for skill in skills if wanted and not set(wanted) & set(offered(skill.profile))]
        named = [skill for skill in unfit if skill.profile.id in slot.template]
        if named or len(unfit) == len(skills):
            subject = named[0].profile.id if named else "what was chosen"
            choices = sorted({str(value) for skill in named[:1] or unfit for value in offered(skill.profile)})
            asked = " or ".join(map(str, wanted))
            raise UsageError(f"{subject} has no question of {name} {asked}. Choose from: {', '.join(choices)}.")
        skills = [skill for skill in skills if skill not in unfit]
    return skills


class _Spread:
    """Uses every template before any comes again, and keeps topics and types in balance."""

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._uses: Counter[tuple[str, ...]] = Counter()

    def reserve(self, skills: list[Skill], count: int) -> None:
        """A slot that names one template will use it, so wider slots should look elsewhere first."""
        if len(skills) == 1:
            self._uses["reserved", skills[0].profile.id] += count

    def pick(self, name: str, skills: list[Skill], types: Sequence[QuestionType]) -> tuple[Skill, QuestionType]:
        skill = min(skills, key=lambda skill: self._skill_rank(name, skill))
        profile = skill.profile
        self._uses["reserved", profile.id] -= len(skills) == 1
        offered = [type for type in profile.types if not types or type in types]
        type = min(offered, key=lambda type: self._type_rank(name, type))
        self._uses.update([("skill", profile.id), ("topic", profile.topic), ("type", type)])
        return skill, type

    def _skill_rank(self, name: str, skill: Skill) -> tuple[float, ...]:
        id = skill.profile.id
        uses = self._uses["skill", id] + self._uses["reserved", id]
        strain = uses / skill.capacity if uses and uses >= skill.capacity else 0
        return strain, uses, self._uses["topic", skill.profile.topic], self._lot(name, id)

    def _type_rank(self, name: str, type: QuestionType) -> tuple[float, ...]:
        return self._uses["type", type] / _TYPE_SHARES[type], self._lot(name, type)

    def _lot(self, name: str, entrant: str) -> float:
        return Rng(self._seed, "plan", name, entrant).random()
