import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from drills import load_paper
from drills.hosting.members import Member
from drills.papers.students import Student
from drills.support.errors import DrillsError
from drills.web.address import Address
from tests.scanning.helpers import rows
from tests.support import DRILLS, ROOT, run, run_json
from tests.web.serving import ROSTER, Client, base_of, class_paper, serving

EXAM, CONTROL = "/exams/1", "/class/exams/1"


@pytest.fixture
def hall():
    paper = class_paper()
    with serving("p.json", "roster.csv") as served:
        instructor, student = served.client(), served.client("007")
        instructor.post(f"{CONTROL}/open", minutes=10)
        student.post(f"{EXAM}/start")
        keys = [part.key for part in paper.by_student["007"].boxes.values()]
        yield SimpleNamespace(served=served, instructor=instructor, student=student, paper=paper, keys=keys)


def since_the_start(served, seconds):
    served.host.hall.exam(1).database.execute("UPDATE seats SET started = ? WHERE started", time.time() - seconds)


def marks():
    return {each["student"]: each for each in run_json("grade p.json p-answers.csv")["students"]}


def test_the_clock_is_the_server_s_and_extra_time_is_one_student_s(hall):
    other = hall.served.client("008")
    other.post(f"{EXAM}/start")
    hall.instructor.post(f"{CONTROL}/extra", member=other.member.number, minutes=5)
    since_the_start(hall.served, 600.1)
    assert hall.student.save(EXAM, 1, "on its way")["responses"]["1"]["typed"] == "on its way"
    since_the_start(hall.served, 612)
    hall.student.post(f"{EXAM}/start")
    late = hall.student.save(EXAM, 1, "late", stamp=2)
    assert (late["open"], late["responses"]["1"]["typed"]) == (False, "on its way")
    hall.student.get(f"{EXAM}/paper", 303)
    state = other.save(EXAM, 1, "in time")
    assert state["open"] and 270 < state["left"] < 289
    hall.instructor.post(f"{CONTROL}/minutes", minutes=11)
    assert hall.student.save(EXAM, 1, "late", stamp=2)["responses"]["1"]["typed"] == "late"


def test_an_answer_that_was_held_up_does_not_undo_a_later_one(hall):
    hall.student.save(EXAM, 1, "second", stamp=2)
    assert hall.student.save(EXAM, 1, "first", stamp=1)["responses"]["1"]["typed"] == "second"
    hall.student.save(EXAM, 99, "nowhere", status=422)


def test_nothing_is_taken_before_the_start_or_after_handing_in(hall):
    assert "not started" in hall.served.client("008").save(EXAM, 1, "early", status=422)["error"]
    hall.student.post(f"{EXAM}/hand-in")
    assert hall.student.save(EXAM, 1, "after")["responses"] == {}
    hall.instructor.post(f"{CONTROL}/readmit", member=hall.student.member.number)
    assert hall.student.save(EXAM, 1, "back")["open"]
    hall.instructor.post(f"{CONTROL}/close")
    assert hall.student.save(EXAM, 1, "closed", stamp=2)["responses"]["1"]["typed"] == "back"
    assert "not open" in hall.served.client("008").refusal(f"{EXAM}/start")


def test_the_answers_flow_into_grade_and_no_student_marks_their_own(hall):
    for position, key in enumerate(hall.keys, 1):
        hall.student.save(EXAM, position, key or "all")
    other = hall.served.client("008")
    other.post(f"{EXAM}/start")
    other.save(EXAM, 1, "=-1+1")
    other.save(EXAM, len(hall.keys), '=HYPERLINK("x")\nx = 1\r\n2y = 3')
    hall.instructor.post(f"{CONTROL}/close")
    graded, total = marks(), hall.paper.variants[0].total
    assert (graded["007"]["score"], graded["007"]["pending"], graded["009"]["absent"]) == (total - 3, 3, True)
    assert [rows("p-answers.csv")[1][name] for name in ("Q1", "Q5")] == ["'=-1+1", '\'=HYPERLINK("x")¶x = 1¶2y = 3']
    assert Path("p-answers.csv").stat().st_mode & 0o077 == Path("roster-class").stat().st_mode & 0o077 == 0


def test_a_make_up_keeps_the_marks_that_were_given(hall):
    hall.student.save(EXAM, len(hall.keys), "It overfits.")
    hall.student.save(EXAM, 1, "half")
    hall.instructor.post(f"{CONTROL}/close")
    written, review = f"{base_of()}/written/5", f"{base_of()}/review"
    hall.instructor.post(written, seal=hall.instructor.get(written).value_of("seal"), entry=["A", "C"])
    hall.instructor.post(review, seal=hall.instructor.get(review).value_of("seal"), typed=hall.keys[0])
    hall.instructor.post(f"{CONTROL}/open", minutes=10)
    late = hall.served.client("009")
    late.post(f"{EXAM}/start")
    late.save(EXAM, 2, hall.paper.by_student["009"].questions[1].key)
    hall.student.save(EXAM, 2, hall.keys[1])
    hall.instructor.post(f"{CONTROL}/close")
    assert [(marks()[id]["score"], marks()[id]["provisional"]) for id in ("007", "009")] == [(4.5, False), (1, False)]


def test_solutions_come_with_the_release_and_only_to_those_who_sat(hall):
    hall.student.save(EXAM, 1, hall.keys[0])
    assert "cannot be released" in hall.instructor.refusal(f"{CONTROL}/release")
    hall.instructor.post(f"{CONTROL}/close")
    hall.student.get(f"{EXAM}/result", 303)
    hall.instructor.post(f"{CONTROL}/release")
    assert "Key:" in hall.student.get(f"{EXAM}/result").text
    assert "Key:" not in hall.served.client("008").get(f"{EXAM}/result").text
    assert "cannot be opened" in hall.instructor.refusal(f"{CONTROL}/open", minutes=10)
    run("paper -n 1 --template kl -o next.json")
    second = hall.instructor.post("/class/exams", paper=base_of("next.json").rpartition("/")[2]).json["go"]
    hall.instructor.post(f"{second}/open", minutes=5)
    hall.student.get(f"{EXAM}/result", 303)


def test_no_edit_changes_a_question_under_a_student(hall):
    before = re.findall(r"<section.*</section>", hall.student.get(f"{EXAM}/paper").text, re.DOTALL)
    fields = {"code": hall.paper.code, "question": 1, "edit": "redraw"}
    assert "have been given this paper" in hall.instructor.refusal(f"{base_of()}/edit", **fields)
    run("edit p.json -q 1 --redraw --from my")
    hall.instructor.post(f"{CONTROL}/open", minutes=10)
    assert re.findall(r"<section.*</section>", hall.student.get(f"{EXAM}/paper").text, re.DOTALL) == before
    hall.student.save(EXAM, 1, hall.keys[0])
    hall.instructor.post(f"{CONTROL}/close")
    sat = f"p-as-sat-{hall.paper.code}"
    assert run_json(f"grade {sat}.json {sat}-answers.csv")["students"][0]["score"] == 1


@pytest.mark.parametrize("change", ["edit p.json -q 1 --marks 3", "paper -n 1 --template kl -o p.json --force"])
def test_a_released_exam_keeps_its_marks_and_appeals_whatever_becomes_of_its_file(hall, change):
    hall.student.save(EXAM, 1, hall.keys[0])
    hall.instructor.post(f"{CONTROL}/close")
    hall.instructor.post(f"{base_of()}/appeals", kind="full_marks", box="3")
    hall.instructor.post(f"{CONTROL}/release")
    run(change)
    assert ">3 of 10<" in hall.student.get(f"{EXAM}/result").text
    assert not Path("p-answers.csv").exists()


@pytest.mark.parametrize("change", [Path.rename, shutil.copy])
def test_the_marking_stays_with_an_exam_whose_paper_is_renamed_or_copied(hall, change):
    hall.student.save(EXAM, len(hall.keys), "It overfits.")
    hall.instructor.post(f"{CONTROL}/close")
    written = f"{base_of()}/written/5"
    hall.instructor.post(written, seal=hall.instructor.get(written).value_of("seal"), marks="2")
    hall.instructor.post(f"{base_of()}/appeals", kind="full_marks", box="1")
    change(Path("p.json"), "other.json")
    hall.instructor.post("/class/exams", paper=base_of("other.json").rpartition("/")[2])
    hall.instructor.post(f"{CONTROL}/release")
    assert ">3 of 10<" in hall.student.get(f"{EXAM}/result").text
    hall.served.host.hall.exam(1).path.unlink()
    assert ">3 of 10<" in hall.student.get(f"{EXAM}/result").text


@pytest.mark.parametrize(
    "essay",
    [
        "?? Not sure, but it overfits",
        "Absent regularisation, it memorises",
        "x;student;variant;name;id;Q4a;Q4b;Q4c;" + ";".join(f"Q{number}" for number in range(1, 20)),
    ],
)
def test_whatever_a_student_writes_reaches_the_marker(hall, essay):
    hall.student.save(EXAM, len(hall.keys), essay)
    hall.instructor.post(f"{CONTROL}/close")
    assert essay in hall.instructor.get(f"{base_of()}/written/5").text


def test_a_script_on_paper_joins_those_sat_online_and_a_removed_row_stays_away(hall):
    hall.student.save(EXAM, 1, hall.keys[0])
    hall.served.client("008").post(f"{EXAM}/start")
    hall.instructor.post(f"{CONTROL}/close")
    upload = [("sheet", "a.csv", b"student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n008,1,A,A,,,,\n")]
    assert "lacks 007" in hall.instructor.refusal(f"{base_of()}/sheet", files=upload)
    stray = f"{base_of()}/rows/3"
    hall.instructor.post(stray, seal=hall.instructor.get(stray).value_of("seal"), remove=1)
    added = hall.instructor.post(f"{base_of()}/rows", student="8").json["go"]
    cells = rows("p-answers.csv")[-1] | {"Q2": hall.paper.by_student["008"].questions[1].key, "Q5 marks": "2"}
    hall.instructor.post(added, seal=hall.instructor.get(added).value_of("seal"), cell=[*cells.values()])
    hall.instructor.post(f"{CONTROL}/release")
    assert [(marks()[id]["score"], marks()[id]["provisional"]) for id in ("007", "008")] == [(1, False), (3, False)]


def test_a_ruling_lapses_when_the_student_answers_anew(hall):
    hall.student.save(EXAM, 1, "absent")
    hall.student.save(EXAM, 2, hall.keys[1])
    hall.instructor.post(f"{CONTROL}/close")
    review = f"{base_of()}/review"
    hall.instructor.post(review, seal=hall.instructor.get(review).value_of("seal"), ruling="wrong")
    assert (marks()["007"]["score"], marks()["007"]["provisional"]) == (1, False)
    for stamp, typed, outcome in ((2, "a half", (1, True)), (3, hall.keys[0], (2, False))):
        hall.instructor.post(f"{CONTROL}/open", minutes=10)
        hall.student.save(EXAM, 1, typed, stamp)
        hall.instructor.post(f"{CONTROL}/close")
        assert (marks()["007"]["score"], marks()["007"]["provisional"]) == outcome


def test_two_students_of_one_name_cannot_change_places():
    lines = "student,name,email\n012,Same Name,{}@example.org\n013,Same Name,{}@example.org\n"
    Path("roster.csv").write_text(lines.format("a", "b"))
    with serving(roster="roster.csv"):
        Path("roster.csv").write_text(lines.format("b", "a"))
    with pytest.raises(DrillsError, match="another Same Name"), serving(roster="roster.csv"):
        pass


def test_a_paper_without_a_roster_is_dealt_in_turn():
    paper = class_paper(options="--variants 2")
    with serving("p.json", "roster.csv") as served:
        assert "3 students share 2 variants" in " ".join(served.notes)
        assert "could guess" in " ".join(served.notes)
        served.client().post(f"{CONTROL}/open", minutes=10)
        for id, variant in zip(("007", "008", "009"), (*paper.variants, paper.variants[0]), strict=True):
            served.client(id).post(f"{EXAM}/start")
            served.client(id).save(EXAM, 1, variant.questions[0].key)
        served.client().post(f"{CONTROL}/close")
    assert [(each["variant"], each["score"]) for each in marks().values()] == [("A", 1), ("B", 1), ("A", 1)]


def test_links_outlast_a_roster_that_is_saved_again_and_end_with_a_student_s_leaving():
    class_paper()
    with serving("p.json", "roster.csv") as served:
        first, _, third = served.host.hall.members.students()
        with pytest.raises(DrillsError, match="another `drills serve`"), serving(roster="roster.csv"):
            pass
    Path("roster.csv").write_text("name;student\nNew Student;10\nSecond <b>Student;8\nFirst Student;7\n")
    with serving("p.json", "roster.csv") as served:
        assert served.member("7").token == first.token
        assert served.host.hall.exam(1).seat(first.number).student == "007"
        Client(served.address).get(f"/link/{third.token}", 401)
        assert "no variant for 10" in " ".join(served.notes)
        assert "no paper for you" in served.client("10").get(EXAM).text
        upload = [("roster", "roster.csv", Path("roster.csv").read_bytes())]
        served.client().post(f"{base_of()}/students", files=upload)
        assert (
            served.host.hall.exam(1).seat(served.member("10").number).variant
            == load_paper("p.json").by_student["10"].id
        )
    Path("roster.csv").write_text("student,name\n7,Second <b>Student\n8,First Student\n")
    with pytest.raises(DrillsError, match="gives that id to"), serving(roster="roster.csv"):
        pass


def test_a_new_link_ends_the_old_one_and_keeps_the_answers(hall):
    hall.student.save(EXAM, 1, "0.5")
    hall.instructor.post("/class/links", member=hall.student.member.number, change="renew")
    hall.student.save(EXAM, 1, "0.6", stamp=2, status=401)
    assert hall.served.client("007").post(f"{EXAM}/sync").json["responses"]["1"]["typed"] == "0.5"
    assert hall.served.link("007") in Path("roster-class/links.csv").read_text()
    assert hall.served.link() not in Path("roster-class/links.csv").read_text()


def started(command):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "env": environment}
    server, said = subprocess.Popen([*DRILLS, *command.split()], **options, process_group=0), ""
    while "Serving at" not in said and server.poll() is None:
        said += server.stdout.readline()
    return server, Address("", int(re.search(r"127\.0\.0\.1:(\d+)", said)[1])), said


def test_an_acknowledged_answer_outlasts_a_kill_and_no_token_is_logged():
    class_paper()
    server, address, log = started("serve p.json --roster roster.csv --port 0 --no-browser")
    links = Path("roster-class/instructor-link.txt").read_text() + Path("roster-class/links.csv").read_text()
    tokens = re.findall(r"/link/(\S+)", links)
    instructor, student = (Client(address, Member(0, Student(""), token)) for token in tokens[:2])
    instructor.post(f"{CONTROL}/open", minutes=10)
    student.post(f"{EXAM}/start")
    before = student.save(EXAM, 1, "0.25")
    os.killpg(server.pid, signal.SIGKILL)  # with its helper, which would go on loading torch
    log += server.communicate()[0]
    server, _, said = started(f"serve --roster roster.csv --port {address.port} --no-browser")
    after = student.post(f"{EXAM}/sync").json
    student.get("/skills/kl", 403)
    server.send_signal(signal.SIGINT)
    log += said + server.communicate()[0]
    assert after["responses"] == before["responses"] and after["left"] < before["left"]
    assert server.returncode == 0 and "Traceback" not in log
    assert len(tokens) == len(ROSTER.splitlines()) and not any(token in log for token in tokens)


def test_the_browser_is_opened_by_a_private_file_and_not_by_the_link(monkeypatch):
    Path("browser").write_text('#!/bin/sh\necho "Opened $1"\n')
    Path("browser").chmod(0o755)
    monkeypatch.setenv("BROWSER", str(Path("browser").resolve()))
    server, address, said = started("serve --port 0")
    opened = next(line for line in server.stdout if line.startswith("Opened"))
    page = Path(f"drills-{address.port}.html").resolve()
    assert (opened.split()[1], page.stat().st_mode & 0o077) == (page.as_uri(), 0)
    assert re.search(r"http\S+", said)[0] in page.read_text()
    assert "cannot listen" in run(f"serve --port {address.port}", status=1).stderr
    os.killpg(server.pid, signal.SIGINT)  # as Ctrl-C does
    server.communicate()
    assert not page.exists()
