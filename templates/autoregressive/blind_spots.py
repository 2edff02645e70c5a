"""What two masked convolutions see, and what they miss."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Self

from drills import (
    Ask,
    Drawings,
    Grid,
    Lesson,
    Matrix,
    Mistake,
    Natural,
    Quantities,
    Rng,
    Step,
    Template,
    Whole,
    Working,
    also,
    at_most,
    require,
)

Mask = Annotated[Matrix[Natural], at_most(1, entries=7)]
Offset = tuple[int, int]  # rows down and columns to the right


def _offsets(mask: Sequence[Sequence[int]]) -> set[Offset]:
    rows, columns = len(mask), len(mask[0])
    return {(r - rows // 2, c - columns // 2) for r, c in product(range(rows), range(columns)) if mask[r][c]}


def _draw_mask(rng: Rng, columns: int, kept: int, centre: int) -> list[list[int]]:
    before = 3 * columns // 2
    cells = [*rng.shuffled([1] * kept + [0] * (before - kept)), centre, *[0] * before]
    return [cells[row * columns : (row + 1) * columns] for row in range(3)]


class BlindSpot(Template):
    """The blind spot of two convolutions with drawn masks."""

    id, topic = "blind-spot", "autoregressive"
    answer = Whole(low=0)
    difficulty, marks, minutes = 3, 3, 5
    setup = r"""An image is generated row by row from the top, each row from left to right. It passes through two
        convolutions with stride 1, whose masks are in the figures. A mask lies on its layer's input as drawn, with the
        outlined cell on the output's own position, and keeps the weights marked 1. Consider one output of layer 2, far
        from the border, and the $<< this.window | shape >>$ window (rows by columns) that is centred on it."""
    asks = {
        "seen": Ask(kind=lambda t: Whole(0, t.earlier), question="On how many pixels can the output depend?", marks=2),
        "answer": Ask(
            kind=lambda t: Whole(0, t.earlier),
            question="How many pixels of the window come before its centre, yet cannot affect the output?",
        ),
    }
    lesson = Lesson(
        """A masked convolution sees to the right only in higher rows. So stacked layers can move right only by
        also moving up, and some earlier pixels to the upper right are never reached. The model stays valid, but cannot
        use them.""",
        formula=r"""The pixels seen are the distinct sums of an offset kept by layer 1 and one kept by layer 2. An
        $r \times c$ window has $(r c - 1) / 2$ pixels before its centre. The blind spot is those, less the pixels
        seen.""",
        names=["PixelCNN", "receptive field", "masked convolution", "Gated PixelCNN"],
        source="van den Oord et al. (2016), Conditional Image Generation with PixelCNN Decoders",
    )

    first: Annotated[Mask, also("mask1")]
    """Layer 1's mask, as rows of 0 and 1 from the top. It may keep only positions before its centre."""
    second: Annotated[Mask, also("mask2")]
    """Layer 2's mask, written like first. It may also keep its centre."""

    @classmethod
    def draw(cls, rng: Rng) -> Self:
        first, second = _draw_mask(rng, 5, rng.integer(3, 6), 0), _draw_mask(rng, 3, rng.integer(1, 3), 1)
        return cls.model_validate({"first": first, "second": second})

    def check(self) -> None:
        for mask in (self.first, self.second):
            require(len(mask) % 2 and len(mask[0]) in (1, 3, 5, 7), "a mask's sides are odd, and the limit is 7")
            require(_offsets(mask), "a mask keeps no weight")
        require(max(_offsets(self.first)) < (0, 0), "first may keep only positions before its centre")
        require(max(_offsets(self.second)) <= (0, 0), "second may keep only its centre and positions before it")

    def workload(self) -> object:
        return sum(map(sum, self.second))

    @property
    def window(self) -> tuple[int, int]:
        return len(self.first) + len(self.second) - 1, len(self.first[0]) + len(self.second[0]) - 1

    @property
    def earlier(self) -> int:
        return self.window[0] * self.window[1] // 2

    def figure(self) -> Drawings:
        return [
            Grid(
                f"The mask of layer {number}",
                mask,
                shaded=[(r + len(mask) // 2, c + len(mask[0]) // 2) for r, c in _offsets(mask)],
                outlined=[(len(mask) // 2, len(mask[0]) // 2)],
                title=f"Layer {number}",
            )
            for number, mask in enumerate((self.first, self.second), 1)
        ]

    def solution_figure(self, q: Working) -> Drawings:
        rows, columns = self.window
        shaded = [(r + rows // 2, c + columns // 2) for r, c in self.reached]
        blind = {divmod(place, columns) for place in range(self.earlier)} - {*shaded}
        cells = [["×" * ((r, c) in blind) for c in range(columns)] for r in range(rows // 2 + 1)]
        about = "The window as far as the output's row: the pixels seen are shaded, and the blind ones crossed"
        return Grid(
            about, cells, shaded=shaded, outlined=[(rows // 2, columns // 2)], title="Seen (shaded) and blind (×)"
        )

    @property
    def reached(self) -> set[Offset]:
        return {(a + c, b + d) for (a, b), (c, d) in product(_offsets(self.first), _offsets(self.second))}

    def solve(self) -> Working:
        q = self.working()
        q.seen, q.before = len(self.reached), self.earlier
        q.answer = q.before - q.seen
        return q

    def steps(self, q: Working) -> Iterator[str | Step]:
        yield "Lay a copy of the first mask on each position that the second keeps. Where copies overlap, count once."
        rows = [sum(r == row for r, _ in self.reached) for row in range(-(self.window[0] // 2), 1)]
        text = "From the window's top row down, the copies cover $<< rows | join(' + ') >> = <<seen>>$ pixels."
        yield Step(text, "seen", rows=rows)
        yield """The rows above the centre and the pixels to its left make <<before>> earlier pixels, so
            the blind spot has $<<before>> - <<seen>> = <<answer>>$."""

    def witness(self) -> Quantities:
        from solvers.witness.causal_masks import offsets_seen

        seen = offsets_seen([self.first, self.second]).flatten()
        return {"seen": seen.sum(), "answer": (~seen[: len(seen) // 2]).sum()}

    def mistakes(self) -> Iterator[Mistake]:
        q, first, second = self.solve(), _offsets(self.first), _offsets(self.second)
        yield Mistake("overlaps", "You counted a pixel once for each path.", self.varied(seen=len(first) * len(second)))
        yield Mistake("added", "You added the two masks' counts.", self.varied(seen=len(first) + len(second)))
        yield Mistake("one-layer", "You followed the first layer only.", self.varied(seen=len(first)))
        yield Mistake("own-pixel", "You counted the output's own pixel as an earlier one.", q.answer + 1)
        yield Mistake("seen", "You counted the pixels that can affect the output.", q.seen)
