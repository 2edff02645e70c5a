"""Making a paper, and adding students to it."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from drills.app.hiding import less_hidden
from drills.app.models import ModelQuestions, require_its_model
from drills.app.saving import Destination, Saved, save_new
from drills.app.watching import LOGGED, Watcher
from drills.authoring.aside import witnessed_aside
from drills.authoring.drawing import TemplateSkill
from drills.authoring.solved import Solved, Verify
from drills.model.question import QuestionType
from drills.papers import generate
from drills.papers.blueprint import Blueprint
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import load_catalogue
from drills.papers.paper import Paper
from drills.papers.requests import USUAL_COUNT, requested_blueprint, with_heading
from drills.papers.slot_givens import with_field_names
from drills.papers.students import Student
from drills.support.errors import UsageError
from drills.support.numbers import counted


def make_paper(
    blueprint: str | Path | None = None,
    *,
    topics: Sequence[str] = (),
    templates: Sequence[str] = (),
    types: Sequence[QuestionType] = (),
    difficulties: Sequence[int] = (),
    count: int | None = None,
    weak: bool = False,
    personal: bool = False,
    variants: int | None = None,
    roster: str | Path | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    seed: int | str | None = None,
    folders: Iterable[str | Path] = (),
    model: ModelQuestions | None = None,
    watcher: Watcher = LOGGED,
    verify: Verify = Solved.verify,
    **heading: Any,
) -> Paper:
    """What `drills paper` makes. `heading` takes title, course, date, duration, instructions and marking.

    A `personal` paper leaves out what its maker has hidden, unless it has a seed or several variants.
    """
    takers = _takers(variants, roster, id_column, encoding, watcher)
    catalogue, name = catalogue_with(folders, model, blueprint), str(blueprint) if blueprint else None
    if weak:
        plan = _for_weak_skills(catalogue, name, topics, templates, types, count, difficulties)
    elif model and not (name or topics or templates):
        plan = _for_a_model(catalogue, model, types, count, difficulties)
    else:
        plan = requested_blueprint(catalogue, name, topics, templates, types, count, difficulties)
    if personal and seed is None and takers is None:
        plan = less_hidden(plan, catalogue, templates, watcher)
    plan, seed = with_heading(plan, heading), None if seed is None else str(seed)
    plan = with_field_names(plan, catalogue, watcher.note)
    return generate.generate(plan, catalogue, seed, 1 if takers is None else takers, watcher.track, variants, verify)


def make_and_save(to: Destination, watcher: Watcher, **wanted: Any) -> Saved:
    """One paper is drawn and printed while torch loads, which is most of its time. A class fills the cores anyway."""
    to.check()
    is_large_or_loaded = any(wanted.get(name) for name in ("variants", "roster", "model"))
    with nullcontext(Solved.verify) if is_large_or_loaded else witnessed_aside() as verify:
        paper = make_paper(**wanted, watcher=watcher, verify=verify)
        pdfs = to.pdfs_of(paper, watcher)
    return save_new(paper, to, pdfs)


def extend_paper(
    paper: Paper,
    *,
    variants: int | None = None,
    roster: str | Path | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    folders: Iterable[str | Path] = (),
    model: ModelQuestions | None = None,
    watcher: Watcher = LOGGED,
) -> Paper:
    """With a variant for each newcomer to `roster`, or with `variants` in all. No question that exists changes."""
    if roster and variants not in (None, len(paper.versions) if paper.variants[0].version else None):
        raise UsageError("late students get papers of the same kind as the others, so leave out --variants.")
    takers = _takers(variants, roster, id_column, encoding, watcher)
    if takers is None:
        raise UsageError("--extend needs the longer --roster, or a larger number of --variants.")
    require_its_model(paper, model)
    extension = generate.extend(paper, catalogue_with(folders, model), takers, watcher.track)
    for change in extension.changes:
        watcher.note(change)
    return extension.paper


def rostered(
    paper: Paper,
    *,
    roster: Path,
    variants: int | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    folders: Iterable[str | Path] = (),
    watcher: Watcher = LOGGED,
) -> Paper:
    """A paper that was made without a roster, now with a variant for each student, or `variants` dealt among them."""
    require_its_model(paper, None)
    students = _students(roster, id_column, encoding, watcher)
    return generate.with_roster(paper, load_catalogue(folders), students, variants)


def is_a_mock(paper: Paper, *, is_an_exam: bool, printed: bool) -> bool:
    """Whether its maker most likely means to sit it."""
    return len(paper.variants) == 1 and not printed and (is_an_exam or paper.blueprint.duration is not None)


def _takers(
    variants: int | None, roster: str | Path | None, id_column: str | None, encoding: str | None, watcher: Watcher
) -> generate.Takers | None:
    if roster is None:
        if id_column or encoding:
            raise UsageError("--id-column and --encoding say how to read a --roster.")
        return variants
    return _students(Path(roster), id_column, encoding, watcher)


def _students(roster: Path, id_column: str | None, encoding: str | None, watcher: Watcher) -> list[Student]:
    from drills.classroom.roster import read_roster
    from drills.classroom.tables import Source

    read = read_roster(Source(roster, id_column, encoding))
    for note in read.notes:
        watcher.note(note)
    return read.students


def catalogue_with(
    folders: Iterable[str | Path], model: ModelQuestions | None, blueprint: str | Path | None = None
) -> Catalogue:
    catalogue = load_catalogue(folders, blueprint)
    if model is None:
        return catalogue
    return Catalogue([*catalogue.skills.values(), *map(TemplateSkill, model.templates)], catalogue.blueprints)


def _for_weak_skills(
    catalogue: Catalogue,
    blueprint: str | None,
    topics: Sequence[str],
    ids: Sequence[str],
    types: Sequence[str],
    count: int | None,
    difficulties: Sequence[int],
) -> Blueprint:
    from drills.app.study import Study, Wanted
    from drills.practice.history import open_history

    with open_history() as history:
        study = Study(history, Wanted(blueprint, topics, ids, types, difficulties, weak=True), catalogue)
    weak = study.ids[: count or USUAL_COUNT]
    room = sum(min(catalogue.skill(id).capacity, 3) for id in weak)
    count = max(int(min(room, USUAL_COUNT)), len(weak)) if count is None else count
    return with_heading(
        requested_blueprint(catalogue, None, (), weak, types, count, difficulties), {"title": "Weak skills"}
    )


def _for_a_model(
    catalogue: Catalogue, model: ModelQuestions, types: Sequence[str], count: int | None, difficulties: Sequence[int]
) -> Blueprint:
    available = model.available(types)
    if not available:
        raise UsageError(f"the model gives no question of type {' or '.join(types or ('nat', 'mcq'))}.")
    count = min(available, USUAL_COUNT) if count is None else count
    if count > available:
        raise UsageError(f"the model gives {counted(available, 'different question')}, so ask for no more.")
    return requested_blueprint(catalogue, None, [model.templates[0].topic], (), types, count, difficulties)
