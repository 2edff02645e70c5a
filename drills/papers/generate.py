"""Fills a plan with checked questions, a variant for each student."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress

from drills.authoring.skills import ExhaustedError, Task, time_needed
from drills.authoring.solved import Solved, Verify
from drills.model.question import Question, exposure
from drills.papers.blueprint import Blueprint, Heading
from drills.papers.catalogue import Catalogue
from drills.papers.code import code_for
from drills.papers.dealing import dealt, free_ids
from drills.papers.enrolment import Extension, enrol, owner_fields
from drills.papers.paper import FORMAT, Paper, Variant
from drills.papers.plan import Choice, Place, located, plan
from drills.papers.setting import place_of, question_for
from drills.papers.students import Student
from drills.render.plain import to_plain
from drills.render.prose import line_by_line
from drills.support.errors import RenderError, UsageError
from drills.support.home import private_seed
from drills.support.numbers import counted
from drills.support.parallel import in_parallel
from drills.support.rng import Rng
from drills.support.schema import refuse_lost_backslash
from drills.support.tracking import Tracker, untracked

_MOST_REPLANS = 40
_REORDERINGS = 5

Takers = int | Sequence[Student]  # a number of unnamed variants, or a roster


class _StuckError(UsageError):
    """No question can be drawn for a place. `suspects` number that place, and then those that may stand in its way."""

    suspects: Sequence[int] = ()


def fresh_seed() -> str:
    return secrets.token_hex(16)


def generate(
    blueprint: Blueprint,
    catalogue: Catalogue,
    seed: str | None = None,
    takers: Takers = 1,
    track: Tracker = untracked,
    versions: int | None = None,
    verify: Verify = Solved.verify,
) -> Paper:
    """With `versions`, only so many are set, and they are dealt to the roster's students in turn."""
    _require_printable(blueprint)
    if seed is None:
        seed = fresh_seed()
    elif not isinstance(takers, int):
        seed = private_seed(seed)
    if versions and not isinstance(takers, int):
        if versions > len(takers):
            raise UsageError(f"{versions} versions cannot be dealt to {counted(len(takers), 'student')}.")
        places, firsts = _planned_and_set(blueprint, catalogue, seed, takers[:versions], track, verify)
        variants = dealt([first.model_copy(update={"version": first.id}) for first in firsts], takers[versions:])
    else:
        places, variants = _planned_and_set(blueprint, catalogue, seed, takers, track, verify)
    heading = {name: getattr(blueprint, name) for name in Heading.model_fields}
    tasks = (Task(place.skill, place.skill.profile.form(place.form), place.type) for place in places)
    heading["duration"] = blueprint.duration or time_needed(tasks)
    items = tuple(place.item for place in places)
    return Paper(**heading, format=FORMAT, seed=seed, blueprint=blueprint, items=items, variants=variants)


def _require_printable(heading: Heading) -> None:
    for name in (name for name in ("instructions", "formula_sheet") if getattr(heading, name)):
        try:
            if "![" in to_plain(line_by_line(refuse_lost_backslash(getattr(heading, name)))):
                raise ValueError("it holds text, maths and tables, but no picture")
        except (RenderError, ValueError) as error:
            raise UsageError(f"{name}: {str(error).rstrip('.')}.") from error


def _planned_and_set(
    blueprint: Blueprint, catalogue: Catalogue, seed: str, takers: Takers, track: Tracker, verify: Verify
) -> tuple[list[Place], tuple[Variant, ...]]:
    """Only drawing shows that one question would give another away. One of them is then planned again."""
    barred: set[Choice] = set()
    while True:
        places = plan(blueprint, catalogue, seed, barred)
        try:
            return places, _Setter(blueprint, places, seed, verify=verify).add(takers, track)
        except _StuckError as stuck:
            movable = [places[number] for number in stuck.suspects if places[number].has_alternative]
            if not movable or len(barred) == _MOST_REPLANS:
                raise
            barred.add(movable[0].choice)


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
    if paper.variants[0].version and not isinstance(newcomers, int):
        variants = dealt(existing, newcomers)
    else:
        models = [paper.typical(index) for index in range(len(paper.items))]
        places = [place_of(item, models[index], index + 1, catalogue) for index, item in enumerate(paper.items)]
        variants = _Setter(paper.blueprint, places, paper.seed, existing, models).add(newcomers, track)
    joined = (
        f"Joined: {v.owner}, with {'version' if v.version else 'variant'} {v.source}."
        for v in variants[len(existing) :]
        if v.student
    )
    return Extension(paper.changed(variants=variants), [*changes, *joined])


def with_roster(paper: Paper, catalogue: Catalogue, roster: Sequence[Student], versions: int | None = None) -> Paper:
    """A paper that had none, with its edits. The code is new, since a script with the old one goes by no name."""
    count = versions or len(roster)
    if paper.is_guessable:
        raise UsageError("a student could guess this paper's seed, so make it again, with the roster.")
    if not len(paper.variants) <= count <= len(roster):
        have = f"the paper has {counted(len(paper.variants), 'variant')}, and the roster {len(roster)} students"
        raise UsageError(f"{have}, so it cannot have {counted(count, 'version')}.")
    firsts = [
        variant.model_copy(update=owner_fields(student, student.id) | {"version": variant.id if versions else None})
        for variant, student in zip(extend(paper, catalogue, count).paper.variants, roster, strict=False)
    ]
    earlier = dict.fromkeys([*paper.earlier, paper.code], ())
    return paper.changed(variants=dealt(firsts, roster[count:]), earlier=earlier, code=code_for(secrets.token_hex()))


class _Setter:
    """Sets variants in order, each avoiding the numbers of those before it."""

    def __init__(
        self,
        blueprint: Blueprint,
        places: Sequence[Place],
        seed: str,
        existing: Sequence[Variant] = (),
        models: Sequence[Question] = (),
        verify: Verify = Solved.verify,
    ) -> None:
        self._blueprint, self._places, self._seed, self._models = blueprint, places, seed, models
        self._variants, self._verify = list(existing), verify
        # Statements can give way to what a template always prints. Beyond that, ids decide and places do not.
        ranks = [(place.skill.profile.kind == "concept", place.item.id) for place in places]
        self._order = sorted(range(len(places)), key=ranks.__getitem__)
        self._taken = {question.identity for variant in existing for question in variant.questions}
        self._misses: Counter[int] = Counter()

    def add(self, takers: Takers, track: Tracker) -> tuple[Variant, ...]:
        count = takers if isinstance(takers, int) else len(takers)
        ids = free_ids(self._variants, count, len(self._places))
        owners = [{}] * count if isinstance(takers, int) else [owner_fields(s, s.id) for s in takers]
        for id, owner, draft in zip(ids, owners, self._drafts(ids, track), strict=True):
            self._variants.append(Variant(id=id, questions=self._distinct(id, draft), **owner))
            self._models = self._models or self._variants[0].questions
        return tuple(self._variants)

    def _drafts(self, ids: Sequence[str], track: Tracker) -> Iterator[list[Question]]:
        """Each without regard to the others. The first goes alone, since it settles the forms and loads torch."""
        yield from map(self._draft, ids[:1])
        yield from in_parallel(self._draft, ids[1:], track, "Setting papers", chunk=5)

    def _draft(self, variant: str) -> list[Question]:
        """The first variant shows that the plan can be met. Where a later one is stuck, that place goes first."""
        order = self._order
        for _ in range(_REORDERINGS if self._models else 0):
            try:
                return self._in_order(variant, order)
            except _StuckError as stuck:
                order = [*dict.fromkeys([stuck.suspects[0], *order])]
        return self._in_order(variant, order)

    def _in_order(self, variant: str, order: Sequence[int]) -> list[Question]:
        questions: dict[int, Question] = {}
        ruled_out: set[str] = set()
        for number in order:
            try:
                questions[number] = self._question(number, (variant,), ruled_out, frozenset())
            except ExhaustedError as error:
                stuck = _StuckError(str(error))
                stuck.suspects = [number, *self._in_the_way(number, variant, questions)]
                raise stuck from error
            ruled_out |= questions[number].rules_out
        return [questions[number] for number in range(len(questions))]

    def _in_the_way(self, number: int, variant: str, drawn: Mapping[int, Question]) -> list[int]:
        """The places that print or ask a named fact; first those that clash with what this one would be alone."""
        facts: set[str] = set()
        with suppress(ExhaustedError):
            alone = self._question(number, (variant,), frozenset(), frozenset())
            facts = exposure(alone.reveals, alone.hinges_on)
        suspects = (place for place, question in reversed([*drawn.items()]) if question.reveals or question.hinges_on)
        return sorted(suspects, key=lambda place: drawn[place].rules_out.isdisjoint(facts))

    def _distinct(self, variant: str, draft: list[Question]) -> tuple[Question, ...]:
        """Draws again whatever another student already has."""
        for number in self._order:
            question = draft[number]
            # After several long searches in a row have found nothing new, the item has run out.
            if question.identity in self._taken and question.is_drawn and self._misses[number] < 3:
                others = {mark for other in draft if other is not question for mark in other.rules_out}
                with suppress(ExhaustedError):  # the others leave it no choice, so the repeat stands
                    draft[number] = self._question(number, (variant, "again"), others, self._taken)
                self._misses[number] = self._misses[number] + 1 if draft[number].identity in self._taken else 0
            self._taken.add(draft[number].identity)
        return tuple(draft)

    def _question(self, number: int, stream: tuple[str, ...], forbid: Set[str], avoid: Set[str]) -> Question:
        place, like = self._places[number], self._models[number] if self._models else None
        with located(self._blueprint, place.where):
            rng = Rng(self._seed, *stream, place.item.id)
            return question_for(place, rng, like, forbid, avoid, verify=self._verify)
