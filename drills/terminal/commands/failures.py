"""Whatever stops a command becomes one line and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click
from click.exceptions import NoArgsIsHelpError

from drills.support.errors import DrillsError, unknown


@contextmanager
def reported(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        where = error.ctx or ctx
        _stop(ctx, _in_our_words(error, where), error.exit_code, f"`{where.command_path} --help` says more.")
    except DrillsError as error:
        _stop(ctx, str(error), error.exit_status, *getattr(error, "__notes__", ()))
    except MemoryError:
        _stop(ctx, "there is not enough memory for that.", 1)
    except OSError as error:
        if error.filename:
            _stop(ctx, f"cannot use {error.filename}: {error.strerror}.", 1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush would fail again
        cause = "the pipe was closed" if isinstance(error, BrokenPipeError) else error.strerror
        _stop(ctx, f"cannot write the output: {cause}.", 1)


def _stop(ctx: click.Context, message: str, status: int, *notes: str) -> NoReturn:
    for line in (f"Error: {message}", *notes):
        click.echo("".join(char if char.isprintable() else repr(char)[1:-1] for char in line), err=True)
    ctx.exit(status)


def _in_our_words(error: click.UsageError, ctx: click.Context) -> str:
    options = {
        name: option
        for option in ctx.command.get_params(ctx)
        if isinstance(option, click.Option)
        for name in (*option.opts, *option.secondary_opts)
    }
    match error:
        case click.NoSuchOption(option_name=name):
            return unknown("option", name, (name for name in options if name.startswith("--")))
        case click.BadOptionUsage(option_name=name) if options[name].is_flag:
            return f"{name} takes no value."
        case click.BadOptionUsage(option_name=name):
            return f"{name} needs {'a value' if options[name].nargs == 1 else options[name].metavar} after it."
        case click.MissingParameter(param=click.Parameter() as param):
            return f"{_name(param)} is missing."
        case click.BadParameter(param=click.Parameter() as param):
            return f"{_name(param)} must be {_kind(param.type)}."
    return error.message


def _name(param: click.Parameter) -> str:
    return param.opts[-1] if isinstance(param, click.Option) else param.human_readable_name.strip("[].")


def _kind(type: object) -> str:
    match type:
        case click.Choice(choices=[*others, last]):
            return f"{', '.join(others)} or {last}"
        case click.Path():
            return "a file, not a folder" if type.file_okay else "a folder, not a file"
        case click.IntRange(min=least, max=most):
            return f"a whole number from {least} " + ("up" if most is None else f"to {most:,}")
    return "a whole number" if type is click.INT else "a number"
