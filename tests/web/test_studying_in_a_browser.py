from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from drills import grade
from drills.practice.history import open_history
from tests.support import CATALOGUE, run_json, sample
from tests.web.serving import class_paper, serving


def practise(tab, served, skill, type):
    served.client().post("/practice/start", skill=skill, type=type)
    tab.page.goto(f"{served.address.origin}/practice")
    return served.question()


def test_a_newcomer_is_at_a_question_in_one_click(visit):
    with serving() as served, visit(served.link()) as tab:
        assert "link" not in tab.page.url
        tab.check("home")
        for page in ("Mocks", "Progress", "Papers"):
            tab.press(page, "header")
            tab.check(f"{page.lower()}-empty")
        tab.press("Practise", "header")
        tab.press("Start practising")
        tab.says("Question 1")
        tab.page.goto(f"{served.address.origin}/nowhere")
        tab.check("not-found")
        tab.page.context.clear_cookies()
        tab.page.goto(served.address.origin)
        tab.says("needs your own link")
        tab.check("no-link")


def test_a_number_with_its_preview_hint_card_and_diagnosis(visit):
    with serving() as served, visit(served.link()) as tab:
        question, box = practise(tab, served, "kl", "nat"), tab.box("Your answer")
        box.fill("1/4")
        tab.says("Read as 0.25")
        if tab.device == "phone":
            box.fill("")
            for sign in "-(":
                tab.page.locator(f'[data-types="{sign}"]').tap()
            expect(box).to_be_focused()
            tab.page.keyboard.type("3)")
            tab.says("Read as -3")
        box.fill("about 2")
        tab.says("Cannot read that yet")
        tab.control("Check").click()
        tab.says("Cannot read that", "[role=alert]")
        tab.check("unreadable")
        tab.press("Hint")
        tab.says("Hint 1")
        tab.press("Card")
        expect(box).to_have_value("about 2")
        tab.says("Worked example", "#card")
        tab.check("hint-and-card")
        box.fill(question.mistakes[0].key)
        box.focus()
        tab.key("Enter")
        tab.says("Likely mistake", ".verdict.wrong")
        tab.check("wrong")
        tab.key("Enter")
        tab.says("Question 2")
        tab.press("Finish")
        tab.says("1 question answered, 0 right")
    assert run_json("progress")["attempts"] == 1


def test_options_a_matrix_a_formula_and_a_figure(visit):
    with serving() as served, visit(served.link()) as tab:
        question = practise(tab, served, "jsd", "msq")
        for letter in question.key.split(","):
            tab.page.keyboard.press(letter.lower())
        tab.unfold("Calculator")
        tab.box("A sum").fill("2^10")
        tab.control("Work it out").click()
        tab.says("2^10 = 1024")
        tab.check("options")
        tab.press("Check")
        tab.says("Correct", ".verdict")
        tab.check("options-right")

        question = practise(tab, served, "optimiser-step", "multi")
        for part in question.parts:
            if part.answer == "array":
                for cell, value in zip(tab.page.locator(".matrix input").all(), part.values, strict=True):
                    cell.fill(str(float(value)).replace(".", ","))
                tab.says("Read as [")
                tab.check("grid")
            else:
                tab.box("Your answer").fill(part.key)
            tab.press("Check" if part is question.parts[-1] else "Next part")
        expect(tab.page.locator(".verdict.correct")).to_have_count(len(question.parts))

        question = practise(tab, served, "f-conjugate", "formula")
        tab.box("Your answer").fill(question.key)
        expect(tab.page.locator(".reading math").first).to_be_visible()
        tab.check("formula")
        assert tab.page.evaluate("[...document.fonts].map(font => font.status)") == ["loaded"]
        tab.press("Check")
        tab.says("Correct", ".verdict")

        drawn = next(
            skill.profile for skill in CATALOGUE.computed if skill.profile.figure and len(skill.profile.forms) == 1
        )
        practise(tab, served, drawn.id, drawn.types[0])
        assert tab.page.locator(".drawing img").first.evaluate("image => image.naturalWidth")
        tab.check("figure")


def test_finding_a_slip_and_marking_oneself(visit):
    class_paper()
    with serving() as served, visit(served.link()) as tab:
        practise(tab, served, "naive-bayes", "nat")
        tab.box("Your answer").fill("123.456")
        tab.press("Check")
        tab.press("Find my slip")
        tab.check("slip")
        while tab.page.locator("#slip form").count():
            if tab.page.get_by_label("Your value").count():
                tab.press("I did not work that out")
            else:
                tab.press("Yes")
        tab.says("Your slip", "#slip")

        practise(tab, served, "essays", "written")
        tab.box("Your answer").fill("It <b>overfits</b>.\nAdd data.")
        tab.press("Check")
        tab.says("It <b>overfits</b>.\nAdd data.", ".verdict")
        tab.check("self-marking")
        tab.page.keyboard.type("ac")
        tab.key("Enter")
        tab.says("2.5 of 3 marks")
        tab.unfold("Not in my course")
        tab.box("All of essays").check()
        tab.press("Hide from my practice")
        tab.press("Skills", "header")
        tab.box("essays").check()
        tab.check("skills")
        tab.press("Bring back")
    with open_history() as history:
        assert [row[1] for row in history.attempts()] == ["practice", "self-marked"]
        assert history.course.hidden() == []


@pytest.mark.slow
def test_a_timed_mock(visit):
    with serving() as served, visit(served.link()) as tab:
        tab.press("Mocks", "header")
        tab.box("Blueprint").select_option("gan-quiz")
        tab.press("Make a mock")
        tab.check("mock")
        paper = served.host.desk_of(served.member()).shelf.latest()[0].paper
        tab.press("Start")
        tab.says(":", "#clock")
        number, question = next((n, q) for n, q in enumerate(paper.variants[0].questions, 1) if q.type == "mcq")
        tab.page.locator(f'.palette [href="#q{number}"]').click()
        expect(tab.page.locator(f"#q{number}")).to_be_visible()
        tab.page.keyboard.press(question.key)
        tab.page.keyboard.press("!")
        tab.says("Saved", "#saving")
        tab.press("Pause")
        tab.press("Resume")
        expect(tab.control(f"Question {number}, answered, flagged")).to_be_visible()
        tab.check("sitting")
        tab.control("Review and hand in").click()
        tab.says(f"1 of {len(paper.boxes)} answered, 1 flagged")
        tab.check("sitting-review")
        tab.press("Hand in", "#review")
        tab.says(f"{question.marks} of {paper.variants[0].total}", ".score")
        tab.check("mock-result")


def test_progress_the_plan_and_misses(visit):
    with open_history() as history:
        for seed in range(12):
            question = sample("gan-value" if seed % 2 else "optimal-discriminator", "mcq", seed)
            history.record(grade(question, question.key if seed % 3 else question.mistakes[0].key), "practice")
    with serving() as served, visit(served.link()) as tab:
        tab.press("Progress", "header")
        tab.box("For").select_option("gan-quiz")
        tab.press("Show")
        tab.box("Exam date").fill(str(date.today() + timedelta(days=4)))
        tab.press("Set the date")
        known = run_json("progress gan-quiz")
        tab.says(f"{round(known['forecast']['expected'])} of {round(known['forecast']['total'])} marks")
        tab.says(f"in 4 days. Today: {known['minutes']} minutes")
        tab.check("progress")
        tab.press("misses to review")
        tab.check("misses")
        tab.press("gan-value")
        tab.says("Likely mistake")
        tab.check("miss")
        tab.press("Try one like it")
        tab.page.keyboard.press(served.question().key)
        tab.key("Enter")
        tab.press("Back to the misses")
        expect(tab.page.locator("a.row")).to_have_count(3)


def test_search_and_solve(visit):
    with serving() as served, visit(served.link()) as tab:
        tab.press("Skills", "header")
        for words, screen in (("zzzz", "search-empty"), ("parameters of an mlp", "search")):
            tab.box("Search").fill(words)
            tab.press("Search")
            tab.check(screen)
        tab.press("mlp-params")
        tab.check("card")
        tab.press("Solve with your numbers")
        tab.box("Fill in an example").select_option(index=1)
        tab.page.locator("[name=given-layers]").fill("784,many")
        tab.control("Solve", "form").click()
        tab.says("layers", "[role=alert]")
        tab.check("solve-refused")
        tab.box("Fill in an example").select_option(index=0)
        tab.page.locator("[name=given-layers]").fill("784,256,10")
        tab.box("Your answer").fill("203264")
        tab.control("Solve", "form").click()
        tab.says("Key: 203530", "#solution")
        tab.says("You left out the biases", "#solution")
        tab.check("solved")
