"""What is known of one skill: when FSRS would have it return, and how well it has gone of late."""

from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from fsrs import Card, Rating, Scheduler, State

WEAK_BELOW = 0.6
HINTED_CREDIT = 0.5
_FIRST_GUESS = 0.3  # one right answer lifts a new skill just out of "weak"
_LATEST_WEIGHT = 0.5
_HALF_A_DAY = timedelta(hours=12)

# One short step: a skill answered well leaves at once, and a missed one is due again in this sitting.
_SCHEDULER = Scheduler(
    learning_steps=[timedelta(minutes=2)],
    relearning_steps=[timedelta(minutes=2)],
    maximum_interval=60,
    enable_fuzzing=False,
)


@dataclass(frozen=True)
class Memory:
    attempts: int = 0
    accuracy: float = _FIRST_GUESS  # credit of late, the newest answer weighing most
    card: Card = field(default_factory=lambda: Card(card_id=0))

    def after(self, credit: float, now: datetime, *, partial: bool = False) -> "Memory":
        """FSRS takes Hard for a pass, which a hinted answer is and a partly right one is not."""
        rating = Rating.Again if partial or credit < HINTED_CREDIT else Rating.Good if credit == 1 else Rating.Hard
        card, _ = _SCHEDULER.review_card(self._rounding_card, rating, now.astimezone(UTC))
        return Memory(self.attempts + 1, self.accuracy + _LATEST_WEIGHT * (credit - self.accuracy), card)

    def mastery(self, now: datetime) -> float:
        """From 0 to 1: recent accuracy, faded by the chance of having forgotten since."""
        return self.accuracy * _SCHEDULER.get_card_retrievability(self._rounding_card, now)

    def is_weak(self, now: datetime) -> bool:
        return self.mastery(now) < WEAK_BELOW

    def is_due(self, now: datetime) -> bool:
        return self.card.due <= (now if self.is_unsettled else now + _HALF_A_DAY)

    @property
    def _rounding_card(self) -> Card:
        """FSRS drops part days, so that 23 hours would be the same day. This makes it count to the nearest day."""
        card = copy(self.card)
        if card.last_review:
            card.last_review -= _HALF_A_DAY
        return card

    @property
    def is_unsettled(self) -> bool:
        """Not yet answered well since it was new or last missed."""
        return self.card.state != State.Review
