"""Where the blocks stand. Lengths are in mm from the top left of a frame that is centred on A4 or Letter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from drills.export.bubbles.blocks import GAP, WIDTH, Block, Rectangle, block_for, id_block
from drills.papers.paper import Paper

HEIGHT, MARK = 250, 6
CORNERS = tuple((x, y) for y in (MARK / 2, HEIGHT - MARK / 2) for x in (MARK / 2, WIDTH - MARK / 2))  # marks' centres
STAMP = Rectangle(WIDTH - MARK - 29, 0, 24, 24)
# As light as a faint pencil. A scan that does not keep it grey could lose a mark, or blacken an erased one.
GREY_PATCH, GREY = Rectangle(124, HEIGHT - 4.5, 10, 4), 0.22
HEAD = 44  # of a named sheet: the title, the student and the instructions

_TOP_OF_THE_ID = 26.5
FOOT = HEIGHT - MARK - 2
_ORDER = {"mcq": 0, "msq": 0, "number": 1, "box": 2, "written": 2}


class Placed(NamedTuple):
    block: Block
    x: float
    y: float


@dataclass(frozen=True)
class Page:
    number: int
    head: float  # the height of what says whose it is
    blocks: tuple[Placed, ...]


def pages_of(paper: Paper) -> list[Page]:
    """An unnamed sheet has the id on every page, since pages are scanned in any order."""
    own = [] if paper.by_student else [Placed(id_block(), WIDTH - id_block().width, _TOP_OF_THE_ID)]
    head = max([HEAD, *(each.y + each.block.height + GAP for each in own)])
    pages, top = [list(own)], head
    for row in _rows(_blocks(paper)):
        height = max(block.height for block in row)
        if top + height > FOOT:
            pages, top = [*pages, list(own)], head
        lefts = (sum(block.width + GAP for block in row[:place]) for place in range(len(row)))
        pages[-1] += [Placed(block, left, top) for block, left in zip(row, lefts, strict=True)]
        top += height + GAP
    return [Page(number, head, tuple(blocks)) for number, blocks in enumerate(pages, 1)]


def _blocks(paper: Paper) -> list[Block]:
    """Like with like, which keeps the sheet short."""
    columns = zip(*(variant.boxes.values() for variant in paper.versions), strict=True)
    widest = (max(parts, key=lambda part: len(part.options)) for parts in columns)
    return sorted(map(block_for, paper.boxes, widest), key=lambda block: _ORDER[block.kind])


def _rows(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    row: list[Block] = []
    for block in blocks:
        is_full = sum(each.width + GAP for each in row) + block.width > WIDTH + 0.01
        if row and (is_full or _ORDER[block.kind] != _ORDER[row[0].kind]):
            yield row
            row = []
        row.append(block)
    yield row
