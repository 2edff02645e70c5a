"""Bounded arithmetic on typed numbers: exact where it can be, and to 60 digits elsewhere."""

import decimal
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from drills.answers.spelling import UnreadableError
from drills.support.numbers import round_half_away

_MOST_BITS = 4000
_PRECISE = decimal.Context(prec=60, Emax=400, Emin=-400)
_TOO_LARGE = "a number in it is too large"
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class SingularError(UnreadableError):
    """No value at this very point, though there may be one all round it."""


@dataclass(frozen=True)
class Number:
    value: Fraction
    exact: bool = True
    zeros: int = 0  # that end its decimals as typed, so that 2.30 has three digits

    def __post_init__(self) -> None:
        if max(self.value.numerator.bit_length(), self.value.denominator.bit_length()) > _MOST_BITS:
            raise UnreadableError(_TOO_LARGE)

    def settled(self) -> Fraction:
        """Without the last digits' noise, so that sqrt(2)^2 is 2."""
        return self.value if self.exact else round_half_away(self.value, 35)


def combine(left: Number, symbol: str, right: Number) -> Number:
    if symbol == "/" and right.settled() == 0:
        raise SingularError("it divides by zero")
    value = _OPERATIONS[symbol](left.value, right.value)
    return Number(value) if left.exact and right.exact else _precisely(_PRECISE.plus, value)


def power(base: Number, exponent: Number) -> Number:
    x, n = base.value, exponent.settled()
    if x == 0 and n <= 0:
        raise SingularError("0 to that power has no value")
    if n.denominator != 1 and x < 0:
        raise UnreadableError("it takes a root of a negative number")
    bits = max(x.numerator.bit_length(), x.denominator.bit_length()) * abs(n)
    if base.exact and n.denominator == 1 and bits <= _MOST_BITS:
        return Number(x ** int(n))
    if abs(n) > 10**6:
        raise UnreadableError(_TOO_LARGE)
    return _precisely(_PRECISE.power, x, n)


def logarithm(argument: Number, base: Number | None = None) -> Number:
    if argument.value <= 0:
        raise UnreadableError("it takes the logarithm of a number that is not positive")
    natural = _precisely(_PRECISE.ln, argument.value)
    return natural if base is None else combine(natural, "/", logarithm(base))


def square_root(argument: Number) -> Number:
    if argument.value < 0:
        raise UnreadableError("it takes a root of a negative number")
    return _precisely(_PRECISE.sqrt, argument.value)


def exponential(argument: Number) -> Number:
    return _precisely(_PRECISE.exp, argument.value)


def _precisely(function: Callable[..., decimal.Decimal], *arguments: Fraction) -> Number:
    try:
        result = function(*(_PRECISE.divide(value.numerator, value.denominator) for value in arguments))
    except decimal.DecimalException as error:
        raise UnreadableError(_TOO_LARGE) from error
    if not result.is_finite():
        raise UnreadableError(_TOO_LARGE)
    return Number(Fraction(result), exact=False)


E = exponential(Number(Fraction(1)))
PI = Number(Fraction("3.14159265358979323846264338327950288419716939937510582097494"), exact=False)
