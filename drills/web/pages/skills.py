"""Search, cards, `solve`, and what is hidden."""

from starlette.responses import Response

from drills.app.finding import find
from drills.authoring.skills import Skill
from drills.model.marking import grade
from drills.web.routes import Access, Routes
from drills.web.visit import Visit, found

routes = Routes(Access.STUDY)

_GIVEN = "given-"


@routes.get("/skills")
def search(visit: Visit) -> Response:
    catalogue, words = visit.desk.library.catalogue(), visit.text("q")
    hits = find(catalogue, words) if words else None
    return visit.page(
        "skills.html", words=words, hits=hits, catalogue=catalogue, hidden=visit.desk.history.course.hidden()
    )


@routes.post("/skills/restore")
def restore(visit: Visit) -> Response:
    course = visit.desk.history.course
    course.restore([each for each in course.hidden() if each.name in visit.texts("name")])
    return visit.go("/skills")


@routes.get("/skills/{id}")
def card(visit: Visit) -> Response:
    library, skill = visit.desk.library, _skill(visit)
    return visit.page("skill.html", card=library.card(skill.profile.id), solves=skill in library.catalogue().computed)


@routes.get("/skills/{id}/solve")
def blank(visit: Visit) -> Response:
    profile = _skill(visit).profile
    return visit.page("solve.html", profile=profile, blank=visit.desk.library.blank(profile.id), prefix=_GIVEN)


@routes.post("/skills/{id}/solve", "heavy")
def solve(visit: Visit) -> Response:
    names = (name for name in visit.fields if name.startswith(_GIVEN) and visit.text(name))
    givens = {name.removeprefix(_GIVEN): visit.text(name) for name in names}
    solution = visit.desk.library.solve(_skill(visit).profile.id, givens, visit.whole("decimals"), visit.text("ask"))
    graded = grade(solution.question, visit.text("answer")) if visit.text("answer") else None
    return visit.fragment("solution.html", solution=solution, graded=graded)


def _skill(visit: Visit) -> Skill:
    return found(visit.desk.library.catalogue().skills.get(visit.part("id")))
