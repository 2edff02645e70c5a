"""Exact rounding and printing. Python's own rounding is half-even on a binary value, which moves keys."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import groupby


def round_half_away(value: Fraction, places: int) -> Fraction:
    return Fraction(_units(value, places), 10**places)


def _units(value: Fraction, places: int) -> int:
    """In whole numbers throughout, which are many times quicker than fractions."""
    magnitude: int = (2 * abs(value.numerator) * 10**places + value.denominator) // (2 * value.denominator)
    return magnitude if value.numerator >= 0 else -magnitude


def fixed(value: Fraction, places: int) -> str:
    """`value` with exactly `places` decimals, and never a negative zero."""
    units = _units(value, places)
    digits = str(abs(units)).rjust(places + 1, "0")
    sign = "-" if units < 0 else ""
    return sign + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def trimmed(value: Fraction, places: int) -> str:
    """`value` with at most `places` decimals."""
    if value.denominator == 1:
        return str(value.numerator)
    text = fixed(value, places)
    return text.rstrip("0").rstrip(".") if places else text


def places_needed(value: Fraction) -> int | None:
    """How many decimals write `value` exactly, or None where 20 are not enough."""
    return _places_for(value.denominator)


@lru_cache(maxsize=1024)
def _places_for(denominator: int) -> int | None:
    return next((places for places in range(21) if 10**places % denominator == 0), None)


def exactly(value: Fraction) -> str:
    """A decimal where one is exact, else `a/b`."""
    places = places_needed(value)
    return str(value) if not places else fixed(value, places)


def json_number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)


def counted(number: Fraction | int, noun: str) -> str:
    """`1 mark`, `2.5 marks`."""
    return f"{trimmed(Fraction(number), 2)} {noun}{'' if number == 1 else 's'}"


def lettered(index: int) -> str:
    """From 0: A to Z, then AA."""
    return (lettered(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def grouped(number: str, comma: str = "{,}") -> str:
    """Thousands marked from five digits on, where they begin to help."""
    return re.sub(r"^(-?)(\d{5,})", lambda m: m[1] + f"{int(m[2]):,}".replace(",", comma), number)


def in_runs(numbers: Iterable[int]) -> str:
    """`1 to 4, 7, 8`."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
