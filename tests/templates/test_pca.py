"""Worked values, third opinions and refusals for covariance and PCA."""

import math
from fractions import Fraction

import numpy as np
import pytest
from sklearn.decomposition import PCA

from drills import grade
from drills.authoring import chosen_givens
from drills.authoring.rounding import Student
from drills.support.errors import UsageError
from drills.support.observed import Observed
from solvers.exact.spectra import eigenvalues
from tests.support import CATALOGUE, answer_of, drawn, solve, value

TILTED = "pca-projection cov=[[2,-1],[-1,2]] point=3,1"


def answer(template):
    return pytest.approx(answer_of(template))


def floats(values):
    return np.array(values, dtype=float)


def points_with_covariance(cov):
    root = np.linalg.cholesky(cov).T * math.sqrt(len(cov) - 0.5)
    return np.vstack([root, -root])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("covariance x=1,2,3 y=1,2,3", 1),
        ("covariance x=1,2,3 y=3,2,1 sample=false", -2 / 3),
        ("covariance x=5,5,5 y=3,2,1", 0),
        ("pca-variance eigenvalues=1,6,3 k=2", 0.9),
        ("pca-variance singular_values=4,3 k=1", 0.64),
        ("pca-variance eigenvalues=2 k=1", 1),
        ("pca-components eigenvalues=1,6,3 share=0.9", 2),
        ("pca-components eigenvalues=1,6,3,0 share=1", 3),
        ("pca-components eigenvalues=2 share=0.5", 1),
        (TILTED, math.sqrt(2)),
        ("pca-projection cov=[[1,0],[0,4]] point=3,-2", -2),
        ("pca-projection direction=-1,2,2 mean=1,1,1 point=4,1,1", -1),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        ("covariance x=1,2,3 y=6,2,1 find=matrix", "", [[1, -2.5], [-2.5, 7]]),
        ("covariance x=1,2,3 y=6,2,1", "means", [2, 3]),
        ("covariance x=1,2,3 y=6,2,1", "variances", [1, 7]),
        ("covariance x=1,2,3 y=6,2,1", "var_sum", 3),
        ("covariance x=1,2,3 y=6,2,1", "correlation", -2.5 / math.sqrt(7)),
        ("pca-variance eigenvalues=1,6,3 k=2", "ratios", [0.6, 0.3, 0.1]),
        ("pca-variance eigenvalues=1,6,3 k=2", "first_dropped", 0.1),
        ("pca-components singular_values=3,4 share=0.9", "cumulative", [0.64, 1]),
        (TILTED, "spectrum", [3, 1]),
        (TILTED, "unit", [math.sqrt(0.5), -math.sqrt(0.5)]),
        (TILTED, "rebuilt", [1, -1]),
        (TILTED, "distance", math.sqrt(8)),
        (TILTED, "share", 0.75),
    ],
)
def test_worked_values_of_asks(line, ask, expected):
    assert floats(solve(line, ask=ask)[1]) == pytest.approx(floats(expected))


def test_covariance_matches_numpy():
    for t in drawn("covariance"):
        matrix = np.cov(floats(t.x), floats(t.y), bias=not t.sample)
        assert matrix[0, 1] == answer(t)
        assert matrix == pytest.approx(floats(t.solve().matrix))


def test_component_count_matches_scikit_learn():
    for t in drawn("pca-components"):
        points = points_with_covariance(np.diag(floats(t.variances)))
        assert PCA(float(t.share)).fit(points).n_components_ == answer(t)


def test_score_matches_scikit_learn():
    for t in drawn("pca-projection"):
        model = PCA(1).fit(points_with_covariance(floats(t.cov)) + floats(t.mean))
        scores = model.transform([floats(t.point)])
        assert scores[0, 0] * np.sign(model.components_[0, 0]) == answer(t)
        assert model.inverse_transform(scores)[0] == pytest.approx(floats(t.solve().rebuilt))


def test_squared_singular_values_are_not_called_eigenvalues():
    assert "eigenvalue" not in " ".join(solve("pca-components singular_values=4,3,1 share=0.9")[0].solution)


def test_a_reconstruction_shows_no_trace_of_inexact_roots():
    question, _ = solve("pca-projection cov=[[2,-1],[-1,2]] mean=-1,3 point=1,3", ask="rebuilt")
    assert "$(0, 2)$" in question.solution[-1]


def test_the_arithmetic_of_two_eigenvalues_is_seen_even_after_an_earlier_call():
    rows, student = ((Fraction(2), Fraction(1)), (Fraction(1), Fraction(3))), Student(("sqrt",))
    eigenvalues(rows)
    with student.watching():
        assert all(isinstance(each, Observed) for each in eigenvalues(rows))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("covariance x=1 y=2", "at least two"),
        ("pca-variance k=1", "either eigenvalues or singular_values"),
        ("pca-variance eigenvalues=2,1 k=3", "cannot exceed"),
        ("pca-components eigenvalues=0,0 share=0.9", "no variance"),
        ("pca-projection cov=[[2,0],[0,2]] point=1,1", "equal"),
        ("pca-projection cov=[[1,2],[2,1]] point=1,1", "negative eigenvalue"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)


def along(v, point):
    unit = floats(v) / np.linalg.norm(v)
    return [unit, unit @ point, (unit @ point) * unit]


SKEWED = "pca-projection cov=[[5,2],[2,2]] point=3,1"


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (SKEWED, [[8, 1], *along([2, 3], [3, 1])], "wrong carried carried carried"),
        (SKEWED, [[8, 1], *along([6, 2], [3, 1])], "wrong carried carried carried"),
        (SKEWED, [[6, 1], [0.8, 0.9], 3.3, [2.64, 2.97]], "correct wrong wrong wrong"),
        ("pca-variance eigenvalues=1,6,3 k=2", [[0.6, 0.3, 0.12], 0.88], "wrong carried"),
        ("covariance x=1,2,3 y=6,2,1 find=matrix", [[2, 4], [[1, -2], [-2, 8.5]], 4.5], "wrong wrong carried"),
        ("covariance x=1,2,3 y=6,2,1", [[2, 4], -5, [1, 8.5], -5 / math.sqrt(34)], "wrong wrong carried carried"),
    ],
)
def test_a_slip_is_carried(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = chosen_givens.solve(CATALOGUE.template(id), chosen_givens.read_assignments(givens), type="multi")
    marked = grade(question, [str(np.round(each, 4).tolist()) for each in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
