"""Errors that point an author to the file, the line and the givens."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from drills.authoring.givens import UnsuitableError
from drills.authoring.template import Template
from drills.support.errors import DrillsError, TemplateError
from drills.support.user_code import place_of, shown, summary


def file_of(template: type[Template]) -> Path:
    try:
        return Path(inspect.getfile(template))
    except (OSError, TypeError):
        return Path(template.__name__)  # defined in a notebook


def place(template: type[Template], *clues: str) -> str:
    """`file:line` of the first clue found in the class or its bases, else of the class."""
    sources = [source for owner in template.__mro__ if (source := _source(owner))]
    for clue in (*clues, "class "):
        for file, first, lines in sources:
            for number, line in enumerate(lines, first):
                if clue in line:
                    return f"{shown(file)}:{number}"
    return str(shown(file_of(template)))


def fault(template: Template, finding: str, *clues: str, kind: type[TemplateError] = TemplateError) -> TemplateError:
    return kind(f"{template.command()}: {finding} ({place(type(template), *clues)})")


@contextmanager
def blamed_on(template: Template, part: str, *clues: str, may_refuse: bool = False) -> Iterator[None]:
    """Turns a crash in an author's code into an error with the givens that reproduce it."""
    try:
        yield
    except DrillsError:
        raise
    except Exception as error:
        if may_refuse and isinstance(error, UnsuitableError):
            raise
        raise crash(type(template), template.command(), part, error, *clues) from error


def crash(template: type[Template], subject: str, part: str, error: Exception, *clues: str) -> TemplateError:
    where = place_of(error, file_of(template)) or place(template, *clues, f"def {part.rstrip(')')}")
    return TemplateError(f"{subject}: {part} raised {summary(error)} ({where})")


@cache
def _source(owner: type) -> tuple[Path, int, list[str]] | None:
    if not issubclass(owner, Template) or owner is Template:
        return None
    try:
        lines, first = inspect.getsourcelines(owner)
    except (OSError, TypeError):
        return None
    return file_of(owner), first, lines
