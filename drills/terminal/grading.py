"""`drills grade` and `drills show`."""

from collections.abc import Sequence
from pathlib import Path

from rich.table import Table

from drills.answers.spelling import printable
from drills.app.saving import regrade_path
from drills.classroom.answers import grade_sheet
from drills.classroom.marks import marks_file, marks_record, status
from drills.classroom.regrade import apply_regrade
from drills.classroom.results import Results
from drills.classroom.tables import Source
from drills.export.contents import entries
from drills.papers.paper import Paper, Variant, load_paper
from drills.papers.students import Register
from drills.support.errors import DrillsError, UsageError
from drills.support.numbers import counted, trimmed
from drills.support.writing import write_files
from drills.terminal import views
from drills.terminal.screen import console, print_json, say, say_moves, tracked


def graded_class(paper: Path, answers: Source) -> Results:
    results = grade_sheet(load_paper(paper), answers)
    for note in results.notes:
        say(note)
    if regrade_path(paper).exists():
        say(f"Applied {counted(apply_regrade(results, regrade_path(paper)), 'decision')} from {regrade_path(paper)}.")
    return results


def check_names(answers: Path, marks: Path | None, report: Path | None) -> None:
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"the report's name ends in .html, unlike {report}.")
    if any(path and path.exists() and path.samefile(answers) for path in (marks, report)):
        raise DrillsError(f"{answers} holds the students' answers. Write the marks to another file.")


def save_marks(results: Results, path: Path, *, force: bool) -> None:
    say_moves(write_files({path: marks_file(results, path)}, force=force, private=[path]))
    say(f"Wrote the marks to {path}.")


def save_report(results: Results, path: Path, *, force: bool) -> None:
    from drills.classroom.report import report_file

    write_files({path: report_file(results)}, force=force, private=[path])
    say(f"Wrote the report to {path}.")


def save_feedback(results: Results, folder: Path, *, force: bool) -> None:
    from drills.classroom.feedback import write_feedback

    delivery = write_feedback(results, folder, tracked, force=force)
    say_moves(delivery.moves)
    say(f"Wrote the feedback for {counted(delivery.written, 'student')} to {folder}.")
    if delivery.withheld:
        say(f"No feedback, as it holds the keys, until it is sure who sat which paper: {', '.join(delivery.withheld)}.")
    if delivery.unnamed:
        say(f"No installed font has the name, so the feedback has only the id: {', '.join(delivery.unnamed)}.")


def show_results(results: Results, *, as_json: bool, listed: bool) -> None:
    if as_json:
        print_json(marks_record(results))
    elif listed:
        table = Table("Student", "Name", "Variant", f"Score of {trimmed(results.total, 2)}", "Status", box=None)
        for script in results.scripts:
            who = (
                printable(script.student.id),
                printable(script.student.name),
                script.variant.id if script.variant else "",
            )
            table.add_row(*who, trimmed(script.score, 2) if script.is_marked else "", status(script))
        console().print(table)
    for problem in results.problems:
        say(f"To review: {problem}")
    marked, provisional = (sum(getattr(s, name) for s in results.scripts) for name in ("is_marked", "provisional"))
    verdict = "The lines above need a look." if results.problems else "All final."
    say(f"Graded {counted(marked, 'student')}. " + (f"Provisional totals: {provisional}." if provisional else verdict))


def show_script(results: Results, student: str, numbers: Sequence[int]) -> None:
    scripts = {script.student.id: script for script in results.scripts}
    id = Register(script.student for script in results.scripts).find(student).id
    script, screen = scripts[id], console()
    _require_questions(results.paper, numbers)
    screen.print(printable(f"{id} {script.student.name}".strip()), style="bold")
    for number, graded in enumerate(script.answers, 1):
        if not numbers or number in numbers:
            screen.print(views.graded_view(number, graded))
    screen.print("", *(f"To review: {problem}" for problem in (*results.doubts, *script.problems)), sep="\n")
    screen.print(f"Variant {script.variant.id if script.variant else 'unknown'} · Score: {results.outcome(script)}")


def show_variant(paper: Paper, variant: Variant, numbers: Sequence[int]) -> None:
    _require_questions(paper, numbers)
    screen = console()
    screen.print(variant.label, style="bold")
    for entry in entries(variant):
        if not numbers or entry.number in numbers:
            question = entry.question
            screen.print(views.entry_view(entry), "", views.key_line(question), "", views.steps_view(question))


def _require_questions(paper: Paper, numbers: Sequence[int]) -> None:
    count = len(paper.variants[0].questions)
    if max(numbers, default=1) > count:
        raise UsageError(f"there is no question {max(numbers)}; the paper has {count}.")
