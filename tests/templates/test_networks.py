"""Worked values, third opinions and refusals for network passes, optimisers and counts of parameters."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from drills import grade
from drills.answers.key import numbers_in
from drills.authoring import chosen_givens as solving
from drills.authoring.skills import Request
from drills.support.errors import UsageError
from drills.support.rng import Rng
from tests.support import CATALOGUE, drawn, solve, value

NETWORK = "mlp-forward x=1,2 w1=[[1,0.5],[-1,0.25]] b1=0.5,0"
HEAD = "attention-weights q=1,1,1,1 k=[[1,1,0,0],[0,0,0,0],[1,1,1,1]]"
MOMENTUM = "optimiser-step optimiser=momentum w=1 rate=0.1 momentum=0.9"
ADAM = "optimiser-step optimiser=adam w=1 rate=0.1"
STACK = "rnn-params cell=lstm input=10 hidden=20 layers=2 bidirectional=true"


def questions(id, form, type, count):
    """Each with its template."""
    for seed in range(count):
        question = CATALOGUE.skill(id).question(Rng("networks", seed), Request(type, form))
        yield question, CATALOGUE.template(id)(**question.givens)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"{NETWORK} w2=2,3 b2=-1", 4),
        (f"{NETWORK} w2=[[1,1],[0,1]] output=softmax unit=2", 1 / (1 + math.exp(2.5))),
        (f"{NETWORK} w2=[[1,1],[-1,1]] w3=-2,5 output=tanh", math.tanh(-5)),
        ("optimiser-step optimiser=sgd w=3 rate=0.1 loss=1,-2,1 updates=2", 2.28),
        ("optimiser-step optimiser=sgd w=2 rate=0.1 gradients=1 decay=0.5", 1.8),
        (f"{MOMENTUM} gradients=2,1", 0.52),
        (f"{MOMENTUM} gradients=2,1 averaged=true", 0.952),
        (f"{MOMENTUM} gradients=1 m=2 done=1", 0.72),
        (f"{ADAM} gradients=-7 epsilon=0", 1.1),
        (f"{ADAM} gradients=0", 1),
        (f"{ADAM} gradients=2 m=0.2 v=0.004 done=1 epsilon=0", 0.9),
        (f"{ADAM} gradients=2 m=2 v=4 done=1000 beta2=0.9 epsilon=0", 0.9),
        (HEAD, math.e / (1 + math.e + math.e**2)),
        (f"{HEAD} position=2 v=1,0,9", math.e / (1 + math.e)),
        (f"{HEAD} position=2 token=3", 0),
        ("attention-weights q=100 k=[[100],[-100]] scaled=false", 1),
        ("attention-params d_model=512 heads=8", 1_050_624),
        ("attention-params d_model=512 bias=false layers=6", 6_291_456),
        ("attention-params d_model=8 d_source=3", 208),
        ("rnn-params cell=lstm input=10 hidden=20", 2480),
        ("rnn-params cell=lstm input=10 hidden=20 biases=2", 2560),
        ("rnn-params cell=gru input=10 hidden=20", 1860),
        ("rnn-params cell=gru input=10 hidden=20 biases=2", 1920),
        ("rnn-params cell=rnn input=10 hidden=20", 620),
        ("rnn-params cell=rnn input=2 hidden=3 biases=0 layers=2 bidirectional=true outputs=1", 91),
        ("batchnorm-params channels=16", 32),
        ("batchnorm-params channels=16 sides=8 count=total", 64),
        ("batchnorm-params channels=16,4 count=non-trainable", 40),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        ("mlp-params layers=3,4,2", "counts", [16, 10]),
        ("mlp-params layers=3,4,2 bias=false", "units", 6),
        ("attention-params d_model=8 heads=2", "head", 108),
        ("attention-params d_model=8 heads=2 d_source=3 bias=false", "head", 56),
        ("attention-params d_model=8 heads=2 d_source=3", "head_keys", 12),
        ("attention-params d_model=8 heads=2", "output", 72),
        ("batchnorm-params channels=16,4 sides=8,4 batch=10", "averaged", 640),
        ("batchnorm-params channels=16,4", "other", 32),
        (STACK, "first", 4960),
        (STACK, "second", 9760),
        (STACK, "from_input", 1600),
        (STACK, "from_state", 6400),
        (STACK, "bias_count", 320),
        (f"{NETWORK} w2=2,3", "z1", [2.5, -0.5]),
        (f"{NETWORK} w2=2,3", "h", [2.5, 0]),
        (f"{NETWORK} w2=[[1,1],[-1,1]] w3=-2,5", "g", [2.5, 0]),
        (f"{NETWORK} w2=[[1,1],[0,1]] output=softmax", "scores", [2.5, 0]),
        (f"{HEAD} position=2", "scores", [1, 0, 2]),
        (f"{HEAD} position=2", "remasked", softmax([1, 0, 2])[0]),
        (f"{HEAD} position=2 find=vector", "", [*softmax([1, 0]), 0]),
        (f"{HEAD} v=[[1,0],[0,0],[0,2]] find=vector", "", softmax([1, 0, 2])[::2] * [1, 2]),
        ("optimiser-step optimiser=sgd w=3 rate=0.1 loss=1,-2,1 updates=2", "gradient", 3.2),
    ],
)
def test_worked_values_of_other_asks(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], float) == pytest.approx(expected)


def test_attention_weights_match_scipy():
    for head in drawn("attention-weights"):
        scores = np.array(head.k, float)[: head.seen] @ np.array(head.q, float)
        expected = softmax(scores / math.sqrt(len(head.q) if head.scaled else 1))
        assert np.array(head.solve().weights[: head.seen], float) == pytest.approx(expected)


def test_options_for_an_attention_output_lie_among_the_values():
    for question, head in questions("attention-weights", "output-entry", "mcq", 30):
        column = [row[head.entry - 1] for row in head.v[: head.seen]]
        assert all(min(column) <= Fraction(option.strip("$")) <= max(column) for option in question.options)


def attended_by_hand(head, lowers, divides_last):
    """Every value is kept to three decimals."""
    divisor = round(math.sqrt(len(head.q) if head.scaled else 1), 3)
    scores = (np.array(head.k[: head.seen], float) @ np.array(head.q, float) / divisor).round(3)
    powers = np.exp(scores - lowers * scores.max()).round(3)
    values = np.array(head.v, float)[: head.seen, head.entry - 1] if head.v else np.eye(head.seen)[head.token - 1]
    return powers @ values / powers.sum() if divides_last else (powers / powers.sum()).round(3) @ values


@pytest.mark.parametrize("form", ["one-weight", "output-entry"])
def test_attention_worked_to_three_decimals_is_accepted(form):
    for question, head in questions("attention-weights", form, "nat", 60):
        for route in np.ndindex(2, 2):
            assert question.parts[0].accepts(numbers_in(f"{attended_by_hand(head, *route):.3f}")), head.command()


def test_a_recurrent_form_has_one_layout_and_marks_to_match():
    marks = {}
    for form in CATALOGUE.skill("rnn-params").profile.forms:
        nets = [net for _, net in questions("rnn-params", form.id, "nat", 10)]
        assert len({(net.cell == "rnn", net.layers, net.bidirectional, bool(net.outputs)) for net in nets}) == 1
        marks[form.id] = form.marks
    assert marks["plain-layer"] < marks["stacked"] < marks["stacked-bidirectional"]


def test_bounded_hidden_units_bound_the_output():
    kind = CATALOGUE.template("mlp-forward")(x="1", w1="[[1],[2]]", w2="2,-1", b2="1", hidden="sigmoid").answer_kind()
    assert (kind.low, kind.high) == (0, 3)


def test_adam_matches_scikit_learn():
    weights = [np.ones(1)]
    optimiser = AdamOptimizer(weights, 0.1, epsilon=0)
    for gradient in (2, -1, 4):
        optimiser.update_params(weights, [np.full(1, gradient)])
    assert value(f"{ADAM} gradients=2,-1,4 epsilon=0") == pytest.approx(weights[0].item())


def test_no_statement_repeats_a_printed_gradient():
    for question, _ in questions("optimiser-step", "adam", "msq", 15):
        assert not any(option.startswith("$g_") for option in question.options)


def test_drawn_hidden_values_differ():
    for net in drawn("mlp-forward", 20):
        assert all(len(set(net.solve()[name])) > 1 for name in ("hg" if net.w3 else "h"))


def test_a_drawn_batch_size_is_no_layer_width():
    assert all(net.batch not in net.channels for net in drawn("batchnorm-params", 20))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("mlp-params layers=1000000000,10", "the limit is 250,000,000"),
        ("mlp-params layers=1e999,10", "limit of 1,000,000,000"),
        ("mlp-params layers=3,2.5", "whole number"),
        (f"{HEAD} token=2 find=vector", "takes no token"),
        (f"{NETWORK} w2=1,2,3", "each row of w2"),
        (f"{NETWORK} w2=1,2 output=softmax", "at least two outputs"),
        (f"{NETWORK} w2=1,2 b3=1", "b3 needs w3"),
        (ADAM, "either gradients"),
        (f"{ADAM} gradients=0 epsilon=0", "divides by 0"),
        (f"{ADAM} gradients=1 beta2=1", "beta2: is beyond the limit of 0.9999"),
        (f"{ADAM} gradients=1 momentum=0.9", "momentum does not apply to optimiser=adam"),
        (f"{ADAM} loss=1,0,0 updates=6", "updates: is beyond the limit of 5"),
        (f"{HEAD} position=4", "from 1 to 3"),
        (f"{HEAD} v=1,2", "one row for each key"),
        ("attention-params d_model=10 heads=3", "must divide"),
        ("attention-params d_model=100000", "the limit is"),
        ("rnn-params cell=gru input=2 hidden=2 biases=3", "0, 1 or 2"),
        ("rnn-params cell=gru input=2 hidden=100000", "the limit is"),
        ("batchnorm-params channels=4,8 sides=3", "one entry for each"),
        ("batchnorm-params channels=4 batch=1", "no variance"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


def verdicts(line, answers):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    return [part.judgement.verdict for part in grade(question, [str(answer) for answer in answers]).parts]


def test_attention_is_carried_only_from_weights_that_sum_to_one():
    line = "attention-weights q=1,0 k=[[1,0],[2,0],[0,1]] v=1,2,4 scaled=false"
    assert verdicts(line, ["1, 2, 0", "0.2, 0.5, 0.3", 2.4]) == ["correct", "wrong", "carried"]
    assert verdicts(line, ["1, 2, 0", "0.9, 0.8, 0.3", 3.7]) == ["correct", "wrong", "wrong"]


def test_a_slip_in_adams_first_moments_is_carried():
    m1, v1 = 0.2, 0.2  # the gradient is not squared
    m2, v2 = 0.9 * m1 + 0.1 * 6, 0.9 * v1 + 0.1 * 36
    w1 = 2.5 - 0.5 * (m1 / 0.1) / math.sqrt(v1 / 0.1)
    w2 = w1 - 0.5 * (m2 / 0.19) / math.sqrt(v2 / 0.19)
    line = "optimiser-step optimiser=adam w=2.5 rate=0.5 gradients=2,6 beta2=0.9 epsilon=0"
    answers = [f"{m1}, {v1}", f"{w1:.3f}", f"{m2:.3f}, {v2:.3f}", f"{w2:.3f}"]
    assert verdicts(line, answers) == ["wrong", *["carried"] * 3]


@pytest.mark.parametrize("beta", [0, 0.5])
def test_a_wrong_derivative_is_carried_through_every_step(beta):
    m, w = [0], [2]
    for _ in range(3):
        m.append(beta * m[-1] + 3 * w[-1] + 2)
        w.append(w[-1] - 0.1 * m[-1])
    rule, later = ("momentum momentum=0.5", [m[1], w[1], m[2], w[3]]) if beta else ("sgd", [w[1], w[3]])
    line = f"optimiser-step optimiser={rule} w=2 rate=0.1 loss=2,2,1 updates=3"
    assert verdicts(line, ["3, 2", *(f"{x:.3f}" for x in later)]) == ["wrong", *["carried"] * len(later)]


def test_attention_parameters_are_carried_from_the_output_projection_alone():
    answers = [3 * 9 * 4, 8 * 8, 4 * 8 * 8]
    assert verdicts("attention-params d_model=8 heads=2", answers) == ["correct", "wrong", "carried"]


def test_a_wrong_number_of_gates_is_carried_into_the_second_layer():
    first, second = 3 * 8 * (5 + 8 + 1), 3 * 8 * (8 + 8 + 1)
    line = "rnn-params cell=lstm input=5 hidden=8 layers=2 outputs=2"
    assert verdicts(line, [first, second, first + second + 18]) == ["wrong", "carried", "carried"]
