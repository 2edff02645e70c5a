"""Whether a key's decimal places do justice to its value, and the range that does justice to a student."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from drills.answers.key import MOST_PLACES, with_numbers
from drills.answers.number import Decimal
from drills.authoring.asked import Asked
from drills.authoring.givens import UnsuitableError
from drills.model.carrying import WIDEST_SHARE
from drills.support.numbers import fixed, round_half_away
from drills.support.values import cells_of

_SMALL = Fraction(1, 100)
_FLOAT_PLACES = 12  # beyond them, a float that should be 0 shows its noise


class UnfairError(UnsuitableError):
    """No range can both cover a student's rounding and stay near the key."""


def vagueness(asked: Asked, places: int | None = None, *, chosen: bool = False) -> str:
    """Why the places would accept what is plainly not the answer, or nothing. `chosen` ones may show a single digit."""
    if not (isinstance(asked.value, Fraction) and isinstance(asked.kind, Decimal)):
        return ""
    kind = asked.kind if places is None else asked.kind.to_places(places)
    value, key = asked.value, round_half_away(asked.value, kind.places)
    if value and kind.accepts(key, Fraction()):
        return "0 would be accepted"
    if asked.unchanged is not None and kind.accepts(key, kind.settle(asked.solved.exact("unchanged")) or Fraction()):
        return "the value from before the change would be accepted"
    if value and not chosen and abs(key) < min(10 * kind.unit, _SMALL):
        return "the key would have one significant digit"
    return ""


def places_needed_by(asked: Asked, *, chosen: bool) -> int | None:
    """For a vague key: three significant digits, as far as the witness confirms them. None if it is sharp."""
    solved, value = asked.solved, asked.value
    witnessed = solved.witnessed.get(asked.name, value)
    if not (isinstance(value, Fraction) and isinstance(witnessed, Fraction) and vagueness(asked, chosen=chosen)):
        return None
    places = asked.kind.decimals
    most = _FLOAT_PLACES if isinstance(solved.quantities[asked.name], float) else MOST_PLACES
    while places < most and (vagueness(asked, places) or 0 < abs(value) * 10**places < 100):
        if abs(value - witnessed) * 10 ** (places + 1) > Fraction(1, 2):
            break
        places += 1
    return places


def fair_range(asked: Asked) -> dict[str, Any]:
    """`low` and `high`. A draw whose rounding reaches too far is turned down; chosen givens get what can be had."""
    if not asked.reach:
        return {}
    unit, places, keys = asked.kind.unit, asked.kind.decimals, cells_of(asked.key)
    cells = zip(keys, cells_of(asked.value), asked.reach, strict=True)
    # Alike on both sides, since Moodle and Canvas know no other kind of range.
    margins = [max(unit, round_half_away(abs(value - key) + far, places)) if far else unit for key, value, far in cells]
    while max(margins) > unit and (unfairness := _unfairness(asked, margins)):
        if not asked.solved.chosen:
            raise UnfairError(unfairness)
        margins = [max(unit, margin * Fraction(9, 10) // unit * unit) for margin in margins]
    ends = ([fixed(key + side * margin, places) for key, margin in zip(keys, margins, strict=True)] for side in (-1, 1))
    return dict(zip(("low", "high"), (with_numbers(asked.kind.key(asked.key), end) for end in ends), strict=True))


def require_a_steady_value(asked: Asked) -> None:
    """For a statement, which a student has to recognise in their own rounded result."""
    if (
        asked.reach
        and not asked.solved.chosen
        and asked.reach[0] > max(2 * asked.kind.unit, WIDEST_SHARE * abs(asked.key))
    ):
        raise UnfairError(f"rounding on the way can move '{asked.name}' by more than 2%")


def _unfairness(asked: Asked, margins: Sequence[Fraction]) -> str:
    keys = cells_of(asked.key)
    if max(margins) > WIDEST_SHARE * max(map(abs, keys)):
        return f"rounding on the way can move '{asked.name}' by more than 2%"
    for wrong in (*(mistake.value for mistake in asked.mistakes), asked.unchanged):
        cells = [] if wrong is None else cells_of(wrong)
        if len(cells) == len(keys) and all(abs(a - b) <= m for a, b, m in zip(cells, keys, margins, strict=True)):
            return f"rounding on the way can carry '{asked.name}' to a mistake's value"
    return ""
