"""What several test modules share."""

import io
import json
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import cli
from drills import grade, load_paper
from drills.authoring import chosen_givens as solving
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Request
from drills.papers.discovery import load_catalogue
from drills.papers.item import Item
from drills.papers.paper import FORMAT, Paper, Variant
from drills.support.rng import Rng

ROOT = Path(__file__).parent.parent
CASES = Path(__file__).parent / "cases"
DRILLS = [sys.executable, "-c", "import cli; cli.main(prog_name='drills')"]

CATALOGUE = load_catalogue()
TEMPLATE_IDS = [id for id, skill in CATALOGUE.skills.items() if isinstance(skill, TemplateSkill)]

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def cases(name):
    return json.loads((CASES / name).read_text(encoding="utf-8"))


def run(command, input=None, status=0):
    """Runs `drills COMMAND` in this process, and checks its exit status (None: any failure)."""
    result = CliRunner().invoke(cli.main, shlex.split(command), input=input, catch_exceptions=False)
    assert result.exit_code in ((1, 2) if status is None else (status,)), result.output
    return result


def run_json(command, input=None):
    return json.loads(run(f"{command} --json", input).stdout)


def solve(line, decimals=None, ask=""):
    """The checked question and its unrounded answer, for `ID NAME=VALUE...`."""
    id, *givens = line.split()
    return solving.solve(CATALOGUE.template(id), solving.read_assignments(givens), decimals, ask=ask)


def assert_witnessed(line, ask, expected):
    question, found = solve(line, ask=ask)
    assert question.check == "witness"
    assert np.array(found, dtype=float) == pytest.approx(np.array(expected))


def judge(question, typed):
    """For a question of one part."""
    return grade(question, typed).parts[0].judgement


def value(line):
    return float(solve(line)[1])


def answer_of(template):
    return float(template.solve()[template.sought])


def drawn(id, count=10):
    """Instances of a template, with the givens of real questions."""
    types = CATALOGUE.skill(id).profile.types
    type = "mcq" if "mcq" in types else types[0]
    return [CATALOGUE.template(id)(**sample(id, type, seed).givens) for seed in range(count)]


@cache
def sample(id, type, seed=0):
    return CATALOGUE.skill(id).question(Rng("tests", id, type, seed), Request(type))


def altered(question, **fields):
    """A question of one part, with other values in that part."""
    return question.model_copy(update={"parts": (question.parts[0].model_copy(update=fields),)})


def paper_of(questions):
    items = [Item(id=f"q{number}") for number in range(len(questions))]
    variants = [Variant(id="A", questions=questions)]
    return Paper(format=FORMAT, seed="", blueprint={"section": [{"slot": [{}]}]}, items=items, variants=variants)


def pdf_pages(pdf):
    content = pdf if isinstance(pdf, bytes) else Path(pdf).read_bytes()
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


def pdflatex(tex, passes=1, read=pdf_pages):
    """The pages of the compiled file, which must leave nothing in the margin."""
    tex = Path(tex).resolve()
    for _ in range(passes):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", tex.name]
        result = subprocess.run(command, cwd=tex.parent, capture_output=True, text=True, errors="replace")
        assert result.returncode == 0, result.stdout[-1500:]
    log = tex.with_suffix(".log").read_text(errors="replace")
    assert "Missing character" not in log
    assert "Overfull \\hbox" not in log, log[log.find("Overfull \\hbox") :][:600]
    return read(tex.with_suffix(".pdf"))


def made_from(slots, options="", name="p.json"):
    """A saved paper, from the slots of a blueprint as TOML inline tables."""
    Path("slots.toml").write_text(f"[[section]]\nslot = [{', '.join(slots)}]\n")
    run(f"paper slots.toml -o {name} --force --seed 1 {options}")
    return load_paper(name)
