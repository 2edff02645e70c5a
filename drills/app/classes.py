"""Grading a class, and the files that come of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from drills.app.saving import regrade_path
from drills.app.watching import LOGGED, Watcher
from drills.classroom.results import Results
from drills.papers.paper import Paper, load_paper
from drills.support.errors import DrillsError, UsageError
from drills.support.numbers import counted
from drills.support.writing import Moves, write_files

if TYPE_CHECKING:
    from drills.classroom.feedback import Delivery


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

    if not isinstance(paper, Paper):
        beside, paper = regrade_path(Path(paper)), load_paper(paper)
        regrade = regrade or (beside if beside.exists() else None)
    results = grade_sheet(paper, Source(Path(answers), id_column, encoding))
    for note in results.notes:
        watcher.note(note)
    if regrade:
        watcher.note(f"Applied {counted(apply_regrade(results, Path(regrade)), 'decision')} from {regrade}.")
    return results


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
