"""Runs a Python file that a user has named, and says where in it something went wrong."""

import hashlib
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from drills.support.errors import DrillsError, TemplateError, UsageError, unknown


def import_file(file: Path) -> ModuleType:
    """Under a name of its own, so that it displaces no other module. It can import the files beside it."""
    name = f"drills_user_{hashlib.sha256(str(file).encode()).hexdigest()[:12]}"
    if not file.is_file():
        raise DrillsError(f"{file} is not a Python file.")
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    with running(file, "loading it"):
        # Not through the import system, whose cached copy can outlive an edit made within the same second.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module


@contextmanager
def running(file: Path, doing: str) -> Iterator[None]:
    """What the code prints goes to stderr, where it cannot spoil a result."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except DrillsError:
        raise
    except (Exception, SystemExit) as error:
        raise TemplateError(f"{place_of(error, file) or shown(file)}: {doing} raised {summary(error)}") from error


def place_of(error: BaseException, file: Path) -> str | None:
    """`file:line` of the innermost call within the folder of `file`."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{shown(Path(error.filename))}:{error.lineno}"
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == file.parent
    ]
    return f"{shown(Path(frames[-1].filename))}:{frames[-1].lineno}" if frames else None


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


def shown(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def named_callable(reference: str) -> tuple[Path, Callable[[], object]]:
    """From `FILE.py:NAME`."""
    file_name, _, name = reference.rpartition(":")
    if not file_name.endswith(".py"):
        raise UsageError(f"write the model as FILE.py:NAME, not {reference!r}.")
    file = Path(file_name).resolve()
    module = import_file(file)
    callables = {name: value for name, value in vars(module).items() if callable(value) and not name.startswith("_")}
    if name not in callables:
        own = [name for name, value in callables.items() if getattr(value, "__module__", "") == module.__name__]
        raise UsageError(f"{file_name}: {unknown('class or function', name, own)}")
    return file, callables[name]
