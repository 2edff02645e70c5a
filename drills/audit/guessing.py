"""How well a student who never reads the stem does on a skill's MCQs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import prod

from drills.answers.key import LETTERS
from drills.model.question import Question
from drills.render.plain import to_plain

_ABSOLUTE = re.compile(r"\b(always|never|only|must|cannot|every|all|any|guarantees?d?)\b", re.IGNORECASE)


class Guessing:
    """For each strategy, the hits it would get beyond chance. A strategy torn between options picks at random."""

    def __init__(self) -> None:
        self._edges: defaultdict[str, float] = defaultdict(float)
        self._questions = 0

    def add(self, question: Question) -> None:
        self._questions += 1
        key = LETTERS.index(question.key)
        options = [to_plain(option) for option in question.options]
        strategies = [*_strategies(options), *(_concept_strategies(question, options) if question.statements else ())]
        for name, picks in strategies:
            if picks:
                self._edges[name] += (key in picks) / len(picks) - 1 / len(options)

    def edges(self) -> dict[str, float]:
        """In percentage points above chance."""
        return {name: 100 * edge / self._questions for name, edge in self._edges.items()}


def _strategies(options: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    places = range(len(options))
    for place in places:
        yield f"letter {chr(ord('A') + place)}", [place]
    lengths = [len(option) for option in options]
    yield "longest", [place for place in places if lengths[place] == max(lengths)]
    yield "shortest", [place for place in places if lengths[place] == min(lengths)]
    sizes = [size for option in options if (size := _size(option)) is not None]
    if len(sizes) == len(options):
        for rank, size in enumerate(sorted(sizes), 1):
            yield f"rank {rank}", [place for place in places if sizes[place] == size]


def _concept_strategies(question: Question, options: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    """A guesser who trusts long, hedged statements picks the opposite where the false one is wanted."""
    has_catch_alls = len(options) > len(question.statements)
    seeks_true = has_catch_alls or question.statements[LETTERS.index(question.key)].endswith("-true")
    places = range(len(question.statements))
    lengths = [len(options[place]) for place in places]
    for name, trusted in (("longest is true", max), ("shortest is true", min)):
        wanted = (trusted if seeks_true else {max: min, min: max}[trusted])(lengths)
        yield name, [place for place in places if lengths[place] == wanted]
    yield "no absolutes", [place for place in places if bool(_ABSOLUTE.search(options[place])) != seeks_true]


def _size(option: str) -> Fraction | None:
    """Of a number, or of a shape by its count of values."""
    factors = option.replace("−", "-").replace(",", "").split(" × ")
    if not all(re.fullmatch(r"-?\d+(\.\d+)?", factor) for factor in factors):
        return None
    return prod(map(Fraction, factors), start=Fraction(1))
