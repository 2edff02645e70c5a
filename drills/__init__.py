"""Exam drills for machine-learning courses. The names below are the public interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from drills.support.shadowing import refuse_shadows

refuse_shadows()

if TYPE_CHECKING:
    from drills.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `drills --help` does not pay for pydantic and Jinja.
        if name == "__all__" or not name.startswith("_"):
            public = import_module("drills.public")
            if name == "__all__" or name in public.__all__:
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module 'drills' has no attribute {name!r}")
