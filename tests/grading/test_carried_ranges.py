"""What is carried and how far, mostly on parts written out as a paper stores them."""

from fractions import Fraction

import pytest

from drills import Ask, grade, make_question
from drills.answers.key import numbers_in
from drills.model.question import Case, Part, Question
from tests.problems import Boost, Layer, boost


def exact(key, *routes, answer="whole", **fields):
    """A route is a case, or its formulas with spaces between them."""
    follows = [route if isinstance(route, Case) else Case(values=route.split()) for route in routes]
    return Part(type="nat", answer=answer, key=key, marks=1, solution=["So."], follows=follows, **fields)


def ranged(key, *routes, margin="0.001", answer="decimal", **fields):
    part = exact(key, *routes, answer=answer, places=3, low=key, high=key, **fields)
    return part.within([Fraction(margin)] * len(numbers_in(key)))


def last(parts, *answers):
    lettered = [part.model_copy(update={"label": label}) for part, label in zip(parts, "abc", strict=False)]
    return grade(Question(template="t", topic="t", stem="Find them.", parts=lettered), answers).parts[-1]


def slip(key):
    return [{"id": "slip", "message": "You slipped.", "key": key}]


@pytest.mark.parametrize(
    ("later", "earlier", "inside", "outside"),
    [
        (ranged("10", "5*a", margin="0.011"), "6", "30.031", "30.032"),  # a unit, and three times the other 0.010
        (ranged("10", "5*a", margin="0.011"), "1", "4.989", "4.988"),
        (ranged("0", "a-2", margin="0.011"), "6", "4.041", "4.042"),
        (ranged("[2,20]", "a 10*a", margin="0.011", answer="array"), "6", "6.031 60.031", "6 60.032"),
        (ranged("2.048", "a*1.024"), "3", "3.073", "3.074"),
    ],
)
def test_a_carried_range_grows_with_the_value_and_never_shrinks(later, earlier, inside, outside):
    assert [last([exact("2"), later], earlier, typed).verdict for typed in (inside, outside)] == ["carried", "wrong"]


@pytest.mark.parametrize(
    ("later", "earlier", "inside", "outside"),
    [
        (ranged("2", "10*a"), "0.3", "3.006", "3.007"),  # 0.3005 gives 3.005
        (ranged("2", "10*a"), "0.3", "2.994", "2.993"),
        (ranged("5", "1/a"), "0.03", "33.898", "33.901"),  # 1/0.0295, which is further off than 1/0.0305
        (ranged("1.25", "1/(1-a)"), "0.97", "33.898", "33.901"),
        (ranged("5", "1/a"), "0.01", "102.000", "102.001"),  # never past 2%
    ],
)
def test_a_student_may_go_on_from_any_value_that_rounds_to_their_answer(later, earlier, inside, outside):
    verdicts = [last([ranged("0.200"), later], earlier, typed).verdict for typed in (inside, outside)]
    assert verdicts == ["carried", "wrong"]


@pytest.mark.parametrize(("mistakes", "verdict"), [([], "correct"), (slip("20.100"), "wrong")])
def test_going_on_from_an_accepted_answer_is_correct_unless_a_mistake_gives_the_same(mistakes, verdict):
    assert last([ranged("0.200"), ranged("20", "100*a", mistakes=mistakes)], "0.201", "20.100").verdict == verdict


@pytest.mark.parametrize(
    ("later", "typed", "verdict"),
    [
        (ranged("40", "a*10+10.1", "b*100"), "40.100", "correct"),
        (ranged("40", "a+0.424", "a+0.42"), "3.42", "carried"),
        (ranged("40", "a+5", "a+0.424"), "3.42", "unreadable"),
        (ranged("40", "a+0.424", mistakes=slip("3.420")), "3.42", "wrong"),
    ],
)
def test_the_route_that_is_best_for_the_student_counts(later, typed, verdict):
    assert last([exact("2"), ranged("0.400"), later], "3", "0.401", typed).verdict == verdict


@pytest.mark.parametrize(
    ("later", "earlier", "typed", "verdict"),
    [
        (exact("2", "a/2"), "6", "3", "carried"),
        (exact("2", "a/2"), "5", "3", "wrong"),
        (exact("2x4", "a/2 a", answer="shape"), "6", "3x6", "carried"),
        (exact("2x4", "a/2 a", answer="shape"), "5", "3x5", "wrong"),
        (exact("2", rule="{a}/2"), "1000", "500", "carried"),
        (exact("2", rule="{a}/2"), "5", "3", "wrong"),
        (ranged("2", rule="{a}/2"), "5", "2.5", "carried"),
        (ranged("2", rule="2/({a}-3)"), "3", "1", "wrong"),
        (exact("2", Case(when=["a - 4.5 > 0"], values=["2*a"])), "5", "10", "carried"),
        (exact("2", Case(when=["a - 4.5 > 0"], values=["2*a"])), "3", "6", "wrong"),
    ],
)
def test_only_a_result_of_the_part_s_own_kind_and_branch_is_carried(later, earlier, typed, verdict):
    assert last([exact("4"), later], earlier, typed).verdict == verdict


def test_a_rule_names_only_the_answers_that_were_wrong():
    marked = last([exact("2"), exact("3"), exact("5", rule="{a}+{b}")], "4", "3", "7")
    assert marked.remark == "It follows correctly from your answer to (a)."


@pytest.mark.parametrize(("second", "third", "verdict"), [("", "25", "wrong"), ("7", "14", "carried")])
def test_an_impossible_value_spoils_a_blank_part_but_not_a_fresh_start(second, third, verdict):
    parts = [ranged("0.200", most="1"), ranged("2", "10*a"), ranged("4", "2*b")]
    assert last(parts, "1.25", second, third).verdict == verdict


def test_a_stored_case_counts_an_array_s_entries_from_one():
    assert last([ranged("[2,3]", answer="array"), ranged("8", "a_1+2*a_2")], "2 5", "12").verdict == "carried"


@pytest.mark.parametrize(("vector", "total"), [("-5 3 2", "5"), ("5 -3 2", "7"), ("5 3 -2", "8")])
def test_a_slip_of_any_one_sign_is_carried_on_to_its_branch(vector, total):
    question = make_question(Layer, "multi", givens={"x": [3, 2, 1.5]})
    assert grade(question, [vector, total]).parts[1].verdict == "carried"


class Branching(Boost):
    """Its keys are 0.2, 2 and 3."""

    asks = {name: Ask(name) for name in ("error", "odds", "answer")}

    def solve(self):
        q = self.working()
        q.error = sum(self.weights)
        step = 1 if 100 > q.error > Fraction("0.15") else -1
        q.odds = 10 * q.error
        q.answer = q.odds + step
        return q

    def witness(self):
        return {"error": 0.2, "odds": 2, "answer": 3}


@pytest.mark.parametrize(
    ("answers", "verdict"), [("0.12 5 4", "carried"), ("0.12 5 6", "wrong"), ("200 2000", "carried")]
)
def test_a_branch_counts_for_the_parts_that_it_changes(answers, verdict):
    assert grade(boost(Branching), answers.split()).parts[answers.count(" ")].verdict == verdict


def test_a_formula_that_misses_hidden_arithmetic_carries_nothing_false():
    class Hidden(Branching):
        def solve(self):
            q = self.working()
            q.error = sum(self.weights)
            q.odds = 10 * q.error
            q.answer = q.odds / 2 + Fraction(q.odds.numerator, q.odds.denominator)
            return q

    assert grade(boost(Hidden), ["0.2", "5", "4.5"]).parts[2].verdict == "wrong"
