"""Vetting and editing a paper."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from pydantic import ValidationError

from drills.app.models import ModelQuestions, require_its_model
from drills.app.papers import catalogue_with
from drills.app.watching import LOGGED, Watcher
from drills.authoring.givens import as_text
from drills.model.question import Question, QuestionType
from drills.papers.blueprint import Slot
from drills.papers.editing import altering, redrawing
from drills.papers.editing.draft import Draft
from drills.papers.editing.survey import Survey, survey
from drills.papers.item import Rewording
from drills.papers.paper import Box, Paper
from drills.support.errors import UsageError
from drills.support.schema import describe


def surveys(paper: Paper, question: int | str | None = None) -> list[Survey]:
    """Of one question across the class, or of each."""
    indices = range(len(paper.items)) if question is None else [_box(paper, question).number - 1]
    return [survey(paper, index) for index in indices]


def is_an_edit(options: Mapping[str, object]) -> bool:
    """Whether these options of `edit_paper` ask for a change. Marks of 0 and an empty `replace` do."""
    changes = (value for name, value in options.items() if name not in ("variants", "students", "folders"))
    return any(value is not None and value is not False and value != () for value in changes)


def edit_paper(
    paper: Paper,
    question: int | str | None = None,
    *,
    variants: Sequence[str] = (),
    students: Sequence[str] = (),
    redraw: bool = False,
    replace: str | None = None,
    add: str | None = None,
    form: str | None = None,
    type: QuestionType | None = None,
    givens: Mapping[str, object] | None = None,
    reword: Iterable[tuple[str, str]] = (),
    key: str | None = None,
    marks: float | Fraction | None = None,
    move: int | None = None,
    remove: bool = False,
    veto: Sequence[str] = (),
    heading: Mapping[str, object] | None = None,
    folders: Iterable[str | Path] = (),
    model: ModelQuestions | None = None,
    watcher: Watcher = LOGGED,
) -> Paper:
    """What `drills edit` makes, under a new code. Several edits to the one question are made in this order."""
    require_its_model(paper, model)
    draft = Draft(paper, paper.chosen(variants, students), lambda: catalogue_with(folders, model))
    replace, reword = "" if replace is None and add is None and (form or type) else replace, [*reword]
    settings = [redraw, replace is not None, add is not None, remove]
    changes = [givens, reword, key is not None, marks is not None, move is not None]
    if sum(settings) > 1 or (remove and any(changes)):
        raise UsageError("choose one of --redraw, --replace, --add and --remove; the last goes with no other edit.")
    if veto and not draft.is_for_all:
        raise UsageError("a statement is vetoed for the whole paper. For one variant, use --redraw.")
    try:
        for statement in veto:
            redrawing.veto(draft, statement)
        if any([*settings, *changes]):
            box = _box(paper, question, may_be_new=add is not None)
            _set(draft, box, redraw, replace, add, redrawing.Wanted("", form, type))
            _alter(draft, box, givens or {}, reword, key, marks)
            _place(draft, box, move, remove)
        edited = draft.finished(heading or {})
    except ValidationError as error:
        raise UsageError(describe(error, Question).removeprefix("parts 1: ")) from error
    for note in draft.notes:
        watcher.note(note)
    return edited


def _box(paper: Paper, question: int | str | None, *, may_be_new: bool = False) -> Box:
    count = len(paper.items)
    if question is None and may_be_new:
        return Box(count + 1)
    if not (found := re.fullmatch(r"q?(\d{1,4})\(?([a-z]?)\)?", str(question).strip().lower())):
        raise UsageError("name the question, as in -q 3, or one of its parts, as in -q 3b.")
    box = Box(int(found[1]), found[2])
    if not 1 <= box.number <= count + may_be_new or (box.label and box not in paper.boxes):
        raise UsageError(f"there is no question {box}; the paper has {', '.join(map(str, paper.boxes))}.")
    return box


def _set(draft: Draft, box: Box, redraw: bool, replace: str | None, add: str | None, wanted: redrawing.Wanted) -> None:
    if redraw:
        redrawing.redraw(draft, _whole(box))
    elif add is not None:
        redrawing.add_question(draft, _whole(box), wanted._replace(template=add))
    elif replace is not None:
        redrawing.replace_question(draft, _whole(box), wanted._replace(template=replace))


def _alter(
    draft: Draft,
    box: Box,
    givens: Mapping[str, object],
    reword: Sequence[tuple[str, str]],
    key: str | None,
    marks: float | Fraction | None,
) -> None:
    index = box.number - 1
    if givens:
        altering.set_givens(draft, index, {name: as_text(value) for name, value in givens.items()})
    for old, new in reword:
        altering.reword(draft, index, Rewording(old=old, new=new))
    if key is not None:
        altering.set_key(draft, index, box.label, key)
    if marks is not None:
        altering.re_mark(draft, index, box.label, Slot.model_validate({"marks": marks}).marks or Fraction())


def _place(draft: Draft, box: Box, move: int | None, remove: bool) -> None:
    if move is not None:
        altering.move(draft, _whole(box), move)
    if remove:
        altering.remove(draft, _whole(box))


def _whole(box: Box) -> int:
    if box.label:
        raise UsageError(f"that is done to a whole question, so write -q {box.number}.")
    return box.number - 1
