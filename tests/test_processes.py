"""Whole `drills` processes, on a machine that fails them or differs."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from drills.papers.paper import load_paper
from tests.support import DRILLS, ROOT, run

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")


def start(command, variables=(), **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1", **dict(variables)}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen([*DRILLS, *command.split()], env=environment, text=True, **options)


def finish(child):
    output = child.communicate()
    return subprocess.CompletedProcess(child.args, child.returncode, *output)


def process(command, variables=(), **options):
    return finish(start(command, variables, **options))


def at_once(*commands):
    return [finish(child) for child in [start(command) for command in commands]]


def test_two_extensions_at_once_both_count():
    for name, ids in (("r", "1"), ("a", "12"), ("b", "13")):
        Path(f"{name}.csv").write_text("\n".join(["id", *ids]))
    run("paper -n 2 --template kl --roster r.csv -o p.json")
    results = at_once(*(f"paper --extend p.json --roster {name}.csv" for name in "ab"))
    assert [result.returncode for result in results] == [0, 0]
    assert sorted(load_paper("p.json").by_student) == ["1", "2", "3"]


def test_two_papers_at_once_get_a_name_each():
    results = at_once("paper -n 1 --template kl --title one", "paper -n 1 --template kl --title two")
    names = [re.search(r"Saved (paper-\d.json)", result.stderr)[1] for result in results]
    assert [load_paper(name).title for name in names] == ["one", "two"]


def test_workers_end_when_their_parent_is_killed():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    parent = start("check --draws 100000 --topic cnn")
    children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
    while len(workers := children.read_text().split()) < 2:
        assert parent.poll() is None
        time.sleep(0.05)
    parent.kill()
    try:
        parent.communicate(timeout=60)  # the pipes close when the last worker has gone
    except subprocess.TimeoutExpired:
        for pid in workers:
            os.kill(int(pid), signal.SIGKILL)
        pytest.fail("the workers outlived their parent")


def test_a_closed_pipe_gets_one_line():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        result = process("list", stdout=pipe)
    assert (result.returncode, result.stderr) == (1, "Error: cannot write the output: the pipe was closed.\n")


def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        result = process("list --json", stdout=full)
    assert (result.returncode, result.stderr) == (1, "Error: cannot write the output: No space left on device.\n")


def test_a_write_that_stops_halfway_leaves_the_old_file_and_nothing_else():
    import resource

    run("paper -n 3 -o p.json")
    Path("p.pdf").write_text("mine")
    result = process(
        "export p.json -o p.pdf --force", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    )
    assert (result.returncode, result.stderr) == (1, "Error: cannot write p.pdf: File too large.\n")
    assert ({path.name for path in Path().iterdir()}, Path("p.pdf").read_text()) == ({"p.json", "p.pdf"}, "mine")


def test_a_folder_that_cannot_be_written_gets_one_line(monkeypatch):
    Path("file").touch()  # unlike a folder's permissions, this stops root too
    monkeypatch.setenv("DRILLS_HOME", "file/home")
    assert (
        run("paper -n 1 -o file/sub/p.json", status=1).stderr
        == "Error: cannot write file/sub/p.json: Not a directory.\n"
    )
    assert run("progress", status=1).stderr == "Error: cannot use file/home: Not a directory.\n"


@pytest.mark.slow
def test_results_do_not_depend_on_the_cores():
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("needs two cores")
    for name, allowed in (("one", {min(cores)}), ("all", cores)):
        for command in (
            f"paper --template coin-mle --template kl -n 4 --variants 61 --seed 1 --pdf -o {name}/p.json",
            f"export {name}/p.json -o {name}/p.xml",
        ):
            assert process(command, preexec_fn=lambda cores=allowed: os.sched_setaffinity(0, cores)).returncode == 0
    for name in ("p.json", "p.pdf", "p-solutions.pdf", "p.xml"):
        assert Path("one", name).read_bytes() == Path("all", name).read_bytes()


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("drills solve conv-o", ["conv-output"]),
        ("drills paper --template coin-m", ["coin-map", "coin-mle"]),
        ("drills practice --topic di", ["diffusion", "divergences"]),
        ("drills paper ga", ["gan-quiz", "gate-da", "gate-ml"]),
    ],
)
def test_the_shell_completes_ids_topics_and_blueprints(words, offered):
    variables = {"_DRILLS_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert process("", variables).stdout.split() == [f"plain,{name}" for name in offered]
