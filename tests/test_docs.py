"""Runs the examples of each page in order, as a reader would. A block with a title is a file to save."""

import os
import re
import shlex
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import cli
from drills.app.solving import Solver
from drills.authoring.skills import Request
from scripts import gallery
from tests.support import CATALOGUE, DRILLS, ROOT, TEMPLATE_IDS, judge, run, sample, solve

PAGES = {path.name: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))}
GALLERY = sorted((ROOT / "docs" / "gallery").glob("*.md"))
# These install the project, run these tests or take minutes, so .ci/run takes them from the pages and runs them.
RUN_BY_CI = (
    "python3 -m venv",
    ".venv/bin/pip install",
    "python -m scripts.benchmark",
    "python -m scripts.mutation.keys",
)


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page):
    return [token for token in MarkdownIt().parse(text(page)) if token.type == "fence"]


def served(line):
    """Until it says that it is serving, on loopback whatever the page says."""
    words = shlex.split(re.sub(r"--host \S+", "", line))[1:]
    command, environment = [*DRILLS, *words, "--port", "0", "--no-browser"], os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, process_group=0) as server:
        first = server.stdout.readline()
        os.killpg(server.pid, signal.SIGKILL)  # with its helper, which would go on loading torch
    assert first.startswith("Serving at http")
    return first


def shell(line):
    if line.startswith("drills serve"):
        return served(line)
    if line.startswith("drills ") and " > " not in line:
        return run(line.removeprefix("drills "), input="1\n1\n1\n").output
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(["bash", "-ec", line], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def follow(block):
    language, _, title = block.info.partition(" title=")
    if title:
        file = Path(title.strip('"'))
        file.parent.mkdir(exist_ok=True)
        file.write_text(block.content, encoding="utf-8")
    elif language == "python":
        exec(block.content, {})
    elif language == "sh":
        for line in block.content.splitlines():
            if not line.startswith(RUN_BY_CI):
                shell(line)
    elif language == "console":
        command, _, shown = block.content.partition("\n")
        printed = " ".join(shell(command.removeprefix("$ ")).split())
        assert all(" ".join(part.split()) in printed for part in shown.split("...\n")), printed
    else:
        assert language == "text"


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page):
    Path("docs").mkdir()
    for block in blocks(page):
        follow(block)


@pytest.mark.slow
def test_the_gallery_is_current(monkeypatch):
    # The pages are the same with no witness, and the next test witnesses their commands.
    monkeypatch.setattr("drills.app.gallery.Request", partial(Request, verify=lambda solved: None))
    stored = [PAGES["gallery.md"], *GALLERY]
    assert gallery.pages() == {page: page.read_text(encoding="utf-8") for page in stored}, "run scripts/gallery.py"
    assert run("gallery --topic pca").stdout == (gallery.DOCS / "gallery" / "pca.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", GALLERY, ids=lambda page: page.stem)
def test_the_gallery_s_commands_give_each_form_and_the_answer_shown(page, swept):
    entries = page.read_text(encoding="utf-8").split("\n### ")[1:]
    assert len(entries) == sum(CATALOGUE.skill(id).profile.topic == page.stem for id in TEMPLATE_IDS)
    for entry in swept(entries, 4):
        commands = [shlex.split(command) for command in re.findall(r"(?m)^drills solve (.*)", entry)]
        solved = [(solver := Solver(id)).solve(solver.read(givens)) for id, *givens in commands]
        forms = CATALOGUE.skill(commands[0][0]).profile.forms
        assert sorted(each.question.form for each in solved) == sorted(form.id for form in forms)
        question, value = solved[0].question, solved[0].value
        assert f"\nAnswer: {value if question.options else f'`{question.key}`'}\n" in entry


@pytest.mark.parametrize("page", PAGES)
def test_links_and_options_named_in_the_prose_exist(page):
    for file, anchor in re.findall(r"\]\((?!http|FILE)([\w/.-]+)#?([\w-]*)\)", text(page)):
        headings = re.findall(r"(?m)^#+ (.*)", (PAGES[page].parent / file).read_text(encoding="utf-8"))
        assert not anchor or anchor in [heading.lower().replace(".", "").replace(" ", "-") for heading in headings]
    params = [option for command in cli.main.commands.values() for option in command.params]
    options = {name for option in params for name in (*option.opts, *option.secondary_opts)}
    assert set(re.findall(r"`(--[a-z-]+)", text(page))) <= options
    assert set(re.findall(r"`drills ([a-z]+)", text(page))) <= set(cli.main.commands)


def test_the_spellings_are_read_as_the_rules_say():
    questions = {
        "decimal": solve("kl p=0.5,0.5 q=0.9,0.1")[0],
        "whole": sample("mlp-params", "nat"),
        "shape": sample("cnn-shape", "nat"),
        "matrix": solve("kmeans-step x=[[0,0],[9,9]] centroids=[[0,0],[9,9]]", ask="centres")[0],
        "vector": solve("kmeans-step x=[[0],[9]] centroids=[[0],[9]]", ask="centres")[0],
        "MCQ": sample("kl", "mcq"),
        "MSQ": sample("kl", "msq"),
    }
    rows = re.findall(r"(?m)^\| ([a-zA-Z]+) \| (`.*`) \| (.*) \|$", text("grading.md"))
    assert {asked for asked, *_ in rows} == questions.keys()
    for asked, spellings, meaning in rows:
        for typed in re.findall("`(.*?)`", spellings):
            is_a_cause = " " in meaning
            assert judge(questions[asked], typed).read_as == ("" if is_a_cause else meaning), typed


def test_the_near_misses_are_asked_again():
    lines = {
        "0.435": "coin-mle heads=87 flips=200",
        "5": "conv-output n=7 k=3",
        "203530": "mlp-params layers=784,256,10",
    }
    rows = re.findall(r"(?m)^\| ([\d.]+) \| (`.*`) \| .* \|$", text("grading.md"))
    assert {key for key, _ in rows} == lines.keys()
    for key, spellings in rows:
        assert {judge(solve(lines[key])[0], typed).verdict for typed in re.findall("`(.*?)`", spellings)} == {
            "unreadable"
        }


def test_the_readme_counts_what_is_shipped():
    groups = [skill.group for skill in CATALOGUE.skills.values() if skill.profile.kind == "concept"]
    statements, written = sum(len([*g.statements()]) for g in groups), sum(len(g.written) for g in groups)
    assert f"{len(TEMPLATE_IDS)} computed templates" in text("README.md")
    counts = f"{statements:,} concept statements and {written} written questions in {len(groups)} groups"
    assert counts in text("README.md") and f"{len(CATALOGUE.blueprints)} exam blueprints" in text("README.md")
