"""The commands for instructors."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from drills.terminal.commands import options
from drills.terminal.commands.group import Command, heading
from drills.terminal.commands.options import FILE, FILE_OR_FOLDER, FOLDER, TYPE, Paths, choice

if TYPE_CHECKING:
    from drills.app.models import ModelQuestions
    from drills.export.contents import PageSize

ReadModel = Callable[[str | None, str | None], "ModelQuestions | None"]  # from --model and --input


@click.command(cls=Command)
@options.blueprint
@heading("The questions")
@options.topics
@options.templates
@options.types
@options.difficulties
@click.option("-n", "--count", type=int, metavar="N", help="How many questions.  [default: 10]")
@options.weak
@options.seed
@options.folders
@options.model
@options.input_shape
@heading("The heading and the rules")
@click.option("--title", help="Printed at the top of the sheet.")
@click.option("--course", help="Printed with the title.")
@click.option("--date", help="Printed as typed.")
@click.option("--duration", type=int, metavar="MINUTES", help="Printed, and the time limit of `take`.")
@click.option(
    "--marking",
    type=choice("plain", "gate", "partial"),
    metavar="SCHEME",
    help="plain; gate, where a wrong MCQ loses a third of its marks; or partial, where an MSQ can earn a share.  "
    "[default: plain]",
)
@heading("The class")
@click.option("--variants", type=click.IntRange(min=1), metavar="K", help="K versions; a --roster is dealt them.")
@click.option("--roster", type=FILE, help="A version for each student in this spreadsheet.")
@options.id_column
@options.encoding
@click.option("--extend", type=FILE, metavar="PAPER", help="Add late students to this paper.")
@heading("The output")
@click.option("-o", "--output", type=FILE, help="A .json file.  [default: the next free paper-N.json]")
@options.pdf
@options.page_size
@click.option("--quiet/--show", default=None, help="Show no question, or all.  [default: all, unless it is a mock]")
@options.force
@click.pass_obj
def paper(
    read_model: ReadModel,
    /,
    extend: Path | None,
    model: str | None,
    input_shape: str | None,
    output: Path | None,
    pdf: bool,
    page_size: "PageSize",
    force: bool,
    quiet: bool | None,
    **wanted: Any,
) -> None:
    """Make a paper, save it, and show it without its keys.

    BLUEPRINT is a name from `drills list`, or a .toml file.
    """
    from drills.app.saving import Destination
    from drills.terminal import making

    to, network = Destination(output, pdf, page_size, force), read_model(model, input_shape)
    if extend:
        making.extend(extend, to, network, **wanted)
    else:
        making.make(to, network, quiet=quiet, **wanted)


@click.command(cls=Command)
@options.paper
@heading("What to change")
@click.option("-q", "--question", metavar="N", help="The question, or for --marks and --key a part such as 3b.")
@click.option("--variant", "variants", multiple=True, metavar="ID", help="Only in this variant (repeatable).")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only in this student's (repeatable).")
@heading("Another question")
@click.option("--redraw", is_flag=True, help="Other numbers or statements.")
@click.option("--replace", is_flag=False, flag_value="", metavar="[ID]", help="Another template: any, or this one.")
@click.option("--add", metavar="ID", help="A further question: the last, or number N.")
@click.option("--form", help="Of the new question.")
@click.option("--type", type=TYPE, metavar="TYPE", help=f"Of the new question: {', '.join(TYPE.choices)}.")
@click.option("--veto", multiple=True, metavar="STATEMENT", help="Off the whole paper, by id or words (repeatable).")
@options.folders
@options.model
@options.input_shape
@heading("The same question")
@click.option("--set", "givens", multiple=True, metavar="NAME=VALUE", help="Work it with this given (repeatable).")
@click.option("--reword", nargs=2, multiple=True, metavar="OLD NEW", help="Change these words (repeatable).")
@click.option("--key", metavar="ANSWER", help="Your own key, in one variant.")
@click.option("--marks", type=float, metavar="N", help="What it is worth.")
@click.option("--move", type=int, metavar="N", help="Make it question N.")
@click.option("--remove", is_flag=True, help="Take it off the paper.")
@heading("The output")
@click.option("-o", "--output", type=FILE, help="Save a copy, and leave PAPER as it is.")
@options.pdf
@options.page_size
@click.option("--quiet", is_flag=True, help="Show no question.")
@options.force
@click.pass_obj
def edit(
    read_model: ReadModel,
    /,
    path: Path,
    model: str | None,
    input_shape: str | None,
    output: Path | None,
    pdf: bool,
    page_size: "PageSize",
    force: bool,
    **wanted: Any,
) -> None:
    """Vet a paper's questions across the class, and change one.

    With no edit it shows every question's range of keys, and with -q one question in full.
    An edit gives the paper a new code, and keeps the paper as it was.
    """
    from drills.app.saving import Destination
    from drills.terminal import editing

    editing.edit(path, Destination(output, pdf, page_size, force), read_model(model, input_shape), **wanted)


@click.command(cls=Command)
@options.paper
@heading("What to write")
@click.option("--key", is_flag=True, help="The compact key with accepted ranges, not the sheet.")
@click.option("--solutions", is_flag=True, help="The worked solutions, not the sheet.")
@click.option("--answer-sheet", "answer_sheet", flag_value="alone", help="The pages to scan; with --key, filled in.")
@click.option("--with-answer-sheet", "answer_sheet", flag_value="bound", help="The sheet, with those pages behind it.")
@heading("For whom")
@click.option("--variant", "variants", multiple=True, metavar="ID", help="Only this variant (repeatable).")
@click.option("--student", "students", multiple=True, metavar="ID", help="Only this student's (repeatable).")
@heading("The output")
@click.option("-o", "--output", type=FILE, required=True, help="The file to write.")
@click.option("--per-student", is_flag=True, help="A file for each variant, named after its student.")
@options.page_size
@options.force
@options.unneeded_folders
def export(path: Path, output: Path, **how: Any) -> None:
    """Write a paper's sheet, key or solutions.

    \b
    .pdf .tex .md  the sheet, or with --key or --solutions those
    .xlsx .csv     a blank answer sheet; a .csv with --key, the key
    .xml           Moodle questions
    .zip           a Canvas quiz
    """
    from drills.terminal import exporting

    exporting.export(path, output, **how)


@click.command(cls=Command)
@options.paper
@click.argument("scans", metavar="SCAN...", nargs=-1, type=FILE_OR_FOLDER)
@click.option("-o", "--output", type=FILE, required=True, help="The .csv or .xlsx of answers to write, or to add to.")
def scan(path: Path, scans: Paths, output: Path) -> None:
    """Read filled-in answer sheets into the sheet that `grade` takes.

    A SCAN is a PDF, a JPEG, a PNG, a TIFF or a folder of them. Doubtful marks are listed, each with a picture.
    Scanning again adds to the sheet and keeps your corrections.
    """
    from drills.app.scans import scan_scripts
    from drills.terminal.scanning import show_scanned
    from drills.terminal.screen import WATCHER

    show_scanned(scan_scripts(path, scans, output, watcher=WATCHER), path, output)


@click.command(cls=Command)
@options.paper
@click.argument("answers", type=FILE)
@heading("The answers")
@options.id_column
@options.encoding
@heading("The output")
@click.option("-o", "--output", type=FILE, help="Write the marks as .csv or .xlsx, or the filled gradebook.")
@click.option("--report", type=FILE, help="Write the class report as .html.")
@click.option("--feedback", type=FOLDER, metavar="FOLDER", help="Write a PDF for each student here.")
@options.force
@options.as_json
@heading("Your gradebook")
@click.option("--gradebook", type=FILE, help="Fill this export of Canvas, Moodle, Brightspace or Blackboard.")
@click.option("--column", metavar="NAME", help="The gradebook's column for the marks; added if there is none.")
@click.option("--new-column", is_flag=True, help="Add the column even if its name is like another's.")
@click.option("--scale", is_flag=True, help="Scale the marks to the column's maximum.")
@click.option("--out-of", type=float, metavar="N", help="Scale the gradebook's marks to this maximum.")
@options.unneeded_folders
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


@click.command(cls=Command)
@options.paper
@click.argument("answers", type=FILE, required=False)
@click.option("--student", metavar="ID", help="An id, or a name.")
@click.option("--variant", metavar="ID", help="Instead of a student, without ANSWERS.")
@click.option(
    "-q",
    "--question",
    "numbers",
    multiple=True,
    type=click.IntRange(min=1),
    metavar="N",
    help="Only this one (repeatable).",
)
@options.id_column
@options.encoding
@options.unneeded_folders
def show(path: Path, answers: Path | None, **which: Any) -> None:
    """Show one student's questions, answers, keys and solutions.

    With only the PAPER, it shows your own latest attempt at it, and lets you mark its written answers.
    """
    from drills.terminal import showing

    showing.show(path, answers, **which)


COMMANDS = (paper, edit, export, scan, grade, show)
