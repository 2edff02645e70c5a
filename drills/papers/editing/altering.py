"""Edits that keep the questions, and change their order, marks, words or givens."""

from collections.abc import Mapping
from fractions import Fraction

from drills.model.question import Question, exposure
from drills.model.weighting import with_parts_worth, worth
from drills.papers.editing.draft import Draft
from drills.papers.item import Rewording
from drills.papers.rewording import lasting, reworded, says, texts_of, with_givens, with_key
from drills.papers.setting import place_of
from drills.papers.slot_givens import named_alike
from drills.render.typst import to_typst
from drills.support.errors import RenderError, UsageError
from drills.support.numbers import counted


def move(draft: Draft, index: int, number: int) -> None:
    """It joins the section of the question whose number it takes."""
    draft.require_all("moved")
    if not 1 <= number <= len(draft.items):
        raise UsageError(f"there is no place {number}; the paper has {counted(len(draft.items), 'question')}.")
    draft.items.insert(number - 1, draft.items.pop(index))
    for questions in draft.questions.values():
        section = questions[number - 1].section
        questions.insert(number - 1, questions.pop(index).model_copy(update={"section": section}))
    draft.notes.append(f"Question {index + 1} is now question {number}.")


def remove(draft: Draft, index: int) -> None:
    draft.require_all("removed")
    if len(draft.items) == 1:
        raise UsageError("that is the paper's only question, so it cannot be removed.")
    draft.notes.append(f"Removed question {index + 1}, {draft.typical(index).template}.")
    del draft.items[index]
    for questions in draft.questions.values():
        del questions[index]


def re_mark(draft: Draft, index: int, label: str, marks: Fraction) -> None:
    """Of the part with this label, or else of the whole."""
    draft.require_all("re-marked")
    typical = draft.typical(index)
    parts = worth(typical, marks).parts if not label else typical.parts
    shares = [marks if label and part.label == label else part.marks for part in parts]
    for questions in draft.questions.values():
        questions[index] = with_parts_worth(questions[index], shares)
    draft.notes.append(f"Question {index + 1}{label} is now worth {counted(marks, 'mark')}.")


def reword(draft: Draft, index: int, rewording: Rewording) -> None:
    versions = [version for version in draft.chosen if says(draft.questions[version][index], rewording.old)]
    if not versions or not rewording.old.strip():
        refusal = UsageError(f"question {index + 1} does not have the words {rewording.old[:60]!r}. It is written:")
        for text in texts_of(draft.questions[draft.chosen[0]][index]):
            refusal.add_note(f"  {' '.join(text.split())}")
        raise refusal
    unchecked = worked = 0
    for version in versions:
        old = draft.questions[version][index]
        new = reworded(old, rewording, draft.catalogue.skills.get(old.template), draft.item_for(index, version))
        _put(draft, index, version, new)
        unchecked, worked = unchecked + (new.check == "none" != old.check), worked + (new.givens != old.givens)
    draft.note_rewording(index, rewording)
    draft.notes.append(
        f"Reworded question {index + 1} in {len(versions)} of {counted(len(draft.questions), 'variant')}."
    )
    if worked:
        draft.notes.append(
            f"Its numbers changed, so it was worked and witnessed again in {counted(worked, 'variant')}."
        )
    if unchecked:
        draft.notes.append(
            "The change may alter its answer, so the key, which is as it was, is now unchecked in "
            f"{counted(unchecked, 'variant')}. If it is no longer right, give the --key, or undo this and change the "
            "given with --set."
        )


def set_givens(draft: Draft, index: int, givens: Mapping[str, str]) -> None:
    items = {version: draft.item_for(index, version) for version in draft.chosen}
    skills = {
        v: place_of(item, draft.questions[v][index], index + 1, draft.catalogue).skill for v, item in items.items()
    }
    givens = named_alike(skills.values(), givens, draft.notes.append)
    for version, item in items.items():
        _put(draft, index, version, with_givens(draft.questions[version][index], givens, skills[version], item))
    draft.note_in_item(
        index, givens=draft.items[index].givens | dict(givens), rewordings=lasting(draft.items[index].rewordings)
    )
    draft.notes.append(f"Question {index + 1} was worked again with these givens.")


def set_key(draft: Draft, index: int, label: str, key: str) -> None:
    questions = {version: draft.questions[version][index] for version in draft.chosen}
    if len({(q.printed, *(part.options for part in q.parts)) for q in questions.values()}) > 1:
        advice = " For all, change its TOML, and --replace it by its own id." * bool(draft.items[index].question)
        raise UsageError(f"the variants differ in numbers or options, so name the one --variant of this key.{advice}")
    for version, question in questions.items():
        _put(draft, index, version, with_key(question, label, key))
    is_fixed, rekeyed = bool(draft.items[index].question), draft.questions[draft.chosen[0]][index]
    draft.note_in_item(index, **{"question": rekeyed, "rewordings": ()} if is_fixed else {})
    draft.notes.append(f"The key of question {index + 1}{label} is now yours, and the old working is gone.")


def _put(draft: Draft, index: int, version: str, question: Question) -> None:
    question = Question.model_validate(question.model_dump())  # new words have met no limit yet
    try:
        for text in texts_of(question):
            to_typst(text)
    except RenderError as error:
        raise UsageError(f"the new wording cannot be printed: {error}") from error
    if any(len({*part.options}) < len(part.options) for part in question.parts):
        raise UsageError(f"two options of question {index + 1} would be the same.")
    facts = {question.identity, *exposure(question.reveals, question.hinges_on)}
    if question.givens != draft.questions[version][index].givens and facts & draft.ruled_out(index, version):
        raise UsageError(f"in variant {version} it would then repeat another question, or give its answer away.")
    draft.questions[version][index] = question
