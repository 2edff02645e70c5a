"""An answer sheet filled in with the keys."""

from dataclasses import dataclass, field

from drills.export.bubbles.blocks import Bubble, Caption
from drills.export.bubbles.pages import Page, pages_of
from drills.papers.paper import Paper, Variant


@dataclass
class Filling:
    """Placed on the page, and not in a block."""

    marks: list[Bubble] = field(default_factory=list)
    texts: list[Caption] = field(default_factory=list)


def filling(paper: Paper, variant: Variant, page: Page) -> Filling:
    """An unnamed variant's number stands in for an id, so that the sheet can be scanned as a trial."""
    found, parts = Filling(), variant.boxes
    for block, x, y in page.blocks:
        key = parts[block.box].key if block.box else str(paper.variants.index(variant) + 1)
        marks = block.marks_for(key) if key else None
        found.marks += [mark._replace(x=x + mark.x, y=y + mark.y) for mark in marks or ()]
        if marks:
            written = list(zip(block.cells, block.spelt(key), strict=False))
        else:
            written = [(block.cells[len(block.cells) // 2], key or "By the rubric")]
        found.texts += [
            Caption(text, x + cell.x + cell.width / 2, y + cell.y + cell.height / 2, 10) for cell, text in written
        ]
    return found


def too_long_to_mark(paper: Paper) -> list[str]:
    """What an instructor should know before printing."""
    grids = [block for page in pages_of(paper) for block, *_ in page.blocks if block.kind == "number"]
    keys = [variant.boxes for variant in paper.versions]
    long = [b.title for b in grids if b.box and any(b.marks_for(parts[b.box].key) is None for parts in keys)]
    advice = "Students write such an answer, and you type it in on review."
    return [f"some keys of {', '.join(long)} do not fit the grid. {advice}"] if long else []
