"""Worked values, third opinions, wording and refusals for autoencoders."""

import math

import numpy as np
import pytest
from sklearn.metrics import log_loss, mean_squared_error

from drills import grade
from drills.authoring import chosen_givens as solving
from drills.support.errors import UsageError
from tests.support import CATALOGUE, answer_of, drawn, run, sample, solve, value

IDS = ("reconstruction-mse", "reconstruction-bce", "autoencoder-params", "autoencoder-forward", "pool-output")
BATCH = "x=[[1,2,3],[0,0,0]] x_hat=[[2,4,6],[0,0,0]]"
NETWORK = "x=1,2 w=[[1,1],[1,-1]] v=[[0.5,1],[0.5,1]] c=0,1"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"reconstruction-mse {BATCH}", 14 / 6),
        (f"reconstruction-mse {BATCH} reduction=per-example", 7),
        (f"reconstruction-mse {BATCH} reduction=sum", 14),
        ("reconstruction-mse x=1,2 x_hat=2,4 noisy=0,0 reduction=per-example half=true", 2.5),
        ("reconstruction-bce x=1,0 x_hat=0.8,0.4 reduction=sum", -math.log(0.48)),
        ("reconstruction-bce x=0.5,1,0 x_hat=0.5,1,0", math.log(2) / 3),
        ("reconstruction-bce x=0,1,0 x_hat=0.4,0.6,0.4", -math.log(0.6)),
        ("autoencoder-params layers=784,32", 50_992),
        ("autoencoder-params layers=784,32 tied=true", 25_904),
        ("autoencoder-params layers=10,4,2 bias=false", 96),
        ("autoencoder-forward x=1,2 w=1,1", 5),
        (f"autoencoder-forward {NETWORK}", 0.5),
        ("pool-output n=7 k=2", 3),
        ("pool-output n=7 k=2 padding=same", 4),
        ("pool-output n=28 k=2 stages=3", 3),
        ("pool-output n=112 k=3 stride=2 padding=1", 56),
        ("pool-output n=7 k=2 stride=1 padding=1 stages=2", 9),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


def floats(values):
    return np.array(values, dtype=float)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (f"reconstruction-mse {BATCH}", "sums", [14, 0]),
        (f"reconstruction-mse {BATCH} reduction=per-example", "gradient", [1, 2, 3]),
        ("reconstruction-bce x=[[1,0],[1,1]] x_hat=[[0.8,0.4],[0.5,0.5]]", "sums", -np.log([0.48, 0.25])),
        ("reconstruction-bce x=1,0 x_hat=0.8,0.4", "gradient", [-0.1, 0.2]),
        ("reconstruction-bce x=1,0.5 x_hat=0.8,0.4", "perfect", math.log(2) / 2),
        ("autoencoder-params layers=10,4,2", "one_way", 48),
        ("autoencoder-params layers=784,32", "retied", 25_904),
        (f"autoencoder-forward {NETWORK}", "h", [3, 0]),
        (f"autoencoder-forward {NETWORK}", "x_hat", [1.5, 2.5]),
        ("pool-output n=28 k=2 stages=3", "first", 14),
        ("pool-output n=28 k=2 stages=3", "restored", 24),
    ],
)
def test_worked_values_of_other_asks(line, ask, expected):
    assert floats(solve(line, ask=ask)[1]) == pytest.approx(expected)


def test_losses_match_scikit_learn():
    for q in drawn("reconstruction-mse"):
        expected = mean_squared_error(floats(q.x), floats(q.x_hat)) * len(q.pairs) / q.divisor
        assert answer_of(q) == pytest.approx(expected, abs=1e-5)
    assert value("reconstruction-bce x=1,0,1 x_hat=0.9,0.3,0.4") == pytest.approx(log_loss([1, 0, 1], [0.9, 0.3, 0.4]))


@pytest.mark.parametrize("id", IDS)
def test_stems_show_no_code(id):
    for type in CATALOGUE.skill(id).profile.types:
        for seed in range(5):
            question = sample(id, type, seed)
            texts = [text for part in question.parts for text in (part.prompt, *part.options)]
            assert "`" not in "".join([question.stem, *texts])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("reconstruction-mse x=[[0,0],[0,0]] x_hat=[[1,2],[1,2]] --answer 4.5", "before squaring"),
        ("pool-output n=7 k=2 --answer 3.5", "left out the floor"),
        ("pool-output n=50 k=3 stride=2 stages=2 --answer 11.75", "left out the floor"),
        ("pool-output n=7 k=2 padding=same --answer 3.5", "did not round up"),
    ],
)
def test_solve_names_the_mistake(arguments, said):
    assert said in " ".join(run(f"solve {arguments}").stdout.split())


@pytest.mark.parametrize(
    ("with_it", "without_it"),
    [
        ("autoencoder-params layers=8,2 tied=true", "autoencoder-params layers=8,2"),
        ("reconstruction-mse x=1,2 x_hat=2,4 noisy=0,0", "reconstruction-mse x=1,2 x_hat=2,4"),
    ],
)
def test_a_stem_says_when_it_answers_a_concept_statement(with_it, without_it):
    assert solve(with_it)[0].reveals
    assert not solve(without_it)[0].reveals


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reconstruction-mse x=1,2 x_hat=1,2,3", "same shape"),
        ("reconstruction-mse x=1,2 x_hat=1,2 noisy=1", "same shape"),
        ("reconstruction-bce x=1,0 x_hat=0,0.5", "infinite"),
        ("reconstruction-bce x=1,0 x_hat=1e-9,0.5", "limit"),
        ("reconstruction-bce x=2,0 x_hat=0.5,0.5", "from 0 to 1"),
        ("autoencoder-params layers=784", "at least two"),
        ("autoencoder-params layers=784,32,784", "mirror"),
        ("autoencoder-params layers=100000,100000", "limit"),
        ("autoencoder-forward x=1,2 w=1,1 v=[[1,1]]", "2 by 1"),
        ("pool-output n=7 k=2 stages=3", "layer 3"),
        ("pool-output n=7 k=2 padding=2", "half the window"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


def verdicts(line, answers):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    return [part.judgement.verdict for part in grade(question, [str(answer) for answer in answers]).parts]


@pytest.mark.parametrize(
    ("givens", "answers"),
    [
        ("x=1,2,3 x_hat=2,4,1 reduction=sum", ["1, 3, -2", 1 + 9 + 4, "2, 6, -4"]),
        ("x=[[1,2],[3,1]] x_hat=[[2,4],[1,2]]", ["1, 3; -2, 1", (1 + 9 + 4 + 1) / 4, "0.5, 1.5"]),
    ],
)
def test_a_wrong_error_is_carried_into_the_loss_and_the_gradient(givens, answers):
    assert verdicts(f"reconstruction-mse {givens}", answers) == ["wrong", "carried", "carried"]


def test_the_tied_count_may_be_worked_from_the_encoders_weights_alone():
    assert verdicts("autoencoder-params layers=10,4", [44, 2 * 44, 44 + 14]) == ["wrong", "wrong", "carried"]
