"""Worked values, third opinions and refusals for entropies, softmax losses and VAE codes."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, special, stats
from sklearn.metrics import mutual_info_score

from drills import grade
from drills.authoring import chosen_givens as solving
from drills.support.errors import UsageError
from tests.support import CATALOGUE, answer_of, drawn, sample, solve, value

P, TARGET = special.softmax([1, 0, 2]), np.array([0.15, 0.15, 0.7])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("entropy p=1/2,1/4,1/8,1/8,0 base=2", 1.75),
        ("entropy p=1", 0),
        ("entropy p=1/3,1/3,1/3", math.log(3)),
        ("cross-entropy p=0.2,0.3,0.5 q=1/3,1/3,1/3", math.log(3)),
        ("cross-entropy p=0.5,0.5 q=0.9,0.1", -math.log(0.3)),
        ("cross-entropy p=0,1,0 q=0,0.25,0.75 base=2", 2),
        ("cross-entropy p=0.5,0.5 q=1,0", math.inf),
        ("information-gain children=[[4,0],[0,4]]", 1),
        ("information-gain children=[[1,2],[2,4]]", 0),
        ("softmax-loss logits=5,5,5,5 label=2 smoothing=0.1", math.log(4)),
        ("softmax-loss logits=1000,1002 label=1 temperature=2", math.log(1 + math.e)),
        ("softmax-loss logits=-10000,10000 label=1 temperature=0.01", 2_000_000),
        ("vae-kl mu=0,0 sigma=1,1", 0),
        ("vae-kl mu=1 sigma=2", 2 - math.log(2)),
        ("vae-kl mu=1 var=4", 2 - math.log(2)),
        ("vae-kl mu=1 log_var=1", (math.e - 1) / 2),
        ("reparameterisation mu=1 sigma=2 epsilon=-0.25", 0.5),
        ("reparameterisation mu=0,1 var=1,9 epsilon=0,2 dimension=2", 7),
        ("reparameterisation mu=0 log_var=2 epsilon=1", math.e),
        ("reparameterisation mu=400 sigma=100 epsilon=-4", 0),
    ],
)
def test_worked_values(line, expected):
    assert value(line) == pytest.approx(expected)


def floats(row):
    return np.array(row, dtype=float)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        ("entropy p=1/2,1/4,1/8,1/8 base=2", "coarse", 1),
        ("entropy p=1/2,1/4,1/8,1/8 base=2", "remaining", 0.75),
        ("cross-entropy p=0.5,0.5 q=0.9,0.1", "least", math.log(2)),
        ("cross-entropy p=0.5,0.5 q=0.9,0.1", "kl", -math.log(0.6)),
        ("information-gain children=[[4,0],[2,2]]", "entropies", [0, 1]),
        ("information-gain children=[[4,4,4],[2,0,2]]", "entropies", [math.log2(3), 1]),
        ("softmax-loss logits=5,5,5,5 label=2", "p", [0.25] * 4),
        ("softmax-loss logits=5,5 label=2 smoothing=0.2 temperature=2", "gradient", [0.2, -0.2]),
        ("vae-kl mu=1,3 sigma=2,1", "first", 2 - math.log(2)),
        ("vae-kl mu=1 sigma=2", "last_slope", 1.5),
        ("reparameterisation mu=0,1 log_var=0,2 epsilon=1,1", "scales", [1, math.e]),
        ("reparameterisation mu=0,1 var=1,9 epsilon=0.5,2", "chained", 14 / 3),
    ],
)
def test_worked_values_of_other_asks(line, ask, expected):
    assert floats(solve(line, ask=ask)[1]) == pytest.approx(expected)


def answer(template):
    return pytest.approx(answer_of(template))


def test_entropies_agree_with_scipy():
    bases = {"e": None, "2": 2}
    for one in drawn("entropy"):
        assert stats.entropy(floats(one.p), base=bases[one.base]) == answer(one)
    for pair in drawn("cross-entropy"):
        p, q, base = floats(pair.p), floats(pair.q), bases[pair.base]
        assert stats.entropy(p, base=base) + stats.entropy(p, q, base=base) == answer(pair)


def test_information_gain_agrees_with_scikit_learn():
    for split in drawn("information-gain"):
        assert mutual_info_score(None, None, contingency=np.array(split.children)) / math.log(2) == answer(split)


def scores_and_target(example):
    classes, smoothing = len(example.logits), float(example.smoothing)
    target = (1 - smoothing) * np.eye(classes)[example.label - 1] + smoothing / classes
    return floats(example.logits) / float(example.temperature), target


def test_softmax_loss_agrees_with_scipy():
    for example in drawn("softmax-loss"):
        scores, target = scores_and_target(example)
        assert -target @ special.log_softmax(scores) == answer(example)


def kept(values):
    return np.round(values, 3)


def losses_at_three_decimals(scores, target):
    """By each usual route, with and without subtracting the largest score."""
    for shifted in (scores, scores - scores.max()):
        for powers in (np.exp(shifted), kept(np.exp(shifted))):
            p = powers / powers.sum()
            for log_p in (np.log(p[target > 0]), np.log(kept(p[target > 0]))):
                yield -target[target > 0] @ kept(log_p)
            yield kept(np.log(powers.sum())) - target @ shifted


def test_softmax_loss_accepts_three_decimals_on_every_route():
    for seed in range(60):
        question = sample("softmax-loss", "nat", seed)
        example = CATALOGUE.template("softmax-loss")(**question.givens)
        for loss in losses_at_three_decimals(*scores_and_target(example)):
            assert question.parts[0].accepts([Fraction(f"{loss:.3f}")]), example.command()


def test_entropy_offers_no_average_of_its_terms():
    assert "averaged" not in {mistake.id for mistake in solve("entropy p=0.2,0.8")[0].parts[0].mistakes}


def test_the_whole_code_can_be_sought():
    assert solve("reparameterisation mu=0,1 var=1,9 epsilon=0.5,2 find=code")[1] == (0.5, 7)


def test_vae_kl_agrees_with_quadrature():
    for code in drawn("vae-kl", 4):
        z = np.linspace(-30, 30, 3001)
        log_q = stats.norm.logpdf(z, floats(code.mu)[:, None], np.sqrt(floats(code.variances))[:, None])
        assert integrate.trapezoid(np.exp(log_q) * (log_q - stats.norm.logpdf(z)), z).sum() == answer(code)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("entropy p=0.5,0.4", "sum to 1"),
        ("cross-entropy p=0.5,0.5 q=1", "outcomes"),
        ("information-gain children=[[3,2]]", "two or more branches"),
        ("information-gain children=3,2", "two or more classes"),
        ("information-gain children=[[3,2],[0,0]]", "no examples"),
        ("softmax-loss logits=1 label=1", "two or more"),
        ("softmax-loss logits=1,2 label=3", "from 1 to 2"),
        ("softmax-loss logits=1,2 label=1 temperature=0.001", "limit"),
        ("vae-kl mu=0", "exactly one"),
        ("vae-kl mu=0 sigma=1 var=1", "exactly one"),
        ("vae-kl mu=0,0 sigma=1", "one entry for each"),
        ("vae-kl mu=0 sigma=0", "above 0"),
        ("vae-kl mu=0 log_var=50", "limits"),
        ("reparameterisation mu=0,0 sigma=1,1 epsilon=1", "one entry for each"),
        ("reparameterisation mu=0 sigma=1 epsilon=1 dimension=2", "from 1 to 1"),
        ("reparameterisation mu=0 sigma=1 epsilon=9", "limit"),
    ],
)
def test_refusals_name_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("line", "answers", "expected"),
    [
        ("softmax-loss logits=1,0,2 label=1", [[0.9, 0.9, 0.8], -math.log(0.9), [-0.1, 0.9, 0.8]], "wrong wrong wrong"),
        (
            "softmax-loss logits=1,0,2 label=1",
            [[0.3, 0.1, 0.6], -math.log(0.3), [-0.7, 0.1, 0.6]],
            "wrong carried carried",
        ),
        (
            "softmax-loss logits=1,0,2 label=3 smoothing=0.3",
            [P, TARGET, -TARGET @ np.log(P), P - TARGET],
            "correct wrong carried carried",
        ),
        ("vae-kl mu=1,2 sigma=2,0.5", [[1.307, 2.5], 3.807, 3.807 - 2.5], "wrong carried carried"),
        ("vae-kl mu=1,2 sigma=2,0.5", [[1.307, 2.5], 3.9, 3.807 - 2.5], "wrong wrong carried"),
        # The likeliest outcome's term is taken as 0.4, not 0.5, in both entropies.
        ("entropy p=1/2,1/4,1/4 base=2", [0.4 + 0.5 + 0.5, 0.4 + 0.5, 0.5], "wrong carried correct"),
    ],
)
def test_a_slip_is_followed_through(line, answers, expected):
    id, *givens = line.split()
    question, _ = solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), type="multi")
    typed = [str(np.round(answer, 4).tolist()) for answer in answers]
    assert " ".join(part.judgement.verdict for part in grade(question, typed).parts) == expected
