"""The site: from a request to its member, its route's checks and its handler."""

import hmac
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette import routing
from starlette.applications import Starlette
from starlette.datastructures import FormData, QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from drills.app.hosts import Host, derived
from drills.app.office import id_of
from drills.hosting.members import Member
from drills.support.errors import DrillsError
from drills.web.address import Address
from drills.web.guard import Guard
from drills.web.limits import form_of
from drills.web.pages import classes, exams, home, marking, mocks, papers, practice, progress, results, skills
from drills.web.rendering import STATIC, STATIC_FILES, render
from drills.web.routes import Access, Route
from drills.web.visit import NOT_FOUND, Visit, csrf_of, found, is_from_a_script
from drills.web.visitors import Allowance, Visitor

ROUTES = [
    route
    for module in (home, practice, mocks, progress, skills, exams, papers, marking, results, classes)
    for route in module.routes
]
_THREADS = {"exam": 4, "ordinary": 6, "heavy": 2, "instructor": 3}
_COOKIE_SECONDS = 30 * 24 * 3600
_NO_LINK = (
    "This needs your own link, and an older one may have been withdrawn. In a class, ask your instructor for it. "
    "On your own machine, the server prints a new one each time it starts. What you had saved is safe."
)
_FAULT = "Something went wrong here. What you had saved is safe, and the server's terminal has the details."


def site_of(host: Host, address: Address) -> ASGIApp:
    site = _Site(host, address)
    routes = [routing.Route(route.path, site.endpoint(route), methods=[route.method]) for route in ROUTES]
    routes += [routing.Route("/link/{token}", site.enter), routing.Route(STATIC + "/{name}", _static)]
    application = Starlette(routes=routes, exception_handlers={HTTPException: _refused, 500: _refused})
    application.router.redirect_slashes = False
    return Guard(application, address)


class _Site:
    def __init__(self, host: Host, address: Address) -> None:
        self._host, self._address = host, address
        self._visitors: defaultdict[int, Visitor] = defaultdict(Visitor)
        self._strangers = Allowance()  # spent only on failures, so that they cannot shut a student out
        self._lanes = {lane: CapacityLimiter(threads) for lane, threads in _THREADS.items()}

    async def enter(self, request: Request) -> Response:
        """Swaps a link for a cookie, and takes the token out of the address bar."""
        member = self._known(self._host.with_token(request.path_params["token"]))
        response = RedirectResponse(self._first_page(member), 303)
        value, secure = derived(member.token or "", "pass"), self._address.is_secure
        response.set_cookie(self._address.cookie, value, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response

    def endpoint(self, route: Route) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            member = self._known(self._host.with_pass(request.cookies.get(self._address.cookie, "")))
            _require_role(route.access, member)
            visitor = self._visitors[member.number]
            visitor.allowance.spend()
            try:
                with visitor.place(route.lane) as turn:
                    fields = await _fields(request, route, member)  # out of turn, since a connection may stall
                    visit = Visit(request, fields, self._host, self._address, member, visitor)
                    lane = self._lanes["instructor" if member.is_instructor else route.lane]
                    async with turn:
                        return await to_thread.run_sync(_handled, route, visit, limiter=lane)
            except ClientDisconnect:
                return Response(status_code=400)
            finally:
                await request.close()

        return respond

    def _known(self, member: Member | None) -> Member:
        if member is None:
            self._strangers.spend()
            raise HTTPException(401, _NO_LINK)
        return member

    def _first_page(self, member: Member) -> str:
        if member.is_instructor and self._host.hall:
            return "/class"
        paper = self._host.office.named
        return f"/papers/{id_of(paper)}" if member.is_instructor and paper else "/"


def _require_role(access: Access, member: Member) -> None:
    if access is (Access.STUDENT if member.is_instructor else Access.INSTRUCTOR):
        raise HTTPException(403, f"This page is for {access.value}.")


async def _fields(request: Request, route: Route, member: Member) -> FormData | QueryParams:
    if route.method == "GET":
        return request.query_params
    form = await form_of(request, route.upload_mb)
    if not hmac.compare_digest(str(form.get("csrf", "")).encode(errors="replace"), csrf_of(member).encode()):
        raise HTTPException(403, "This page was loaded with another link. Load it again.")
    return form


def _handled(route: Route, visit: Visit) -> Response:
    try:
        if route.access is Access.STUDY and not visit.host.may_study(visit.member):
            raise HTTPException(403, "Practice, cards and solving are closed while an exam is open.")
        return route.handler(visit)
    except DrillsError as error:
        return _failure(visit, 422, "\n".join([visit.worded(str(error)), *getattr(error, "__notes__", ())]))
    except HTTPException as error:
        return _failure(visit, error.status_code, error.detail)
    finally:
        visit.end()


def _failure(visit: Visit, status: int, message: str) -> Response:
    if is_from_a_script(visit.request):
        return JSONResponse({"error": message}, status)
    return visit.page("error.html", status, message=message, code=status)


async def _refused(request: Request, error: Any) -> Response:
    status, headers = getattr(error, "status_code", 500), getattr(error, "headers", None)
    message = {404: NOT_FOUND, 500: _FAULT}.get(status) or error.detail
    if is_from_a_script(request):
        return JSONResponse({"error": message}, status, headers)
    return HTMLResponse(render("error.html", member=None, message=message, code=status), status, headers)


async def _static(request: Request) -> Response:
    content, kind = found(STATIC_FILES.get(request.path_params["name"]))
    return Response(content, media_type=kind, headers={"Cache-Control": "max-age=31536000, immutable"})
