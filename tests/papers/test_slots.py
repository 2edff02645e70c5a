"""What a slot settles for a whole class."""

from pathlib import Path

import pytest

from drills import grade, load_paper
from drills.authoring.outlines import outline_of
from drills.papers.blueprint import Blueprint
from drills.papers.generate import generate
from tests.support import CATALOGUE, TEMPLATE_IDS, made_from, run

KL, STEP = '{ template = "kl", type = "nat" }', '{ template = "optimiser-step" }'
WIDE, FACTS = '{ topic = "cnn", count = 3 }', '{ template = "gan-game", count = 2 }'


def column(paper, number=0):
    return [variant.questions[number] for variant in paper.variants]


def work(question):
    return question.form, outline_of(CATALOGUE.template(question.template)(**question.givens))


@pytest.mark.parametrize("id", TEMPLATE_IDS)
@pytest.mark.sampled
def test_everyone_gets_one_form_and_the_same_amount_of_work(id, thorough):
    blueprint = Blueprint(section=[{"slot": [{"template": id}]}])
    first, *others = column(generate(blueprint, CATALOGUE, "1", 5 if thorough else 3))
    assert all(work(question) == work(first) for question in others)


def test_late_students_get_that_form_too():
    made_from([STEP, '{ template = "cnn-shape" }'], "--variants 2")
    run("paper --extend p.json --variants 8")
    for first, *others in (column(load_paper("p.json"), number) for number in (0, 1)):
        assert all(work(question) == work(first) for question in others)


def test_inserting_moving_or_re_marking_slots_changes_no_question():
    def printed(*slots):
        return {(v.id, q.stem, q.options) for v in made_from(slots, "--variants 3").variants for q in v.questions}

    before = printed(KL, STEP, WIDE, FACTS)
    assert before == printed(FACTS, WIDE, KL.replace(" }", ", marks = 5 }"), STEP)
    assert before < printed('{ topic = "rl", count = 2 }', KL, '{ template = "jsd" }', STEP, WIDE, FACTS)


def test_a_slot_names_or_excludes_forms_and_takes_their_marks():
    def forms(extra):
        paper = made_from([f'{{ template = "optimiser-step", type = "nat", count = 4, {extra} }}'])
        return {(question.form, question.marks) for question in paper.variants[0].questions}

    assert forms('form = "adam"') == {("adam", 3)}
    assert forms('exclude_form = "adam"') == {("descent", 2), ("momentum", 3)}
    assert forms("difficulty = 2") == {("descent", 2)}


def test_pinned_givens_hold_while_the_rest_vary():
    questions = column(
        made_from(['{ template = "optimiser-step", givens = { optimiser = "adam", rate = 0.3 } }'], "--variants 6")
    )
    assert {(q.form, q.givens["rate"]) for q in questions} == {("adam", "0.3")}
    assert len({q.identity for q in questions}) == 6


def test_a_past_paper_s_question_can_be_pinned_whole():
    givens = '{ optimiser = "sgd", w = 1, rate = 0.1, gradients = [2, 3] }'
    slot = f'{{ template = "optimiser-step", type = "nat", givens = {givens} }}'
    assert {question.key for question in column(made_from([slot], "--variants 3"))} == {"0.500"}


@pytest.mark.parametrize(
    ("tolerance", "low", "high"), [("0.01", "0.501", "0.521"), ('"10%"', "0.4599", "0.5621"), ("0", "0.510", "0.512")]
)
def test_a_slot_sets_a_tolerance(tolerance, low, high):
    givens = 'givens = { p = [0.5, 0.5], q = "0.9,0.1", base = "e" }'
    (question,) = column(made_from([f'{{ template = "kl", type = "nat", tolerance = {tolerance}, {givens} }}']))
    assert (question.low, question.high) == (low, high)
    assert {grade(question, typed).verdict for typed in (low, high, "0.5*ln(5/9)+0.5*ln(5)")} == {"correct"}


@pytest.mark.parametrize(
    ("marks", "shares"),
    [(3, [1, 1, 1]), (6, [2, 2, 2]), (2, [0.5, 0.5, 1]), (1, [0.25, 0.25, 0.5]), (5, [1.5, 1.5, 2])],
)
def test_parts_share_a_slot_s_marks(marks, shares):
    (question,) = column(made_from([f'{{ template = "kl", type = "multi", marks = {marks} }}']))
    assert [part.marks for part in question.parts] == shares


def test_parts_come_unasked_only_in_a_paper_about_everything():
    assert "multi" not in {q.type for q in made_from(['{ template = "kl", count = 8 }']).variants[0].questions}
    for options, expected in (("--template kl", False), ("", True)):
        run(f"paper -o q.json --force {options}")
        assert ("multi" in {q.type for q in load_paper("q.json").variants[0].questions}) == expected


def test_no_question_prints_what_another_asks(swept):
    slots = [{"template": "variational-bound", "count": 3}, {"template": "f-conjugate", "count": 2}]
    blueprint = CATALOGUE.blueprint("gan-quiz").model_validate({"section": [{"slot": slots}]})
    for variant in (v for seed in swept("12345", 2) for v in generate(blueprint, CATALOGUE, seed, 3).variants):
        printed, asked = ({q.givens["f"] for q in part} for part in (variant.questions[:3], variant.questions[3:]))
        assert not printed & asked


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ('form = "adams"', "nearest is 'adam'"),
        ('exclude_form = ["adam", "descent", "momentum", "two-weights", "adagrad-or-rmsprop"]', "leaves no form"),
        ('form = "adam", difficulty = 2', "no question of difficulty 2"),
        ("givens = { rat = 1 }", "nearest is 'rate'"),
        ("givens = { rate = -1 }", "rate: must be above 0"),
        ('form = "adam", givens = { optimiser = "sgd" }', "no question of form adam"),
        ('type = "nat", tolerance = 50', "would accept 0"),
        ('tolerance = "wide"', 'such as "2%"'),
        ("tolerance = -0.1", "distance from the key"),
    ],
)
def test_a_slot_that_cannot_be_met_says_why(extra, said):

    Path("b.toml").write_text(f'[[section]]\nslot = [{{ template = "optimiser-step", {extra} }}]')
    assert said in run("paper b.toml", status=None).stderr
