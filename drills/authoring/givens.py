"""Types for a template's givens. Each reads Python values and `drills solve` text alike, exactly."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, PlainValidator, WrapValidator

from drills.authoring.given_lists import read_row
from drills.support.numbers import exactly
from drills.support.values import cells_of

T = TypeVar("T")

LARGEST_WHOLE = 10**9
LARGEST_EXACT = 10**7  # beyond it, float64 witnesses lose the digits that a key shows
FINEST_DENOMINATOR = 10**18
LONGEST_NUMBER = 60  # characters

_NUMBER = re.compile(r"[-+]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?)")
_PER_CENT = re.compile(r"(\d+(?:\.\d+)?|\.\d+) ?%")


class UnsuitableError(ValueError):
    """These givens make no question. A draw is tried again; `solve` shows the reason."""


def require(condition: object, reason: str) -> None:
    """Turns the givens down unless `condition` holds."""
    if not condition:
        raise UnsuitableError(reason)


def _number(value: object) -> Fraction:
    if isinstance(value, Fraction):
        return value
    text = str(value).strip().replace("−", "-")
    require(len(text) <= LONGEST_NUMBER, f"has {len(text):,} characters; the limit is {LONGEST_NUMBER}")
    if share := _PER_CENT.fullmatch(text):  # some givens are themselves in per cent
        raise UnsuitableError(f"{text} can mean {exactly(Fraction(share[1]) / 100)} or {share[1]}; write one of those")
    require(_NUMBER.fullmatch(text), f"{text!r} is not a number such as 3, -0.25, 1/3 or 1e-4")
    return Fraction(text)


def _exact(value: object) -> Fraction:
    number = _number(value)
    require(abs(number) <= LARGEST_EXACT, f"is beyond the limit of {LARGEST_EXACT:,}")
    require(number.denominator <= FINEST_DENOMINATOR, "is finer than the limit of 18 decimal places")
    return number


def _from_per_cent(value: object) -> object:
    share = _PER_CENT.fullmatch(value.strip()) if isinstance(value, str) else None
    return _number(share[1]) / 100 if share else value


def _whole(value: object) -> int:
    number = _number(value)
    grouped = isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.000", value.strip())
    require(not grouped, f"{value} can be thousands or a decimal; leave the point out of a whole number")
    require(abs(number) <= LARGEST_WHOLE, f"is beyond the limit of {LARGEST_WHOLE:,}")
    require(number.denominator == 1, f"must be a whole number, not {value}")
    return int(number)


def _must(wanted: str, holds: Callable[[Any], bool]) -> AfterValidator:
    def validate(value: Any) -> Any:
        if not holds(value):
            raise UnsuitableError(f"must {wanted}, not {as_text(value)}")
        return value

    return AfterValidator(validate)


def at_most(size: float | None = None, *, entries: int | None = None) -> AfterValidator:
    """A limit on a given, as in `Annotated[Row[Exact], at_most(1000, entries=9)]`. `size` holds for each number."""

    limit = Fraction(str(size or 0))

    def validate(value: Any) -> Any:
        if entries is not None and value is not None:
            require(len(value) <= entries, f"has {len(value)} entries; the limit is {entries}")
        if size is not None and value is not None:
            require(all(abs(cell) <= limit for cell in cells_of(value)), f"is beyond the limit of {size:,} in size")
        return value

    return AfterValidator(validate)


@dataclass(frozen=True)
class OtherNames:
    names: tuple[str, ...]
    never: tuple[str, ...] = ()
    beside: str = ""


def also(*names: str, never: str = "", beside: str = "") -> OtherNames:
    """What else a given may be called when it is typed, as in `Annotated[Count, also("s")]`.

    `never` lists, with spaces between, its names in another case that stand for something else, as D does beside the
    dilation d. With `beside`, the names hold only where that given is typed too, and may be other givens' elsewhere.
    """
    return OtherNames(names, tuple(never.split()), beside)


def _sums_to_one(shares: tuple[Fraction, ...]) -> tuple[Fraction, ...]:
    total = sum(shares, Fraction())
    hint = " (thirds and the like are exact as fractions: 1/3)" if abs(total - 1) <= 0.02 else ""
    require(total == 1, f"the probabilities must sum to 1, but they sum to {exactly(total)}{hint}")
    return shares


def as_text(value: object) -> str:
    """A given as `drills solve` takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return exactly(value)
    if not isinstance(value, tuple | list):
        return str(value)
    if any(isinstance(row, tuple | list) for row in value):
        return _bracketed(value)
    return ",".join(map(as_text, value))


def _bracketed(value: object) -> str:
    return f"[{','.join(map(_bracketed, value))}]" if isinstance(value, tuple | list) else as_text(value)


Integer = Annotated[int, PlainValidator(_whole)]
Natural = Annotated[Integer, _must("be 0 or more", lambda number: number >= 0)]
Count = Annotated[Integer, _must("be 1 or more", lambda number: number >= 1)]
Exact = Annotated[Fraction, PlainValidator(_exact)]
NonNegative = Annotated[Exact, _must("be 0 or more", lambda number: number >= 0)]
Positive = Annotated[Exact, _must("be above 0", lambda number: number > 0)]
Probability = Annotated[Exact, _must("lie from 0 to 1", lambda share: 0 <= share <= 1), BeforeValidator(_from_per_cent)]
Row = Annotated[tuple[T, ...], WrapValidator(read_row)]
Matrix = Annotated[Row[Row[T]], _must("have rows of one length", lambda rows: len({*map(len, rows)}) == 1)]
Distribution = Annotated[Row[Probability], AfterValidator(_sums_to_one)]
