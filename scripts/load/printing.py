"""An instructor who makes a paper of 10 questions, and downloads its sheet and its solutions."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from .clients import Browser, Server, field_in

_SETTLING = 15  # seconds, in which a new server loads what it will need


@contextmanager
def served_paper() -> Iterator[Callable[[int], float]]:
    """A job for the benchmark, on a server in the current folder. The server gives each run a fresh seed."""
    server = Server()
    try:
        time.sleep(_SETTLING)
        yield partial(_make_and_print, Browser(server.link))
    finally:
        server.kill()


def _make_and_print(browser: Browser, run: int) -> float:
    """The seconds from pressing Save to the last byte of the second PDF, with each page that is loaded on the way."""
    form = browser.get("/papers/new")
    order = {"seed": field_in(form, "seed"), "topic": re.findall(r'name="topic" value="([^"]*)"', form), "count": 10}
    start = time.perf_counter()
    base = browser.post("/papers", source="skills", **order)["go"]
    browser.get(base)
    browser.get(f"{base}/hand-out")
    for what in ("sheet", "solutions"):
        page, _ = browser.follow(f"{base}/print", what=what)
        if not browser.download(re.findall(r'href="(/downloads/\w+)"', page)[0]).startswith(b"%PDF"):
            raise RuntimeError(f"the {what} did not come as a PDF")
    return time.perf_counter() - start
