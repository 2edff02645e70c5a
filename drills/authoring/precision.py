"""Whether a key's decimal places do justice to its value, and how many would."""

from dataclasses import replace
from fractions import Fraction

from drills.answers.kind import Decimal
from drills.authoring.solved import Solved
from drills.model.question import MOST_PLACES
from drills.support.numbers import round_half_away

_SMALL = Fraction(1, 100)
_FLOAT_PLACES = 12  # beyond them, a float that should be 0 shows its noise


def vagueness(solved: Solved, kind: Decimal, *, chosen: bool = False) -> str:
    """Why `kind` would accept what is plainly not the answer, or nothing. `chosen` places may show a single digit."""
    value = solved.value
    if not isinstance(value, Fraction):
        return ""
    key = round_half_away(value, kind.places)
    if value and kind.accepts(key, Fraction()):
        return "0 would be accepted"
    old = solved.exact("unchanged") if "unchanged" in solved.quantities else None
    if isinstance(old, Fraction) and old != value and kind.accepts(key, round_half_away(old, kind.places)):
        return "the value from before the change would be accepted"
    if value and not chosen and abs(key) < min(10 * kind.unit, _SMALL):
        return "the key would have one significant digit"
    return ""


def sharpened(solved: Solved, kind: Decimal, *, chosen: bool) -> Decimal:
    """A vague key gets the places that it needs, and three significant digits, as far as the witness confirms them."""
    value, witnessed = solved.value, solved.witnessed.get("answer", solved.value)
    if not (isinstance(value, Fraction) and isinstance(witnessed, Fraction) and vagueness(solved, kind, chosen=chosen)):
        return kind
    most = _FLOAT_PLACES if isinstance(solved.quantities["answer"], float) else MOST_PLACES
    while kind.places < most and (vagueness(solved, kind) or 0 < abs(value) < 100 * kind.unit):
        finer = replace(kind, places=kind.places + 1)
        if abs(value - witnessed) > finer.unit / 2:
            break
        kind = finer
    return kind
