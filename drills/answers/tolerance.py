"""A range that an instructor sets in place of the derived one."""

import re
from fractions import Fraction
from typing import Annotated, TypeVar

from pydantic import PlainSerializer, PlainValidator

from drills.answers.key import Key
from drills.support.errors import UsageError
from drills.support.numbers import exactly

K = TypeVar("K", bound=Key)


def _tolerance(value: object) -> str:
    text = "".join(str(value).split())
    if isinstance(value, bool) or not re.fullmatch(r"(\d{1,9}(\.\d{1,18})?|\.\d{1,18})(e-\d\d?)?%?", text):
        raise ValueError('must be a distance from the key, such as 0.01, or a share of it, such as "2%"')
    return exactly(Fraction(text.removesuffix("%"))) + "%" * text.endswith("%")


Tolerance = Annotated[str, PlainValidator(_tolerance), PlainSerializer(str)]


def with_tolerance(key: K, tolerance: str) -> K:
    """Never under one unit of the last decimal. Exact kinds stay exact."""
    amount, is_share = Fraction(tolerance.removesuffix("%")), tolerance.endswith("%")
    margins = [max(abs(value) * amount / 100 if is_share else amount, key.unit) for value in key.values]
    return key.within(margins) if key.low else key


def takes_in_zero(key: Key) -> bool:
    """Though the key is not 0. Such a tolerance is most likely a per cent without its sign."""
    return any(key.values) and key.accepts([Fraction()] * len(key.values))


def too_wide(tolerance: str) -> UsageError:
    return UsageError(f'a tolerance of {tolerance} would accept 0. For a share of the key, write it like "2%".')
