"""Draws that make a fair question, and stems that say only what applies to their givens."""

import pytest

from tests.support import drawn, run, solve

FAIR = {
    "mlp-forward": lambda t: all(len(set(signal.sent)) > 1 for signal in t.signals()[:-1]),
    "coupling-logdet": lambda t: abs(t.solve()["likelihood"]) <= 25,
    "w1": lambda t: t.solve()["shifted"] != t.solve()["answer"],
    "pattern-completion": lambda t: (rows := t.solve()["agreeing"]).count(max(rows)) == 1,
    "laplace-scale": lambda t: t.mu is None or min(t.data) < t.mu < max(t.data),
    "critic-updates": lambda t: t.solve()["answer"] not in (t.samples, t.batch, t.epochs, t.n_critic),
    "batchnorm-params": lambda t: t.batch not in t.channels,
    "precision-recall": lambda t: all(seen.fp != seen.fn for seen in map(t.outcomes, t.scored)),
    "kmeans-step": lambda t: t.find == "cost" or not t.answer_kind().possible(max(map(max, t.x)) + 1),
}


@pytest.mark.parametrize("id", FAIR)
def test_draws_are_fair(id):
    assert all(map(FAIR[id], drawn(id, 20)))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("wavenet-field k=2 layers=20 cycles=2 first_k=3 --answer 4096", "You added kd for each layer"),
        ("reconstruction-mse x=[[0,0],[0,0]] x_hat=[[1,2],[1,2]] --answer 4.5", "before squaring"),
        ("f-conjugate f=kl", ") e^(−t−1) ("),
        ("gmm-responsibility weights=0.5,0.5 means=0,10 variances=1,1 x=0 component=2", "1.9287 × 10⁻²²"),
        ("coin-likelihood heads=12 flips=20 theta=0.5", "Key: 0.000000954 "),
        ("invertibility functions=cubic:1:-3,abs:2:1", "f₁ has derivative 3x² − 3."),
        ("invertibility functions=cubic:1:-3,abs:2:1", "f₂ has slope −1 below 0 and 3 above 0."),
    ],
)
def test_solve_explains(arguments, said):
    assert said in " ".join(run(f"solve {arguments}").stdout.split())


def test_solve_names_the_givens_and_suggests_no_opposite():
    assert "It takes:" in run("solve linkage-distance", status=2).stderr
    assert "nearest" not in run("solve generator-gradient loss=saturating output=0.1", status=2).stderr


@pytest.mark.parametrize(
    ("phrase", "with_it", "without_it"),
    [
        ("window", "cnn-shape input=1,8,8 layers=pool:2", "cnn-shape input=1,8,8 layers=conv:4:3"),
        ("first dense", "cnn-params input=1,8,8 layers=dense:4,dense:2", "cnn-params input=1,8,8 layers=dense:4"),
        ("logarithms", "f-generator f=kl", "f-generator f=pearson"),
        ("\n- ", "naive-bayes-params features=3 continuous=2", "naive-bayes-params features=3"),
        ("| $i$ |", "coupling-forward x=1,2,3 s=[[1],[2]]", "coupling-forward x=1,2 s=[[1]]"),
        ("respectively", "q-table-size levels=4,5 actions=2", "q-table-size levels=5,5 actions=2"),
    ],
)
def test_a_phrase_appears_only_where_it_applies(phrase, with_it, without_it):
    assert phrase in solve(with_it)[0].stem
    assert phrase not in solve(without_it)[0].stem
