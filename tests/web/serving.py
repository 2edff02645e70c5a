"""A real server on loopback, in a thread of the test's own process, and a plain client for it."""

import http.client
import json
import re
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from drills.app.hosts import Host, Serving, open_host
from drills.app.office import id_of
from drills.classroom.tables import Source
from drills.support.apart import preload
from drills.web.address import Address, listen
from drills.web.server import configuration
from drills.web.visit import csrf_of
from tests.support import made_from
from tests.writing import BANK

ROSTER = """student,name,email
007,First Student,a@example.org
008,Second <b>Student,b@example.org
009,Third,c@example.org
"""
SLOTS = [
    '{ template = "coin-mle", type = "nat", marks = 1 }',
    '{ template = "kl", type = "mcq", marks = 1 }',
    '{ template = "jsd", type = "msq", marks = 2 }',
    '{ template = "optimiser-step", type = "multi", form = "descent" }',
    '{ template = "essays" }',
]


def class_paper(slots=SLOTS, options="--roster roster.csv"):
    """p.json, with roster.csv and the folder of questions `my`."""
    Path("my").mkdir(exist_ok=True)
    Path("my/essays.toml").write_text(BANK)
    Path("roster.csv").write_text(ROSTER)
    return made_from(slots, f"--from my --quiet {options}")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def text(self):
        return self.content.decode()

    @property
    def json(self):
        return json.loads(self.content)

    def value_of(self, name):
        return re.search(rf'name="{name}" value="([^"]*)"', self.text)[1]


class Client:
    """Signed in as `member`, or as nobody."""

    def __init__(self, address, member=None):
        self.address, self.member, self.cookie = address, member, ""
        if member:
            self.cookie = self.send("GET", f"/link/{member.token}").headers["set-cookie"].partition(";")[0]

    def send(self, method, path, body=None, **headers):
        headers = {"Cookie": self.cookie} | {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=120)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path, status=200):
        reply = self.send("GET", path)
        assert reply.status == status, reply.text
        return reply

    def post(self, path, status=200, files=(), headers=(), **fields):
        """As a page's script does. Each of `files` is a field, a name and the bytes. A `status` of None allows any."""
        fields = {"csrf": csrf_of(self.member) if self.member else ""} | fields
        body, kind = (
            _multipart(fields, files) if files else (urlencode(fields, True), "application/x-www-form-urlencoded")
        )
        reply = self.send("POST", path, body, **{"Content_Type": kind, "Accept": "application/json", **dict(headers)})
        assert status in (None, reply.status), reply.text
        return reply

    def follow(self, path, **fields):
        return self.get(self.post(path, **fields).json["go"].partition("#")[0])

    def refusal(self, path, **fields):
        return self.post(path, status=422, **fields).json["error"]

    def save(self, base, position, typed, stamp=1, status=200):
        return self.post(f"{base}/sync", status, position=position, typed=typed, flagged="false", stamp=stamp).json

    def download(self, page):
        return self.get(re.search(r'href="(/downloads/\w+)"', page.text)[1]).content


def _multipart(fields, files):
    parts = [(f'name="{name}"', str(value).encode()) for name, value in fields.items()]
    parts += [(f'name="{field}"; filename="{name}"', content) for field, name, content in files]
    pieces = (
        f"--edge\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + body + b"\r\n" for head, body in parts
    )
    return b"".join(pieces) + b"--edge--\r\n", "multipart/form-data; boundary=edge"


@dataclass
class Served:
    host: Host
    address: Address
    notes: list

    def member(self, id=None):
        """The instructor, with no id."""
        return next(m for m in self.host.hall.members.students() if m.student.id == id) if id else self.host.instructor

    def client(self, id=None):
        return Client(self.address, self.member(id))

    def link(self, id=None):
        return self.address.link_to(self.member(id).token)

    def question(self, id=None):
        """That they are practising."""
        return self.host.desk_of(self.member(id)).drilling.turn.question


def base_of(name="p.json"):
    return f"/papers/{id_of(Path(name).resolve())}"


@contextmanager
def serving(paper=None, roster=None, port=0, url=None):
    preload(["torch", "drills.app.warming"])
    folders = [Path("my")] if Path("my").exists() else []
    given = Serving(paper and Path(paper), roster and Source(Path(roster)), folders)
    listener, address = listen("127.0.0.1", port, url, for_a_class=bool(roster))
    notes = []
    with listener, open_host(given, address.link_to, notes.append) as host:
        server = uvicorn.Server(configuration(host, address))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield Served(host, address, notes)
        finally:
            server.should_exit = True
            thread.join()
