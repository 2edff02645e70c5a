"""One plain form for whatever solvers and witnesses return, and what it takes for two to agree."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from drills.support.numbers import round_half_away

# A float is infinite or not a number; every finite number is a Fraction.
Value: TypeAlias = "Fraction | float | bool | str | tuple[Value, ...]"

TOLERANCE = Fraction(1, 10**7)


def plain(value: Any) -> Value:
    """From Python, SymPy, NumPy or PyTorch values, without importing any of them."""
    if type(value) is Fraction:  # asking an abstract base class is slow, and this is asked of everything
        return _without_noise(value)
    if isinstance(value, bool | str):
        return value
    if isinstance(value, int):
        return Fraction(value)
    if isinstance(value, float):
        return Fraction(Decimal(f"{value:.15g}")) if math.isfinite(value) else value
    if isinstance(value, tuple | list):
        return tuple(map(plain, value))
    if isinstance(value, Fraction):
        return _without_noise(Fraction(value))
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if hasattr(value, "evalf"):
        return _from_sympy(value)
    if getattr(value, "is_Boolean", False):
        return bool(value)
    raise TypeError(f"a {type(value).__name__} is not a number, a shape, a truth value or text")


def _from_sympy(value: Any) -> Value:
    if value.is_Rational:
        return Fraction(int(value.p), int(value.q))
    number = value.evalf(50)
    if not (number.is_Float or number.is_Rational):
        return float(number) if number.is_extended_real else math.nan
    return _without_noise(Fraction(str(number)))


def _without_noise(value: Fraction) -> Fraction:
    """An irrational number comes with spare digits. Without them log(8)/log(2) is 3, and a tie is a tie."""
    return round_half_away(value, 30) if value.denominator > 10**30 else value


def agree(exact: Value, witnessed: Value) -> bool:
    if isinstance(exact, tuple) and isinstance(witnessed, tuple):
        return len(exact) == len(witnessed) and all(map(agree, exact, witnessed))
    if isinstance(exact, Fraction) and isinstance(witnessed, Fraction):
        if exact == witnessed:
            return True
        # The cap keeps a count in the millions from passing when it is off by one.
        size = max(abs(exact), Fraction(1))
        return abs(exact - witnessed) <= min(TOLERANCE * size, Fraction(2, 5) + size / 10**13)
    return type(exact) is type(witnessed) and exact == witnessed


def spelled(value: Value) -> str:
    """For messages about a value."""
    if isinstance(value, tuple):
        return "(" + ", ".join(map(spelled, value)) + ")"
    if isinstance(value, Fraction) and value.denominator != 1:
        return f"{float(value):.12g}"
    return str(value)


def cells_of(value: Any) -> list[Any]:
    """The entries of a vector, or of a matrix row by row. Anything else is its own only cell."""
    return [cell for item in value for cell in cells_of(item)] if isinstance(value, tuple | list) else [value]


def map_cells(function: Callable[[Any], Any], value: Any) -> Any:
    """`value` in the same shape, with `function` applied to each cell."""
    if type(value) in (tuple, list):
        return type(value)(map_cells(function, item) for item in value)
    return function(value)
