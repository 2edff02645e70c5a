"""Each file is read back, and answers are graded by the platform's own rules."""

import re
import zipfile
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest

from drills.model.marking import grade
from drills.papers.paper import load_paper
from tests.classroom.helpers import class_paper
from tests.support import run

MOODLE_FRACTIONS = {"0", "100", "50", "33.33333", "25"}  # among those that its importer allows
each_marking = pytest.mark.parametrize("marking", ["plain", "gate", "partial"])


def tries(question):
    if question.options:
        sizes = range(1, 5) if question.type == "msq" else [1]
        return [",".join(letters) for size in sizes for letters in combinations(question.parts[0].letters, size)]
    wrong = [mistake.key for mistake in question.mistakes]
    if question.answer == "shape":
        return [question.key, f"({question.key.replace('x', ', ')})", question.key.replace("x", "*"), *wrong]
    unit = Decimal(1).scaleb(-question.places)
    return [*(str(Decimal(question.key) + unit * Decimal(step)) for step in ("-1.1", "-1", "0", "1", "1.1")), *wrong]


def by_slot(paper):
    return [question for slot in zip(*(v.questions for v in paper.variants), strict=True) for question in slot]


def moodle_grade(node, typed):
    """The share of the marks, and the feedback."""
    answers = node.findall("answer")
    if node.get("type") == "multichoice":
        chosen = [answers["ABCDE".index(letter)] for letter in typed.split(",")]
    elif node.get("type") == "numerical":  # the first match wins
        chosen = [
            a for a in answers if abs(Decimal(typed) - Decimal(a.findtext("text"))) <= Decimal(a.findtext("tolerance"))
        ][:1]
    else:
        patterns = [
            ".*".join(re.escape(bit.replace(r"\*", "*")) for bit in re.split(r"(?<!\\)\*", a.findtext("text")))
            for a in answers
        ]
        chosen = [
            a for a, pattern in zip(answers, patterns, strict=True) if re.fullmatch(pattern, typed, re.IGNORECASE)
        ][:1]
    share = sum(float(answer.get("fraction")) for answer in chosen) / 100
    clamped = min(max(share, 0), 1) if node.findtext("single") == "false" else share
    return clamped, "".join(answer.findtext("feedback/text") for answer in chosen)


@each_marking
def test_moodle_grades_as_we_do_or_says_what_differs(marking):
    paper = class_paper(marking=marking)
    said = run("export p.json -o quiz.xml").stderr
    nodes = ElementTree.parse("quiz.xml").getroot()
    assert [node.get("type") == "category" for node in nodes] == [True, False, False, False] * 5
    assert ("all or nothing" in said) == (marking != "partial")
    for node, question in zip([n for n in nodes if n.get("type") != "category"], by_slot(paper), strict=True):
        assert Fraction(node.findtext("defaultgrade")) == question.marks
        assert {answer.get("fraction").lstrip("-") for answer in node.iter("answer")} <= MOODLE_FRACTIONS
        assert question.key in node.findtext("generalfeedback/text")
        assert "$" not in node.findtext("questiontext/text").replace("$$", "")
        for typed in tries(question):
            ours, (share, feedback) = grade(question, typed, marking), moodle_grade(node, typed)
            missing_ticks = question.type == "msq" and set(typed.split(",")) < set(question.key.split(","))
            if not missing_ticks or marking == "partial":
                assert share == pytest.approx(float(ours.marks / question.marks), abs=1e-6), typed
            assert bool(feedback) == bool(ours.mistake)


def canvas_grade(item, typed):
    kind = item.findtext(".//{*}fieldentry")
    (condition,) = [c for c in item.iterfind(".//{*}respcondition") if c.find("{*}setvar") is not None]
    if kind == "numerical_question":
        exact = Decimal(condition.findtext(".//{*}or/{*}varequal"))
        return abs(Decimal(typed) - exact) <= Decimal(condition.findtext(".//{*}varlte")) - exact
    listed = {
        node.text for path in ("{*}conditionvar", ".//{*}and") for node in condition.iterfind(path + "/{*}varequal")
    }
    if kind == "short_answer_question":
        return typed.lower() in listed
    labels = [label.get("ident") for label in item.iterfind(".//{*}response_label")]
    ticked = {labels["ABCDE".index(letter)] for letter in typed.split(",")}
    return max(len(ticked & listed) - len(ticked - listed), 0) / len(listed)


@each_marking
def test_canvas_grades_as_our_partial_scheme_and_says_so(marking):
    paper = class_paper(marking=marking)
    said = run("export p.json -o quiz.zip").stderr
    assert ("all or nothing" in said, "negative" in said) == (marking != "partial", marking == "gate")
    archive = zipfile.ZipFile("quiz.zip")
    manifest = ElementTree.fromstring(archive.read("imsmanifest.xml"))
    quiz, meta = (ElementTree.fromstring(archive.read(file.get("href"))) for file in manifest.iterfind(".//{*}file"))
    assert meta.findtext("{*}hide_results") == "always"
    groups = quiz.findall(".//{*}section/{*}section")
    assert [(g.findtext(".//{*}selection_number"), g.findtext(".//{*}points_per_item")) for g in groups] == [
        ("1", "2")
    ] * 5
    for item, question in zip(quiz.findall(".//{*}item"), by_slot(paper), strict=True):
        shown = {node.get("linkrefid") for node in item.iterfind(".//{*}displayfeedback")}
        assert shown == {node.get("ident") for node in item.iterfind("{*}itemfeedback")}
        for typed in tries(question):
            assert canvas_grade(item, typed) == pytest.approx(float(grade(question, typed, "partial").marks / 2)), typed


def test_a_title_stays_text():
    run("paper -n 1 -o p.json --title 'a/b <i> & \"c\"'")
    run("export p.json -o quiz.xml")
    run("export p.json -o quiz.zip")
    assert ElementTree.parse("quiz.xml").findtext(".//category/text").startswith('$course$/top/a//b <i> & "c" (')
    archive = zipfile.ZipFile(Path("quiz.zip"))
    assert ElementTree.fromstring(archive.read(archive.namelist()[1])).findtext("{*}title") == 'a/b <i> & "c"'


def test_moodle_s_categories_name_their_marks_and_never_merge_with_another_paper_s():
    categories = []
    for name in "ab":
        run(f"paper --template kl --type msq -n 1 --title Quiz -o {name}.json")
        said = run(f"export {name}.json -o {name}.xml").stderr
        categories.append(ElementTree.parse(f"{name}.xml").findtext(".//category/text"))
        assert categories[-1] == f"$course$/top/Quiz ({load_paper(f'{name}.json').code})/Q1 (2 marks)"
    assert categories[0] != categories[1]
    assert "worth 1. Set its mark" in said


def test_moodle_s_reading_of_a_fraction_is_told_to_both_sides():
    class_paper()
    assert "3/4 counts as 3" in run("export p.json -o quiz.xml").stderr
    stems = ElementTree.parse("quiz.xml").iterfind("question[@type='numerical']/questiontext/text")
    assert {"no fraction" in stem.text for stem in stems} == {True}
