"""What a student sets out to answer, and how it goes wrong."""

from random import Random

from drills.export.bubbles.blocks import Block
from drills.model.question import Part

CLEAN, ID, WRITTEN = "clean", "id", "(handwriting)"

_BLANK, _RIGHT = 0.1, 0.6


def meant_for(rng: Random, block: Block, part: Part) -> str:
    """An MSQ always has an option left unchosen, for a mark that is then withdrawn."""
    if rng.random() < _BLANK:
        return ""
    if not block.columns:
        return WRITTEN
    if rng.random() < _RIGHT and len(block.marks_for(part.key) or block.bubbles) < len(block.bubbles):
        return part.key
    if block.kind == "number":
        return f"{rng.choice([-1, 1, 1]) * 10 ** rng.uniform(-0.3, 3):.{rng.randint(0, 4)}f}"
    letters = list(part.letters)
    return ",".join(sorted(rng.sample(letters, rng.randrange(1, len(letters)) if block.kind == "msq" else 1)))


def doubt_for(rng: Random, block: Block, erasable: bool) -> str:
    is_grid, is_id = bool(block.cells), block.kind == "id"
    weights = {
        "faint": 2,
        "erased, new mark": 3 * erasable,
        "erased, no new mark": 1.5 * erasable * (not is_id),
        "crossed out, new mark": 2,
        "crossed out, no new mark": 1.5 * (not is_id),
        "doubled": 2 * (block.kind != "msq"),
        "circled": 1,
        "not bubbled": 2 * is_grid,
        "column not bubbled": 2 * is_grid,
    }
    return rng.choices(list(weights), list(weights.values()))[0]
