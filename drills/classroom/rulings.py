"""A marker's word on an answer that could not be marked. It stands in the answer's row, and so goes where that goes."""

from dataclasses import replace
from typing import Literal

from drills.answers.judgement import Judgement, Verdict
from drills.classroom.sheet import TO_REVIEW
from drills.model.marking import Marked

Ruling = Literal["right", "wrong", "blank"]

_VERDICTS: dict[str, Verdict] = {"right": "correct", "wrong": "wrong", "blank": "blank"}


def entry_for(ruling: Ruling, cell: str) -> str:
    """It quotes the answer, so that it lapses when another takes that one's place."""
    return f"{ruling}: {cell}"


def ruled(marked: Marked, cell: str, entry: str) -> Marked:
    word, colon, quoted = entry.partition(":")
    verdict = _VERDICTS.get(word.strip().lower())
    if not verdict or marked.verdict not in ("unreadable", "pending") or (colon and quoted.split() != cell.split()):
        return marked
    judgement = Judgement(verdict, marked.judgement.read_as, detail="the marker has ruled so")
    typed = "" if marked.typed.startswith(TO_REVIEW) else marked.typed
    return replace(marked, typed=typed, judgement=judgement, marks=marked.part.marks * (verdict == "correct"))
