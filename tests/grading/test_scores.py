"""From the verdicts of parts to a question's verdict, its marks and the totals."""

from fractions import Fraction

import pytest

from drills import DrillsError, grade
from drills.model.marking import award, by_topic, stated_score
from drills.model.question import Question
from drills.model.weighting import worth


def question(topic="t", **fields):
    return Question.model_validate({"template": "t", "topic": topic, "stem": "Say.", **fields})


def part(**fields):
    return {"type": "nat", "answer": "whole", "key": "7", "marks": 1, "solution": ["So."]} | fields


def in_parts(*marks):
    return question(parts=[part(label=label, marks=each) for label, each in zip("abcde", marks, strict=False)])


def written(*marks):
    rubric = [{"text": "A point.", "marks": each} for each in marks]
    return question(**part(type="written", answer="rubric", key="", marks=sum(marks), rubric=rubric))


MSQ = question("sets", **part(type="msq", answer="choice", options=[*"wxyz"], key="A,B,C", marks=2))


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [(["7", "?"], "partial"), (["8", ""], "wrong"), (["8", "?"], "wrong"), (["", "?"], "unreadable"), ([], "blank")],
)
def test_a_question_s_verdict_comes_from_its_parts(answers, verdict):
    graded = grade(in_parts(1, 2), answers)
    assert (graded.verdict, graded.record()["verdict"], len(graded.record()["parts"])) == (verdict, verdict, 2)


def test_an_answer_of_two_lines_is_split_and_one_that_is_not_text_is_refused():
    assert grade(in_parts(1, 2), "8\n7").marks == 2
    with pytest.raises(DrillsError, match="an answer is text"):
        grade(in_parts(1, 2), ["7", 7])


def test_a_share_of_the_marks_is_exact_and_shown_to_two_places():
    graded = grade(MSQ, "a", "partial")
    assert (graded.marks, graded.parts[0].typed, graded.outcome) == (Fraction(2, 3), "a", "0.67 of 2 marks")
    assert stated_score([graded], Fraction(10, 3)) == "0.67 of 3.33"


def test_a_record_and_a_remark_give_the_cause():
    vector = question(**part(answer="array", key="[1,2]", low="[1,2]", high="[1,2]"))
    short, slipped = (grade(vector, typed).parts[0] for typed in ("1 2 3", "1 5"))
    empty = {"marks": 0, "mistake": None, "problem": None, "detail": None, "note": None}
    assert grade(vector, "1 2 3").record() == empty | {"verdict": "unreadable", "problem": short.judgement.problem}
    assert grade(vector, "1 5").record() == empty | {"verdict": "wrong", "detail": slipped.judgement.detail}
    assert short.remark.lower() == f"{short.judgement.problem}.".lower() != "."


@pytest.mark.parametrize(
    ("entry", "pending", "entered", "outcome", "remark"),
    [
        ("", 3, "", "3 marks pending", ""),
        ("b", 0, "B", "2 of 3 marks", "Covers B."),
        ("1.5", 0, "1.5", "1.5 of 3 marks", ""),
        ("⅔", 0, "0.67", "0.67 of 3 marks", ""),
    ],
)
def test_a_written_answer_is_pending_until_it_has_an_award(entry, pending, entered, outcome, remark):
    (marked,) = award(grade(written(1, 2), "Because."), entry).parts
    assert (marked.pending, marked.award, marked.outcome, marked.remark) == (pending, entered, outcome, remark)


def test_a_typed_answer_has_no_award():
    assert grade(question(**part()), "7").parts[0].award == ""


def test_topics_add_up_what_is_not_pending():
    results = [grade(in_parts(1, 2), "7"), grade(MSQ, "abc"), grade(in_parts(2, 2), "8\n7"), grade(written(5), "So.")]
    assert by_topic(results) == {"sets": (2, 2), "t": (3, 7)}


@pytest.mark.parametrize(
    ("weights", "marks", "shares"),
    [
        ((1,), "1/3", "1/3"),
        ((1, 3), "3", "0.75 2.25"),  # quarters are round enough
        ((1, 2), "2", "0.5 1.5"),
        ((2, 1), "2", "1.5 0.5"),  # the step goes to the part that lost most
        ((1, 1, 1), "4", "1 1.5 1.5"),  # or, in a tie, to the later ones
        ((1, 1), "1.2", "0.5 0.7"),
        ((5, 7, 8), "2", "0.5 0.5 1"),
        ((1, 1, 1), "1", "0.25 0.25 0.5"),
        ((1, 5), "1", "0.2 0.8"),
        ((1, 2), "0.1", "0.03 0.07"),
        ((2, 3), "0.025", "0.01 0.015"),
        ((1, 99), "0.1", "0.001 0.099"),
        ((1, 2), "0.01", "0.003 0.007"),
    ],
)
def test_marks_are_shared_in_proportion_to_a_round_step(weights, marks, shares):
    expected, rubric = [*map(Fraction, shares.split())], worth(written(*weights), Fraction(marks)).parts[0].rubric
    assert [point.marks for point in rubric] == expected
    if len(weights) > 1:
        assert [each.marks for each in worth(in_parts(*weights), Fraction(marks)).parts] == expected
