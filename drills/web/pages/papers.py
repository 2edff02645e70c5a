"""An instructor's papers: building, editing, the roster and the files to print."""

from typing import Any

from starlette.responses import Response

from drills.app import downloads
from drills.app.dossier import Dossier
from drills.app.editing import surveys
from drills.app.office import Order, id_of
from drills.authoring.assignments import read_assignments
from drills.classroom.tables import LARGEST_TABLE_MB
from drills.papers.generate import fresh_seed
from drills.papers.rewording import texts_of
from drills.support.errors import UsageError
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, download, found

routes = Routes(Access.INSTRUCTOR)


def dossier_in(visit: Visit) -> Dossier:
    return found(visit.host.office.papers().get(visit.part("id")))


def base_of(dossier: Dossier) -> str:
    return f"/papers/{id_of(dossier.path)}"


def paper_page(visit: Visit, layout: str, dossier: Dossier, **values: Any) -> Response:
    return visit.page(layout, dossier=dossier, paper=dossier.paper, base=base_of(dossier), **values)


@routes.get("/papers")
def papers(visit: Visit) -> Response:
    return visit.page("papers.html", dossiers=visit.host.office.papers(), folder=visit.host.office.folder)


@routes.get("/papers/new")
def new(visit: Visit) -> Response:
    library = visit.host.office.library
    return visit.page("build.html", blueprints=library.blueprints(), catalogue=library.catalogue(), seed=fresh_seed())


@routes.post("/papers/preview", "heavy")
def preview(visit: Visit) -> Response:
    notes: list[str] = []
    return visit.fragment("preview.html", paper=visit.host.office.preview(_order(visit), notes.append), notes=notes)


@routes.post("/papers", "heavy")
def save(visit: Visit) -> Response:
    path = visit.host.office.save(_order(visit), visit.note)
    visit.note(f"Saved as {path.name}. That file holds the keys, so hand out only a sheet.")
    return visit.go(f"/papers/{id_of(path)}")


@routes.get("/papers/{id}")
def questions(visit: Visit) -> Response:
    dossier = dossier_in(visit)
    variant = dossier.paper.chosen(visit.texts("variant")[:1])[0]
    values = {"surveys": surveys(dossier.paper), "catalogue": visit.host.office.library.catalogue()}
    return paper_page(visit, "paper.html", dossier, variant=variant, texts_of=texts_of, **values)


@routes.post("/papers/{id}/edit", "heavy")
def edit(visit: Visit) -> Response:
    dossier, question = dossier_in(visit), visit.optional("question")
    dossier.edit(visit.text("code"), question, changes := _changes(visit), visit.note)
    place = changes.get("move") or (question if question and question.isdecimal() else len(dossier.paper.items))
    shown = f"?variant={dossier.paper.chosen(visit.texts('shown'))[0].id}" if visit.text("shown") else ""
    return visit.go(f"{base_of(dossier)}{shown}#q{place}")


@routes.post("/papers/{id}/restore", "heavy")
def restore(visit: Visit) -> Response:
    (dossier := dossier_in(visit)).restore(visit.text("code"))
    visit.note(f"The paper is again the one with the code {dossier.paper.code}.")
    return visit.go(base_of(dossier))


@routes.post("/papers/{id}/sit")
def sit(visit: Visit) -> Response:
    visit.desk.shelf.require_room()
    return visit.go(f"/mocks/{visit.desk.shelf.add(dossier_in(visit).paper)}")


@routes.get("/papers/{id}/hand-out")
def hand_out(visit: Visit) -> Response:
    return paper_page(visit, "hand-out.html", dossier_in(visit), printings=downloads.PRINTINGS)


@routes.post("/papers/{id}/students", "heavy", upload_mb=LARGEST_TABLE_MB)
def add_students(visit: Visit) -> Response:
    dossier, roster = dossier_in(visit), next(iter(visit.uploads("roster")), None)
    options = {"variants": visit.whole("variants")} | {n: visit.optional(n) for n in ("id_column", "encoding")}
    dossier.add_students(roster, options, visit.note)
    return visit.go(f"{base_of(dossier)}/hand-out")


@routes.post("/papers/{id}/print", "heavy")
def print_out(visit: Visit) -> Response:
    dossier, printing = dossier_in(visit), found(downloads.PRINTINGS.get(visit.text("what")))
    size: Any = "letter" if visit.text("size") == "letter" else "a4"
    students = [id for id in map(str.strip, visit.text("students").split(",")) if id]
    visit.visitor.keep(downloads.printed(dossier, printing, size, students, visit.note))
    return visit.go(f"{base_of(dossier)}/hand-out")


@routes.get("/downloads/{name}")
def fetch(visit: Visit) -> Response:
    return download(found(visit.visitor.files.get(visit.part("name"))))


def _order(visit: Visit) -> Order:
    options = {name: None if value == "" else value for name, value in _heading(visit).items()}
    options["marking"] = visit.optional("marking")
    if visit.text("source") == "blueprint":
        return Order(visit.text("seed"), visit.text("blueprint"), options)
    topics, skills = visit.texts("topic"), visit.texts("skill")
    if not topics and not skills:
        raise UsageError("tick a skill or a topic.")
    options |= {"topics": topics, "templates": skills, "types": visit.texts("type")}
    options["difficulties"] = visit.wholes("difficulty")
    options["count"] = visit.whole("count") if visit.text("count") or topics else len(skills)
    return Order(visit.text("seed"), None, options)


def _heading(visit: Visit) -> dict[str, Any]:
    return {name: visit.text(name) for name in ("title", "course", "date")} | {"duration": visit.whole("duration")}


def _changes(visit: Visit) -> dict[str, Any]:
    """What `edit_paper` takes, for the button that was pressed."""
    kind = {"type": visit.optional("type")}
    ways: dict[str, Any] = {
        "redraw": lambda: {"redraw": True, "variants": visit.texts("only")},
        "replace": lambda: {"replace": visit.text("skill")} | kind,
        "add": lambda: {"add": visit.text("skill")} | kind,
        "reword": lambda: {"reword": [(visit.text("old"), visit.text("new"))]},
        "givens": lambda: {"givens": read_assignments(filter(None, visit.text("givens").splitlines()))},
        "marks": lambda: {"marks": visit.number("marks")},
        "move": lambda: {"move": visit.whole("place")},
        "heading": lambda: {"heading": _heading(visit)},
        "remove": lambda: {"remove": True},
    }
    changes: dict[str, Any] = found(ways.get(visit.text("edit")))()
    return changes
