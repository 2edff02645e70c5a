"""The steps of a solution, with the numbers in them kept apart so that any can be found or blanked."""

import re
from collections.abc import Collection, Iterator
from fractions import Fraction

from drills.authoring.marks import shown
from drills.authoring.solved import Solved
from drills.authoring.wording import from_pieces
from drills.practice.slips.reruns import Numbers

Place = tuple[int, int]  # of a step, and of a number among its pieces

WANTED, HIDDEN = r"\boxed{?}", r"\ldots "

_OPENING = r"(?:[\s$(\[]|\\left|\\begin\{bmatrix\})*$"
_INTRODUCES = re.compile(rf"(?:=|\\approx|\b(?:is|are|be|gives?|leaves?|makes?|up to|comes? to|becomes?)\b){_OPENING}")
_SEPARATES = re.compile(r"(?:[\s$(),&]|\\\\|and)+")
_OPERATES = re.compile(r"[\s$]*(?:[-+/^}(=<>]|\\(?:times|cdot|div|ln|log|sqrt|frac|le|ge|approx)|%)|[ ]?[a-zA-Z][_^$]")
_SENTENCE_END = re.compile(r"(?<=[.;])\s|\n")
_REFERS_BACK = re.compile(r"(?:Their|They|That|This|Its?|So|Then|Here|From there)\b|[^.]*\b(?:[Tt]h[eo]se|by it)\b")


class Steps:
    def __init__(self, solved: Solved) -> None:
        self.solved = solved
        self._pieces: list[list[str]] = []
        self.giving: dict[str, int] = {}
        for step in solved.steps:
            self._pieces += solved.in_pieces(step)
            self.giving = dict.fromkeys(step.gives if self._pieces else (), len(self._pieces) - 1) | self.giving
        places = ((index, at) for index, pieces in enumerate(self._pieces) for at in range(1, len(pieces), 2))
        self.numbers = {place: number for place in places if (number := self._number(place)) is not None}
        self.stated = [place for index in range(len(self)) for place in self._stated_in(index)]

    def __len__(self) -> int:
        return len(self._pieces)

    def __getitem__(self, index: int) -> str:
        return from_pieces(self._pieces[index])

    def is_laid_out_like(self, other: "Steps", index: int) -> bool:
        return len(self) == len(other) and len(self._pieces[index]) == len(other._pieces[index])

    def results(self, index: int, size: int) -> Iterator[Numbers]:
        """Each number that the step states, or each list of this size."""
        run: list[Fraction] = []
        for place in (place for place in self.stated if place[0] == index):
            run = [*run] if size > 1 and _SEPARATES.fullmatch(self._pieces[index][place[1] - 1]) else []
            run.append(self.numbers[place])
            if len(run) == size and (size == 1 or not self._is_followed_in_a_list(place)):
                yield tuple(run)

    def works_something_out(self, index: int) -> bool:
        """A step that only states a rule does not."""
        return len(self._pieces[index]) > 1

    def blanked(self, wanted: Collection[Place], hidden: Collection[Place]) -> str:
        """As far as the sentence that holds the last one wanted. Nothing, if no word or symbol is left to name it."""
        index, last = max(wanted)
        text = from_pieces(_to_sentence_end(self._with_blanks(index, wanted, hidden), last))
        text = "\n\n".join([*self._context(index, {*wanted, *hidden}), text])
        return text if re.search(r"[a-zA-Z]", re.sub(r"\\(?:boxed|ldots|times|approx|frac)|^So", "", text)) else ""

    def _context(self, index: int, hidden: Collection[Place]) -> list[str]:
        """The step that it refers back to, and as many more as tell it apart from a later one that reads the same."""
        texts = [from_pieces(self._with_blanks(each, (), hidden)) for each in range(len(self))]
        first = index - 1 if index and _REFERS_BACK.match(texts[index]) else index
        while first and " ".join(texts[first : index + 1]) in " ".join(texts[index + 1 :]):
            first -= 1
        return texts[first:index]

    def _with_blanks(self, index: int, wanted: Collection[Place], hidden: Collection[Place]) -> list[str]:
        """An exact sign would tell that the value is a short one, and a rough sign that it is not."""
        pieces = [piece.replace(r"\approx", "=") for piece in self._pieces[index]]
        return [
            WANTED if (index, at) in wanted else HIDDEN if (index, at) in hidden else p for at, p in enumerate(pieces)
        ]

    def _is_followed_in_a_list(self, place: Place) -> bool:
        index, at = place
        return (index, at + 2) in self.stated and bool(_SEPARATES.fullmatch(self._pieces[index][at + 1]))

    def _number(self, place: Place) -> Fraction | None:
        try:
            return Fraction(shown(self._pieces[place[0]][place[1]]))
        except ValueError:  # it is infinite
            return None

    def _stated_in(self, index: int) -> Iterator[Place]:
        """The numbers that stand as results, and not as operands or as labels."""
        pieces, is_stated = self._pieces[index], False
        for at in range(1, len(pieces), 2):
            is_listed = is_stated and _SEPARATES.fullmatch(pieces[at - 1])
            is_stated = bool(is_listed or _INTRODUCES.search(pieces[at - 1])) and not _OPERATES.match(pieces[at + 1])
            if is_stated and (index, at) in self.numbers:
                yield index, at


def _to_sentence_end(pieces: list[str], start: int) -> list[str]:
    """The first after the number at `start` that lies outside maths."""
    for at in range(start + 1, len(pieces), 2):
        for end in _SENTENCE_END.finditer(pieces[at]):
            shorter = [*pieces[:at], pieces[at][: end.start()]]
            if len(re.findall(r"\$+", "".join(shorter))) % 2 == 0:
                return shorter
    return pieces
