"""One request, as a handler sees it: whose it is, what it holds, and the ways to reply."""

import re
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from starlette.datastructures import FormData, QueryParams, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from drills.app.desk import Desk
from drills.app.downloads import File
from drills.app.hall import Hall
from drills.app.hosts import Host, derived
from drills.app.uploads import Upload
from drills.hosting.members import Member
from drills.support.errors import UsageError
from drills.web.address import Address
from drills.web.rendering import render
from drills.web.visitors import Notice, Visitor
from drills.web.wording import worded

T = TypeVar("T")

NOT_FOUND = "There is no such page."


def found(thing: T | None) -> T:
    if thing is None:
        raise HTTPException(404, NOT_FOUND)
    return thing


def is_from_a_script(request: Request) -> bool:
    """Our pages send their forms by script, so that a refusal leaves what was typed in place."""
    return request.headers.get("accept") == "application/json"


def download(file: File) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file.name, safe='')}"}
    return Response(file.content, headers=headers, media_type="application/octet-stream")


def csrf_of(member: Member) -> str:
    """It is the member's own, so a tab that someone else left open cannot answer for whoever is now signed in."""
    return derived(member.token or "", "csrf")


@dataclass
class Visit:
    request: Request
    fields: FormData | QueryParams
    host: Host
    address: Address
    member: Member
    visitor: Visitor
    _desk: Desk | None = None

    @property
    def desk(self) -> Desk:
        self._desk = self._desk or self.host.desk_of(self.member)
        return self._desk

    @property
    def hall(self) -> Hall:
        return found(self.host.hall)

    def end(self) -> None:
        if self._desk:
            self._desk.rest()

    def part(self, name: str) -> str:
        """Of the path."""
        return str(self.request.path_params[name])

    def numbered(self, name: str) -> int:
        return int(found(re.fullmatch(r"[0-9]{1,9}", self.part(name)))[0])

    def every(self, name: str) -> list[str]:
        return [value for value in self.fields.getlist(name) if isinstance(value, str)]

    def texts(self, name: str) -> list[str]:
        """Those that are not empty."""
        return [text for value in self.every(name) if (text := value.strip())]

    def text(self, name: str) -> str:
        return ",".join(self.texts(name))

    def optional(self, name: str) -> str | None:
        return self.text(name) or None

    def whole(self, name: str) -> int | None:
        return whole(self.text(name), name) if self.text(name) else None

    def wholes(self, name: str) -> list[int]:
        return [whole(text, name) for text in self.texts(name)]

    def number(self, name: str) -> float | None:
        if not (text := self.text(name)):
            return None
        if not re.fullmatch(r"-?[0-9]{0,9}[.,]?[0-9]{1,9}", text):
            raise UsageError(f"{name.replace('_', ' ')} takes a number, such as 1.5.")
        value = float(text.replace(",", "."))
        return int(value) if value.is_integer() else value

    def uploads(self, name: str) -> list[Upload]:
        files = (value for value in self.fields.getlist(name) if isinstance(value, UploadFile))
        return [Upload(file.filename, file.file) for file in files if file.filename]

    def upload(self, name: str) -> Upload:
        if not (files := self.uploads(name)):
            raise UsageError("choose a file.")
        return files[0]

    def note(self, text: str) -> None:
        """For the top of the next page."""
        if (notice := Notice(self.worded(text))) not in self.visitor.notices:
            self.visitor.notices.append(notice)

    def worded(self, message: str) -> str:
        """With files named as from the instructor's folder."""
        return worded(message.replace(f"{self.host.office.folder}/", ""))

    def page(self, layout: str, status: int = 200, /, **values: Any) -> Response:
        notices = [self.visitor.notices.popleft() for _ in range(len(self.visitor.notices)) if not self._is_a_glance]
        frame = {"notices": notices, "path": self.request.url.path, "may_study": self.host.may_study(self.member)}
        return HTMLResponse(self._rendered(layout, **frame, **values), status)

    def fragment(self, layout: str, **values: Any) -> Response:
        return JSONResponse({"html": self._rendered(layout, **values)})

    def go(self, path: str) -> Response:
        return JSONResponse({"go": path}) if is_from_a_script(self.request) else RedirectResponse(path, 303)

    @property
    def _is_a_glance(self) -> bool:
        """A page that fetches itself again, to bring a few figures up to date."""
        return "glance" in self.request.query_params

    def _rendered(self, layout: str, **values: Any) -> str:
        return render(layout, member=self.member, csrf=csrf_of(self.member), in_a_class=bool(self.host.hall), **values)


def whole(text: str, name: str) -> int:
    if not re.fullmatch(r"[0-9]{1,15}", text):
        raise UsageError(f"{name} takes a whole number, of up to 15 digits.")
    return int(text)
