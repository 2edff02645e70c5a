"""Errors that users see as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class DrillsError(Exception):
    """A check or a file failed."""

    exit_status = 1


class UsageError(DrillsError):
    """The request itself is wrong."""

    exit_status = 2


class TemplateError(DrillsError):
    """A template cannot make a sound question."""


class DisagreementError(TemplateError):
    """The exact solver and the witness reached different values."""


class RenderError(DrillsError):
    """Some text cannot be set in the format asked for."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Says that `name` is not among `choices`, and which of them is nearest."""
    valid = sorted(choices)
    by_lower = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(name[:100].lower(), by_lower, n=1, cutoff=0)
    hint = f" The nearest is '{by_lower[nearest[0]]}'." if nearest else ""
    listing = f" Choose from: {', '.join(valid)}." if 1 < len(valid) <= 24 else ""
    return f"unknown {what} {name[:60]!r}.{hint}{listing}"
