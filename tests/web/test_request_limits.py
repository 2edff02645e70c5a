import socket

import pytest

from drills.web import limits
from tests.web.in_process import run_jobs_here
from tests.web.serving import SLOTS, base_of, class_paper, serving

FORM, FILES = "application/x-www-form-urlencoded", "multipart/form-data; boundary=edge"


@pytest.fixture
def served(monkeypatch):
    run_jobs_here(monkeypatch)
    class_paper(SLOTS[:1])
    with serving("p.json", "roster.csv") as served:
        yield served


def test_what_is_too_large_or_of_another_kind_is_refused(served):
    student, instructor, scans = served.client("007"), served.client(), f"{base_of()}/scans"
    for client, path, kind, megabytes, status in [
        (student, "/calculate", FORM, 1, 413),
        (student, "/calculate", FILES, 1, 413),
        (instructor, f"{base_of()}/sheet", FILES, 20, 413),
        (instructor, scans, FILES, 1024, 413),
        (instructor, scans, FORM, 1, 413),
        (student, scans, FILES, 512, 403),
        *((student, "/calculate", kind, 0, 415) for kind in ("application/json", "text/plain", "", FILES)),
    ]:
        unsent = str(megabytes * 2**20 + 1)
        assert client.send("POST", path, Content_Type=kind, Content_Length=unsent).status == status, (path, kind)
    assert student.send("POST", "/calculate", iter([b"sum=1"]), Content_Type=FORM).status == 411
    assert "the limit is 4,000" in student.get("/skills?q=" + "a" * 4000, 414).text
    assert student.send("GET", "/", Padding="a" * 2**15).status == 431
    assert "128" in student.post("/calculate", 400, sum="1" * 2**17).text
    assert "6000" in student.post("/calculate", 400, sum=[""] * 6000).text
    assert "500" in instructor.post(scans, 400, files=[("scans", "a.pdf", b"")] * 501).text
    assert "20" in instructor.post(scans, 400, [("scans", "a.pdf", b"")], **{f"f{n}": n for n in range(20)}).text
    for kind in (FILES, "multipart/form-data"):
        assert instructor.send("POST", scans, b"not in parts", Content_Type=kind).status == 400
    for names in (["𝐀" * 60 + "." + "𝐀" * 9], ["a.b.$", "a.b."]):
        assert "annot take" in instructor.refusal(scans, files=[("scans", name, b"") for name in names])


def test_too_many_questions_or_variants_are_refused(served):
    student, instructor = served.client("007"), served.client()
    assert "the limit is 100" in student.refusal("/mocks", topic="pca", count=101)
    assert "500" in instructor.refusal("/papers", source="skills", topic="pca", count=501, seed="0" * 32)
    instructor.post("/papers", source="skills", skill="coin-mle", title="other", seed="0" * 32)
    assert "5,000" in instructor.refusal(f"{base_of('other.json')}/students", variants=10**14)


def test_a_connection_that_stalls_holds_up_no_later_answer(served, monkeypatch):
    student = served.client("007")
    served.client().post("/class/exams/1/open", minutes=5)
    student.post("/exams/1/start")
    head = f"Host: localhost\r\nCookie: {student.cookie}\r\nContent-Type: {FORM}\r\nContent-Length: 99"
    with socket.create_connection(("127.0.0.1", served.address.port), timeout=60) as stalled:
        stalled.sendall(f"POST /exams/1/sync HTTP/1.1\r\n{head}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b" 100 " in stalled.recv(1000)  # so the server is waiting for its body
        assert student.save("/exams/1", 1, "0.5")["responses"]["1"]["typed"] == "0.5"
        stalled.setblocking(False)
        with pytest.raises(BlockingIOError):  # and still is
            stalled.recv(1000)
    monkeypatch.setattr(limits, "SECONDS_FOR_A_FORM", 0.01)
    assert student.send("POST", "/exams/1/sync", Content_Type=FORM, Content_Length="99").status == 408
