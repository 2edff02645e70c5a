"""Canvas QTI 1.2: a quiz with a group for each slot, from which each student gets one variant at random."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from html import escape

from drills.export.contents import Document
from drills.export.layout import layout
from drills.export.lms import common
from drills.render.html import to_mathjax
from drills.support.numbers import trimmed


def to_canvas(document: Document) -> bytes:
    # Canvas takes an identifier that it has seen for the same quiz, and overwrites that.
    stems = [question.stem for variant in document.variants for question in variant.questions]
    ident = "q" + hashlib.sha256(repr([document.paper.title, stems]).encode()).hexdigest()[:24]
    values = {"ident": ident, "document": document, "lms": common, "html": to_mathjax, "trimmed": trimmed}
    files = {
        "imsmanifest.xml": "canvas-manifest.xml",
        f"{ident}/assessment_meta.xml": "canvas-meta.xml",
        f"{ident}/{ident}.xml": "canvas-quiz.xml",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, page in files.items():
            archive.writestr(zipfile.ZipInfo(name), layout(page, escape).render(values), zipfile.ZIP_DEFLATED)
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
    yield "Results and solutions are hidden from students until you allow them in the quiz's settings."
