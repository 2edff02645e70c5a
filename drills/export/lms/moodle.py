"""Moodle XML: a category for each slot, from which a quiz draws one variant at random."""

import base64
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from html import escape

from drills.export.contents import Document
from drills.export.layout import layout
from drills.export.lms import common
from drills.export.lms.blanks import needs_blanks
from drills.export.lms.cloze import cloze_text
from drills.export.lms.figures import MOODLE, images_of
from drills.model.marking import Marking
from drills.model.question import Part
from drills.render.html import to_mathjax
from drills.support.numbers import counted, trimmed
from drills.support.parallel import in_parallel
from drills.support.tracking import untracked

_QUESTIONS_A_TASK = 100  # fewer would not pay for a worker


@dataclass(frozen=True)
class Answer:
    text: str
    share: Fraction
    feedback: str = ""

    @property
    def percent(self) -> str:
        return trimmed(100 * self.share, 5)  # the importer wants 33.33333, and rejects 33.33


def to_moodle(document: Document) -> bytes:
    marking = document.paper.marking
    page = layout("moodle-slot.xml", escape)
    # A single slash would open a subcategory, and categories of one name merge.
    category = f"{document.paper.title.strip('/ ').replace('/', '//') or 'drills'} ({document.paper.code})"
    questions = (question for variant in document.variants for question in variant.questions)
    images = images_of(figure for q in questions for figure in (*q.figures, *q.solution_figures))
    values = {
        "category": category,
        "lms": common,
        "folder": MOODLE,
        "encoded": lambda figure: base64.b64encode(images[figure.file_name]).decode(),
        "trimmed": trimmed,
        "counted": counted,
        "answers": lambda part: _answers(part, marking),
        "cloze": lambda question: cloze_text(question, marking) if needs_blanks(question) else "",
    }
    groups = list(common.groups(document))
    chunk = math.ceil(_QUESTIONS_A_TASK / len(document.variants))
    slots = in_parallel(lambda group: page.render(values, group=group), groups, untracked, "Writing", chunk)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{"".join(slots)}</quiz>\n'.encode()


def differences(document: Document) -> Iterator[str]:
    yield "Moodle makes each random question worth 1. Set its mark in the quiz to the one in its category's name."
    if common.has(document, "msq") and document.paper.marking != "partial":
        yield "Moodle cannot mark an MSQ all or nothing. A wrong tick gives 0, but missing ticks only cost a share."
    if common.has(document, "nat"):
        yield "Moodle reads only the first number typed, so 3/4 counts as 3. Each question asks for a plain number."
    yield from common.lost_credit(document, "Moodle")


def _answers(part: Part, marking: Marking) -> list[Answer]:
    diagnoses = common.diagnoses(part)
    if part.options:
        right = part.key.split(",")
        return [
            Answer(
                to_mathjax(option),
                Fraction(1, len(right)) if letter in right else _penalty(part, marking),
                diagnoses.get(letter, ""),
            )
            for letter, option in zip(part.letters, part.options, strict=True)
        ]
    # The first answer that matches wins, so the key leads.
    typed = [Answer(part.key, Fraction(1)), *(Answer(key, Fraction(), text) for key, text in diagnoses.items())]
    if not common.is_textual(part):
        return typed
    # A bare * would match anything.
    return [
        Answer(text.replace("*", r"\*"), a.share, a.feedback)
        for a in typed
        for text in common.spellings(part, a.text) or [a.text]
    ]


def _penalty(part: Part, marking: Marking) -> Fraction:
    if part.type == "mcq":
        return Fraction(-1, 3) if marking == "gate" else Fraction()
    return Fraction(-1, len(part.key.split(","))) if marking == "partial" else Fraction(-1)
