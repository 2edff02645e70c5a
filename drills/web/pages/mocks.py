"""Timed mocks."""

from starlette.responses import Response

from drills.app.shelf import Mock
from drills.app.slates import cover_of
from drills.model.marking import by_topic, stated_score
from drills.web.pages.practice import wanted_in
from drills.web.pages.sitting import changes_in, sitting_page, synced
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, found

routes = Routes(Access.STUDY)


@routes.get("/mocks")
def mocks(visit: Visit) -> Response:
    desk = visit.desk
    choices = {"blueprints": desk.blueprints(), "topics": desk.library.catalogue().topics}
    return visit.page("mocks.html", mocks=desk.shelf.latest(), stated_score=stated_score, **choices)


@routes.post("/mocks", "heavy")
def make(visit: Visit) -> Response:
    return visit.go(f"/mocks/{visit.desk.make_mock(wanted_in(visit), visit.whole('count'), visit.whole('minutes'))}")


@routes.get("/mocks/{code}")
def cover(visit: Visit) -> Response:
    mock = _mock(visit)
    if mock.finished and not mock.is_begun:
        results = mock.finished.results
        score = stated_score(results, mock.finished.variant.total)
        return visit.page("mock-result.html", paper=mock.paper, results=results, score=score, topics=by_topic(results))
    return visit.page("mock.html", mock=mock, cover=cover_of(mock.paper))


@routes.post("/mocks/{code}/start")
def start(visit: Visit) -> Response:
    visit.desk.shelf.begin(mock := _mock(visit))
    return visit.go(f"{_base(mock)}/paper")


@routes.get("/mocks/{code}/paper")
def paper(visit: Visit) -> Response:
    slate, base = visit.desk.shelf.slate(visit.part("code")), _base(_mock(visit))
    return sitting_page(visit, slate, base, is_a_mock=True) if slate else visit.go(base)


@routes.post("/mocks/{code}/sync")
def sync(visit: Visit) -> Response:
    slate = found(visit.desk.shelf.slate(visit.part("code")))
    if (state := slate.sync(changes_in(visit))).seconds_left == 0:
        visit.note("Time is up, so it was handed in.")
    return synced(state, slate.doubts() if visit.text("review") else None)


@routes.post("/mocks/{code}/hand-in")
def hand_in(visit: Visit) -> Response:
    if slate := visit.desk.shelf.slate(visit.part("code")):
        slate.hand_in()
    return visit.go(_base(_mock(visit)))


@routes.post("/mocks/{code}/mark")
def mark(visit: Visit) -> Response:
    number = visit.whole("number") or 0
    visit.desk.shelf.self_mark(mock := _mock(visit), number, visit.text("entry") or "none")
    return visit.go(f"{_base(mock)}#q{number}")


@routes.post("/mocks/{code}/remove")
def remove(visit: Visit) -> Response:
    visit.desk.shelf.remove(_mock(visit))
    return visit.go("/mocks")


def _mock(visit: Visit) -> Mock:
    return found(visit.desk.shelf.get(visit.part("code")))


def _base(mock: Mock) -> str:
    return f"/mocks/{mock.paper.code}"
