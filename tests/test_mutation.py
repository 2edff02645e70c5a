"""The measure of the witnesses can tell a good one from one that copies its solver."""

import importlib.util
import sys
from pathlib import Path

import pytest

from drills.authoring.drawing import TemplateSkill
from scripts.mutation.faults import faults_in
from scripts.mutation.planting import Program
from scripts.mutation.trial import Outcome, trial

SOURCE = '''
from drills import Mistake, Template, Whole

LEGS = 4


def legs_of(n):
    return LEGS * n


class Legs(Template):
    """The legs of some tables."""

    id = "legs"
    topic = "sums"
    answer = Whole()
    setup = "There are <<n>> tables."
    ask = "How many legs have they?"
    steps = ["They have <<answer>>."]
    n: int

    @classmethod
    def draw(cls, rng):
        return cls(n=rng.integer(5, 900))

    def solve(self):
        return legs_of(self.n)

    def witness(self):
        return {witness}

    def mistakes(self):
        return [Mistake("same", "You counted tables.", self.n), Mistake("pairs", "You counted pairs.", 2 * self.n)]
'''


def loaded(source, monkeypatch):
    file = Path("legs.py").resolve()
    file.write_text(source)
    spec = importlib.util.spec_from_file_location("legs", file)
    monkeypatch.setitem(sys.modules, "legs", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("witness", "of_the_constant", "of_the_operator"),
    [
        ("sum([self.n] * 4)", Outcome.STOPPED, Outcome.STOPPED),
        ("sum([self.n] * LEGS)", Outcome.SURVIVES, Outcome.STOPPED),
        ("legs_of(self.n)", Outcome.SURVIVES, Outcome.SURVIVES),
    ],
)
def test_a_fault_survives_in_just_what_the_witness_shares(witness, of_the_constant, of_the_operator, monkeypatch):
    module = loaded(SOURCE.format(witness=witness), monkeypatch)
    results = trial(TemplateSkill(module.Legs), Program([module]), 2, "1", None)
    outcomes = {result.fault.partition(": ")[2]: result.outcome for result in results}
    assert outcomes == {"`4` as `5`": of_the_constant, "`LEGS * n` as `LEGS / n`": of_the_operator}
    assert module.legs_of(3) == 12


def test_each_kind_of_fault_is_planted(monkeypatch):
    module = loaded("def f(a, b):\n    return pow(a, b) + 1 if a < b else 0.5\n", monkeypatch)
    program, values = Program([module]), []
    for fault in faults_in(Path(module.__file__)):
        with program.planted(fault):
            values.append([module.f(2, 3), module.f(2, 2)])
    assert sorted(values) == [[0.5, 0.5], [7, 0.5], [9, 1], [9, 5], [10, 0.5], [10, 0.5]]
