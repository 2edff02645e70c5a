"""`drills grade`."""

from pathlib import Path
from typing import Any

from rich.table import Table

from drills.answers.spelling import printable
from drills.app import classes
from drills.app.gradebook import Request, fill_gradebook
from drills.classroom.marks import marks_record, status
from drills.classroom.results import Results
from drills.classroom.versions import compare_versions
from drills.support.numbers import counted, trimmed
from drills.terminal.screen import WATCHER, console, print_json, say, say_moves


def deliver(
    results: Results,
    marks: Path | None,
    report: Path | None,
    feedback: Path | None,
    gradebook: Request | None,
    *,
    force: bool,
    as_json: bool,
) -> None:
    _never_free(results)
    classes.check_names(results, marks, report)
    further = {}
    if marks and gradebook:
        filled = fill_gradebook(results, gradebook, marks, force=force, watcher=WATCHER)
        say_moves(filled.moves)
        further["gradebook"] = filled.record()
    elif marks:
        say_moves(classes.save_marks(results, marks, force=force))
        say(f"Wrote the marks to {marks}.")
    try:  # whatever stops a report or a PDF, the marks and their problems are given
        if report:
            classes.save_report(results, report, force=force)
            say(f"Wrote the report to {report}.")
        if feedback:
            _save_feedback(results, feedback, force=force)
    finally:
        _show_results(results, further, as_json=as_json, listed=marks is None)


def _never_free(results: Results) -> None:
    """Freeing a large class takes a tenth of the run. A cycle leaves it to the collector, which skips the exit."""
    cycle: list[object] = [results]
    cycle.append(cycle)


def _save_feedback(results: Results, folder: Path, *, force: bool) -> None:
    delivery = classes.save_feedback(results, folder, force=force, watcher=WATCHER)
    say_moves(delivery.moves)
    say(f"Wrote the feedback for {counted(delivery.written, 'student')} to {folder}.")
    if delivery.withheld:
        say(f"No feedback, as it holds the keys, until it is sure who sat which paper: {', '.join(delivery.withheld)}.")
    if delivery.unnamed:
        say(f"No installed font has the name, so the feedback has only the id: {', '.join(delivery.unnamed)}.")


def _show_results(results: Results, further: dict[str, Any], *, as_json: bool, listed: bool) -> None:
    if as_json:
        print_json(marks_record(results) | further)
    elif listed:
        table = Table("Student", "Name", "Variant", f"Score of {trimmed(results.total, 2)}", "Status", box=None)
        for script in results.scripts:
            who = (
                printable(script.student.id),
                printable(script.student.name),
                script.letter,
            )
            table.add_row(*who, trimmed(script.score, 2) if script.is_marked else "", status(script))
        console().print(table)
    for warning in filter(None, (version.warning for version in compare_versions(results))):
        say(warning)
    for problem in (problems := results.problems):
        say(f"To review: {problem}")
    marked, provisional = (sum(getattr(s, name) for s in results.scripts) for name in ("is_marked", "provisional"))
    verdict = "The lines above need a look." if problems else "All final."
    say(f"Graded {counted(marked, 'student')}. " + (f"Provisional totals: {provisional}." if provisional else verdict))
