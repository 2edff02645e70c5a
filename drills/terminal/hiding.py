"""`drills hide`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from drills.app import hiding
from drills.app.hiding import SKILL, THIS
from drills.papers.discovery import load_catalogue
from drills.practice.course import Course, Hidden
from drills.render.terminal import labelled, to_terminal
from drills.terminal.screen import console


def hide(course: Course, names: Sequence[str], folders: Sequence[Path], *, undo: bool) -> None:
    """With nothing to hide or bring back, it lists what is hidden."""
    if names or undo:
        change = hiding.restore if undo else hiding.hide
        show_change(change(course, load_catalogue(folders), names), undone=undo)
    else:
        _show_hidden(course.hidden())


def _show_hidden(things: Sequence[Hidden]) -> None:
    if things:
        console().print(_listed(things), "`drills hide --undo NAME` brings one back.", sep="\n")
    else:
        print("Nothing is hidden. `drills hide NAME` hides a skill, a topic or a statement.")


def show_change(things: Sequence[Hidden], *, undone: bool = False) -> None:
    heading = "Back in your practice:" if undone else "Hidden, until `drills hide --undo`:"
    console().print(heading, _listed(things), sep="\n")


def instruction_for(choices: Mapping[str, Hidden]) -> str:
    letters = [name for name in choices if name not in (THIS, SKILL)]
    some = "statements' letters, or " if letters else f"`{THIS}` for this question, or " * (THIS in choices)
    return f"Type {some}`{SKILL}` for all of {choices[SKILL].name}."


def _listed(things: Sequence[Hidden]) -> RenderableType:
    table = labelled(
        (f"  {each.name}", Text(each.text) if each.is_skill else to_terminal(each.text)) for each in things
    )
    caution = Text("A statement is shown as it is asked, and may be a false one.", style="dim")
    return table if all(each.is_skill for each in things) else Group(table, caution)
