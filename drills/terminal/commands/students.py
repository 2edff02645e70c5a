"""The commands for students."""

from pathlib import Path
from typing import Any

import click

from drills.terminal.commands import options
from drills.terminal.commands.group import Command
from drills.terminal.commands.options import FILE, Names, Paths, completing


@click.command(cls=Command)
@options.blueprint
@options.topics
@options.templates
@options.types
@options.difficulties
@click.option("--exam", metavar="DATE", help="Plan for this day, such as 2027-05-14 or friday; `none` forgets it.")
@options.weak
@options.stop_after
@options.seed
@options.folders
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


@click.command(cls=Command)
@options.blueprint
@options.topics
@options.templates
@click.option("--all", "reviewed_too", is_flag=True, help="Also those that you have done again.")
@options.stop_after
@options.seed
@options.folders
def review(reviewed_too: bool, count: int | None, seed: str | None, **wanted: Any) -> None:
    """Go over what you missed, and try each again with new numbers."""
    from drills.app.review import Review
    from drills.app.study import Study, Wanted
    from drills.practice.history import open_history
    from drills.terminal import reviewing

    with open_history() as history:
        reviewing.review(Review(Study(history, Wanted(**wanted)), seed, reviewed_too=reviewed_too), count)


@click.command(cls=Command)
@click.argument("words", metavar="SKILL|TOPIC|BLUEPRINT", nargs=-1, shell_complete=completing("names"))
@click.option("-o", "--output", type=FILE, help="A .pdf file.  [default for a sheet: NAME-revision.pdf]")
@options.folders
@options.page_size
@options.force
def learn(words: Names, output: Path | None, **how: Any) -> None:
    """Read a skill's card, or write a revision sheet.

    For example: drills learn kl, or for a whole exam drills learn gan-quiz
    """
    from drills.app.learning import learn_unhidden
    from drills.terminal.learning import show_material
    from drills.terminal.screen import WATCHER

    show_material(learn_unhidden(" ".join(words).strip(), output, WATCHER, **how))


@click.command(cls=Command)
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=completing("skills"))
@click.option("--undo", is_flag=True, help="Bring these back, or with no NAME what you hid last.")
@options.folders
def hide(names: Names, undo: bool, folders: Paths) -> None:
    """Keep what your course does not teach out of your practice.

    NAME is a skill, a topic, or some words of a statement. With none, it lists what is hidden.
    """
    from drills.practice.history import open_history
    from drills.terminal import hiding

    with open_history() as history:
        hiding.hide(history.course, names, folders, undo=undo)


@click.command(cls=Command)
@options.blueprint
@click.option("--csv", "csv_path", type=FILE, help="Write every attempt to this file.")
@options.folders
@options.force
@options.as_json
def progress(blueprint: str | None, csv_path: Path | None, folders: Paths, force: bool, as_json: bool) -> None:
    """Show your mastery, your usual mistakes, and what to do next.

    With a BLUEPRINT, also your predicted score and today's work.
    """
    from drills.app.study import Wanted
    from drills.practice.history import open_history
    from drills.terminal.progress import report

    with open_history() as history:
        report(history, Wanted(blueprint, folders=folders), csv_path, force=force, as_json=as_json)


@click.command(cls=Command)
@options.paper
@click.option("--variant", multiple=True, metavar="ID", help="Which variant.  [default: the first]")
@click.option("--student", multiple=True, metavar="ID", help="This student's variant.")
@click.option("--untimed", is_flag=True, help="Lift the blueprint's time limit.")
@click.option("--restart", is_flag=True, help="Give up an interrupted attempt and begin afresh.")
@options.unneeded_folders
@options.as_json
def take(path: Path, variant: Names, student: Names, untimed: bool, restart: bool, as_json: bool) -> None:
    """Sit a mock from `drills paper`, and get it marked.

    `drills show PAPER` brings back your latest attempt, and lets you mark its written answers.
    """
    from drills.papers.paper import load_paper
    from drills.practice.history import open_history
    from drills.terminal import taking

    paper = load_paper(path)
    own = paper.chosen(variant, student)[0]
    with open_history() as history:
        taking.take(history, path, paper, own, timed=not untimed, restart=restart, as_json=as_json)


def _not_options(ctx: click.Context, param: click.Parameter, value: str | Names) -> str | Names:
    """`solve` lets unknown options through as arguments, for the -1 of `b = -1`."""
    for word in [value] if isinstance(value, str) else value:
        if word.startswith("--") and not ctx.resilient_parsing:
            raise click.NoSuchOption(word, ctx=ctx)
    return value


@click.command(cls=Command, context_settings={"ignore_unknown_options": True})
@click.argument("id", callback=_not_options, shell_complete=completing("skills"))
@click.argument("givens", metavar="[NAME=VALUE]...", nargs=-1, callback=_not_options)
@click.option(
    "--decimals", type=click.IntRange(0, 10), metavar="N", help="Decimal places; a tiny key gets more.  [default: 3]"
)
@click.option("--ask", default="", metavar="QUANTITY", help="Another quantity of the same working.")
@click.option("--answer", metavar="TEXT", help="Also grade this answer.")
@options.folders
@options.as_json
def solve(
    id: str, givens: Names, decimals: int | None, ask: str, answer: str | None, folders: Paths, as_json: bool
) -> None:
    """Work out a question from its numbers, and check the answer.

    For example: drills solve kl p=0.5,0.5 q=0.9,0.1 base=2

    With only the ID, it asks for the numbers. `drills list WORDS` finds the ID.
    """
    from drills.app.solving import Solver
    from drills.terminal import solving

    solver = Solver(id, decimals, ask, folders)
    solving.solve(solver, solver.read(givens), answer, as_json=as_json)


@click.command("list", cls=Command)
@click.argument("words", nargs=-1)
@options.topics
@options.folders
@options.as_json
def list_(words: Names, topics: Names, folders: Paths, as_json: bool) -> None:
    """Show or search the topics, templates and blueprints.

    For example: drills list transposed convolution
    """
    from drills.papers.discovery import load_catalogue
    from drills.terminal.listing import show_list

    show_list(load_catalogue(folders), " ".join(words).strip(), topics, as_json=as_json)


COMMANDS = (practice, review, progress, learn, hide, take, solve)
