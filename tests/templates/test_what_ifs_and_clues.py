"""Backwards and what-if questions on Bayes decisions, boosting, PCA, penalties, priors and gradient steps."""

from math import exp, sqrt

import pytest

from drills.authoring.assignments import read_assignments
from drills.authoring.solved import Solved
from drills.support.errors import UsageError
from tests.support import CATALOGUE, solve, value

TEST = "decision-costs hit_rate=0.8 false_rate=0.1 scrap_cost=2"
NAIVE = "naive-bayes-copies prior=0.5 a=0.8,0.5 b=0.3,0.9"
RIDGE = "ridge-what-if plain=3 shrunk=2 l2=5"  # as from x = (1, 3) and y = (3, 9)
LASSO = "lasso-strength x=[[1,0],[2,1],[3,5]] y=6,2,1"
COIN = "coin-hidden-prior heads=3 flips=10"
LOGISTIC = "logistic-rate w=1,-1 x=1,2 b=0"


@pytest.mark.parametrize(
    ("line", "form", "expected"),
    [
        (f"{TEST} miss_cost=6", "prior", 0.04),  # 0.04 * 0.8 * 6 = 0.96 * 0.1 * 2
        (f"{TEST} prior=0.2", "cost", 36),  # 0.2 * 0.2 * 36 = 0.8 * 0.9 * 2
        (f"{TEST} prior=0.2 miss_cost=10", "worth-of-the-test", 1.6 - (0.16 + 0.4)),
        # Without a copy (1, 1) goes to A, 0.2 to 0.135; with one it goes to B, 0.1 to 0.1215.
        (f"{NAIVE} copies=1", "error-rate", 0.035 + 0.05 + 0.015 + 0.2),
        ("naive-bayes-copies prior=0.5 a=0.9,0.4 b=0.1,0.6 query=1,1", "copies-needed", 5),  # 1.5^5 < 9 < 1.5^6
        # Rates of 0.9 and 0.1 fit, and flag 90 and 90 of 1,000.
        ("prevalence-shift precision=0.9 prevalence=0.5 new_prevalence=0.1", "precision", 0.5),
        ("prevalence-shift precision=0.9 prevalence=0.5 new_precision=0.5", "prevalence", 0.1),
        # Ten equal weights and two errors become 1/4 and 1/16.
        ("adaboost-clue before=0.1 after=0.25", "error", 0.2),
        ("adaboost-clue before=0.1 after=0.0625", "error", 0.2),
        ("adaboost-clue before=0.1 after=0.0625 other=0.1", "other-point", 0.25),
        # [[5, -2], [-2, 2]] has eigenvalues 6 and 1, and the first axis (2, -1).
        ("pca-hidden-covariance variances=5,2 share=6/7 negative=true", "from-share", -2),
        ("pca-hidden-covariance variances=5,2 axis=2,-1", "from-direction", 6 / 7),
        ("pca-repeated-feature variances=2,4 covariance=1 copies=1", "share", (4 + sqrt(2)) / 8),
        ("pca-repeated-feature variances=2,5,1 target=0.7", "copies-needed", 6),  # 14 of 20
        (f"{RIDGE} copies=1", "duplicated", 30 / 25),
        (f"{RIDGE} scale=2", "rescaled", 60 / 45),
        (f"{RIDGE} target=1", "strength", 20),
        (f"{LASSO} intercept=true", "all-zero", 11),  # the residuals are (3, -1, -2)
        (f"{LASSO} half=false", "all-zero", 26),
        ("lasso-strength x=[[1],[2]] y=-3,-4 weight=-1", "from-a-weight", 6),  # (11 - 6) / 5 = 1
        (f"{COIN} mode=3/8", "symmetric", 4),  # Beta(7, 11)
        (f"{COIN} mean=1/3 mode=4/13", "mean-and-mode", 2),  # Beta(5, 10)
        (f"{COIN} mean=1/3 twice=1/8", "two-predictions", 2),
        ("zero-start units=2 x=3 y=4 rate=0.5", "two-steps", 0.5 * 3 * 1 * 0.25 * 3),  # v = 1, and the output is 1
        ("zero-start units=2 x=3 y=4 output=1", "learning-rate", 0.5),
        (f"{LOGISTIC} y=1", "to-correct", (1 + exp(-1)) / 6),
        (f"{LOGISTIC} y=0 moved=0.9", "from-a-weight", 0.1 * (1 + exp(1))),
    ],
)
def test_worked_cases(line, form, expected):
    assert solve(line)[0].form == form
    assert value(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (TEST, "at most one"),
        ("decision-costs hit_rate=0.1 false_rate=0.8 scrap_cost=2 prior=0.2", "must exceed"),
        (f"{NAIVE} query=1,0", "no number of copies"),
        ("naive-bayes-copies prior=0.5 a=0.8,0.3 b=0.2,0.6 query=1,1", "tie"),
        ("prevalence-shift precision=1 prevalence=0.5 new_prevalence=0.1", "limited"),
        ("adaboost-clue before=0.1 after=0.05", "cannot fall"),
        ("adaboost-clue before=0.1 after=0.0625 other=0.3", "more than half"),
        ("pca-hidden-covariance variances=5,2 share=0.6", "must exceed"),
        ("pca-hidden-covariance variances=5,2 axis=1,2", "lean towards"),
        ("pca-hidden-covariance variances=3,3 axis=1,1", "lean towards"),
        ("pca-hidden-covariance variances=9,1 axis=3,2", "next to no variance"),
        ("pca-repeated-feature variances=2,4 covariance=3 copies=1", "too large"),
        ("pca-repeated-feature variances=1,8 target=0.8", "met already"),
        (f"{RIDGE} target=4", "1% to 99%"),
        (f"{RIDGE} copies=1 scale=2", "exactly one"),
        ("lasso-strength x=[[1],[2]] y=3,4 weight=0", "many strengths"),
        ("lasso-strength x=[[1],[2]] y=3,4 weight=3", "no positive strength"),
        ("coin-hidden-prior heads=5 flips=10 mode=0.5", "do not settle"),
        (f"{COIN} mode=0.7", "no prior"),
        (f"{COIN} mean=1/3 twice=1/9", "do not settle"),
        ("zero-start units=2 x=3 y=4 output=-1", "no learning rate"),
        (f"{LOGISTIC} y=0", "not misclassified"),
        (f"{LOGISTIC} y=0 moved=1.1", "no positive learning rate"),
    ],
)
def test_refusals(line, reason):
    with pytest.raises(UsageError, match=reason):
        solve(line)


@pytest.mark.parametrize(
    ("line", "claim", "holds"),
    [
        ("bayes-rule prior=0.5,0.5 likelihood=0.9,0.1", "favoured", True),  # from 0.9 to 0.75
        ("bayes-rule prior=0.5,0.5 likelihood=0.1,0.9", "favoured", False),  # from 0.1 to 1/28
        ("naive-bayes class_counts=4,6 match_counts=[[1],[4]] values=2", "feels_copies", False),
        ("naive-bayes class_counts=4,6 match_counts=[[1],[4]] values=2 alpha=1", "feels_copies", True),
        ("precision-recall tp=8 fp=2 fn=4 tn=9 measure=precision", "ignores_balance", False),
        ("precision-recall tp=8 fp=2 fn=4 tn=9 measure=specificity", "ignores_balance", True),
        ("naive-bayes-params features=3", "outgrows_classes", True),  # from 7 to 15
        ("naive-bayes-params continuous=1 shared_variance=true", "outgrows_classes", False),  # from 4 to 8
        ("grid-search-fits sizes=2,5 refit=true", "proportional", False),
        ("grid-search-fits sizes=2,5", "first_dearer", True),
        ("coin-gradient-step heads=3 flips=10 rate=0.01 theta=0.5", "can_escape", True),
        ("coin-gradient-step heads=3 flips=10 rate=0.01 logit=1", "can_escape", False),
        ("logistic-step x=1,2 y=1 w=1,-1 rate=0.1 l2=0.5", "along_x", False),
        ("logistic-step x=1,2 y=1 w=0.5,1 rate=0.1 l2=0.5", "along_x", True),
    ],
)
def test_claims_follow_the_givens(line, claim, holds):
    id, *givens = line.split()
    solved = Solved(CATALOGUE.template(id)(**read_assignments(givens)))
    solved.verify()
    assert claim in [each.quantity for each in solved.own_claims]
    assert solved.exact(claim) is holds
