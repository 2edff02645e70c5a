"""What the pages show of every skill, and what their forms do that a browser test would be slow to reach."""

import html
import re
from pathlib import Path
from types import SimpleNamespace
from xml.etree.ElementTree import fromstring

import pytest

from drills import grade, load_paper
from drills.answers.algebra import TALLEST_FORMULA
from drills.app import slates
from drills.model.posed import posed, reading
from drills.practice.history import open_history
from drills.render import mathml
from drills.render.page import to_page
from drills.web.rendering import render
from tests.scanning.helpers import filled, rows, saved
from tests.support import CATALOGUE, run, run_json, sample
from tests.web.serving import ROSTER, base_of, class_paper, serving


@pytest.mark.parametrize("topic", CATALOGUE.topics)
def test_every_skill_is_shown_and_its_key_is_read(topic):
    for skill in CATALOGUE.select([topic]):
        question = sample(skill.profile.id, skill.profile.types[0])
        graded = grade(question, [part.key for part in question.parts])
        page = render("exam-result.html", member=None, exam={"title": ""}, released=[{"answers": [graded]}, ""])
        assert page.count('class="verdict') == len(posed(question).parts) and ' style="' not in page
        for part in question.parts:
            read = reading(question, part, part.key)
            assert not read.problem and bool(read.shown) != bool(part.rubric), skill.profile.id


def test_long_maths_breaks_only_after_an_operator_and_loses_nothing():
    latex = r"\frac12 + \ln(3 - x) \cdot 12345 - (-y) = 0.5 \times 1234567 + 8 \approx -1"
    pieces = [fromstring(piece) for piece in to_page.inline(f"${latex}$").split("<wbr>")]
    assert len(pieces) > 2 and all(piece[-1].get("form") == "infix" for piece in pieces[:-1])
    assert "".join(map(mathml.text_of, pieces)) == mathml.text_of(mathml.parse(latex, False))


def test_a_repeated_or_stale_form_answers_no_other_question():
    with serving() as served:
        client = served.client()
        step = client.follow("/practice/start", skill="optimiser-step", type="multi").value_of("step")
        question = served.question()
        for _ in range(2):
            client.post("/practice/answer", step=step, typed=question.parts[0].key)
        assert "out of date" in client.get("/practice").text
        client.post("/practice/stop")
    with open_history() as history:
        assert [(row[5], row[7]) for row in history.attempts()] == [("correct", question.parts[0].key)]


def test_a_near_miss_is_asked_again_but_the_preview_does_not_tell():
    Path("my").mkdir()
    Path("my/q.toml").write_text('[[question]]\nid = "own"\ntext = "What is it?"\nkey = 0.435\n')
    with serving() as served:
        client = served.client()
        step = client.follow("/practice/start", skill="own").value_of("step")
        assert client.post("/practice/read", step=step, typed="0.44").json["html"] == "Read as <b>0.44</b>"
        assert "too few decimals" in client.refusal("/practice/answer", step=step, typed="0.44")


def test_a_mock_s_clock_stops_while_it_is_away_and_the_terminal_shows_the_result(monkeypatch):
    paper, now = class_paper(options="--duration 1"), [0.0]
    monkeypatch.setattr(slates, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with serving() as served:
        client = served.client()
        mock = client.post(f"{base_of()}/sit").json["go"]
        client.post(f"{mock}/start")
        client.save(mock, 1, paper.variants[0].questions[0].key)
        client.save(mock, len(paper.boxes), "It overfits.")
        now[0] += 3600
        assert client.post(f"{mock}/sync").json["left"] == 45
        for _ in range(5):
            now[0] += 10
            state = client.post(f"{mock}/sync").json
        assert not state["open"]
        assert "1 of 10, with 3 marks pending" in client.get(mock).text
        for entry in ("A", "all"):
            client.post(f"{mock}/mark", number=5, entry=entry)
    assert "Score: 2 of 10" in run("show p.json").stdout
    assert run_json("progress")["attempts"] == 2


def test_a_roster_keeps_the_edits_and_ends_the_old_code():
    Path("roster.csv").write_text(ROSTER)
    run("paper --template kl --template coin-mle --type nat -n 2 -o p.json")
    run("paper --template kl -n 1 --seed 1 -o guessable.json")
    run("edit p.json -q 1 --reword 'What is' Find")
    old, upload = load_paper("p.json"), [("roster", "roster.csv", ROSTER.encode())]
    with serving() as served:
        assert "could guess" in served.client().refusal(f"{base_of('guessable.json')}/students", files=upload)
        served.client().post(f"{base_of()}/students", files=upload, variants=2)
        assert "has changed" in served.client().refusal(f"{base_of()}/edit", code=old.code, question=1, edit="remove")
    paper = load_paper("p.json")
    assert [(v.student, v.source) for v in paper.variants] == [("007", "A"), ("008", "B"), ("009", "A")]
    assert paper.variants[0].questions == old.variants[0].questions and "Find" in paper.variants[1].questions[0].stem
    Path("old.csv").write_text(f"student,Q1,Q2,paper code\n008,1,1,{old.code}\n")
    assert "p-earlier" in run("grade p.json old.csv", status=1).stderr


def upload(client, text, written="marks"):
    return client.post(f"{base_of()}/sheet", files=[("sheet", "a.csv", text.encode())], written=written)


def test_a_mark_never_lands_on_another_row_or_in_a_spare_cell():
    class_paper()
    head = "student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n"
    lines = ["007,1,A,A,,,,It overfits.\n", "008,1,A,A,,,,1.5\n", "009,1,A,A,,,,Noise,3\n"]
    with serving() as served:
        client, written = served.client(), f"{base_of()}/written/5"
        upload(client, head + "".join(lines))
        pages = [client.get(f"{written}?at={at}") for at in range(3)]
        seal = next(page for page in pages if "It overfits." in page.text).value_of("seal")
        upload(client, head + "".join(reversed(lines)))
        assert "have changed" in client.refusal(written, seal=seal, entry="A")
        upload(client, head + "".join(lines))
        assert "worth 3 marks" in client.refusal(written, seal=seal, marks="4")
        client.post(written, seal=seal, entry="A")
        assert "have changed" in client.refusal(written, seal=seal, entry="B")
    graded = run_json("grade p.json p-answers.csv")
    assert [(s["answers"][4]["marks"], s["pending"]) for s in graded["students"]] == [(1, 0), (1.5, 0), (0, 3)]
    assert rows("p-answers.csv")[0]["Q5"] == "It overfits."
    assert any("wrong columns" in problem["cause"] for problem in graded["problems"] if problem["student"] == "009")


def test_decisions_keep_a_file_s_comments_and_a_bad_one_is_not_written():
    class_paper()
    own = "# Agreed at the meeting.\n[[full_marks]]\nquestion = 2  # not taught\n"
    Path("p-regrade.toml").write_text(own)
    with serving() as served:
        client, appeals = served.client(), f"{base_of()}/appeals"
        upload(client, "student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n007,1,A,A,,,,0\n")
        assert "worth only" in client.refusal(appeals, kind="override", box="1", student="007", marks="9")
        assert Path("p-regrade.toml").read_text() == own
        client.post(appeals, kind="override", box="4b", student="007", marks="1", note='"]]\\ é')
        assert run_json("grade p.json p-answers.csv")["students"][0]["answers"][3]["marks"] == 1
        seals = re.findall(r'name="seal" value="(override[^"]*)"', client.get(appeals).text)
        client.post(f"{base_of()}/withdraw", seal=html.unescape(seals[0]))
    assert Path("p-regrade.toml").read_text().startswith(f"{own}\n# [[override]]\n# question = 4")
    assert run_json("grade p.json p-answers.csv")["students"][0]["answers"][3]["marks"] == 0


def test_an_id_that_is_typed_in_joins_its_scanned_rows():
    paper = saved(takers=2, slots=[("kl", "mcq"), *[("coin-mle", "nat")] * 7])
    for page, id in ((1, "123"), (2, "")):
        filled(paper, {"id": id, "Q1": "B", "Q8": "7"}, page=page).save(f"{page}.jpg", quality=80)
    with serving() as served:
        client, review = served.client(), f"{base_of()}/review"
        client.post(f"{base_of()}/scans", files=[("scans", "page.jpg", Path(f"{n}.jpg").read_bytes()) for n in (1, 2)])
        page = client.get(review)
        assert "data:image/jpeg" in page.text and "no student id" in page.text
        cells = ["123", *[*rows("p-answers.csv")[1].values()][1:]]
        assert "No cell is left" in client.follow(f"{base_of()}/rows/3", seal=page.value_of("seal"), cell=cells).text
    assert [(row["student"], row["Q1"], row["Q8"]) for row in rows("p-answers.csv")] == [("123", "B", "7")]


def test_a_ruling_yields_to_an_appeal_and_to_a_page_that_turns_up():
    paper = saved(slots=[("kl", "mcq"), *[("coin-mle", "nat")] * 7])
    key = paper.variants[0].questions[7].key
    for page in (1, 2):
        filled(paper, {"Q1": "B", "Q8": key}, page=page).save(f"{page}.jpg", quality=80)
    with serving() as served:
        client, review = served.client(), f"{base_of()}/review"

        def last_mark():
            return run_json("grade p.json p-answers.csv")["students"][0]["answers"][7]["marks"]

        client.post(f"{base_of()}/scans", files=[("scans", "1.jpg", Path("1.jpg").read_bytes())])
        client.post(review, seal=client.get(review).value_of("seal"), ruling="blank")
        assert last_mark() == 0
        client.post(f"{base_of()}/appeals", kind="full_marks", box="8")
        assert last_mark() == 1
        client.post(f"{base_of()}/undo")
        client.post(f"{base_of()}/scans", files=[("scans", "2.jpg", Path("2.jpg").read_bytes())])
        assert last_mark() == 1


def test_students_words_are_no_marks_and_a_mended_sheet_keeps_the_marker_s():
    class_paper()
    sheet = "student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n007,1,A,A,,,,3\n008,1,A,A,,,,{}\n007,1,B,A,,,,Again\n"
    with serving() as served:
        client, written = served.client(), f"{base_of()}/written/5"
        upload(client, sheet.format("Noise"), written="words")
        assert [each["pending"] for each in run_json("grade p.json p-answers.csv")["students"][:2]] == [3, 3]
        for _ in range(2):
            client.post(written, seal=client.get(written).value_of("seal"), marks="2")
        upload(client, sheet.format("More noise"), written="words")
        assert [each["pending"] for each in run_json("grade p.json p-answers.csv")["students"][:2]] == [0, 3]
        assert "/rows/2" in client.get(f"{base_of()}/review").text
        client.post(f"{base_of()}/rows/2", seal=client.get(f"{base_of()}/rows/2").value_of("seal"), remove=1)
    assert [row["Q5"] for row in rows("p-answers.csv")] == ["More noise", "Again"]
    assert len(rows("replaced-2-p-answers.csv")) == 3


def test_the_time_follows_the_questions_and_an_edit_can_be_gone_back_on():
    run("paper --template kl -n 1 -o p.json")
    old = load_paper("p.json")
    with serving() as served:
        client, edit = served.client(), f"{base_of()}/edit"
        client.post(edit, code=old.code, edit="add", skill="optimiser-step", type="multi")
        longer = load_paper("p.json")
        assert longer.duration > old.duration
        client.post(edit, code=longer.code, edit="heading", title="Quiz 2", duration=45)
        headed = load_paper("p.json")
        assert (headed.title, headed.duration) == ("Quiz 2", 45)
        client.post(f"{base_of()}/restore", code=old.code)
        assert load_paper("p.json") == old
        client.post(f"{base_of()}/restore", code=headed.code)
        assert load_paper("p.json") == headed


def test_a_deeply_nested_formula_is_read_at_once():
    question = sample("f-conjugate", "formula")
    (part,) = question.parts
    read = reading(question, part, "ln(" * TALLEST_FORMULA + part.variables[0] + ")" * TALLEST_FORMULA)
    assert render("reading.html", reading=read).count(">ln<") == TALLEST_FORMULA


def test_correcting_a_repeated_id_gives_no_page_to_the_other_student():
    paper = saved(takers=2, slots=[("kl", "mcq"), *[("coin-mle", "nat")] * 7])
    for seed, (page, answers) in enumerate([(1, {"Q1": "A"}), (2, {}), (1, {"Q1": "B"}), (2, {})]):
        filled(paper, {"id": "1001", **answers}, page=page, seed=seed).save(f"{seed}.jpg", quality=80)
    with serving() as served:
        client = served.client()
        client.post(
            f"{base_of()}/scans", files=[("scans", f"{n}.jpg", Path(f"{n}.jpg").read_bytes()) for n in range(4)]
        )
        pages = [row["scanned pages"] for row in rows("p-answers.csv")]
        for page in pages[2:]:
            number, row = next((n, r) for n, r in enumerate(rows("p-answers.csv"), 2) if r["scanned pages"] == page)
            address = f"{base_of()}/rows/{number}"
            client.post(
                address, seal=client.get(address).value_of("seal"), cell=[*(row | {"student": "1002"}).values()]
            )
    owned = {row["student"]: {*row["scanned pages"].split()} for row in rows("p-answers.csv")}
    assert owned == {"1001": {*pages[:2]}, "1002": {*pages[2:]}}


def test_no_marks_for_an_answer_that_was_not_seen_last_only_until_it_is():
    class_paper()
    with serving() as served:
        client, written, row = served.client(), f"{base_of()}/written/5", f"{base_of()}/rows/2"
        for unseen, holds in (("? missing page", "marks"), ("", "words")):
            upload(client, f"student,Q1,Q2,Q3,Q4a,Q4b,Q4c,Q5\n007,1,A,A,,,,{unseen}\n", written=holds)
            client.post(written, seal=client.get(written).value_of("seal"), whole="0")
            assert run_json("grade p.json p-answers.csv")["students"][0]["pending"] == 0
            cells = rows("p-answers.csv")[0] | {"Q5": "It overfits."}
            client.post(row, seal=client.get(row).value_of("seal"), cell=[*cells.values()])
            assert run_json("grade p.json p-answers.csv")["students"][0]["pending"] == 3
        client.post(f"{base_of()}/appeals", kind="override", box="1", student="007", marks="1")
        renamed = [*(rows("p-answers.csv")[0] | {"student": "008"}).values()]
        assert "Withdraw it first" in client.refusal(row, seal=client.get(row).value_of("seal"), cell=renamed)
