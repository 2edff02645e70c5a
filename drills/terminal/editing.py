"""`drills edit`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from rich.console import RenderableType, group
from rich.table import Table
from rich.text import Text

from drills.app import saving
from drills.app.editing import edit_paper, is_an_edit, surveys
from drills.app.models import ModelQuestions
from drills.app.saving import Destination
from drills.authoring.assignments import read_assignments
from drills.export.entries import Entry
from drills.papers.editing.survey import Survey
from drills.papers.paper import Paper, load_paper
from drills.render.terminal import labelled, to_terminal
from drills.support.errors import UsageError
from drills.support.numbers import counted, trimmed
from drills.terminal import views
from drills.terminal.making import report
from drills.terminal.screen import WATCHER, console, say, say_moves, typed

_FEW = 8  # versions, which are then named and not counted


def edit(
    path: Path,
    to: Destination,
    model: ModelQuestions | None,
    *,
    question: str | None,
    givens: Sequence[str],
    quiet: bool,
    **wanted: Any,
) -> None:
    """With no edit, it shows the paper."""
    wanted["givens"] = read_assignments(givens) or None
    if is_an_edit(wanted):
        _save(path, lambda old: edit_paper(old, question, **wanted, model=model, watcher=WATCHER), to, quiet=quiet)
    elif to.path or to.pdf or wanted["variants"] or wanted["students"]:
        raise UsageError("-o, --pdf, --variant and --student go with an edit. `drills export` prints a paper as it is.")
    else:
        _show_slots(load_paper(path), path, question)


def _show_slots(paper: Paper, path: Path, question: str | None) -> None:
    if question is not None:
        console().print(_slot_view(paper, *surveys(paper, question)))
        return
    table = Table("Q", "Template (form)", "Type", "Marks", "Keys", box=None, pad_edge=False)
    for each in surveys(paper):
        keys = "\n".join(f"({box.label}) " * bool(box.label) + spread for box, spread in each.keys.items())
        keys = counted(len(each.statements), "statement") if each.statements and each.typical.options else keys
        cells = (str(each.number), "\n".join(each.tasks), each.typical.type.upper(), trimmed(each.typical.marks, 2))
        table.add_row(*cells, keys + _caveat(each))
    for column in table.columns:
        column.overflow = "fold"
    console().print(table)
    say(f"\nPaper {paper.code}: {_sizes(paper)}. See one across the class:  drills edit {typed(path)} -q 1")


def _save(source: Path, change: Callable[[Paper], Paper], to: Destination, *, quiet: bool) -> None:
    saved = saving.save_edited(source, change, to, WATCHER)
    paper, path = saved.paper, saved.path
    for variant, entry in () if quiet else saved.changed:
        console().print(Text(f"\n{variant.label}", style="bold"), _question_view(entry))
    say(f"\nSaved {path}: {_sizes(paper)}. Its code is now {paper.code}.")
    if saved.earlier:
        say(f"The paper as it was is {saved.earlier}. Scripts with its code are graded against that.")
    say_moves(saved.moves)
    report(paper, path, to)
    if not to.pdf:
        say(f"Print it:  drills export {typed(path)} -o {typed(path.with_suffix('.pdf'))}")


def _sizes(paper: Paper) -> str:
    return f"{counted(len(paper.items), 'question')} for {counted(paper.variants[0].total, 'mark')}"


def _caveat(survey: Survey) -> str:
    return f" [{survey.unchecked} unchecked]" if survey.unchecked else survey.typical.caveat


@group()
def _question_view(entry: Entry) -> Iterator[RenderableType]:
    yield views.entry_view(entry)
    yield ""
    for part in entry.question.parts:
        yield views.solution_view(entry.question, part) if part.rubric else views.key_line(entry.question, part)


@group()
def _slot_view(paper: Paper, survey: Survey) -> Iterator[RenderableType]:
    yield _question_view(Entry(survey.number, survey.typical, ""))
    noun = "version" if paper.variants[0].version else "variant"
    yield from ("", views.rule(f"Across {counted(len(paper.versions), noun)}"))
    rows = [("Template", "; ".join(f"{task} in {count}" for task, count in survey.tasks.items()))]
    rows += [("Different", counted(survey.distinct, "question"))]
    rows += [(f"Key of {box}", spread + _caveat(survey)) for box, spread in survey.keys.items()]
    rows += [(f"{name} =", spread) for name, spread in survey.givens.items()]
    yield labelled((Text(name, style="bold"), Text(text)) for name, text in rows)
    for stem, members in groupby(survey.statements.items(), key=lambda pair: pair[0].stem):
        yield from ("", to_terminal(stem), "") if stem else ("",)
        truths = ("wrong", "right") if stem else ("false", "true ")
        yield labelled(
            (f"{each.fact} {truths[each.true]} {_holders(paper, holders)}", to_terminal(each.text))
            for each, holders in members
        )
    if survey.statements:
        yield Text("\nTake one off the whole paper with --veto and its id, or some of its words.", style="dim")


def _holders(paper: Paper, holders: Sequence[str]) -> str:
    return "".join(holders) if len(paper.versions) <= _FEW else f"×{len(holders)}"
