import io
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from drills import load_paper
from scripts.scans.hands import WRITTEN
from tests.scanning.helpers import filled, rows, saved
from tests.support import pdf_pages, run_json
from tests.web.serving import ROSTER, class_paper, serving

USUAL_DEVICE = "desktop"


@pytest.mark.slow
def test_building_editing_and_printing_a_paper(visit):
    Path("roster.csv").write_text(ROSTER)
    with serving() as served, visit(served.link()) as tab:
        tab.press("Set an exam")
        tab.box("Blueprint", "[data-source=blueprint]").select_option("gan-quiz")
        tab.says("gan-value", "#preview")
        tab.box("Skills that I pick").check()
        tab.says("Tick a skill", "#previewing")
        for skill in ("coin-mle", "mlp-params", "conv-output"):
            tab.box("Find a skill").fill(skill)
            tab.page.locator(f'[value="{skill}"]').check()
        tab.box("Title").fill("Quiz <1> & more")
        tab.says("Quiz <1> & more", "#preview")
        tab.check("build")
        shown = tab.page.locator("#preview .key b").all_inner_texts()
        tab.press("Save, and edit it")
        assert tab.page.locator(".key b").all_inner_texts() == shown

        def templates():
            return [question.template for question in load_paper("quiz-1-more.json").variants[0].questions]

        before = load_paper("quiz-1-more.json").variants[0].questions
        tab.press("Redraw question 1")
        assert load_paper("quiz-1-more.json").variants[0].questions[0].givens != before[0].givens
        tab.press("Move down question 1")
        assert templates()[:2] == [before[1].template, before[0].template]
        tab.unfold("Replace", "#q3")
        tab.box("With this skill", "#q3").fill("kl")
        tab.box("As", "#q3 form:has([value=replace])").select_option("nat")
        tab.press("Replace it", "#q3")
        tab.unfold("Reword", "#q3")
        tab.box("These words", "#q3").fill("no such words")
        tab.control("Reword it", "#q3").click()
        tab.says("does not have the words", "[role=alert]")
        tab.check("paper")
        tab.box("These words", "#q3").fill("Round to")
        tab.box("Become", "#q3").fill("Work to")
        tab.press("Reword it", "#q3")
        tab.press("Hand it out")
        tab.box("Roster").set_input_files("roster.csv")
        tab.press("Add the students")
        paper = load_paper("quiz-1-more.json")
        assert [(v.student, "Work to" in v.questions[2].stem) for v in paper.variants] == [
            (id, True) for id in ("007", "008", "009")
        ]
        assert "Second <b>Student" in " ".join(pdf_pages(tab.download("Question paper")))
        assert b"<quiz>" in tab.download("Moodle questions")
        tab.check("hand-out")
        tab.press("Results")
        tab.check("no-answers")


def test_scans_are_reviewed_with_one_key_each(visit):
    paper = saved()
    for place, answers in enumerate(({"Q1": ("B", "doubled"), "Q4": WRITTEN}, {"Q1": "C", "Q4": WRITTEN})):
        filled(paper, answers, variant=place).save(f"{place}.jpg", quality=80)
    with serving("p.json") as served, visit(served.link()) as tab:
        tab.press("Upload")
        tab.check("upload")
        tab.box("Scans").set_input_files(["0.jpg", "1.jpg"])
        tab.press("Read the scans")
        tab.says("1 of 3 to review")
        tab.says(f"Key: {paper.variants[0].questions[0].key}")
        assert tab.page.locator(".crop img").evaluate("image => image.naturalWidth")
        tab.check("review-choice")
        tab.key("a")
        tab.key("u")
        tab.key("b")
        tab.check("review-handwritten")
        tab.key("r")
        tab.key("w")
        tab.says("No cell is left")
        tab.check("review-done")
    assert [row["Q1"] for row in rows("p-answers.csv")] == ["B", "C"]
    first, second, _ = run_json("grade p.json p-answers.csv")["students"]
    assert [(each["answers"][3]["verdict"], each["provisional"]) for each in (first, second)] == [
        ("correct", False),
        ("wrong", False),
    ]


def test_from_a_sheet_to_the_gradebook(visit):
    paper = class_paper()
    lines = [["Timestamp", "student", *(box.heading for box in paper.boxes)]]
    for variant, essay in zip(paper.variants, ("all", "It overfits.", "No idea."), strict=True):
        lines.append(["today", variant.student, *(part.key or essay for part in variant.boxes.values())])
    lines[3][2] = "about half"
    Path("form.csv").write_text("\n".join(";".join(line) for line in lines))
    Path("book.csv").write_text("Student ID,Name,Quiz\n007,First Student,\n008,Second <b>Student,\n009,Third,\n")
    with serving("p.json") as served, visit(served.link()) as tab:
        tab.press("Upload")
        tab.box("Sheet").set_input_files("book.csv")
        tab.control("Grade the sheet").click()
        tab.says("book.csv has no header row", "[role=alert]")
        tab.box("Sheet").set_input_files("form.csv")
        tab.press("Grade the sheet")
        tab.says("about half")
        tab.check("review-typed")
        tab.key("w")
        tab.press("Written", "nav.tabs")
        tab.check("written")
        tab.press("Question 5")
        tab.check("written-answer")
        for _ in range(3):
            assert not any(word in tab.page.inner_text("main") for word in ("007", "008", "009", "Student", "Third"))
            if tab.page.inner_text(".source") == "It overfits.":
                tab.page.keyboard.type("ab")
                tab.key("Enter")
            else:
                tab.page.keyboard.type("0.0")
                tab.key("Enter")
        tab.says("3 of 3 marked")
        tab.press("Results")
        tab.check("results")
        tab.press("Class report")
        tab.says("3", "#students")
        tab.check("report")
        tab.page.go_back()
        tab.press("009")
        tab.press("Correct the id")
        tab.check("row")
        tab.page.go_back()
        tab.unfold("Decide an appeal", "#q5")
        tab.box("Marks for this student", "#q5").fill("0,5")
        tab.check("script")
        tab.press("Set the marks", "#q5")
        tab.press("Appeals")
        tab.box("Question").select_option("2")
        tab.box("Decision").select_option("drop")
        tab.press("Decide")
        tab.check("appeals")
        tab.press("Results", "nav.tabs")
        tab.box("Export of").set_input_files("book.csv")
        tab.box("Column for the marks").fill("Quiz")
        book = tab.download("Download it filled").decode()
        assert zipfile.ZipFile(io.BytesIO(tab.download("Feedback PDFs"))).namelist() == [
            "007.pdf",
            "008.pdf",
            "009.pdf",
        ]
    rest = paper.variants[0].total - 4  # less the written question, and the one that was dropped
    scores = [each["score"] for each in run_json("grade p.json p-answers.csv")["students"]]
    assert scores == [float(line.split(",")[2]) for line in book.splitlines()[1:]] == [rest, rest + 1.5, rest - 0.5]


@pytest.mark.slow
def test_an_exam_from_the_links_to_the_release(visit):
    paper = class_paper()
    keys = [part.key for part in paper.by_student["008"].boxes.values()]
    with serving("p.json", "roster.csv") as served, visit(served.link()) as desk, visit(served.link("008")) as tab:
        desk.check("class-empty")
        tab.check("student-home")
        tab.box("Topic").select_option("pca")
        tab.box("Type").select_option("mcq")
        tab.press("Practise these")
        question = served.question("008")
        tab.page.keyboard.press(question.mistakes[0].key)
        tab.key("Enter")
        desk.page.reload()
        desk.says("1 of 1 weak")
        desk.check("class")
        desk.press("Links for 3 students")
        desk.press("Revoke for 009")
        desk.check("links")
        desk.press("Class", "header")
        desk.press("Practice paper")
        desk.box("Extra minutes for 008").fill("15")
        tab.press("Practise", "header")
        tab.press("Not open yet")
        tab.check("exam-waiting")
        desk.box("Minutes, from").fill("30")
        desk.press("Open the exam")
        tab.says("45 minutes")
        tab.check("exam-cover")
        tab.press("Start the exam")
        tab.says("44:", "#clock")

        tab.page.context.set_offline(True)
        tab.box("Your answer").fill(keys[0])
        tab.says("Not saved", "#saving")
        tab.check("exam-offline")
        tab.page.context.set_offline(False)
        expect(tab.page.locator("#saving")).to_have_text("Saved")
        tab.box("Your answer").press("Enter")

        expect(tab.page.locator("#q2")).to_be_visible()
        tab.page.route("**/sync", lambda call: call.abort())
        tab.page.keyboard.press(keys[1])
        tab.says("Not saved", "#saving")
        tab.page.reload()
        expect(tab.page.locator("#q2 :checked")).to_have_value(keys[1])
        tab.page.unroute("**/sync")
        expect(tab.page.locator("#saving")).to_have_text("Saved")

        tab.control("Question 4").click()
        tab.page.locator("#q4 .matrix input").first.fill("7")
        tab.check("exam-parts")
        tab.control("Question 5").click()
        tab.box("Your answer").fill("A,B,C")
        tab.control("Review and hand in").click()
        tab.press("Hand in", "#review")
        tab.says("The server has 4 answers of yours")
        tab.check("exam-handed-in")
        tab.page.goto(f"{served.address.origin}/skills/kl/solve")
        tab.says("closed while an exam is open")
        tab.check("exam-closes-solve")
        desk.says("1 handed in", "#counts")
        desk.check("control")
        desk.press("Close the exam")
        desk.press("Release marks")
        desk.check("control-released")
        tab.press("Go to the first page")
        tab.press("solutions are ready")
        tab.press("See your marks")
        tab.says(f"2 of {paper.variants[0].total}, with 3 marks pending", ".score")
        tab.check("exam-result")
