"""Draws from a template until it yields a sound question."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from drills.answers.kind import Decimal
from drills.authoring.blame import crash, fault, file_of, place
from drills.authoring.compose import compose
from drills.authoring.declaration import profile_of
from drills.authoring.givens import UnsuitableError, require
from drills.authoring.precision import vagueness
from drills.authoring.skills import ExhaustedError, Request
from drills.authoring.solved import Solved
from drills.authoring.template import Template
from drills.model.question import Question, identity
from drills.support.errors import TemplateError
from drills.support.rng import Rng
from drills.support.schema import describe
from drills.support.values import spelled

TRIES = 500
_REPEAT = "the paper already has these givens"


class TemplateSkill:
    def __init__(self, template: type[Template]) -> None:
        self.template = template
        self.profile = profile_of(template)

    @property
    def file(self) -> Path:
        return file_of(self.template)

    @cached_property
    def capacity(self) -> float:
        if not self.template.few_questions:
            return math.inf
        drawn = self._candidates(Rng("capacity"), Request("mcq"))
        return max(len({identity(template.id, template.givens()) for template in drawn}), 1) / 2

    def question(self, rng: Rng, request: Request) -> Question:
        for template in self._candidates(rng, request):
            with _counting_rejection(request):
                return _sound_question(template, rng, request)
        if _REPEAT in request.rejected:
            raise ExhaustedError(f"{self.template.id} has no further question to give.")
        reason = request.rejected.most_common(1)[0][0]
        finding = f"none of {TRIES} draws succeeded, mostly because: {reason.rstrip('.')}."
        raise TemplateError(f"{self.template.id}: {finding} ({place(self.template, 'def draw')})")

    def _candidates(self, rng: Rng, request: Request) -> Iterator[Template]:
        """Fresh givens first, then those that the request would rather avoid."""
        avoided = []
        for _ in range(TRIES):
            with _counting_rejection(request):
                template = self._draw(rng)
                numbers = identity(template.id, template.givens())
                require(numbers not in request.forbid, _REPEAT)
                if numbers in request.avoid:
                    avoided.append(template)
                else:
                    yield template
        yield from avoided

    def _draw(self, rng: Rng) -> Template:
        try:
            drawn = self.template.draw(rng)
            if not isinstance(drawn, self.template):
                raise TypeError(f"it must return cls(...), not a {type(drawn).__name__}")
        except ValidationError as error:
            raise UnsuitableError(describe(error, self.template)) from error
        except UnsuitableError:
            raise
        except Exception as error:
            raise crash(self.template, self.template.id, "draw()", error) from error
        return drawn


@contextmanager
def _counting_rejection(request: Request) -> Iterator[None]:
    try:
        yield
    except UnsuitableError as reason:
        request.rejected[str(reason)] += 1


def _sound_question(template: Template, rng: Rng, request: Request) -> Question:
    solved = Solved(template)
    request.verify(solved)  # before any rejection, so that a faulty solver is never redrawn away
    _require_sound(solved)
    return compose(solved, request.type, rng)


def _require_sound(solved: Solved) -> None:
    kind, key = solved.kind, solved.key
    require(not isinstance(solved.value, float), "the answer is infinite")
    if key is None or not (kind.possible(key) or kind.possible(solved.value)):
        raise fault(solved.template, f"the answer {spelled(solved.value)} is not a {kind}.", "answer =")
    if isinstance(kind, Decimal) and (reason := vagueness(solved, kind)):
        raise UnsuitableError(reason)
    require(len(solved.mistakes) >= 2, "fewer than two mistakes give a wrong answer")
