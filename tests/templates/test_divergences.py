"""Worked values, third opinions, refusals and wording for the divergences."""

import math
from typing import get_args

import numpy as np
import pytest
import sympy
from scipy import special, stats
from scipy.spatial import distance

from drills import grade
from drills.audit.sharing import code_of_both
from drills.authoring.assignments import read_assignments
from drills.authoring.chosen_givens import solve as compose
from drills.authoring.outlines import outline_of
from drills.authoring.skills import Request
from drills.authoring.solved import Solved
from drills.model.question import exposure
from drills.support.errors import DisagreementError, UsageError
from drills.support.rng import Rng
from solvers.exact.f_divergences import GENERATORS
from solvers.witness.f_divergences import weighted_terms
from solvers.witness.numerics import tensor
from solvers.witness.printed_formulas import evaluate
from templates.divergences.conjugates import FConjugate, Smooth
from templates.divergences.f_divergences import KNOWN
from templates.divergences.generators import FORMULAS
from tests.support import CATALOGUE, answer_of, drawn, run, run_json, sample, solve, value

P, Q = (0.5, 0.3, 0.2), (0.1, 0.3, 0.6)
PAIR = "p=0.5,0.3,0.2 q=0.1,0.3,0.6"
NOISE = "monte-carlo-mean samples=-1,0,2 weight=2 bias=1"
BOUND = "variational-bound p=0.8,0.2 q=0.4,0.6 critic=2,-1 f=pearson"

THIRD_OPINIONS = {
    "kl": lambda p, q, base: special.rel_entr(p, q).sum() / np.log(base),
    "jsd": lambda p, q, base: distance.jensenshannon(p, q, base) ** 2,
}


@pytest.mark.parametrize("id", THIRD_OPINIONS)
def test_a_third_opinion_agrees(id):
    for t in drawn(id):
        expected = THIRD_OPINIONS[id](np.array(t.p, float), np.array(t.q, float), np.e if t.base == "e" else 2)
        assert answer_of(t) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("jsd p=1,0,0 q=0,1,0 base=2", 1),
        ("image-dimension height=28 width=28 channels=1", 784),
        ("monte-carlo-mean samples=1,2,6", 3),
        (f"{NOISE} h=square", 9),
        ("monte-carlo-mean samples=0.1,0.2 weight=3 h=above threshold=0.3", 0.5),
        (f"tv {PAIR}", distance.cityblock(P, Q) / 2),
        ("tv p=1,0 q=0,1", 1),
        (f"f-divergence {PAIR} f=kl", stats.entropy(P, Q)),
        (f"f-divergence {PAIR} f=reverse-kl", stats.entropy(Q, P)),
        (f"f-divergence {PAIR} f=jsd", distance.jensenshannon(P, Q) ** 2),
        (f"f-divergence {PAIR} f=pearson", stats.chisquare(P, Q).statistic),
        ("f-divergence p=0.5,0.5 q=0.5,0.5 f=gan", -math.log(4)),
        ("f-divergence p=1,0 q=0,1 f=hellinger", 2),
        ("f-divergence p=1,0 q=0,1 f=pearson", math.inf),
        (f"variational-bound {PAIR} critic=1,1,1", 0),
        ("variational-bound p=0.8,0.2 q=0.4,0.6 critic=2,-4/3 f=pearson", 2 / 3),
        ("variational-bound p=0.5,0.5 q=0.5,0.5 critic=-4,0 f=pearson", -2),
    ],
)
def test_worked_value(line, expected):
    assert value(line) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("line", "ask", "expected"),
    [
        (f"kl {PAIR}", "entropy", stats.entropy(P)),
        (f"kl {PAIR}", "cross", stats.entropy(P) + stats.entropy(P, Q)),
        (f"kl {PAIR}", "reverse", stats.entropy(Q, P)),
        (f"jsd {PAIR}", "m", [0.3, 0.3, 0.4]),
        (f"jsd {PAIR}", "from_q", stats.entropy(Q, [0.3, 0.3, 0.4])),
        (f"tv {PAIR}", "accuracy", 0.7),
        (f"tv {PAIR}", "overlap", 0.6),
        ("image-dimension height=28 width=20", "halved", 420),
        ("image-dimension height=28 width=20", "bytes", 6720),
        (NOISE, "points", [-1, 1, 5]),
        (NOISE, "abs", 7 / 3),
        (NOISE, "variance", 28 / 3),
        (f"f-divergence {PAIR} f=pearson", "values", [16, 0, 4 / 9]),
        (f"f-divergence {PAIR} f=pearson", "reverse", stats.chisquare(Q, P).statistic),
        (BOUND, "data_term", 1.4),
        (BOUND, "costs", [3, -0.75]),
        (BOUND, "tightest", 2 / 3),
        (BOUND, "best_first", 2),
    ],
)
def test_worked_quantity(line, ask, expected):
    assert np.array(solve(line, ask=ask)[1], float) == pytest.approx(np.array(expected))


def test_an_infinite_divergence_is_reported():
    assert run_json("solve kl p=0.5,0.5 q=1,0")["value"] == "inf"
    assert "infinite" in run("solve kl p=0.5,0.5 q=1,0").stdout


@pytest.mark.parametrize(
    ("givens", "expected"),
    [
        ("f=kl", lambda t: math.exp(t - 1)),
        ("f=kl slope=-1", lambda t: math.exp(t) - 1),
        ("f=reverse-kl", lambda t: -1 - math.log(-t)),
        ("f=pearson", lambda t: t**2 / 4 + t),
        ("f=neyman", lambda t: 2 - 2 * math.sqrt(1 - t)),
        ("f=hellinger", lambda t: t / (1 - t)),
        ("f=gan", lambda t: -math.log(1 - math.exp(t))),
        ("f=jsd scale=2", lambda t: -math.log(2 - math.exp(t))),
    ],
)
def test_derived_conjugates_are_the_known_ones(givens, expected):
    formula = sympy.lambdify("t", sympy.sympify(solve(f"f-conjugate {givens}")[1]), "math")
    assert [formula(-0.3), formula(-1.7)] == pytest.approx([expected(-0.3), expected(-1.7)])


@pytest.mark.parametrize("f", get_args(Smooth))
def test_conjugates_at_the_limits_are_witnessed(f):
    for givens in ("scale=1/20 slope=20", "scale=20 slope=-1/20"):
        solve(f"f-conjugate f={f} {givens}")


@pytest.mark.parametrize("line", [f"f-divergence {PAIR} f=pearson", "f-generator f=pearson", "f-conjugate f=pearson"])
def test_a_misprinted_generator_is_caught(line, monkeypatch):
    monkeypatch.setitem(FORMULAS, "pearson", "(u + 1)^2")
    with pytest.raises(DisagreementError):
        solve(line)


@pytest.mark.parametrize("name", KNOWN)
def test_printed_summands_match_their_generators(name):
    terms = weighted_terms(FORMULAS[name], P, Q)
    assert evaluate(KNOWN[name].summand, P=tensor(P), Q=tensor(Q)).tolist() == pytest.approx(terms.tolist())


@pytest.mark.parametrize("name", GENERATORS)
def test_zero_masses_take_their_limits(name):
    for pair in ("p=0.5,0.5,0 q=0.2,0.3,0.5", "p=0.2,0.3,0.5 q=0.5,0.5,0", "p=0.4,0.6,0 q=0.5,0.5,0"):
        solve(f"f-divergence {pair} f={name}")


def test_a_bound_never_exceeds_its_divergence():
    for template in drawn("variational-bound"):
        found = template.solve()
        assert found["answer"] <= found["tightest"]


@pytest.mark.parametrize("f", get_args(Smooth))
def test_the_bound_is_witnessed_for_every_generator(f):
    solve(f"variational-bound {PAIR} critic=-0.2,-1,-1.5 f={f}")


def test_the_conjugate_s_witness_runs_no_exact_code():
    _, witness = code_of_both(Solved(FConjugate(f="kl", scale=2, slope=1)))
    assert not [code for code in witness if "exact" in code.co_filename.split("/")]


@pytest.mark.parametrize("id", ["f-conjugate", "f-generator", "f-divergence", "variational-bound"])
def test_a_class_gets_several_generators_of_equal_work(id):
    skill, template = CATALOGUE.skill(id), CATALOGUE.template(id)
    first = next(q for seed in range(99) if (q := sample(id, "mcq", seed)).givens["f"] == "kl")
    others = [template(**skill.question(Rng(seed), Request("mcq", like=first)).givens) for seed in range(20)]
    assert {t.f for t in others} >= {"kl", "reverse-kl"}
    assert {t.workload() for t in others} == {template(**first.givens).workload()}


def test_a_hard_conjugate_is_not_set_beside_an_easy_one():
    assert outline_of(FConjugate(f="kl")) != outline_of(FConjugate(f="gan"))


def test_no_image_is_multiplied_by_its_levels():
    assert "levels" not in [mistake.id for mistake in solve("image-dimension height=28 width=28")[0].mistakes]


@pytest.mark.parametrize(
    ("printing", "asking"),
    [
        (f"f-divergence {PAIR} f=kl", "f-generator f=kl find=generator"),
        ("f-conjugate f=kl", "f-generator f=kl find=generator"),
        ("f-generator f=kl slope=1", "f-generator f=kl find=generator"),
        (f"variational-bound {PAIR} critic=1,2,3", "f-generator f=kl"),
        (f"variational-bound {PAIR} critic=1,2,3", "f-conjugate f=kl"),
    ],
)
def test_a_stem_declares_the_answer_that_it_prints(printing, asking):
    assert {*solve(printing)[0].reveals} & {*solve(asking)[0].hinges_on}


@pytest.mark.parametrize(
    ("group", "line", "words"),
    [
        ("f-divergence-properties", "f-generator f=kl", r"the choice $f(u) = u \log u$"),
        ("f-gan-bound", "f-conjugate f=kl", r"The conjugate of $f(u) = u \log u$"),
        ("f-gan-bound", "f-conjugate f=pearson", "The convex conjugate of a function"),
    ],
)
def test_no_statement_is_set_beside_the_question_that_it_answers(group, line, words):
    def is_stated(forbid):
        questions = (CATALOGUE.skill(group).question(Rng(seed), Request("msq", forbid=forbid)) for seed in range(90))
        return any(words in option for question in questions for option in question.options)

    question = solve(line)[0]
    assert is_stated(frozenset())
    assert not is_stated(frozenset(exposure(question.hinges_on, question.reveals)))


def test_solve_explains():
    assert "gives f*(t) = e^(t−1)." in " ".join(run("solve f-conjugate f=kl").stdout.split())


def test_logarithms_are_mentioned_only_where_they_appear():
    assert "logarithms" in solve("f-generator f=kl")[0].stem
    assert "logarithms" not in solve("f-generator f=pearson")[0].stem


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("image-dimension height=1e9 width=1e9", "limit"),
        ("monte-carlo-mean samples=1e-9 h=above", "threshold"),
        ("f-generator f=kl find=generator slope=1", "only with find=divergence"),
        ("f-conjugate f=kl scale=0.001", "limit of 20"),
        (f"variational-bound {PAIR} critic=1,2", "critic has 2"),
        (f"variational-bound {PAIR} critic=-1,-1,0 f=reverse-kl", "domain"),
    ],
)
def test_refusal_names_the_cause(line, cause):
    with pytest.raises(UsageError, match=cause):
        solve(line)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("kl p=0.5,0.6 q=0.5,0.5", "sum to 1.1"),
        ("kl p=0.33,0.33,0.33 q=0.5,0.5,0", "1/3"),
        ("kl p=1 q=0.5,0.5", "1 outcomes but q has 2"),
        ("kl p=1.5,-0.5 q=0.5,0.5", "from 0 to 1"),
        ("kl p=1 q=1 bse=2", "nearest is 'base'"),
        ("kl p=1", "q: is missing"),
        ("kl p=1 p=1", "twice"),
        ("kl p", "NAME=VALUE"),
        ("kll", "nearest is 'kl'"),
    ],
)
def test_bad_givens_are_refused_with_the_cause(line, cause):
    assert cause in run(f"solve {line}", status=2).stderr


@pytest.mark.parametrize(
    ("line", "answers", "verdicts"),
    [
        (
            "kl p=0.2,0.8 q=0.7,0.3",
            [0.6, -0.2 * math.log(0.7) - 0.8 * math.log(0.3) - 0.6, 1.035],
            "wrong carried correct",
        ),
        (
            "jsd p=0.1,0.9 q=0.7,0.3",
            [
                "0.45, 0.55",
                "",
                "",
                stats.entropy([0.45, 0.55]) - (stats.entropy([0.1, 0.9]) + stats.entropy([0.7, 0.3])) / 2,
            ],
            "wrong blank blank carried",
        ),
        (
            "jsd p=0.1,0.9 q=0.7,0.3",
            ["0.8, 0.3", 0.1 * math.log(0.1 / 0.8) + 0.9 * math.log(3), "", ""],
            "wrong wrong blank blank",
        ),
    ],
)
def test_an_early_slip_is_followed_through(line, answers, verdicts):
    id, *givens = line.split()
    question, _ = compose(CATALOGUE.template(id), read_assignments(givens), type="multi")
    marked = grade(question, [f"{answer:.3f}" if isinstance(answer, float) else str(answer) for answer in answers])
    assert [part.judgement.verdict for part in marked.parts] == verdicts.split()
