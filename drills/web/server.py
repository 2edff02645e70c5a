"""`drills serve`: from listening to Ctrl-C."""

import gc
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

import uvicorn

from drills.app.hosts import Host, Serving, open_host
from drills.app.watching import Note
from drills.support.errors import DrillsError
from drills.support.writing import update_private
from drills.web.address import Address, listen
from drills.web.site import site_of

_FILES_AT_ONCE = 8192  # a browser keeps several connections open


def serve(
    serving: Serving, *, host: str, port: int, url: str | None, browser: bool, slow_modules: Sequence[str], say: Note
) -> None:
    listener, address = listen(host, port, url, for_a_class=serving.roster is not None)
    with listener, open_host(serving, address.link_to, say) as served, suppress(KeyboardInterrupt):
        link = address.link_to(served.instructor.token or "")
        served.warm_up(slow_modules)
        _tune()
        server = uvicorn.Server(configuration(served, address))
        _announce(served, address, link, say)
        with _in_a_browser(link, address, wanted=browser):
            server.run([listener])


def configuration(host: Host, address: Address) -> uvicorn.Config:
    return uvicorn.Config(
        site_of(host, address),
        http="h11",  # the other parser holds a request's head however long it grows
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # a link's token is in its path
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=30,
        timeout_graceful_shutdown=3,
    )


def _tune() -> None:
    sys.setswitchinterval(0.001)  # so that an answer is stored soon, even while a question is drawn
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _FILES_AT_ONCE if hard == resource.RLIM_INFINITY else min(_FILES_AT_ONCE, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _announce(host: Host, address: Address, link: str, say: Note) -> None:
    """A class's links last, so they are shown only at a terminal, and never written to a log."""
    if host.hall:
        say(f"Each student's link is in {host.hall.links.students_file}. Send each their own.")
        say(f"Your own is in {host.hall.links.instructor_file}. It opens the keys, so keep it to yourself.")
        if not address.is_loopback and not address.is_secure:
            say("Note: without HTTPS, others on the network can read the links. Put it behind a proxy, with --url.")
        if address.is_loopback and address.host in address.origin:
            say("Note: only this machine can reach it. For students' phones, give its address as the --host.")
    shown = link if not host.hall or sys.stdout.isatty() else address.origin
    print(f"Serving at {shown}\nCtrl-C stops it.", flush=True)


@contextmanager
def _in_a_browser(link: str, address: Address, *, wanted: bool) -> Iterator[None]:
    """By way of a private file, since every account can read a browser's command line."""
    page = Path(f"drills-{address.port}.html").absolute()  # a sandboxed browser can read no hidden folder
    content = f'<!doctype html><title>drills</title><meta http-equiv="refresh" content="0; url={escape(link)}">'
    if wanted:
        with suppress(DrillsError):  # the link has been printed
            update_private(page, content.encode())
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        if wanted:
            page.unlink(missing_ok=True)
