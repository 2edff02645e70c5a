"""Worked values, third opinions, refusals and rounding for Bayes' rule and Naive Bayes."""

import math
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from sklearn.preprocessing import OrdinalEncoder

from drills import grade
from drills.authoring import chosen_givens as solving
from drills.model.marking import judge
from drills.support.errors import UsageError
from tests.support import CATALOGUE, answer_of, drawn, run, sample, solve, value

RULE = "bayes-rule prior=0.2,0.3,0.5 likelihood=0.5,0.2,0.08"
CLINIC = "bayes-rule prior=0.2,0.8 likelihood=0.8,0.1 setting=clinic"
MAIL = "bayes-rule prior=0.4,0.6 likelihood=0.7,0.2 setting=mail"
TABLE = "naive-bayes-class data=[[a,u],[a,v],[b,v],[b,v],[a,u]] labels=p,p,p,q,q"
TEXTS = "naive-bayes-text documents=[[a,a,b],[b],[b,c]] labels=p,p,q"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (RULE, 0.5),
        ("bayes-rule prior=0.1,0.9 likelihood=0.9,0.1 repeats=2", 0.9),
        ("bayes-rule prior=0.5,0.5 likelihood=3,1", 0.75),
        ("bayes-rule prior=0.5,0.5 likelihood=3,1 repeats=2", 0.9),
        ("bayes-rule prior=0.5,0.5 likelihood=1,1", 0.5),
        ("naive-bayes class_counts=2,2,4 match_counts=[[1],[0],[3]] values=2", 0.25),
        (f"{TABLE} query=a,v", 8 / 11),
        (f"{TEXTS} query=a,c,unseen", 75 / 124),
        (f"{TEXTS} query=b model=bernoulli alpha=0", 1),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (RULE, "evidence", 0.2),
        (RULE, "posteriors", [0.5, 0.3, 0.2]),
        (RULE, "otherwise", 1 / 8),
        (f"{TABLE} query=a,v", "likelihoods", [[2 / 3, 1 / 2], [2 / 3, 1 / 2]]),
        (f"{TABLE} query=a,v", "scores", [4 / 15, 1 / 10]),
        (f"{TEXTS} query=c,a,c", "likelihoods", [[1 / 7, 2 / 5], [3 / 7, 1 / 5]]),
        (f"{TEXTS} query=c,a,c", "scores", [2 / 343, 4 / 375]),
        (f"{TEXTS} query=b model=bernoulli", "likelihoods", [[3 / 4, 2 / 3], [1 / 2, 2 / 3], [3 / 4, 1 / 3]]),
    ],
)
def test_other_asks(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], dtype=float) == pytest.approx(np.array(expected))


def test_posterior_from_counts_matches_scikit_learn():
    for t in drawn("naive-bayes"):
        labels = np.repeat(range(len(t.class_counts)), t.class_counts)
        rows = [np.arange(n)[:, None] >= np.array(row) for n, row in zip(t.class_counts, t.match_counts, strict=True)]
        model = CategoricalNB(alpha=float(t.alpha) or 1e-12, min_categories=t.values).fit(np.vstack(rows), labels)
        assert model.predict_proba([[0] * len(t.values)])[0, 0] == pytest.approx(answer_of(t), abs=1e-6)


def test_table_posterior_matches_scikit_learn():
    for t in drawn("naive-bayes-class"):
        encoder = OrdinalEncoder().fit(t.data)
        model = CategoricalNB(alpha=float(t.alpha) or 1e-12).fit(encoder.transform(t.data), t.labels)
        assert model.predict_proba(encoder.transform([t.query])).max() == pytest.approx(answer_of(t))


def test_text_posterior_matches_scikit_learn():
    templates = drawn("naive-bayes-text", 15)
    assert {t.model for t in templates} == {"multinomial", "bernoulli"}
    for t in templates:
        bags, model = CountVectorizer(analyzer=list), (MultinomialNB if t.model == "multinomial" else BernoulliNB)()
        model.fit(bags.fit_transform(t.documents), t.labels)
        posteriors = dict(zip(model.classes_, model.predict_proba(bags.transform([t.query]))[0], strict=True))
        assert posteriors[t.labels[0]] == pytest.approx(answer_of(t))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("bayes-rule prior=0.5,0.5 likelihood=0,0", "impossible"),
        ("bayes-rule prior=0.5,0.5 likelihood=0.1", "each of the 2 classes"),
        ("naive-bayes class_counts=2,2 match_counts=[[0],[0]] values=2", "likelihood 0"),
        (f"{TABLE} query=a,w", "not in its column"),
        (f"{TABLE} query=a,$u$", "not a word"),
        ("naive-bayes-class data=[[a],[a]] labels=p,q query=a", "tie"),
        (f"{TEXTS} query=a,c alpha=0", "likelihood 0"),
        (f"{TEXTS} query=z", "no word of the query"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)
    assert reason in run(f"solve {line}", status=2).stderr


def test_a_wrong_likelihood_of_zero_is_carried_into_the_scores():
    question, _ = solving.solve(
        CATALOGUE.template("naive-bayes"),
        {"class_counts": "4,4", "match_counts": "[[1,2],[3,1]]", "values": "2,2"},
        type="multi",
    )
    judgements = judge(question, ["[0.25, 0.75; 0.5, 0]", "[0.0625, 0]", "1"])
    assert [judgement.verdict for judgement in judgements] == ["wrong", "carried", "carried"]


def kept(number):
    """Three decimals, and at least three significant digits."""
    return round(float(number), max(3, 2 - math.floor(math.log10(abs(number))))) if number else 0


def factors_of(t):
    """For each class, its prior and then its likelihoods."""
    if t.id == "bayes-rule":
        return [[prior, *[chance] * t.repeats] for _, prior, chance in t.rows]
    q = t.solve()
    return np.vstack([q.priors, np.repeat(q.likelihoods, q.powers, axis=0)]).T


SCORINGS = (
    lambda factors: math.prod(factors),
    lambda factors: math.prod(map(kept, factors)),
    lambda factors: reduce(lambda a, b: kept(a * b), map(kept, factors)),
    lambda factors: factors[0] * kept(math.prod(factors[1:])),
    lambda factors: math.exp(sum(kept(math.log(kept(factor))) for factor in factors)),
)


@pytest.mark.parametrize("id", ["bayes-rule", "naive-bayes", "naive-bayes-class", "naive-bayes-text"])
def test_a_posterior_is_accepted_by_every_usual_route(id):
    for seed in range(40):
        question = sample(id, "nat", seed)
        t = CATALOGUE.template(id)(**question.givens)
        for scoring in SCORINGS:
            scores = [kept(scoring(factors)) for factors in factors_of(t)]
            asked = max(scores) if id == "naive-bayes-class" else scores[0]
            for total in (sum(scores), kept(sum(scores))):
                assert question.parts[0].accepts([Fraction(f"{asked / total:.3f}")]), t.command()


@pytest.mark.parametrize(
    ("line", "answers", "expected"),
    [
        (RULE, [[0.1, 0.09, 0.04], np.array([0.1, 0.09, 0.04]) / 0.23], "wrong carried"),
        (CLINIC, [[0.14, 0.09], 0.14 / 0.23], "wrong carried"),
        (CLINIC + " repeats=2", [[0.128, 0.016], 0.128 / 0.144], "wrong carried"),
        (MAIL, [[0.24, 0.12], 0.36, 0.24 / 0.36, 0.12 / 0.64], "wrong carried carried carried"),
        (MAIL, [[0.24, 0.12], 0.36, 0.24 / 0.36, (0.4 - 0.24) / 0.64], "wrong carried carried carried"),
        (MAIL, [[0.28, 0.12], 0.5, 0.28 / 0.5, 0.12 / 0.5], "correct wrong carried carried"),
        (MAIL, [[0.24, 0.12], 0.5, 0.24 / 0.36, 0.16 / (0.16 + 0.48)], "wrong wrong carried carried"),
    ],
)
def test_a_slip_is_followed_through(line, answers, expected):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    typed = [str(np.round(answer, 4).tolist()) for answer in answers]
    assert " ".join(part.judgement.verdict for part in grade(question, typed).parts) == expected
