"""Worked values, third opinions and refusals for autoencoders, regularisation and gradients."""

import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import ElasticNet, SGDClassifier
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from drills.support.errors import UsageError
from tests.support import CATALOGUE, drawn, sample, solve, value

BATCH = "x=[[1,2,3],[0,0,0]] x_hat=[[2,4,6],[0,0,0]]"
NETWORK = "x=1,2 y=1 w=[[1,0.5],[-1,0.25]] v=2,3 hidden=relu"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"reconstruction-mse {BATCH}", 14 / 6),
        (f"reconstruction-mse {BATCH} reduction=per-example", 7),
        (f"reconstruction-mse {BATCH} reduction=sum", 14),
        ("reconstruction-mse x=1,2 x_hat=2,4 noisy=0,0 reduction=per-example half=true", 2.5),
        ("reconstruction-bce x=1,0 x_hat=0.8,0.4 reduction=sum", -math.log(0.48)),
        ("reconstruction-bce x=0.5,1,0 x_hat=0.5,1,0", math.log(2) / 3),
        ("autoencoder-params layers=784,32", 50_992),
        ("autoencoder-params layers=784,32 tied=true", 25_904),
        ("autoencoder-params layers=10,4,2 bias=false", 96),
        ("autoencoder-forward x=1,2 w=1,1", 5),
        ("autoencoder-forward x=1,2 w=[[1,1],[1,-1]] v=[[0.5,1],[0.5,1]] c=0,1", 0.5),
        ("pool-output n=7 k=2", 3),
        ("pool-output n=7 k=2 padding=same", 4),
        ("pool-output n=28 k=2 stages=3", 3),
        ("pool-output n=112 k=3 stride=2 padding=1", 56),
        ("elastic-net w=3,-4 l1=0.1 l2=0.2 loss=1 b=9", 6.7),
        ("elastic-net w=3,-4 alpha=2 l1_ratio=0.25", 22.25),
        ("elastic-net w=3,-4 alpha=2 l1_ratio=0.25 half=false", 41),
        ("grid-search-fits sizes=10,10", 100),
        ("grid-search-fits sizes=4,3 folds=5 refit=true outer=3", 183),
        ("svm-margin w=3,4", 0.4),
        ("svm-margin w=3,4 b=-1 support=-1,-1 measure=one-side", 1.6),
        ("logistic-step x=1,2 y=1 w=0,0 rate=0.1 weight=2", 0.1),
        ("logistic-step x=1000 y=0 w=1000 rate=1", 0),
        (f"backprop {NETWORK} input=2", 12),
        (f"backprop {NETWORK} input=2 rate=0.1", -0.7),
        (f"backprop {NETWORK} unit=2", 0),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


def floats(values):
    return np.array(values, dtype=float)


def answer(question):
    return pytest.approx(float(question.solve()["answer"]), abs=1e-5)


def test_losses_match_scikit_learn():
    for q in drawn("reconstruction-mse"):
        assert mean_squared_error(floats(q.x), floats(q.x_hat)) * len(q.pairs) / q.divisor == answer(q)
    assert value("reconstruction-bce x=1,0,1 x_hat=0.9,0.3,0.4") == pytest.approx(log_loss([1, 0, 1], [0.9, 0.3, 0.4]))


def test_scikit_learn_minimises_the_same_elastic_net():
    fitted = ElasticNet(alpha=0.5, l1_ratio=0.3, fit_intercept=False).fit([[1], [2]], [2, 3]).coef_[0]

    def objective(w):
        return ((w - 2) ** 2 + (2 * w - 3) ** 2) / 4 + value(f"elastic-net w={w:.9f} alpha=0.5 l1_ratio=0.3")

    assert objective(fitted) < min(objective(fitted - 0.01), objective(fitted + 0.01))


def test_grid_search_makes_that_many_fits():
    fits = []

    class Counted(DummyRegressor):
        def fit(self, x, y):
            fits.append(self)
            return super().fit(x, y)

    GridSearchCV(Counted(), {"constant": [1, 2, 3], "quantile": [0.1, 0.2]}, cv=4).fit(np.eye(8), np.arange(8))
    assert len(fits) == value("grid-search-fits sizes=3,2 folds=4 refit=true")


def test_margin_of_a_fitted_svm_is_the_gap_between_the_classes():
    svm = SVC(kernel="linear", C=1e6).fit([[0, 0], [-1, -2], [3, 4], [5, 5]], [0, 0, 1, 1])
    assert value("svm-margin w={:.9f},{:.9f}".format(*svm.coef_[0])) == pytest.approx(5, rel=1e-4)


def test_logistic_step_matches_scikit_learn():
    model = SGDClassifier("log_loss", alpha=0.2, learning_rate="constant", eta0=0.5, max_iter=1, tol=None)
    model.coef_, model.intercept_ = floats([[0.3, -0.2]]), floats([0.1])
    model.partial_fit([[2, 1]], [1], classes=[0, 1])
    assert value("logistic-step x=2,1 y=1 w=0.3,-0.2 b=0.1 rate=0.5 l2=0.2") == pytest.approx(model.coef_[0, 0])


def network_loss(weights, q):
    activation = {"relu": lambda z: z.clip(0), "sigmoid": expit, "tanh": np.tanh}[q.hidden]
    score = floats(q.v) @ activation(weights.reshape(2, 2) @ floats(q.x) + floats(q.b)) + float(q.c)
    prediction = expit(score) if q.output == "sigmoid" else score
    if q.loss == "cross-entropy":
        return -math.log(prediction if q.y else 1 - prediction)
    return (prediction - float(q.y)) ** 2 / (2 if q.loss == "half-squared" else 1)


def test_backprop_matches_finite_differences():
    for q in drawn("backprop", 20):
        slopes = approx_fprime(floats(q.w).ravel(), network_loss, 1e-8, q).reshape(2, 2)
        slope = slopes[q.unit - 1, q.input - 1]
        assert (float(q.old) - float(q.rate) * slope if q.rate else slope) == answer(q)


@pytest.mark.parametrize(
    "id",
    [
        "reconstruction-mse",
        "reconstruction-bce",
        "autoencoder-params",
        "autoencoder-forward",
        "pool-output",
        "elastic-net",
        "grid-search-fits",
        "svm-margin",
        "logistic-step",
        "backprop",
    ],
)
def test_stems_show_no_code(id):
    for type in CATALOGUE.skill(id).profile.types:
        for seed in range(5):
            question = sample(id, type, seed)
            assert "`" not in "".join([question.stem, *question.options])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("reconstruction-mse x=1,2 x_hat=1,2,3", "same shape"),
        ("reconstruction-mse x=1,2 x_hat=1,2 noisy=1", "same shape"),
        ("reconstruction-bce x=1,0 x_hat=0,0.5", "infinite"),
        ("reconstruction-bce x=1,0 x_hat=1e-9,0.5", "limit"),
        ("reconstruction-bce x=2,0 x_hat=0.5,0.5", "from 0 to 1"),
        ("autoencoder-params layers=784", "at least two"),
        ("autoencoder-params layers=784,32,784", "mirror"),
        ("autoencoder-params layers=100000,100000", "limit"),
        ("autoencoder-forward x=1,2 w=1,1 v=[[1,1]]", "2 by 1"),
        ("pool-output n=7 k=2 stages=3", "layer 3"),
        ("pool-output n=7 k=2 padding=2", "half the window"),
        ("elastic-net w=1,2 l1=1 alpha=1", "either"),
        ("grid-search-fits sizes=1000,1000 folds=5", "limit"),
        ("svm-margin w=0,0", "no boundary"),
        ("svm-margin w=1,1 support=1,-1", "on the boundary"),
        ("logistic-step x=1,2 y=2 w=0,0 rate=1", "0 or 1"),
        ("logistic-step x=1,2 y=1,0 w=0 rate=1", "one label"),
        ("backprop x=1,1 y=1 w=1,-1 v=1 hidden=relu", "no derivative"),
        (f"backprop {NETWORK} loss=cross-entropy", "output=sigmoid"),
        (f"backprop {NETWORK} unit=3", "from 1 to 2"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)
