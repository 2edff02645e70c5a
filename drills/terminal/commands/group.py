"""Commands whose help is set under headings, and whose errors read alike."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from drills.support.errors import unknown
from drills.terminal.commands.failures import reported

Callback = TypeVar("Callback", bound=Callable[..., None])


def heading(title: str) -> Callable[[Callback], Callback]:
    """In the help, it stands over the options from here to the next heading."""

    def over_the_next_option(callback: Callback) -> Callback:
        vars(callback)["__click_params__"][-1].heading = title
        return callback

    return over_the_next_option


class Command(click.Command):
    allow_extra_args = True  # to be refused in our own words

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reported(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        if ctx.args:
            ctx.fail(f"{ctx.args[0][:60]!r} is one argument too many.")
        super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        title, sections = "Options", dict[str, list[tuple[str, str]]]()
        for option in self.get_params(ctx):
            title = getattr(option, "heading", title) if option in self.params else "Options"
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(title, []).append(record)
        _write(sections, formatter)


class Commands(click.Group):
    def __init__(self, sections: Mapping[str, Sequence[click.Command]], **settings: Any) -> None:
        super().__init__(commands=[command for some in sections.values() for command in some], **settings)
        self._sections = sections

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with reported(ctx):
            return super().parse_args(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            ctx.fail(unknown("command", cmd_name, self.commands))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> None:
        with reported(ctx):
            super().invoke(ctx)
            sys.stdout.flush()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows = {command: (name, command.get_short_help_str(sys.maxsize)) for name, command in self.commands.items()}
        _write({title: [rows[command] for command in some] for title, some in self._sections.items()}, formatter)


def _write(sections: Mapping[str, Sequence[tuple[str, str]]], formatter: click.HelpFormatter) -> None:
    """In one column throughout."""
    width = max(len(name) for rows in sections.values() for name, _ in rows)
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl([(name.ljust(width), text) for name, text in rows], col_max=width)
