"""A class's marks: the table, the report, each script, appeals and the gradebook."""

from functools import partial
from typing import Any

from starlette.responses import HTMLResponse, Response

from drills.app import downloads
from drills.app.dossier import Dossier
from drills.app.gradebook import Request
from drills.app.marking import Marking, withdraw
from drills.classroom.decisions import decisions_in
from drills.classroom.marks import status
from drills.classroom.report import report_file
from drills.classroom.tables import LARGEST_TABLE_MB
from drills.classroom.versions import compare_versions
from drills.papers.paper import Box
from drills.web.guard import REPORT_POLICY
from drills.web.pages.marking import once_answered
from drills.web.pages.papers import base_of, dossier_in, paper_page
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, found

routes = Routes(Access.INSTRUCTOR)


@routes.get("/papers/{id}/results")
@once_answered
def results(visit: Visit, dossier: Dossier) -> Response:
    warnings = [version.warning for version in compare_versions(dossier.results()) if version.warning]
    return paper_page(visit, "results.html", dossier, results=dossier.results(), status=status, warnings=warnings)


@routes.get("/papers/{id}/report")
def report(visit: Visit) -> Response:
    return HTMLResponse(report_file(dossier_in(visit).results()), headers={"Content-Security-Policy": REPORT_POLICY})


@routes.get("/papers/{id}/scripts/{place}")
def script(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    one = found(dict(enumerate(dossier.results().scripts)).get(visit.numbered("place")))
    return paper_page(visit, "script.html", dossier, script=one, outcome=dossier.results().outcome(one))


@routes.get("/papers/{id}/appeals")
def appeals(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    return paper_page(
        visit, "appeals.html", dossier, decisions=decisions_in(dossier.regrade), places=[*_places(dossier)]
    )


@routes.post("/papers/{id}/appeals")
def decide(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    names = ("student", "answer", "mistake", "tolerance", "variant", "note")
    fields: dict[str, Any] = {name: visit.text(name) for name in names if visit.text(name)}
    fields |= {"marks": visit.number("marks")} if visit.text("marks") else {}
    box = found(_places(dossier).get(visit.text("box")))
    visit.note(Marking(dossier).decide(visit.text("kind"), box, fields))
    places = [place for place, each in enumerate(dossier.results().scripts) if each.student.id == visit.text("script")]
    return visit.go(base_of(dossier) + (f"/scripts/{places[0]}#q{box.number}" if places else "/appeals"))


@routes.post("/papers/{id}/withdraw")
def withdraw_decision(visit: Visit) -> Response:
    withdraw(dossier := dossier_in(visit), visit.text("seal"))
    visit.note("Withdrawn.")
    return visit.go(f"{base_of(dossier)}/appeals")


@routes.post("/papers/{id}/marks", "heavy")
def marks(visit: Visit) -> Response:
    dossier, what = dossier_in(visit), visit.text("what")
    if what == "feedback":
        visit.visitor.keep(downloads.feedback(dossier, visit.note))
    else:
        visit.visitor.keep(downloads.marks(dossier, ".csv" if what == "csv" else ".xlsx", visit.note))
    return visit.go(f"{base_of(dossier)}/results")


@routes.post("/papers/{id}/gradebook", "heavy", upload_mb=LARGEST_TABLE_MB)
def gradebook(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    request = partial(
        Request,
        column=visit.text("column"),
        new_column=bool(visit.text("new_column")),
        scale=bool(visit.text("scale")),
        out_of=visit.number("out_of"),
        encoding=visit.optional("encoding"),
    )
    visit.visitor.keep(downloads.gradebook(dossier, visit.upload("export"), request, visit.note))
    return visit.go(f"{base_of(dossier)}/results")


def _places(dossier: Dossier) -> dict[str, Box]:
    """Each question, and each part."""
    return {str(box): box for each in dossier.paper.boxes for box in (Box(each.number), each)}
