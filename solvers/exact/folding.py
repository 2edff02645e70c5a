"""Finds the blocks that a traced model repeats, so that each is printed once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from solvers.traces import Sizes, Step

_LONGEST_BLOCK = 80


@dataclass(frozen=True)
class Fold:
    """The steps of `block` come again `times` more times, straight after it."""

    block: range
    times: int
    shares: bool  # the repeats use the block's parameters, and have none of their own

    @property
    def repeats(self) -> range:
        return range(self.block.stop, self.block.stop + self.times * len(self.block))

    def original(self, number: int) -> int:
        return self.block[(number - self.block.start) % len(self.block)]

    def entry(self, steps: Sequence[Step]) -> int:
        """The step that feeds the block. In its place a repeat reads the one before it."""
        return steps[self.block.start].sources[0]

    def implied(self, steps: Sequence[Step], number: int) -> Step:
        """What a reader takes one of the repeated steps to be, from the block alone."""
        original = self.original(number)
        step = steps[original]
        moved = {n: n + number - original for n in step.sources if n in self.block}
        moved[self.entry(steps)] = self.block.start - 1 + number - original
        sources = tuple(moved.get(n, n) for n in step.sources)
        parts = tuple(replace(part, shared_with=part.shared_with or original) for part in step.parts)
        return replace(step, name="", sources=sources, parts=parts if self.shares else step.parts)


def folds(steps: Sequence[Step], shapes: Sequence[Sizes]) -> list[Fold]:
    """From the start onwards, each the one that saves most rows."""
    finder, start = _Finder(steps, shapes), 1
    found: list[Fold] = []
    while start < len(steps):
        lengths = range(1, min(_LONGEST_BLOCK, (len(steps) - start) // 2) + 1)
        blocks = [range(start, start + n) for n in lengths if steps[start + n].settings == steps[start].settings]
        tried = (finder.longest(block, shares) for block in blocks for shares in (False, True))
        best = max(tried, key=lambda fold: len(fold.repeats), default=None)
        if best and len(best.repeats) > 2:
            found.append(best)
            start = best.repeats.stop
        else:
            start += 1
    return found


class _Finder:
    def __init__(self, steps: Sequence[Step], shapes: Sequence[Sizes]) -> None:
        self._steps, self._shapes = steps, shapes
        self._last_reader = {source: number for number, step in enumerate(steps) for source in step.sources}
        self._last_sharer = {part.shared_with: number for number, step in enumerate(steps) for part in step.parts}

    def longest(self, block: range, shares: bool) -> Fold:
        fold = Fold(block, 0, shares)
        borrows = any(part.shared_with for number in block for part in self._steps[number].parts)
        if self._shapes[fold.entry(self._steps)] != self._shapes[block[-1]] or (borrows and not shares):
            return fold
        while all(self._is_implied(fold, fold.repeats.stop + place) for place in range(len(block))):
            fold = replace(fold, times=fold.times + 1)
        while fold.times and not self._is_closed(fold.repeats):
            fold = replace(fold, times=fold.times - 1)
        return fold

    def _is_implied(self, fold: Fold, number: int) -> bool:
        steps = self._steps
        return number < len(steps) and replace(steps[number], name="") == fold.implied(steps, number)

    def _is_closed(self, repeats: range) -> bool:
        """No later row may point into them, except at their last output."""
        is_read = any(self._last_reader.get(number, 0) >= repeats.stop for number in repeats[:-1])
        return not is_read and all(self._last_sharer.get(number, 0) < repeats.stop for number in repeats)
