"""A figure as an image for a page."""

import base64
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from drills.render.figures.figure import Figure
from drills.render.figures.typst import typst_figure
from drills.render.plain import to_plain
from drills.render.typesetter import typeset

_DRAWING_PPI, _SCREEN_PIXELS_IN_A_CM = 192, 48
BARE_PAGE = '#set page(width: auto, height: auto, margin: 0pt, fill: white)\n#set text(font: "New Computer Modern")\n'


@lru_cache(maxsize=256)
def image_of(figure: Figure) -> bytes:
    """The content of its `file_name`."""
    return base64.b64decode(figure.image) or typeset(BARE_PAGE + typst_figure(figure), format="png", ppi=_DRAWING_PPI)


def pictures_in(figures: Iterable[Figure]) -> dict[str, Figure]:
    return {figure.file_name: figure for figure in figures if figure.image}


def data_address(figure: Figure, *, vector: bool = False) -> str:
    is_svg = vector and not figure.image
    content = typeset(BARE_PAGE + typst_figure(figure), format="svg") if is_svg else image_of(figure)
    kind = "svg+xml" if is_svg else "jpeg" if figure.is_jpeg else "png"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def alt_text(figure: Figure) -> str:
    lines = (line.strip().removeprefix("- ") for line in to_plain(figure.description).splitlines())
    return " ".join(line if line.endswith((".", ":")) else f"{line};" for line in lines if line).removesuffix(";")


def screen_width(figure: Figure) -> int:
    return round(figure.width * _SCREEN_PIXELS_IN_A_CM)


def html_figure(figure: Figure, address: str = "") -> str:
    """It holds its own image, unless that is at `address`."""
    source, width = address or data_address(figure, vector=True), screen_width(figure)
    size = f'width="{width}" style="max-width: 100%; height: auto"'
    return f'<p style="text-align: center"><img src="{escape(source)}" alt="{escape(alt_text(figure))}" {size}></p>'
