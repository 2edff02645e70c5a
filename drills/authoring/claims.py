"""The statements of an MSQ, each true or false by a witnessed quantity."""

from dataclasses import astuple, dataclass
from fractions import Fraction
from typing import Any

from drills.answers.array import Array
from drills.answers.choice import Choice
from drills.answers.formula import Formula
from drills.authoring.asked import Asked
from drills.authoring.blame import fault
from drills.authoring.givens import require
from drills.authoring.options import distractors
from drills.authoring.precision import require_a_steady_value
from drills.authoring.solved import Solved
from drills.authoring.template import Claim, Mistake
from drills.support.rng import Rng

STATEMENTS = 4
_IDEAS = 2  # claims that are true or false with no value to work out, so that an MSQ is not four calculations
_TRIES = 10


@dataclass(frozen=True)
class Statement:
    asked: Asked
    text: str
    true: bool
    explanation: str
    value: Any = None  # the one that it states
    mistakes: tuple[Mistake, ...] = ()

    @property
    def drifts(self) -> bool:
        """Whether a student who rounds on the way may well reach another last digit."""
        return self.value is not None and any(reach > self.asked.kind.unit / 10 for reach in self.asked.reach)


@dataclass(frozen=True)
class _Subject:
    claim: Claim
    asked: Asked


def truth_pattern(rng: Rng, count: int) -> list[bool]:
    """Every pattern with at least one true statement is as likely as any other."""
    bits = rng.integer(1, 2**count - 1)
    return [bool(bits >> place & 1) for place in range(count)]


def statements(solved: Solved, rng: Rng) -> list[Statement]:
    chosen = list(zip(rng.shuffled(_to_like_places(_chosen(solved, rng))), truth_pattern(rng, STATEMENTS), strict=True))
    stated = _StatedValues(rng, [subject.asked.key for subject, true in chosen if true])
    return [_statement(subject, true, stated) for subject, true in chosen]


def _subjects(solved: Solved, rng: Rng) -> list[_Subject]:
    """One for each quantity. The template's own claim comes before the one from its ask."""
    from_asks = (Asked(solved, name) for name in solved.asks)
    found = {
        asked.name: _Subject(Claim(asked.name, asked.claim, asked.ask.why), asked)
        for asked in from_asks
        if asked.claim and asked.key is not None and not isinstance(asked.kind, Array | Choice | Formula)
    }
    for claim in rng.shuffled(solved.own_claims):
        found[claim.quantity] = _Subject(claim, Asked(solved, claim.quantity, claim.kind))
    return rng.shuffled(found.values())


def _chosen(solved: Solved, rng: Rng) -> list[_Subject]:
    """The quantity sought, then claims of understanding, then those with a value of their own before any repeat."""
    subjects = _subjects(solved, rng)
    ideas = [subject.asked.name for subject in subjects if isinstance(subject.asked.value, bool)][:_IDEAS]
    ordered = sorted(subjects, key=lambda each: (each.asked.name != solved.sought, each.asked.name not in ideas))
    require(len(ordered) >= STATEMENTS, f"an MSQ needs claims about {STATEMENTS} quantities")
    values = [abs(key) if isinstance(key := subject.asked.key, Fraction) else key for subject in ordered]
    values = [None if isinstance(each.asked.value, bool) else v for each, v in zip(ordered, values, strict=True)]
    repeats = [value is not None and value in values[:place] for place, value in enumerate(values)]
    return [each for _, each in sorted(zip(repeats, ordered, strict=True), key=lambda pair: pair[0])][:STATEMENTS]


def _to_like_places(subjects: list[_Subject]) -> list[_Subject]:
    """The stem says once how values are rounded."""
    places = max(subject.asked.kind.decimals for subject in subjects)
    return [
        _Subject(each.claim, Asked(each.asked.solved, each.asked.name, each.asked.kind.to_places(places)))
        if each.asked.kind.unit and each.asked.kind.decimals < places
        else each
        for each in subjects
    ]


class _StatedValues:
    """Two options show one number only if their quantities are equal, so a repeat says nothing of their truth."""

    def __init__(self, rng: Rng, true_values: list[Any]) -> None:
        self._rng, self._shown = rng, true_values
        self._in_place_of: dict[tuple[str, str, Any], Any] = {}

    def false_value(self, subject: _Subject) -> Any:
        asked = subject.asked
        alike = asked.kind.name, repr(astuple(asked.kind)), asked.key  # type: ignore[call-overload]
        if alike not in self._in_place_of:
            wrong = [*map(asked.settled, subject.claim.wrong), *asked.wrong_values]
            unshown = [value for value in wrong if value is not None and value not in self._shown]
            tries = (distractors(asked, unshown, 1, self._rng)[0] for _ in range(_TRIES))
            value = next((value for value in tries if value not in self._shown), None)
            require(value is not None, "two options would show one value")
            self._shown.append(value)
            self._in_place_of[alike] = value
        return self._in_place_of[alike]


def _statement(subject: _Subject, true: bool, values: _StatedValues) -> Statement:
    claim, asked, solved = subject.claim, subject.asked, subject.asked.solved
    if not isinstance(asked.value, bool):
        return _about_a_value(subject, true, values)
    if not claim.opposite:
        raise fault(solved.template, f"the claim on '{claim.quantity}' needs its opposite.", "def claims")
    text = solved.fill(claim.text if asked.value == true else claim.opposite)
    return Statement(asked, text, true, solved.fill(claim.why))


def _about_a_value(subject: _Subject, true: bool, values: _StatedValues) -> Statement:
    claim, asked, solved = subject.claim, subject.asked, subject.asked.solved
    kind, right = asked.kind, asked.key
    require(right is not None, f"'{claim.quantity}' is not a finite {kind.name} value")
    # Rounded the other way, a true statement would look false.
    halfway = bool(kind.unit) and abs(asked.value - right) == kind.unit / 2
    require(not halfway, f"'{claim.quantity}' lies halfway between two rounded values")
    require_a_steady_value(asked)
    stated = right if true else values.false_value(subject)
    text, corrected = (solved.fill(claim.text, value=kind.listed([value])[0]) for value in (stated, right))
    if not true and text == corrected:
        raise fault(solved.template, f"the claim on '{claim.quantity}' omits << value >>.", "def claims")
    explanation = solved.fill(claim.why) or ("" if true else corrected)
    return Statement(asked, text, true, explanation, stated, tuple(m for m in asked.mistakes if m.value == stated))
