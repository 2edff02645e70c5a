"""`drills new`, and what the reviewer finds in a template with parts."""

import re
from pathlib import Path

import pytest

from drills import load_paper
from tests.support import run, run_json

FILE = Path("my/dropout.py")


@pytest.fixture(autouse=True)
def starter(own_folder):
    run(f"new {FILE}")


def edit(old, new):
    assert old in FILE.read_text()
    FILE.write_text(FILE.read_text().replace(old, new))


def test_the_starter_is_short_public_and_sound():
    text = FILE.read_text()
    assert len(text.splitlines()) < 30
    assert re.findall(r"from (\S+) import", text) == ["drills"]
    run("check my/ --draws 300")
    assert {entry["id"]: entry["types"] for entry in run_json("list --from my")}["dropout"] == ["nat", "mcq", "multi"]
    assert "already exists" in run(f"new {FILE}", status=1).stderr


def test_the_starter_comes_in_parts_and_carries_an_error():
    run("paper --from my --template dropout --type multi -n 1 -o p.json")
    x = load_paper("p.json").variants[0].questions[0].givens["x"]
    (answer,) = run_json("take p.json", f"7\n7*{x}\n")["answers"]
    assert [part["verdict"] for part in answer["parts"]] == ["wrong", "carried"]


@pytest.mark.parametrize("decorator", ["", "@__import__('functools').cache\n"])
def test_a_helper_that_solver_and_witness_share_is_reported(decorator):
    edit("class My", f"{decorator}def rate(p):\n    return p\n\nclass My")
    edit("1 / (1 - self.p)", "1 / (1 - rate(self.p))")
    edit("Dropout(float(self.p))", "Dropout(float(rate(self.p)))")
    assert "both run rate()" in run("check my/ --draws 5", status=1).stdout


def test_a_witness_that_calls_the_solver_is_reported():
    edit("        import torch\n", "        return vars(self.solve())\n")
    assert "both run MyDropout.solve()" in run("check my/ --draws 5", status=1).stdout


def test_a_prompt_that_prints_an_earlier_key_is_reported():
    edit("the unit's output", "the output, given the factor <<scale>>")
    assert "'answer' prints the key of 'scale'" in run("check my/ --draws 5", status=1).stdout


def test_a_mistake_that_pins_no_quantity_is_reported():
    edit("varied(scale=1)", "varied(scales=1)")
    assert "varies 'scales'" in run("check my/ --draws 5", status=1).stdout


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('$.", "scale")', '$.", "scales")', "no step gives 'scale'"),
        ("Decimal(low=0)  #", "__import__('drills').Array(Decimal)  #", "with the brackets"),
        ("It keeps one", "It scales by <<scale>>, and keeps one", "the setup prints the key of 'scale'"),
    ],
)
def test_a_newcomer_s_slips_are_named(old, new, said):
    edit(old, new)
    assert said in run("check my/ --draws 5", status=1).output
