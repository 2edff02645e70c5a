"""Questions read from a network, a graph, a tree or a grid."""

import pytest

from drills.authoring.assignments import read_assignments
from drills.support.errors import UsageError
from drills.support.values import plain
from tests.support import CATALOGUE, solve

MASKS = "mask-reading reads=[[1,0,0],[1,1,0]]"
BLIND = "blind-spot first=[[1,1,1],[1,0,0],[0,0,0]] second=[[1,1,1],[1,1,0],[0,0,0]]"
COLLIDER = "d-separation edges=AC,BC,CD x=A"
SPRINKLER = "bayes-net-params edges=AB,AC,BD,CD"
WORLD = "gridworld cells=S#B,...,A.."
TREE = "decision-tree splits=[[1,1,4],[3,2,3]] leaves=1,0,1"
GRAPH = "computation-graph inputs=2,3,-1 nodes=mul:xy,add:az,square:a,mul:bc"
MDP = "value-iteration transitions=[[1,1,2,1,3],[1,2,3,0.5,8],[1,2,1,0.5,0],[2,1,3,1,5]] gamma=0.5 sweeps=2"


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (f"{MASKS} feeds=[[0,1,1],[0,0,1]] output=3", "", 2),
        (f"{MASKS} feeds=[[0,1,1],[0,0,1]] output=3", "paths", (2, 1, 0)),
        (f"{MASKS} feeds=[[0,1,0],[0,1,1]]", "", (2, 2)),
        (BLIND, "seen", 11),
        (BLIND, "", 1),  # one row up and two columns to the right
        (COLLIDER, "", 1),
        (f"{COLLIDER} observed=D", "", 0),
        (f"{COLLIDER} observed=C", "", 1),  # D, and no longer B
        (f"{COLLIDER} y=B", "", 1),  # the empty set
        (f"{COLLIDER} y=D", "", 2),  # C, with or without B
        ("d-separation edges=AB,C x=A y=C", "", 2),
        (SPRINKLER, "", 1 + 2 + 2 + 4),
        (f"{SPRINKLER} sizes=3,2,4,2", "counts", (2, 3, 9, 8)),
        (f"{SPRINKLER} unknown=B total=21", "", 5),  # 1 + 2 (k - 1) + 2 + 2 k
        (f"{WORLD} rewards=2,16 gamma=0.5", "", 2),
        (f"{WORLD} rewards=2,16 gamma=0.5 living=-1", "returns", (0, 0.25)),
        (f"{WORLD} rewards=4,16", "", 0.5),  # 4 g = 16 g^3
        (f"{TREE} points=[[4,0],[5,3],[5,4]] y=1,1,1", "", 1),
        (TREE, "", 0.4 + 0.6 * 0.7),
        (GRAPH, "forward", (6, 5, 36, 180)),
        (GRAPH, "", (3 * 36 - 2 * 6) * 3),  # f = a^3 - a^2
    ],
)
def test_worked_cases(line, ask, expected):
    question, answer = solve(line, ask=ask)
    assert plain(answer) == pytest.approx(expected)
    assert question.figures


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"{MASKS} feeds=[[0,1,1],[0,0,1]]", "0 weights"),
        (f"{MASKS} feeds=[[1,1,1],[0,1,1]]", "2 weights"),
        (f"{MASKS} feeds=[[0,1],[0,0]] output=1", "one shape"),
        ("blind-spot first=[[0,1,0]] second=[[1,1,0]]", "before its centre"),
        ("d-separation edges=AB,BC,CA x=A", "cycle"),
        (f"{COLLIDER} observed=A", "twice"),
        (f"{COLLIDER} y=E", "the variables are"),
        (f"{SPRINKLER} sizes=2,3", "4 entries"),
        (f"{SPRINKLER} unknown=B total=22", "no k"),
        (f"{WORLD} rewards=16,4", "farther"),
        (f"{WORLD} rewards=4,16 gamma=0.5 living=1", "never to stop"),
        ("gridworld cells=SAB rewards=1,2 gamma=0.5", "within reach"),
        ("decision-tree splits=[[1,1,4],[4,2,3]] leaves=1,0,1", "root"),
        ("computation-graph inputs=2,2 nodes=max:xy,mul:ax", "kink"),
        ("computation-graph inputs=2,3 nodes=mul:xb,add:ay", "can read only"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    "line",
    [
        "mlp-forward x=1,2 w1=[[1,-1],[0.5,2]] w2=1,3",
        "backprop x=1,2 y=1 w=[[1,-1],[0.5,2]] v=1,3",
        "mlp-params layers=3,4,2",
        "autoencoder-params layers=20,8,3",
        "cnn-shape input=3,32,32 layers=conv:16:5,pool:2",
        "cnn-params input=3,32,32 layers=conv:16:5,pool:2,dense:10",
        "receptive-field kernels=3,2,3 pools=2 dilations=1,1,2",
        "made-mask inputs=3 hidden=1,2,2",
        "chain-rule p=[[0.6],[0.3,0.8]] x=1,0",
        MDP,
    ],
)
def test_a_figure_takes_givens_from_the_stem_and_keeps_the_key(line):
    told, shown = solve(line)[0], solve(f"{line} pictured=true")[0]
    assert (len(told.figures), len(shown.figures)) == (0, 1)
    assert shown.key == told.key
    assert "figure" in shown.stem
    assert "figure" not in told.stem


@pytest.mark.parametrize(
    "line",
    [
        "mlp-params layers=784,256,10",
        "mlp-forward x=1,2,3,4 w1=[[1,1,1,1],[1,0,1,0]] w2=1,3",
        "made-mask inputs=20 hidden=1,2,2",
        "value-iteration transitions=[[1,3,4,1,3]] gamma=0.5",
    ],
)
def test_givens_with_no_room_in_a_figure_are_printed(line):
    assert solve(f"{line} pictured=true")[0].stem == solve(line)[0].stem


@pytest.mark.parametrize(
    ("line", "name", "holds"),
    [
        ("mlp-forward x=1 w1=1 w2=1 hidden=tanh", "is_odd", True),
        ("mlp-forward x=1 w1=1 w2=1 hidden=tanh", "scales", False),
        ("mlp-params layers=3,4,2", "doubles", True),
        ("mlp-params layers=3,4,4,2", "doubles", False),
        ("receptive-field kernels=3,5 strides=2,3", "commutes", True),
        ("receptive-field kernels=3,5 strides=2,2", "commutes", False),
        ("bayes-net-params edges=AB,BC", "reversible", True),
        ("bayes-net-params edges=AC,BC", "reversible", False),
        (f"{COLLIDER} queries=AB:D", "query_0", False),
    ],
)
def test_claims_of_understanding(line, name, holds):
    id, *givens = line.split()
    template = CATALOGUE.template(id)(**read_assignments(givens))
    assert template.solve()[name] is template.witness()[name] is holds
