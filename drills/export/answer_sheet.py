"""The blank sheet into which a class's answers are typed."""

from drills.export.contents import Document
from drills.papers.code import CODE_HEADING

_BLANK_ROWS = 500


def blank_sheet(document: Document) -> list[list[str]]:
    """A row for each student; without a roster, empty rows to fill."""
    paper, nobody = document.paper, [["", "", ""]] * _BLANK_ROWS
    owners = [[v.student or "", v.name, v.source] for v in document.variants] if paper.by_student else nobody
    rows = ([*owner, *[""] * len(paper.boxes), paper.code] for owner in owners)
    return [["student", "name", "variant", *(box.heading for box in paper.boxes), CODE_HEADING], *rows]
