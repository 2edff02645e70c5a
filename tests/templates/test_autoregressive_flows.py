"""Autoregressive models and flows: worked values, third opinions and refusals."""

import math

import pytest
import torch
from scipy import stats

from drills.support.errors import UsageError
from solvers.witness.numerics import tensor
from tests.support import drawn, solve, value

CHAIN = "chain-rule p=[[0.6],[0.3,0.8],[0.1,0.2,0.7,0.9]] x=1,0,1"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("histogram-bins bins=256 dims=3", 16_777_216),
        ("histogram-bins bins=2 dims=32 asked=parameters", 2**32 - 1),
        ("histogram-bins bins=4,5,6 asked=parameters", 119),
        (CHAIN, 0.6 * 0.2 * 0.7),
        (f"{CHAIN} asked=bits-per-dim", -math.log2(0.084) / 3),
        ("chain-rule p=[[0.5],[0.1,0.4],[0.2,0.7]] x=1,1,0", 0.5 * 0.4 * 0.3),
        ("made-mask inputs=3 hidden=1,2,2", 5 + 4),
        ("made-mask inputs=3 hidden=2,1,2,2 hidden2=1,2,2,1 order=2,3,1", 7 + 10 + 6),
        ("pixelcnn-mask k=3 mask=A", 4),
        ("pixelcnn-mask k=5 mask=B", 13),
        ("pixelcnn-mask k=1 mask=A c_in=3 c_out=3 colour=true", 3),
        ("pixelcnn-mask k=3 mask=B c_in=6 c_out=6 colour=true", 4 * 36 + 24),
        ("wavenet-field k=2 layers=10", 1024),
        ("wavenet-field k=2 layers=30 cycles=3 first_k=2", 3071),
        ("change-of-variables base=uniform curve=square x=0.25", 1),
        ("change-of-variables base=uniform curve=square x=0.25 direction=x-to-z", 0.5),
        ("change-of-variables x=2 base=uniform", 0),
        ("change-of-variables x=-50 base=exponential rate=100 direction=x-to-z", 0),
        ("coupling-forward x=1,2 s=[[0.5,0]] t=[[2,1]]", 2 * math.exp(0.5) + 3),
        ("coupling-inverse y=1,7 s=-2 t=3 scale=direct", -2),
        ("coupling-logdet x=1,2,3,4 s=0.5,-0.2", 0.3),
        ("coupling-logdet x=1,2,3,4 s=2,-3 scale=direct direction=inverse", -math.log(6)),
        ("dequantisation shape=3,32,32 log_density=0", 8),
        ("dequantisation shape=3,32,32 log_density=0 scaling=symmetric", 7),
        ("dequantisation shape=784 log_density=-784 scaling=none", 1 / math.log(2)),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("givens", "distribution"),
    [
        ("a=-2 b=1", stats.norm(1, 2)),
        ("curve=exp mean=0.5 sd=2", stats.lognorm(2, scale=math.exp(0.5))),
        ("curve=log direction=x-to-z", stats.lognorm(1)),
        ("curve=square base=exponential", stats.weibull_min(0.5)),
        ("curve=log base=uniform a=-2", stats.expon(scale=2)),
        ("curve=log base=exponential a=-1", stats.gumbel_r()),
    ],
)
def test_densities_agree_with_scipy(givens, distribution):
    assert value(f"change-of-variables x=1.5 {givens}") == pytest.approx(distribution.pdf(1.5))


def test_logdet_is_that_of_the_whole_flows_jacobian():
    for flow in drawn("coupling-logdet"):
        network = torch.nn.Sequential(flow.module(flow.s, flow.t), flow.module(flow.s2, flow.t2, flipped=True))
        jacobian = torch.autograd.functional.jacobian(network, tensor(flow.x))
        assert float(flow.solve()["forward"]) == pytest.approx(jacobian.slogdet().logabsdet.item())


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ("peak:1:0,quadratic:1:-1", "None of them"),
        ("peak:1:0:0.5:inf,quadratic:1:-1:0.5:inf,quadratic:1:-1:0.49:inf", "$f_1$ and $f_2$"),
        ("cubic:1:0,cubic:1:-0.01,max:1:0,max:1:0.1,tanh:-1:1", "$f_1$, $f_4$ and $f_5$"),
        ("quadratic:0.01:10,exp:-1:0", "$f_2$ only"),
    ],
)
def test_invertibility_depends_on_the_domain(functions, expected):
    assert solve(f"invertibility functions={functions}")[1] == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("histogram-bins bins=2 dims=784", "limit is 40 features"),
        ("histogram-bins bins=2,3 dims=3", "dims entries"),
        ("chain-rule p=[[0.5],[0.1,0.2,0.3]] x=1,0", "row 2"),
        ("chain-rule p=0.5,1 x=1,0 asked=nats", "probability 0"),
        ("made-mask inputs=3 hidden=1,3", "from 1 to 2"),
        ("made-mask inputs=3 hidden=1,2 order=1,1,2", "once each"),
        ("pixelcnn-mask k=4 mask=A", "odd"),
        ("pixelcnn-mask k=3 mask=A colour=true", "multiples of 3"),
        ("wavenet-field k=2 layers=10 cycles=3", "multiple of cycles"),
        ("wavenet-field k=2 layers=30", "the limit is"),
        ("change-of-variables x=1 curve=square", "never negative"),
        ("change-of-variables x=1 curve=exp direction=x-to-z", "every value"),
        ("change-of-variables x=1 base=uniform", "edge of the support"),
        ("change-of-variables x=0 curve=cube", "slope"),
        ("coupling-forward x=1,2 s=0.5,0.1", "one must be kept"),
        ("coupling-forward x=1,2 s=0.5 coordinate=1", "a changed one"),
        ("coupling-inverse y=1,2 s=[[1,-1]] scale=direct", "not invertible"),
        ("coupling-logdet x=1,2,3 s=0.5 s2=0.1", "s2 needs a row"),
        ("dequantisation shape=4 log_density=100", "above 1"),
        ("invertibility functions=sine:1:1", "FAMILY is one of"),
        ("invertibility functions=cubic:1:one", "not a number"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)
