"""Progress, the plan for an exam, and past misses."""

from urllib.parse import urlencode

from starlette.responses import Response

from drills.app.downloads import File
from drills.app.standing import standing
from drills.app.study import Wanted
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, download, found

routes = Routes(Access.STUDY)

_MISSES_A_PAGE = 30


@routes.get("/progress")
def progress(visit: Visit) -> Response:
    desk = visit.desk
    name = visit.text("blueprint") if "blueprint" in visit.fields else next(iter(desk.exams()), "")
    now = standing(desk.study(Wanted(name or None)))
    return visit.page("progress.html", standing=now, blueprint=name, blueprints=desk.blueprints())


@routes.post("/progress/exam")
def set_exam(visit: Visit) -> Response:
    name = visit.text("blueprint")
    visit.desk.study(Wanted(name or None)).set_exam(visit.text("forget") or visit.text("day"))
    return visit.go(f"/progress?{urlencode({'blueprint': name})}")


@routes.get("/progress/attempts")
def attempts(visit: Visit) -> Response:
    return download(File("attempts.csv", visit.desk.history.as_csv()))


@routes.get("/misses")
def misses(visit: Visit) -> Response:
    every, start = bool(visit.text("all")), visit.whole("start") or 0
    attempts = visit.desk.misses(reviewed_too=every)
    shown = [*map(visit.desk.history.misses.read, attempts[start : start + _MISSES_A_PAGE])]
    return visit.page("misses.html", misses=shown, total=len(attempts), start=start, every=every)


@routes.get("/misses/{attempt}")
def miss(visit: Visit) -> Response:
    return visit.page("miss.html", miss=found(visit.desk.miss(visit.numbered("attempt"))))


@routes.post("/misses/{attempt}/retry")
def retry(visit: Visit) -> Response:
    visit.desk.retry(found(visit.desk.miss(visit.numbered("attempt"))))
    return visit.go("/practice")
