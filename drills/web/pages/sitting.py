"""The page on which a mock or an exam is sat, and its calls to save."""

import time
from collections.abc import Mapping
from typing import Any

from starlette.responses import JSONResponse, Response

from drills.answers.spelling import in_lines, on_one_line
from drills.app.slates import Slate, State
from drills.model import posed
from drills.support.errors import UsageError
from drills.web.rendering import render
from drills.web.visit import Visit, whole


def sitting_page(visit: Visit, slate: Slate, base: str, *, is_a_mock: bool) -> Response:
    """The layout is given the paper's public side alone."""
    state = slate.sync({}, read_all=True)
    if not state.is_open:
        return visit.go(base)
    paper = {"cover": slate.cover, "leaves": slate.leaves, "formula_sheet": slate.formula_sheet, "name": slate.name}
    return visit.page("sitting.html", **paper, state=_record(state), base=base, is_a_mock=is_a_mock)


def changes_in(visit: Visit) -> dict[int, posed.Response]:
    columns = [visit.every(name) for name in ("position", "typed", "flagged", "stamp")]
    if len({*map(len, columns)}) > 1:
        raise UsageError("each answer needs its position, text, flag and stamp.")
    return {
        whole(position, "position"): posed.Response(on_one_line(typed), flagged == "true", whole(stamp, "stamp"))
        for position, typed, flagged, stamp in zip(*columns, strict=True)
    }


def synced(state: State, doubts: Mapping[int, str] | None = None) -> Response:
    return JSONResponse(_record(state) | {"doubts": doubts})


def _record(state: State) -> dict[str, Any]:
    responses = {
        position: {"typed": in_lines(each.typed), "flagged": each.flagged, "stamp": each.stamp}
        for position, each in state.responses.items()
    }
    readings = {position: render("reading.html", reading=each) for position, each in state.readings.items()}
    clock = {"open": state.is_open, "left": state.seconds_left, "now": round(1000 * time.time())}
    return clock | {"responses": responses, "readings": readings}
