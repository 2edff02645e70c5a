"""Worked values, third opinions and refusals for f-divergences, diffusion and planning."""

import math
from dataclasses import replace
from itertools import product
from typing import get_args

import numpy as np
import pytest
from scipy import integrate, special, stats
from scipy.spatial import distance

from drills.support.errors import DisagreementError, UsageError
from solvers.exact.f_divergences import GENERATORS
from solvers.witness.f_divergences import conjugates_among, weighted_terms
from solvers.witness.numerics import tensor
from solvers.witness.printed_formulas import evaluate
from templates.divergences.conjugates import Smooth
from templates.divergences.f_divergences import KNOWN
from tests.support import drawn, solve, value

P, Q = (0.5, 0.3, 0.2), (0.1, 0.3, 0.6)
PAIR = "p=0.5,0.3,0.2 q=0.1,0.3,0.6"
MDP = "transitions=[[1,1,2,1,1],[1,2,1,0.5,4],[1,2,3,0.5,0],[2,1,3,1,10]] gamma=0.5"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("image-dimension height=28 width=28 channels=1", 784),
        ("monte-carlo-mean samples=1,2,6", 3),
        ("monte-carlo-mean samples=-1,0,2 weight=2 bias=1 h=square", 9),
        ("monte-carlo-mean samples=0.1,0.2 weight=3 h=above threshold=0.3", 0.5),
        (f"tv {PAIR}", distance.cityblock(P, Q) / 2),
        ("tv p=1,0 q=0,1", 1),
        (f"f-divergence {PAIR} f=kl", stats.entropy(P, Q)),
        (f"f-divergence {PAIR} f=reverse-kl", stats.entropy(Q, P)),
        (f"f-divergence {PAIR} f=jsd", distance.jensenshannon(P, Q) ** 2),
        (f"f-divergence {PAIR} f=pearson", stats.chisquare(P, Q).statistic),
        ("f-divergence p=0.5,0.5 q=0.5,0.5 f=gan", -math.log(4)),
        ("f-divergence p=1,0 q=0,1 f=hellinger", 2),
        ("f-divergence p=1,0 q=0,1 f=pearson", math.inf),
        (f"variational-bound {PAIR} critic=1,1,1", 0),
        ("variational-bound p=0.8,0.2 q=0.4,0.6 critic=2,-4/3 f=pearson", 2 / 3),
        ("variational-bound p=0.5,0.5 q=0.5,0.5 critic=-4,0 f=pearson", -2),
        ("diffusion-forward x0=1 noise=-0.5 betas=0.2,0.2,0.9 t=2", 0.5),
        ("diffusion-forward x0=1 noise=-0.5 alpha_bar=0.64", 0.5),
        ("guided-mean mean=1 variance=0.25 scale=2 gradient=3", 2.5),
        ("guided-mean mean=1 variance=0.25 scale=2 gradient=3 gradient_of=loss", -0.5),
        ("guided-mean mean=0 variance=0.1 weight=2 label=0", -0.1),
        ("discounted-return rewards=1,2,4 gamma=0.5 t=1", 4),
        ("discounted-return rewards=2 forever=7 gamma=0.9", 65),
        ("q-table-size levels=4,5 actions=3,2", 120),
        ("policy-probability values=2,4,9 action=3 epsilon=0.3", 0.8),
        ("policy-probability values=9,4,9 action=3 epsilon=0.3", 0.45),
        ("policy-probability values=1,2,4 action=2 temperature=2", special.softmax([0.5, 1, 2])[1]),
        ("policy-probability values=999,1000 action=2", special.expit(1)),
        (f"value-iteration {MDP}", 2),
        (f"value-iteration {MDP} sweeps=2", 6),
    ],
)
def test_worked_value(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("givens", "expected"),
    [
        ("f=kl", lambda t: math.exp(t - 1)),
        ("f=kl slope=-1", lambda t: math.exp(t) - 1),
        ("f=reverse-kl", lambda t: -1 - math.log(-t)),
        ("f=pearson", lambda t: t**2 / 4 + t),
        ("f=neyman", lambda t: 2 - 2 * math.sqrt(1 - t)),
        ("f=hellinger", lambda t: t / (1 - t)),
        ("f=gan", lambda t: -math.log(1 - math.exp(t))),
        ("f=jsd scale=2", lambda t: -math.log(2 - math.exp(t))),
    ],
)
def test_derived_conjugates_are_the_known_ones(givens, expected):
    formula = solve(f"f-conjugate {givens}")[1]
    assert evaluate(formula, t=tensor([-0.3, -1.7])).tolist() == pytest.approx([expected(-0.3), expected(-1.7)])


@pytest.mark.parametrize("f", get_args(Smooth))
def test_conjugates_at_the_limits_have_one_right_option(f):
    for givens in ("scale=1/20 slope=20", "scale=20 slope=-1/20"):
        solve(f"f-conjugate f={f} {givens}")


def test_the_witness_finds_every_formula_that_holds():
    formulas = ["e^{t - 1}", "e^{t} - 1", r"\frac{e^{t}}{e}"]
    assert conjugates_among(r"u \ln u", formulas) == [formulas[0], formulas[2]]


@pytest.mark.parametrize("line", [f"f-divergence {PAIR} f=pearson", "f-generator f=pearson", "f-conjugate f=pearson"])
def test_a_misprinted_generator_is_caught(line, monkeypatch):
    monkeypatch.setitem(GENERATORS, "pearson", replace(GENERATORS["pearson"], latex="(u + 1)^2"))
    with pytest.raises(DisagreementError):
        solve(line)


@pytest.mark.parametrize("name", KNOWN)
def test_printed_summands_match_their_generators(name):
    terms = weighted_terms(GENERATORS[name].latex, P, Q)
    assert evaluate(KNOWN[name].summand, P=tensor(P), Q=tensor(Q)).tolist() == pytest.approx(terms.tolist())


@pytest.mark.parametrize("name", GENERATORS)
def test_zero_masses_take_their_limits(name):
    for pair in ("p=0.5,0.5,0 q=0.2,0.3,0.5", "p=0.2,0.3,0.5 q=0.5,0.5,0", "p=0.4,0.6,0 q=0.5,0.5,0"):
        solve(f"f-divergence {pair} f={name}")


def test_a_bound_never_exceeds_its_divergence():
    for template in drawn("variational-bound"):
        found = template.solve()
        assert found["answer"] <= found["tightest"]


def test_guided_mean_is_the_mean_of_the_tilted_density():
    x = np.linspace(-10, 10, 4001)
    density = stats.norm.pdf(x, 0.5, 0.4) * np.exp(3 * -1.2 * x)
    expected = integrate.simpson(x * density, x=x) / integrate.simpson(density, x=x)
    assert value("guided-mean mean=0.5 variance=0.16 scale=3 gradient=-1.2") == pytest.approx(expected)


def test_value_iteration_finds_the_best_of_all_plans():
    def worth(template, state, plan):
        if not plan or state == 3:
            return template.start[state - 1]
        return sum(
            chance * (reward + template.gamma * worth(template, int(following), plan[1:]))
            for source, action, following, chance, reward in template.transitions
            if (source, action) == (state, plan[0][state - 1])
        )

    for template in drawn("value-iteration"):
        plans = product(product((1, 2), repeat=2), repeat=template.sweeps)
        assert template.solve()["answer"] == max(worth(template, template.state, plan) for plan in plans)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("image-dimension height=1e9 width=1e9", "limit"),
        ("monte-carlo-mean samples=1e-9 h=above", "threshold"),
        ("f-generator f=kl find=generator slope=1", "only with find=divergence"),
        ("f-conjugate f=kl scale=0.001", "limit of 20"),
        (f"variational-bound {PAIR} critic=1,2", "critic has 2"),
        (f"variational-bound {PAIR} critic=-1,-1,0 f=reverse-kl", "domain"),
        ("diffusion-forward x0=1 noise=1", "either betas or alpha_bar"),
        ("diffusion-forward x0=1 noise=1 betas=0.1 t=2", "from 1 to 1"),
        ("guided-mean mean=0 variance=1", "either gradient"),
        ("guided-mean mean=0 variance=2 gradient=1 spread=deviation", "exact root"),
        ("discounted-return rewards=1 forever=1 gamma=1", "gamma below 1"),
        ("discounted-return rewards=1 gamma=1 t=2", "from 0 to 1"),
        ("q-table-size levels=1e6,1e6 actions=2", "limit"),
        ("policy-probability values=1,2 action=3", "from 1 to 2"),
        ("policy-probability values=1,2 action=1 epsilon=0.1 temperature=2", "not both"),
        ("value-iteration transitions=[[1,1,1,0.5,1]] gamma=0.5", "sum to 1"),
        (f"value-iteration {MDP} state=3", "no transitions"),
        (f"value-iteration {MDP} values=1,1,1", "must be 0"),
    ],
)
def test_refusal_names_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)
