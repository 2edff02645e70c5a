"""`drills paper`: from its options to a saved paper."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from drills.authoring.drawing import TemplateSkill
from drills.authoring.template import Template
from drills.classroom.roster import read_roster
from drills.classroom.tables import Source
from drills.export.contents import PageSize
from drills.papers.blueprint import Blueprint
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import load_catalogue
from drills.papers.generate import Takers, extend, generate
from drills.papers.requests import USUAL_COUNT, requested_blueprint, with_heading
from drills.support.errors import DrillsError, UsageError
from drills.support.user_code import named_callable, running
from drills.terminal import making
from drills.terminal.screen import say, tracked


class ModelQuestions(Protocol):
    @property
    def templates(self) -> Sequence[type[Template]]: ...
    @property
    def available(self) -> int: ...
    @property
    def passed_over(self) -> Sequence[str]: ...


ModelReader = Callable[[object, tuple[int, ...]], ModelQuestions]


@dataclass(frozen=True)
class Order:
    blueprint: str | None
    topics: Sequence[str]
    ids: Sequence[str]
    types: Sequence[str]
    count: int | None
    weak: bool
    seed: str | None
    variants: int | None
    roster: Path | None
    id_column: str | None
    encoding: str | None
    extend: Path | None
    model: str | None
    input_shape: str | None
    folders: Sequence[Path]
    output: Path | None
    pdf: bool
    page_size: PageSize
    force: bool


def fulfil(order: Order, heading: Mapping[str, Any], read_model: ModelReader) -> None:
    if order.variants is not None and order.roster:
        raise UsageError("give --variants or --roster, not both: a roster makes one variant for each student.")
    takers = _takers(order)
    catalogue, model = _with_model(load_catalogue(order.folders), order, read_model)
    if order.extend:
        _extend(order, order.extend, heading, catalogue, takers)
        return
    blueprint = with_heading(_blueprint(order, catalogue, model), heading)
    to = making.Destination(order.output, order.pdf, order.page_size, order.force)
    to.check()
    making.save_new(generate(blueprint, catalogue, order.seed, takers or 1, tracked), to)
    for omission in model.passed_over if model else ():
        say(f"Passed over: {omission}.")


def _extend(order: Order, path: Path, heading: Mapping[str, Any], catalogue: Catalogue, takers: Takers | None) -> None:
    if any(
        [order.blueprint, order.topics, order.ids, order.types, order.count, order.weak, order.seed, *heading.values()]
    ):
        raise UsageError("--extend keeps the paper's questions and heading, so they cannot be chosen again.")
    if takers is None:
        raise UsageError("--extend needs the longer --roster, or a larger number of --variants.")
    to = making.Destination(order.output or path, order.pdf, order.page_size, order.force)
    making.save_extended(path, lambda paper: extend(paper, catalogue, takers, tracked), to)


def _takers(order: Order) -> Takers | None:
    if order.roster is None:
        if order.id_column or order.encoding:
            raise UsageError("--id-column and --encoding say how to read a --roster.")
        return order.variants
    roster = read_roster(Source(order.roster, order.id_column, order.encoding))
    for note in roster.notes:
        say(note)
    return roster.students


def _blueprint(order: Order, catalogue: Catalogue, model: ModelQuestions | None) -> Blueprint:
    if order.weak:
        from drills.terminal.choosing import scope, weakest

        skills = scope(catalogue, order.blueprint, order.topics, order.ids, order.types)
        weak = weakest(skills, order.count or USUAL_COUNT)
        room = sum(min(catalogue.skill(id).capacity, 3) for id in weak)
        count = max(int(min(room, USUAL_COUNT)), len(weak)) if order.count is None else order.count
        return with_heading(
            requested_blueprint(catalogue, None, (), weak, order.types, count), {"title": "Weak skills"}
        )
    if model and not (order.blueprint or order.topics or order.ids):
        count = min(model.available, USUAL_COUNT) if order.count is None else order.count
        if count > model.available:
            raise UsageError(f"{order.model} gives {model.available} different questions, so ask for no more.")
        return requested_blueprint(catalogue, None, [model.templates[0].topic], (), order.types, count)
    return requested_blueprint(catalogue, order.blueprint, order.topics, order.ids, order.types, order.count)


def _with_model(catalogue: Catalogue, order: Order, read: ModelReader) -> tuple[Catalogue, ModelQuestions | None]:
    if (order.model is None) != (order.input_shape is None):
        raise UsageError("--model and --input go together, as in --model net.py:Net --input 3,32,32.")
    if order.model is None or order.input_shape is None:
        return catalogue, None
    sizes = order.input_shape.strip("()[] ").lower().replace("x", ",").split(",")
    if not all(re.fullmatch(r" *[1-9]\d{0,10} *", size) for size in sizes):  # 1,024 is not two sizes
        raise UsageError(f"--input is one example's shape, such as 3,32,32, not {order.input_shape!r}.")
    file, build = named_callable(order.model)
    with running(file, "calling it with no arguments"):
        model = build()
    with running(file, f"running it on examples of shape {order.input_shape} (give no batch size)"):
        questions = read(model, tuple(map(int, sizes)))
    if not questions.templates:
        raise DrillsError(f"{order.model} has no layer that there is a formula for.")
    skills = [*catalogue.skills.values(), *map(TemplateSkill, questions.templates)]
    return Catalogue(skills, catalogue.blueprints), questions
