"""How a route is declared: who may use it, and which queue its work waits in."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Literal

from starlette.responses import Response

if TYPE_CHECKING:
    from drills.web.visit import Visit

Handler = Callable[["Visit"], Response]
Lane = Literal["exam", "ordinary", "heavy"]


class Access(Enum):
    MEMBER = "anyone with a link"
    STUDY = "anyone with a link, but no student while an exam is open"
    STUDENT = "a class's students"
    INSTRUCTOR = "the instructor"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Handler
    access: Access
    lane: Lane
    upload_mb: int  # 0 where it takes no file


class Routes(list[Route]):
    def __init__(self, access: Access) -> None:
        self._access = access

    def get(self, path: str, lane: Lane = "ordinary") -> Callable[[Handler], Handler]:
        """It changes nothing."""
        return self._adding("GET", path, lane, 0)

    def post(self, path: str, lane: Lane = "ordinary", upload_mb: int = 0) -> Callable[[Handler], Handler]:
        return self._adding("POST", path, lane, upload_mb)

    def _adding(self, method: str, path: str, lane: Lane, upload_mb: int) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            self.append(Route(method, path, handler, self._access, lane, upload_mb))
            return handler

        return add
