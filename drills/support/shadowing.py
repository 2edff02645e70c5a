"""Keeps a script's own `solvers.py` or the like from being run in place of ours."""

from importlib.util import find_spec
from pathlib import Path

HOME = Path(__file__).resolve().parents[2]
SIBLINGS = ("templates", "solvers", "bank")


def refuse_shadows() -> None:
    for name in SIBLINGS:
        spec = find_spec(name)  # locates the module without running it
        if spec and spec.origin and Path(spec.origin).resolve().parent != HOME / name:
            raise ImportError(
                f"{spec.origin} is in the way: drills needs the name '{name}' for a module of its own. "
                "Rename it, or run your script from another folder."
            )
