"""Edits that set other questions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from drills.answers.kinds import KINDS
from drills.authoring.concepts.bank import fact_named
from drills.authoring.skills import ExhaustedError
from drills.model.question import Question, QuestionType
from drills.papers.blueprint import MOST_QUESTIONS, Blueprint, Section, Slot
from drills.papers.editing.draft import Draft
from drills.papers.editing.survey import statements_of
from drills.papers.item import Item
from drills.papers.plan import Choice, Place, plan, slot_of
from drills.papers.setting import place_of, question_for
from drills.support.errors import UsageError
from drills.support.numbers import counted

_MOST_TRIED = 40


class Wanted(NamedTuple):
    """Of a question to come. Whatever is not said is chosen."""

    template: str = ""
    form: str | None = None
    type: QuestionType | None = None


def redraw(draft: Draft, index: int) -> None:
    """In all variants the first settles the amount of work anew; in one, the others have settled it."""
    before = [draft.questions[version][index] for version in draft.chosen]
    taken = {questions[index].identity for questions in draft.questions.values()}
    models: dict[tuple[str, str], Question] = {}
    for version in draft.chosen:
        own = draft.questions[version][index]
        like = models.get((own.template, own.form)) if draft.is_for_all else own
        models.setdefault((own.template, own.form), _set_again(draft, index, version, like, taken))
    if not draft.is_for_all and _boxes(draft.questions[draft.chosen[0]][index]) != _boxes(before[0]):
        raise UsageError("no other question of this template takes the same answer boxes. Redraw it for everyone.")
    if all(old.identity == draft.questions[v][index].identity for v, old in zip(draft.chosen, before, strict=True)):
        raise UsageError(f"{before[0].template} has no other numbers or statements to give here. Use --replace.")


def veto(draft: Draft, statement: str) -> None:
    """In the whole paper and for good, with the statement that contradicts it."""
    questions = (question for each in draft.questions.values() for question in each)
    texts = [(each.fact, each.text) for question in questions for each in statements_of(question)]
    fact = fact_named(statement, texts, "on this paper")
    draft.items = [item.model_copy(update={"excluded": (*item.excluded, fact)}) for item in draft.items]
    taken = {question.identity for each in draft.questions.values() for question in each}
    places = [(v, i, q) for v, each in draft.questions.items() for i, q in enumerate(each) if fact in q.rules_out]
    for version, index, question in places:
        try:
            _set_again(draft, index, version, question, taken)
        except ExhaustedError as error:
            raise UsageError(f"without that statement, {error} Use --replace on question {index + 1}.") from error
    draft.notes.append(f"Vetoed {fact}, and drew {counted(len(places), 'question')} again: {dict(texts)[fact]}")


def _set_again(draft: Draft, index: int, version: str, like: Question | None, taken: set[str]) -> Question:
    own = draft.questions[version][index]
    place = place_of(draft.item_for(index, version), own, index + 1, draft.catalogue)
    question = question_for(place, draft.rng(index, version), like, draft.ruled_out(index, version), taken, own)
    draft.questions[version][index] = question
    taken.add(question.identity)
    return question


def replace_question(draft: Draft, index: int, wanted: Wanted) -> None:
    """It keeps its marks, and its type if it can."""
    old = draft.questions[draft.chosen[0]][index]
    if old.type == "written":
        draft.require_all("given another rubric")
    place = _fill(draft, index, _slots_to_try(draft, index, old, wanted), old.marks, old.section, old)
    turned_down = (*draft.items[index].excluded, *[old.template] * (old.template != place.skill.profile.id))
    draft.note_in_item(index, **dict(place.item) | {"excluded": turned_down})
    draft.notes.append(f"Question {index + 1} is now {place.skill.profile.id}, as {place.type.upper()}.")


def add_question(draft: Draft, index: int, wanted: Wanted) -> None:
    draft.require_all("added")
    if len(draft.items) == MOST_QUESTIONS:
        raise UsageError(f"the paper would have {MOST_QUESTIONS + 1} questions; the limit is {MOST_QUESTIONS}.")
    neighbour = min(index, len(draft.items) - 1)
    beside, excluded = draft.typical(neighbour), draft.items[neighbour].excluded
    draft.items.insert(index, Item(id=f"added-{draft.paper.code.lower()}", excluded=excluded))
    for questions in draft.questions.values():
        questions.insert(index, beside)
    place = _fill(draft, index, [_named(wanted)], None, beside.section, None)
    draft.items[index] = place.item
    draft.notes.append(f"Question {index + 1} is {place.skill.profile.id}, as {place.type.upper()}.")


def _named(wanted: Wanted) -> Slot:
    return Slot.model_validate({"template": wanted.template, "form": wanted.form or (), "type": wanted.type or ()})


def _slots_to_try(draft: Draft, index: int, old: Question, wanted: Wanted) -> list[Slot]:
    """With no template named: what its own slot allows, and else its topic."""
    same_type = {"type": (wanted.type or old.type,)}
    if wanted.template or wanted.form:
        named = _named(wanted._replace(template=wanted.template or old.template))
        return [named.model_copy(update=same_type), named]
    if old.topic not in draft.catalogue.topics:
        raise UsageError(f"name the template to put in place of {old.template}, or give its --from or --model.")
    used = {q.template for version in draft.chosen for q in draft.questions[version]} | {*draft.items[index].excluded}
    own = slot_of(draft.items[index], draft.paper.blueprint)
    unwanted = tuple(used.union(own.exclude_template if own else ()) & draft.catalogue.skills.keys())
    changes = {**same_type, "count": 1, "exclude_template": unwanted}
    topic = Slot(topic=(old.topic,), kind="concept" if old.statements else "numeric")
    return [slot.model_copy(update=changes) for slot in (own, topic) if slot]


def _fill(
    draft: Draft, index: int, slots: Sequence[Slot], marks: Fraction | None, section: str, old: Question | None
) -> Place:
    """With the first question that can stand beside the others in every chosen version."""
    refusal = UsageError("")
    for slot in slots:
        try:
            for place in _places(draft, index, slot):
                try:
                    return _set_all(draft, index, replace(place, marks=marks or place.marks, section=section), old)
                except ExhaustedError as error:
                    refusal = error
        except UsageError as error:
            refusal = refusal if isinstance(refusal, ExhaustedError) else error
    advice = "" if slots[-1].template else " Name the template to put there."
    raise UsageError(f"nothing fits question {index + 1}: {refusal}{advice}")


def _places(draft: Draft, index: int, slot: Slot) -> Iterator[Place]:
    barred: set[Choice] = set()
    blueprint, own = Blueprint(section=(Section(slot=(slot,)),)), draft.items[index]
    while len(barred) < _MOST_TRIED:
        (place,) = plan(blueprint, draft.catalogue, draft.paper.seed + draft.paper.code, barred)
        barred.add(place.choice)
        excluded = tuple(dict.fromkeys([*own.excluded, *place.item.excluded]))
        yield replace(place, item=place.item.model_copy(update={"id": own.id, "excluded": excluded}))


def _set_all(draft: Draft, index: int, place: Place, old: Question | None) -> Place:
    found: dict[str, Question] = {}
    for version in draft.chosen:
        like, taken = next(iter(found.values()), None), {question.identity for question in found.values()}
        forbid, others = draft.ruled_out(index, version), None if draft.is_for_all else old
        found[version] = question_for(place, draft.rng(index, version), like, forbid, taken, others)
        if others and _boxes(found[version]) != _boxes(others):
            raise ExhaustedError("in one variant, the new question must take the same answer boxes as the old.")
    for version, question in found.items():
        draft.questions[version][index] = question
    return place


def _boxes(question: Question) -> list[object]:
    """As they are on an answer sheet, where a number is a number, whole or not."""
    sizes = ([*map(len, KINDS[part.answer].cells(part))] for part in question.parts)
    kinds = ((part.type, len(part.options), part.answer in ("whole", "decimal")) for part in question.parts)
    return [*zip(kinds, sizes, strict=True)]
