"""Other ways in which papers print the numbers of a question, each worked independently."""

from math import exp, log, log2, pi, sqrt

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.decomposition import PCA

from drills.audit.sharing import code_of_both
from drills.authoring.assignments import read_assignments
from drills.authoring.solved import Solved
from drills.support.errors import UsageError
from tests.support import CATALOGUE, solve

POINTS = [[2, 0, 1], [0, 1, 3], [4, 5, 0], [1, 1, 1], [3, 2, 6]]
DATA = ";".join(",".join(map(str, row)) for row in POINTS)
FIT = PCA(2).fit(POINTS)
SIGNS = np.sign(FIT.components_[:, 0])
TEXTS = "naive-bayes-text documents=a,a,b;b,c labels=p,n query=a,z"
MIXTURE = "gmm-responsibility weights=0.5,0.25,0.25 means=0,0,0 sigmas=1,2,4 x=0"

CASES = [
    ("information-gain children=146,119,0;0,0,68 impurity=error", "", 68 / 333),
    ("information-gain children=4,0;2,2 impurity=gini", "", 0.375 - 0.25),
    ("information-gain children=4,0;2,2 impurity=gini", "after", 0.25),
    ("information-gain children=2,0;0,2;0,4", "gain_ratio", (2 - 0.75 * log2(3)) / 1.5),
    ("information-gain counts=9,5 impurity=gini", "", 90 / 196),
    ("information-gain counts=4,4", "", 1),
    ("linkage-distance x=0,1,2,3,7 find=heights", "", [1, 1, 1, 4]),
    ("linkage-distance x=0,1,5,6 linkage=average", "heights", [1, 1, 5]),
    ("linkage-distance x=0,1,2,3 linkage=complete", "", 3),
    ("linkage-distance x=0,1,5,9,20 first=4,3 second=1,2 linkage=average", "", 6.5),
    ("linkage-distance distances=0;2,0;5,4,0 first=3 second=1,2 linkage=complete", "between", [[5, 4]]),
    ("linkage-distance distances=2,5,9;4,7;3 linkage=average find=heights", "", [2, 3, 6.25]),
    (f"linkage-distance x={DATA} linkage=average", "heights", linkage(POINTS, "average")[:, 2]),
    ("adaboost-round y=a,b,b,a predicted=a,b,b,b find=distribution", "", [1 / 6, 1 / 6, 1 / 6, 0.5]),
    ("adaboost-round y=0,1,1,0 predicted=0,1,1,1 weights=3,3,2,2", "error", 0.2),
    ("adaboost-round n=5 missed=2 point=2", "", 0.5),
    ("adaboost-round n=10 misclassified=3", "wrong_weight", 1 / 6),
    ("adaboost-round n=10 misclassified=3", "right_product", 0.1 * sqrt(3 / 7)),
    ("adaboost-round error=0.2", "", log(2)),
    ("adaboost-round error=0.2", "log_odds", log(4)),
    ("adaboost-round error=0.2 old_weight=0.1", "right_weight", 1 / 16),
    ("pca-variance cov=2,1;1,2", "", 0.75),
    ("pca-variance singular_values=3,2,1", "residual", 5),
    (f"pca-variance x={DATA} k=2", "", FIT.explained_variance_ratio_.sum()),
    ("pca-components cov=2,1,0;1,2,0;0,0,6 share=0.8", "", 2),
    (f"pca-projection x={DATA} k=2", "", FIT.transform(POINTS) * SIGNS),
    (f"pca-projection x={DATA} k=2 point=1,2,3", "rebuilt", FIT.inverse_transform(FIT.transform([[1, 2, 3]]))[0]),
    ("pca-projection x=1,1;2,2;3,3 sample=false", "largest", 4 / 3),
    ("pca-projection cov=2,1;1,2", "", [sqrt(0.5)] * 2),
    ("pca-projection cov=2,1,0;1,2,0;0,0,6 k=2 point=1,3,5", "", [5, sqrt(8)]),
    ("pca-projection V=0.71,-0.71;0.71,0.71 point=3,2 mean=1,1", "", [2.13, -0.71]),
    ("pca-projection components=1,1,0;0,0,2 point=1,3,5", "squared_distance", 2),
    (f"covariance data={DATA} find=matrix", "", np.cov(np.transpose(POINTS))),
    (f"covariance data={DATA} features=3,1 sample=false", "", np.cov(np.transpose(POINTS), ddof=0)[0, 2]),
    (f"covariance data={DATA}", "correlations", np.corrcoef(np.transpose(POINTS))),
    ("covariance cov=4,-3;-3,9", "", -0.5),
    ("fid-1d mu1=0 sigma1=1 mu2=3 sigma2=5", "", 25),
    ("fid-1d mu1=0 var1=4 mu2=3 sigma2=6", "distance", 5),
    (f"{MIXTURE} find=density", "", 11 / 16 / sqrt(2 * pi)),
    (MIXTURE, "responsibilities", [8 / 11, 2 / 11, 1 / 11]),
    ("naive-bayes prior=0.4,0.6 likelihood=0.5,0.2;0.1,0.5", "", 4 / 7),
    ("naive-bayes likelihood=0.5,0.2;0.1,0.5 x=1,0", "scores", [0.2, 0.025]),
    ("naive-bayes class_counts=2,4,4 match_counts=1;1;2", "posteriors", [0.25, 0.25, 0.5]),
    (f"{TEXTS} unknown=true", "scores", [3 / 98, 1 / 72]),
    (f"{TEXTS} vocabulary_size=10", "scores", [3 / 338, 1 / 288]),
    ("naive-bayes-text likelihood=0.5,0.1;0.2,0.4 terms=a,UNK query=a,a,z", "", 25 / 41),
    ("naive-bayes-text likelihood=0.5,0.1;0.2,0.4 terms=a,b query=a,a model=bernoulli", "evidence", 0.285),
    ("naive-bayes-text likelihood=0.5,0.1;0.2,0.4 x=2,0", "log_scores", [log(0.125), log(0.02)]),
    ("coupling-logdet s=0.5,-0.2", "", 0.3),
    ("coupling-logdet s=0.5,-0.2 s2=1 direction=inverse", "determinant", exp(-1.3)),
    ("coupling-logdet s=2,-3 scale=direct", "", log(6)),
    ("weight-clipping w=0.03 c=0.01", "", 0.01),
    ("weight-clipping w=0.008,0 gradient=1,-1 lr=0.005 c=0.01", "", [0.01, -0.005]),
    ("weight-clipping w=0.008 loss_gradient=1 lr=0.005 c=0.01", "", 0.003),
    ("gradient-reversal domain_grad=0.4 lam=0.5", "", -0.2),
    ("gradient-reversal domain_grad=0.4 lam=0.5 label_grad=1", "", 0.8),
    ("kmeans-step x=1,2,4,5,20 centroids=1,2 converge=true find=centres", "", [3, 20]),
    ("kmeans-step x=1,2,4,5,20 centroids=1,2 converge=true", "passes", 3),
    ("kmeans-step x=1,2,4,11 centroids=1,2", "assigned_cost", 85),
    ("kmeans-step x=0,0;1,0;5,1;9,9 centroids=0,0;9,9 metric=manhattan update=median find=cost", "", 6),
    ("knn-vote x=1,2,4,9 targets=3,5,10,0 query=3", "", 6),
    ("knn-vote x=1,2,5,9 targets=3,5,10,0 query=3 k=3 weights=squared", "", 5.5),
    ("knn-vote to_query=1,2,2,2 y=5,7,7,7", "", 7),
    ("knn-vote x=0,1,3 y=2,1,1 query=0.2 k=2 ties=nearest", "", 2),
    ("knn-vote distances=1;4,3;6,5,2 y=1,1,2,1 k=1", "", 0.5),
    ("knn-vote distances=1;4,3;6,5,2 y=1,1,2,1 point=4 weights=distance", "share", 11 / 26),
    ("knn-vote x=0,1,3 targets=1,2,5 k=1", "", 11 / 3),
    ("perceptron-step x=1,2;2,1 y=1,0 at_zero=positive find=weights", "", [-2, -1, -1]),
    ("perceptron-step x=1,2;2,1 y=1,-1 bias=false epochs=2 find=weights", "", [-1, 1, 0]),
]


@pytest.mark.parametrize(("line", "ask", "expected"), CASES)
def test_the_answer_is_as_worked(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], dtype=float) == pytest.approx(np.array(expected))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("information-gain impurity=gini", "either children"),
        ("linkage-distance x=0,1,2,3 linkage=complete merge=2", "changes the answer"),
        ("linkage-distance x=0,1,5 first=1,2 second=2,3", "twice"),
        ("linkage-distance distances=1,2;3,4,5", "one triangle"),
        ("adaboost-round y=a,b,c predicted=a,b,b", "two labels"),
        ("adaboost-round misclassified=2", "needs an n"),
        ("adaboost-round error=0.6", "worse than chance"),
        ("pca-variance cov=1,2;2,1", "negative eigenvalue"),
        ("pca-projection cov=2,0,0;0,1,0;0,0,1 k=2", "equal"),
        ("pca-projection components=1,0;1,1 point=1,2", "right angles"),
        ("covariance cov=1,0;0,0", "variance 0"),
        ("fid-1d mu1=0 mu2=1 var1=1 sigma1=1 var2=1", "either var1"),
        ("kl p=N(0,1) q=N(1,2)", "gaussian-kl"),
        ("w1 p=0,1 q=2,4", "fid-1d"),
        ("naive-bayes likelihood=0,1;1,0", "no posterior"),
        (f"{TEXTS} vocabulary_size=3", "at least 4"),
        ("coupling-logdet s=[[1,2]]", "need the point"),
        ("weight-clipping w=1 c=1 gradient=1", "needs lr"),
        ("gradient-reversal w=1 domain_grad=1", "both w and lr"),
        ("knn-vote to_query=1,2,2 y=1,1,2 k=2", "tie for place 2"),
        ("knn-vote to_query=1,2 y=1,2 k=2", "ties=nearest"),
    ],
)
def test_givens_without_one_answer_are_refused(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)


@pytest.mark.parametrize("line", dict.fromkeys(line for line, _, _ in CASES))
def test_the_witness_is_independent_and_every_ask_has_working(line):
    id, *givens = line.split()
    solved = Solved(CATALOGUE.template(id)(**read_assignments(givens)))
    solver, witness = code_of_both(solved)
    assert not solver & witness
    assert all(solve(line, ask=name)[0].solution for name in solved.asks)


def test_a_search_needs_no_heuristic_value_for_its_start():
    assert solve("graph-search edges=S,A,4;S,E,1;A,G,1;E,G,9 heuristic=A,1;E,2 algorithm=astar")[1] == 5


def test_a_variable_does_not_share_the_name_of_the_result():
    assert r"\partial F / \partial f" in solve("computation-graph f=f*g inputs=2,3")[0].stem
    with pytest.raises(UsageError, match="leave one of those letters free"):
        solve("computation-graph f=F*f inputs=2,3")
