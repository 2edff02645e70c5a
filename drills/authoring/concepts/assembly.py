"""Assembles a group's statements into questions.

The key is drawn first and statements are then found to fit it, so that no option is a better guess than another.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from drills.answers.key import LETTERS, KnownMistake
from drills.authoring.claims import STATEMENTS, truth_pattern
from drills.authoring.concepts.bank import SCENARIO, Fact, Group, Statement
from drills.authoring.skills import Offer, Request
from drills.model.question import Part, Question, exposure
from drills.render.markup import continued
from drills.support.rng import Rng

CATCH_ALLS = ("All of the above", "None of the above")
_TRIES = 60
_WHICH_ONE, _WHICH_ONES = "Which statement about", "Which of these statements about"
_ALL_HOLD, _EVERY = "Choose (D) if (A), (B) and (C) all hold.", "Choose every answer that holds."

_Style = Literal["mcq", "msq", "catch-all"]


@dataclass(frozen=True)
class _Form:
    """One way to ask: which facts, and whether the student picks the true ones or the false."""

    facts: Sequence[Fact]
    seeks: bool = True
    why: str = ""


@dataclass(frozen=True)
class _Draft:
    form: _Form
    statements: list[Statement]
    style: _Style

    @property
    def picks(self) -> list[bool]:
        """Which options make up the key."""
        sought = [statement.true == self.form.seeks for statement in self.statements]
        if self.style != "catch-all":
            return sought
        return [*(pick and not all(sought) for pick in sought), all(sought), not any(sought)]


def questions(group: Group, offer: Offer, rng: Rng, request: Request) -> Iterator[Question]:
    # Everyone in a slot gets as many options, so that a guess is worth the same to all.
    catch_all = len(request.like.options) > len(request.like.statements) if request.like else request.catch_all
    for _ in range(_TRIES):
        five = rng.chance(0.25) if catch_all is None else catch_all
        style: _Style = "msq" if request.type == "msq" else "catch-all" if five else "mcq"
        sought = _sought(style, rng)
        for form in rng.shuffled(_forms(group, offer, style)):
            if statements := _fitting(form, [pick == form.seeks for pick in sought], rng, request):
                draft = _Draft(form, statements, style)
                yield question_of(group, offer, _stem(group, draft), _part(draft, offer), statements)
                break


def question_of(group: Group, offer: Offer, stem: str, part: Part, statements: Sequence[Statement]) -> Question:
    facts = tuple(sorted({fact for statement in statements for fact in statement.states}))
    return Question(
        template=group.id,
        topic=group.topic,
        form=offer.id,
        stem=stem,
        parts=(part,),
        statements=tuple(statement.id for statement in statements),
        check="source",
        reveals=facts,
        hinges_on=facts,
    )


def _forms(group: Group, offer: Offer, style: _Style) -> list[_Form]:
    if offer.id == SCENARIO:
        return [_Form(each.option, why=each.stem) for each in group.scenario]
    # "Which is false?" beside "None of the above" would be a test of double negatives.
    seeking = (True, True) if style == "catch-all" else (True, True, False)
    return [*(_Form(group.fact, seeks) for seeks in seeking), *(_Form(why.option, why=why.stem) for why in group.why)]


def _part(draft: _Draft, offer: Offer) -> Part:
    lettered = list(zip(LETTERS, draft.statements, strict=False))
    type: Literal["mcq", "msq"] = "msq" if draft.style == "msq" else "mcq"
    return Part(
        type=type,
        marks=offer.marks_as(type),
        options=(*(s.text for s in draft.statements), *(CATCH_ALLS if draft.style == "catch-all" else ())),
        key=",".join(letter for letter, pick in zip(LETTERS, draft.picks, strict=False) if pick),
        answer="choice",
        mistakes=tuple(_misconception(s, letter, draft.form) for letter, s in lettered if s.true != draft.form.seeks),
        solution=tuple(f"**({letter}) is {_verdict(s, draft.form)}.** {s.reason}" for letter, s in lettered),
        rulings=len(lettered),
    )


def _stem(group: Group, draft: _Draft) -> str:
    truth = "true" if draft.form.seeks else "**false**"
    stem = draft.form.why or (
        f"{_WHICH_ONES} {group.about} are {truth}?"
        if draft.style == "msq"
        else f"{_WHICH_ONE} {group.about} is {truth}?"
    )
    if draft.style == "catch-all":
        return continued(stem, _ALL_HOLD)
    return continued(stem, _EVERY) if draft.form.why and draft.style == "msq" else stem


def own_stem(question: Question) -> str:
    """The stem without which its options mean nothing; none for plain statements."""
    is_plain = not question.options or question.stem.startswith((_WHICH_ONE, _WHICH_ONES))
    return "" if is_plain else question.stem.removesuffix(_ALL_HOLD).removesuffix(_EVERY).strip()


def _sought(style: str, rng: Rng) -> list[bool]:
    """For each statement, whether it is what the stem asks for."""
    if style == "msq":
        return truth_pattern(rng, STATEMENTS)
    if style == "mcq":
        return rng.shuffled([True, False, False, False])
    key = rng.integer(0, 4)
    return [key in (place, 3) for place in range(3)]


def _fitting(form: _Form, truths: list[bool], rng: Rng, request: Request) -> list[Statement] | None:
    """Unused statements with these truth values, each from a fact of its own."""
    options = (fact.statement(bool(fact.true), form.why) for fact in form.facts if form.why)
    if any(option and option.fact in request.forbid for option in options):
        return None  # the paper already has this stem
    unused = rng.shuffled(form.facts)
    found = []
    for true in truths:
        offers = ((fact, fact.statement(true, form.why)) for fact in unused)
        fitting = next(((f, s) for f, s in offers if s and is_free(s, request)), None)
        if fitting is None:
            return None
        unused.remove(fitting[0])
        found.append(fitting[1])
    return found


def is_free(statement: Statement, request: Request) -> bool:
    return request.forbid.isdisjoint([statement.fact, *exposure(statement.states, statement.states)])


def _verdict(statement: Statement, form: _Form) -> str:
    return ("right" if statement.true else "wrong") if form.why else str(statement.true).lower()


def _misconception(statement: Statement, letter: str, form: _Form) -> KnownMistake:
    belief = "as the reason" if form.why else "as false" if statement.true else "as true"
    return KnownMistake(id=statement.id, message=f"You took this {belief}: “{statement.text}”", key=letter)
