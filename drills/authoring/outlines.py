"""What two sets of givens must share to be the same amount of work."""

from typing import Any

from drills.authoring.blame import blamed_on
from drills.authoring.template import Template, givens_of

Outline = tuple[Any, ...]


def outline_of(template: Template) -> Outline:
    """Its choices, the sizes of its lists, which givens it has, and its own `workload`."""
    free = ("setting", *template.interchangeable)
    with blamed_on(template, "workload()"):
        return (
            *((n, _without_numbers(v)) for n, v in givens_of(template).items() if n not in free),
            template.workload(),
        )


def _without_numbers(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(len(row) if isinstance(row, tuple) else 0 for row in value)
    return value if value is None or isinstance(value, bool | str) else 0
