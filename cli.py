"""The `drills` command. It joins what the layers keep apart: the terminal, the server and the templates."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from drills.terminal.commands import authors, instructors, options, students
from drills.terminal.commands.group import Command, Commands, heading
from drills.terminal.commands.options import FILE, Paths

if TYPE_CHECKING:
    from drills.app.models import ModelQuestions


def read_model(name: str | None, shape: str | None) -> "ModelQuestions | None":
    """Handed to the commands that take --model and --input."""
    from drills.app import models
    from templates.models.making import questions_about

    return models.read_model(name, shape, questions_about)


@click.command(cls=Command)
@click.argument("path", metavar="[PAPER]", type=FILE, required=False)
@heading("The class")
@click.option("--roster", type=FILE, help="Serve a class: a personal link for each student in this spreadsheet.")
@options.id_column
@options.encoding
@options.folders
@heading("The address")
@click.option("--host", default="127.0.0.1", show_default=True, help="Listen here. Any other needs a --roster.")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", default=8040, show_default=True, help="0 takes a free one."
)
@click.option("--url", metavar="ADDRESS", help="Where students reach it, such as a reverse proxy's https:// address.")
@click.option("--no-browser", is_flag=True, help="Open no browser.")
def serve(
    path: Path | None,
    roster: Path | None,
    id_column: str | None,
    encoding: str | None,
    folders: Paths,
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


@click.group(
    cls=Commands,
    sections={
        "For everyone": (serve, students.list_),
        "For students": students.COMMANDS,
        "For instructors": instructors.COMMANDS,
        "For authors of templates": authors.COMMANDS,
    },
    context_settings={"help_option_names": ["-h", "--help"], "obj": read_model},
)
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
