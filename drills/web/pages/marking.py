"""A class's answers: uploads, the review queue, and written answers."""

from collections.abc import Callable
from typing import Any, get_args

from starlette.responses import Response

from drills.answers.spelling import on_one_line
from drills.app.dossier import Dossier
from drills.app.downloads import File
from drills.app.marking import Marking, add_student, can_undo, undo
from drills.app.queries import Cell, Queries
from drills.classroom.rulings import Ruling
from drills.classroom.tables import LARGEST_TABLE_MB
from drills.papers.paper import Box
from drills.web.pages.papers import base_of, dossier_in, paper_page
from drills.web.routes import Access, Handler, Routes
from drills.web.visit import Visit, download, found

routes = Routes(Access.INSTRUCTOR)

LARGEST_SCANS_MB = 1024


def once_answered(show: Callable[[Visit, Dossier], Response]) -> Handler:
    def handle(visit: Visit) -> Response:
        dossier = dossier_in(visit)
        return show(visit, dossier) if dossier.answers.exists() else paper_page(visit, "unanswered.html", dossier)

    return handle


@routes.get("/papers/{id}/answers")
def answers(visit: Visit) -> Response:
    return paper_page(visit, "answers.html", dossier_in(visit))


@routes.get("/papers/{id}/sheet")
@once_answered
def fetch_sheet(visit: Visit, dossier: Dossier) -> Response:
    return download(File(dossier.answers.name, dossier.answers.read_bytes()))


@routes.post("/papers/{id}/sheet", "heavy", upload_mb=LARGEST_TABLE_MB)
def take_sheet(visit: Visit) -> Response:
    dossier, reading = dossier_in(visit), [visit.optional(name) for name in ("id_column", "encoding")]
    dossier.take_sheet(visit.upload("sheet"), *reading, holds_marks=visit.text("written") == "marks", note=visit.note)
    return visit.go(f"{base_of(dossier)}/review")


@routes.post("/papers/{id}/scans", "heavy", upload_mb=LARGEST_SCANS_MB)
def take_scans(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    dossier.take_scans(visit.uploads("scans") or [visit.upload("scans")], visit.note)
    return visit.go(f"{base_of(dossier)}/review")


@routes.post("/papers/{id}/set-aside")
def set_aside(visit: Visit) -> Response:
    (dossier := dossier_in(visit)).set_answers_aside(visit.note)
    return visit.go(f"{base_of(dossier)}/answers")


@routes.get("/papers/{id}/review")
@once_answered
def review(visit: Visit, dossier: Dossier) -> Response:
    queries = Queries(dossier)
    doubts = queries.doubts()
    at = (visit.whole("at") or 0) % max(len(doubts), 1)
    values: dict[str, Any] = {"at": at, "count": len(doubts), "remarks": queries.remarks(), "cell": None, "line": None}
    for doubt in doubts[at : at + 1]:
        box = doubt.box if isinstance(doubt, Cell) else None
        values |= {"cell" if box else "line": doubt, "crops": queries.crops(doubt.row, box)}
    return paper_page(visit, "review.html", dossier, can_undo=can_undo(dossier), **values)


@routes.post("/papers/{id}/review")
def settle(visit: Visit) -> Response:
    dossier, seal = dossier_in(visit), visit.text("seal")
    if ruling := next((each for each in get_args(Ruling) if each == visit.text("ruling")), None):
        Marking(dossier).rule(seal, ruling)
    else:
        Marking(dossier).correct(seal, on_one_line(visit.text("typed")))
    return _back_to_the_queue(visit, dossier)


@routes.post("/papers/{id}/rows")
def add_row(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    return visit.go(f"{base_of(dossier)}/rows/{add_student(dossier, visit.text('student'))}")


@routes.get("/papers/{id}/rows/{number}")
@once_answered
def row(visit: Visit, dossier: Dossier) -> Response:
    line = found((queries := Queries(dossier)).line(visit.numbered("number")))
    return paper_page(visit, "row.html", dossier, line=line, crops=queries.crops(line.row), at=0)


@routes.post("/papers/{id}/rows/{number}")
def rewrite(visit: Visit) -> Response:
    dossier, cells = dossier_in(visit), None if visit.text("remove") else [*map(on_one_line, visit.every("cell"))]
    Marking(dossier).rewrite(visit.numbered("number"), visit.text("seal"), cells)
    return _back_to_the_queue(visit, dossier)


@routes.get("/papers/{id}/written")
@once_answered
def written_questions(visit: Visit, dossier: Dossier) -> Response:
    queries = Queries(dossier)
    return paper_page(visit, "written.html", dossier, cells={b: queries.written(b) for b in queries.written_boxes()})


@routes.get("/papers/{id}/written/{number}")
@once_answered
def written_answer(visit: Visit, dossier: Dossier) -> Response:
    queries, box = Queries(dossier), _written_box(visit, dossier)
    cells, at = queries.written(box), visit.whole("at")
    waiting = [place for place, cell in enumerate(cells) if cell.marked.pending]
    at = min(waiting, key=lambda place: place < (visit.whole("after") or 0), default=len(cells)) if at is None else at
    if at >= len(cells):
        return visit.go(f"{base_of(dossier)}/written")
    shown = {"cell": cells[at], "words": queries.words_in(cells[at]), "crops": queries.crops(cells[at].row, box)}
    place = {"at": at, "count": len(cells), "waiting": len(waiting)}
    return paper_page(visit, "written-answer.html", dossier, can_undo=can_undo(dossier), **shown, **place)


@routes.post("/papers/{id}/written/{number}")
def mark(visit: Visit) -> Response:
    box = _written_box(visit, dossier := dossier_in(visit))
    Marking(dossier).mark(box, visit.text("seal"), visit.text("whole") or visit.text("marks") or visit.text("entry"))
    return visit.go(f"{base_of(dossier)}/written/{box}?after={visit.whole('at') or 0}#now")


@routes.post("/papers/{id}/undo")
def undo_the_last(visit: Visit) -> Response:
    undo(dossier := dossier_in(visit))
    visit.note("Undone.")
    number = visit.whole("written")
    return visit.go(base_of(dossier) + (f"/written/{number}" if number else "/review"))


def _back_to_the_queue(visit: Visit, dossier: Dossier) -> Response:
    return visit.go(f"{base_of(dossier)}/review?at={visit.whole('at') or 0}#now")


def _written_box(visit: Visit, dossier: Dossier) -> Box:
    box = Box(visit.numbered("number"))
    return found(box if found(dossier.paper.variants[0].boxes.get(box)).rubric else None)
