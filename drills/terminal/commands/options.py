"""The arguments and options that commands share."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from drills.support.errors import DrillsError

Names = tuple[str, ...]
Paths = tuple[Path, ...]

# Whatever reads a file says why it cannot.
FILE = click.Path(dir_okay=False, readable=False, path_type=Path)
FOLDER = click.Path(file_okay=False, readable=False, path_type=Path)
FILE_OR_FOLDER = click.Path(readable=False, path_type=Path)
TYPE = click.Choice(("nat", "mcq", "msq", "formula", "written", "multi"), case_sensitive=False)


def completing(kind: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """`kind` is the catalogue's `skills`, `topics`, `blueprints` or `names`."""

    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
        from drills.papers.discovery import load_catalogue

        with suppress(DrillsError):
            return [name for name in getattr(load_catalogue(), kind) if name.startswith(start)]
        return []

    return complete


def choice(*names: str) -> click.Choice[str]:
    return click.Choice(names, case_sensitive=False)


paper = click.argument("path", metavar="PAPER", type=FILE)
blueprint = click.argument("blueprint", required=False, shell_complete=completing("blueprints"))
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force = click.option("--force", is_flag=True, help="Replace files; papers and sheets are set aside.")
seed = click.option("--seed", help="The same seed gives the same questions.  [default: unguessable]")
types = click.option(
    "--type",
    "types",
    multiple=True,
    type=TYPE,
    metavar="TYPE",
    help=f"Of this type (repeatable): {', '.join(TYPE.choices)}.",
)
difficulties = click.option(
    "--difficulty",
    "difficulties",
    multiple=True,
    type=click.IntRange(1, 4),
    metavar="N",
    help="From 1, one step, to 4, which needs an idea (repeatable).",
)
page_size = click.option(
    "--page-size", type=choice("a4", "letter"), default="a4", show_default=True, help="Of the PDFs."
)
topics = click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="TOPIC",
    shell_complete=completing("topics"),
    help="From this topic (repeatable).",
)
templates = click.option(
    "--template",
    "templates",
    multiple=True,
    metavar="ID",
    shell_complete=completing("skills"),
    help="From this template (repeatable).",
)
folders = click.option(
    "--from",
    "folders",
    multiple=True,
    type=FILE_OR_FOLDER,
    metavar="FOLDER",
    help="Add your own questions (repeatable).",
)
id_column = click.option(
    "--id-column", metavar="HEADING", help="The column of students' ids, by heading or letter.  [default: found]"
)
encoding = click.option(
    "--encoding", metavar="NAME", help="Of a text sheet, such as cp1250.  [default: Unicode or Windows-1252]"
)
model = click.option("--model", metavar="FILE.py:NAME", help="Ask about this PyTorch model.")
input_shape = click.option("--input", "input_shape", metavar="C,H,W", help="The shape of one example for the model.")
pdf = click.option("--pdf", is_flag=True, help="Also write the sheet and the solutions as PDF.")
weak = click.option("--weak", is_flag=True, help="From the skills that your history shows are weak.")
stop_after = click.option(
    "-n", "--count", type=click.IntRange(min=1), metavar="N", help="Stop after this many.  [default: when you quit]"
)
# A saved paper is complete, so the commands that read one take --from and need nothing from it.
unneeded_folders = click.option("--from", multiple=True, hidden=True, expose_value=False)
