"""GAN training, inversion, FID and the Wasserstein critic."""

import math
import re

import numpy as np
import pytest
import torch
from scipy import linalg, stats

from drills.support.errors import UsageError
from tests.support import drawn, sample, solve, value

LOOP = "critic-updates samples=1000 batch=64 epochs=10"
CGAN = "cgan-params latent=100 classes=10 hidden=128 data=784"
INVERSION = "gan-inversion weights=[[1,2],[-1,0]] target=1,2 z=1,1 lr=0.1"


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
        ("gradient-reversal w=1 label_grad=0.4 domain_grad=0.6 lam=0.5 lr=0.1", 0.99),
        ("fid mu1=0 cov1=1 mu2=3 cov2=25", 25),
        ("fid mu1=0,0 cov1=[[1,1],[1,1]] mu2=0,0 cov2=[[1,-1],[-1,1]]", 4),
        ("fid mu1=0,0,0 cov1=[[2,1,0],[1,2,1],[0,1,2]] mu2=0,0,0 cov2=[[2,1,0],[1,2,1],[0,1,2]]", 0),
        ("transport-cost plan=[[0,0.5],[0.5,0]] x=0,3", 3),
        ("transport-cost plan=[[0,0.5],[0.5,0]] x=0,3 power=2", 9),
        ("transport-cost plan=[[2,1],[0,3]] cost=[[1,4],[2,5]]", 21),
        ("kantorovich-dual p=0.2,0.8 q=0.8,0.2 f=5,1", 0.6),
        ("weight-clipping w=0.01,0 real=3,0 fake=1,4 lr=0.001 c=0.01", 0.036),
        ("gradient-penalty weights=3,4", 160),
        ("gradient-penalty weights=0 squares=1 real=1 fake=0 epsilon=0.25", 2.5),
        ("spectral-norm weights=[[3,0],[4,5]]", math.sqrt(45)),
        ("spectral-norm weights=[[3,0],[4,5]] u=1,0", 5),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_fid_of_non_commuting_covariances_agrees_with_scipy(size):
    one, two = (root @ root.T for root in np.random.default_rng(size).integers(-3, 4, (2, size, size + 2)))
    assert (one @ two != two @ one).any()
    mean, first, second = (str(array.tolist()).replace(" ", "") for array in (np.ones(size), one, two))
    expected = np.trace(one + two - 2 * linalg.sqrtm(one @ two).real)
    assert value(f"fid mu1={mean} cov1={first} mu2={mean} cov2={second}") == pytest.approx(expected)


def test_critics_and_plans_bound_scipys_distance():
    for dual in drawn("kantorovich-dual"):
        x, p, q = (np.array(row, float) for row in (dual.xs, dual.p, dual.q))
        assert dual.solve()["answer"] <= stats.wasserstein_distance(x, x, p, q) + 1e-12
    for primal in drawn("transport-cost"):
        x, y, plan = (np.array(row, float) for row in (primal.xs, primal.ys, primal.plan))
        distance = stats.wasserstein_distance(x, y, plan.sum(1), plan.sum(0))
        assert primal.solve()["answer"] >= distance**primal.power - 1e-12


@pytest.mark.parametrize("seed", range(8))
def test_the_printed_loop_gives_the_key(seed):
    question, names = sample("grad-accumulation", "nat", seed), {"torch": torch}
    exec(re.search(r"```python(.*?)```", question.stem, re.DOTALL)[1], names)
    assert names["w"].item() == pytest.approx(float(question.key), abs=0.00051)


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
        ("transport-cost plan=[[0.5,0.5]] x=0,1", "each row"),
        ("kantorovich-dual p=1,0 q=0,1 f=2,2", "constant"),
        ("weight-clipping w=1,2 real=1 fake=1 lr=1 c=1", "same length"),
        ("gradient-penalty weights=1 squares=1", "needs real and fake"),
        ("spectral-norm weights=[[1,1],[1,1]] u=1,-1", "cannot start"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)
