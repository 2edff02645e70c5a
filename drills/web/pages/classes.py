"""A served class, as its instructor sees it: links, practice, and exams."""

from starlette.responses import Response

from drills.app.downloads import File
from drills.app.office import id_of
from drills.hosting.exam import Exam
from drills.hosting.members import Member
from drills.support.numbers import counted
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, download, found

routes = Routes(Access.INSTRUCTOR)


@routes.get("/class")
def overview(visit: Visit) -> Response:
    (hall := visit.hall).follow_papers(visit.note)
    values = {"students": hall.members.students(), "dossiers": visit.host.office.papers()}
    return visit.page("class.html", exams=hall.exams(), cohort=hall.cohort(), **values)


@routes.get("/class/links")
def links(visit: Visit) -> Response:
    return visit.page("links.html", hall=visit.hall, students=visit.hall.members.students())


@routes.get("/class/links.csv")
def links_file(visit: Visit) -> Response:
    return download(File(visit.hall.links.students_file.name, visit.hall.links.as_csv()))


@routes.post("/class/links")
def change_link(visit: Visit) -> Response:
    member, renew = _member(visit), visit.text("change") == "renew"
    visit.host.change_link(member.number, renew=renew)
    if member.is_instructor:
        return visit.go(f"/link/{visit.host.instructor.token}")
    visit.note(f"The link of {member.student} is {'new, so send it to them' if renew else 'revoked'}.")
    return visit.go(f"/class/links#member-{member.number}")


@routes.post("/class/exams")
def offer(visit: Visit) -> Response:
    exam = visit.hall.offer(found(visit.host.office.papers().get(visit.text("paper"))).path)
    if exam.stage != "waiting":
        visit.note("The class has been given this paper already.")
    return visit.go(_base(exam))


@routes.get("/class/exams/{id}")
def control(visit: Visit) -> Response:
    exam = _exam(visit)
    unfinished = visit.host.office.dossier(exam.path).unfinished() if exam.stage == "closed" else 0
    values = {"cautions": visit.hall.cautions(exam), "paper": f"/papers/{id_of(exam.path)}"}
    return visit.page("control.html", exam=exam, rows=visit.hall.attendance(exam), unfinished=unfinished, **values)


@routes.post("/class/exams/{id}/open")
def open_exam(visit: Visit) -> Response:
    visit.hall.open(exam := _exam(visit), visit.whole("minutes") or 0)
    return visit.go(_base(exam))


@routes.post("/class/exams/{id}/minutes")
def set_minutes(visit: Visit) -> Response:
    (exam := _exam(visit)).allow(visit.whole("minutes") or 0)
    visit.note(f"Everyone has {counted(exam.minutes, 'minute')} from their own start.")
    return visit.go(_base(exam))


@routes.post("/class/exams/{id}/close")
def close(visit: Visit) -> Response:
    visit.note(visit.hall.close(exam := _exam(visit)))
    return visit.go(_base(exam))


@routes.post("/class/exams/{id}/release")
def release(visit: Visit) -> Response:
    visit.hall.release(exam := _exam(visit))
    return visit.go(_base(exam))


@routes.post("/class/exams/{id}/collect")
def collect(visit: Visit) -> Response:
    visit.note(visit.hall.collect(exam := _exam(visit), again=True))
    return visit.go(_base(exam))


@routes.post("/class/exams/{id}/extra")
def extra(visit: Visit) -> Response:
    _exam(visit).allow_extra(_member(visit).number, visit.whole("minutes") or 0)
    return visit.fragment("text.html", text="Saved")


@routes.post("/class/exams/{id}/cancel")
def cancel(visit: Visit) -> Response:
    _exam(visit).cancel()
    return visit.go("/class")


@routes.post("/class/exams/{id}/readmit")
def readmit(visit: Visit) -> Response:
    (exam := _exam(visit)).readmit((member := _member(visit)).number)
    return visit.go(f"{_base(exam)}#member-{member.number}")


def _exam(visit: Visit) -> Exam:
    visit.hall.follow_papers(visit.note)
    return found(visit.hall.exam(visit.numbered("id")))


def _member(visit: Visit) -> Member:
    return found({str(member.number): member for member in visit.hall.members.everyone()}.get(visit.text("member")))


def _base(exam: Exam) -> str:
    return f"/class/exams/{exam.id}"
