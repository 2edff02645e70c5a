"""The server as a process, and one person's browser as plain HTTP."""

import csv
import http.client
import json
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any
from urllib.parse import urlencode, urlsplit

DRILLS = str(Path(sys.executable).with_name("drills"))
FOLDER = Path("roster-class")
DROPPED = (OSError, http.client.HTTPException)


class Server:
    """On a free port, which it keeps when it is started again."""

    def __init__(self, *arguments: str) -> None:
        self._command, self._port = [DRILLS, "serve", *arguments, "--no-browser"], 0
        self.start()

    def start(self) -> None:
        self._process = subprocess.Popen([*self._command, f"--port={self._port}"], stdout=PIPE, stderr=DEVNULL)
        assert self._process.stdout
        self.link = self._process.stdout.readline().decode().removeprefix("Serving at ").strip()
        if not (port := urlsplit(self.link).port):
            raise RuntimeError("the server did not start")
        self._port = port

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()


class Browser:
    """It keeps its connection open, as a real one does."""

    def __init__(self, link: str) -> None:
        address = urlsplit(link.strip())
        self._connection = http.client.HTTPConnection(address.netloc, timeout=60)
        self._cookie = ""
        self._cookie = self._send("GET", address.path)[0].getheader("set-cookie", "").partition(";")[0]
        self._csrf = field_in(self.get("/"), "csrf")

    def get(self, path: str) -> str:
        return self.download(path).decode()

    def download(self, path: str) -> bytes:
        return self._send("GET", path)[1]

    def post(self, path: str, **fields: object) -> Any:
        return json.loads(self._send("POST", path, urlencode(fields | {"csrf": self._csrf}, True))[1])

    def follow(self, path: str, **fields: object) -> tuple[str, float]:
        """The page that a form leads to, and the seconds from the click to its last byte."""
        start = time.perf_counter()
        return self.get(self.post(path, **fields)["go"].partition("#")[0]), time.perf_counter() - start

    def _send(self, method: str, path: str, body: str | None = None) -> tuple[http.client.HTTPResponse, bytes]:
        with suppress(ConnectionError):  # a browser, too, tries again if the server had closed an idle connection
            return self._send_once(method, path, body)
        return self._send_once(method, path, body)

    def _send_once(self, method: str, path: str, body: str | None) -> tuple[http.client.HTTPResponse, bytes]:
        form = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"} if body else {}
        try:
            self._connection.request(method, path, body and body.encode(), {"Cookie": self._cookie} | form)
            reply = self._connection.getresponse()
            content = reply.read()
        except DROPPED:
            self._connection.close()
            raise
        if reply.status >= 400:
            raise RuntimeError(f"{path}: {reply.status} {content[:200]!r}")
        return reply, content


def field_in(page: str, name: str) -> str:
    return str(re.findall(rf'name="{name}" value="([^"]*)"', page)[0])


def links() -> dict[str, str]:
    with (FOLDER / "links.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row["link"] for row in csv.DictReader(file)}


def instructor() -> Browser:
    return Browser((FOLDER / "instructor-link.txt").read_text())
