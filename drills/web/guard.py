"""What every request must pass before any route sees it, and the headers of every reply."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from drills.web.address import Address
from drills.web.limits import overlong_head

_FRAME = "default-src 'none'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
POLICY = f"{_FRAME}; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; form-action 'self'"
REPORT_POLICY = f"{_FRAME}; style-src 'unsafe-inline'; form-action 'none'"  # it is one file, and runs no script
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    def __init__(self, site: ASGIApp, address: Address) -> None:
        self._site, self._address = site, address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._site)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        request = Request(scope)
        if refusal := overlong_head(request):
            return PlainTextResponse(*refusal)
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._address.goes_by(host, scope["server"][0]):
            return PlainTextResponse("This server does not go by that name. Its owner can give one with --url.", 400)
        if origin is not None and not self._address.is_our_origin(origin, host):
            return PlainTextResponse("A request from another site was refused.", 403)
        return None
