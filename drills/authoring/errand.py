"""What a witness is told beside the givens. It holds nothing of the solver's, and can be sent to another process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from drills.authoring.template import Template
from drills.authoring.working import by_name
from drills.support.values import Value, plain


@dataclass(frozen=True)
class Errand:
    sought: str
    options: Sequence[str] | None  # the texts of a choice, for a witness that picks among them
    points: Mapping[str, Sequence[Sequence[int | float]]]  # at which to work each formula

    def run(self, template: Template) -> dict[str, Value]:
        found = template.witness() if self.options is None else template.witness(self.options)
        return {name: plain(self._at_its_points(name, value)) for name, value in by_name(found, self.sought).items()}

    def _at_its_points(self, name: str, witnessed: Any) -> Any:
        if name not in self.points:
            return witnessed
        return [witnessed(*point) if callable(witnessed) else witnessed for point in self.points[name]]
