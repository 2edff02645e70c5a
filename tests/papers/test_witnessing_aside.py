"""One paper's witnesses run in a second process, and still stop it."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support import DRILLS, ROOT

pytestmark = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2, reason="needs two cores on Linux"
)

TEMPLATE = '''
import os
from drills import Mistake, Template, Whole

MAKER = os.getpid()


class Double(Template):
    """Twice a number."""

    id = "double"
    topic = "sums"
    answer = Whole()
    setup = "Take <<n>>."
    ask = "What is twice that?"
    steps = ["It is <<answer>>."]
    n: int

    @classmethod
    def draw(cls, rng):
        return cls(n=rng.integer(5, 900))

    def solve(self):
        return {solution}

    def witness(self):
        is_aside = os.getpid() != MAKER
        return {witness}

    def mistakes(self):
        return [Mistake("same", "You kept it.", self.n), Mistake("square", "You squared it.", self.n**2)]
'''


def paper(solution, witness):
    Path("double.py").write_text(TEMPLATE.format(solution=solution, witness=witness))
    command = [*DRILLS, *["paper", "--from", "double.py", "--template", "double", "--type", "nat", "-n", "2", "--pdf"]]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)


@pytest.mark.parametrize(
    "witness", ["self.n + self.n if is_aside else 0", "os._exit(1) if is_aside else self.n + self.n"]
)
def test_the_second_process_confirms_the_keys_and_its_death_loses_nothing(witness):
    assert paper("2 * self.n", witness).returncode == 0
    assert Path("paper-1.pdf").exists()


@pytest.mark.parametrize(
    ("solution", "witness", "finding"),
    [
        ("3 * self.n", "self.n + self.n", "disagree"),
        ("self.n / 7000", "self.n + self.n", "disagree"),  # and not what goes wrong with that key afterwards
        ("2 * self.n", "1 / 0", "witness() raised ZeroDivisionError"),
    ],
)
def test_nothing_is_saved_or_shown_until_the_witness_agrees(solution, witness, finding):
    result = paper(solution, witness)
    assert (result.returncode, result.stdout) == (1, "")
    assert finding in result.stderr and "double.py:" in result.stderr
    assert not [*Path().glob("paper-*")]
