"""A class's exam, as its students see it."""

from starlette.responses import Response

from drills.app.hall import released_script
from drills.app.slates import ExamSlate, cover_of
from drills.app.watching import SILENT
from drills.hosting.exam import Exam
from drills.web.pages.sitting import changes_in, sitting_page, synced
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, found

routes = Routes(Access.STUDENT)


@routes.get("/exams/{id}", "exam")
def cover(visit: Visit) -> Response:
    exam = _exam(visit)
    cover = None if exam.stage == "waiting" else cover_of(exam.paper)
    return visit.page("exam.html", exam=exam, seat=exam.seat(visit.member.number), cover=cover)


@routes.post("/exams/{id}/start", "exam")
def start(visit: Visit) -> Response:
    (exam := _exam(visit)).start(visit.member.number)
    return visit.go(f"/exams/{exam.id}/paper")


@routes.get("/exams/{id}/paper")
def paper(visit: Visit) -> Response:
    exam = _exam(visit)
    if exam.seat(visit.member.number).attendance != "sitting":
        return visit.go(f"/exams/{exam.id}")
    return sitting_page(visit, ExamSlate(exam, visit.member.number), f"/exams/{exam.id}", is_a_mock=False)


@routes.post("/exams/{id}/sync", "exam")
def sync(visit: Visit) -> Response:
    return synced(ExamSlate(_exam(visit), visit.member.number).sync(changes_in(visit)))


@routes.post("/exams/{id}/hand-in", "exam")
def hand_in(visit: Visit) -> Response:
    ExamSlate(exam := _exam(visit), visit.member.number).hand_in()
    return visit.go(f"/exams/{exam.id}")


@routes.get("/exams/{id}/result")
def result(visit: Visit) -> Response:
    visit.hall.follow_papers(SILENT.note)
    exam = _exam(visit)
    if exam.stage != "released" or not visit.host.may_study(visit.member):
        return visit.go(f"/exams/{exam.id}")
    released = released_script(exam, visit.member.number, visit.host.office.dossier(exam.path).results)
    return visit.page("exam-result.html", exam=exam, released=released)


def _exam(visit: Visit) -> Exam:
    return found(visit.hall.exam(visit.numbered("id")))
