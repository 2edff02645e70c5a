"""Every group joins these tests by existing."""

import re
from collections import Counter
from pathlib import Path

import pytest

from drills import make_paper
from drills.audit.report import FULL_DRAWS
from drills.audit.review import review
from drills.audit.style import style_of
from drills.authoring.concepts.assembly import CATCH_ALLS
from drills.authoring.concepts.bank import Fact
from drills.authoring.concepts.skill import ConceptSkill
from drills.authoring.skills import Request
from drills.papers.paper import load_paper
from drills.render.latex import to_latex
from drills.render.plain import to_plain
from drills.support.rng import Rng
from tests.support import CATALOGUE, run

SKILLS = [skill for skill in CATALOGUE.skills.values() if isinstance(skill, ConceptSkill)]
each_group = pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.group.id)


def facts(group):
    return [*group.fact, *(option for why in (*group.why, *group.scenario) for option in why.option)]


def expected_key(question, truth):
    """From the printed text and the bank alone."""
    holds = [truth[text] != ("**false**" in question.stem) for text in question.options if text not in CATCH_ALLS]
    if question.options[-2:] == CATCH_ALLS and len(set(holds)) == 1:
        return "D" if holds[0] else "E"
    return ",".join(letter for letter, held in zip("ABCD", holds, strict=False) if held)


@each_group
def test_keys_follow_the_bank_and_no_statement_meets_its_negation(skill):
    truth = {text: text == fact.true for fact in facts(skill.group) for text in (fact.true, fact.false)}
    for seed in range(40):
        question = skill.question(
            Rng(seed), Request("msq" if seed % 3 == 0 else "mcq", ("statements", "scenario")[seed % 2])
        )
        assert question.key == expected_key(question, truth)
        assert not any({fact.true, fact.false} <= set(question.options) for fact in facts(skill.group))


@each_group
def test_every_sentence_renders_and_the_source_is_named(skill):
    texts = [text for fact in facts(skill.group) for text in (fact.true, fact.false, fact.reason) if text]
    assert all(to_latex(text) and not re.search(r"[\\$]", to_plain(text)) for text in texts)
    assert len(skill.group.source) > 20


@each_group
def test_blind_guessing_stays_near_chance(skill, thorough):
    assert review(skill, FULL_DRAWS if thorough else 100).faults == []


def test_no_statement_stands_twice_in_the_bank():
    texts = Counter(text for s in SKILLS for fact in facts(s.group) for text in (fact.true, fact.false) if text)
    assert len(texts) >= 300
    assert [text for text, times in texts.items() if times > 1] == []


def test_catch_alls_stay_last_and_each_is_sometimes_the_key():
    questions = [SKILLS[0].question(Rng(seed), Request("mcq", catch_all=True)) for seed in range(300)]
    assert {question.options[3:] for question in questions} == {CATCH_ALLS}
    assert all(40 <= count <= 80 for count in (Counter(q.key for q in questions)[letter] for letter in "ABCDE"))


def test_a_paper_repeats_no_statement_and_says_when_they_run_out():
    run("paper --template gan-game --template gan-training -n 6 -o p.json --seed 1")
    options = [o for q in load_paper(Path("p.json")).variants[0].questions for o in q.options if o not in CATCH_ALLS]
    assert len(set(options)) == len(options)
    assert "too few unused statements" in run("paper --template gan-game -n 14", status=2).stderr


@each_group
def test_every_group_has_scenarios_and_statements_to_judge_with_a_reason(skill):
    assert skill.group.scenario and {each.holds for each in skill.group.true_or_false} == {True, False}
    for seed in range(10):
        question = skill.question(Rng(seed), Request("mcq", "true-or-false"))
        each = next(each for each in skill.group.true_or_false if question.stem.endswith(each.statement))
        assert [option.partition(",")[0] for option in question.options] == ["True", "True", "False", "False"]
        assert question.options["ABCD".index(question.key)] == f"{each.holds}, because {each.because}"


def test_the_bank_s_style_does_not_tell_true_from_false():
    assert 45 <= style_of([statement for skill in SKILLS for statement in skill.group.statements()]).accuracy <= 55


def test_check_finds_a_bank_whose_hedges_are_true():
    facts = "".join(
        f"{{ true = 'Method {n} may converge.', false = 'Method {n} must diverge.', reason = 'So.' }},"
        for n in range(60)
    )
    Path("b.toml").write_text(f'[[group]]\nid = "x"\ntopic = "x"\nabout = "x"\nsource = "Notes"\nfact = [{facts}]')
    said = " ".join(run("check b.toml --draws 5", status=1).stdout.split())
    assert "in 100.0% of 120 statements" in said and "may (60 true, 0 false)" in said


def test_a_plan_whose_questions_would_give_each_other_away_is_made_again():
    def written(id, states):
        return f"{{ id = '{id}', question = '{id}?', answer = 'A', rubric = [{{ text = 'A' }}], states = {states} }}"

    entries = ", ".join([written("one", ["a fact"]), written("two", ["a fact"]), written("three", [])])
    Path("b.toml").write_text(f'[[group]]\nid = "x"\ntopic = "x"\nabout = "x"\nsource = "Notes"\nwritten = [{entries}]')
    for seed in range(6):
        questions = make_paper(templates=["x"], count=2, seed=seed, folders=["b.toml"]).variants[0].questions
        assert "three" in [question.form for question in questions]
    assert "keeps the others" in run("paper --from b.toml --template x -n 3", status=2).stderr
    assert "no further question" in run("paper --from b.toml --template x -n 4", status=2).stderr


@each_group
def test_every_group_is_large_enough_that_facts_seldom_come_again(skill):
    assert len(skill.group.fact) >= 20 and skill.group.why and skill.group.written


def test_an_option_s_reason_quotes_the_other_option_that_it_speaks_of():
    fact = Fact(true="Add a layer.", false="Train for longer.", reason="Only a layer bends the boundary.")
    assert fact.statement(False, "What helps?").reason.startswith("Compare “Add a layer”, which is right. Only")
    assert fact.statement(True, "What helps?").reason.startswith("Compare “Train for longer”, which is wrong. Only")
    assert fact.statement(True).reason == fact.reason
