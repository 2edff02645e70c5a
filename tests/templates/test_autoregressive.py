"""Autoregressive models: worked values, third opinions, refusals and wording."""

import math

import pytest
import torch

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.support.errors import UsageError
from solvers.witness.numerics import tensor
from tests.support import CATALOGUE, run, solve, value

CHAIN = "chain-rule p=[[0.6],[0.3,0.8],[0.1,0.2,0.7,0.9]] x=1,0,1"
MADE = "made-mask inputs=3 hidden=2,1,2,2 hidden2=1,2,2,1 order=2,3,1"
WAVENET = "wavenet-field k=3 layers=8 cycles=2 first_k=2"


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
        (MADE, 7 + 10 + 6),
        ("pixelcnn-mask k=3 mask=A", 4),
        ("pixelcnn-mask k=5 mask=B", 13),
        ("pixelcnn-mask k=1 mask=A c_in=3 c_out=3 colour=true", 3),
        ("pixelcnn-mask k=3 mask=B c_in=6 c_out=6 colour=true", 4 * 36 + 24),
        ("wavenet-field k=2 layers=10", 1024),
        ("wavenet-field k=2 layers=30 cycles=3 first_k=2", 3071),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (CHAIN, "factors", (0.6, 0.2, 0.7)),
        (f"{CHAIN} asked=nats", "probability", 0.084),
        (CHAIN, "zeros", 0.4 * 0.7 * 0.9),
        (CHAIN, "second", 0.6),
        (CHAIN, "backwards", 0.8),
        ("histogram-bins bins=4,5,6 asked=parameters", "finer", 960),
        ("histogram-bins bins=4,5,6", "independent", 12),
        ("histogram-bins bins=4,5,6", "markov", 3 + 16 + 25),
        (MADE, "first", 7),
        (MADE, "second", 10),
        (MADE, "into_outputs", (4, 0, 2)),
        (MADE, "last", 6),
        ("made-mask inputs=5 hidden=1,2,4 hidden2=3,4", "seen", 2),
        ("pixelcnn-mask k=5 mask=B", "before", 12),
        ("pixelcnn-mask k=3 mask=A c_in=3 c_out=6 colour=true", "centre", 6),
        ("pixelcnn-mask k=3 mask=A", "stacked", 11),
        (WAVENET, "widest", 8),
        (WAVENET, "cycle", 31),
        (WAVENET, "undilated", 18),
        (WAVENET, "early", 16),
    ],
)
def test_other_quantities(line, ask, expected):
    assert tensor(solve(line, ask=ask)[1]).tolist() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("bins", [(3, 4, 5), (7,), (2, 1, 6)])
def test_cells_are_those_of_a_real_histogram(bins):
    histogram = torch.histogramdd(torch.eye(len(bins)), bins=bins).hist
    assert CATALOGUE.template("histogram-bins")(bins=bins).witness()["answer"] == histogram.numel()


@pytest.mark.parametrize(
    ("ask", "shapes"),
    [("answer", [(24,)]), ("independent", [(2,), (3,), (4,)]), ("markov", [(2,), (2, 3), (3, 4)])],
)
def test_free_parameters_are_the_rank_of_the_joint_s_jacobian(ask, shapes):
    def joint(*logits):
        first, *others = (table.softmax(dim=-1) for table in logits)
        for table in others:
            first = first[..., None] * table
        return first.flatten()

    generator = torch.Generator().manual_seed(0)
    logits = tuple(torch.randn(shape, dtype=torch.float64, generator=generator) for shape in shapes)
    jacobian = torch.cat([block.flatten(1) for block in torch.autograd.functional.jacobian(joint, logits)], dim=1)
    assert solve("histogram-bins bins=2,3,4 asked=parameters", ask=ask)[1] == int(torch.linalg.matrix_rank(jacobian))


def test_one_hidden_layer_is_set_only_in_parts_since_its_total_ignores_the_degrees():
    assert value("made-mask inputs=4 hidden=1,1,2") == value("made-mask inputs=4 hidden=3,2,3") == 12
    assert CATALOGUE.skill("made-mask").profile.form("one-layer").types == ("multi",)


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
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


def test_solve_names_the_slip():
    output = run("solve wavenet-field k=2 layers=20 cycles=2 first_k=3 --answer 4096").stdout
    assert "You added kd for each layer" in " ".join(output.split())


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (CHAIN, ["", "", "0.12, 0.42", 0.42 / 0.54], "blank blank wrong carried"),
        (WAVENET, [16, 1 + 2 * (2 + 4 + 8 + 16), 2 + 2 * 60], "wrong carried carried"),
        (WAVENET, [16, 1 + 2 * (1 + 2 + 4 + 8 + 16), 2 + 2 * 62], "wrong carried carried"),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
