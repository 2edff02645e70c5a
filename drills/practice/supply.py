"""Questions made and witnessed in the background, so that a student never waits for torch."""

import importlib
import secrets
from collections.abc import Callable, Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from drills.authoring.skills import Request, Task
from drills.authoring.solved import Solved
from drills.model.question import Question
from drills.render.plain import to_plain
from drills.support.rng import Rng

T = TypeVar("T")

_TRIES_FOR_A_FACT = 40
_WORKER = ThreadPoolExecutor(max_workers=1)  # for every student, since witnesses are not made to run side by side


def in_turn(job: Callable[[], T]) -> T:
    """For whatever runs a template."""
    return _WORKER.submit(job).result()


def load_ahead(modules: Sequence[str]) -> None:
    """What the witnesses will need, in the background."""
    for module in modules:
        _WORKER.submit(importlib.import_module, module)


@dataclass(frozen=True)
class Drawn:
    """A question that may be shown. Its key may not be used until `draws` are verified."""

    task: Task
    question: Question
    draws: list[Solved]


class Supply:
    def __init__(self, seed: str | None) -> None:
        self.seed = secrets.token_hex(16) if seed is None else seed
        self._jobs: list[Future[Any]] = []
        self._ordered = 0
        self._seen: set[str] = set()

    def order(self, task: Task, forbid: Set[str] = frozenset(), about: Set[str] = frozenset()) -> Future[Drawn]:
        """`about` are facts, one of which it should state if it can."""
        self._ordered += 1
        return self._submit(partial(self._draw, task, forbid, about, Rng(self.seed, "practice", self._ordered)))

    def avoid(self, question: Question) -> None:
        self._seen.add(question.identity)

    def verify(self, drawn: Drawn) -> Future[None]:
        def verify_all() -> None:
            for solved in drawn.draws:
                solved.verify()

        return self._submit(verify_all)

    def close(self) -> None:
        for job in self._jobs:
            job.cancel()

    def _submit(self, work: Callable[[], T]) -> Future[T]:
        job = _WORKER.submit(work)
        self._jobs = [*(each for each in self._jobs if not each.done()), job]
        return job

    def _draw(self, task: Task, forbid: Set[str], about: Set[str], rng: Rng) -> Drawn:
        draws: list[Solved] = []
        request = Request(task.type, task.form.id, forbid=forbid, avoid=self._seen, verify=draws.append)
        for _ in range(_TRIES_FOR_A_FACT):
            question = task.skill.question(rng, request)
            if not about or about & question.rules_out:
                break
        self.avoid(question)
        for text in (question.stem, *(text for part in question.parts for text in (part.prompt, *part.options))):
            to_plain(text)  # fills the parsers' caches ahead of time
        return Drawn(task, question, draws)
