"""Fixed questions as they come from a web page or a word processor."""

from pathlib import Path

import pytest

from drills.authoring.fixed.reading import fixed_skills
from drills.authoring.skills import Request
from drills.support.errors import DrillsError
from drills.support.rng import Rng
from tests.support import run


def skill(**fields):
    return next(fixed_skills({"question": [{"id": "q", "text": "Which?", **fields}]}, Path("q.toml")))


@pytest.mark.parametrize("last", ["None\xa0of\xa0the\xa0above", "Both\xa0A\xa0and\xa0B"])
def test_an_option_that_speaks_of_others_keeps_its_place_whatever_its_spaces(last):
    fixed = skill(options=["tanh", "ReLU", "sigmoid", last], key="D")
    assert {fixed.question(Rng(str(seed)), Request("mcq")).key for seed in range(10)} == {"D"}


@pytest.mark.parametrize("space", ["\xa0", "\n"])
def test_the_decimals_that_a_text_asks_for_are_found_whatever_its_spaces(space):
    assert skill(text=f"Give it to 2{space}decimal places.", key="1/3").original.key == "0.33"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": " ", "key": "1"}, "text: is empty"),
        ({"key": "+".join(["abs(x-1)"] * 12), "variables": {"x": [-3.0, 3.0]}}, "the limit is 100"),
    ],
)
def test_a_refusal_names_its_cause(fields, cause):
    with pytest.raises(DrillsError, match=cause):
        skill(**fields)


@pytest.mark.parametrize(("maths", "advice"), [(r"\frac{1}{2}", "lost its backslash"), (r"\ln 2", "single quotes")])
def test_latex_in_double_quotes_is_told_what_to_do(maths, advice):
    Path("mine.toml").write_text(f'[[question]]\nid = "mine"\ntext = "What is ${maths}$?"\nkey = "0.5"\n')
    assert advice in run("list --from mine.toml", status=1).stderr
