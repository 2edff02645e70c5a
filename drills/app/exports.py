"""A paper in other formats."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from drills.app.watching import LOGGED, Watcher
from drills.export.contents import AnswerSheet, Document, PageSize, Version
from drills.papers.paper import Paper
from drills.support.writing import Moves


@dataclass(frozen=True)
class Exported:
    paths: list[Path]
    holds: str
    moves: Moves  # of older files that were set aside
    differences: list[str]  # between the paper's marking and a platform's


def export_paper(
    paper: Paper,
    path: str | Path,
    part: Version = "sheet",
    *,
    variants: Sequence[str] = (),
    students: Sequence[str] = (),
    per_student: bool = False,
    page_size: PageSize = "a4",
    answer_sheet: AnswerSheet | None = None,
    force: bool = False,
    watcher: Watcher = LOGGED,
) -> Exported:
    """In the format that the name's ending gives, as `drills export` does."""
    from drills.export.formats import exported, exported_apart, format_of, write_exports

    chosen = paper.chosen(variants, students) if variants or students else ()
    path, document = Path(path), Document(paper, part, page_size, chosen, answer_sheet=answer_sheet)
    format, track = format_of(path, document), watcher.track
    files = exported_apart(document, path, track) if per_student else {path: exported(document, path, track)}
    moves = write_exports(document, files, force=force)
    return Exported(list(files), format.holds or part, moves, list(format.differences(document)))


def printed(paper: Paper, page_size: PageSize, watcher: Watcher = LOGGED) -> dict[str, bytes]:
    """The sheet and the solutions as PDF."""
    from drills.export.pdf import to_pdf

    documents = [Document(paper, "sheet", page_size), Document(paper, "solutions", page_size)]
    return {document.part: to_pdf(document, watcher.track) for document in documents}
