"""Flows: worked values, third opinions, refusals and wording."""

import math

import pytest
import torch
from scipy import stats

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.support.errors import DisagreementError, UsageError
from solvers.witness.flow_densities import Coupling
from solvers.witness.numerics import tensor
from templates.flows.dequantisation import Dequantisation
from tests.support import CATALOGUE, drawn, run, solve, value

STACK = "coupling-logdet x=1,2 s=[[1,1]] t=[[2,-3]] s2=[[0.5,0]] t2=[[1,-4]] scale=direct"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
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
    ("line", "ask", "expected"),
    [
        ("coupling-forward x=1,2,3 s=[[2],[-1]] t=[[1,1],[2,0]] scale=direct find=vector", "", (1, 6, -1)),
        ("coupling-inverse y=1,6,-1 s=[[2],[-1]] t=[[1,1],[2,0]] scale=direct find=vector", "", (1, 2, 3)),
        ("coupling-forward x=1,2,3 s=[[2],[-1]] t=[[1,1],[3,0]]", "nets", (2, -1, 2, 3)),
        ("coupling-forward x=1,2,3 s=[[2],[-1]] t=[[1,1],[3,0]] coordinate=2", "shift", 2),
        ("coupling-forward x=1,2,3 s=[[2],[-1]]", "factor", math.exp(-1)),
        ("coupling-inverse y=1,2,3 s=[[2],[-0.5]]", "logdet", -1.5),
        (STACK, "nets", (2, -1)),
        (STACK, "h", (1, 3)),
        (STACK, "nets2", (1.5, -1)),
        (STACK, "first_share", math.log(2)),
        (STACK, "last", 3),
        (STACK, "likelihood", stats.norm.logpdf([0.5, 3]).sum() + math.log(3)),
        (f"{STACK} direction=inverse", "likelihood", stats.norm.logpdf([0.5, 3]).sum() + math.log(3)),
        ("dequantisation shape=4 log_density=2 levels=16 scaling=symmetric", "jacobian", -4 * math.log(8)),
        ("dequantisation shape=4 log_density=2 levels=16", "in_pixels", 2 - 4 * math.log(16)),
        ("dequantisation shape=4 log_density=2 levels=16 scaling=symmetric", "uniform", 4),
        ("dequantisation shape=4 log_density=2", "per_bit", 4 * math.log(2)),
        ("change-of-variables x=-1.375 a=3 b=-1 curve=cube", "z", -0.5),
        ("change-of-variables x=-1.375 a=3 b=-1 curve=cube", "stretch", 4 / 9),
        ("change-of-variables x=-1.375 a=3 b=-1 curve=cube", "base_density", stats.norm.pdf(0.5)),
    ],
)
def test_other_quantities(line, ask, expected):
    assert tensor(solve(line, ask=ask)[1]).tolist() == pytest.approx(expected, rel=1e-12)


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
        size, exponential = len(flow.x), flow.scale == "exp"
        first, second = Coupling(size, flow.s, flow.t, exponential), Coupling(size, flow.s2, flow.t2, exponential, True)
        jacobian = torch.autograd.functional.jacobian(torch.nn.Sequential(first, second), tensor(flow.x))
        assert float(flow.solve().forward) == pytest.approx(jacobian.slogdet().logabsdet.item())


def test_a_stack_s_point_is_not_absurdly_unlikely():
    assert all(abs(flow.solve().likelihood) <= 25 for flow in drawn("coupling-logdet", 20))


def test_the_witness_catches_a_wrong_rescaling(monkeypatch):
    monkeypatch.setattr(Dequantisation, "shrinking", property(lambda self: self.levels))
    with pytest.raises(DisagreementError):
        solve("dequantisation shape=8,8 log_density=10 scaling=symmetric")


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ("peak:1:0,quadratic:1:-1", "None of them"),
        ("peak:1:0:0.5:inf,quadratic:1:-1:0.5:inf,quadratic:1:-1:0.49:inf", "$f_1$ and $f_2$"),
        ("cubic:1:0,cubic:1:-0.01,max:1:0,max:1:0.1,tanh:-1:1", "$f_1$, $f_4$ and $f_5$"),
        ("quadratic:0.01:10,exp:-1:0", "$f_2$ only"),
        ("quadratic:1:−2/3:1/3:inf", "$f_1$ only"),
    ],
)
def test_invertibility_depends_on_the_domain(functions, expected):
    assert solve(f"invertibility functions={functions}")[1] == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("change-of-variables x=1 curve=square", "never negative"),
        ("change-of-variables x=1 curve=exp direction=x-to-z", "every value"),
        ("change-of-variables x=1 base=uniform", "edge of the support"),
        ("change-of-variables x=0 curve=cube", "slope"),
        ("coupling-forward x=1,2 s=0.5,0.1", "one must be kept"),
        ("coupling-forward x=1,2 s=0.5 coordinate=1", "a changed one"),
        ("coupling-inverse y=1,2 s=[[1,-1]] scale=direct", "not invertible"),
        ("coupling-logdet x=1,2,3 s=0.5 s2=0.1", "s2 needs a row"),
        ("dequantisation shape=4 log_density=100", "above 1"),
        ("invertibility functions=sine:1:1", "needs brackets"),
        ("invertibility functions=cubic:1:one", "not a number"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("invertibility functions=cubic:1:-3,abs:2:1", "f₁ has derivative 3x² − 3."),
        ("invertibility functions=cubic:1:-3,abs:2:1", "f₂ has slope −1 below 0 and 3 above 0."),
        ("change-of-variables x=0.125 curve=cube", "gives z = 0.5."),
    ],
)
def test_solve_explains(arguments, said):
    assert said in " ".join(run(f"solve {arguments}").stdout.split())


def test_only_several_changed_coordinates_get_a_table():
    assert "| $i$ |" in solve("coupling-forward x=1,2,3 s=[[1],[2]]")[0].stem
    assert "| $i$ |" not in solve("coupling-forward x=1,2 s=[[1]]")[0].stem


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (
            "dequantisation shape=3,8,8 log_density=450",
            [182, -182 * math.log(256), 450 - 182 * math.log(256), 8 - 450 / 182 / math.log(2)],
            "wrong carried carried carried",
        ),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
