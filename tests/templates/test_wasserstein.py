"""Worked values, third opinions and refusals for transport and the Wasserstein critic."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.support.errors import UsageError
from tests.support import CATALOGUE, answer_of, drawn, solve, value

PLAN = "transport-cost plan=[[0.1,0.4],[0.2,0.3]] x=0,3"
DUAL = "kantorovich-dual p=0.5,0.2,0.3 q=0.1,0.3,0.6 f=0,4,1 x=0,4,5"
PENALTY = "gradient-penalty weights=1,2 squares=1,0.5 real=4,2 fake=0,2 epsilon=0.25"
CLIPPING = "weight-clipping w=0.01,0 real=3,0 fake=1,4 lr=0.001 c=0.01"
LAYER = "spectral-norm weights=[[3,0],[4,5]]"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("w1 p=0.2,0.8 q=1 x=5,-1 y=0", 1.8),
        ("w1 p=1 q=1", 0),
        ("spectral-norm weights=[[2,1,0],[1,2,1],[0,1,2]]", 2 + math.sqrt(2)),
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
def test_worked_value(line, expected):
    assert value(line) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        ("w1 p=0.2,0.8 q=1 x=5,-1 y=0", "surpluses", [0.8, -0.2]),
        ("w1 p=0.2,0.8 q=1 x=5,-1 y=0", "shifted", 2.4),
        (PLAN, "q", [0.3, 0.7]),
        (PLAN, "w1", 0.6),
        (DUAL, "lipschitz", 3),
        (DUAL, "gap", -0.7),
        (DUAL, "w1", 1.9),
        (PENALTY, "point", [1, 2]),
        (PENALTY, "gradient", [3, 4]),
        (PENALTY, "loss", 140),
        (CLIPPING, "stepped", [0.012, -0.004]),
        (f"{CLIPPING} find=weights", "", [0.01, -0.004]),
        (LAYER, "gram", [[25, 20], [20, 25]]),
        (f"{LAYER} u=0,1", "v", [4 / math.sqrt(41), 5 / math.sqrt(41)]),
        (f"{LAYER} u=1,0", "normalised", [[0.6, 0], [0.8, 1]]),
    ],
)
def test_worked_quantity(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], float) == pytest.approx(np.array(expected))


def test_w1_agrees_with_scipy():
    for t in drawn("w1"):
        expected = stats.wasserstein_distance(*(np.array(row, float) for row in (t.xs, t.ys, t.p, t.q)))
        assert answer_of(t) == pytest.approx(expected, abs=1e-6)


def test_a_shift_changes_every_drawn_distance():
    assert all(t.solve()["shifted"] != t.solve()["answer"] for t in drawn("w1", 20))


def test_critics_and_plans_bound_scipys_distance():
    for dual in drawn("kantorovich-dual"):
        x, p, q = (np.array(row, float) for row in (dual.xs, dual.p, dual.q))
        assert dual.solve()["answer"] <= stats.wasserstein_distance(x, x, p, q) + 1e-12
    for primal in drawn("transport-cost"):
        x, y, plan = (np.array(row, float) for row in (primal.xs, primal.ys, primal.plan))
        distance = stats.wasserstein_distance(x, y, plan.sum(1), plan.sum(0))
        assert primal.solve()["answer"] >= distance**primal.power - 1e-12


def test_the_best_multiple_of_the_critic_solves_a_linear_programme():
    for dual in drawn("kantorovich-dual"):
        x, p, q, f = (np.array(row, float) for row in (dual.xs, dual.p, dual.q, dual.f))
        changes, distances = (f - f[:, None]).reshape(-1, 1), abs(x - x[:, None]).flatten()
        best = optimize.linprog([(q - p) @ f], changes, distances, bounds=(None, None))
        assert answer_of(dual) == pytest.approx(-best.fun)


def test_a_flat_critic_pays_the_whole_coefficient():
    assert value("gradient-penalty weights=0,0 lam=7") == 7


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("transport-cost plan=[[0.5,0.5]] x=0,1", "each row"),
        ("kantorovich-dual p=1,0 q=0,1 f=2,2", "constant"),
        ("weight-clipping w=1,2 real=1 fake=1 lr=1 c=1", "same length"),
        ("gradient-penalty weights=1 squares=1", "needs real and fake"),
        ("spectral-norm weights=[[1,1],[1,1]] u=1,-1", "cannot start"),
    ],
)
def test_refusal_names_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (
            "weight-clipping w=0.05,0 real=3,0 fake=1,4 lr=0.01 c=0.06",
            ["2, -3", "0.07, -0.03", "0.06, -0.03", 0.12 + 0.09],
            "wrong carried carried carried",
        ),
        (LAYER + " u=1,1", ["0.7, 0.5", math.hypot(2.1, 5.3), ""], "wrong wrong blank"),
        (LAYER + " u=1,1", ["0.6, 0.8", math.hypot(1.8, 6.4), ""], "wrong carried blank"),
        (PLAN, ["", "0.9, 0.8", 3 * 0.4], "blank wrong wrong"),
        (PLAN, ["", "0.9, 0.1", 3 * 0.4], "blank wrong carried"),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
