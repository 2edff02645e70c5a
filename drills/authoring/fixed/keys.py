"""From a key as its author wrote it to the fields of a part. Each raises `ValueError` with the cause."""

import operator
import re
from typing import Any

from drills.answers.algebra import read_typed
from drills.answers.choice import read_letters
from drills.answers.formula import Formula
from drills.answers.key import LETTERS
from drills.answers.notation import as_typed
from drills.answers.number import Decimal, Whole
from drills.answers.spelling import UnreadableError, normalised, quoted
from drills.authoring.fixed.format import Asking
from drills.authoring.fixed.numbers import number_fields
from drills.render.prose import as_markdown

_USUAL_RANGE = (0.1, 0.9)  # where logarithms, roots and 1 - p all have a value
_IN_PIECES = re.compile(r"abs|max|min|sign|floor|ceil|sqrt\([^()]*\^2\)")  # a narrow range would see only one piece
_LONGEST_IN_PIECES = 100  # characters; the whole domain is searched for each piece


def answer_fields(asking: Asking) -> tuple[dict[str, Any], str]:
    """And the instruction that goes with it."""
    ways: list[str] = [name for name in ("options", "rubric", "variables") if name in asking.model_fields_set]
    ways += [name for name in ("decimals", "tolerance") if name in asking.model_fields_set][:1]
    if len(ways) > 1:
        raise ValueError(f"`{ways[0]}` and `{ways[1]}` are for different kinds of question")
    if bool(asking.key.strip()) == bool(asking.rubric):
        raise ValueError("it needs a `key`, or for a written answer a `rubric` and no key")
    if asking.rubric:
        rubric = [{"text": point.text, "marks": point.marks} for point in asking.rubric]
        return {"type": "written", "answer": "rubric", "key": "", "rubric": rubric}, ""
    if asking.options:
        return _choice(asking), ""
    try:
        return number_fields(asking) if asking.variables is None else _formula(asking.key, asking.variables)
    except UnreadableError as problem:
        advice = ". A formula needs its `variables`" * (asking.variables is None)
        raise ValueError(f"cannot read its key {quoted(asking.key)}: {problem}{advice}") from problem


def unlabelled(text: str, letter: str) -> str:
    """Without the `(b)` or `B.` that the sheet gives it anyway."""
    return as_markdown(re.sub(rf"(?i)^\(?{letter}[.)][ \xa0]+(?=\S)", "", text)) if letter else text


def _choice(asking: Asking) -> dict[str, Any]:
    letters = LETTERS[: len(asking.options)]
    bare = tuple(map(unlabelled, asking.options, letters))
    options = bare if all(map(operator.ne, bare, asking.options)) else asking.options
    if len({*options}) < max(len(options), 2):
        raise ValueError("it needs two or more options, all different")
    try:
        key = read_letters(normalised(asking.key), letters, several=True)
    except UnreadableError as error:
        wanted = f"the right option's letter, from A to {letters[-1]}"
        raise ValueError(f"its key must be {wanted}, not {quoted(asking.key)}") from error
    for letter, option in zip(letters, options, strict=True):
        if option.strip("$`").casefold() == asking.key.strip().casefold() and letter != key:
            raise ValueError(f"its key can be a letter or the text of option {letter}. Write a letter as '({letter})'")
    several = "," in key or asking.key.startswith("[") or asking.type == "msq"
    return {"type": "msq" if several else "mcq", "answer": "choice", "options": options, "key": key}


def _formula(written: str, variables: dict[str, tuple[float, float] | None]) -> tuple[dict[str, Any], str]:
    kind = Formula({name: _range(name, *ends or _USUAL_RANGE) for name, ends in variables.items()})
    key = kind.settle(as_typed(read_typed(written, list(variables))))
    if key and _IN_PIECES.search(key) and len(key) > _LONGEST_IN_PIECES:
        raise ValueError(f"its key has {len(key)} characters; with abs, max or floor the limit is {_LONGEST_IN_PIECES}")
    if key is None or not kind.is_within_bounds(key) or (None in variables.values() and _IN_PIECES.search(key)):
        raise ValueError("give each variable a range over which its key holds, as in variables = { x = [-3.0, 3.0] }")
    return {"type": "formula", "key": key, **kind.stored(key)}, kind.typed_instruction(key)


def _range(name: str, low: float, high: float) -> Whole | Decimal:
    if not -1e9 < low < high < 1e9:
        raise ValueError(f"the range of {name} is its least and then its greatest value, within 10^9")
    # Few whole numbers, such as 0 and 1, could not tell p from p^2.
    is_whole = isinstance(low, int) and isinstance(high, int) and high - low >= 5
    return Whole(low, high) if is_whole else Decimal(low, high)
