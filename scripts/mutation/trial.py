"""One template against each fault in what its solver runs."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any, NoReturn

from drills.answers.formula import Formula
from drills.audit.sharing import code_run
from drills.authoring.asked import Asked
from drills.authoring.drawing import TemplateSkill
from drills.authoring.skills import Request
from drills.authoring.solved import Solved
from drills.authoring.template import Template, with_state
from drills.support.errors import DisagreementError
from drills.support.rng import Rng

from .faults import Fault, faults_in
from .planting import Constant, Program, with_inner_functions

_PATIENCE = 0.2  # CPU seconds, beyond a few times what the sound code takes, after which a faulty solver has hung


class Outcome(Enum):
    """From the least telling to the worst. A fault's is the worst over the draws."""

    HARMLESS = "change nothing that is printed"
    CRASHES = "crash or hang, and so print nothing"
    RESTATES = "change a constant that the question states and the witness reads, so that the key is still right"
    REWORDS = "change the setup's wording, which no witness reads, but no key, part or claim"
    STOPPED = "are stopped by the witness"
    SURVIVES = "get past the witness"

    def __lt__(self, other: "Outcome") -> bool:
        return [*Outcome].index(self) < [*Outcome].index(other)


@dataclass(frozen=True)
class Result:
    template: str
    fault: str
    outcome: Outcome
    command: str = ""  # for `drills solve`: the draw that shows it
    change: str = ""  # what is then printed


@dataclass(frozen=True)
class Printed:
    setup: str
    texts: list[str]  # the prompts and the claims
    keys: dict[str, Asked]

    @classmethod
    def of(cls, solved: Solved) -> "Printed":
        keys = {name: Asked(solved, name) for name in solved.asks}
        texts = [asked.prompt for asked in keys.values()]
        for claim in solved.own_claims:
            keys[claim.quantity] = Asked(solved, claim.quantity, claim.kind)
            texts += [solved.fill(each, value="") for each in (claim.text, claim.opposite)]
        return cls(solved.setup, texts, keys)

    def change_from(self, sound: "Printed") -> str:
        """The first key, part or claim that is new. One that is no longer asked is none."""
        keys = (f"{name} = {new.key}" for name, new in self.keys.items() if not _is_same(sound.keys.get(name), new))
        return next(keys, "") or next((text for text in self.texts if text not in sound.texts), "")


def _is_same(old: Asked | None, new: Asked) -> bool:
    """A formula may be written in another way."""
    if old and isinstance(old.kind, Formula) and new.key:
        return old.kind.accepts(old.key, new.key)
    return old is not None and old.key == new.key


class Draw:
    """Givens that made a question, and the code that their solver and their witness run."""

    def __init__(self, solved: Solved, program: Program) -> None:
        self._solved, self._program = solved, program
        self._sound = Printed.of(solved)
        start = time.process_time()
        self.solver = _Reach(solved.template, lambda template: template.solve(), program)
        self._witness = _Reach(solved.template, solved.errand.run, program)
        self._patience = _PATIENCE + 3 * (time.process_time() - start)

    @property
    def command(self) -> str:
        return self._solved.template.command()

    def outcome(self, fault: Fault) -> tuple[Outcome, str]:
        is_shared = fault in self._witness
        files = self.solver.files | self._witness.files if is_shared else self.solver.files
        self._program.forget(files)
        try:
            with _limited(self._patience), self._program.planted(fault):
                return self._judged(Solved(with_state(self._solved.template)), is_shared)
        except (Exception, _Hung):
            return Outcome.CRASHES, ""
        finally:
            self._program.forget(files)

    def _judged(self, faulty: Solved, is_shared: bool) -> tuple[Outcome, str]:
        printed = Printed.of(faulty)
        change, is_reworded = printed.change_from(self._sound), printed.setup != self._sound.setup
        if not (change or is_reworded):
            return Outcome.HARMLESS, ""
        if not is_shared and faulty.errand == self._solved.errand:
            faulty.witnessed = self._solved.witnessed  # the fault cannot reach it, and it is the slow part
        try:
            faulty.verify()
        except DisagreementError:
            return Outcome.STOPPED, change
        if is_reworded and is_shared:
            return Outcome.RESTATES, change
        return Outcome.SURVIVES if change else Outcome.REWORDS, change


class _Reach:
    """The functions that a call runs, with the constants that they name."""

    def __init__(self, template: Template, call: Callable[[Template], object], program: Program) -> None:
        program.forget()
        functions = code_run(template, call)
        self._functions = {(Path(code.co_filename), code.co_firstlineno) for code in functions}
        inner = (each for code in functions for each in with_inner_functions(code))
        self._constants: set[Constant] = {constant for code in inner for constant in program.constants_of(code)}
        self.files = {file for file, _ in (*self._functions, *self._constants) if file in program}

    def __contains__(self, fault: Fault) -> bool:
        if fault.function is None:
            return (fault.file, fault.constant) in self._constants
        first = [*getattr(fault.function, "decorator_list", ()), fault.function][0]
        return (fault.file, first.lineno) in self._functions


def trial(skill: TemplateSkill, program: Program, draws_a_form: int, seed: str, most: int | None) -> list[Result]:
    """With `most`, a sample of that many faults."""
    draws = [Draw(solved, program) for solved in _drawn(skill, draws_a_form, seed)]
    files = sorted({file for draw in draws for file in draw.solver.files})
    faults = [fault for file in files for fault in faults_in(file) if any(fault in draw.solver for draw in draws)]
    return [_result(skill.profile.id, fault, draws) for fault in Rng(seed).shuffled(faults)[:most]]


def _result(id: str, fault: Fault, draws: list[Draw]) -> Result:
    worst = Result(id, str(fault), Outcome.HARMLESS)
    for draw in (draw for draw in draws if fault in draw.solver):
        outcome, change = draw.outcome(fault)
        if worst.outcome < outcome:
            worst = Result(id, str(fault), outcome, draw.command, change)
    return worst


def _drawn(skill: TemplateSkill, draws_a_form: int, seed: str) -> Iterator[Solved]:
    for form in skill.profile.forms:
        for number in range(draws_a_form):
            seen: list[Solved] = []
            request = Request(form.types[number % len(form.types)], form.id, verify=seen.append)
            skill.question(Rng(seed, skill.profile.id, form.id, str(number)), request)
            seen[-1].verify()
            yield seen[-1]


class _Hung(BaseException):
    """No solver's `except` may catch it."""


@contextmanager
def _limited(seconds: float) -> Iterator[None]:
    def interrupt(*_: Any) -> NoReturn:
        raise _Hung

    signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
