"""Grading a class, and the files that come of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from drills.app.saving import earlier_path, regrade_path
from drills.app.watching import LOGGED, Watcher
from drills.classroom.results import Results
from drills.papers.paper import Paper, current_paper
from drills.support.errors import DrillsError, UsageError
from drills.support.numbers import counted
from drills.support.writing import Moves, write_files

if TYPE_CHECKING:
    from drills.classroom.feedback import Delivery
    from drills.classroom.tables import Source


def grade_class(
    paper: Paper | str | Path,
    answers: str | Path,
    *,
    regrade: str | Path | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    watcher: Watcher = LOGGED,
) -> Results:
    """For a paper's file, the regrade file beside it is applied unless another is named."""
    from drills.classroom.answers import grade_sheet
    from drills.classroom.regrade import apply_regrade
    from drills.classroom.tables import Source

    source = Source(Path(answers), id_column, encoding)
    if isinstance(paper, Paper):
        results = grade_sheet(paper, source)
    else:
        path = Path(paper)
        regrade = regrade or (regrade_path(path) if regrade_path(path).exists() else None)
        with naming_the_earlier_paper(path):
            results = grade_sheet(current_paper(path), source)
        _doubt_if_earlier_fits(results, path, source)
    for note in results.notes:
        watcher.note(note)
    if regrade and (applied := apply_regrade(results, Path(regrade))):
        watcher.note(f"Applied {counted(applied, 'decision')} from {regrade}.")
    return results


@contextmanager
def naming_the_earlier_paper(path: Path) -> Iterator[None]:
    from drills.classroom.provenance import EarlierCodeError

    try:
        yield
    except EarlierCodeError as error:
        kept = earlier_path(path, error.code)
        raise DrillsError(f"{error} Use {kept if kept.exists() else 'the paper as it was'} in its place.") from error


def _doubt_if_earlier_fits(results: Results, path: Path, source: "Source") -> None:
    """With no code in the sheet, only the answers can show that the class sat the paper before an edit."""
    from drills.classroom.answers import grade_sheet

    def right(graded: Results) -> int:
        return sum(marked.verdict == "correct" for script in graded.scripts for marked in script.parts)

    for code in () if results.has_code else reversed(results.paper.earlier):
        with suppress(DrillsError):
            if right(grade_sheet(current_paper(kept := earlier_path(path, code)), source)) > right(results):
                results.doubt_all(
                    f"more answers are right on {kept}, the paper before an edit. If the scripts have the code "
                    f"{code}, grade against that; if they have {results.paper.code}, put it in a column `paper code`"
                )
                return


def check_names(results: Results, marks: Path | None, report: Path | None) -> None:
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"the report's name ends in .html, unlike {report}.")
    if any(
        path and path.exists() and results.sheet.exists() and path.samefile(results.sheet) for path in (marks, report)
    ):
        raise DrillsError(f"{results.sheet} holds the students' answers. Write the marks to another file.")


def save_marks(results: Results, path: str | Path, *, force: bool = False) -> Moves:
    """As .csv or .xlsx."""
    from drills.classroom.marks import marks_file

    path = Path(path)
    check_names(results, path, None)
    return write_files({path: marks_file(results, path)}, force=force, private=[path])


def save_report(results: Results, path: str | Path, *, force: bool = False) -> None:
    from drills.classroom.report import report_file

    path = Path(path)
    check_names(results, None, path)
    write_files({path: report_file(results)}, force=force, private=[path])


def save_feedback(
    results: Results, folder: str | Path, *, force: bool = False, watcher: Watcher = LOGGED
) -> "Delivery":
    """A PDF for each student who surely sat the paper."""
    from drills.classroom.feedback import write_feedback

    return write_feedback(results, Path(folder), watcher.track, force=force)
