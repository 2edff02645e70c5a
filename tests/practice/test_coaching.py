"""An exam's date, review, hiding and finished mocks, as a student meets them."""

import shlex
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest

from drills.answers.calculator import Calculator
from drills.app.hiding import choices_in, chosen_from
from drills.app.practice import Practice
from drills.app.review import Review
from drills.app.study import Study, Wanted
from drills.authoring.concepts.assembly import own_stem
from drills.model.marking import grade
from drills.papers.paper import load_paper
from drills.practice.history import local_time, open_history
from drills.practice.schema import database_path
from drills.render.plain import to_plain
from tests.problems import boost
from tests.support import CATALOGUE, altered, paper_of, run, run_json, sample

QUIZ = "[[section]]\nslot = [{ template = ['gan-game', 'fid-properties'], type = 'mcq', count = 4 }]\n"


def record(question, typed, marking="plain", days_ago=0):
    with open_history(lambda: local_time() - timedelta(days=days_ago)) as history:
        history.record(grade(question, typed, marking), "practice")


def miss(id, type="nat", seed=0):
    question = sample(id, type, seed)
    record(question, question.mistakes[0].key)
    return question


def flat(command, input=None):
    return " ".join(run(command, input).stdout.split())


def asked(command, count):
    shown = run(f"{command} -n {count}", "a\n" * 5 * count).stdout
    return [line.split(" · ")[1] for line in shown.splitlines() if line.startswith("Question ")]


def test_an_exam_is_remembered_followed_and_forgotten(monkeypatch):
    Path("quiz.toml").write_text(QUIZ)
    assert "Planning for quiz.toml" in flat("practice quiz.toml --exam 'in 3 days'")
    assert run_json("progress ./quiz.toml")["exams"] == {"./quiz.toml": str(date.today() + timedelta(days=3))}
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert set(asked("practice", 3)) == {"gan-game", "fid-properties"}
    assert "Planning" not in flat("practice --topic cnn")
    run("practice ../quiz.toml --exam none")
    assert "Planning" not in flat("practice")


def test_an_exam_that_is_over_or_whose_file_is_gone_does_not_stop_practice():
    with open_history() as history:
        history.course.set_exam("gan-quiz", date.today() - timedelta(days=1))
        history.course.set_exam("/gone/quiz.toml", date.today())
    result = run("practice")
    assert ("Planning" in result.stdout, "Question 1" in result.stdout) == (False, True)
    assert "/gone/quiz.toml" in result.stderr


@pytest.mark.parametrize("options", ["--exam friday", "gan-quiz --exam 5/1", "gan-quizz --exam friday"])
def test_a_refused_date_is_not_stored(options):
    run(f"practice {options}", status=2)
    assert run_json("progress")["exams"] == {}


def test_progress_of_a_blueprint_is_about_that_exam_alone():
    other, own = (to_plain(miss(id).mistakes[0].message) for id in ("mlp-params", "kl"))
    shown = flat("progress gan-quiz")
    assert all(text in shown for text in ("from 1 attempt", "after 9 more answers", "practice gan-quiz --exam DATE"))
    assert (own in shown, other in shown) == (True, False)
    assert run_json("progress gan-quiz")["trend"][-1]["attempts"] == 1


def test_the_day_s_work_stays_put_and_leads_on_to_review():
    Path("quiz.toml").write_text(QUIZ)
    run("practice quiz.toml --exam tomorrow")
    before = run_json("progress quiz.toml")
    for seed in range(15):
        miss("gan-game", "mcq", seed)
    after = run_json("progress quiz.toml")
    assert (before["forecast"], before["minutes_done"], before["next"]) == (None, 0, "`drills practice quiz.toml`")
    assert before["minutes"] == after["minutes"] <= after["minutes_done"]
    assert after["forecast"]["low"] <= after["forecast"]["expected"] < 2 < after["forecast"]["total"] == 4
    assert "drills review quiz.toml" in after["next"]
    assert "of 4 marks on the day" in flat("progress quiz.toml")


def test_weak_practice_asks_only_weak_skills():
    assert "no weak skill" in run("practice --weak", status=1).stderr
    miss("gan-game", "mcq"), miss("fid-properties", "mcq")
    record(sample("kl", "nat"), sample("kl", "nat").key)
    assert set(asked("practice --weak", 4)) == {"gan-game", "fid-properties"}


def test_review_shows_the_answer_and_the_working_of_that_exam_s_misses():
    question = miss("mlp-params")
    shown = flat("review", "q\n")
    assert all(
        text in shown for text in (f"you answered {question.mistakes[0].key}", f"Key: {question.key}", "Layer 1")
    )
    assert "No miss is left" in flat("review gan-quiz")


@pytest.mark.parametrize(("reply", "left"), [("right", []), ("wrong", [2]), ("hinted", [1]), ("blank", [1])])
def test_a_miss_is_done_with_once_it_is_redone_unaided(reply, left):
    missed = miss("mlp-params")
    with open_history() as history, closing(Review(Study(history, Wanted(), CATALOGUE), "1")) as review:
        turn = review.retry(next(review.misses()))
        assert (turn.question.form, turn.question.givens == missed.givens) == (missed.form, False)
        if reply == "hinted":
            review.card(turn, answered=False)
        turn.answers.append({"wrong": "1", "blank": ""}.get(reply, turn.question.key))
        review.finish(turn)
        assert history.misses.among(["mlp-params"]) == left
        assert 1 in history.misses.among(["mlp-params"], reviewed_too=True)


def test_a_concept_is_retried_on_a_statement_that_was_misjudged():
    question = miss("gan-game", "mcq")
    misjudged = {question.statements["ABCDE".index(k)][:10] for k in (question.key, question.mistakes[0].key)}
    with open_history() as history, closing(Review(Study(history, Wanted(), CATALOGUE), "1")) as review:
        assert misjudged & review.retry(next(review.misses())).question.rules_out


def test_a_miss_comes_back_with_the_verdicts_that_it_had():
    record(altered(sample("kl", "msq"), key="A,B,C", mistakes=()), "AB", "partial")
    record(boost(), ["0.25", "9", "0.549"])
    run("practice --template kl --type multi --seed 1", "0.125\nq\n")
    with open_history() as history:
        verdicts = [[part.verdict for part in history.misses.read(attempt).graded.parts] for attempt in (1, 2, 3)]
    assert verdicts == [["partial"], [part.verdict for part in grade(boost(), "0.25\n9\n0.549").parts], ["wrong"]]


def test_a_miss_whose_template_is_not_here_is_shown_once():
    record(sample("mlp-params", "nat").model_copy(update={"template": "the-lecturer-s"}), "1")
    assert run_json("progress")["misses"] == 1
    assert "No other question" in flat("review")
    assert "Layer 1" in flat("review --all")
    assert run_json("progress")["misses"] == 0


def test_mistakes_in_a_paper_whose_template_is_not_here_still_show_in_progress():
    question = sample("mlp-params", "nat").model_copy(update={"template": "the-lecturer-s"})
    record(question, question.mistakes[0].key)
    assert [habit["skill"] for habit in run_json("progress")["mistakes"]] == ["the-lecturer-s"]


def test_a_miss_over_a_hidden_statement_is_not_reviewed():
    question = miss("gan-game", "mcq")
    run(f"hide {question.mistakes[0].id[:10]}")
    assert (run_json("progress")["misses"], "No miss" in flat("review")) == (0, True)


def test_the_card_of_a_fixed_question_does_not_give_its_key():
    Path("own.toml").write_text("[[question]]\nid = 'own'\ntopic = 'gan'\ntext = 'Which year?'\nkey = 2014\n")
    shown = flat("practice --from own.toml --template own", "@\nq\n")
    assert ("Your question" in shown, "2014" in shown) == (True, False)


def test_a_hidden_skill_is_out_of_practice_review_progress_and_mocks_until_undone():
    Path("quiz.toml").write_text(QUIZ)
    miss("gan-game", "mcq")
    assert "gan-game" in flat("hide gan-game")
    assert "No miss" in flat("review")
    assert run_json("progress quiz.toml")["mistakes"] == []
    assert set(asked("practice quiz.toml", 3)) == {"fid-properties"}
    assert "hidden" in run("paper quiz.toml -o own.json").stderr
    assert {question.template for question in load_paper("own.json").variants[0].questions} == {"fid-properties"}
    assert asked("practice --template gan-game", 1) == ["gan-game"]
    run("hide --undo")
    assert set(asked("practice quiz.toml", 3)) == {"gan-game", "fid-properties"}


@pytest.mark.parametrize("options", ["--seed 1", "--variants 2"])
def test_what_is_hidden_does_not_touch_a_seeded_paper_or_a_class_s(options):
    Path("quiz.toml").write_text(QUIZ)
    run("hide gan-game")
    run(f"paper quiz.toml -o p.json {options}")
    assert "gan-game" in {question.template for question in load_paper("p.json").variants[0].questions}


@pytest.mark.parametrize("left", [0, 1])
def test_a_mock_shrinks_to_the_questions_that_are_not_hidden(left):
    scenarios = CATALOGUE.skill("gan-game").group.scenario
    facts = [each.option[0].statement(bool(each.option[0].true), each.stem).fact for each in scenarios[left:]]
    run(f"hide {' '.join(facts)}")
    slots = "{ template = 'gan-game', form = 'scenario', count = 2 }, { template = 'fid-properties' }"
    Path("quiz.toml").write_text(f"[[section]]\nslot = [{slots}]")
    run("paper quiz.toml -o p.json")
    asked = [question.template for question in load_paper("p.json").variants[0].questions]
    assert asked == [*["gan-game"] * left, "fid-properties"]


def test_making_a_paper_needs_no_history():
    run("paper --template gan-game -n 1")
    assert not database_path().exists()
    database_path().parent.mkdir(exist_ok=True)
    database_path().write_bytes(b"x")
    assert "damaged" in run("paper --template gan-game -n 1").stderr


def test_a_statement_is_hidden_by_its_words_and_a_topic_by_its_name():
    fact = CATALOGUE.skill("gan-game").group.fact[0].statement(True)
    run(f"hide {fact.fact}")
    run("hide wasserstein")
    with open_history() as history:
        assert history.course.hidden_skills() == {skill.profile.id for skill in CATALOGUE.select(["wasserstein"])}
    run("hide --undo")
    assert flat("hide").startswith(fact.fact)
    run(f"hide --undo {shlex.quote(fact.text[:25])}")
    assert "Nothing is hidden" in flat("hide")
    assert fact.fact in flat(f"hide {shlex.join(fact.text.split())}")
    assert "nearest is 'gan-game'" in run("hide kl gan-gane", status=2).stderr
    assert "statements" in run("hide the generator", status=2).stderr


def test_an_undo_leaves_what_was_hidden_before():
    run("hide spectral norm"), run("hide wasserstein"), run("hide --undo")
    with open_history() as history:
        assert history.course.hidden_skills() == {"spectral-norm"}
    assert "kl is not hidden" in run("hide --undo kl", status=2).stderr


def test_what_is_hidden_in_practice_never_comes_again_and_a_spent_form_is_passed_over():
    wanted, hidden = Wanted(templates=["gan-game", "kl"], types=["mcq"]), set()
    with open_history() as history, closing(Practice(Study(history, wanted, CATALOGUE), "1")) as practice:
        for _ in range(60):
            turn = practice.next_turn()
            assert not hidden & turn.question.rules_out
            choices = choices_in(turn.question, turn.task.skill)
            practice.hide(things := chosen_from(choices, "this") or chosen_from(choices, "a, b c"))
            hidden |= {each.name for each in things}
    assert len(hidden) > 20
    assert turn.question.template == "kl"


def test_hiding_the_only_skill_ends_with_a_summary():
    assert "0 questions answered" in flat("practice --template kl", "#\nskill\n")
    run("hide divergences")
    assert "hidden all" in run("practice --topic divergences", status=2).stderr


def test_a_card_in_practice_is_a_hint_that_holds_none_of_the_question_s_statements():
    wanted = Wanted(templates=["gan-game"], types=["msq"])
    with open_history() as history, closing(Practice(Study(history, wanted, CATALOGUE), "2")) as practice:
        turn = next(turn for turn in iter(practice.next_turn, None) if not own_stem(turn.question))
        before, after = ({t.fact for t in practice.card(turn, answered=done).truths} for done in (False, True))
        assert before == after - turn.question.rules_out != after
        turn.answers.append(turn.question.key)
        practice.finish(turn)
        assert history.outcomes(["gan-game"])[0].credit == 0.5


def test_a_finished_mock_is_shown_with_the_latest_answers():
    first, second = sample("mlp-params", "nat"), sample("kl", "nat")
    Path("p.json").write_bytes(paper_of([first, second]).to_bytes())
    refusal = run("show p.json", status=2)
    assert "drills take p.json" in refusal.stderr
    assert first.key not in refusal.output
    run("take p.json", "1\n2\n")
    run("take p.json", f"{first.key}\n77\n")
    shown = flat("show p.json")
    assert all(text in shown for text in (f"Correct: you answered {first.key}", "you answered 77", "Right: 1"))
    assert first.key not in flat("show p.json -q 2")


def test_the_calculator_works_sums_and_is_no_answer():
    calculator = Calculator()
    sums = [calculator.work(typed, "2") for typed in ("=784*256+256", "= log(8)", "=ans/9 =", "=1/0", "=ans")]
    assert [each.split(" = ")[-1] for each in sums[:3] + sums[4:]] == ["200960", "3", "0.33333333", "0.33333333"]
    assert "divides by zero" in sums[3]
    shown = flat("practice --template kl --type mcq -n 1", "=2^10\nq\n")
    assert ("2^10 = 1024" in shown, run_json("progress")["attempts"]) == (True, 0)
