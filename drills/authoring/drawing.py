"""Draws from a template until it yields a sound question."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from drills.authoring import chosen_givens
from drills.authoring.asked import Asked
from drills.authoring.blame import blamed_on, crash, file_of, place
from drills.authoring.coincidences import has_coincidences
from drills.authoring.compose import compose, require_a_sound_key
from drills.authoring.declaration import forms_of, matching_form, profile_of
from drills.authoring.givens import UnsuitableError, require
from drills.authoring.outlines import Outline, outline_of
from drills.authoring.precision import UnfairError
from drills.authoring.skills import Deferred, ExhaustedError, Request
from drills.authoring.solved import Solved
from drills.authoring.template import Form, Template, givens_of
from drills.model.question import Question, exposure, identity, revealed_by
from drills.support.errors import DrillsError, TemplateError, UsageError
from drills.support.rng import Rng
from drills.support.schema import describe

TRIES = 500
_SEARCHES = 3000  # for givens with another student's amount of work; such a draw is not solved, and costs little
_PATIENCE = 5  # with coincidences, since some forms always have one
_COINCIDENCE = "two of its quantities happen to be equal"
_REPEAT = "the paper already has these givens"
_GIVEAWAY = "it would give away another question's answer, or that one its own"


class TemplateSkill:
    def __init__(self, source: type[Template] | Deferred[type[Template]]) -> None:
        self._source = source
        self.profile = source.profile if isinstance(source, Deferred) else profile_of(source)
        self._undrawable: set[tuple[str, str, str]] = set()
        self._never_fair: set[tuple[str, str, str]] = set()
        self._known: dict[tuple[str, bool], Solved] = {}
        self._models: dict[str, tuple[Form | None, Outline | None]] = {}

    @cached_property
    def template(self) -> type[Template]:
        return self._source.load() if isinstance(self._source, Deferred) else self._source

    @property
    def file(self) -> Path:
        return file_of(self.template)

    @cached_property
    def capacity(self) -> float:
        if not self.template.few_questions:
            return math.inf
        forms = forms_of(self.template)
        drawn = (t for form in forms for t in self._candidates(Rng("capacity"), Request("mcq"), form, None))
        return max(len({identity(template.id, template.givens()) for template in drawn}), 1) / 2

    def question(self, rng: Rng, request: Request) -> Question:
        form, outline = self._model(request.like) if request.like else (None, None)
        form = self._form(rng, request, form)
        task = form.id, request.type, repr(request.givens)
        unfair = False
        for template in self._candidates(rng, request, form, outline) if task not in self._undrawable else ():
            try:
                return self._sound_question(template, form, rng, request, clip=task in self._never_fair)
            except UnsuitableError as reason:
                request.rejected[str(reason)] += 1
                unfair |= isinstance(reason, UnfairError)
        if unfair:  # its range is cut to what can be had, and `check` says how often that fails a student
            self._never_fair.add(task)
            return self.question(rng, request)
        if request.rejected.keys() & {_REPEAT, _GIVEAWAY} or not self._state_a_question(request.givens):
            raise self._failure(request)
        self._undrawable.add(task)
        return chosen_givens.solve(self.template, request.givens, type=request.type, rng=rng)[0]

    def _failure(self, request: Request) -> DrillsError:
        id, reason = self.template.id, request.rejected.most_common(1)[0][0].rstrip(".")
        if request.rejected.keys() & {_REPEAT, _GIVEAWAY}:
            cause = " that keeps the other questions' answers hidden" * (_REPEAT not in request.rejected)
            return ExhaustedError(f"{id} has no further question to give{cause}.")
        if request.givens:
            return UsageError(f"{id}: no draw goes with these givens, mostly because: {reason}.")
        finding = f"none of {TRIES} draws succeeded, mostly because: {reason}."
        return TemplateError(f"{id}: {finding} ({place(self.template, 'def draw')})")

    def _state_a_question(self, givens: Mapping[str, Any]) -> bool:
        """Pinned givens that no draw goes with may still be a whole question, as `solve` would take them."""
        try:
            self.template(**givens)
        except ValidationError:
            return False
        return bool(givens)

    def _form(self, rng: Rng, request: Request, like: Form | None) -> Form:
        forms = {form.id: form for form in forms_of(self.template)}
        fitting = [forms[offer.id] for offer in request.forms_among(self.profile)]
        return like if like and like in fitting else rng.choice(fitting) if len(fitting) > 1 else fitting[0]

    def _model(self, like: Question) -> tuple[Form | None, Outline | None]:
        """Nothing, if the template has changed since that question was set and no longer takes its givens."""
        if like.identity not in self._models:
            try:
                template = self.template(**like.givens)
                self._models[like.identity] = matching_form(template), outline_of(template)
            except ValidationError:
                self._models[like.identity] = None, None
        return self._models[like.identity]

    def _candidates(self, rng: Rng, request: Request, form: Form, outline: Outline | None) -> Iterator[Template]:
        """Fresh givens first, then those that the request would rather avoid, and last those of another size."""
        avoided: list[Template] = []
        unlike: list[Template] = []
        drawn, choices = 0, iter(self.template.first_choices(rng, revealed_by(request.forbid)))
        while drawn - len(unlike) < TRIES and len(unlike) < _SEARCHES:
            drawn += 1
            with _counting_rejection(request):
                template = self.draw(rng, form, request.givens, next(choices, None))
                if outline and outline_of(template) != outline:
                    unlike.append(template)
                elif self._admitted(template, request) in request.avoid:
                    avoided.append(template)
                else:
                    yield template
        yield from avoided
        for template in unlike[:TRIES]:
            with _counting_rejection(request):
                self._admitted(template, request)
                yield template

    @staticmethod
    def _admitted(template: Template, request: Request) -> str:
        """Its identity."""
        numbers = identity(template.id, template.givens()) if request.forbid or request.avoid else ""
        require(numbers not in request.forbid, _REPEAT)
        with blamed_on(template, "vet()", may_refuse=True):
            require(request.forbid.isdisjoint(exposure(template.reveals(), template.hinges_on())), _GIVEAWAY)
            template.vet()
        return numbers

    def draw(self, rng: Rng, form: Form, pins: Mapping[str, Any], chosen: Template | None = None) -> Template:
        try:
            drawn = chosen or (self.template.draw(rng, form) if self.template.forms else self.template.draw(rng))
            if not isinstance(drawn, self.template):
                raise TypeError(f"it must return cls(...), not a {type(drawn).__name__}")
            drawn = self.template(**givens_of(drawn) | dict(pins)) if pins else drawn
            own = matching_form(drawn)
        except ValidationError as error:
            raise UnsuitableError(describe(error, self.template)) from error
        except UnsuitableError:
            raise
        except Exception as error:
            raise crash(self.template, self.template.id, "draw()", error) from error
        match = f", since '{own.id}' comes first and they match it" if own else ""
        require(own is form or (pins and own is None), f"the givens are not of the form '{form.id}'{match}")
        return drawn

    def _solved(self, template: Template, clip: bool) -> Solved:
        """A template with few questions meets the same givens again and again, and deriving a formula is slow."""
        if not template.few_questions:
            return Solved(template, chosen=clip)
        name = template.command(), clip
        if name not in self._known:
            self._known[name] = Solved(template, chosen=clip)
        return self._known[name]

    def _sound_question(self, template: Template, form: Form, rng: Rng, request: Request, *, clip: bool) -> Question:
        solved = self._solved(template, clip)
        request.verify(solved)  # before any rejection, so that a faulty solver is never redrawn away
        asked = Asked(solved)
        require_a_sound_key(asked)
        require(len(asked.mistakes) >= 2, "fewer than two mistakes give a wrong answer")
        offer = self.profile.form(form.id)
        if request.rejected[_COINCIDENCE] < _PATIENCE:
            require(not has_coincidences(solved, request.type, offer), _COINCIDENCE)
        return compose(asked, request.type, rng, offer)


@contextmanager
def _counting_rejection(request: Request) -> Iterator[None]:
    try:
        yield
    except UnsuitableError as reason:
        request.rejected[str(reason)] += 1
