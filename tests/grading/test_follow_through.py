import math
from fractions import Fraction

import pytest

import drills
from drills.model.question import Case, Question
from tests.problems import Boost, FloatBoost, boost, layer


def verdicts(question, *answers):
    return [part.verdict for part in drills.grade(question, answers).parts]


@pytest.mark.parametrize(
    ("answers", "expected", "marks"),
    [
        (["0.2", "4", "0.693"], "correct correct correct", 4),
        (["0.25", "3", "0.549"], "wrong carried carried", 3),
        (["0.25", "4", "0.693"], "wrong correct correct", 3),  # the key comes first
        (["0.25", "5", "0.805"], "wrong wrong carried", 2),
        (["0.25", "3", "0.6"], "wrong carried wrong", 1),
        (["0.25", "", "0.549"], "wrong blank carried", 2),
        (["", "3", "0.549"], "blank wrong carried", 2),
        (["about", "3", ""], "unreadable wrong blank", 0),
        (["1/4", "(1-1/4)*4", "ln(3)/2"], "wrong carried carried", 3),
        (["0.143", "6", "0.896"], "wrong carried carried", 3),  # they went on from 1/7, unrounded
        (["0.143", "6.1", ""], "wrong wrong blank", 0),
        (["0.25", "3", "0.55"], "wrong carried carried", 3),
        (["0.3", "2.333", "0.42"], "wrong carried unreadable", 1),  # 0.424 with too few decimals
        (["1.25", "-0.2", ""], "wrong wrong blank", 0),  # no error is above 1
        (["1", "0", "0"], "wrong wrong wrong", 0),
        (["0.5", "1", "0"], "wrong carried wrong", 1),
        (["0", "0", "0"], "wrong wrong wrong", 0),
        (["0.2", "4.01", ""], "correct wrong blank", 1),
        (["0.201", "3.975", "0.690"], "correct correct correct", 4),  # from their own accepted rounding
    ],
)
def test_a_part_is_marked_from_the_student_s_own_answers(answers, expected, marks):
    graded = drills.grade(boost(), answers)
    assert ([part.verdict for part in graded.parts], graded.marks) == (expected.split(), marks)


def test_a_carried_part_says_where_the_error_was_and_is_no_mistake():
    graded = drills.grade(boost(), "0.05\n19\n1.472\n")
    assert [part.judgement.detail for part in graded.parts[1:]] == ["it follows correctly from your answer to (a)"] * 2
    assert (graded.verdict, graded.mistake) == ("partial", "You took one weight.")


def test_a_mistake_in_the_part_itself_is_named_there():
    assert drills.grade(boost(), ["0.2", "4", "1.386"]).parts[2].mistake == "You left out the half."


def test_the_whole_key_is_an_answer_and_too_many_are_refused():
    assert drills.grade(boost(), boost().key).verdict == "correct"
    with pytest.raises(drills.DrillsError, match="4 answers"):
        drills.grade(boost(), ["1"] * 4)


def test_follow_through_survives_the_file():
    stored = Question.model_validate_json(boost().model_dump_json())
    assert verdicts(stored, "0.25", "3", "0.549") == ["wrong", "carried", "carried"]


def test_hidden_arithmetic_carries_named_mistakes_and_nothing_false():
    question = boost(FloatBoost)
    assert verdicts(question, "0.05", "19", f"{math.log(19) / 2:.3f}") == ["wrong", "carried", "carried"]
    assert verdicts(question, "0.25", "3", "1.472") == ["wrong", "carried", "wrong"]


def test_arrays_branches_floors_and_choices_follow():
    question = layer()
    large = question.parts[3].letters[question.parts[3].options.index("large")]
    assert verdicts(question, "6 -2 3", "9", "4", large) == ["wrong", "carried", "carried", "carried"]
    assert verdicts(question, "-5 3 2", "5", "2", large) == ["wrong", "carried", "carried", "wrong"]
    assert verdicts(question, "6 -2 3", "7.5", "3.75") == ["wrong", "wrong", "wrong", "blank"]


@pytest.mark.parametrize(("vector", "total"), [("0 0 0", "0"), ("1 0 0", "1"), ("-1 -2 -3", "0")])
def test_nothing_is_carried_where_no_work_is_left(vector, total):
    assert verdicts(layer(), vector, total)[:2] == ["wrong", "wrong"]


def test_a_missing_floor_is_named():
    assert drills.grade(layer(), ["", "7", "3.5"]).parts[2].mistake == "You did not round down."


@pytest.mark.parametrize("formula", ["__import__('os')", "9^9^9^9", "a/0", "z+1", "(" * 500, "a" + "+a" * 999])
def test_a_crafted_rule_runs_nothing_and_credits_nothing(formula):
    question = boost()
    crafted = question.parts[1].model_copy(
        update={"follows": (Case(when=("x",), values=("3",)), Case(values=(formula,)))}
    )
    question = question.model_copy(update={"parts": (question.parts[0], crafted)})
    assert drills.grade(question, ["0.25", "3"]).marks == Fraction(0)


def test_each_usual_route_carries_the_error():
    class TwoWays(Boost):
        def solve(self):
            q = self.working()
            q.error = sum(self.weights)
            q.odds = (1 - q.error) / q.error
            q.answer = drills.either(drills.log(q.odds), drills.log(1 - q.error) - drills.log(q.error)) / 2
            return q

    for alpha, verdict in (("ln(5)/2", "carried"), ("ln(3)/2", "carried"), ("ln(6)/2", "wrong")):
        assert verdicts(boost(TwoWays), "0.25", "5", alpha)[2] == verdict


def test_a_part_that_is_not_credited_for_an_impossible_value_says_so():
    judgement = drills.grade(boost(), ["1.25", "-0.2"]).parts[1].judgement
    assert (judgement.verdict, "impossible or trivial" in judgement.detail) == ("wrong", True)


def test_nothing_is_carried_to_an_impossible_result():
    question = drills.make_question("iou", "multi", seed=5)
    assert verdicts(question, "", "1", f"{question.parts[0].key}/1")[2] == "wrong"


def test_an_answer_that_is_not_text_is_refused():
    with pytest.raises(drills.DrillsError, match="is text"):
        drills.grade(boost(), [0.2, None])
