"""Whether a model's questions are those that an examiner would choose, in words that one would use."""

from pathlib import Path

import pytest
from torch import nn
from torch.nn import functional

from drills import grade, make_question
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Request
from drills.authoring.solved import Solved
from drills.papers.paper import load_paper
from drills.support.rng import Rng
from templates.models.making import questions_about
from tests.fixtures import nets
from tests.support import run

INPUTS = nets.INPUTS | nets.MODERN_INPUTS


def about(model, shape):
    return {template.id: template for template in questions_about(model, shape).templates}


def templates(name):
    return about(getattr(nets, name)(), INPUTS[name])


def mobile():
    plain = (nn.Conv2d(3 + n, 4 + n, 3, padding=1) for n in range(7))
    rest = nn.Conv2d(10, 10, 3, groups=10), nn.Conv2d(10, 14, 1), nn.Conv2d(14, 6, 3, 2), nn.ConvTranspose2d(6, 5, 2, 2)
    return nn.Sequential(*plain, *rest)


def drawn(slots, seed):
    questions, forbid = [], set()
    for place, template in enumerate(slots):
        question = TemplateSkill(template).question(Rng(seed, place), Request("nat", forbid=forbid))
        forbid |= question.rules_out
        questions.append(template(**question.givens))
    return questions


def test_kinds_of_layer_differ_across_templates_and_then_within_each():
    found = about(mobile(), (3, 13, 13))
    params, macs = found["model-layer-params"], found["model-layer-macs"]
    papers = [drawn([params, macs, params, macs, params, macs, macs, macs], seed) for seed in range(4)]
    for questions in papers:
        assert [question.kind for question in questions[:2]] == ["depthwise", "tconv"]
        assert len({question.kind for question in questions[:5]}) == 5
        assert len({question.kind for question in questions if type(question) is macs}) == 5
    assert len({tuple(question.step for question in questions) for questions in papers}) > 1


def test_every_student_is_asked_about_the_depthwise_convolution():
    run(f"paper --model {__file__}:mobile --input 3,13,13 -o p.json --seed 1 --variants 3")
    for variant in load_paper(Path("p.json")).variants:
        assert any(q.template.startswith("model-layer") and q.givens == {"step": "8"} for q in variant.questions)
        assert not any("kind" in fact for question in variant.questions for fact in question.hinges_on)


def test_a_depthwise_convolution_is_a_problem_even_where_its_shape_is_printed():
    def excited(x, wide, each, gate):
        y = each(wide(x))
        return y * gate(y.mean((2, 3)))[:, :, None, None]

    model = nets.Reader(excited, wide=nn.Conv2d(3, 8, 1), each=nn.Conv2d(8, 8, 3, 2, groups=8), gate=nn.Linear(8, 8))
    question = make_question(about(model, (3, 11, 11))["model-grouped-parts"], type="multi")
    assert [part.key for part in question.parts] == ["80", "1800"]
    assert [part.marks for part in grade(question, ["584", "14400"]).parts] == [0, 1]


def test_cross_attention_is_kept_where_it_has_as_many_parameters_as_self_attention():
    assert templates("Translator")["model-attention-parts"].offered[0].kind == "cross-attention"


@pytest.mark.parametrize("name", ["LeNet", "GPT", "UNet"])
def test_freezing_is_asked_once_and_leaves_two_layers_with_weights(name):
    template = templates(name)["model-trainable"]
    assert len(template.offered) == 1
    for question in template.candidates():
        assert sum(template.network.steps[number].kind != "norm" for number in question.counts) >= 2


def test_queries_keys_and_values_are_named():
    def attend(x, qkv):
        q, k, v = qkv(x).chunk(3, dim=-1)
        return (q @ k.mT).softmax(-1) @ v

    text = about(nets.Reader(attend, qkv=nn.Linear(6, 12)), (5, 6))["model-layer-params"].description
    assert r"the queries for attention, giving shape $5 \times 4$" in text
    assert r"the keys for attention, giving shape $4 \times 5$" in text
    assert r"the values for attention, giving shape $5 \times 4$" in text


def test_picking_a_token_is_called_that():
    assert "the features of one token, picked from the sequence" in templates("ViT")["model-params"].description


def test_a_total_does_not_say_to_leave_out_padding():
    model = nets.Reader(lambda x, a, b: b(functional.pad(a(x), (0, 1))), a=nn.Conv1d(2, 3, 3), b=nn.Conv1d(3, 4, 2))
    assert "Leave out" not in Solved(about(model, (2, 9))["model-macs"]()).setup


def test_a_tied_head_and_absent_biases_are_mistakes_in_totals():
    head, embed = nn.Linear(6, 20, bias=False), nn.Embedding(20, 6)
    head.weight = embed.weight
    found = about(nn.Sequential(embed, nn.Linear(6, 8, bias=False), nn.Linear(8, 6), head), (5,))
    slips = {slip.id: slip.value for slip in found["model-trainable"](frozen_through=1).mistakes()}
    assert (slips["shared-as-own"], slips["added-biases"]) == (102 + 120, 102 + 8)


def test_the_count_without_biases_is_always_free_to_be_an_option():
    found = templates("LeNet")
    for question in found["model-layer-params"].offered:
        assert question.answer_kind().possible(next(m.value for m in question.mistakes() if m.id == "no-biases"))


def test_no_option_dwarfs_the_trainable_parameters():
    model = nn.Sequential(nn.Linear(300, 200).requires_grad_(False), nn.Linear(200, 2), nn.Linear(2, 3))
    template = about(model, (300,))["model-trainable"]
    for seed in range(6):
        options = make_question(template, type="mcq", seed=seed).parts[0].options
        assert all(41 <= int("".join(filter(str.isdigit, option))) <= 4110 for option in options)
