"""One set of givens with its exact solution, and the witness's check of it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from drills.answers.kind import Answer, Decimal
from drills.authoring import wording
from drills.authoring.blame import blamed_on, fault
from drills.authoring.template import Claim, Mistake, Quantities, Template
from drills.support.errors import DisagreementError
from drills.support.values import Value, agree, plain, spelled

_MOST_PLACES_IN_STEPS = 12


def _named(result: Any) -> Quantities:
    return result if isinstance(result, Mapping) else {"answer": result}


class Solved:
    def __init__(self, template: Template, kind: Answer | None = None) -> None:
        self.template = template
        with blamed_on(template, "solve()", may_refuse=True):
            self.kind = kind or template.answer_kind()
            self.quantities = _named(template.solve())
        self.value = self.exact("answer")

    def verify(self) -> None:
        """Raises unless the witness confirms the answer and all else that it or a claim speaks of."""
        if not self.template.has_witness():
            return
        witnessed = self.witnessed
        for name in ("answer", *(claim.quantity for claim in self.claims)):
            if name not in witnessed:
                raise fault(self.template, f"witness() gives no '{name}'.", "def witness")
        for name, value in witnessed.items():
            if not agree(self.exact(name), value):
                values = f"the solver gives {spelled(self.exact(name))}, the witness {spelled(value)}"
                finding = f"the solver and the witness disagree on '{name}': {values}."
                raise fault(self.template, finding, "def solve", kind=DisagreementError)

    @cached_property
    def witnessed(self) -> dict[str, Value]:
        """Empty without a witness."""
        with blamed_on(self.template, "witness()"):
            found = _named(self.template.witness()) if self.template.has_witness() else {}
            return {name: plain(value) for name, value in found.items()}

    def exact(self, name: str) -> Value:
        if name not in self.quantities:
            raise fault(self.template, f"solve() gives no '{name}'.", "def solve")
        with blamed_on(self.template, f"reading '{name}'", "def solve"):
            return plain(self.quantities[name])

    @cached_property
    def key(self) -> Any:
        """The answer as printed, or None where it is not of the declared kind."""
        return self.kind.settle(self.value)

    @cached_property
    def declared_mistakes(self) -> list[Mistake]:
        """Every mistake that leads to an answer, with that answer as printed."""
        with blamed_on(self.template, "mistakes()"):
            return [
                Mistake(mistake.id, self.fill(mistake.message), value)
                for mistake in self.template.mistakes()
                if mistake.value is not None and (value := self.kind.settle(plain(mistake.value))) is not None
            ]

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """Those that these givens expose."""
        return [m for m in self.declared_mistakes if self.key is None or not self.kind.accepts(self.key, m.value)]

    @cached_property
    def claims(self) -> list[Claim]:
        with blamed_on(self.template, "claims()"):
            return list(self.template.claims())

    @cached_property
    def steps(self) -> list[str]:
        steps = self.template.steps
        with blamed_on(self.template, "the steps", "steps ="):
            return wording.fill_steps([steps] if isinstance(steps, str) else steps, self._names, self._places)

    def fill(self, source: str, **extra: Any) -> str:
        opening = source.strip().partition("\n")[0][:40]
        with blamed_on(self.template, f"the text {opening!r}", opening.partition("\\")[0]):
            return wording.fill(source, {**self._names, **extra}, self._places)

    @property
    def _places(self) -> int:
        return min(self.kind.places, _MOST_PLACES_IN_STEPS) if isinstance(self.kind, Decimal) else 3

    @cached_property
    def _names(self) -> dict[str, Any]:
        return {"this": self.template, **dict(iter(self.template)), **self.quantities}
