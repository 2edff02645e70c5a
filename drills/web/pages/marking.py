"""A class's answers: uploads, the review queue, and written answers."""

import base64

from starlette.responses import Response

from drills.answers.spelling import on_one_line
from drills.app import marking
from drills.app.marking import Cell, Marking
from drills.classroom.tables import LARGEST_TABLE_MB
from drills.papers.paper import Box
from drills.web.pages.papers import base_of, dossier_in, paper_page
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, found

routes = Routes(Access.INSTRUCTOR)

LARGEST_SCANS_MB = 1024


@routes.get("/papers/{id}/answers")
def answers(visit: Visit) -> Response:
    return paper_page(visit, "answers.html", dossier_in(visit))


@routes.post("/papers/{id}/sheet", "heavy", upload_mb=LARGEST_TABLE_MB)
def take_sheet(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    dossier.take_sheet(
        visit.upload("sheet"), visit.text("id_column") or None, visit.text("encoding") or None, visit.note
    )
    return visit.go(f"{base_of(dossier)}/review")


@routes.post("/papers/{id}/scans", "heavy", upload_mb=LARGEST_SCANS_MB)
def take_scans(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    dossier.take_scans(visit.uploads("scans") or [visit.upload("scans")], visit.note)
    return visit.go(f"{base_of(dossier)}/review")


@routes.get("/papers/{id}/review")
def review(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    if not dossier.answers.exists():
        return paper_page(visit, "unanswered.html", dossier)
    sheet = Marking(dossier)
    cells = sheet.doubts()
    at = (visit.whole("at") or 0) % max(len(cells), 1)
    values = {"cell": cells[at], "crops": _crops(sheet, cells[at])} if cells else {"cell": None}
    return paper_page(visit, "review.html", dossier, at=at, count=len(cells), remarks=sheet.remarks(), **values)


@routes.post("/papers/{id}/review")
def settle(visit: Visit) -> Response:
    dossier, seal, ruling = dossier_in(visit), visit.text("seal"), visit.text("ruling")
    if ruling in ("right", "wrong"):
        Marking(dossier).rule(seal, right=ruling == "right")
    else:
        Marking(dossier).correct(seal, None if ruling == "blank" else on_one_line(visit.text("typed")))
    return visit.go(f"{base_of(dossier)}/review?at={visit.whole('at') or 0}#now")


@routes.get("/papers/{id}/written")
def written_questions(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    if not dossier.answers.exists():
        return paper_page(visit, "unanswered.html", dossier)
    sheet = Marking(dossier)
    return paper_page(visit, "written.html", dossier, cells={box: sheet.written(box) for box in sheet.written_boxes()})


@routes.get("/papers/{id}/written/{number}")
def written_answer(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    sheet = Marking(dossier)
    cells, at = sheet.written(_written_box(visit, sheet)), visit.whole("at")
    waiting = [place for place, cell in enumerate(cells) if cell.marked.pending]
    at = min(waiting, key=lambda place: place < (visit.whole("after") or 0), default=len(cells)) if at is None else at
    if at >= len(cells):
        return visit.go(f"{base_of(dossier)}/written")
    values = {"cell": cells[at], "crops": _crops(sheet, cells[at]), "at": at, "count": len(cells)}
    return paper_page(visit, "written-answer.html", dossier, waiting=len(waiting), **values)


@routes.post("/papers/{id}/written/{number}")
def mark(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    sheet = Marking(dossier)
    box = _written_box(visit, sheet)
    sheet.mark(box, visit.text("seal"), visit.text("whole") or visit.text("marks") or visit.text("entry"))
    return visit.go(f"{base_of(dossier)}/written/{box}?after={visit.whole('at') or 0}#now")


@routes.post("/papers/{id}/undo")
def undo(visit: Visit) -> Response:
    marking.undo(dossier := dossier_in(visit))
    visit.note("Undone.")
    number = visit.whole("written")
    return visit.go(base_of(dossier) + (f"/written/{number}" if number else "/review"))


def _written_box(visit: Visit, sheet: Marking) -> Box:
    return found(next((box for box in sheet.written_boxes() if box.number == visit.numbered("number")), None))


def _crops(sheet: Marking, cell: Cell) -> list[dict[str, str]]:
    return [
        {"image": base64.b64encode(crop.image or b"").decode(), "source": crop.source, "read_as": crop.read_as}
        for crop in sheet.crops(cell)
    ]
