"""Canvas QTI 1.2: a quiz with a group for each slot, from which each student gets one variant at random."""

import hashlib
import io
import math
import re
import zipfile
from collections.abc import Iterator
from fractions import Fraction
from html import escape

from drills.answers.key import Key
from drills.export.contents import Document
from drills.export.layout import layout
from drills.export.lms import blanks, common
from drills.export.lms.figures import CANVAS, images_of
from drills.model.question import Question
from drills.render.html import to_mathjax
from drills.support.errors import RenderError
from drills.support.numbers import fixed, trimmed

_MOST_NUMBERS_LISTED = 5000
_AS_TEXT = "Type plain numbers, with no fraction, arithmetic or commas, and with no more decimals than are asked for."


def to_canvas(document: Document) -> bytes:
    # Canvas takes an identifier that it has seen for the same quiz, and overwrites that.
    questions = [question for variant in document.variants for question in variant.questions]
    stems = [question.printed for question in questions]
    images = images_of(figure for question in questions for figure in question.figures)
    images = {f"images/{name}": image for name, image in images.items()}
    ident = "q" + hashlib.sha256(repr([document.paper.title, stems]).encode()).hexdigest()[:24]
    values = {"ident": ident, "document": document, "lms": common, "html": to_mathjax, "trimmed": trimmed}
    values |= {"folder": CANVAS, "images": images}
    values |= {"needs_blanks": blanks.needs_blanks, "blanks_of": blanks.blanks_of}
    values |= {"text_with_blanks": _text_with_blanks, "accepted_texts": _accepted_texts}
    files = {
        "imsmanifest.xml": "canvas-manifest.xml",
        f"{ident}/assessment_meta.xml": "canvas-meta.xml",
        f"{ident}/{ident}.xml": "canvas-quiz.xml",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, page in files.items():
            archive.writestr(zipfile.ZipInfo(name), layout(page, escape).render(values), zipfile.ZIP_DEFLATED)
        for name, image in images.items():
            archive.writestr(zipfile.ZipInfo(name), image)
    return content.getvalue()


def differences(document: Document) -> Iterator[str]:
    marking = document.paper.marking
    if common.has(document, "msq") and marking != "partial":
        yield "Canvas cannot mark an MSQ all or nothing. It gives (right ticks − wrong ticks) / right options."
    if common.has(document, "mcq") and marking == "gate":
        yield "Canvas has no negative marking, so a wrong MCQ gives 0."
    if common.has(document, "nat"):
        yield "Canvas takes plain numbers only, not arithmetic such as 3/4. Each question says so."
        yield "Canvas marks every listed number right, so known mistakes go in the feedback for a wrong answer."
    if any(q.type == "nat" and not q.key.strip("0.") for variant in document.variants for q in variant.questions):
        yield "Canvas may read text that is not a number as 0, which is the key of some questions here."
    yield from common.lost_credit(document, "Canvas")
    if common.has(document, "multi") or common.has(document, "array"):
        yield "Canvas weighs a question's blanks alike, and compares them as text, so extra decimals are wrong there."
    if any(question.figures or question.solution_figures for question in document.variants[0].questions):
        yield "Canvas puts figures among the course's files. Hide those until the quiz. A solution's are left out."
    yield "Results and solutions are hidden from students until you allow them in the quiz's settings."


def _text_with_blanks(question: Question) -> str:
    return blanks.text_with_blanks(question, lambda blank: f"[{blank.name}]", _AS_TEXT, CANVAS)


def _accepted_texts(key: Key) -> list[str]:
    """A blank is compared as text, so every number of the range is listed in each usual spelling. The key leads."""
    if not key.values or common.is_textual(key):
        return common.spellings(key, key.key) or [key.key, f"({key.key})"]
    step = key.unit or 1
    first, last = math.ceil(key.lows[0] / step), math.floor(key.highs[0] / step)
    if last - first > _MOST_NUMBERS_LISTED:
        raise RenderError(
            f"Canvas needs each number from {key.accepted} listed; the limit is {_MOST_NUMBERS_LISTED:,}."
        )
    numbers = [key.values[0], *(Fraction(count * step) for count in range(first, last + 1))]
    texts = [fixed(n, places) for n in numbers for places in range(key.places, -1, -1) if n * 10**places % 1 == 0]
    return list(dict.fromkeys([key.key, *texts, *(re.sub(r"^(-?)0\.", r"\1.", text) for text in texts)]))
