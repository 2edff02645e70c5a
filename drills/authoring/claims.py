"""The statements of an MSQ, each true or false by a witnessed quantity."""

from dataclasses import dataclass
from typing import Any

from drills.answers.kind import Answer, Decimal
from drills.authoring.blame import blamed_on, fault
from drills.authoring.givens import require
from drills.authoring.options import distractors
from drills.authoring.solved import Solved
from drills.authoring.template import Claim, Mistake
from drills.support.rng import Rng
from drills.support.values import plain

STATEMENTS = 4
_TRIES = 10


@dataclass(frozen=True)
class Statement:
    text: str
    true: bool
    explanation: str
    kind: Answer | None = None
    mistakes: tuple[Mistake, ...] = ()


def truth_pattern(rng: Rng, count: int) -> list[bool]:
    """Every pattern with at least one true statement is as likely as any other."""
    bits = rng.integer(1, 2**count - 1)
    return [bool(bits >> place & 1) for place in range(count)]


def statements(solved: Solved, rng: Rng) -> list[Statement]:
    chosen = rng.shuffled(_chosen_claims(solved, rng))
    pattern = truth_pattern(rng, STATEMENTS)
    stated = _StatedValues(solved, rng, [claim for claim, true in zip(chosen, pattern, strict=True) if true])
    return [_statement(solved, claim, true, stated) for claim, true in zip(chosen, pattern, strict=True)]


def _chosen_claims(solved: Solved, rng: Rng) -> list[Claim]:
    """One for each quantity at most: the answer's, then those with a value of their own before any that repeat one."""
    by_quantity = {claim.quantity: claim for claim in rng.shuffled(solved.claims)}
    require(len(by_quantity) >= STATEMENTS, f"an MSQ needs claims about {STATEMENTS} quantities")
    ordered = sorted(by_quantity.values(), key=lambda claim: claim.quantity != "answer")
    values = [_right_value(solved, claim) for claim in ordered]
    repeats = [value is not None and value in values[:place] for place, value in enumerate(values)]
    return [claim for _, claim in sorted(zip(repeats, ordered, strict=True), key=lambda pair: pair[0])][:STATEMENTS]


def _right_value(solved: Solved, claim: Claim) -> Any:
    """As printed; None for a truth value."""
    return (claim.kind or solved.kind).settle(solved.exact(claim.quantity))


class _StatedValues:
    """Two options show one number only if their quantities are equal, so a repeat says nothing of their truth."""

    def __init__(self, solved: Solved, rng: Rng, true_claims: list[Claim]) -> None:
        self._solved, self._rng = solved, rng
        self._shown = [_right_value(solved, claim) for claim in true_claims]
        self._in_place_of: dict[tuple[str, Any], Any] = {}

    def false_value(self, claim: Claim, kind: Answer, right: Any, mistakes: list[Mistake]) -> Any:
        if (repr(kind), right) not in self._in_place_of:
            wrong = [v for v in _wrong_values(self._solved, claim, kind, mistakes) if v not in self._shown]
            tries = (distractors(kind, right, wrong, 1, self._rng)[0] for _ in range(_TRIES))
            value = next((value for value in tries if value not in self._shown), None)
            require(value is not None, "two options would show one value")
            self._shown.append(value)
            self._in_place_of[repr(kind), right] = value
        return self._in_place_of[repr(kind), right]


def _statement(solved: Solved, claim: Claim, true: bool, values: _StatedValues) -> Statement:
    fact = solved.exact(claim.quantity)
    if not isinstance(fact, bool):
        return _about_a_value(solved, claim, true, values)
    if not claim.opposite:
        raise fault(solved.template, f"the claim on '{claim.quantity}' needs its opposite.", "def claims")
    return Statement(solved.fill(claim.text if fact == true else claim.opposite), true, solved.fill(claim.why))


def _about_a_value(solved: Solved, claim: Claim, true: bool, values: _StatedValues) -> Statement:
    kind, right = claim.kind or solved.kind, _right_value(solved, claim)
    require(right is not None, f"'{claim.quantity}' is not a finite {kind.name} value")
    # Rounded the other way, a true statement would look false.
    halfway = isinstance(kind, Decimal) and abs(solved.exact(claim.quantity) - right) == kind.unit / 2
    require(not halfway, f"'{claim.quantity}' lies halfway between two rounded values")
    mistakes = solved.mistakes if claim.quantity == "answer" else []
    stated = right if true else values.false_value(claim, kind, right, mistakes)
    text, corrected = (solved.fill(claim.text, value=kind.shown(value)) for value in (stated, right))
    if not true and text == corrected:
        raise fault(solved.template, f"the claim on '{claim.quantity}' omits << value >>.", "def claims")
    explanation = solved.fill(claim.why) or ("" if true else corrected)
    return Statement(text, true, explanation, kind, tuple(m for m in mistakes if m.value == stated))


def _wrong_values(solved: Solved, claim: Claim, kind: Answer, mistakes: list[Mistake]) -> list[Any]:
    with blamed_on(solved.template, f"the claim on '{claim.quantity}'"):
        settled = [kind.settle(plain(value)) for value in claim.wrong if value is not None]
    return [value for value in settled if value is not None] + [mistake.value for mistake in mistakes]
