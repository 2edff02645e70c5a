import json
import re
import shutil
import time
from functools import partial
from pathlib import Path

import pytest

from drills.answers.key import NUMBER
from drills.answers.kinds import KINDS
from drills.support.apart import apart
from drills.support.errors import DrillsError
from drills.web import visitors
from drills.web.routes import Access
from drills.web.site import ROUTES
from drills.web.visit import csrf_of
from tests.support import CATALOGUE, run
from tests.web.serving import SLOTS, Client, base_of, class_paper, serving

DRAWN = next(skill.profile for skill in CATALOGUE.computed if skill.profile.figure and len(skill.profile.forms) == 1)
EVERY_KIND = [
    *SLOTS,
    '{ template = "mlp-params", type = "nat" }',
    '{ template = "cnn-shape", type = "nat" }',
    '{ template = "f-conjugate", type = "formula" }',
    '{ template = "gan-game", type = "msq" }',
    f'{{ template = "{DRAWN.id}" }}',
]
# Written out, so that a route which is declared for the wrong role fails.
ROLES = {
    "": Access.MEMBER,
    "calculate": Access.MEMBER,
    "leave": Access.MEMBER,
    "exams": Access.STUDENT,
    **dict.fromkeys(("practice", "mocks", "progress", "misses", "skills"), Access.STUDY),
    **dict.fromkeys(("papers", "class", "downloads"), Access.INSTRUCTOR),
}


def path_of(route):
    """With things that exist, where there are any."""
    ids = {"papers": base_of().rpartition("/")[2], "skills": "kl"}
    return re.sub(r"\{\w+\}", "1", route.path.replace("{id}", ids.get(route.path.split("/")[1], "1")))


def call(client, route, **options):
    if route.method == "GET":
        return client.send("GET", path_of(route))
    return client.post(path_of(route), status=None, **options)


def role_of(route):
    return ROLES[route.path.split("/")[1]]


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and "sqlite3-shm" not in path.name}


@pytest.fixture
def served(monkeypatch):
    monkeypatch.setattr(visitors, "BURST", 10_000)
    class_paper()
    with serving("p.json", "roster.csv") as served:
        yield served


def test_every_route_with_every_role(served):
    student, instructor, revoked = served.client("007"), served.client(), served.client("009")
    instructor.post("/class/links", member=revoked.member.number, change="revoke")
    before = files()
    for route in ROUTES:
        assert route.access is role_of(route), route.path
        assert call(Client(served.address), route).status == call(revoked, route).status == 401, route.path
        if route.access is Access.INSTRUCTOR:
            assert call(student, route).status == 403, route.path
        if route.access is Access.STUDENT:
            assert call(instructor, route).status == 403, route.path
    assert files() == before
    for route in ROUTES:
        for client in (student, instructor):
            is_barred = route.access is (Access.INSTRUCTOR if client is student else Access.STUDENT)
            assert is_barred or call(client, route).status in (200, 303, 404, 422), route.path


def test_an_open_exam_closes_every_page_that_works_a_question(served):
    student, instructor = served.client("007"), served.client()
    student.post("/practice/start", skill="kl")
    instructor.post("/class/exams/1/open", minutes=5)
    assert {call(student, route).status for route in ROUTES if role_of(route) is Access.STUDY} == {403}
    instructor.get("/skills/kl")
    instructor.post("/class/exams/1/close")
    student.get("/skills/kl")


def test_no_change_is_made_for_another_site_or_another_member_s_page(served):
    clients, before = {Access.INSTRUCTOR: served.client()}, files()
    student, other = served.client("007"), served.member("008")
    for route in (route for route in ROUTES if route.method == "POST"):
        client = clients.get(route.access, student)
        assert call(client, route, csrf="").status == call(client, route, csrf=csrf_of(other)).status == 403
        for origin in ("http://example.org", "null", "http://127.0.0.1:1"):
            assert call(client, route, headers={"Origin": origin}).status == 403
    assert {path: content for path, content in files().items() if path in before} == before


def test_other_host_names_are_refused(served):
    client = served.client()
    for host in ("example.org", "localhost.example.org", "example.org@localhost", "[", ""):
        for path in ("/", f"/link/{client.member.token}"):
            assert client.send("GET", path, Host=host).status == 400
    assert client.send("GET", "/", Host=f"localhost:{served.address.port}").status == 200


def test_a_link_becomes_a_cookie_that_scripts_cannot_read(served):
    token = served.member("007").token
    reply = Client(served.address).get(f"/link/{token}", 303)
    cookie = reply.headers["set-cookie"]
    assert (reply.headers["location"], token in cookie) == ("/", False)
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    Client(served.address).get(f"/link/{token[:-1]}", 401)
    for path in ("/", "/nowhere", "/class"):
        reply = served.client("007").send("GET", path)
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert reply.headers["content-security-policy"].startswith("default-src 'none'")
        assert reply.headers["cache-control"] == "no-store" and token not in reply.text


def test_behind_a_proxy_links_and_the_cookie_are_for_https():
    class_paper()
    with serving(roster="roster.csv", url="https://Drills.example.org:443/") as served:
        client = served.client("007")
        assert f"https://drills.example.org/link/{client.member.token}" in Path("roster-class/links.csv").read_text()
        assert client.cookie.startswith("__Host-")
        assert "Secure" in client.get(f"/link/{client.member.token}", 303).headers["set-cookie"]
        client.post("/calculate", sum="1+1", headers={"Origin": "https://drills.example.org"})
        client.post("/calculate", 403, sum="1+1", headers={"Origin": "http://drills.example.org"})


def test_a_student_reaches_nothing_of_another_s(served):
    first, second = served.client("007"), served.client("008")
    page = first.follow("/practice/start", skill="kl", type="mcq")
    wrong = served.question("007").mistakes[0].key
    second.post("/practice/answer", step=page.value_of("step"), typed=wrong)
    assert served.host.desk_of(first.member).history.count() == 0
    first.post("/practice/answer", step=page.value_of("step"), typed=wrong)
    mock = first.post("/mocks", topic="pca", count=1).json["go"]
    for path in ("/misses/1", mock):
        first.get(path)
        second.get(path, 404)
    second.post(f"{mock}/remove", 404)
    assert "kl" not in second.get("/progress/attempts").text
    served.client().post("/class/exams/1/open", minutes=5)
    for client in (first, second):
        client.post("/exams/1/start")
    first.save("/exams/1", 1, "0.123")
    assert second.post("/exams/1/sync", member=first.member.number, student="007").json["responses"] == {}


def test_a_class_gets_none_of_the_instructor_s_fixed_questions_or_blueprints():
    class_paper()
    Path("my/exam.toml").write_text(
        '[[question]]\nid = "secret"\ntopic = "pca"\ntext = "The secret?"\nkey = 4242\n'
        '[[section]]\nslot = [{ template = "secret" }]\n'
    )
    with serving(roster="roster.csv") as served:
        student, instructor = served.client("007"), served.client()
        for path in ("/", "/mocks", "/skills", "/skills?q=secret+exam"):
            assert ">secret<" not in (page := student.get(path).text) and ">exam<" not in page
        for wanted in ({"skill": "secret"}, {"skill": "essays"}, {"blueprint": "exam"}, {"blueprint": "slots"}):
            assert "nknown" in student.refusal("/practice/start", **wanted)
            assert "nknown" in student.refusal("/mocks", **wanted)
            instructor.post("/practice/start", **wanted)
        mock = student.post("/mocks", topic="pca", type="nat", count=8).json["go"]
        assert "secret" not in student.follow(f"{mock}/start").text


def test_no_request_names_a_file(served):
    instructor, outside = served.client(), str(Path("slots.toml").resolve())
    for name in (outside, "slots.toml", "../slots.toml"):
        assert "nknown blueprint" in instructor.refusal("/practice/start", blueprint=name)
        assert "nknown blueprint" in instructor.refusal("/papers", source="blueprint", blueprint=name, seed="0" * 32)
    for path in ("/papers/p.json", "/papers/p", "/mocks/..%2F..%2Fp", "/downloads/p.json", "/static/../p.json"):
        instructor.get(path, 404)
    upload = [("roster", "../../ran.py", b"open('ran', 'w')")]
    assert instructor.refusal(f"{base_of()}/students", files=upload).startswith("ran.py has no header")
    assert [*Path("..").glob("ran*"), *Path().glob("ran*")] == []


def test_rates_are_limited(served, monkeypatch):
    student = served.client("007")
    monkeypatch.setattr(visitors, "BURST", 3)
    monkeypatch.setattr(visitors, "EACH_SECOND", 0)
    assert [student.send("GET", "/").status for _ in range(4)] == [200, 200, 200, 429]
    assert [Client(served.address).send("GET", "/link/guess").status for _ in range(4)] == [401, 401, 401, 429]
    served.client("008").get("/")


def test_a_job_that_overruns_is_killed():
    with pytest.raises(DrillsError, match=r"limit of 0\.2 seconds"):
        apart(partial(time.sleep, 60), 0.2)


def with_other_secrets(fields):
    """The same paper as printed, in which all that a sheet does not show is something else."""
    for question in (question for variant in fields["variants"] for question in variant["questions"]):
        question |= {"givens": {}, "form": "other", "topic": "other", "statements": [], "solution_figures": []}
        for part in question.get("parts", [question]):
            part |= {"solution": ["Other."], "mistakes": [], "follows": [], "rulings": 0}
            if part["type"] == "written":
                part["rubric"] = [{"text": "Other.", "marks": part["marks"]}]
            elif part["answer"] == "choice":
                part["key"] = "B" if part["key"] == "A" else "A"
            elif part["answer"] == "formula":
                part["key"] = "1+" + part["key"]
            else:
                other = "9x9" if part["answer"] == "shape" else re.sub(NUMBER, "98765", part["key"])
                part |= {name: other for name in ("key", "low", "high") if part.get(name)}
        if question["type"] == "multi":
            question["key"] = "\n".join(part["key"] for part in question["parts"])
    return fields | {"seed": "f" * 32}


def all_that_an_examinee_sees(tries):
    """At each stage before the release. Only what differs from one run to the next is taken out."""
    seen = []
    with serving("p.json", "roster.csv") as served:
        student, instructor = served.client("007"), served.client()

        def look():
            seen.extend(call(student, route) for route in ROUTES if route.method == "GET" and "exams" in route.path)
            seen.append(student.get("/"))

        look()
        instructor.post("/class/exams/1/open", minutes=5)
        look()
        student.post("/exams/1/start")
        for stamp, (position, typed) in enumerate(tries, 1):
            fields = {"position": position, "typed": typed, "flagged": "false", "stamp": stamp, "review": 1}
            seen.append(student.post("/exams/1/sync", **fields))
        look()
        student.post("/exams/1/hand-in")
        instructor.post("/class/exams/1/close")
        look()
    shutil.rmtree("roster-class")
    Path("p-answers.csv").unlink()
    passing = rf'{csrf_of(student.member)}|"(now|left)": ?[\d.]+'
    headers = [[pair for pair in reply.headers.items() if pair[0] not in ("date", "content-length")] for reply in seen]
    return headers, [re.sub(passing, "", reply.text) for reply in seen]


def test_nothing_that_an_examinee_sees_depends_on_a_key_a_solution_or_the_seed(monkeypatch):
    monkeypatch.setattr(visitors, "BURST", 10_000)
    paper = class_paper(EVERY_KIND)
    variant = paper.by_student["007"]
    assert {part.answer for part in variant.boxes.values()} == KINDS.keys()
    assert any(question.figures for question in variant.questions)
    tries = [
        (position, typed)
        for position, part in enumerate(variant.boxes.values(), 1)
        for typed in (*(m.key for m in part.mistakes[:1]), "1,234", "inf", "2,128,128", part.key[:-1], part.key)
    ]
    real = all_that_an_examinee_sees(tries)
    Path("p.json").write_text(json.dumps(with_other_secrets(json.loads(paper.to_bytes()))))
    assert all_that_an_examinee_sees(tries) == real
    pages = " ".join(text for text in real[1] if 'id="sitting"' in text)
    assert "data:image/svg+xml" in pages and "Read as" in pages
    assert not any(re.search(rf"\b{q.template}\b", re.sub(r"base64,[^\"]*", "", pages)) for q in variant.questions)


@pytest.mark.parametrize("where", ["--host 0.0.0.0", "--url https://drills.example.org"])
def test_beyond_loopback_needs_a_roster(where):
    assert "needs a --roster" in run(f"serve --no-browser --port 0 {where}", status=2).stderr
