"""Questions that their author wrote whole: true or false with a reason, and written ones."""

from collections.abc import Iterator

from drills.answers.key import LETTERS, KnownMistake, RubricPoint
from drills.authoring.concepts.assembly import is_free, question_of
from drills.authoring.concepts.bank import Group, Statement, TrueOrFalse, name_of
from drills.authoring.skills import Offer, Request
from drills.model.question import Part, Question
from drills.support.rng import Rng

_VERSIONS = 6  # of each statement's options, among which one may be found that no other student has


def true_or_false(group: Group, form: Offer, rng: Rng, request: Request) -> Iterator[Question]:
    for each in rng.shuffled(group.true_or_false * _VERSIONS):
        if is_free(each.option(each.because), request):
            reasons = (each.because, rng.choice(each.not_because), *rng.sample(each.opposite, 2))
            # Those that say true come first, so the key's place hangs on the truth alone.
            options = sorted(
                rng.shuffled(map(each.option, reasons)), key=lambda option: option.text.startswith("False")
            )
            stem = f"True or false, and why?\n\n{each.statement}"
            if all(is_free(option, request) for option in options):
                yield question_of(group, form, stem, _verdict_part(each, options, form), options)


def _verdict_part(each: TrueOrFalse, options: list[Statement], form: Offer) -> Part:
    lettered = dict(zip(LETTERS, options, strict=False))
    return Part(
        type="mcq",
        answer="choice",
        marks=form.marks,
        options=tuple(option.text for option in options),
        key=next(letter for letter, option in lettered.items() if option.true),
        mistakes=tuple(
            KnownMistake(id=option.id, message=f"Of “{each.statement}” you said: “{option.text}”", key=letter)
            for letter, option in lettered.items()
            if not option.true
        ),
        solution=tuple(
            f"**({letter}) is right.** {option.reason}" if option.true else f"**({letter}) is wrong.**"
            for letter, option in lettered.items()
        ),
        rulings=len(options),
    )


def written(group: Group, form: Offer, request: Request) -> Iterator[Question]:
    """A whole class gets the same one, so that one rubric serves its marker."""
    each = next(each for each in group.written if each.id == form.id)
    statement = Statement(name_of(each.question), each.question, True, "", each.states)
    rubric = tuple(RubricPoint(text=point.text, marks=point.marks) for point in each.rubric)
    if is_free(statement, request):
        part = Part(type="written", answer="rubric", key="", marks=form.marks, rubric=rubric, solution=(each.answer,))
        yield question_of(group, form, each.question, part, [statement])
