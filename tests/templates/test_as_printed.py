"""Small faults of print, each looked for in every template. The questions are those that the registry's tests draw."""

import math
import re
from fractions import Fraction
from itertools import combinations

import pytest

from drills import grade
from drills.app.slips import examine
from drills.authoring import chosen_givens
from drills.authoring.solved import Solved
from drills.authoring.wording import fill
from drills.export.entries import spaces
from drills.support.numbers import round_half_away
from tests.support import CATALOGUE, TEMPLATE_IDS, paper_of, sample, solve

MATHS = re.compile(r"(?<!\\)(\$\$?)(.*?)(?<!\\)\1", re.DOTALL)
CALCULATOR = {"ln": math.log, "sqrt": math.sqrt, "e": math.e}
VALUES = {"one": 1, "less": -1, "ninth": 1 / 9, "ln9": math.log(9), "near": 0.3314971}


@pytest.fixture(scope="module")
def questions(sampled):
    ids = {*sampled(TEMPLATE_IDS), "f-generator-formula"}  # in which two mistakes have one value
    return [sample(id, type) for id in sorted(ids) for type in CATALOGUE.skill(id).profile.types]


@pytest.fixture(scope="module")
def texts(questions):
    def of(part):
        return part.prompt, *part.options, *part.solution, *(mistake.message for mistake in part.mistakes)

    found = ((q.template, text) for q in questions for part in q.parts for text in (q.stem, *of(part)))
    return {(id, re.sub(r"(?s)```.*?```|`.*?`", "code", text)) for id, text in found}


@pytest.fixture(scope="module")
def maths(texts):
    return [(id, found[2]) for id, text in texts for found in MATHS.finditer(text)]


def calculated(side):
    """By Python, and not by the reader that the engine uses. None unless it is plain arithmetic."""
    text = side.replace("{,}", "").replace(r"\times", "*").replace("^", "**").strip(" .,")
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", re.sub(r"\\ln ([\d.]+)", r"ln(\1)", text))
    text = re.sub(r"\\left|\\right|\\(?=ln|sqrt)", "", text).replace("{", "(").replace("}", ")")
    if not re.fullmatch(r"(?:[-+*/()\d. ]|ln|sqrt|e(?=\*\*))+", text) or text.count("(") != text.count(")"):
        return None
    try:
        return eval(re.sub(r"(?<=[\d)]) ?(?=[(a-z])", "*", text), dict(CALCULATOR))
    except SyntaxError:
        return None


def links(maths):
    for id, line in maths:
        pieces = re.split(r"(=|\\approx)", line)
        for left, sign, right in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
            if None not in (values := (calculated(left), calculated(right))):
                yield f"{id}: {left}{sign}{right}", sign, right.strip(" .,"), *values


def test_every_equals_sign_is_true(maths, questions):
    equations = [(text, left, right) for text, sign, _, left, right in links(maths) if sign == "="]
    assert len(equations) > 0.75 * len(questions)
    assert [text for text, left, right in equations if not math.isclose(left, right, abs_tol=1e-12)] == []


def test_every_rounded_result_follows_from_its_printed_operands(maths, questions):
    rough = [link for link in links(maths) if link[1] != "=" and re.fullmatch(r"-?\d+\.\d+", link[2])]
    assert len(rough) > 0.3 * len(questions)
    assert [text for text, _, shown, a, b in rough if abs(a - b) * 10 ** len(shown.split(".")[1]) > 0.5001] == []


def test_the_last_printed_value_of_a_key_rounds_to_it(questions):
    for question in questions:
        for part in (part for part in question.parts if part.type == "nat" and part.answer == "decimal"):
            printed = map(Fraction, re.findall(r"-?\d+\.\d+", part.solution[-1]))
            near = [value for value in printed if abs(value - Fraction(part.key)) * 10**part.places <= 0.5]
            assert not near or round_half_away(near[-1], part.places) == Fraction(part.key), question.template


def test_no_count_disagrees_with_its_noun(texts):
    nouns = "bits|nats|bytes|units|steps|layers|tokens|values|points|weights|parameters|examples|entries|rows|pixels"
    fault = re.compile(rf"(?:(?<=[a-z] )1|\$1\$|= 1\$) (?:{nouns})\b|[Tt]here are \$?1\$? |(?:which|and) \$?1\$? are")
    assert [(id, found[0]) for id, text in texts if (found := fault.search(text))] == []


@pytest.mark.parametrize(
    "fault",
    [r"^\s|\s$|\s\s|\n", r"(?<!\\) [,.;]( |$)", r"(?<![_^])[-+] ?[-+]", r"(^|[-+=(] ?)1 ?([a-zA-Z]|\\(theta|lambda))"],
)
def test_maths_is_tidy(fault, maths):
    assert [(id, line) for id, line in maths if re.search(fault, line)] == []


def test_prose_has_no_stray_space(texts):
    prose = ((id, re.sub(r"(?m)^\|.*", "|", MATHS.sub("x", text))) for id, text in texts)
    assert [(id, text) for id, text in prose if re.search(r"  | [,.;:?](\s|$)| \n|\n\n\n", text)] == []


def test_a_solution_lists_each_wrong_value_once(questions):
    papers = (paper_of([question]) for question in questions if not question.options)
    listed = [space.pitfalls for paper in papers for space in spaces(paper.variants[0]) if not space.part.options]
    assert any(" Or: " in line for lines in listed for line in lines)
    assert all(len({line.partition(": ")[0] for line in lines}) == len(lines) for lines in listed)


def test_mistakes_that_give_equal_formulas_have_one_spelling(questions):
    for question in (question for question in questions if question.type == "formula"):
        solved = Solved(CATALOGUE.template(question.template)(**question.givens))
        spellings = {mistake.key for mistake in question.mistakes}
        assert all(solved.kind_of(solved.sought).apart(*pair) for pair in combinations(spellings, 2)), question.template


def test_rounding_goes_unmentioned_only_where_the_key_is_whole(questions):
    for question in questions:
        for part in (part for part in question.parts if part.type == "nat" and "." in part.key):
            assert "Round to" in (part.prompt or question.stem), question.template


@pytest.mark.parametrize(
    ("givens", "rounded"),
    [
        ("x=1,2 hidden=relu", False),
        ("x=0.5,2 hidden=step", False),
        ("x=0.5,2 hidden=relu", True),
        ("x=0,0 hidden=tanh", True),
    ],
)
def test_the_givens_decide_whether_rounding_is_asked_for_and_the_key_does_not(givens, rounded):
    question, _ = solve(f"dense-forward w1=2,1;4,3 w2=1,1 {givens}", ask="h1")
    assert "." not in question.key
    assert ("Round to" in question.stem) == rounded


def test_an_answer_that_is_not_carried_is_explained_once():
    skill = CATALOGUE.skill("iou")
    question, _ = chosen_givens.solve(skill.template, {"a": "7,6,15,16", "b": "8,8,16,15"}, type="multi")
    graded = grade(question, ["-137", "273", ""])
    assert "not carried forward" in graded.parts[1].remark
    assert [inquiry.guess for inquiry in examine(skill, graded) if inquiry.label == "b"] == [""]


@pytest.mark.parametrize(
    ("source", "filled"),
    [
        ("$a = b = <<ninth>>, c = 2$", r"$a = b \approx 0.11111, c = 2$"),
        (r"$P(X = 1) = (1, <<ninth>>) \quad y=<<ninth>>$", r"$P(X = 1) \approx (1, 0.11111) \quad y\approx 0.11111$"),
        (r"$9 \times <<ninth>> = <<one>>$", r"$9 \times 0.11111 \approx 1$"),
        (r"$240 \times <<ln9>> << (240 * ln9) | equals >>$", r"$240 \times 2.1972246 \approx 527.33390$"),
        (r"$2 \times <<ninth>> = << 2 * ninth >>$", r"$2 \times 0.11111 \approx 0.22222$"),
        (r"$f(<<ninth>>) << ln9 | equals >>$", r"$f(0.11111) \approx 2.19722$"),
        ("$<<near>>$", "$0.331497$"),
        ("It takes <<one>> bits, or $2 - 1 = <<one>>$ nats.", "It takes 1 bit, or $2 - 1 = 1$ nat."),
        ("There are <<one>> hidden units.", "There is 1 hidden unit."),
        ("Of class <<one>> examples, $n - <<one>>$ steps", "Of class 1 examples, $n - 1$ steps"),
        ("It has 3 and <<one>> entries. A rate of <<one>> updates", "It has 3 and 1 entries. A rate of 1 updates"),
        (r"$<<one>> x + <<one>> y = e^{<<less>> t} + w_{<<one>> j}$", r"$x + y = e^{-t} + w_{1 j}$"),
        ("$$a , \n\n b .$$", "$$a, b.$$"),
    ],
)
def test_printing(source, filled):
    assert fill(source, VALUES) == filled
