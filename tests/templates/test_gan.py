"""Worked values, third opinions and refusals for the topic `gan`."""

import math
import re

import numpy as np
import pytest
import torch
from scipy import linalg, spatial

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.model.marking import judge
from drills.support.errors import UsageError
from tests.support import CATALOGUE, answer_of, drawn, run, sample, solve, value

LOOP = "critic-updates samples=1000 batch=64 epochs=10"
CGAN = "cgan-params latent=100 classes=10 hidden=128 data=784"
INVERSION = "gan-inversion weights=[[1,2],[-1,0]] target=1,2 z=1,1 lr=0.1"
FID = "fid mu1=0,0 cov1=[[2,1],[1,2]] mu2=1,2 cov2=[[3,0],[0,3]]"
ACCUMULATION = "grad-accumulation w=1 lr=0.1 x=1,1,1 y=0,0,0"
REVERSAL = "gradient-reversal w=1 label_grad=0.4 domain_grad=0.6 lam=0.5 lr=0.1"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gan-objective real=0.5 fake=0.5", -math.log(4)),
        ("gan-objective real=1,1 fake=0", 0),
        ("gan-objective real=0.9,0.8 fake=0.3 asked=discriminator", -math.log(0.72) / 2 - math.log(0.7)),
        ("gan-objective real=0.9 fake=0.1,0.4 asked=non-saturating", math.log(5)),
        ("generator-gradient loss=minimax output=0.01", -0.01),
        ("generator-gradient loss=non-saturating output=0.01", -0.99),
        ("generator-gradient loss=minimax theta=1 z=2 w=3 b=-6", -3),
        ("generator-gradient loss=non-saturating theta=1 z=2 w=3 b=-6", -3),
        (LOOP, 32),
        (f"{LOOP} schedule=restart", 30),
        (f"{LOOP} schedule=repeat network=critic drop_last=true", 750),
        ("critic-updates samples=6000 batch=64 epochs=200", 3760),
        (CGAN, 115_344),
        (f"{CGAN} network=discriminator embedding=5", 101_299),
        ("grad-accumulation w=0 lr=0.1 x=1,1,1 y=0,0,0 loss=critic", 0.6),
        ("grad-accumulation w=1 lr=0.1 x=1,1 y=0,0", 0.44),
        (INVERSION, 0),
        (f"{INVERSION} relu=true prior=1", 0.4),
        (REVERSAL, 0.99),
        ("fid mu1=0 cov1=1 mu2=3 cov2=25", 25),
        ("fid mu1=0,0 cov1=[[1,1],[1,1]] mu2=0,0 cov2=[[1,-1],[-1,1]]", 4),
        ("fid mu1=0,0 cov1=[[2,1],[1,3]] mu2=0,0 cov2=[[2,1],[1,3]]", 0),
        ("fid mu1=0,0,0 cov1=[[2,1,0],[1,2,1],[0,1,2]] mu2=0,0,0 cov2=[[2,1,0],[1,2,1],[0,1,2]]", 0),
        ("fid-1d mu1=0 var1=1 mu2=3 var2=25", 25),
        ("gan-value p=1,0 q=0,1", 0),
        ("optimal-discriminator p_data=1e-12 p_gen=3e-12", 0.25),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (CGAN, "width", 110),
        (CGAN, "first", 14_208),
        (f"{CGAN} embedding=5", "extra", 690),
        (LOOP, "batches", 16),
        (LOOP, "critic", 160),
        (f"{LOOP} drop_last=true", "examples", 9600),
        ("optimal-discriminator p_data=0.2 p_gen=0.3", "more_fakes", 0.25),
        ("gan-value p=0.75,0,0.25 q=0.25,0,0.75", "outputs", [0.75, 0.25]),
        ("gan-value p=0.5,0.5,0 q=0,0.5,0.5", "real_term", -math.log(2) / 2),
        (FID, "drift", 5),
        (FID, "product", [[6, 3], [3, 6]]),
        (FID, "eigenvalues", [9, 3]),
        (FID, "spread", 4 - 2 * math.sqrt(3)),
        ("fid-1d mu1=0 var1=1 mu2=3 var2=25", "distance", 5),
        (INVERSION, "sums", [3, -1]),
        (INVERSION, "residual", [2, -3]),
        (INVERSION, "gradient", [10, 8]),
        (f"{INVERSION} relu=true", "gradient", [4, 8]),
        (f"{INVERSION} find=code", "", [0, 0.2]),
        ("gan-objective real=0.9 fake=0.2,0.8", "fake_term", math.log(0.4)),
        ("generator-gradient loss=minimax theta=1 b=-1", "score", 0.5),
        ("generator-gradient loss=minimax output=0.2 w=2", "rival", -1.6),
        (ACCUMULATION, "stored2", 3.6),
        (ACCUMULATION, "w2", 0.44),
        (ACCUMULATION, "cleared", 0.512),
        (REVERSAL, "at_feature", 0.1),
        (REVERSAL, "new_v", 0.94),
    ],
)
def test_worked_values_of_other_asks(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], float) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("size", [2, 3, 5])
def test_fid_of_non_commuting_covariances_agrees_with_scipy(size):
    one, two = (root @ root.T for root in np.random.default_rng(size).integers(-3, 4, (2, size, size + 2)))
    assert (one @ two != two @ one).any()
    mean, first, second = (str(array.tolist()).replace(" ", "") for array in (np.ones(size), one, two))
    expected = np.trace(one + two - 2 * linalg.sqrtm(one @ two).real)
    assert value(f"fid mu1={mean} cov1={first} mu2={mean} cov2={second}") == pytest.approx(expected)


def test_gan_value_agrees_with_scipy():
    for t in drawn("gan-value"):
        jsd = spatial.distance.jensenshannon(np.array(t.p, float), np.array(t.q, float)) ** 2
        assert answer_of(t) == pytest.approx(2 * jsd - np.log(4), abs=1e-6)


@pytest.mark.parametrize(
    ("line", "slips"),
    [
        ("fid-1d mu1=0 var1=1 mu2=3 var2=25", {"variance-gap": "33", "variances": "585"}),
        ("fid mu1=0,0 cov1=[[2,1],[1,2]] mu2=1,2 cov2=[[5,0],[0,3]]", {"variance-gap": "9", "variances": "15"}),
    ],
)
def test_fid_diagnoses_a_difference_of_variances(line, slips):
    (part,) = solve(line)[0].parts
    assert slips.items() <= {mistake.id: mistake.key for mistake in part.mistakes}.items()


def test_a_wrong_discriminator_is_followed_below_the_optimal_value():
    for seed in range(6):
        question = sample("gan-value", "multi", seed)
        t = CATALOGUE.template("gan-value")(**question.givens)
        outputs = [0.2, 0.25, 0.3, 0.35][: len(t.p)]
        real = sum(mass * math.log(output) for mass, output in zip(t.p, outputs, strict=True))
        fake = sum(mass * math.log(1 - output) for mass, output in zip(t.q, outputs, strict=True))
        answers = [str(outputs), f"{real:.3f}", f"{real + fake:.3f}"]
        assert [judgement.verdict for judgement in judge(question, answers)] == ["wrong", "carried", "carried"]


@pytest.mark.parametrize("seed", range(8))
def test_the_printed_loop_gives_the_key(seed):
    question, names = sample("grad-accumulation", "nat", seed), {"torch": torch}
    exec(re.search(r"```python(.*?)```", question.stem, re.DOTALL)[1], names)
    assert names["w"].item() == pytest.approx(float(question.parts[0].key), abs=0.00051)


def test_no_count_of_updates_is_a_number_of_the_stem():
    assert all(answer_of(t) not in (t.samples, t.batch, t.epochs, t.n_critic) for t in drawn("critic-updates", 20))


def test_a_last_minibatch_is_mentioned_only_where_there_is_one():
    assert "smaller minibatch" in solve(LOOP)[0].stem
    assert "smaller minibatch" not in solve("critic-updates samples=640 batch=64")[0].stem


def test_solve_suggests_no_opposite_loss():
    assert "nearest" not in run("solve generator-gradient loss=saturating output=0.1", status=2).stderr


def test_solve_says_why_no_discriminator_is_optimal():
    assert "both densities are 0" in run("solve optimal-discriminator p_data=0 p_gen=0", status=2).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("gan-objective real=0 fake=0.5", "infinite"),
        ("gan-objective real=1 fake=0 asked=non-saturating", "infinite"),
        ("generator-gradient loss=minimax", "either output"),
        ("generator-gradient loss=minimax theta=100", "limit of 50"),
        ("critic-updates samples=10 batch=64 drop_last=true", "nothing is trained"),
        ("critic-updates samples=1000000 batch=1", "limit is 6,000"),
        ("cgan-params latent=2 classes=1 hidden=2 data=2", "from 2"),
        ("grad-accumulation w=1 lr=0.1 x=1,2 y=1", "y has 1"),
        ("grad-accumulation w=1 lr=1 x=100,100 y=1,1", "rounding errors"),
        (f"{INVERSION} relu=true bias=-3,0", "no derivative"),
        ("gradient-reversal w=5000 label_grad=1 domain_grad=1 lam=1 lr=1", "limit of 1,000"),
        ("fid mu1=0,0 cov1=[[1,2],[2,1]] mu2=0,0 cov2=[[1,0],[0,1]]", "not positive semi-definite"),
        ("fid mu1=0,0 cov1=[[2,1],[0,2]] mu2=0,0 cov2=[[1,0],[0,1]]", "not symmetric"),
        ("fid mu1=0,0 cov1=1,2 mu2=0,0 cov2=1,2", "2 by 2"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (FID, [5, "[6, 3; 3, 7]", "9, 2", 15 - 2 * math.sqrt(13 + 2 * math.sqrt(33))], "correct wrong wrong carried"),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
