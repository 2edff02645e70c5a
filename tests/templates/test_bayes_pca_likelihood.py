"""Worked values, third opinions and refusals for Bayes' rule, Naive Bayes from examples, PCA and likelihoods."""

import math

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from sklearn.preprocessing import OrdinalEncoder

from drills.support.errors import UsageError
from tests.support import drawn, solve, value

TABLE = "naive-bayes-class data=[[a,u],[a,v],[b,v],[b,v],[a,u]] labels=p,p,p,q,q"
TEXTS = "naive-bayes-text documents=[[a,a,b],[b],[b,c]] labels=p,p,q"


def answer(template):
    return pytest.approx(float(template.solve()["answer"]))


def floats(values):
    return np.array(values, dtype=float)


def points_with_covariance(cov):
    root = np.linalg.cholesky(cov).T * math.sqrt(len(cov) - 0.5)
    return np.vstack([root, -root])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("bayes-rule prior=0.2,0.3,0.5 likelihood=0.5,0.2,0.08", 0.5),
        ("bayes-rule prior=0.1,0.9 likelihood=0.9,0.1 repeats=2", 0.9),
        ("bayes-rule prior=0.5,0.5 likelihood=3,1", 0.75),
        (f"{TABLE} query=a,v", 8 / 11),
        (f"{TEXTS} query=a,c,unseen", 75 / 124),
        (f"{TEXTS} query=b model=bernoulli alpha=0", 1),
        ("covariance x=1,2,3 y=1,2,3", 1),
        ("covariance x=1,2,3 y=3,2,1 sample=false", -2 / 3),
        ("covariance x=5,5,5 y=3,2,1", 0),
        ("pca-variance eigenvalues=1,6,3 k=2", 0.9),
        ("pca-variance singular_values=4,3 k=1", 0.64),
        ("pca-components eigenvalues=1,6,3 share=0.9", 2),
        ("pca-components eigenvalues=1,6,3,0 share=1", 3),
        ("pca-projection cov=[[2,-1],[-1,2]] point=3,1", math.sqrt(2)),
        ("pca-projection cov=[[1,0],[0,4]] point=3,-2", -2),
        ("pca-projection direction=-1,2,2 mean=1,1,1 point=4,1,1", -1),
        ("laplace-location data=1,2,4,9", 3),
        ("laplace-location data=7", 7),
        ("laplace-scale data=1,2,9", 8 / 3),
        ("laplace-scale data=1,2,9 mu=0", 4),
        ("coin-likelihood heads=3 flips=4 theta=3/4", 27 / 256),
        ("coin-likelihood heads=3 flips=4 theta=3/4 ordered=false", 27 / 64),
        ("coin-likelihood heads=4 flips=4 theta=1 logarithm=true", 0),
        ("coin-gradient-step heads=3 flips=4 theta=0.5 rate=0.01", 0.54),
        ("coin-gradient-step heads=3 flips=4 theta=0.5 rate=1", 4.5),
        ("coin-gradient-step heads=3 flips=4 logit=0 rate=4 average=true", 1 / (1 + math.exp(-1))),
        ("pattern-completion joint=0.1,0.2,0.3,0.4 image=1x target=2", 4 / 7),
        ("pattern-completion joint=1,2,3,4,5,6,7,0 image=xx0 target=1", 12 / 16),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


def test_table_posterior_matches_scikit_learn():
    for t in drawn("naive-bayes-class"):
        encoder = OrdinalEncoder().fit(t.data)
        model = CategoricalNB(alpha=float(t.alpha) or 1e-12).fit(encoder.transform(t.data), t.labels)
        assert model.predict_proba(encoder.transform([t.query])).max() == answer(t)


def test_text_posterior_matches_scikit_learn():
    templates = drawn("naive-bayes-text", 15)
    assert {t.model for t in templates} == {"multinomial", "bernoulli"}
    for t in templates:
        bags = CountVectorizer(analyzer=list).fit(t.documents)
        model = (MultinomialNB if t.model == "multinomial" else BernoulliNB)().fit(
            bags.transform(t.documents), t.labels
        )
        posteriors = dict(zip(model.classes_, model.predict_proba(bags.transform([t.query]))[0], strict=True))
        assert posteriors[t.labels[0]] == answer(t)


def test_covariance_matches_numpy():
    for t in drawn("covariance"):
        assert np.cov(floats(t.x), floats(t.y), bias=not t.sample)[0, 1] == answer(t)


def test_component_count_matches_scikit_learn():
    for t in drawn("pca-components"):
        points = points_with_covariance(np.diag(floats(t.variances)))
        assert PCA(float(t.share)).fit(points).n_components_ == answer(t)


def test_score_matches_scikit_learn():
    for t in drawn("pca-projection"):
        model = PCA(1).fit(points_with_covariance(floats(t.cov)) + floats(t.mean))
        assert model.transform([floats(t.point)])[0, 0] * np.sign(model.components_[0, 0]) == answer(t)


def test_laplace_estimates_match_scipy():
    for t in drawn("laplace-location"):
        assert stats.laplace.fit(floats(t.data))[0] == answer(t)
    for t in drawn("laplace-scale"):
        known = {} if t.mu is None else {"floc": float(t.mu)}
        assert stats.laplace.fit(floats(t.data), **known)[1] == answer(t)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("bayes-rule prior=0.5,0.5 likelihood=0,0", "impossible"),
        ("bayes-rule prior=0.5,0.5 likelihood=0.1", "each of the 2 classes"),
        (f"{TABLE} query=a,w", "not in its column"),
        (f"{TABLE} query=a,$u$", "not a word"),
        ("naive-bayes-class data=[[a],[a]] labels=p,q query=a", "tie"),
        (f"{TEXTS} query=a,c alpha=0", "likelihood 0"),
        (f"{TEXTS} query=z", "no word of the query"),
        ("covariance x=1 y=2", "at least two"),
        ("pca-variance k=1", "either eigenvalues or singular_values"),
        ("pca-variance eigenvalues=2,1 k=3", "cannot exceed"),
        ("pca-components eigenvalues=0,0 share=0.9", "no variance"),
        ("pca-projection cov=[[2,0],[0,2]] point=1,1", "equal"),
        ("pca-projection cov=[[1,2],[2,1]] point=1,1", "negative eigenvalue"),
        ("laplace-scale data=3,3", "without bound"),
        ("coin-likelihood heads=1 flips=2 theta=0 logarithm=true", "impossible"),
        ("coin-gradient-step heads=1 flips=2 rate=0.1", "either theta or logit"),
        ("pattern-completion joint=0.5,0.5,0,0 image=1x target=2", "probability 0"),
        ("pattern-completion joint=1,2,3,4 image=1x target=1", "hidden pixel"),
        ("pattern-completion joint=0.1,0.2,0.3,0.3 image=1x target=2", "sum to 1"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)
