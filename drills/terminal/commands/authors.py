"""The commands for authors of templates."""

from pathlib import Path

import click

from drills.terminal.commands import options
from drills.terminal.commands.group import Command
from drills.terminal.commands.options import FILE, Names, Paths, completing


@click.command(cls=Command)
@click.argument("path", metavar="FILE.py", type=FILE)
@options.folders
def new(path: Path, folders: Paths) -> None:
    """Write a working template to start your own from."""
    from drills.app.authoring import write_starter
    from drills.papers.discovery import load_catalogue
    from drills.terminal.screen import say, typed

    id = write_starter(path, load_catalogue(folders))
    say(f"Wrote {path}, a working template to change into your own.")
    say(f"Review it:  drills check {typed(path)}\nUse it:     drills paper --from {typed(path)} --template {id}")


@click.command(cls=Command)
@click.argument("names", metavar="[ID | FOLDER]...", nargs=-1, shell_complete=completing("skills"))
@options.topics
@click.option(
    "--draws", type=click.IntRange(1, 100_000), metavar="N", default=200, show_default=True, help="Of each template."
)
@options.folders
@options.as_json
def check(names: Names, topics: Names, draws: int, folders: Paths, as_json: bool) -> None:
    """Draw each template many times, and report its faults and figures."""
    from drills.app import checking
    from drills.terminal.checking import show_check
    from drills.terminal.screen import tracked

    show_check(checking.check(names, topics, folders, draws, tracked), draws, as_json=as_json)


@click.command(cls=Command)
@options.topics
@options.folders
def gallery(topics: Names, folders: Paths) -> None:
    """Print a sample of each template as Markdown, with its givens."""
    from drills.app.gallery import gallery as samples
    from drills.papers.discovery import load_catalogue

    print(samples(load_catalogue(folders).select(topics)))


COMMANDS = (new, check, gallery)
