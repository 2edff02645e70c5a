import re
from fractions import Fraction

import pytest

from drills import Formula
from drills.practice.hints import hints_for as hints_for_part
from drills.render.plain import to_plain
from tests.support import CATALOGUE, TEMPLATE_IDS, altered, sample, solve


def hints_for(question):
    return hints_for_part(question, question.parts[0])


@pytest.mark.parametrize("id", TEMPLATE_IDS)
@pytest.mark.sampled
def test_hints_are_leading_steps_that_never_state_the_key(id):
    question = sample(id, next(t for t in ("mcq", "formula", "nat") if t in CATALOGUE.skill(id).profile.types))
    part, hints = question.parts[0], hints_for(question)
    as_printed = re.sub(r"\[(.*)\]", r"$(\1)$", part.key.replace(",", ", "))
    typed = Formula().shown(part.key) if part.type == "formula" else as_printed
    answer = to_plain(part.options[part.letters.index(part.key)] if part.options else typed)
    assert tuple(hints) == question.solution[: len(hints)] != question.solution
    assert not any(re.search(rf"[=≈] {re.escape(answer)}(?![\d./])", to_plain(hint)) for hint in hints)


def test_a_middle_step_that_holds_the_key_is_withheld():
    assert len(hints_for(solve("kl p=0.5,0.5 q=0.9,0.1")[0])) == 3
    assert len(hints_for(solve("kl p=1,0 q=0.5,0.5")[0])) == 1  # its one term is the answer


def test_concept_hints_rule_out_wrong_options_and_leave_two():
    for seed in range(20):
        question = sample("gan-game", "mcq", seed)
        hints = hints_for(question)
        assert len(hints) == len(question.statements) - 2
        assert not any(f"({question.key})" in hint[:6] for hint in hints)


@pytest.mark.parametrize(
    ("line", "withheld"),
    [("softmax-loss logits=1,2 label=1", "1.313"), ("f-generator f=pearson", "(P − Q)²")],
)
def test_the_key_is_withheld_under_another_sign_or_spelling(line, withheld):
    question = solve(line)[0]
    assert withheld in to_plain(" ".join(question.parts[0].working[:-1]))
    assert withheld not in to_plain(" ".join(hints_for(question)))


def test_the_key_is_withheld_inside_a_vector():
    steps = ("Add $x$ to $w$.", "So $w = (3, 2.5)$.", "$w_1 = 3$.")
    question = altered(sample("kl", "nat"), key="3", solution=steps).model_copy(update={"stem": "Let $x = (3, 1)$."})
    assert hints_for(question) == ["Add $x$ to $w$."]


@pytest.mark.parametrize("id", ["covariance", "coupling-inverse", "mlp-forward", "optimiser-step"])
def test_no_hint_prints_a_number_of_any_part_s_key(id):
    for question in (sample(id, "multi", seed) for seed in range(6)):
        keys = {abs(value) for part in question.parts for value in part.values if value.denominator > 2}
        hints = " ".join(to_plain(hint) for part in question.parts for hint in hints_for_part(question, part))
        results = [Fraction(number) for number in re.findall(r"[=≈] −?(\d+\.\d+)", hints)]
        assert not [result for result in results if any(abs(result - key) <= Fraction(1, 2000) for key in keys)]
