"""Finds code that both the solver and the witness run. A fault in it would pass both."""

import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from drills.authoring.solved import Solved
from drills.authoring.template import Template, with_state
from drills.support import search
from drills.support.shadowing import HOME, SIBLINGS

_LIBRARIES = tuple(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib"))


def code_of_both(solved: Solved) -> tuple[set[CodeType], set[CodeType]]:
    """The author's functions that the solver runs, and those that the witness runs."""
    return code_run(solved.template, lambda t: t.solve()), code_run(solved.template, solved.errand.run)


def code_run(template: Template, call: Callable[[Template], object]) -> set[CodeType]:
    ran: set[CodeType] = set()

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code not in ran and _is_an_author_s(frame.f_code.co_filename):
            ran.update([frame.f_code, *_cached_functions(frame, type(template))])

    fresh, before = with_state(template), sys.getprofile()
    sys.setprofile(note)
    try:
        call(fresh)
    finally:
        sys.setprofile(before)
    return {code for code in ran if not code.co_name.startswith("<") or code.co_name == "<lambda>"}


def _cached_functions(frame: FrameType, template: type[Template]) -> list[CodeType]:
    """Those that the code names. Their cache may answer without running them."""
    names = frame.f_code.co_names
    modules = [value for name in names if isinstance(value := frame.f_globals.get(name), type(sys))]
    scopes = [frame.f_globals, *(vars(module) for module in modules), *map(vars, template.__mro__)]
    found = []
    for value in (scope[name] for scope in scopes for name in names if name in scope):
        with suppress(AttributeError):
            function = value.func if isinstance(value, cached_property) else value.cache_info and value.__wrapped__
            found.append(function.__code__)
    return [code for code in found if _is_an_author_s(code.co_filename)]


@cache
def _is_an_author_s(filename: str) -> bool:
    path = Path(filename).resolve()
    if filename == search.__file__ or any(path.is_relative_to(HOME / name) for name in SIBLINGS):
        return True
    return not filename.startswith("<") and not any(map(path.is_relative_to, (HOME / "drills", *_LIBRARIES)))
