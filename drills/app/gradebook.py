"""A class's marks in the instructor's own gradebook."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from drills.app.classes import check_names
from drills.app.watching import LOGGED, Watcher
from drills.classroom.results import Results
from drills.support.errors import DrillsError, UsageError
from drills.support.writing import write_files

if TYPE_CHECKING:
    from drills.classroom.gradebook.filling import Filled

_LARGEST_MAXIMUM = 1_000_000


@dataclass(frozen=True)
class Request:
    export: Path
    column: str
    new_column: bool = False
    scale: bool = False
    out_of: float | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.out_of is not None and not 0 < self.out_of <= _LARGEST_MAXIMUM:
            raise UsageError(f"--out-of takes a number above 0, up to {_LARGEST_MAXIMUM:,}.")


def requested(
    export: Path | None,
    column: str | None,
    output: Path | None,
    new_column: bool,
    scale: bool,
    out_of: float | None,
    encoding: str | None,
) -> Request | None:
    """From the options of `grade`."""
    if export is None:
        if column is not None or new_column or scale or out_of is not None:
            raise UsageError("--column, --new-column, --scale and --out-of need a --gradebook.")
        return None
    if column is None or output is None:
        raise UsageError("--gradebook needs the --column for the marks, and -o for the filled file.")
    return Request(export, column, new_column, scale, out_of, encoding)


def save_gradebook(
    results: Results,
    export: str | Path,
    column: str,
    path: str | Path,
    *,
    new_column: bool = False,
    scale: bool = False,
    out_of: float | None = None,
    encoding: str | None = None,
    force: bool = False,
) -> "Filled":
    """Writes `export` to `path`, with the final marks in `column`."""
    request = Request(Path(export), column, new_column, scale, out_of, encoding)
    return fill_gradebook(results, request, Path(path), force=force, watcher=LOGGED)


def fill_gradebook(results: Results, request: Request, path: Path, *, force: bool, watcher: Watcher) -> "Filled":
    from drills.classroom.gradebook.account import account
    from drills.classroom.gradebook.columns import column_for, maximum_for
    from drills.classroom.gradebook.editing import edited
    from drills.classroom.gradebook.filling import fill
    from drills.classroom.gradebook.reading import read_export

    check_names(results, path, None)
    if not results.total:
        raise DrillsError("every question is dropped, so there are no marks for the gradebook.")
    export = read_export(request.export, request.encoding)
    column = column_for(export, request.column, new=request.new_column)
    if request.out_of is None:
        out_of = maximum_for(export, column, results.total, scale=request.scale)
    else:
        out_of = Fraction(str(request.out_of))
    filled = fill(results, export, column, out_of)
    filled.moves = write_files({path: edited(export, column, filled.entries, path)}, force=force, private=[path])
    for line in account(filled, export, results.total, path):
        watcher.note(line)
    return filled
