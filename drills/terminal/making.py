"""`drills paper` and `drills export`: which files are written, and what is said about them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from drills.app import saving
from drills.export.contents import Document, PageSize
from drills.export.formats import exported, exported_apart, format_of, write_exports
from drills.export.pdf import to_pdf
from drills.papers.enrolment import Extension
from drills.papers.paper import Paper
from drills.support.errors import UsageError
from drills.support.numbers import counted
from drills.support.writing import refuse_existing
from drills.terminal import views
from drills.terminal.screen import console, say, say_moves, tracked, typed


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for the next free name
    pdf: bool
    page_size: PageSize
    force: bool

    def check(self, *, in_place: bool = False) -> None:
        """Before any question is drawn, so that a refusal comes at once. `in_place` frees only the paper's name."""
        if self.path is None:
            return
        if self.path.suffix.lower() != ".json":
            raise UsageError(f"a paper's name ends in .json, unlike {self.path}. Add --pdf to get PDFs beside it.")
        pdfs = saving.pdf_paths(self.path).values() if self.pdf else ()
        for path in () if self.force else (*pdfs,) if in_place else (self.path, *pdfs):
            refuse_existing(path)

    def printed(self, paper: Paper) -> dict[str, bytes]:
        documents = [Document(paper, "sheet", self.page_size), Document(paper, "solutions", self.page_size)]
        return {document.part: to_pdf(document, tracked) for document in documents if self.pdf}


def save_new(paper: Paper, to: Destination) -> None:
    saved = saving.save_new(paper, to.path, to.printed(paper), force=to.force)
    path = saved.path
    console().print(views.paper_view(paper, paper.variants[0]))
    variants = f", with {len(paper.variants)} variants of which this is the first" if len(paper.variants) > 1 else ""
    say(f"\nSaved {path}{variants}. Its code is {paper.code}. It holds the keys, so hand out only a sheet.")
    say_moves(saved.moves)
    _report(paper, path, to)
    name = typed(path)
    if not to.pdf:
        say(f"Print it:  drills export {name} -o {typed(path.with_suffix('.pdf'))}")
    if len(paper.variants) > 1:
        say(f"Collect:   drills export {name} -o answers.xlsx")
        say(f"Grade:     drills grade {name} answers.xlsx -o marks.xlsx")
    else:
        say(f"Take it:   drills take {name}")


def save_extended(source: Path, extended: Callable[[Paper], Extension], to: Destination) -> None:
    path = to.path or source
    to.check(in_place=path.resolve() == source.resolve())
    extension, saved = saving.save_extended(source, path, extended, to.printed, force=to.force)
    say(f"Saved {path}, with {counted(len(extension.added), 'variant')} added and the others' questions as they were.")
    say_moves(saved.moves)
    if saved.copied_decisions:
        say(f"Copied the decisions in {saving.regrade_path(source)} to {saving.regrade_path(path)}.")
    _report_extension(extension, path, to)


def save_export(document: Document, path: Path, *, apart: bool, force: bool) -> None:
    format = format_of(path, document.part)
    files = exported_apart(document, path, tracked) if apart else {path: exported(document, path, tracked)}
    say_moves(write_exports(document, files, force=force))
    written = str(next(iter(files))) + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    say(f"Wrote the {format.holds or document.part} to {written}.")
    for difference in format.differences(document):
        say(f"Note: {difference}")


def _report_extension(extension: Extension, path: Path, to: Destination) -> None:
    for change in extension.changes:
        say(change)
    _report(extension.paper, path, to)
    if 0 < len(extension.added) <= 10:
        choice = " ".join(f"--variant {variant.id}" for variant in extension.added)
        say(f"Print the new ones:  drills export {typed(path)} {choice} -o late.pdf")


def _report(paper: Paper, path: Path, to: Destination) -> None:
    for part, file in saving.pdf_paths(path).items() if to.pdf else ():
        say(f"Wrote the {part} to {file}.")
    for template, repeats in paper.repeats().items():
        say(f"Note: {template} ran out of fresh questions, so {repeats} of its questions repeat another student's.")
    if unchecked := sorted({q.template for q in paper.variants[0].questions if q.check == "none"}):
        say(f"Note: the keys of {', '.join(unchecked)} are unchecked, for want of a witness.")
