"""The help, and the errors of usage."""

import click
import pytest
from click.shell_completion import ShellComplete

import cli
from tests.support import run

WIDTH = 78  # what click uses of 80 columns


def test_each_command_has_one_whole_line_under_its_audience():
    lines = run("--help").stdout.splitlines()
    assert lines.index("For students:") < lines.index("For instructors:") < lines.index("For authors of templates:")
    for name, command in cli.main.commands.items():
        (line,) = [line for line in lines if line.split()[:1] == [name]]
        assert line.endswith(command.help.splitlines()[0])
        assert len(line) <= WIDTH


@pytest.mark.parametrize("name", cli.main.commands)
def test_every_option_is_explained_once(name):
    shown = [line.strip() for line in run(f"{name} --help").stdout.splitlines() if line.startswith("  -")]
    options = [each for each in cli.main.commands[name].params if isinstance(each, click.Option) and not each.hidden]
    assert all(option.help.partition("[default")[0].strip().endswith(".") for option in options)
    assert [line.split()[0].rstrip(",") for line in shown] == [*(option.opts[0] for option in options), "-h"]


def test_a_heading_stands_over_its_own_options():
    section = run("export --help").stdout.partition("For whom:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in section.splitlines()] == ["--variant", "--student"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("papr", "unknown command 'papr'. The nearest is 'paper'."),
        ("--verison", "unknown option '--verison'. The nearest is '--version'."),
        ("paper --topc x", "unknown option '--topc'. The nearest is '--topic'."),
        ("solve kl --decimal 3", "unknown option '--decimal'. The nearest is '--decimals'."),
        ("paper -n", "-n needs a value after it."),
        ("edit p.json --reword old", "--reword needs OLD NEW after it."),
        ("paper --pdf=yes", "--pdf takes no value."),
        ("edit", "PAPER is missing."),
        ("export p.json", "--output is missing."),
        ("take p.json q.json", "'q.json' is one argument too many."),
        ("take .", "PAPER must be a file, not a folder."),
        ("paper -n few", "--count must be a whole number."),
        ("practice -n 0", "--count must be a whole number from 1 up."),
        ("check --draws 0", "--draws must be a whole number from 1 to 100,000."),
        ("edit p.json --marks two", "--marks must be a number."),
        ("paper --marking harsh", "--marking must be plain, gate or partial."),
    ],
)
def test_wrong_usage_is_refused_in_one_line(command, message):
    line, pointer = run(command, status=2).stderr.splitlines()
    assert line.startswith(f"Error: {message}")
    assert pointer.endswith(" --help` says more.")


@pytest.mark.parametrize(("words", "start", "found"), [([], "sc", ["scan"]), (["papr"], "--v", ["--version"])])
def test_completion_refuses_nothing(words, start, found):
    completions = ShellComplete(cli.main, {}, "drills", "").get_completions(words, start)
    assert [each.value for each in completions] == found


@pytest.mark.parametrize("option", ["--pdf", "-o copy.json", "--variant A"])
def test_what_goes_with_an_edit_is_not_passed_over_in_silence(option):
    run("paper --template kl -n 1 -o p.json")
    assert "go with an edit" in run(f"edit p.json -q 1 {option}", status=2).stderr
