"""Runs a template's solver under an observer."""

from collections.abc import Mapping
from typing import Any

from drills.authoring.template import Template, givens_of, with_state
from drills.authoring.working import by_name
from drills.support.observed import Observer
from drills.support.values import map_cells


def observed_run(template: Template, observer: Observer) -> Mapping[str, Any]:
    """The quantities that were reached. Values that the author never met may stop a solver in any way."""
    givens = {name: map_cells(observer.given, value) for name, value in givens_of(template).items()}
    try:
        with observer.watching():
            return by_name(with_state(template, **givens, _observer=observer).solve(), template.sought)
    except Exception:
        return {}
