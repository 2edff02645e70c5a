"""`drills paper`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from drills.app import saving
from drills.app.models import ModelQuestions
from drills.app.papers import extend_paper, is_a_mock, make_and_save
from drills.app.saving import Destination
from drills.papers.paper import Paper
from drills.support.errors import UsageError
from drills.support.numbers import counted
from drills.terminal import views
from drills.terminal.screen import WATCHER, console, say, say_moves, typed

_ABOUT_THE_CLASS = {"variants", "roster", "id_column", "encoding", "folders"}


def make(to: Destination, model: ModelQuestions | None, *, quiet: bool | None, **wanted: Any) -> None:
    """Unless told, it keeps a mock's questions off the screen."""
    saved = make_and_save(to, WATCHER, **wanted, personal=True, model=model)
    paper, path = saved.paper, saved.path
    if quiet is None:
        is_an_exam = bool(wanted["blueprint"] or wanted["weak"])
        quiet = sys.stdout.isatty() and is_a_mock(paper, is_an_exam=is_an_exam, printed=to.pdf)
    if not quiet:
        console().print(views.paper_view(paper, paper.variants[0]))
        say("")
    variants = _variants(paper, shown=not quiet)
    say(f"Saved {path}{variants}. Its code is {paper.code}.\nIt holds the keys, so hand out only a sheet.")
    say_moves(saved.moves)
    report(paper, path, to)
    _suggest(paper, path, to)
    for omission in model.passed_over if model else ():
        say(f"Passed over: {omission}.")


def _suggest(paper: Paper, path: Path, to: Destination) -> None:
    name = typed(path)
    if len(paper.variants) > 1:
        say(f"Vet it:    drills edit {name}")
    if not to.pdf:
        say(f"Print it:  drills export {name} -o {typed(path.with_suffix('.pdf'))}")
    if len(paper.variants) > 1:
        say(f"Collect:   drills export {name} -o answers.xlsx")
        say(f"Grade:     drills grade {name} answers.xlsx -o marks.xlsx")
    else:
        say(f"Take it:   drills take {name}")


def _variants(paper: Paper, *, shown: bool) -> str:
    if paper.variants[0].version:
        return f", with {counted(len(paper.versions), 'version')} dealt to {counted(len(paper.variants), 'student')}"
    return f", with {len(paper.variants)} variants{' of which this is the first' * shown}" * (len(paper.variants) > 1)


def extend(source: Path, to: Destination, model: ModelQuestions | None, **wanted: Any) -> None:
    given = {name: value for name, value in wanted.items() if value}
    if given.keys() - _ABOUT_THE_CLASS:
        raise UsageError("--extend keeps the paper's questions and heading, so they cannot be chosen again.")
    saved = saving.save_extended(source, partial(extend_paper, **given, model=model, watcher=WATCHER), to, WATCHER)
    path, added = saved.path, saved.added
    say(f"Saved {path}, with {counted(len(added), 'variant')} added and the others' questions as they were.")
    say_moves(saved.moves)
    if saved.copied_decisions:
        say(f"Copied the decisions in {saving.regrade_path(source)} to {saving.regrade_path(path)}.")
    report(saved.paper, path, to)
    if 0 < len(added) <= 10:
        choice = " ".join(f"--student {typed(v.student)}" if v.student else f"--variant {v.id}" for v in added)
        say(f"Print the new ones:  drills export {typed(path)} {choice} -o late.pdf")


def report(paper: Paper, path: Path, to: Destination) -> None:
    for part, file in saving.pdf_paths(path).items() if to.pdf else ():
        say(f"Wrote the {part} to {file}.")
    for template, repeats in paper.repeats().items():
        say(f"Note: {template} ran out of fresh questions, so the class has {counted(repeats, 'repeat')} of it.")
    if unchecked := sorted({q.template for v in paper.versions for q in v.questions if q.check == "none"}):
        say(f"Note: the keys of {', '.join(unchecked)} are unchecked, for want of a witness.")
