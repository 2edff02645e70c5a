"""The first page, and what every member may do."""

from starlette.responses import Response

from drills.web.routes import Access, Routes
from drills.web.visit import Visit

routes = Routes(Access.MEMBER)


@routes.get("/")
def home(visit: Visit) -> Response:
    hall, member = visit.host.hall, visit.member
    exams = [(exam, exam.seat(member.number)) for exam in hall.exams()] if hall and not member.is_instructor else []
    if not visit.host.may_study(member):
        return visit.page("home.html", exams=exams, desk=None)
    desk = visit.desk
    choices = {"blueprints": desk.blueprints(), "topics": desk.library.catalogue().topics}
    return visit.page("home.html", exams=exams, desk=desk, attempts=desk.history.count(), **choices)


@routes.post("/calculate", "exam")
def calculate(visit: Visit) -> Response:
    base = visit.text("base") if visit.text("base") in ("2", "10") else "e"
    return visit.fragment("text.html", text=visit.visitor.calculator.work(visit.text("sum"), base))


@routes.post("/leave", "exam")
def leave(visit: Visit) -> Response:
    response = visit.go("/")
    response.delete_cookie(visit.address.cookie, secure=visit.address.is_secure, httponly=True)
    return response
