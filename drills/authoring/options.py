"""Distractors that do not give the key away."""

from collections.abc import Sequence
from typing import Any

from drills.answers.kind import Answer, Choice
from drills.authoring.givens import UnsuitableError, require
from drills.support.rng import Rng

_FILLER_TRIES = 60


def distractors(kind: Answer, key: Any, wrong: Sequence[Any], count: int, rng: Rng) -> list[Any]:
    """`count` wrong values, mistakes before fillers.

    Mistakes tend to lie on one side of the key, so the key's rank among the values is drawn first.
    """
    if isinstance(kind, Choice):
        texts = [text for text in dict.fromkeys([*rng.shuffled(wrong), *rng.shuffled(kind.among)]) if text != key]
        require(texts, "there is no wrong option to offer")
        return texts[:count]
    for below in rng.shuffled(range(count + 1)):
        if found := _around(kind, key, wrong, below, count - below, rng):
            return found
    raise UnsuitableError("the answer's bounds leave no room for the options")


def _around(kind: Answer, key: Any, wrong: Sequence[Any], below: int, above: int, rng: Rng) -> list[Any]:
    chosen = [key]
    room = {True: below, False: above}
    mistakes = rng.shuffled(wrong)
    for _ in range(len(wrong) + _FILLER_TRIES):
        value = mistakes.pop() if mistakes else kind.filler(rng, rng.choice(chosen), key, wrong)
        side = kind.size(value) < kind.size(key)
        if room[side] and kind.possible(value) and all(kind.apart(value, other) for other in chosen):
            chosen.append(value)
            room[side] -= 1
            if not any(room.values()):
                return chosen[1:]
    return []
