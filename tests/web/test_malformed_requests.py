"""Every route, with forms that are sound but for one value."""

import re
from collections import defaultdict
from pathlib import Path
from random import Random
from urllib.parse import quote, urlencode

from drills.app.queries import Queries
from drills.papers.paper import Box, current_paper
from drills.web import visitors
from drills.web.routes import Access
from drills.web.site import ROUTES
from drills.web.visit import Visit
from tests.support import made_from
from tests.web.in_process import run_jobs_here
from tests.web.serving import SLOTS, base_of, class_paper, serving

TRIES = 3
ODD = [
    *("", " ", "0", "-1", "1.5", ".", ",", "1e999", "nan", "²", "٣", "9" * 9, "9" * 15, "9" * 400, "1/0", "9^9^9"),
    *(
        "\0",
        "a\nb",
        "\u202e",
        "😀",
        "İß",
        "<b>'\"",
        "$",
        "\\",
        "$\\frac{$",
        "<< 1 >>",
        "{}",
        "%s",
        "../p",
        "=1",
        "a=b=c",
    ),
    *("0000-00-00", "9999-12-31", "utf-16", "rot13", "idna", "(" * 900, "x" * 3000, ["1", "1"], ["kl"] * 300),
]
ODD_FILES = [b"", b"\0\xff" * 9, b"student\n", b'"', b"PK\x03\x04", b"%PDF-1.4", b"\x89PNG\r\n\x1a\n"]
ODD_NAMES = ["a.csv", "a.pdf", "a.xlsx", "a", ".", "..", "a\0.csv", "é" * 300 + ".csv", "𝐀" * 60 + "." + "𝐀" * 9]
SOUND = {
    "edit": ["redraw", "replace", "add", "reword", "givens", "marks", "move", "heading"],
    "kind": ["accept", "override", "full_marks", "drop"],
    "what": ["tex", "blank", "moodle", "csv"],
    "source": ["skills"],
    "skill": ["coin-mle"],
    "student": ["007"],
    "old": ["coin"],
    "givens": ["heads=1"],
    "flagged": ["false"],
    "ruling": ["", "right"],
    "change": ["revoke"],
    "column": ["Exam"],
    "day": ["tomorrow"],
    "seed": ["0" * 32],
    "box": [str(Box(1))],
    **{name: ["1"] for name in ("count", "question", "place", "position", "stamp", "typed", "marks", "sum")},
    **{name: ["2"] for name in ("member", "minutes", "given-heads", "given-tails")},
}


class Fuzzer:
    def __init__(self, served, rng):
        self.served, self.rng, self.asked = served, rng, defaultdict(set)
        self.instructor, self.student = served.client(), served.client("007")
        self.instructor.post("/class/exams/1/open", minutes=5)
        self.student.post("/exams/1/start")
        self.mock = self.instructor.post(f"{base_of()}/sit").json["go"].rpartition("/")[2]
        self.instructor.post(f"/mocks/{self.mock}/start")
        self.answers = b"student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n007,what?,A,A,1,1,1,Words.\n"

    def send(self, route):
        Path("p-answers.csv").write_bytes(self.answers)
        Path("p-regrade.toml").unlink(missing_ok=True)
        path, fields = self.path_of(route), self.sound_fields(route)
        if names := sorted(self.asked[route.handler]):
            fields[self.rng.choice(names)] = self.rng.choice(ODD)
        client = self.student if route.access is Access.STUDENT else self.instructor
        if route.method == "GET":
            return client.send("GET", f"{path}?{urlencode(fields, True)}"), path, fields
        if not route.upload_mb:
            return client.post(path, None, **fields), path, fields
        content = self.rng.choice([self.answers, self.rng.choice(ODD_FILES)])
        name = self.rng.choice(["a.csv", self.rng.choice(ODD_NAMES)])
        files = [(field, name, content) for field in ("sheet", "scans", "roster", "export")]
        fields = {name: value for name, value in fields.items() if name in names}
        return client.post(path, None, files, **fields), path, fields | {"file": files[0]}

    def path_of(self, route):
        paper = base_of("q.json" if re.search("edit|restore|students", route.path) else "p.json")
        id = {"papers": paper.rpartition("/")[2], "skills": "coin-mle"}.get(route.path.split("/")[1], "1")
        parts = {"id": id, "code": self.mock, "number": "5" if "written" in route.path else "2", "place": "0"}
        odd = quote(str(self.rng.choice(ODD)), safe="")
        return re.sub(r"\{(\w+)\}", lambda m: odd if self.rng.random() < 0.1 else parts.get(m[1], "1"), route.path)

    def sound_fields(self, route):
        fields = {name: self.rng.choice(values) for name, values in SOUND.items()}
        if route.path.startswith("/progress"):
            return fields | {"blueprint": "gan-quiz"}
        if route.path.startswith("/practice"):
            return fields | {"step": self.instructor.follow("/practice/start", skill="coin-mle").value_of("step")}
        queries = Queries(self.served.host.office.dossier(Path("p.json").resolve()))
        line = queries.line(2)
        seals = {"review": f"{line.seal}-{Box(1)}", "written": f"{line.seal}-{Box(5)}"}
        fields["seal"] = next((seal for page, seal in seals.items() if page in route.path), line.seal)
        return fields | {"code": current_paper(Path("q.json")).code, "cell": [text for _, text in line.cells]}


def test_no_malformed_value_is_a_fault_of_the_server_s(monkeypatch):
    monkeypatch.setattr(visitors, "BURST", 10**6)
    run_jobs_here(monkeypatch)
    class_paper()
    made_from(SLOTS[:2], name="q.json")
    with serving("p.json", "roster.csv") as served:
        fuzzer, every, faults = Fuzzer(served, Random(0)), Visit.every, []

        def noting(visit, name):
            fuzzer.asked[route.handler].add(name)
            return every(visit, name)

        monkeypatch.setattr(Visit, "every", noting)
        for route in ROUTES:
            for _ in range(TRIES):  # the first shows which fields it reads
                reply, *request = fuzzer.send(route)
                faults += [request] * (reply.status >= 500 or reply.status == 401)
                if not fuzzer.asked[route.handler]:
                    break
    assert faults == []
