"""No paper holds a question together with one that prints its answer."""

from pathlib import Path

import pytest

from drills import make_paper
from drills.authoring.skills import Request
from drills.support.rng import Rng
from tests.support import CATALOGUE, made_from, run, solve


def slot(template, form):
    return f'{{ template = "{template}", form = "{form}" }}'


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (slot("code-dqn-update", "plain"), slot("code-dqn-update", "double")),
        (slot("code-gan-loop", "gan"), slot("code-gan-loop", "wgan")),
        (slot("code-gan-loop", "gan"), slot("generator-loss-formula", "output")),
        (slot("gan-objective", "value"), '{ template = "gan-value-formula" }'),
        (slot("flow-basics", "missing-log-determinant"), '{ template = "change-of-variables-formula" }'),
    ],
)
def test_a_pair_is_refused_although_each_can_be_set(first, second):
    made_from([first])
    made_from([second])
    Path("pair.toml").write_text(f"[[section]]\nslot = [{first}, {second}]\n")
    run("paper pair.toml --seed 1", status=None)


def is_printed(group, words, forbid=frozenset()):
    request = Request("msq", forbid=forbid)
    questions = (CATALOGUE.skill(group).question(Rng(seed), request) for seed in range(60))
    return any(words in text for question in questions for text in (question.stem, *question.options))


@pytest.mark.parametrize(
    ("line", "group", "words"),
    [
        ("change-of-variables-formula", "flow-basics", r"\log p(z) + \log"),
        ("optimal-discriminator-formula", "gan-game", r"p_{\text{data}}(x) / ("),
        ("gan-value-derivation", "gan-game", r"\mathrm{JSD}"),
        ("generator-loss-formula loss=minimax", "gan-training", r"minimax loss $\log(1 - D(G(z)))$"),
        ("logistic-gradient-derivation", "backpropagation-and-descent", "$p - y$"),
        ("td-target-formula method=q-learning", "deep-rl", r"r + \gamma \max"),
    ],
)
def test_the_bank_does_not_print_the_key_of_a_formula(line, group, words):
    assert is_printed(group, words)
    assert not is_printed(group, words, solve(line)[0].rules_out)


def test_the_bank_does_not_state_the_result_of_a_written_question():
    (written,) = made_from([slot("deep-rl", "replay-and-target-network")]).variants[0].questions
    assert is_printed("deep-rl", "Experience replay")
    assert not is_printed("deep-rl", "Experience replay", written.rules_out)


def test_only_the_givens_that_a_fact_answers_rule_it_out():
    assert is_printed("deep-rl", r"r + \gamma \max", solve("td-target-formula method=sarsa")[0].rules_out)


def test_a_later_student_s_clash_is_settled_within_their_own_variant():
    alone, among_others = (make_paper("gan-quiz", seed=10, variants=count) for count in (1, 6))
    assert alone.variants[0].questions == among_others.variants[0].questions


def test_planning_again_moves_what_is_in_the_way():
    """With this seed the training loop is stuck, and many other questions reveal something that it does not need."""
    assert "code-gan-loop" in [question.template for question in make_paper("gan-quiz", seed=15).variants[0].questions]
