"""A fixed question as a skill. Only the order of its options varies."""

import re
from pathlib import Path

from drills.authoring.skills import ExhaustedError, Offer, Profile, Request
from drills.model.question import FIXED, Part, Question
from drills.render.plain import to_plain
from drills.render.prose import evenly_spaced
from drills.support.rng import Rng

_SUMMARY = 90  # characters
_CLOSING = re.compile(
    r"(?i)\W*(?:all|none|neither|both)(?: (?:two|three|four|five))?(?: of (?:the above|these|them|the others?)\b.*)?\W*"
)
# A text that speaks of an option by its letter or its place would be false in another order.
_BY_PLACE = re.compile(
    r"\([A-H]\)|(?<![\w\\^_{$])[A-H]\)|\b[A-H](?:,| and| or| nor| &|, and) [A-H]\b|\b[a-h] (?:and|or|nor) [a-h]\b"
    r"|\b(?i:options?|answers?|choices?|only|both)(?: is|:)? \(?[A-H]\b|\b[A-H] (?:only|is|are)\b"
    r"|(?i:\b(?:first|second|third|fourth|last|other) (?:two |three )?(?:option|answer|choice))"
)
_AMONG_OPTIONS = re.compile(
    r"(?i)\b(?:above|below|previous|preceding)\W*$|\b(?:the above|as above|former|latter)\b|\([a-h]\)"
    r"|^\W*(?:only |both )?([a-h1-8]|[iv]+)(?:(?: ?[+/&,] ?|,? (?:and|or) )([a-h1-8]|[iv]+))+(?: only)?\W*$"
    r"|^\(?(?:[a-h1-8]|[iv]+)\\?[.)] "  # a label of its own
)


class FixedSkill:
    capacity = 1

    def __init__(self, question: Question, file: Path, difficulty: int = 2) -> None:
        self.original, self.file = question, file
        marks, minutes = question.marks, 1.5 * float(question.marks)
        parts = {part.label: part.marks for part in question.parts if part.label}
        offer = Offer(FIXED, (question.type,), difficulty, marks, minutes, parts, capacity=1)
        is_recall = all(part.options or part.rubric for part in question.parts)
        summary = evenly_spaced(to_plain(question.stem))
        self.profile = Profile(
            question.template,
            question.topic,
            "concept" if is_recall else "numeric",
            summary if len(summary) <= _SUMMARY else summary[:_SUMMARY] + "…",
            difficulty,
            marks,
            minutes,
            (offer,),
            bool(question.figures),
        )

    def question(self, rng: Rng, request: Request) -> Question:
        request.forms_among(self.profile)
        if self.original.identity in request.forbid:
            raise ExhaustedError(f"the paper already has the question '{self.profile.id}'.")
        texts = [self.original.stem, *(text for part in self.original.parts for text in (part.prompt, *part.solution))]
        if any(_BY_PLACE.search(evenly_spaced(text)) for text in texts):
            return self.original
        return self.original.model_copy(update={"parts": tuple(_shuffled(p, rng) for p in self.original.parts)})


def _is_tied(option: str) -> bool:
    return bool(_BY_PLACE.search(option) or _AMONG_OPTIONS.search(option) or _CLOSING.fullmatch(option))


def _shuffled(part: Part, rng: Rng) -> Part:
    """A closing "None of the above" keeps its place."""
    options = [*map(evenly_spaced, part.options)]
    free = len(options)
    while free and _CLOSING.fullmatch(options[free - 1]):
        free -= 1
    is_tied = any(map(_is_tied, options[:free]))
    if part.in_order or free < 2 or is_tied or {option.lower() for option in options} == {"true", "false"}:
        return part
    order = [*rng.shuffled(range(free)), *range(free, len(part.options))]
    key = ",".join(letter for letter, old in zip(part.letters, order, strict=True) if part.letters[old] in part.key)
    return part.model_copy(update={"options": tuple(part.options[old] for old in order), "key": key})
