"""The `drills` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import contextlib
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from drills.support.errors import DrillsError, UsageError

FILE = click.Path(dir_okay=False, path_type=Path)
Names = tuple[str, ...]
Folders = tuple[Path, ...]
TYPES = ("nat", "mcq", "msq", "formula", "written", "multi")


def completing(kind: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """`kind` is the catalogue's `skills`, `topics` or `blueprints`."""

    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
        from drills.papers.discovery import load_catalogue

        with contextlib.suppress(DrillsError):
            return [name for name in getattr(load_catalogue(), kind) if name.startswith(start)]
        return []

    return complete


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


paper_argument = click.argument("path", metavar="PAPER", type=FILE)
blueprint_argument = click.argument("blueprint", required=False, shell_complete=completing("blueprints"))
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force_option = click.option("--force", is_flag=True, help="Replace files; papers and sheets are set aside.")
seed_option = click.option("--seed", help="The same seed gives the same questions.  [default: unguessable]")
type_option = click.option(
    "--type",
    "types",
    multiple=True,
    type=choice(*TYPES),
    help="Of this type (repeatable).",
)
difficulty_option = click.option(
    "--difficulty",
    "difficulties",
    multiple=True,
    type=click.IntRange(1, 4),
    help="From 1, one step, to 4, which needs an idea (repeatable).",
)
page_option = click.option("--page-size", type=choice("a4", "letter"), default="a4", show_default=True)
topic_option = click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="TOPIC",
    shell_complete=completing("topics"),
    help="From this topic (repeatable).",
)
template_option = click.option(
    "--template",
    "templates",
    multiple=True,
    metavar="ID",
    shell_complete=completing("skills"),
    help="From this template (repeatable).",
)
from_option = click.option(
    "--from",
    "folders",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="Add your own questions (repeatable).",
)
id_column_option = click.option(
    "--id-column", metavar="HEADING", help="The column of students' ids, by heading or letter.  [default: found]"
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of a text sheet, such as cp1250.  [default: Unicode or Windows-1252]"
)
model_option = click.option("--model", metavar="FILE.py:NAME", help="Ask about this PyTorch model.")
input_option = click.option("--input", "input_shape", metavar="C,H,W", help="The shape of one example for the model.")
pdf_option = click.option("--pdf", is_flag=True, help="Also write the sheet and the solutions.")
quiet_option = click.option("--quiet", is_flag=True, help="Show no question.")
weak_option = click.option("--weak", is_flag=True, help="From the skills that your history shows are weak.")
stop_option = click.option(
    "-n", "--count", type=click.IntRange(min=1), help="Stop after this many.  [default: when you quit]"
)
# A saved paper is complete, so the commands that read one take --from and need nothing from it.
unneeded_from_option = click.option("--from", multiple=True, hidden=True, expose_value=False)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except DrillsError as error:
            self.stop(ctx, str(error), error.exit_status, *getattr(error, "__notes__", ()))
        except MemoryError:
            self.stop(ctx, "there is not enough memory for that.", 1)
        except OSError as error:
            if error.filename:
                self.stop(ctx, f"cannot use {error.filename}: {error.strerror}.", 1)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would fail again
            cause = "the pipe was closed" if isinstance(error, BrokenPipeError) else error.strerror
            self.stop(ctx, f"cannot write the output: {cause}.", 1)

    @staticmethod
    def stop(ctx: click.Context, message: str, status: int, *notes: str) -> None:
        for line in (f"Error: {message}", *notes):
            click.echo("".join(char if char.isprintable() else repr(char)[1:-1] for char in line), err=True)
        ctx.exit(status)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="drills")
def main() -> None:
    """Exam drills for machine-learning courses. Two independent solvers check every computed key.

    `drills serve` opens it in a browser. At the terminal, students start with `drills practice`, and instructors with
    `drills paper --pdf`.
    """
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # witnesses are tiny, and threads only slow them
    # Importing torch and loading a class make a million objects and no garbage, so collect seldom, and not at exit.
    gc.set_threshold(2_000_000, 50)
    atexit.register(gc.freeze)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]


@main.command()
@blueprint_argument
@topic_option
@template_option
@type_option
@difficulty_option
@click.option("-n", "--count", type=int, help="How many questions.  [default: 10]")
@weak_option
@seed_option
@click.option("--marking", type=choice("plain", "gate", "partial"), help="[default: plain]")
@click.option("--title")
@click.option("--course")
@click.option("--date", help="Printed as typed.")
@click.option("--duration", type=int, metavar="MINUTES", help="Also the time limit of `take`.")
@click.option("--variants", type=click.IntRange(min=1), metavar="K", help="K versions; a --roster is dealt them.")
@click.option("--roster", type=FILE, help="A version for each student in this spreadsheet.")
@id_column_option
@encoding_option
@click.option("--extend", type=FILE, metavar="PAPER", help="Add late students to this paper.")
@model_option
@input_option
@from_option
@click.option("-o", "--output", type=FILE, help="A .json file.  [default: the next free paper-N.json]")
@pdf_option
@page_option
@click.option("--quiet/--show", default=None, help="Show no question, or all.  [default: all, unless it is a mock]")
@force_option
def paper(**options: Any) -> None:
    """Make a paper, save it, and show it without its keys.

    BLUEPRINT is a name from `drills list`, or a .toml file.
    """
    from drills.app import papers
    from drills.app.models import read_model
    from drills.app.saving import Destination
    from drills.terminal import making
    from drills.terminal.screen import WATCHER, say
    from templates.models.making import questions_about

    to = Destination(*(options.pop(name) for name in ("output", "pdf", "page_size", "force")))
    model, quiet = read_model(options.pop("model"), options.pop("input_shape"), questions_about), options.pop("quiet")
    takers = {name: options.pop(name) for name in ("variants", "roster", "id_column", "encoding", "folders")}
    if source := options.pop("extend"):
        if any(options.values()):
            raise UsageError("--extend keeps the paper's questions and heading, so they cannot be chosen again.")
        making.save_extended(source, lambda old: papers.extend_paper(old, **takers, model=model, watcher=WATCHER), to)
        return
    to.check()
    made = papers.make_paper(**options, **takers, personal=True, model=model, watcher=WATCHER)
    making.save_new(made, to, quiet=quiet, is_an_exam=bool(options["blueprint"] or options["weak"]))
    for omission in model.passed_over if model else ():
        say(f"Passed over: {omission}.")


@main.command()
@paper_argument
@click.option("-q", "--question", metavar="N", help="The question, or for --marks and --key a part such as 3b.")
@click.option("--redraw", is_flag=True, help="Other numbers or statements.")
@click.option("--replace", is_flag=False, flag_value="", metavar="[ID]", help="Another template: any, or this one.")
@click.option("--add", metavar="ID", help="A further question: the last, or number N.")
@click.option("--form", help="Of the new question.")
@click.option("--type", type=choice(*TYPES), help="Of the new question.")
@click.option("--set", "givens", multiple=True, metavar="NAME=VALUE", help="Work it with this given (repeatable).")
@click.option("--reword", nargs=2, multiple=True, metavar="OLD NEW", help="Change these words (repeatable).")
@click.option("--key", metavar="ANSWER", help="Your own key, in one variant.")
@click.option("--marks", type=float, help="What it is worth.")
@click.option("--move", type=int, metavar="N", help="Make it question N.")
@click.option("--remove", is_flag=True, help="Take it off the paper.")
@click.option("--veto", multiple=True, metavar="STATEMENT", help="Off the whole paper, by id or words (repeatable).")
@click.option("--variant", "variants", multiple=True, metavar="ID", help="Only in this variant (repeatable).")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only in this student's (repeatable).")
@model_option
@input_option
@from_option
@click.option("-o", "--output", type=FILE, help="Save a copy, and leave PAPER as it is.")
@pdf_option
@page_option
@quiet_option
@force_option
def edit(path: Path, question: str | None, givens: Names, quiet: bool, **options: Any) -> None:
    """Vet a paper's questions across the class, and change one.

    With no edit it shows every question's range of keys, and with -q one question in full.
    An edit gives the paper a new code, and keeps the paper as it was.
    """
    from drills.app.editing import edit_paper
    from drills.app.models import read_model
    from drills.app.saving import Destination
    from drills.authoring.chosen_givens import read_assignments
    from drills.papers.paper import load_paper
    from drills.terminal import editing
    from drills.terminal.screen import WATCHER
    from templates.models.making import questions_about

    to = Destination(*(options.pop(name) for name in ("output", "pdf", "page_size", "force")))
    sources = {name: options.pop(name) for name in ("variants", "students", "folders")}
    sources["model"] = read_model(options.pop("model"), options.pop("input_shape"), questions_about)
    if givens or any(value is not None and value is not False and value != () for value in options.values()):
        options |= sources | {"givens": read_assignments(givens), "watcher": WATCHER}
        editing.save_edited(path, lambda old: edit_paper(old, question, **options), to, quiet=quiet)
    else:
        editing.show_slots(load_paper(path), path, question)


@main.command()
@paper_argument
@click.option("--variant", multiple=True, metavar="ID", help="Which variant.  [default: the first]")
@click.option("--student", multiple=True, metavar="ID", help="This student's variant.")
@click.option("--untimed", is_flag=True, help="Lift the blueprint's time limit.")
@click.option("--restart", is_flag=True, help="Give up an interrupted attempt and begin afresh.")
@unneeded_from_option
@json_option
def take(path: Path, variant: Names, student: Names, untimed: bool, restart: bool, as_json: bool) -> None:
    """Sit a paper at the terminal, and get it marked."""
    from drills.papers.paper import load_paper
    from drills.practice.history import open_history
    from drills.terminal import taking

    loaded = load_paper(path)
    with open_history() as history:
        taking.take(
            history, loaded, loaded.chosen(variant, student)[0], timed=not untimed, restart=restart, as_json=as_json
        )


@main.command()
@paper_argument
@click.option("-o", "--output", type=FILE, required=True, help="The file to write.")
@click.option("--key", is_flag=True, help="The compact key with accepted ranges, not the sheet.")
@click.option("--solutions", is_flag=True, help="The worked solutions, not the sheet.")
@click.option("--answer-sheet", "answer_sheet", flag_value="alone", help="The pages to scan; with --key, filled in.")
@click.option("--with-answer-sheet", "answer_sheet", flag_value="bound", help="The sheet, with those pages behind it.")
@click.option("--variant", multiple=True, metavar="ID", help="Only this variant (repeatable).")
@click.option("--student", multiple=True, metavar="ID", help="Only this student's (repeatable).")
@click.option("--per-student", is_flag=True, help="A file for each variant, named after its student.")
@unneeded_from_option
@page_option
@force_option
def export(path: Path, output: Path, key: bool, solutions: bool, variant: Names, student: Names, **how: Any) -> None:
    """Write a paper's sheet, key or solutions.

    \b
    .pdf .tex .md  the sheet, or with --key or --solutions those
    .xlsx .csv     a blank answer sheet; a .csv with --key, the key
    .xml           Moodle questions
    .zip           a Canvas quiz
    """
    from drills.app.exports import export_paper
    from drills.papers.paper import load_paper
    from drills.terminal.making import show_export
    from drills.terminal.screen import WATCHER

    if key and solutions:
        raise click.UsageError("choose --key or --solutions, not both.")
    part: Any = "key" if key else "solutions" if solutions else "sheet"
    show_export(
        export_paper(load_paper(path), output, part, variants=variant, students=student, watcher=WATCHER, **how)
    )


@main.command(context_settings={"ignore_unknown_options": True})  # for the -1 of `b = -1`
@click.argument("id", shell_complete=completing("skills"))
@click.argument("givens", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--decimals", type=click.IntRange(0, 10), help="Decimal places; a tiny key gets more.  [default: 3]")
@click.option("--ask", default="", metavar="QUANTITY", help="Another quantity of the same working.")
@click.option("--answer", metavar="TEXT", help="Also grade this answer.")
@from_option
@json_option
def solve(
    id: str, givens: Names, decimals: int | None, ask: str, answer: str | None, folders: Folders, as_json: bool
) -> None:
    """Work out a question from its numbers, and check the answer.

    For example: drills solve kl p=0.5,0.5 q=0.9,0.1 base=2

    With only the ID, it asks for the numbers. `drills list WORDS` finds the ID.
    """
    from drills.app.solving import Solver
    from drills.terminal import solving

    for word in (word for word in (id, *givens) if word.startswith("--")):
        options = [name for param in solve.params for name in param.opts if name.startswith("--")]
        raise click.NoSuchOption(word, possibilities=options, ctx=click.get_current_context())
    solver = Solver(id, decimals, ask, folders)
    solving.solve(solver, solver.read(givens), answer, as_json=as_json)


@main.command("list")
@click.argument("words", nargs=-1)
@topic_option
@from_option
@json_option
def list_(words: Names, topics: Names, folders: Folders, as_json: bool) -> None:
    """Show the topics, their templates, and the blueprints, or search them.

    For example: drills list transposed convolution
    """
    from drills.app.finding import find
    from drills.papers.discovery import load_catalogue
    from drills.terminal.listing import show_catalogue, show_hits

    catalogue = load_catalogue(folders)
    if text := " ".join(words).strip():
        show_hits(catalogue, text, find(catalogue, text, topics), as_json=as_json)
    else:
        show_catalogue(catalogue, topics, as_json=as_json)


@main.command()
@click.argument("names", metavar="[ID | FOLDER]...", nargs=-1, shell_complete=completing("skills"))
@topic_option
@click.option("--draws", type=click.IntRange(1, 100_000), default=200, show_default=True)
@from_option
@json_option
def check(names: Names, topics: Names, draws: int, folders: Folders, as_json: bool) -> None:
    """Draw each template many times, and report its faults and figures."""
    from drills.app import checking
    from drills.terminal.checking import show_check
    from drills.terminal.screen import tracked

    show_check(checking.check(names, topics, folders, draws, tracked), draws, as_json=as_json)


@main.command()
@blueprint_argument
@topic_option
@template_option
@type_option
@difficulty_option
@click.option("--exam", metavar="DATE", help="Plan for this day, such as 2027-05-14 or friday; `none` forgets it.")
@weak_option
@stop_option
@seed_option
@from_option
def practice(exam: str | None, count: int | None, seed: str | None, **wanted: Any) -> None:
    """Answer fresh questions, chosen by what you need most.

    BLUEPRINT limits them to one exam's skills, in its proportions.
    """
    from drills.app.practice import Practice
    from drills.app.study import Wanted, study_for_practice
    from drills.practice.history import open_history
    from drills.terminal.practising import practise
    from drills.terminal.screen import WATCHER

    with open_history() as history:
        practise(Practice(study_for_practice(history, Wanted(**wanted), exam, WATCHER), seed), count)


@main.command()
@blueprint_argument
@topic_option
@template_option
@click.option("--all", "reviewed_too", is_flag=True, help="Also those that you have done again.")
@stop_option
@seed_option
@from_option
def review(reviewed_too: bool, count: int | None, seed: str | None, **wanted: Any) -> None:
    """Go over what you missed, and try each again with new numbers."""
    from drills.app.review import Review
    from drills.app.study import Study, Wanted
    from drills.practice.history import open_history
    from drills.terminal import reviewing

    with open_history() as history:
        reviewing.review(Review(Study(history, Wanted(**wanted)), seed, reviewed_too=reviewed_too), count)


@main.command()
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=completing("skills"))
@click.option("--undo", is_flag=True, help="Bring these back, or with no NAME what you hid last.")
@from_option
def hide(names: Names, undo: bool, folders: Folders) -> None:
    """Keep what your course does not teach out of your practice.

    NAME is a skill, a topic, or some words of a statement. With none, it lists what is hidden.
    """
    from drills.app import hiding
    from drills.papers.discovery import load_catalogue
    from drills.practice.history import open_history
    from drills.terminal.hiding import show_change, show_hidden

    with open_history() as history:
        if names or undo:
            change = hiding.restore if undo else hiding.hide
            show_change(change(history.course, load_catalogue(folders), names), undone=undo)
        else:
            show_hidden(history.course.hidden())


@main.command()
@blueprint_argument
@click.option("--csv", "csv_path", type=FILE, help="Write every attempt to this file.")
@from_option
@force_option
@json_option
def progress(blueprint: str | None, csv_path: Path | None, folders: Folders, force: bool, as_json: bool) -> None:
    """Show your mastery, your usual mistakes, and what to do next.

    With a BLUEPRINT, also your predicted score and today's work.
    """
    from drills.app.standing import standing
    from drills.app.study import Study, Wanted
    from drills.practice.history import open_history
    from drills.terminal.progress import export_history, show_progress

    with open_history() as history:
        if csv_path:
            export_history(history, csv_path, force=force)
        else:
            show_progress(standing(Study(history, Wanted(blueprint, folders=folders))), as_json=as_json)


@main.command()
@click.argument("words", metavar="SKILL|TOPIC|BLUEPRINT", nargs=-1, shell_complete=completing("names"))
@click.option("-o", "--output", type=FILE, help="A .pdf file.  [default for a sheet: NAME-revision.pdf]")
@from_option
@page_option
@force_option
def learn(words: Names, output: Path | None, **options: Any) -> None:
    """Read a skill's card, or write a topic's or an exam's revision sheet.

    For example: drills learn kl, or drills learn gan-quiz
    """
    from drills.app import hiding, learning
    from drills.terminal.learning import show_material
    from drills.terminal.screen import WATCHER

    options["hidden_skills"], options["hidden_facts"] = hiding.hidden_names(WATCHER)
    show_material(learning.learn(" ".join(words).strip(), output, watcher=WATCHER, **options))


@main.command()
@paper_argument
@click.argument("scans", metavar="SCAN...", nargs=-1, type=click.Path(path_type=Path))
@click.option("-o", "--output", type=FILE, required=True, help="The .csv or .xlsx of answers to write, or to add to.")
def scan(path: Path, scans: Folders, output: Path) -> None:
    """Read filled-in answer sheets into the sheet that `grade` takes.

    A SCAN is a PDF, a JPEG, a PNG, a TIFF or a folder of them. Doubtful marks are listed, each with a picture.
    Scanning again adds to the sheet and keeps your corrections.
    """
    from drills.app.scans import scan_scripts
    from drills.terminal.scanning import show_scanned
    from drills.terminal.screen import WATCHER

    show_scanned(scan_scripts(path, scans, output, watcher=WATCHER), path, output)


@main.command()
@paper_argument
@click.argument("answers", type=FILE)
@click.option("-o", "--output", type=FILE, help="Write the marks as .csv or .xlsx, or the filled gradebook.")
@click.option("--gradebook", type=FILE, help="Fill this export of Canvas, Moodle, Brightspace or Blackboard.")
@click.option("--column", metavar="NAME", help="The gradebook's column for the marks; added if there is none.")
@click.option("--new-column", is_flag=True, help="Add the column even if its name is like another's.")
@click.option("--scale", is_flag=True, help="Scale the marks to the column's maximum.")
@click.option("--out-of", type=float, metavar="N", help="Scale the gradebook's marks to this maximum.")
@click.option("--report", type=FILE, help="Write the class report as .html.")
@click.option("--feedback", type=click.Path(file_okay=False, path_type=Path), help="Write a PDF for each student here.")
@id_column_option
@encoding_option
@unneeded_from_option
@force_option
@json_option
def grade(
    path: Path,
    answers: Path,
    output: Path | None,
    gradebook: Path | None,
    column: str | None,
    new_column: bool,
    scale: bool,
    out_of: float | None,
    report: Path | None,
    feedback: Path | None,
    id_column: str | None,
    encoding: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Mark a class from a spreadsheet of answers.

    ANSWERS has the columns student, variant (not needed with a roster) and Q1, Q2a, Q2b and so on.
    Decisions in PAPER-regrade.toml are applied.
    """
    from drills.app.classes import grade_class
    from drills.app.gradebook import requested
    from drills.terminal.grading import deliver
    from drills.terminal.screen import WATCHER

    request = requested(gradebook, column, output, new_column, scale, out_of, encoding)
    results = grade_class(path, answers, id_column=id_column, encoding=encoding, watcher=WATCHER)
    deliver(results, output, report, feedback, request, force=force, as_json=as_json)


@main.command()
@paper_argument
@click.argument("answers", type=FILE, required=False)
@click.option("--student", metavar="ID", help="An id, or a name.")
@click.option("--variant", metavar="ID", help="Instead of a student, without ANSWERS.")
@click.option(
    "-q", "--question", "numbers", multiple=True, type=click.IntRange(min=1), help="Only this one (repeatable)."
)
@id_column_option
@encoding_option
@unneeded_from_option
def show(
    path: Path,
    answers: Path | None,
    student: str | None,
    variant: str | None,
    numbers: tuple[int, ...],
    id_column: str | None,
    encoding: str | None,
) -> None:
    """Show one student's questions, answers, keys and solutions.

    With only the PAPER, it shows your own latest attempt at it.
    """
    from drills.app.classes import grade_class
    from drills.app.mocks import finished_mock
    from drills.papers.paper import load_paper
    from drills.practice.history import open_history
    from drills.terminal import showing
    from drills.terminal.screen import WATCHER

    if answers and student:
        results = grade_class(path, answers, id_column=id_column, encoding=encoding, watcher=WATCHER)
        showing.show_script(results, student, numbers)
    elif answers:
        raise click.UsageError("name the --student.")
    elif not (student or variant):
        with open_history() as history:
            showing.show_mock(loaded := load_paper(path), finished_mock(history, loaded, path), numbers)
    else:
        loaded = load_paper(path)
        showing.show_variant(
            loaded, loaded.chosen([variant] if variant else [], [student] if student else [])[0], numbers
        )


@main.command()
@click.argument("path", metavar="[PAPER]", type=FILE, required=False)
@click.option("--roster", type=FILE, help="Serve a class: a personal link for each student in this spreadsheet.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Listen here. Any other needs a --roster.")
@click.option("--port", type=click.IntRange(0, 65535), default=8040, show_default=True, help="0 takes a free one.")
@click.option("--url", metavar="ADDRESS", help="Where students reach it, such as a reverse proxy's https:// address.")
@click.option("--no-browser", is_flag=True, help="Open no browser.")
@id_column_option
@encoding_option
@from_option
def serve(
    path: Path | None,
    roster: Path | None,
    id_column: str | None,
    encoding: str | None,
    folders: Folders,
    no_browser: bool,
    **where: Any,
) -> None:
    """Practise, set papers and mark in a browser.

    With a --roster it serves a class, and PAPER is then their exam.
    """
    from drills.app.hosts import Serving
    from drills.classroom.tables import Source
    from drills.terminal.screen import say
    from drills.web import server

    serving = Serving(path, Source(roster, id_column, encoding) if roster else None, folders)
    slow = (__name__, "torch", "sympy", "torch._dynamo")  # a job imports the first, and an optimiser the last
    server.serve(serving, **where, browser=not no_browser, slow_modules=slow, say=say)


@main.command()
@click.argument("path", metavar="FILE.py", type=FILE)
@from_option
def new(path: Path, folders: Folders) -> None:
    """Write a working template to start your own from."""
    from drills.app.authoring import write_starter
    from drills.papers.discovery import load_catalogue
    from drills.terminal.screen import say, typed

    id = write_starter(path, load_catalogue(folders))
    say(f"Wrote {path}, a working template to change into your own.")
    say(f"Review it:  drills check {typed(path)}\nUse it:     drills paper --from {typed(path)} --template {id}")


@main.command()
@topic_option
@from_option
def gallery(topics: Names, folders: Folders) -> None:
    """Print a sample of each template as Markdown, with its givens."""
    from drills.app.gallery import gallery as samples
    from drills.papers.discovery import load_catalogue

    print(samples(load_catalogue(folders).select(topics)))
