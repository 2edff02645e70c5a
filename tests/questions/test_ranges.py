"""The accepted range, against students whose routes are written out here and not taken from the templates."""

import math
from fractions import Fraction

import pytest

import drills
from drills import Count, Decimal, Mistake, Template, log
from drills.audit.review import review
from drills.authoring.drawing import TemplateSkill
from drills.authoring.givens import as_text
from tests.support import CATALOGUE, TEMPLATE_IDS, sample, solve


def kept(value):
    return round(value, max(3, 2 - math.floor(math.log10(abs(value))))) if value else 0


def kl_routes(t):
    unit = 1 if t.base == "e" else math.log(2)
    pairs = [(float(p), float(q)) for p, q in zip(t.p, t.q, strict=True) if p]
    yield sum(kept(p * kept(math.log(kept(p / q)) / unit)) for p, q in pairs)
    yield sum(kept(p * (kept(math.log(p) / unit) - kept(math.log(q) / unit))) for p, q in pairs)
    yield kept(sum(kept(p * kept(math.log(kept(p / q)))) for p, q in pairs)) / kept(unit)
    yield kept(sum(kept(-p * kept(math.log(q) / unit)) for p, q in pairs)) - kept(
        sum(kept(-p * kept(math.log(p) / unit)) for p, _ in pairs)
    )


ROUTES = {"kl": kl_routes}


@pytest.mark.parametrize("id", ROUTES)
def test_a_student_who_rounds_on_the_way_passes(id):
    questions = [sample(id, "nat", seed) for seed in range(100)]
    answers = [(q, value) for q in questions for value in ROUTES[id](CATALOGUE.template(id)(**q.givens))]
    verdicts = [drills.grade(q, f"{value:.{q.places}f}").verdict for q, value in answers]
    assert len(verdicts) >= 100
    assert verdicts.count("correct") >= 0.99 * len(verdicts)


@pytest.mark.parametrize("id", TEMPLATE_IDS)
@pytest.mark.sampled
def test_a_range_is_at_least_one_unit_at_most_two_per_cent_and_holds_no_mistake(id, thorough):
    types = [type for type in CATALOGUE.skill(id).profile.types if type in ("nat", "multi")]
    seeds = range(3 if thorough else 1)
    for part in (part for type in types for seed in seeds for part in sample(id, type, seed).parts if part.low):
        assert part.unit <= min(part.margins) <= max(part.margins) <= max(part.unit, max(map(abs, part.values)) / 50)
        assert not any(part.accepts(part.rival(mistake.key).values) for mistake in part.mistakes)


def test_a_single_division_keeps_the_narrowest_range():
    question = solve("coin-mle heads=7 flips=9")[0]
    assert (question.low, question.high) == ("0.777", "0.779")


def test_a_short_value_is_rounded_too_once_an_error_has_moved_it():
    question = solve("f-divergence p=0.5,0.25,0.25 q=0.125,0.125,0.75 f=tv")[0]
    assert drills.grade(question, "0.502").verdict == "correct"


class Multiple(Template):
    """n ln 3, less a whole number."""

    id, topic, answer = "multiple", "tests", Decimal()
    setup, ask, steps = "$n = <<n>>$ and $k = <<k>>$.", r"What is $n \ln 3 - k$?", "It is <<answer>>."
    n: Count
    k: Count = 1

    @classmethod
    def draw(cls, rng):
        n = rng.integer(100, 900)
        return cls(n=n, k=math.floor(n * math.log(3)))

    def solve(self):
        return self.n * log(3) - self.k

    def mistakes(self):
        return [Mistake("near", "Near.", self.solve() + Fraction(3, 100)), Mistake("far", "Far.", -self.solve() - 1)]


def margin(**givens):
    return as_text(drills.make_question(Multiple, givens=givens).parts[0].margins[0])


def test_the_range_grows_with_the_rounding_and_stops_short_of_a_mistake_and_of_two_per_cent():
    assert [margin(n=1), margin(n=20)] == ["0.001", "0.011"]
    assert Fraction("0.02") < Fraction(margin(n=100)) < Fraction("0.03")
    assert Fraction("0.015") < Fraction(margin(n=100, k=109)) <= Fraction("0.861") / 50


def test_a_template_that_can_have_no_fair_range_still_works_and_is_reported():
    question = drills.make_question(Multiple, seed=1)
    assert drills.grade(question, question.key).verdict == "correct"
    assert any(
        "keeps three decimals" in fault or "NAT" in fault for fault in review(TemplateSkill(Multiple), 60).faults
    )
