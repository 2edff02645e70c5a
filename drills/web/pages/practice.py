"""Practice: a question, its help, and its verdict."""

from collections.abc import Callable

from starlette.responses import Response

from drills.answers.spelling import on_one_line
from drills.app.drilling import Drilling
from drills.app.practice import Practice
from drills.app.study import Wanted
from drills.app.watching import Watcher
from drills.model.posed import Reading
from drills.support.numbers import counted
from drills.web.routes import Access, Handler, Routes
from drills.web.visit import Visit

routes = Routes(Access.STUDY)

Move = Callable[[Visit, Drilling], str | None]  # gives the address to go to, unless that is the question's


def wanted_in(visit: Visit) -> Wanted:
    limits = visit.texts("topic"), visit.texts("skill"), visit.texts("type"), visit.wholes("difficulty")
    return Wanted(visit.optional("blueprint"), *limits, weak=bool(visit.text("weak")))


def _move(name: str) -> Callable[[Move], Handler]:
    """On the question that the page showed, or else not at all."""

    def add(move: Move) -> Handler:
        def handle(visit: Visit) -> Response:
            drilling = visit.desk.drilling
            if drilling is None or drilling.step != visit.text("step"):
                visit.note("That page was out of date, so nothing was changed.")
                return visit.go("/practice")
            return visit.go(move(visit, drilling) or "/practice")

        return routes.post(f"/practice/{name}")(handle)

    return add


@routes.post("/practice/start")
def start(visit: Visit) -> Response:
    visit.desk.practise(wanted_in(visit), Watcher(visit.note))
    return visit.go("/practice")


@routes.get("/practice")
def question(visit: Visit) -> Response:
    if (drilling := visit.desk.drilling) is None:
        return visit.go("/")
    return visit.page("practice.html", drilling=drilling, is_a_retry=not isinstance(drilling.session, Practice))


@routes.post("/practice/read")
def read(visit: Visit) -> Response:
    drilling = visit.desk.drilling
    reading = drilling.reading(visit.text("typed")) if drilling and drilling.step == visit.text("step") else Reading()
    return visit.fragment("reading.html", reading=reading)


@_move("answer")
def answer(visit: Visit, drilling: Drilling) -> str | None:
    drilling.answer(on_one_line(visit.text("typed")))
    return "/practice#now"


@_move("skip")
def skip(visit: Visit, drilling: Drilling) -> str | None:
    drilling.skip()
    return _onward(visit) if drilling.is_over and not drilling.graded else "/practice#now"


@_move("hint")
def hint(visit: Visit, drilling: Drilling) -> str | None:
    drilling.hint()
    return "/practice#now"


@_move("card")
def card(visit: Visit, drilling: Drilling) -> str | None:
    drilling.show_card()
    return "/practice#card"


@_move("mark")
def mark(visit: Visit, drilling: Drilling) -> str | None:
    drilling.self_mark(visit.text("entry") or "none")
    return "/practice#now"


@_move("slip")
def slip(visit: Visit, drilling: Drilling) -> str | None:
    reply = "" if visit.text("unknown") else visit.optional("reply")
    drilling.trace(visit.text("part"), reply)
    return "/practice#slip"


@_move("hide")
def hide(visit: Visit, drilling: Drilling) -> str | None:
    drilling.hide(visit.texts("name"))
    visit.note("Hidden from your practice. You can undo that at the foot of the Skills page.")
    return _onward(visit)


@_move("next")
def next_question(visit: Visit, drilling: Drilling) -> str | None:
    return _onward(visit)


@routes.post("/practice/stop")
def stop(visit: Visit) -> Response:
    if (summary := visit.desk.stop()) and summary.answered:
        hinted = f" ({summary.hinted} with hints)" if summary.hinted else ""
        visit.note(f"{counted(summary.answered, 'question')} answered, {summary.right} right{hinted}.")
        if summary.shaky:
            visit.note(f"Coming back next time: {', '.join(summary.shaky)}.")
    return visit.go("/progress" if summary and summary.answered else "/")


def _onward(visit: Visit) -> str:
    if visit.desk.go_on():
        return "/practice"
    was_practice = visit.desk.drilling and isinstance(visit.desk.drilling.session, Practice)
    visit.desk.stop()
    return "/" if was_practice else "/misses"
