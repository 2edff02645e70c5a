"""A pytest plugin that runs, for each fault, the tests that reach its line, until one fails."""

import ast
import gc
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import pytest
from _pytest.runner import runtestprotocol
from coverage import Coverage

from drills.support.parallel import in_parallel
from drills.support.rng import Rng
from drills.terminal.screen import tracked

from .faults import Fault, tree_of
from .planting import Program, modules_of

T = TypeVar("T")

Line = tuple[Path, int]
_HUNG = 20  # times the tests' own seconds
_HANGS = -1  # in place of a test's number


class Suite:
    """Prints the survivors. Only `seconds` of tests are tried on a fault, so some might have failed a later one."""

    def __init__(self, faults: Sequence[Fault], seconds: float) -> None:
        self._faults, self._budget = faults, seconds
        self._files = {fault.file for fault in faults}
        self._catches: Counter[int] = Counter()
        self.stopped = 0

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._tests = session.items
        modules_of("templates", "solvers")
        self._program = Program(modules_of("drills"))
        gc.freeze()
        self._seconds, self._reaching = _in_a_fork(self._surveyed)
        caught = in_parallel(self._is_caught, self._faults, tracked, "Planting faults", chunk=20)
        for fault, is_caught in zip(self._faults, caught, strict=True):
            self.stopped += is_caught
            if not is_caught:
                print(fault, file=sys.__stdout__, flush=True)
        return True

    def _surveyed(self) -> tuple[dict[int, float], dict[Line, set[int]]]:
        """Of the tests that pass: the seconds of each, and those that reach each line."""
        coverage, seconds = Coverage(data_file=None, include=[*map(str, self._files)]), {}
        with coverage.collect():
            for number, (test, following) in enumerate(zip_longest(self._tests, self._tests[1:])):
                self._program.forget(self._files)
                coverage.switch_context(str(number))
                start = time.process_time()
                if _passes(test, following):
                    seconds[number] = time.process_time() - start
        reaching: dict[Line, set[int]] = defaultdict(set)
        for file in self._files:
            for line, contexts in coverage.get_data().contexts_by_lineno(str(file)).items():
                reaching[file, line] = {*map(int, filter(None, contexts))} & seconds.keys()
        return seconds, reaching

    def _is_caught(self, fault: Fault) -> bool:
        numbers = self._within_budget({n for line in _lines_of(fault) for n in self._reaching[fault.file, line]})
        patience = _HUNG * (1 + sum(self._seconds[number] for number in numbers))
        catcher = _in_a_fork(lambda: self._first_failure(fault, numbers), patience) if numbers else None
        if catcher not in (None, _HANGS):
            self._catches[catcher] += 1
        return catcher is not None

    def _within_budget(self, numbers: Iterable[int]) -> list[int]:
        """First those that have caught a fault. Then the quickest, with a test's cases taken as ever slower."""
        cases: Counter[str] = Counter()
        costs, chosen, left = {}, [], self._budget
        for number in Rng("cases").shuffled(sorted(numbers)):
            cases[name := self._tests[number].nodeid.partition("[")[0]] += 1
            costs[number] = self._seconds[number] * cases[name] ** 0.5 / (1 + 10 * self._catches[number])
        for number in sorted(costs, key=costs.__getitem__):
            if left > 0:
                chosen.append(number)
                left -= self._seconds[number]
        return chosen

    def _first_failure(self, fault: Fault, numbers: Sequence[int]) -> int | None:
        self._program.forget()
        tests = [self._tests[number] for number in numbers]
        with self._program.planted(fault):
            runs = zip_longest(numbers, tests, tests[1:])
            return next((number for number, test, following in runs if not _passes(test, following)), None)


def _passes(test: pytest.Item, following: pytest.Item | None) -> bool:
    return not any(report.failed for report in runtestprotocol(test, log=False, nextitem=following))


def _lines_of(fault: Fault) -> Iterable[int]:
    """Those that a test must run to meet it."""
    if fault.constant:
        return (n.lineno for n in ast.walk(tree_of(fault.file)) if isinstance(n, ast.Name) and n.id == fault.constant)
    statement = next(node for node in reversed(fault.path) if isinstance(node, ast.stmt))
    return range(statement.lineno, fault.line + 1)


def _in_a_fork(job: Callable[[], T], seconds: float | None = None) -> Any:
    """So that nothing which a fault has touched outlives it."""
    results, sender = multiprocessing.Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            sender.send(job())
        finally:
            os._exit(0)
    sender.close()
    try:
        return results.recv() if results.poll(seconds) else _HANGS
    except EOFError:
        return _HANGS
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
