"""What each command may import, and what it may not run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from drills.papers import discovery
from drills.papers.discovery import built_in_index, load_catalogue
from drills.papers.index import INDEX
from tests.support import ROOT, run

PROBE = """
import sys, cli
try:
    cli.main(sys.argv[1:])
finally:
    print("loaded:", *sorted({name.partition(".")[0] for name in sys.modules}), file=sys.stderr)
"""


def python(*arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, *arguments], input="", capture_output=True, text=True, env=environment)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", "torch sympy numpy pydantic rich jinja2"),
        ("list", "torch sympy numpy templates solvers"),
        ("list transposed convolution --json", "torch sympy numpy templates solvers"),
        ("take p.json", "torch sympy templates solvers typst"),
        ("export p.json -o p.pdf --solutions", "torch sympy templates solvers"),
    ],
)
def test_imports(command, unwanted):
    run("paper -n 3 -o p.json")
    result = python("-c", PROBE, *command.split())
    assert result.returncode == 0, result.stderr
    assert set(result.stderr.rpartition("loaded:")[2].split()) & {"drills", *unwanted.split()} == {"drills"}


@pytest.mark.parametrize("name", ["solvers.py", "templates/__init__.py", "bank.py"])
def test_a_script_s_own_module_is_named_and_not_run(name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("print('it ran')")
    Path("script.py").write_text("import drills")
    result = python("script.py")
    assert f"{name} is in the way" in result.stderr
    assert result.stdout == ""


def test_a_folder_of_web_templates_is_not_in_the_way():
    Path("templates").mkdir()
    Path("script.py").write_text(
        "from drills.papers.discovery import load_catalogue; print(load_catalogue().template('kl').id)"
    )
    assert python("script.py").stdout == "kl\n"


def test_the_index_is_current():
    assert built_in_index() == INDEX.read_text(encoding="utf-8"), "run: python scripts/index.py"


def test_the_index_gives_the_profiles_that_the_files_do_and_a_changed_file_is_loaded(monkeypatch):
    indexed = {id: skill.profile for id, skill in load_catalogue().skills.items()}
    Path("stale.json").write_text('{"templates/rl/returns.py": [0, []]}')
    monkeypatch.setattr("drills.papers.index.INDEX", Path("stale.json"))
    monkeypatch.setattr(discovery, "_indexed", discovery._indexed.__wrapped__)
    assert {id: skill.profile for id, skill in load_catalogue().skills.items()} == indexed


def test_a_question_can_be_set_before_its_witness_has_loaded_torch():
    script = """
import sys
from drills.authoring.skills import tasks_of
from drills.papers.discovery import load_catalogue
from drills.practice.supply import Supply
Supply("1").order(tasks_of(load_catalogue().skill("q-table-size"))[0]).result()
print("torch" in sys.modules)
"""
    assert python("-c", script).stdout == "False\n"
