"""Where the server listens, and by which names it may be reached."""

import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from drills.support.errors import DrillsError, UsageError

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BACKLOG = 2048


@dataclass(frozen=True)
class Address:
    origin: str  # that links begin with
    port: int
    is_loopback: bool = True
    host: str = ""  # as the user gave it

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https:")

    @property
    def cookie(self) -> str:
        """Browsers share cookies between a host's ports."""
        return "__Host-" * self.is_secure + f"drills-{self.port}"

    def link_to(self, token: str) -> str:
        return f"{self.origin}/link/{token}"

    def goes_by(self, host: str, local: str) -> bool:
        """`local` is the address that the request came to. Any other name may be a stranger's, pointed at us."""
        try:
            name = urlsplit(f"//{host}").hostname
        except ValueError:
            return False
        return "@" not in host and name in (*_LOOPBACK, local, self.host.lower(), urlsplit(self.origin).hostname)

    def is_our_origin(self, origin: str, host: str) -> bool:
        return origin.lower() in (self.origin, f"http://{host}".lower())


def listen(host: str, port: int, url: str | None, *, for_a_class: bool) -> tuple[socket.socket, Address]:
    origin = _origin(url) if url else ""
    try:
        family, *_, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    except (OSError, UnicodeError) as error:
        raise UsageError(f"--host takes a name or an address of this machine, unlike {host[:60]!r}.") from error
    number = ipaddress.ip_address(place[0])
    if (url or not number.is_loopback) and not for_a_class:
        raise UsageError("serving beyond this machine needs a --roster, which gives each student a link of their own.")
    try:
        listener = socket.create_server(place, family=family, backlog=_BACKLOG)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise DrillsError(f"cannot listen on {host}, port {port}: {cause}. Try another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    name = socket.gethostname() if number.is_unspecified else f"[{host}]" if ":" in host else host
    return listener, Address(origin or f"http://{name.lower()}:{port}", port, number.is_loopback, host)


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url.strip().lower())
        usual = parts.port == {"http": 80, "https": 443}.get(parts.scheme)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and not parts.username
    except ValueError:
        is_sound = False
    if not is_sound or parts.path.strip("/") or parts.query or parts.fragment:
        raise UsageError("--url takes an address with no path, such as https://drills.example.org.")
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"
