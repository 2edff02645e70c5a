"""One question for one place."""

from collections.abc import Set
from pathlib import Path

from drills.answers.tolerance import takes_in_zero, too_wide, with_tolerance
from drills.authoring.fixed.skill import FixedSkill
from drills.authoring.skills import Request
from drills.authoring.solved import Solved, Verify
from drills.model.question import Question
from drills.model.weighting import with_parts_worth, worth
from drills.papers.catalogue import Catalogue
from drills.papers.item import Item
from drills.papers.plan import Place
from drills.papers.rewording import reworded
from drills.support.errors import UsageError
from drills.support.rng import Rng

_TRIES_UNDER_A_TOLERANCE = 20


def place_of(item: Item, question: Question, number: int, catalogue: Catalogue) -> Place:
    """From a paper's own question: planning again could choose otherwise once the catalogue has grown."""
    skill = FixedSkill(item.question, Path()) if item.question else catalogue.skills.get(question.template)
    if skill is None:
        raise UsageError(
            f"the paper's template '{question.template}' is not built in. "
            "Add the --from, or the --model and --input, that the paper was made with."
        )
    catch_all = len(question.options) > len(question.statements) if question.statements else None
    return Place(
        item, f"question {number}", skill, question.form, question.type, question.marks, question.section, catch_all
    )


def question_for(
    place: Place,
    rng: Rng,
    like: Question | None,
    forbid: Set[str],
    avoid: Set[str],
    old: Question | None = None,
    verify: Verify = Solved.verify,
) -> Question:
    """With the item's rewordings, and its marks shared as in `old`, whose place it takes, or else as in `like`."""
    item, weighted = place.item, old or like
    forbid = {*forbid, *item.excluded}
    request = Request(place.type, place.form, item.givens, like, place.catch_all, forbid, avoid, verify)
    question = _with_its_range(place, rng, request)
    if weighted and len(weighted.parts) == len(question.parts):
        question = with_parts_worth(question, [part.marks for part in weighted.parts])
    question = worth(question, place.marks).model_copy(update={"section": place.section})
    item = item.model_copy(update={"rewordings": tuple(each for each in item.rewordings if not each.only)})
    for done, rewording in enumerate(item.rewordings):
        question = reworded(
            question, rewording, place.skill, item.model_copy(update={"rewordings": item.rewordings[:done]})
        )
    return question


def _with_its_range(place: Place, rng: Rng, request: Request) -> Question:
    """Under a slot's tolerance, a draw whose range leaves out 0 and, if one comes soon, every named mistake."""
    tolerance, usable = place.item.tolerance, None
    if tolerance is None:
        return place.skill.question(rng, request)
    for _ in range(_TRIES_UNDER_A_TOLERANCE):
        question = place.skill.question(rng, request)
        parts = tuple(with_tolerance(part, tolerance) for part in question.parts)
        if not any(map(takes_in_zero, parts)):
            usable = question.model_copy(update={"parts": parts})
            if [part.mistakes for part in parts] == [part.mistakes for part in question.parts]:
                break
    if usable is None:
        raise too_wide(tolerance)
    return usable
