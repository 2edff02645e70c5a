"""From what an author drew, or named in Markdown, to a question's figures."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from drills.authoring.figures.canvas import Canvas, Drawing
from drills.model.question import Question
from drills.render.figures.figure import Figure
from drills.render.figures.pictures import read_picture
from drills.support.errors import RenderError

UNDESCRIBED = "A picture with no description, which only a PDF or a page can show."

# Code and maths come first, so that nothing within them is taken for a picture.
_PICTURE = re.compile(
    r"(?s)```.*?```|`[^`]*`|\\\$|\$\$.*?\$\$|\$[^$]*\$"
    r"""| ?!\[(?P<alt>(?:[^\[\]]|\[[^\[\]]*\])*)\]"""
    r"""\(\s*+<?(?P<file>(?:\s*+(?:[^()\s]|\([^()]*\)))*?)>?(?:\s++["'][^"']*["'])?\s*+\)"""
)

Drawings = Drawing | Sequence[Drawing] | None


class Finished(NamedTuple):
    figure: Figure | None  # None if it cannot fit a page
    description: str
    flaws: list[str]


def finished(drawings: Drawings, *, in_full: bool) -> list[Finished]:
    """A solution's steps say in words what its figure shows, so only a question's needs a twin `in_full`."""
    results = []
    for drawing in [drawings] if isinstance(drawings, Drawing) else drawings or ():
        canvas, description = Canvas(), drawing.description(in_full=in_full)
        drawing.draw_on(canvas)
        results.append(Finished(canvas.figure(description), description, canvas.flaws))
    return results


def with_pictures(question: Question, folder: Path) -> Question:
    """Each `![description](file)` leaves the text, and its file is stored among the figures."""
    texts = [question.stem, *(t for part in question.parts for t in (part.prompt, *part.options, *part.solution))]
    if not any("![" in text for text in texts):
        return question
    asking, solving = list(question.figures), list(question.solution_figures)
    stem, parts = _without_pictures(question.stem, folder, asking), []
    for part in question.parts:
        if any(_without_pictures(option, folder, []) != option for option in part.options):
            raise RenderError("an option cannot hold a picture. Put it in the question's own text.")
        prompt = _without_pictures(part.prompt, folder, asking)
        steps = tuple(_without_pictures(step, folder, solving) or "See the figure." for step in part.solution)
        parts.append(part.model_copy(update={"prompt": prompt, "solution": steps}))
    figures = {"figures": tuple(asking), "solution_figures": tuple(dict.fromkeys(solving))}
    return question.model_copy(update={"stem": stem, "parts": tuple(parts), **figures})


def _without_pictures(text: str, folder: Path, figures: list[Figure]) -> str:
    def taken_out(found: re.Match[str]) -> str:
        if found["file"] is None:
            return found[0]
        if re.match(r"\w\w+:|//", found["file"]):
            raise RenderError(f"the picture {found['file'][:60]} is not a file, and nothing is fetched. Save it first.")
        file = folder / unquote(found["file"]).replace("\\", "/")
        figures.append(read_picture(file, found["alt"].strip() or UNDESCRIBED))
        return ""

    return re.sub(r"\n{3,}", "\n\n", _PICTURE.sub(taken_out, text)).strip() if "![" in text else text
