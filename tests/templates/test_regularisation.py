"""Worked values, third opinions and refusals for the topic `regularisation`."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import ElasticNet
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from drills import grade
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.support.errors import DisagreementError, UsageError
from tests.support import CATALOGUE, sample, solve, value

IDS = ["elastic-net", "grid-search-fits", "svm-margin"]
NET = "elastic-net w=3,-4 l1=0.1 l2=0.2 loss=1 b=9"
NESTED = "grid-search-fits sizes=4,3 folds=5 refit=true outer=3"


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (NET, "", 6.7),
        (NET, "absolute", 7),
        (NET, "squared", 25),
        (NET, "slope", -1.7),
        (NET, "doubled", 21.4),
        ("elastic-net w=3,-4 alpha=2 l1_ratio=0.25", "", 22.25),
        ("elastic-net w=3,-4 alpha=2 l1_ratio=0.25 half=false", "", 41),
        ("grid-search-fits sizes=10,10", "", 100),
        (NESTED, "", 183),
        (NESTED, "candidates", 12),
        (NESTED, "search", 61),
        (NESTED, "extended", 228),
        ("svm-margin w=3,4", "", 0.4),
        ("svm-margin w=3,4 b=-1 support=-1,-1 measure=one-side", "", 1.6),
        ("svm-margin w=3,4 b=-1 support=-1,-1", "score", -8),
        ("svm-margin w=3,4 b=-1", "from_origin", 0.2),
    ],
)
def test_worked_values(line, ask, expected):
    assert float(solve(line, ask=ask)[1]) == pytest.approx(expected)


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

    search = GridSearchCV(Counted(), {"constant": [1, 2, 3], "quantile": [0.1, 0.2]}, cv=4)
    search.fit(np.eye(8), np.arange(8))
    assert len(fits) == value("grid-search-fits sizes=3,2 folds=4 refit=true")
    fits.clear()
    cross_val_score(search, np.eye(12), np.arange(12), cv=3)
    assert len(fits) == value("grid-search-fits sizes=3,2 folds=4 refit=true outer=3")


def test_margin_of_a_fitted_svm_is_the_gap_between_the_classes():
    svm = SVC(kernel="linear", C=1e6).fit([[0, 0], [-1, -2], [3, 4], [5, 5]], [0, 0, 1, 1])
    assert value("svm-margin w={:.9f},{:.9f}".format(*svm.coef_[0])) == pytest.approx(5, rel=1e-4)


def test_the_witness_catches_a_lost_half(monkeypatch):
    monkeypatch.setattr(CATALOGUE.template("elastic-net"), "halved", False)
    with pytest.raises(DisagreementError):
        solve("elastic-net w=3,-4 alpha=2 l1_ratio=0.25")


@pytest.mark.parametrize("id", IDS)
def test_stems_show_no_code(id):
    for type in CATALOGUE.skill(id).profile.types:
        for seed in range(5):
            question = sample(id, type, seed)
            texts = (text for part in question.parts for text in (part.prompt, *part.options))
            assert "`" not in "".join([question.stem, *texts])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("elastic-net w=1,2 l1=1 alpha=1", "either"),
        ("grid-search-fits sizes=1000,1000 folds=5", "limit"),
        ("svm-margin w=0,0", "no boundary"),
        ("svm-margin w=1,1 support=1,-1", "on the boundary"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (
            "elastic-net w=-2,3 alpha=0.4 l1_ratio=0.25",
            [5, 13, "0.1, 0.25", 0.5 + 0.25 * 13, -0.1 - 4 * 0.25],
            "correct correct wrong carried carried",
        ),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
