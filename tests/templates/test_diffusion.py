"""Worked values, third opinions and refusals for diffusion's forward process and guidance."""

import numpy as np
import pytest
from scipy import integrate, stats

from drills import grade
from drills.audit.sharing import code_of_both
from drills.authoring import chosen_givens as solving
from drills.authoring.solved import Solved
from drills.support.errors import UsageError
from tests.support import CATALOGUE, solve, value

FORWARD = "diffusion-forward x0=1 noise=-0.5 betas=0.2,0.2,0.9 t=2"
GUIDED = "guided-mean mean=0 variance=0.1 weight=2 label=0"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("diffusion-forward x0=1 noise=-0.5 betas=0.2,0.2,0.9 t=2", 0.5),
        ("diffusion-forward x0=1 noise=-0.5 alpha_bar=0.64", 0.5),
        ("guided-mean mean=1 variance=0.25 scale=2 gradient=3", 2.5),
        ("guided-mean mean=1 variance=0.25 scale=2 gradient=3 gradient_of=loss", -0.5),
        ("guided-mean mean=0 variance=0.1 weight=2 label=0", -0.1),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (FORWARD, "product", 0.64),
        (FORWARD, "mean", 0.8),
        (FORWARD, "variance", 0.36),
        (FORWARD, "deviation", 0.6),
        (FORWARD, "snr", 16 / 9),
        (GUIDED, "chance", 0.5),
        (GUIDED, "slope", -1),
        (GUIDED, "doubled", -0.2),
        (GUIDED, "guided_variance", 0.1),
    ],
)
def test_worked_values_of_other_asks(line, ask, expected):
    assert float(solve(line, ask=ask)[1]) == pytest.approx(expected)


def test_guided_mean_is_the_mean_of_the_tilted_density():
    x = np.linspace(-10, 10, 4001)
    density = stats.norm.pdf(x, 0.5, 0.4) * np.exp(3 * -1.2 * x)
    expected = integrate.simpson(x * density, x=x) / integrate.simpson(density, x=x)
    assert value("guided-mean mean=0.5 variance=0.16 scale=3 gradient=-1.2") == pytest.approx(expected)


@pytest.mark.parametrize("givens", [{"betas": "0.2,0.2,0.9", "t": 2}, {"alpha_bar": "0.64"}])
def test_the_forward_witness_reads_the_schedule_for_itself(givens):
    solver, witness = code_of_both(Solved(CATALOGUE.template("diffusion-forward")(x0=1, noise=1, **givens)))
    assert not [code for code in {*solver} & {*witness} if code.co_filename.endswith("diffusion_forward.py")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("diffusion-forward x0=1 noise=1", "either betas or alpha_bar"),
        ("diffusion-forward x0=1 noise=1 betas=0.1 t=2", "from 1 to 1"),
        ("guided-mean mean=0 variance=1", "either gradient"),
        ("guided-mean mean=0 variance=2 gradient=1 spread=deviation", "exact root"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


def verdicts(line, answers):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    return [part.judgement.verdict for part in grade(question, [str(answer) for answer in answers]).parts]


def test_the_sample_may_be_worked_from_a_wrong_product_alone():
    answers = [0.64, 0.8 * 0.5, 1 - 0.64, 0.8 * 0.5 + 0.6 * 1.5]
    line = "diffusion-forward x0=0.5 noise=1.5 betas=0.1,0.2"
    assert verdicts(line, answers) == ["wrong", "carried", "wrong", "carried"]
