"""Finding the slip behind a wrong answer that no named mistake explains. It does no input or output of its own."""

from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from drills.authoring.drawing import TemplateSkill
from drills.authoring.givens import UnsuitableError
from drills.authoring.skills import Skill
from drills.model.marking import Graded
from drills.practice.slips.attempt import Attempt, attempts, is_unexplained
from drills.practice.slips.chance import Candidate, matches
from drills.practice.slips.formulas import formula_guess
from drills.practice.slips.guesses import best, candidates, one_mistake
from drills.practice.slips.trace import Trace
from drills.support.errors import DrillsError


@dataclass(frozen=True)
class Inquiry:
    label: str  # of the part
    guess: str  # Markdown; empty where nothing can be said that luck would not often say too
    kind: str  # of the guess
    _attempt: Attempt = field(repr=False)

    def trace(self) -> Trace | None:
        """A new one each time, or None if there is nothing to go through."""
        attempt = self._attempt
        if attempt.sources and matches(attempt.written, attempt.spot.right, attempt.spot):
            return None
        trace = Trace(attempt)
        return trace if trace.query else None


def examine(skill: Skill, graded: Graded) -> list[Inquiry]:
    """One for each typed part that is wrong in a way that no named mistake explains."""
    if not isinstance(skill, TemplateSkill) or not any(map(is_unexplained, graded.parts)):
        return []
    try:
        return [_inquiry(attempt) for attempt in attempts(skill.template, graded)]
    except (ValidationError, UnsuitableError, DrillsError):  # the template has changed since the question was set
        return []


def _inquiry(attempt: Attempt) -> Inquiry:
    part = attempt.marked.part
    if "follows from" in attempt.marked.judgement.detail:  # the verdict has explained it
        return Inquiry(part.label, "", "", attempt)
    if part.type == "formula":
        guess = formula_guess(attempt)
        return Inquiry(part.label, guess, guess and "formula", attempt)
    found = _guess(attempt) if len(attempt.written.values) == len(part.values) else None
    return Inquiry(part.label, found.text if found else "", found.kind if found else "", attempt)


def _guess(attempt: Attempt) -> Candidate | None:
    plain, written = attempt.from_the_givens, attempt.written
    found = candidates(plain.steps, plain.spot, written, "Your answer", "the key")
    if attempt.sources:
        earlier, spot = attempt.earlier, attempt.spot
        own = [Candidate("carried", spot.right, f"Your answer follows from {earlier}.")]
        for each in one_mistake(attempt.solved, spot):
            own.append(replace(each, text=f"From {earlier}, this slip would give your answer: {each.text}"))
        own += candidates(attempt.steps, spot, written, f"Going on from {earlier}, your answer", "the right value")
        found = [own[0], *found, *own[1:]]
    return best(written, found, plain.spot)
