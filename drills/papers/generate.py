"""Fills a plan with checked questions, a variant for each student."""

import math
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence, Set

from drills.authoring.concepts.assembly import CATCH_ALLS
from drills.authoring.skills import Request
from drills.model.question import Question
from drills.papers.blueprint import Blueprint, Heading
from drills.papers.catalogue import Catalogue
from drills.papers.enrolment import Extension, enrol, owner_fields
from drills.papers.paper import FORMAT, MOST_VARIANTS, Paper, Variant
from drills.papers.plan import Place, located, plan
from drills.papers.students import Student
from drills.support.errors import UsageError
from drills.support.home import private_seed
from drills.support.numbers import lettered
from drills.support.parallel import in_parallel
from drills.support.rng import Rng
from drills.support.tracking import Tracker, untracked

MOST_QUESTIONS_IN_ALL = 100_000

Takers = int | Sequence[Student]  # a number of unnamed variants, or a roster


def generate(
    blueprint: Blueprint, catalogue: Catalogue, seed: str | None = None, takers: Takers = 1, track: Tracker = untracked
) -> Paper:
    if seed is None:
        seed = secrets.token_hex(16)
    elif not isinstance(takers, int):
        seed = private_seed(seed)
    places = plan(blueprint, catalogue, seed)
    heading = {name: getattr(blueprint, name) for name in Heading.model_fields}
    heading["duration"] = blueprint.duration or _time_needed(places)
    variants = _Setter(blueprint, places, seed, ()).add(takers, track)
    return Paper(**heading, format=FORMAT, seed=seed, blueprint=blueprint, variants=variants)


def extend(paper: Paper, catalogue: Catalogue, takers: Takers, track: Tracker = untracked) -> Extension:
    """Adds whoever is new among `takers`, and leaves every question that exists as it is."""
    if isinstance(takers, int) == bool(paper.by_student):
        raise UsageError(f"extend this paper with {'--roster' if paper.by_student else '--variants'}, as it was made.")
    existing, changes = list(paper.variants), []
    if isinstance(takers, int):
        newcomers: Takers = max(takers - len(existing), 0)
    else:
        enrolment = enrol(paper, takers)
        existing, newcomers, changes = enrolment.variants, enrolment.newcomers, enrolment.changes
    variants = _Setter(paper.blueprint, _places_of(paper, catalogue), paper.seed, existing).add(newcomers, track)
    longer = Paper.model_validate({name: getattr(paper, name) for name in Paper.model_fields} | {"variants": variants})
    added = variants[len(existing) :]
    return Extension(longer, added, changes + [f"Joined: {v.owner}, with variant {v.id}." for v in added if v.student])


def _time_needed(places: Sequence[Place]) -> int:
    return 5 * math.ceil(sum(place.skill.profile.minutes_as(place.type) for place in places) / 5)


def _has_catch_alls(question: Question) -> bool:
    return question.options[-2:] == CATCH_ALLS


def _places_of(paper: Paper, catalogue: Catalogue) -> list[Place]:
    """From the paper's own questions: planning again could choose otherwise once the catalogue has grown."""
    if missing := [q.template for q in paper.variants[0].questions if q.template not in catalogue.skills]:
        raise UsageError(
            f"the paper's template '{missing[0]}' is not built in. "
            "Add the --from, or the --model and --input, that the paper was made with."
        )
    return [
        Place(
            f"question {number}",
            0,
            catalogue.skill(q.template),
            q.type,
            q.marks,
            q.section,
            _has_catch_alls(q),
        )
        for number, q in enumerate(paper.variants[0].questions, 1)
    ]


class _Setter:
    """Sets variants in order, each avoiding the numbers of those before it."""

    def __init__(self, blueprint: Blueprint, places: Sequence[Place], seed: str, existing: Sequence[Variant]) -> None:
        self._blueprint, self._places, self._seed = blueprint, places, seed
        self._variants = list(existing)
        self._taken = {question.identity for variant in existing for question in variant.questions}
        self._misses: Counter[str] = Counter()

    def add(self, takers: Takers, track: Tracker) -> tuple[Variant, ...]:
        count = takers if isinstance(takers, int) else len(takers)
        total = len(self._variants) + count
        if not 1 <= total <= MOST_VARIANTS or total * len(self._places) > MOST_QUESTIONS_IN_ALL:
            raise UsageError(
                f"a paper holds from 1 variant to the limit of {MOST_VARIANTS:,}, "
                f"and at most {MOST_QUESTIONS_IN_ALL:,} questions over all its variants."
            )
        used = {variant.id for variant in self._variants}
        ids = [id for index in range(total) if (id := lettered(index)) not in used][:count]
        owners = [{}] * count if isinstance(takers, int) else [owner_fields(s, s.id) for s in takers]
        for id, owner, draft in zip(ids, owners, self._drafts(ids, track), strict=True):
            self._variants.append(Variant(id=id, questions=self._distinct(id, draft), **owner))
        return tuple(self._variants)

    def _drafts(self, ids: Sequence[str], track: Tracker) -> Iterator[list[Question]]:
        """Each without regard to the others. The first goes alone, since it settles the forms and loads torch."""
        yield from map(self._draft, ids[:1])
        yield from in_parallel(self._draft, ids[1:], track, "Setting papers", chunk=5)

    def _draft(self, variant: str) -> list[Question]:
        questions: list[Question] = []
        in_this_paper: set[str] = set()
        for number in range(len(self._places)):
            questions.append(self._question(number, (variant,), in_this_paper, frozenset()))
            in_this_paper |= questions[-1].fingerprints
        return questions

    def _distinct(self, variant: str, draft: list[Question]) -> tuple[Question, ...]:
        """Draws again whatever another student already has."""
        for number, question in enumerate(draft):
            # After several long searches in a row have found nothing new, the template has run out.
            if question.identity in self._taken and self._misses[question.template] < 3:
                others = {mark for other in draft if other is not question for mark in other.fingerprints}
                draft[number] = again = self._question(number, (variant, "again"), others, self._taken)
                self._misses[again.template] = self._misses[again.template] + 1 if again.identity in self._taken else 0
            self._taken.add(draft[number].identity)
        return tuple(draft)

    def _question(self, number: int, stream: tuple[str, ...], forbid: Set[str], avoid: Set[str]) -> Question:
        place = self._places[number]
        # Everyone gets as many options as the first variant, so that a guess is worth the same to all.
        catch_all = _has_catch_alls(self._variants[0].questions[number]) if self._variants else place.catch_all
        rng = Rng(self._seed, *stream, place.slot, place.repetition)
        with located(self._blueprint, place.slot):
            question = place.skill.question(rng, Request(place.type, catch_all, forbid, avoid))
        return question.model_copy(update={"marks": place.marks, "section": place.section})
